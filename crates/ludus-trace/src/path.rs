//! The path tracer: next-event estimation and BSDF sampling, combined by multiple importance sampling.
//!
//! Pharr, Jakob and Humphreys 2023, "Physically Based Rendering", fourth edition, section 13.4. The only bias is the
//! depth limit. Twin of `path.wgsl`.

use crate::RayScene;
use crate::bsdf::{Bsdf, evaluate_bsdf, is_specular, sample_bsdf};
use crate::camera::{CameraRays, make_camera_ray};
use crate::candidate::RayFilter;
use crate::catalog::Source;
use crate::light::{IncidentLight, mesh_light_pdf, sample_incident, sky_along};
use crate::lobe::power_heuristic;
use crate::luminaire::sample_luminaire;
use crate::material::{bsdf_at, choose_part, emission_at, medium_towards, transmittance};
use crate::opaque::Opaque;
use crate::path_log::Step;
use crate::polygon_light::{PolygonLightReceiver, make_receiver, reflection_of};
use crate::relief::shading_frame;
use crate::resampling::Resampler;
use crate::surface::{SurfacePoint, spawn_ray, spawn_ray_to, surface_at};
use crate::traversal::{FAR, Ray, Tracer};
use glam::{UVec2, Vec2, Vec3};
use ludus_math::frame::{Frame, clip_frame};
use ludus_math::random::{PixelSampler, unit_float};
use ludus_scene::{Integral, LightSampling, Rules};

// Random addresses, in pairs of dimensions. Each decision has its own, so skipping one moves no other.
pub const PAIR_PIXEL: u32 = 0;
pub const PAIR_LENS: u32 = 1;
pub const FIRST_EVENT_PAIR: u32 = 2;
pub const PAIRS_PER_EVENT: u32 = 5;
/// Within an event: the point on the light.
pub const PAIR_INCIDENT: u32 = 0;
/// Within an event: the scattered direction.
pub const PAIR_BSDF: u32 = 1;
/// Within an event: the source, then the lobe.
pub const PAIR_CHOICES: u32 = 2;
pub const PAIR_ROULETTE: u32 = 3;
/// Within an event: the part of a mixed material, then the seed of a walk through a coat.
pub const PAIR_MATERIAL: u32 = 4;

/// Resampling and luminaires have further pairs, far from those, so that using them moves no other number.
const FIRST_FURTHER_PAIR: u32 = 1 << 16;
const FURTHER_PAIRS_PER_EVENT: u32 = 64;
/// Within those: a luminaire's beam, and then the luminaire and its tile.
const PAIR_BEAM: u32 = 2;
const PAIR_PANEL: u32 = 3;

// Places in `Rules::is_dark`.
const ANALYTIC: usize = 0;
const EMITTERS: usize = 1;
const ENVIRONMENT: usize = 2;

/// One sample of one pixel, from the camera to its end.
#[derive(Clone, Debug)]
pub struct Path {
    sampler: PixelSampler,
    sample: u32,
    pub ray: Ray,
    throughput: Vec3,
    /// Of the medium that the ray crosses.
    absorption: Vec3,
    /// The density with which the ray was scattered, or zero if no light sample could have found it.
    pdf_solid_angle: f32,
    /// Undoes refraction's scaling of the throughput, which says nothing about how much a path matters.
    eta_squared: f32,
    /// Scattering events so far.
    pub events: u32,
    /// Those of them that [`Rules::specular_chain`] does not count.
    free_events: u32,
    rules: Rules,
    light_sampling: LightSampling,
    /// The last vertex, if it resampled the emitters.
    receiver: Option<PolygonLightReceiver>,
    /// The light found after no, one, and more events.
    pub radiance: [Vec3; 3],
}

/// A surface as an arriving path sees it: reflection is two-sided, so both normals point to the path's side.
pub struct Vertex {
    pub surface: SurfacePoint,
    pub geometric_normal: Vec3,
    pub frame: Frame,
    pub view: Vec3,
    pub bsdf: Bsdf,
}

impl Path {
    #[inline]
    pub fn start(integral: &Integral, camera: &CameraRays, pixel: UVec2, sampler: PixelSampler, sample: u32) -> Self {
        let ray = make_camera_ray(camera, pixel, sampler.pair(sample, PAIR_PIXEL), || sampler.pair(sample, PAIR_LENS));
        Self { rules: integral.rules, light_sampling: integral.light_sampling, ..Self::along(ray, sampler, sample) }
    }

