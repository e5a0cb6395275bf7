//! What a tracer reports of the paths that a guide learns from.

use glam::Vec3;
use ludus_shading::NONE;

/// This many paths in a row pass through one pixel, so that their differences measure its noise.
pub const GROUP_PATHS: usize = 4;
/// The cost of a shadow ray, where that of a scattered ray and of shading its hit is one.
pub const SHADOW_COST: f32 = 0.3;
/// The part of that one which is shading, and which each branch of a split pays again.
pub const SHADING_COST: f32 = 0.5;
/// That of a search for a caustic.
pub const SEARCH_COST: f32 = 30.0;

/// A vertex of a path. Light is the mean of its channels, as it arrives at the pixel.
#[derive(Clone, Copy, Debug, Default)]
pub struct Visit {
    pub position: Vec3,
    /// The throughput times the albedo, after any split.
    pub weight: f32,
    pub normal: Vec3,
    pub material: u32,
    /// The light tree's leaf that was chosen, and how many times likelier the guide made it.
    pub leaf: u32,
    pub leaf_boost: f32,
    /// The light of its sample if nothing blocks it, and the chance of its shadow ray. That is zero if there was no sample.
    pub unshadowed: f32,
    pub shadow_chance: f32,
    /// The light that the shadow ray has brought.
    pub connected: f32,
    /// The light that a search for caustics has brought.
    pub caustic: f32,
    pub direction: Vec3,
    /// To the next hit. It is zero if no ray went on, and infinite if that left the scene.
    pub distance: f32,
    /// The BSDF's for the direction, which is zero if that is perfectly specular.
    pub density: f32,
    /// How many times likelier the guide made the direction.
    pub boost: f32,
    /// The chance of the scattered ray.
    pub survival: f32,
    /// All the light that the scattered ray has brought, and the cost of all the rays from it on.
    pub scattered: f32,
    pub scattered_cost: f32,
    /// The visit before it, which lies earlier in the survey, or `NONE`.
    pub parent: u32,
    pub path: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct SurveyedPath {
    pub pixel: u32,
    /// The sum of the weights of its first visits, of which a split makes several.
    pub weight: f32,
    /// Without the emitters that the camera sees.
    pub light: f32,
}

#[derive(Clone, Debug, Default)]
pub struct Survey {
    pub paths: Vec<SurveyedPath>,
    pub visits: Vec<Visit>,
    /// That of all its rays.
    pub cost: f32,
    /// How many searches for caustics it has made. They are no part of that cost.
    pub searches: u32,
}

impl Survey {
    /// Hands each visit's light and cost back along its path. Until then, `scattered` is only what the ray has run into.
    pub fn conclude(&mut self) {
        self.cost = (1.0 - SHADING_COST) * self.paths.len() as f32;
        for index in (0..self.visits.len()).rev() {
            let visit = &mut self.visits[index];
            if !(visit.connected + visit.caustic + visit.scattered + visit.weight).is_finite() {
                *visit = Visit { parent: visit.parent, path: visit.path, ..Visit::default() };
            }
            visit.scattered_cost += if visit.distance > 0.0 { 1.0 - SHADING_COST } else { 0.0 };
            let Visit { parent, path, weight, .. } = *visit;
            let light = visit.connected + visit.caustic + visit.scattered;
            let cost = SHADING_COST + visit.shadow_cost() + visit.scattered_cost;
            if parent == NONE {
                let path = &mut self.paths[path as usize];
                (path.weight, path.light, self.cost) = (path.weight + weight, path.light + light, self.cost + cost);
            } else {
                let parent = &mut self.visits[parent as usize];
                (parent.scattered, parent.scattered_cost) = (parent.scattered + light, parent.scattered_cost + cost);
            }
        }
    }
}

impl Visit {
    fn shadow_cost(&self) -> f32 {
        if self.unshadowed > 0.0 { SHADOW_COST * self.shadow_chance } else { 0.0 }
    }
}
