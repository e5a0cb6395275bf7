//! Traces many paths side by side: the stages of `wavefront.wgsl` run on every SIMD lane, between streams of rays.
//!
//! Lanes pay only when they agree. So before each stage the paths that go on are listed without gaps, and sorted by the
//! material that they have hit.

mod branches;
mod queue;
mod surveying;

use crate::optical::optical_share;
use crate::shading_order::ShadingOrder;
use crate::single_path::{PathTracer, radiance_of};
use glam::{Vec3, Vec4};
use ludus_accel::RayScene;
use ludus_accel::pack::camera::camera_rays;
use ludus_accel::pack::features::with_estimator;
use ludus_accel::traversal::stream::unqueued;
use ludus_lanes::InstructionSet;
use ludus_math::color::luminance;
use ludus_math::random;
use ludus_scene::{Estimator, Integral, Traversal};
use ludus_shading::{
    Bindings, CAUGHT_LIGHT, CameraRays, FAR, Features, FurtherConnection, GOES_ON, HAS_QUERY, HAS_SHADOW_RAY, Host,
    IS_UNSOUND, Kernel, Outcome, Passage, Path, PixelSampler, SampleName, Shading, Sighting, suspend,
};
use queue::Slots;
use std::ops::Range;
use surveying::Surveyor;

pub use queue::Queue;

/// The most paths that start in a wavefront. More would fill the lanes better, and fewer the cache.
pub const WAVEFRONT_PATHS: usize = 4096;

/// What all threads know about a render.
#[derive(Debug)]
pub struct Plan {
    instructions: InstructionSet,
    features: Features,
    estimator: Estimator,
    traversal: Traversal,
    pub(crate) camera: CameraRays,
    order: ShadingOrder,
    /// By material.
    may_hold_pane: Vec<bool>,
}

impl Plan {
    pub fn new(scene: &RayScene, integral: &Integral, instructions: InstructionSet) -> Self {
        let (features, materials) =
            (with_estimator(scene.packed.features, integral.estimator()), scene.packed.materials());
        let order = ShadingOrder::new(scene, &features);
        let may_hold_pane = materials.iter().map(|it| it.may_hold_pane != 0).collect();
        Self {
            instructions,
            features,
            estimator: integral.estimator(),
            traversal: integral.traversal,
            camera: camera_rays(integral, scene.origin),
            order,
            may_hold_pane,
        }
    }
}

/// A queue at work on a scene.
#[derive(Debug)]
pub struct Wavefront<'a> {
    pub scene: &'a RayScene,
    pub plan: &'a Plan,
    pub queue: &'a mut Queue,
}

/// What each sample of a wavefront has found.
#[derive(Debug)]
pub struct Traced<'a> {
    /// The emission, direct and indirect light, which is not finite for a sample that fails.
    pub sums: &'a [[Vec4; 3]],
    /// There are none unless the picture has alpha.
    pub mattes: &'a [Vec4],
    /// The layers of each sample's light passes.
    pub passes: &'a [[Vec4; 3]],
}

/// Some of a pixel's samples, counted from the integral's first.
pub fn sample_names(integral: &Integral, pixel: u32, samples: Range<u32>) -> impl Iterator<Item = SampleName> {
    let (row, scramble) =
        (pixel / integral.width, random::PixelSampler::new(integral.sampler, integral.seed, pixel).scramble);
    samples.map(move |it| SampleName { pixel, row, scramble, number: integral.first_sample.wrapping_add(it) })
}

/// Fills `kept` with the slots that pass a test, and with no branch that could be mispredicted.
#[inline(always)]
fn select_slots(slots: &[u32], kept: &mut Vec<u32>, test: impl Fn(usize) -> bool) {
    kept.resize(slots.len(), 0);
    let (room, mut count) = (kept.as_mut_slice(), 0);
    for &slot in slots {
        room[count] = slot;
        count += usize::from(test(slot as usize));
    }
    kept.truncate(count);
}