    /// A path that has scattered once, as from a white matte surface, and whether it goes on. It leaves out the direct
    /// light of analytic lights, which raster adds itself.
    pub fn from_receiver(
        scene: &RayScene,
        tracer: &mut Tracer,
        surface: SurfacePoint,
        at_front: bool,
        sampler: PixelSampler,
        sample: u32,
    ) -> (Self, bool) {
        let side = if at_front { 1.0 } else { -1.0 };
        let (geometric_normal, frame) =
            (side * surface.geometric_normal, Frame::from_normal(side * surface.shading_normal));
        let bsdf = Bsdf::Opaque(Opaque::Diffuse { albedo: Vec3::ONE });
        let vertex = Vertex { surface, geometric_normal, frame, view: Vec3::Z, bsdf };
        let mut path = Self { events: 1, ..Self::along(spawn_ray(&surface, frame.normal), sampler, sample) };
        if !matches!(scene.catalog.select_light(|| path.bits(PAIR_CHOICES)[0]), Some((Source::Analytic(_), _))) {
            path.add_sampled_light(scene, tracer, &vertex, &mut |_| {});
        }
        let goes_on = path.scatter(scene, &vertex, &mut |_| {});
        (path, goes_on)
    }

    #[inline]
    fn along(ray: Ray, sampler: PixelSampler, sample: u32) -> Self {
        let radiance = [Vec3::ZERO; 3];
        Self {
            sampler,
            sample,
            ray,
            throughput: Vec3::ONE,
            absorption: Vec3::ZERO,
            pdf_solid_angle: 0.0,
            eta_squared: 1.0,
            events: 0,
            free_events: 0,
            rules: Rules::default(),
            light_sampling: LightSampling::UniformArea,
            receiver: None,
            radiance,
        }
    }

    /// Follows the ray to its hit and scatters there. Returns whether the path goes on. `log` hears of every step.
    #[inline]
    pub fn extend(&mut self, scene: &RayScene, tracer: &mut Tracer, depth: u32, log: &mut impl FnMut(Step)) -> bool {
        let hit = tracer.trace_closest(&self.ray, self.ray_filter(false));
        self.throughput *= transmittance(self.absorption, hit.map_or(FAR, |hit| hit.t));
        let Some(hit) = hit else {
            let sky = sky_along(scene, self.ray.direction);
            log(Step::Escaped);
            self.add_found_light(ENVIRONMENT, sky.radiance, sky.pdf_solid_angle, log);
            return false;
        };
        let surface = surface_at(scene, &hit);
        log(Step::Hit { surface: &surface, distance: hit.t, throughput: self.throughput });
        let emitted = emission_at(&scene.scene, &surface, -self.ray.direction);
        if emitted != Vec3::ZERO {
            let mut pdf = mesh_light_pdf(scene, self.ray.origin, &surface, self.ray.direction);
            if let Some(receiver) = self.receiver.filter(|_| pdf > 0.0) {
                pdf = self.resampler(scene, receiver).pdf_solid_angle(hit.triangle, self.ray.direction);
            }
            self.add_found_light(EMITTERS, emitted, pdf, log);
        }
        let may_be_free = self.events == self.free_events && self.free_events < self.rules.specular_chain;
        if self.events - self.free_events == depth && !may_be_free {
            return false;
        }
        self.events += 1;
        self.receiver = None;
        let vertex = vertex_at(scene, surface, -self.ray.direction, self.rules.clips_normals, || {
            unit_float(self.bits(PAIR_MATERIAL)[0])
        });
        log(Step::Shaded(&vertex));
        if may_be_free && is_specular(&vertex.bsdf) {
            self.free_events += 1;
        } else if depth == 0 {
            return false;
        } else if !is_specular(&vertex.bsdf) {
            self.add_sampled_light(scene, tracer, &vertex, log);
            if self.rules.luminaires {
                self.add_luminaire(scene, tracer, &vertex, log);
            }
        }
        self.scatter(scene, &vertex, log) && self.survives_roulette(log)
    }

    #[inline]
    pub fn is_finite(&self) -> bool {
        let light = self.radiance[0] + self.radiance[1] + self.radiance[2];
        (light + self.throughput + self.ray.direction).element_sum().is_finite()
    }

    #[inline]
    fn bits(&self, pair: u32) -> [u32; 2] {
        self.sampler.bits(self.sample, FIRST_EVENT_PAIR + (self.events - 1) * PAIRS_PER_EVENT + pair)
    }

