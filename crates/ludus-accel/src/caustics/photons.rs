//! Traces photons from the small lights, through their bends, to the first rough surface.

use super::casters::{Caster, casters_of};
use crate::RayScene;
use crate::traversal::candidate::RayFilter;
use crate::traversal::{FAR, Ray, Tracer};
use glam::Vec3;
use ludus_math::distribution::Distribution;
use ludus_math::random::Stream;
use ludus_scene::Traversal;
use ludus_shading::{
    self as shading, LIGHT_ENVIRONMENT, LIGHT_MESH, Light, MAX_BENDS, MAX_PANES, RAY_GLOSSY, ROLE_LINKS,
    ROLE_SHINES_THROUGH,
};
use rayon::prelude::*;
use std::f32::consts::PI;

/// How many are aimed in all, unless that would leave a light less than one batch.
const SHOTS: usize = 96 << 10;
const BATCH_SHOTS: usize = 64;
/// One light aims at no more than this many casters.
const MAX_CASTERS: usize = 1024;
/// An emitter's caustics are searched for if it spans less than this many radians from where they fall, and if they take at least
/// this share of its light. Scattered rays find a larger one well enough, and a fainter caustic is not worth a slower render.
const SMALL_ANGLE: f32 = 0.01;
const LEAST_SHARE: f32 = 0.1;

#[derive(Clone, Copy, Debug)]
pub struct Photon {
    pub landing: Vec3,
    /// The area there that its light would fall on with nothing in its way.
    pub strength: f32,
    pub last_bend: Vec3,
    /// See `caustic_seeds.wgsl`.
    pub family: u32,
}

struct Shooter<'a> {
    rays: &'a RayScene,
    source: u32,
    light: Light,
    /// That of the scene.
    size: f32,
}

/// A photon, with the solid angle that it left its light in, and the length of its path.
type Landed = (Photon, f32, f32);