impl Wavefront<'_> {
    pub fn trace(&mut self, names: &[SampleName]) -> Traced<'_> {
        let all = self.start(names);
        self.extend_until_done(all, None);
        self.queue.join_branches();
        Traced {
            sums: &self.queue.slots.sums[..names.len()],
            mattes: &self.queue.slots.mattes,
            passes: &self.queue.slots.pass_sums,
        }
    }

    /// Shows `look` what each sample's ray finds, by the sample's slot. For as long as that returns true, the path scatters,
    /// and what its next ray finds is shown too.
    pub fn follow(&mut self, names: &[SampleName], mut look: impl FnMut(usize, &Sighting) -> bool) {
        self.queue.slots.sightings.resize(WAVEFRONT_PATHS, Sighting::default());
        let (mut going, mut sorted) = (self.start(names), Vec::new());
        while !going.is_empty() {
            self.find_hits(&going);
            self.plan.order.sort(&going, |slot| self.material_in(slot), &mut sorted);
            self.run(Kernel::DescribeHits, &sorted);
            going.retain(|&slot| look(slot as usize, &self.queue.slots.sightings[slot as usize]));
            self.shade(&going, &mut sorted);
            self.sort_by_outcome(&mut going, &mut sorted);
            self.queue.now.events += 1;
        }
    }

    /// Makes the samples' camera rays, and lists their slots.
    fn start(&mut self, names: &[SampleName]) -> Vec<u32> {
        let all = Vec::from_iter(0..names.len() as u32);
        self.queue.make_room(names.len());
        self.queue.slots.roots.clone_from(&all);
        self.queue.slots.sums[..names.len()].fill([Vec4::ZERO; 3]);
        self.queue.slots.mattes.fill(Vec4::ZERO);
        self.queue.slots.pass_sums.fill([Vec4::ZERO; 3]);
        self.queue.slots.names[..names.len()].copy_from_slice(names);
        self.queue.now.events = 0;
        self.run(Kernel::StartPaths, &all);
        all
    }

    /// As [`Self::trace`], for paths that have had one event, and whose random numbers have one seed. Each comes with whether it goes on.
    pub fn finish(&mut self, paths: &[(Path, bool)]) -> &[[Vec4; 3]] {
        self.queue.make_room(paths.len());
        for (slot, (path, _)) in paths.iter().enumerate() {
            let PixelSampler { key, pixel, scramble } = path.numbers;
            self.queue.slots.names[slot] = SampleName { pixel, row: 0, number: path.sample_number, scramble };
            self.queue.slots.sums[slot] = radiance_of(path).map(|it| it.extend(0.0));
            (self.queue.now.seed, self.queue.now.events) = (key, 1);
        }
        let (bindings, mut going) = (self.bindings(&[]), Vec::new());
        for (slot, (path, _)) in (0..).zip(paths).filter(|(_, (_, goes_on))| *goes_on) {
            suspend(&bindings, slot, *path);
            going.push(slot);
        }
        self.extend_until_done(going, None);
        &self.queue.slots.sums[..paths.len()]
    }

    fn extend_until_done(&mut self, mut going: Vec<u32>, mut surveyor: Option<&mut Surveyor>) {
        let [mut sorted, mut connected, mut asking, mut spare]: [Vec<u32>; 4] = Default::default();
        while !going.is_empty() {
            self.find_hits(&going);
            surveyor.iter_mut().for_each(|it| it.note_hits(self.queue, &going));
            self.shade(&going, &mut sorted);
            if self.queue.features.guides {
                self.shade_branches(&mut going, surveyor.as_deref_mut(), &mut sorted);
            }
            surveyor.iter_mut().for_each(|it| it.note_vertices(self.queue, &going));
            if self.plan.features.has_caustics {
                select_slots(&going, &mut asking, |slot| self.queue.slots.outcomes[slot].flags & HAS_QUERY != 0);
            }
            self.sort_by_outcome(&mut going, &mut connected);
            self.connect(&mut connected, &mut spare);
            let Features { resamples, has_luminaires, .. } = self.plan.features;
            for (place, _) in [resamples, has_luminaires].into_iter().enumerate().filter(|(_, is_used)| *is_used) {
                self.take_further_connections(place, &sorted, &mut connected);
                self.connect(&mut connected, &mut spare);
            }
            surveyor.iter_mut().for_each(|it| it.note_connections(self.queue));
            if !asking.is_empty() {
                self.answer_queries(&asking);
                surveyor.iter_mut().for_each(|it| it.note_caustics(self.queue, &asking));
            }
            self.queue.now.events += 1;
        }
    }

    /// Searches differ so much in length that each is taken alone.
    fn answer_queries(&mut self, asking: &[u32]) {
        let tracer = PathTracer::new(self.scene, self.plan.estimator, self.plan.traversal);
        let bindings = self.bindings(&[]);
        let bindings = Bindings { host: Host { tracing: Some(&tracer), ..bindings.host }, ..bindings };
        asking.iter().for_each(|&slot| ludus_shading::answer_query(&bindings, slot));
    }

    fn find_hits(&mut self, going: &[u32]) {
        self.queue.tracer.trace_closest(self.scene, &self.queue.slots.rays, going, &mut self.queue.slots.hits);
        if self.queue.now.events == 0 && self.plan.features.has_hidden_backs {
            self.queue.tracer.look_past_hidden_backs(
                self.scene,
                &self.queue.slots.rays[..going.len()],
                &mut self.queue.slots.hits,
            );
        }
    }

    /// Leaves the same slots in `sorted`, unless branches have made them more than a wavefront starts with.
    fn shade(&mut self, going: &[u32], sorted: &mut Vec<u32>) {
        for going in going.chunks(WAVEFRONT_PATHS) {
            let (ends, mut start) = (self.plan.order.sort(going, |slot| self.material_in(slot), sorted), 0);
            for (shading, end) in Shading::ALL.into_iter().zip(ends) {
                self.run(Kernel::ShadePaths(shading), &sorted[start..end]);
                start = end;
            }
        }
    }

    fn run(&mut self, kernel: Kernel, order: &[u32]) {
        kernel.run(self.plan.instructions, &self.bindings(order), order.len());
    }

    fn bindings<'b>(&'b mut self, order: &'b [u32]) -> Bindings<'b> {
        self.queue.bindings(self.scene, order)
    }

    /// The material that a slot's ray has hit.
    #[inline(always)]
    fn material_in(&self, slot: u32) -> Option<usize> {
        let (geometry, hit) = (&self.scene.geometry, &self.queue.slots.hits[slot as usize]);
        (hit.triangle != ludus_shading::NONE).then(|| geometry.material_of(hit.triangle, hit.instance).0 as usize)
    }

    /// Of the paths that have just been shaded, keeps those that go on, and lists those that have a shadow ray.
    fn sort_by_outcome(&mut self, shaded: &mut Vec<u32>, connected: &mut Vec<u32>) {
        connected.resize(shaded.len(), 0);
        let (slots, room, mut counts) = (shaded.as_mut_slice(), connected.as_mut_slice(), [0; 2]);
        let Slots { outcomes, sums, .. } = &mut self.queue.slots;
        for place in 0..slots.len() {
            let (slot, flags) = (slots[place], outcomes[slots[place] as usize].flags);
            (slots[counts[0]], room[counts[1]]) = (slot, slot);
            counts[0] += usize::from(flags & GOES_ON != 0);
            counts[1] += usize::from(flags & HAS_SHADOW_RAY != 0);
            if flags & IS_UNSOUND != 0 {
                sums[slot as usize][0] = Vec4::NAN;
            }
        }
        shaded.truncate(counts[0]);
        connected.truncate(counts[1]);
    }

    #[inline(always)]
    fn add_connection(&mut self, slot: usize, share: Vec3) {
        let Outcome { radiance, flags } = self.queue.slots.outcomes[slot];
        match flags % 4 {
            CAUGHT_LIGHT => self.queue.slots.mattes[slot].w += luminance(share * radiance),
            component => self.queue.slots.sums[slot][component as usize] += (share * radiance).extend(0.0),
        }
        if self.plan.features.pass_layers > 0 && flags % 4 != CAUGHT_LIGHT {
            self.add_connection_to_passes(slot, share * radiance);
        }
    }

    #[inline(never)]
    fn add_connection_to_passes(&mut self, slot: usize, radiance: Vec3) {
        let (row, tag) = (3 * self.plan.features.pass_layers * slot as u32, self.queue.slots.tags[slot][0]);
        ludus_shading::add_to_passes(&self.bindings(&[]), row, true, radiance, tag);
    }

    /// Makes one of each path's further connections its outcome, and lists the paths that have it.
    fn take_further_connections(&mut self, place: usize, slots: &[u32], connected: &mut Vec<u32>) {
        select_slots(slots, connected, |slot| {
            self.queue.slots.further_connections[slot][place].radiance != Vec3::ZERO
                && self.queue.slots.outcomes[slot].flags & IS_UNSOUND == 0
        });
        for slot in connected.iter().map(|&slot| slot as usize) {
            let FurtherConnection { radiance, shadow_ray, .. } = self.queue.slots.further_connections[slot][place];
            (self.queue.slots.outcomes[slot].radiance, self.queue.slots.shadow_rays[slot]) = (radiance, shadow_ray);
            self.queue.slots.tags.get_mut(slot).into_iter().for_each(|tags| tags[0] = tags[1 + place]);
        }
    }

    /// Traces the slots' shadow rays, and adds the light that arrives. Both lists are used up.
    fn connect(&mut self, slots: &mut Vec<u32>, spare: &mut Vec<u32>) {
        if self.plan.features.diffracts {
            slots.retain(|&slot| !self.connect_with_diffraction(slot as usize));
        }
        if self.plan.features.has_panes {
            self.connect_through_panes(slots, spare);
        } else {
            self.queue.tracer.keep_unblocked(self.scene, &self.queue.slots.shadow_rays, slots);
            slots.iter().for_each(|&slot| self.add_connection(slot as usize, Vec3::ONE));
        }
    }

    /// Returns false for a light that is infinitely far away, which does not diffract.
    fn connect_with_diffraction(&mut self, slot: usize) -> bool {
        let (ray, filter) = unqueued(&self.queue.slots.shadow_rays[slot]);
        if ray.t_max != FAR {
            let share = optical_share(self.scene, &ray, filter, self.plan.features.wavelength);
            self.add_connection(slot, Vec3::splat(share.unwrap_or(f32::NAN)));
        }
        ray.t_max != FAR
    }

    /// Follows each shadow ray from pane to pane, until it is blocked or arrives.
    fn connect_through_panes(&mut self, slots: &mut Vec<u32>, at_panes: &mut Vec<u32>) {
        slots
            .iter()
            .for_each(|&slot| self.queue.slots.passages[slot as usize] = Passage { share: Vec3::ONE, next_step: 1 });
        while !slots.is_empty() {
            self.queue.tracer.trace_closest(
                self.scene,
                &self.queue.slots.shadow_rays,
                slots,
                &mut self.queue.slots.hits,
            );
            at_panes.clear();
            for &slot in &*slots {
                match self.material_in(slot) {
                    None => self.add_connection(slot as usize, self.queue.slots.passages[slot as usize].share),
                    Some(material) if self.plan.may_hold_pane[material] => at_panes.push(slot),
                    Some(_) => {}
                }
            }
            self.run(Kernel::PassPanes, at_panes);
            select_slots(at_panes, slots, |slot| self.queue.slots.passages[slot].next_step != 0);
        }
    }
}