    fn further_bits(&self, pair: u32) -> [u32; 2] {
        self.sampler.bits(self.sample, FIRST_FURTHER_PAIR + self.events * FURTHER_PAIRS_PER_EVENT + pair)
    }

    fn resampler<'a>(
        &self,
        scene: &'a RayScene,
        receiver: PolygonLightReceiver,
    ) -> Resampler<'a, impl Fn(u32) -> [u32; 2]> {
        Resampler { scene, receiver, mode: self.light_sampling, bits: |pair| self.further_bits(pair) }
    }

    #[inline]
    fn ray_filter(&self, is_shadow: bool) -> RayFilter {
        RayFilter { seed: self.sampler.hashed_seed(self.sample, 2 * self.events + u32::from(is_shadow)), mask: None }
    }

    /// Returns what reaches the camera.
    #[inline]
    fn add(&mut self, radiance: Vec3) -> Vec3 {
        let added = self.throughput * radiance;
        self.radiance[self.events.min(2) as usize] += added;
        added
    }

    /// Adds light that the ray ran into, and that a light sample would have found with density `light_pdf`.
    #[inline]
    fn add_found_light(&mut self, kind: usize, radiance: Vec3, light_pdf: f32, log: &mut impl FnMut(Step)) {
        if self.events > self.free_events && (self.rules.is_dark[kind] || self.rules.sampled_lights_only) {
            return;
        }
        let mis_weight = power_heuristic(self.pdf_solid_angle, light_pdf);
        let added = self.add(radiance * mis_weight);
        log(Step::FoundLight { radiance, pdfs: [light_pdf, self.pdf_solid_angle], mis_weight, added });
    }

    /// Next-event estimation, with one sample of one source.
    #[inline]
    fn add_sampled_light(
        &mut self,
        scene: &RayScene,
        tracer: &mut Tracer,
        vertex: &Vertex,
        log: &mut impl FnMut(Step),
    ) {
        let Some((source, pmf)) = scene.catalog.select_light(|| self.bits(PAIR_CHOICES)[0]) else { return };
        if self.light_sampling != LightSampling::UniformArea {
            let (Vertex { surface, frame, .. }, view) = (vertex, vertex.frame.to_world(vertex.view));
            self.receiver = reflection_of(&vertex.bsdf)
                .map(|it| make_receiver(surface.position, surface.clearance, frame.normal, view, it));
        }
        let kind = match source {
            Source::Analytic(_) => ANALYTIC,
            Source::Mesh(_) => EMITTERS,
            Source::Environment => ENVIRONMENT,
        };
        if self.rules.is_dark[kind] {
            return;
        }
        if let Some(receiver) = self.receiver.filter(|_| kind == EMITTERS) {
            let chosen = self.resampler(scene, receiver).sample();
            let Some((source, samples)) = chosen else { return };
            for incident in samples.into_iter().flatten() {
                self.connect(scene, tracer, vertex, (Some(source), scene.catalog.emitter_share, incident), log);
            }
        } else if let Some(incident) = sample_incident(scene, source, vertex.surface.position, self.bits(PAIR_INCIDENT))
        {
            self.connect(scene, tracer, vertex, (Some(source), pmf, incident), log);
        }
    }

    /// Luminaires are no part of the catalog, so one of them gets a sample of its own.
    fn add_luminaire(&mut self, scene: &RayScene, tracer: &mut Tracer, vertex: &Vertex, log: &mut impl FnMut(Step)) {
        let (all, [of_panel, of_tile]) = (&scene.scene.luminaires, self.further_bits(PAIR_PANEL));
        let u = Vec2::from(self.further_bits(PAIR_BEAM).map(unit_float));
        if let Some(luminaire) = all.get(((u64::from(of_panel) * all.len() as u64) >> 32) as usize)
            && let Some(incident) = sample_luminaire(luminaire, vertex.surface.position, u, unit_float(of_tile))
        {
            self.connect(scene, tracer, vertex, (None, 1.0 / all.len() as f32, incident), log);
        }
    }

    /// Adds a light sample, of a source that had the chance `pmf`, unless something lies between.
    #[inline(always)]
    fn connect(
        &mut self,
        scene: &RayScene,
        tracer: &mut Tracer,
        vertex: &Vertex,
        (source, pmf, incident): (Option<&Source>, f32, IncidentLight),
        log: &mut impl FnMut(Step),
    ) {
        let surface = &vertex.surface;
        let light = vertex.frame.to_local(incident.direction);
        let scattered = evaluate_bsdf(&vertex.bsdf, vertex.view, light, || self.bits(PAIR_MATERIAL)[1]);
        let radiance = scattered.value * incident.weight;
        let pdfs = [pmf * incident.pdf_solid_angle, scattered.pdf_solid_angle];
        let mis_weight = if self.rules.sampled_lights_only { 1.0 } else { power_heuristic(pdfs[0], pdfs[1]) };
        let (mut added, mut is_blocked) = (Vec3::ZERO, false);
        if radiance != Vec3::ZERO && sides_agree(vertex, light, incident.direction) {
            let shadow_ray = match incident.endpoint {
                Some(endpoint) => spawn_ray_to(surface, endpoint),
                None => spawn_ray(surface, incident.direction),
            };
            is_blocked = tracer.trace_any(&shadow_ray, self.ray_filter(true));
            if !is_blocked {
                let medium = medium_towards(&scene.scene, surface, incident.direction, self.absorption);
                let passed = transmittance(medium, shadow_ray.t_max * shadow_ray.direction.length());
                added = self.add(radiance * passed * (mis_weight / pmf));
            }
        }
        log(Step::SampledLight { source, pmf, incident, value: scattered.value, pdfs, mis_weight, is_blocked, added });
    }

    /// Replaces the ray with a scattered one. Returns whether it carries any light.
    #[inline]
    fn scatter(&mut self, scene: &RayScene, vertex: &Vertex, log: &mut impl FnMut(Step)) -> bool {
        let u = Vec2::from(self.bits(PAIR_BSDF).map(unit_float));
        let (u_lobe, seed) = (|| unit_float(self.bits(PAIR_CHOICES)[1]), || self.bits(PAIR_MATERIAL)[1]);
        let Some(sample) = sample_bsdf(&vertex.bsdf, vertex.view, u, u_lobe, seed) else { return false };
        let direction = vertex.frame.to_world(sample.light).normalize();
        log(Step::Scattered { direction, sample });
        self.ray = spawn_ray(&vertex.surface, direction);
        self.absorption = medium_towards(&scene.scene, &vertex.surface, direction, self.absorption);
        self.throughput *= sample.weight;
        self.pdf_solid_angle = sample.pdf_solid_angle;
        self.eta_squared *= sample.eta * sample.eta;
        self.throughput != Vec3::ZERO && sides_agree(vertex, sample.light, direction)
    }

    /// Ends dim paths at random, and brightens the survivors to match.
    ///
    /// Arvo and Kirk 1990, "Particle Transport and Image Synthesis".
    #[inline]
    fn survives_roulette(&mut self, log: &mut impl FnMut(Step)) -> bool {
        let chance = self.throughput.max_element() * self.eta_squared;
        if self.events < Integral::ROULETTE_DEPTH || chance >= 1.0 {
            return true;
        }
        let survives = unit_float(self.bits(PAIR_ROULETTE)[0]) < chance;
        if survives {
            self.throughput /= chance;
        }
        log(Step::Roulette { chance, survives });
        survives
    }
}

