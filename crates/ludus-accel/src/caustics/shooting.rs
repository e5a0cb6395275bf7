//! Which lights shoot photons, how many, and at what.

use super::casters::{Caster, casters_of};
use super::photons::{Landed, Photon, Shooter};
use crate::RayScene;
use crate::traversal::Tracer;
use ludus_math::distribution::Distribution;
use ludus_math::random::Stream;
use ludus_scene::Traversal;
use ludus_shading::{
    self as shading, LIGHT_DIRECTIONAL, LIGHT_MESH, LIGHT_POINT, LIGHT_SPOT, MAX_SOURCE, RAY_GLOSSY,
    ROLE_SHINES_THROUGH,
};
use rayon::prelude::*;
use std::f32::consts::PI;
use std::ops::Range;

/// The least and the most shots in all. Between those, each light and each caster adds some.
const SHOTS: [usize; 2] = [96 << 10, 1 << 20];
const SHOTS_FOR_A_LIGHT: usize = 256;
const SHOTS_FOR_A_CASTER: usize = 64;
/// Every light shoots at least one batch.
const BATCH_SHOTS: usize = 64;
/// A light shoots this many batches to learn whether the rest are worth it.
const TRIAL_BATCHES: usize = 16;
/// With more pairs of a light and a caster, each light aims at an even choice of the casters.
const MAX_PAIRS: usize = 1 << 21;
/// An emitter's caustics are searched for if it spans less than this many radians from where they fall, and if they take at least
/// this share of its light. Scattered rays find a larger one well enough, and a fainter caustic is not worth a slower render.
const SMALL_ANGLE: f32 = 0.1;
const LEAST_SHARE: f32 = 0.1;
/// Scattered rays find a sun with a greater `spread` sooner than a search does. It is that of a sun which spans about 11 degrees.
const MAX_SUN_SPREAD: f32 = 0.005;

impl Shooter<'_> {
    /// A light that mirrors do not show has no caustics, and one that casts no shadows needs none.
    fn is_small(&self) -> bool {
        let is_small = match self.light.kind {
            LIGHT_POINT | LIGHT_SPOT => true,
            LIGHT_DIRECTIONAL => self.light.spread < MAX_SUN_SPREAD,
            LIGHT_MESH => self.light.area.sqrt() < SMALL_ANGLE * self.size,
            _ => false,
        };
        is_small && self.light.role & (RAY_GLOSSY | ROLE_SHINES_THROUGH) == 0
    }

    /// Whether enough of an emitter's light may fall on these.
    fn is_near_enough(&self, casters: &[&Caster]) -> bool {
        let (bindings, mut stream) = (self.rays.bindings(), Stream::new(0));
        let is_seen = |it: &&Caster| {
            shading::sample_incident(&bindings, self.source, it.center, [1, 1].into()).pdf_solid_angle > 0.0
        };
        casters.iter().any(is_seen)
            && casters.iter().map(|it| self.solid_angle_of(it, &mut stream)).sum::<f32>() > LEAST_SHARE * 2.0 * PI
    }

    /// Whether many of its rays are bent wherever they go. Aimed photons would miss a light's own bulb among many others.
    fn is_enclosed(&self) -> bool {
        let (mut tracer, mut stream) = (Tracer::new(self.rays, Traversal::Bvh), Stream::new(0));
        let landed = (0..BATCH_SHOTS).filter_map(|_| self.shoot_blindly(&mut tracer, &mut stream));
        matches!(self.light.kind, LIGHT_POINT | LIGHT_SPOT) && landed.count() >= BATCH_SHOTS / 16
    }

    fn photons(&self, casters: &[&Caster], batches: usize) -> Vec<Photon> {
        // The root gives a small caster enough photons beside a large one.
        let mut stream = Stream::new(0);
        let weights = Vec::from_iter(casters.iter().map(|it| f64::from(self.solid_angle_of(it, &mut stream).sqrt())));
        let Some(by_angle) = Distribution::new(&weights) else { return Vec::new() };
        let blind_shots = if self.is_enclosed() { BATCH_SHOTS / 2 } else { 0 };
        let batch = |tracer: &mut Tracer, number: usize| {
            let mut stream = Stream::new(u64::from(self.source) << 32 | number as u64);
            let shot = |shot: usize| {
                let (mut landed, chance) = match shot.checked_sub(blind_shots) {
                    None => (self.shoot_blindly(tracer, &mut stream)?, 1.0),
                    Some(aimed) => {
                        // Reversed bits spread any number of shots evenly.
                        let choice =
                            by_angle.choose(((number * (BATCH_SHOTS - blind_shots) + aimed) as u32).reverse_bits());
                        (self.shoot_at(casters[choice.index as usize], tracer, &mut stream)?, choice.pmf)
                    }
                };
                let share = (chance * (batches * BATCH_SHOTS) as f32).recip();
                (landed.photon.strength, landed.flux) = (landed.photon.strength * share, landed.flux * share);
                Some(landed)
            };
            Vec::from_iter((0..BATCH_SHOTS).filter_map(shot))
        };
        let shoot = |numbers: Range<usize>| -> Vec<Landed> {
            numbers.into_par_iter().map_init(|| Tracer::new(self.rays, Traversal::Bvh), batch).flatten_iter().collect()
        };
        let first_batches = batches.min(TRIAL_BATCHES);
        let mut landed = shoot(0..first_batches);
        let (flux, lengths) =
            landed.iter().fold((0.0, 0.0), |sums, it| (sums.0 + it.flux, sums.1 + it.flux * it.length));
        let is_worth_it = flux * (batches / first_batches) as f32 > LEAST_SHARE * 2.0 * PI
            && self.light.area.sqrt() * flux < SMALL_ANGLE * lengths;
        if self.light.kind == LIGHT_MESH && !is_worth_it {
            return Vec::new();
        }
        landed.extend(shoot(first_batches..batches));
        landed.into_iter().map(|it| it.photon).collect()
    }
}

/// The same scene always gives the same photons.
pub fn trace_photons(rays: &RayScene) -> Vec<Photon> {
    let may_bend = rays.scene.materials.values().any(ludus_scene::Material::may_bend_light);
    let Some(bounds) = may_bend.then(|| rays.scene.bounds()).flatten() else { return Vec::new() };
    let size = 1.01 * bounds.min.distance(bounds.max) as f32;
    let sources = (0..=MAX_SOURCE).take(rays.catalog.sources.len());
    let shooters = sources.map(|source| Shooter { rays, source, light: rays.packed.source(source as usize), size });
    let shooters = Vec::from_iter(shooters.filter(Shooter::is_small));
    if shooters.is_empty() {
        return Vec::new();
    }
    let casters = casters_of(&rays.scene);
    let stride = (shooters.len() * casters.len()).div_ceil(MAX_PAIRS).min(casters.len()).max(1);
    let aimed_at =
        |shooter: &Shooter| Vec::from_iter(casters.iter().skip(shooter.source as usize % stride).step_by(stride));
    let shooters: Vec<_> =
        shooters.par_iter().filter(|it| it.light.kind != LIGHT_MESH || it.is_near_enough(&aimed_at(it))).collect();
    let shots = (shooters.len() * SHOTS_FOR_A_LIGHT + casters.len() * SHOTS_FOR_A_CASTER).clamp(SHOTS[0], SHOTS[1]);
    let batches = (shots / BATCH_SHOTS / shooters.len().max(1)).max(1);
    shooters.par_iter().flat_map_iter(|it| it.photons(&aimed_at(it), batches)).collect()
}
