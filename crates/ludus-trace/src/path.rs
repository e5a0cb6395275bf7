//! The path tracer: next-event estimation and BSDF sampling, combined by multiple importance sampling.
//!
//! Pharr, Jakob and Humphreys 2023, "Physically Based Rendering", fourth edition, section 13.4. The only bias is the
//! depth limit. Twin of `path.wgsl`.

use crate::RayScene;
use crate::bsdf::{Bsdf, evaluate_bsdf, is_specular, sample_bsdf, transmits};
use crate::camera::{CameraRays, make_camera_ray};
use crate::candidate::{RayFilter, is_hidden_back};
use crate::catalog::Source;
use crate::light::{IncidentLight, mesh_light_pdf, sample_incident, sky_along};
use crate::light_tree::{Receiver, SourceChoice};
use crate::lobe::power_heuristic;
use crate::luminaire::sample_luminaire;
use crate::material::{bsdf_at, choose_part, emission_at, medium_towards, transmittance};
use crate::opaque::Opaque;
use crate::optical::{OpticalFault, optical_field};
use crate::pane::{MAX_PANES, is_pane, trace_transmittance};
use crate::path_log::Step;
use crate::polygon_light::{PolygonLightReceiver, make_receiver, reflection_of};
use crate::relief::{clearcoat_normal, shading_frame};
use crate::resampling::Resampler;
use crate::shading_view::shading_view;
use crate::surface::{SurfacePoint, ended_at, spawn_ray, spawn_ray_through, surface_at};
use crate::traversal::{FAR, Hit, Ray, Tracer};
use glam::{UVec2, Vec2, Vec3A};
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
    /// The first pairs of an event.
    numbers: [[u32; 2]; 4],
    pub ray: Ray,
    throughput: Vec3A,
    /// Of the medium that the ray crosses.
    absorption: Vec3A,
    /// The density with which the ray was scattered, or zero if no light sample could have found it.
    pdf_solid_angle: f32,
    /// Undoes refraction's scaling of the throughput, which says nothing about how much a path matters.
    eta_squared: f32,
    /// Scattering events so far.
    pub events: u32,
    /// Those of them that [`Rules::specular_chain`] does not count.
    free_events: u32,
    /// The panes that the ray has crossed since a vertex that sampled a light.
    crossings: u32,
    rules: Rules,
    light_sampling: LightSampling,
    /// Where the ray left the last vertex, and that vertex's normal as the light tree saw it. A pane is no such vertex.
    receiver_position: Vec3A,
    receiver_normal: Vec3A,
    /// The last vertex, if it resampled the emitters.
    receiver: Option<Box<PolygonLightReceiver>>,
    /// The light found after no, one, and more events.
    pub radiance: [Vec3A; 3],
    /// Why that is not finite, if an optical connection is the cause.
    pub fault: Option<OpticalFault>,
}

/// A surface as an arriving path sees it: reflection is two-sided, so its normals point to the path's side.
pub struct Vertex {
    pub surface: SurfacePoint,
    pub geometric_normal: Vec3A,
    /// Interpolated, before any normal map.
    pub smooth_normal: Vec3A,
    pub frame: Frame,
    pub view: Vec3A,
    pub bsdf: Bsdf,
}

/// A shadow ray, and the light that reaches the camera if nothing lies on it.
pub struct Shadow {
    pub ray: Ray,
    pub filter: RayFilter,
    pub light: Vec3A,
}