#[inline(always)]
pub fn vertex_at(
    scene: &RayScene,
    surface: SurfacePoint,
    towards_viewer: Vec3,
    clips_normal: bool,
    u_part: impl FnOnce() -> f32,
) -> Vertex {
    let at_front = towards_viewer.dot(surface.geometric_normal) >= 0.0;
    let side = if at_front { 1.0 } else { -1.0 };
    let (material, u) = choose_part(&scene.scene, &surface, u_part);
    let frame = shading_frame(scene, &surface, material, side);
    let bsdf = bsdf_at(scene, material, &surface.at, at_front, u);
    let frame = if clips_normal && !is_specular(&bsdf) { clip_frame(frame, towards_viewer) } else { frame };
    // Near a silhouette the view can fall below the shading horizon. Its mirror image shades there, instead of black.
    let view = frame.to_local(towards_viewer);
    let view = view.with_z(view.z.abs().max(1e-6));

    Vertex { surface, geometric_normal: side * surface.geometric_normal, frame, view, bsdf }
}

/// Whether a direction is on the same side of the true surface as of the shading one. Otherwise light would leak.
#[inline]
pub fn sides_agree(vertex: &Vertex, local: Vec3, world: Vec3) -> bool {
    local.z * world.dot(vertex.geometric_normal) > 0.0
}
