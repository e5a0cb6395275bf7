//! A cell's lobes, and the chances with which they and the BSDF draw directions.
//!
//! The BSDF is a part of the mixture that is never changed, so the lobes learn only what it misses. A cell starts from its
//! parent's mixture, as in Ruppert, Herholz and Lensch 2020, "Robust Fitting of Parallax-Aware Mixtures for Path Guiding".

use crate::evidence::Sample;
use crate::lobe::{FourLobes, FourSums, Lobe};
use glam::{Mat3A, Vec3A, Vec4};
use ludus_math::random::{mix_bits, unit_float};
use ludus_shading::MAX_LOBES;

/// A lobe with a smaller chance is moved elsewhere while fitting, and left out at the end.
const IDLE_CHANCE: f32 = 0.02;
/// In a step of the fit, the old chances and the old shapes count for as much as this many rays.
const CHANCE_PRIOR: f32 = 24.0;
const SHAPE_PRIOR: f32 = 12.0;
/// The BSDF always draws the other directions. With fewer, a rare path that the lobes miss grows too bright over its bounces.
const MOST_GUIDED: f32 = 0.55;

/// A scattered ray that has brought light.
#[derive(Clone, Copy, Debug)]
pub struct LitRay {
    origin: Vec3A,
    direction: Vec3A,
    distance: f32,
    /// The BSDF's.
    density: f32,
    /// Its share of the cell's light, in units of a typical ray's.
    weight: f32,
    /// Its share of the second moment that the BSDF alone would give.
    noise: f32,
}

/// Chooses at most about `most` of the samples' rays by their light. A ray that leaves the scene counts as `far` long.
pub fn lit_rays<'a>(samples: impl Iterator<Item = &'a Sample> + Clone, most: usize, far: f32) -> Vec<LitRay> {
    let lit = samples.filter(|it| it.visit.scattered > 0.0 && it.visit.distance > 0.0);
    let light_of = |it: &Sample| it.count * it.visit.scattered;
    let (count, sum) = lit.clone().fold((0, 0.0), |(count, sum), it| (count + 1, sum + light_of(it)));
    // One bright ray must not capture a lobe.
    let cap = 30.0 * sum / count as f32;
    let sum: f32 = lit.clone().map(|it| light_of(it).min(cap)).sum();
    let (unit, mut carried) = (sum / count.min(most) as f32, 0.5);
    let ray = |sample: &Sample| {
        let (visit, weight) = (&sample.visit, light_of(sample).min(cap) / unit);
        carried += weight.min(1.0);
        (carried >= 1.0).then(|| {
            carried -= 1.0;
            let density = if visit.density > 0.0 { visit.density } else { 1e6 };
            let (weight, distance) = (weight.max(1.0), if visit.distance.is_finite() { visit.distance } else { far });
            let noise = weight * visit.scattered * visit.survival * visit.boost;
            LitRay {
                origin: visit.position.into(),
                direction: visit.direction.into(),
                distance,
                density,
                weight,
                noise,
            }
        })
    };
    lit.filter_map(ray).collect()
}

#[derive(Clone, Debug)]
pub struct Mixture {
    pub lobes: [Lobe; MAX_LOBES as usize],
    /// The BSDF has the rest.
    pub chances: Vec4,
}

impl Default for Mixture {
    fn default() -> Self {
        Self { lobes: [Lobe { center: Vec3A::ZERO, ball_from_world: Mat3A::IDENTITY }; _], chances: Vec4::ZERO }
    }
}

impl Mixture {
    /// For each ray, the lobes' density over the BSDF's.
    fn ratios(&self, rays: &[LitRay]) -> Vec<f32> {
        let lobes = FourLobes::new(self.lobes);
        rays.iter()
            .map(|ray| lobes.passed_by(ray.origin, ray.direction).density.dot(self.chances) / ray.density)
            .collect()
    }

    /// Moves up to `most` lobes that are hardly used to rays that the mixture draws too seldom.
    pub fn reseed(&mut self, rays: &[LitRay], most: usize, seed: u32) {
        let idle = Vec::from_iter((0..self.lobes.len()).filter(|&it| self.chances[it] < IDLE_CHANCE).take(most));
        if idle.is_empty() || rays.is_empty() {
            return;
        }
        let (own, mut so_far) = (1.0 - self.chances.element_sum(), 0.0);
        let ends = Vec::from_iter(rays.iter().zip(self.ratios(rays)).map(|(ray, ratio)| {
            so_far += ray.weight / (own + ratio) / ray.density.max(1.0);
            so_far
        }));
        for lobe in idle {
            let drawn = so_far * unit_float(mix_bits(mix_bits(seed) ^ lobe as u32));
            let ray = rays[ends.partition_point(|&it| it <= drawn).min(rays.len() - 1)];
            if let Some(seeded) = Lobe::along(ray.origin, ray.direction, ray.distance) {
                self.chances *= 0.95;
                (self.lobes[lobe], self.chances[lobe]) = (seeded, 0.05);
            }
        }
    }

    /// One step of expectation maximisation. With few rays, it changes little.
    pub fn refit(&mut self, rays: &[LitRay]) {
        let (lobes, own) = (FourLobes::new(self.lobes), 1.0 - self.chances.element_sum());
        let (mut sums, mut total) = (FourSums::default(), 0.0);
        for ray in rays {
            let passing = lobes.passed_by(ray.origin, ray.direction);
            let shares = passing.density * self.chances;
            let weights = shares * (ray.weight / (own * ray.density + shares.element_sum()));
            if weights.is_finite() {
                sums.add(&passing, weights);
                total += ray.weight;
            }
        }
        self.lobes = std::array::from_fn(|lane| self.lobes[lane].refitted(&sums.of_lane(lane), SHAPE_PRIOR));
        let chances = (sums.weight + CHANCE_PRIOR * self.chances) / (total + CHANCE_PRIOR);
        self.chances = chances * (0.97 / chances.element_sum()).min(1.0);
    }

    /// The mixture to draw with. Its lobes have the chance that gives the least second moment, if a few rays' worth of light has
    /// not been seen yet, or none if that gains little.
    pub fn for_drawing(&self, rays: &[LitRay]) -> Self {
        let pruned = Self { chances: self.chances.map(|it| if it >= IDLE_CHANCE { it } else { 0.0 }), ..*self };
        let (total, ratios) = (pruned.chances.element_sum(), pruned.ratios(rays));
        let (noise, unseen) = (rays.iter().map(|it| it.noise).sum::<f32>(), 4.0 / (rays.len() as f32 + 8.0));
        let moment = |chance: f32| {
            let seen = rays.iter().zip(&ratios).map(|(ray, ratio)| ray.noise / (1.0 - chance + ratio * chance / total));
            seen.sum::<f32>() / noise + unseen / (1.0 - chance)
        };
        let trials = (1..=5).map(|it| MOST_GUIDED * it as f32 / 5.0).map(|it| (moment(it), it));
        let chance = match rays.len() {
            // These are too few to judge by, so the parents' mixture stands.
            ..16 => (0.7 * total).min(MOST_GUIDED),
            _ => trials.filter(|it| it.0 < 0.9).min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |it| it.1),
        };
        Self { chances: pruned.chances * (chance / total.max(1e-9)), ..pruned }
    }
}