impl Shooter<'_> {
    /// Where its light towards a point starts, whether that is the light's own place and not just far away, and how bright it is.
    fn start_towards(&self, point: Vec3, stream: &mut Stream) -> (Vec3, bool, Vec3) {
        let incident = shading::sample_incident(&self.rays.bindings(), self.source, point, stream.bits().into());
        let start = if incident.has_endpoint { incident.endpoint } else { point + self.size * incident.direction };
        (start, incident.has_endpoint, incident.weight)
    }

    /// The solid angle in which a caster lies, roughly. For a sun it is in proportion to its area.
    fn solid_angle_of(&self, caster: &Caster, stream: &mut Stream) -> f32 {
        let squared = self.start_towards(caster.center, stream).0.distance_squared(caster.center);
        (caster.area / squared.max(0.25 * caster.radius * caster.radius)).min(4.0 * PI)
    }

    fn shoot(&self, caster: &Caster, tracer: &mut Tracer, stream: &mut Stream) -> Option<Landed> {
        let (bindings, (point, area)) = (self.rays.bindings(), caster.sample(stream));
        let (origin, is_near, light) = self.start_towards(point, stream);
        let (direction, distance) = (point - origin).normalize_and_length();
        let (mut ray, mut flux) =
            (Ray { origin, direction, t_max: FAR }, area.dot(direction).abs() / (distance * distance));
        let (mut bends, mut last_bend, mut length) = (1, point, 0.0);
        for _ in (0..MAX_BENDS + MAX_PANES).filter(|_| light != Vec3::ZERO) {
            let hit = tracer
                .trace_closest(&ray, RayFilter { seed: stream.bits()[0], kind: RAY_GLOSSY, ..RayFilter::default() })?;
            let here =
                shading::vertex_at(&bindings, shading::surface_at(&bindings, hit), -ray.direction, stream.float());
            length += hit.t;
            if shading::is_pane(&bindings, here.bsdf) {
                ray = shading::spawn_ray_through(here.surface, ray.direction);
                continue;
            } else if !shading::can_bend(&bindings, here.bsdf) {
                let landing = here.surface.position;
                let strength = flux * if is_near { landing.distance_squared(origin) } else { distance * distance };
                let photon = Photon { landing, strength, last_bend, family: self.source << (MAX_BENDS + 1) | bends };
                return (bends > 1 && strength.is_finite() && !shading::is_specular(&bindings, here.bsdf))
                    .then_some((photon, flux, length));
            }
            // Any other first bend is the aim of other photons.
            let is_aim = here.surface.at.instance == caster.instance.0
                && here.surface.position.distance(point) < 0.01 * caster.radius + 1e-4 * distance;
            if (bends == 1 && !is_aim) || bends >> MAX_BENDS != 0 {
                return None;
            }
            let [reflected, refracted] = [false, true].map(|refracts| shading::bend_at(&bindings, here, refracts));
            let reflectance = reflected.weight.max_element();
            let refracts = refracted.weight != Vec3::ZERO && stream.float() >= reflectance;
            let bend = if refracts { refracted } else { reflected };
            flux *= if refracted.weight == Vec3::ZERO { reflectance } else { 1.0 };
            (bends, last_bend) = (bends << 1 | u32::from(refracts), here.surface.position);
            ray = Some(shading::spawn_ray(&bindings, here.surface, bend.direction))
                .filter(|_| bend.weight != Vec3::ZERO)?;
        }
        None
    }

    /// Whether its caustics may be worth a search. A linked light's, and those of one that mirrors do not show, are left out.
    fn may_be_sought(&self, casters: &[&Caster]) -> bool {
        let mut stream = Stream::new(0);
        let is_plain = self.light.kind != LIGHT_ENVIRONMENT
            && self.light.role & (RAY_GLOSSY | ROLE_LINKS | ROLE_SHINES_THROUGH) == 0;
        let is_small_emitter = |stream: &mut Stream| {
            let is_seen = |caster: &&Caster| {
                shading::sample_incident(&self.rays.bindings(), self.source, caster.center, [1, 1].into())
                    .pdf_solid_angle
                    > 0.0
            };
            self.light.area.sqrt() < SMALL_ANGLE * self.size
                && casters.iter().any(is_seen)
                && casters.iter().map(|it| self.solid_angle_of(it, stream)).sum::<f32>() > LEAST_SHARE * 2.0 * PI
        };
        is_plain
            && self.source < u32::MAX >> (MAX_BENDS + 1)
            && (self.light.kind != LIGHT_MESH || is_small_emitter(&mut stream))
    }

    fn photons(&self, casters: &[&Caster], batches: usize) -> Vec<Photon> {
        // The root gives a small caster enough photons beside a large one.
        let mut stream = Stream::new(0);
        let weights = Vec::from_iter(casters.iter().map(|it| f64::from(self.solid_angle_of(it, &mut stream).sqrt())));
        let Some(by_angle) = Distribution::new(&weights) else { return Vec::new() };
        let batch = |tracer: &mut Tracer, number: usize| {
            let mut stream = Stream::new(u64::from(self.source) << 32 | number as u64);
            let shot = |_| {
                let index = by_angle.choose(stream.bits()[0]).index;
                let (photon, flux, length) = self.shoot(casters[index as usize], tracer, &mut stream)?;
                let share = (by_angle.pmf(index) * (batches * BATCH_SHOTS) as f32).recip();
                Some((Photon { strength: photon.strength * share, ..photon }, flux * share, length))
            };
            Vec::from_iter((0..BATCH_SHOTS).filter_map(shot))
        };
        let shoot = |numbers: std::ops::Range<usize>| -> Vec<Landed> {
            numbers.into_par_iter().map_init(|| Tracer::new(self.rays, Traversal::Bvh), batch).flatten_iter().collect()
        };
        let first_batches = batches.min(16);
        let mut landed = shoot(0..first_batches);
        let (flux, lengths) = landed.iter().fold((0.0, 0.0), |sums, it| (sums.0 + it.1, sums.1 + it.1 * it.2));
        let is_worth_it = flux * (batches / first_batches) as f32 > LEAST_SHARE * 2.0 * PI
            && self.light.area.sqrt() * flux < SMALL_ANGLE * lengths;
        if self.light.kind == LIGHT_MESH && !is_worth_it {
            return Vec::new();
        }
        landed.extend(shoot(first_batches..batches));
        landed.into_iter().map(|it| it.0).collect()
    }
}

/// The same scene always gives the same photons.
pub fn trace_photons(rays: &RayScene) -> Vec<Photon> {
    let casters = casters_of(&rays.scene);
    let Some(bounds) = (!casters.is_empty()).then(|| rays.scene.bounds()).flatten() else { return Vec::new() };
    let size = 1.01 * bounds.min.distance(bounds.max) as f32;
    let stride = casters.len().div_ceil(MAX_CASTERS);
    let aimed_at =
        |shooter: &Shooter| Vec::from_iter(casters.iter().skip(shooter.source as usize % stride).step_by(stride));
    let shooters = (0..rays.catalog.sources.len()).into_par_iter().map(|it| Shooter {
        rays,
        source: it as u32,
        light: rays.packed.source(it),
        size,
    });
    let shooters: Vec<_> = shooters.filter(|it| it.may_be_sought(&aimed_at(it))).collect();
    let batches = (SHOTS / BATCH_SHOTS / shooters.len().max(1)).max(1);
    shooters.par_iter().flat_map_iter(|it| it.photons(&aimed_at(it), batches)).collect()
}