impl Path {
    #[inline(always)]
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
        let bsdf = Bsdf::Opaque(Opaque::Diffuse { albedo: Vec3A::ONE });
        let vertex = Vertex { surface, geometric_normal, smooth_normal: frame.normal, frame, view: Vec3A::Z, bsdf };
        let mut path = Self::along(spawn_ray(scene, &surface, frame.normal), sampler, sample);
        path.draw_numbers();
        path.events = 1;
        if let Some(choice) = path.choose_source(scene, &vertex).filter(|it| !matches!(it.source, Source::Analytic(_)))
        {
            let mut trace_shadow = |shadow: Shadow| trace_transmittance(scene, tracer, &shadow.ray, shadow.filter);
            path.add_sampled_light(scene, &mut trace_shadow, &vertex, choice, &mut |_| {});
        }
        let goes_on = path.scatter(scene, &vertex, &mut |_| {});
        (path, goes_on)
    }

    #[inline(always)]
    fn along(ray: Ray, sampler: PixelSampler, sample: u32) -> Self {
        let radiance = [Vec3A::ZERO; 3];
        Self {
            sampler,
            sample,
            numbers: [[0; 2]; 4],
            ray,
            throughput: Vec3A::ONE,
            absorption: Vec3A::ZERO,
            pdf_solid_angle: 0.0,
            eta_squared: 1.0,
            events: 0,
            free_events: 0,
            crossings: 0,
            rules: Rules::default(),
            light_sampling: LightSampling::Tree,
            receiver_position: ray.origin,
            receiver_normal: Vec3A::ZERO,
            receiver: None,
            radiance,
            fault: None,
        }
    }

    /// Follows the ray to its hit and scatters there. Returns whether the path goes on. `log` hears of every step.
    pub fn extend(&mut self, scene: &RayScene, tracer: &mut Tracer, depth: u32, log: &mut impl FnMut(Step)) -> bool {
        self.draw_numbers();
        let hit = tracer.trace_closest(&self.ray, self.ray_filter(scene, false));
        let hit = self.seen_hit(scene, tracer, hit);
        let mut trace_shadow = |shadow: Shadow| trace_transmittance(scene, tracer, &shadow.ray, shadow.filter);
        self.arrive(scene, hit.as_ref(), depth, &mut trace_shadow, log)
    }

    /// The hit that counts, given the closest. Few camera rays meet a hidden back, so only those pay for the filter.
    #[inline(always)]
    pub fn seen_hit(&self, scene: &RayScene, tracer: &mut Tracer, closest: Option<Hit>) -> Option<Hit> {
        if self.events == 0 && closest.is_some_and(|hit| is_hidden_back(scene, &hit, self.ray.direction)) {
            let filter = RayFilter { sight: Some(self.ray.direction.into()), ..self.ray_filter(scene, false) };
            return tracer.trace_closest(&self.ray, filter);
        }
        closest
    }

    /// Draws the numbers that the next event is likely to need. Doing so early keeps the event from waiting for them.
    #[inline(always)]
    pub fn draw_numbers(&mut self) {
        self.numbers = self.sampler.four_pairs(self.sample, FIRST_EVENT_PAIR + self.events * PAIRS_PER_EVENT);
    }

    /// The rest of [`Self::extend`]. `trace_shadow` gives the share of light that gets along a shadow ray, or gives zero
    /// and sees to that light later.
    #[inline(always)]
    pub fn arrive(
        &mut self,
        scene: &RayScene,
        hit: Option<&Hit>,
        depth: u32,
        trace_shadow: &mut impl FnMut(Shadow) -> Vec3A,
        log: &mut impl FnMut(Step),
    ) -> bool {
        self.throughput *= transmittance(self.absorption, hit.map_or(FAR, |hit| hit.t));
        let Some(hit) = hit else {
            let sky = sky_along(scene, self.ray.direction);
            log(Step::Escaped);
            self.add_found_light(ENVIRONMENT, sky.radiance.into(), sky.pdf_solid_angle, log);
            return false;
        };
        let surface = surface_at(scene, hit);
        log(Step::Hit { surface: &surface, distance: hit.t, throughput: self.throughput });
        let emitted = emission_at(scene, &surface, -self.ray.direction);
        if emitted != Vec3A::ZERO {
            self.add_found_light(EMITTERS, emitted, self.emitter_pdf(scene, &surface), log);
        }
        let may_be_free = self.events == self.free_events && self.free_events < self.rules.specular_chain;
        // Past the depth limit, the ray goes on only through panes, to the light that a shadow ray would have reached.
        let is_past_depth = self.events - self.free_events >= depth && !may_be_free;
        let may_cross = scene.materials.has_panes && self.pdf_solid_angle > 0.0 && self.crossings < MAX_PANES;
        if is_past_depth && !may_cross {
            return false;
        }
        self.events += 1;
        let u_part = || unit_float(self.bits(PAIR_MATERIAL)[0]);
        let vertex = vertex_at(scene, surface, -self.ray.direction, self.rules.clips_normals, u_part);
        if is_past_depth && !is_pane(&vertex.bsdf) {
            return false;
        }
        log(Step::Shaded(&vertex));
        if may_cross && is_pane(&vertex.bsdf) {
            let (before, receiver) = ((self.pdf_solid_angle, self.receiver_position), self.receiver.take());
            let (direction, crossings) = (self.ray.direction, std::mem::take(&mut self.crossings));
            let goes_on = self.scatter(scene, &vertex, log);
            if self.ray.direction == direction {
                ((self.pdf_solid_angle, self.receiver_position), self.receiver) = (before, receiver);
                self.crossings = crossings + 1;
            }
            return goes_on && (self.crossings > 0 || !is_past_depth) && self.survives_roulette(log);
        }
        (self.crossings, self.receiver) = (0, None);
        if may_be_free && is_specular(&vertex.bsdf) {
            self.free_events += 1;
        } else if depth == 0 {
            return false;
        } else if !is_specular(&vertex.bsdf) {
            if let Some(choice) = self.choose_source(scene, &vertex) {
                self.add_sampled_light(scene, trace_shadow, &vertex, choice, log);
            }
            if self.rules.luminaires {
                self.add_luminaire(scene, trace_shadow, &vertex, log);
            }
        }
        self.scatter(scene, &vertex, log) && self.survives_roulette(log)
    }

    #[inline(always)]
    pub fn is_finite(&self) -> bool {
        let light = self.radiance[0] + self.radiance[1] + self.radiance[2];
        (light + self.throughput + self.ray.direction).element_sum().is_finite()
    }

    #[inline(always)]
    fn bits(&self, pair: u32) -> [u32; 2] {
        let drawn = self.numbers.get(pair as usize).copied();
        drawn.unwrap_or_else(|| {
            self.sampler.bits(self.sample, FIRST_EVENT_PAIR + (self.events - 1) * PAIRS_PER_EVENT + pair)
        })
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

    /// The density with which the last vertex's light sample would have found the emitter that the ray has hit.
    #[inline(never)]
    fn emitter_pdf(&self, scene: &RayScene, surface: &SurfacePoint) -> f32 {
        let (origin, direction) = (self.receiver_position, self.ray.direction);
        let mut pdf_area = scene.catalog.pmf_over_area[surface.material.0 as usize];
        if self.light_sampling == LightSampling::Tree {
            let receiver = Receiver { position: origin, normal: self.receiver_normal };
            pdf_area = scene.light_tree.leaf_pmf_over_area(&receiver, &surface.at);
        } else if let Some(&receiver) = self.receiver.as_deref().filter(|_| pdf_area > 0.0) {
            return self.resampler(scene, receiver).pdf_solid_angle(surface.triangle, direction.into());
        }
        mesh_light_pdf(pdf_area, origin, surface, direction)
    }

    /// `None` if no light can reach the vertex.
    #[inline(always)]
    fn choose_source<'a>(&mut self, scene: &'a RayScene, vertex: &Vertex) -> Option<SourceChoice<'a>> {
        let bits = self.bits(PAIR_INCIDENT);
        if self.light_sampling == LightSampling::Tree {
            self.receiver_normal = if transmits(&vertex.bsdf) { Vec3A::ZERO } else { vertex.frame.normal };
            scene
                .light_tree
                .choose_leaf(&Receiver { position: vertex.surface.position, normal: self.receiver_normal }, bits)
        } else {
            scene.catalog.select_light(|| self.bits(PAIR_CHOICES)[0]).map(|(source, pmf)| SourceChoice {
                source,
                pmf,
                bits,
            })
        }
    }

    #[inline(always)]
    pub fn ray_filter(&self, scene: &RayScene, is_shadow: bool) -> RayFilter {
        let purpose = 2 * self.events + u32::from(is_shadow);
        let has_chances = scene.geometry.has_holes || (is_shadow && scene.materials.has_panes);
        let seed = if has_chances { self.sampler.hashed_seed(self.sample, purpose) } else { 0 };
        RayFilter { seed, ..RayFilter::default() }
    }

    /// Adds light that reaches the camera after the events so far.
    #[inline(always)]
    pub fn add(&mut self, light: Vec3A) {
        self.radiance[self.events.saturating_sub(self.crossings).min(2) as usize] += light;
    }

    /// Adds light that the ray ran into, and that a light sample would have found with density `light_pdf`.
    #[inline(always)]
    fn add_found_light(&mut self, kind: usize, radiance: Vec3A, light_pdf: f32, log: &mut impl FnMut(Step)) {
        if self.events > self.free_events && (self.rules.is_dark[kind] || self.rules.sampled_lights_only) {
            return;
        }
        let mis_weight = power_heuristic(self.pdf_solid_angle, light_pdf);
        let added = self.throughput * (radiance * mis_weight);
        self.add(added);
        log(Step::FoundLight { radiance, pdfs: [light_pdf, self.pdf_solid_angle], mis_weight, added });
    }

    /// Next-event estimation, with one sample of one source.
    #[inline(always)]
    fn add_sampled_light(
        &mut self,
        scene: &RayScene,
        trace_shadow: &mut impl FnMut(Shadow) -> Vec3A,
        vertex: &Vertex,
        SourceChoice { source, pmf, bits }: SourceChoice,
        log: &mut impl FnMut(Step),
    ) {
        let kind = match source {
            Source::Analytic(_) => ANALYTIC,
            Source::Mesh(_) => EMITTERS,
            Source::Environment => ENVIRONMENT,
        };
        let is_resampled = self.light_sampling.resamples() && self.resample(scene, trace_shadow, vertex, kind, log);
        if !(is_resampled || self.rules.is_dark[kind])
            && let Some(incident) = sample_incident(scene, source, vertex.surface.position, bits)
        {
            self.connect(scene, trace_shadow, vertex, (Some(source), pmf, incident), log);
        }
    }

    /// If it is the emitters' turn, and the vertex only reflects, adds their resampled light and returns true.
    #[inline(never)]
    fn resample(
        &mut self,
        scene: &RayScene,
        trace_shadow: &mut impl FnMut(Shadow) -> Vec3A,
        vertex: &Vertex,
        kind: usize,
        log: &mut impl FnMut(Step),
    ) -> bool {
        let (Vertex { surface, frame, .. }, view) = (vertex, vertex.frame.to_world(vertex.view).into());
        let Some(reflection) = reflection_of(&vertex.bsdf) else { return false };
        let receiver = make_receiver(surface.position.into(), surface.clearance, frame.normal.into(), view, reflection);
        self.receiver = Some(receiver.into());
        if kind == EMITTERS
            && !self.rules.is_dark[kind]
            && let Some((source, samples)) = { self.resampler(scene, receiver).sample() }
        {
            for incident in samples.into_iter().flatten() {
                self.connect(scene, trace_shadow, vertex, (Some(source), scene.catalog.emitter_share, incident), log);
            }
        }
        kind == EMITTERS
    }

    /// Luminaires are no part of the catalog, so one of them gets a sample of its own.
    #[inline(never)]
    fn add_luminaire(
        &mut self,
        scene: &RayScene,
        trace_shadow: &mut impl FnMut(Shadow) -> Vec3A,
        vertex: &Vertex,
        log: &mut impl FnMut(Step),
    ) {
        let (all, [of_panel, of_tile]) = (&scene.scene.luminaires, self.further_bits(PAIR_PANEL));
        let u = Vec2::from(self.further_bits(PAIR_BEAM).map(unit_float));
        if let Some(luminaire) = all.get(((u64::from(of_panel) * all.len() as u64) >> 32) as usize)
            && let Some(incident) = sample_luminaire(luminaire, vertex.surface.position.into(), u, unit_float(of_tile))
        {
            self.connect(scene, trace_shadow, vertex, (None, 1.0 / all.len() as f32, incident), log);
        }
    }

    /// Adds a light sample, of a source that had the chance `pmf`, unless something lies between.
    #[inline(always)]
    fn connect(
        &mut self,
        scene: &RayScene,
        trace_shadow: &mut impl FnMut(Shadow) -> Vec3A,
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
        let (mut added, mut is_blocked) = (Vec3A::ZERO, false);
        if radiance != Vec3A::ZERO && sides_agree(vertex, light, incident.direction) {
            let ray = spawn_ray(scene, surface, incident.direction);
            let shadow_ray = incident.endpoint.map_or(ray, |endpoint| ended_at(ray, endpoint));
            let medium = medium_towards(scene, surface, incident.direction, self.absorption);
            let passed = transmittance(medium, shadow_ray.t_max * shadow_ray.direction.length());
            let light = self.throughput * (radiance * passed * (mis_weight / pmf));
            let shadow = Shadow { ray: shadow_ray, filter: self.ray_filter(scene, true), light };
            let share = match self.rules.wavelength_nanometers {
                Some(nanometers) if incident.endpoint.is_some() => {
                    Vec3A::splat(self.optical_share(scene, &shadow, nanometers))
                }
                _ => trace_shadow(shadow),
            };
            is_blocked = share == Vec3A::ZERO;
            if !is_blocked {
                added = share * light;
                self.add(added);
            }
        }
        log(Step::SampledLight { source, pmf, incident, value: scattered.value, pdfs, mis_weight, is_blocked, added });
    }

    #[inline(never)]
    fn optical_share(&mut self, scene: &RayScene, shadow: &Shadow, nanometers: f32) -> f32 {
        let field = optical_field(scene, &shadow.ray, shadow.filter, 1e-9 * f64::from(nanometers));
        self.fault = self.fault.or(field.err());
        field.map_or(f32::NAN, |it| it.length_squared() as f32)
    }

    /// Replaces the ray with a scattered one. Returns whether it carries any light.
    #[inline(always)]
    fn scatter(&mut self, scene: &RayScene, vertex: &Vertex, log: &mut impl FnMut(Step)) -> bool {
        let u = Vec2::from(self.bits(PAIR_BSDF).map(unit_float));
        let (u_lobe, seed) = (|| unit_float(self.bits(PAIR_CHOICES)[1]), || self.bits(PAIR_MATERIAL)[1]);
        let Some(sample) = sample_bsdf(&vertex.bsdf, vertex.view, u, u_lobe, seed) else { return false };
        let goes_straight = sample.light.z < 0.0 && is_pane(&vertex.bsdf);
        self.ray = if goes_straight {
            spawn_ray_through(&vertex.surface, self.ray.direction)
        } else {
            let direction = vertex.frame.to_world(sample.light);
            // One step of Newton's method restores a length that is one but for rounding.
            spawn_ray(scene, &vertex.surface, direction * (1.5 - 0.5 * direction.dot_into_vec(direction)))
        };
        let direction = self.ray.direction;
        log(Step::Scattered { direction, sample });
        self.receiver_position = self.ray.origin;
        self.absorption = medium_towards(scene, &vertex.surface, direction, self.absorption);
        self.throughput *= sample.weight;
        self.pdf_solid_angle = sample.pdf_solid_angle;
        self.eta_squared *= sample.eta * sample.eta;
        self.throughput != Vec3A::ZERO && (goes_straight || sides_agree(vertex, sample.light, direction))
    }

    /// Ends dim paths at random, and brightens the survivors to match.
    ///
    /// Arvo and Kirk 1990, "Particle Transport and Image Synthesis".
    #[inline(always)]
    fn survives_roulette(&mut self, log: &mut impl FnMut(Step)) -> bool {
        let chance = self.throughput.max_element() * self.eta_squared * Integral::ROULETTE_GAIN;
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
    towards_viewer: Vec3A,
    clips_normal: bool,
    u_part: impl FnOnce() -> f32,
) -> Vertex {
    let at_front = towards_viewer.dot(surface.geometric_normal) >= 0.0;
    let side = if at_front { 1.0 } else { -1.0 };
    let (frame, bsdf) = match &scene.materials[surface.material].plain_bsdfs {
        Some(bsdfs) => (Frame::from_normal(side * surface.shading_normal), bsdfs[usize::from(at_front)]),
        None => {
            let (material, u) = choose_part(scene, &surface, u_part);
            let frame = shading_frame(scene, &surface, material, side);
            let mut bsdf = bsdf_at(scene, material, &surface.at, at_front, u);
            if let Bsdf::Finished(finished) = &mut bsdf {
                finished.clearcoat_normal = frame.to_local(side * clearcoat_normal(scene, &surface, material));
            }
            (frame, bsdf)
        }
    };
    let frame = if clips_normal && !is_specular(&bsdf) { clip_frame(frame, towards_viewer) } else { frame };
    let (smooth_normal, geometric_normal) = (side * surface.shading_normal, side * surface.geometric_normal);
    let view = shading_view(&frame, towards_viewer, [smooth_normal, geometric_normal]);
    Vertex { surface, geometric_normal, smooth_normal, frame, view, bsdf }
}

/// Whether a direction is on the same side of the smooth surface as of the one that a normal map has tilted. Otherwise
/// light would leak.
#[inline(always)]
pub fn sides_agree(vertex: &Vertex, local: Vec3A, world: Vec3A) -> bool {
    local.z * world.dot(vertex.smooth_normal) > 0.0
}
