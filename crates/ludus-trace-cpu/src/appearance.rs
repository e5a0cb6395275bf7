//! The colours and normals that the camera sees, instead of its light. The CPU finds them for every device.

use crate::single_path::{PathTracer, key_of};
use crate::wavefront::{Plan, Queue, WAVEFRONT_PATHS, Wavefront, sample_names};
use glam::{UVec2, Vec3};
use ludus_accel::RayScene;
use ludus_accel::pack::camera::camera_rays;
use ludus_accel::traversal::stream::tree_for_streams;
use ludus_lanes::InstructionSet;
use ludus_scene::{Integral, Traversal};
use ludus_shading::{SampleName, Sighting, pixel_sampler};
use rayon::prelude::*;
use std::ops::Range;

/// More samples would barely smooth the edges further.
const MAX_SAMPLES: u32 = 16;
/// The most mirrors and panes that a guide looks through.
const MAX_SPECULAR_EVENTS: u32 = 6;

/// Means over a pixel's samples. The normals are in world space, on the camera's side. A miss counts as zero.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Appearance {
    pub albedo: Vec3,
    pub shading_normal: Vec3,
    pub geometric_normal: Vec3,
}

/// What one sample has seen so far.
#[derive(Clone, Copy, Debug)]
struct Look {
    sees_through: bool,
    /// Its albedo is the light that has been found, until the path comes to a surface where it ends.
    seen: Appearance,
    tint: Vec3,
    events: u32,
}

impl Look {
    fn new(sees_through: bool) -> Self {
        Self { sees_through, seen: Appearance::default(), tint: Vec3::ONE, events: 0 }
    }

    /// Returns whether the path is to go on.
    #[inline]
    fn add(&mut self, sighting: &Sighting) -> bool {
        if self.sees_through {
            self.seen.albedo += self.tint * sighting.radiance;
        }
        if sighting.is_hit == 0 || self.events == MAX_SPECULAR_EVENTS {
            return false;
        }
        (self.tint, self.events) = (self.tint * sighting.albedo, self.events + 1);
        (self.seen.shading_normal, self.seen.geometric_normal) =
            (sighting.shading_normal.truncate(), sighting.geometric_normal.truncate());
        let goes_on = self.sees_through && sighting.is_specular != 0;
        if !goes_on {
            self.seen.albedo += self.tint;
        }
        goes_on
    }
}

fn mean_of(looks: &[Look]) -> Appearance {
    let (mut mean, share) = (Appearance::default(), 1.0 / looks.len() as f32);
    for Look { seen, .. } in looks {
        mean.albedo += share * seen.albedo.min(Vec3::ONE);
        mean.shading_normal += share * seen.shading_normal;
        mean.geometric_normal += share * seen.geometric_normal;
    }
    mean
}

/// Follows the render's own first `samples`. For a denoiser, `sees_through` goes on past mirrors and glass, and gives
/// the albedo of what is only seen to shine, such as the sky, so that the detail there is kept.
pub fn appearance(scene: &RayScene, integral: &Integral, samples: u32, sees_through: bool) -> Vec<Appearance> {
    appearance_of(scene, integral, 0..integral.pixel_count() as usize, samples, sees_through)
}

/// The [`appearance`] of some pixels, which are counted in rows from the top.
pub fn appearance_of(
    scene: &RayScene,
    integral: &Integral,
    pixels: Range<usize>,
    samples: u32,
    sees_through: bool,
) -> Vec<Appearance> {
    appearance_with(InstructionSet::available().first().copied(), (scene, integral), pixels, samples, sees_through)
}

/// Every instruction set gives the same bits, and so does none.
pub fn appearance_with(
    instructions: Option<InstructionSet>,
    (scene, integral): (&RayScene, &Integral),
    pixels: Range<usize>,
    samples: u32,
    sees_through: bool,
) -> Vec<Appearance> {
    let integral = &Integral { depth: MAX_SPECULAR_EVENTS, traversal: Traversal::Bvh, ..integral.clone() };
    // The tree is built on all threads, so none of them may be waiting for it.
    instructions.and_then(|_| tree_for_streams(scene, Traversal::Bvh));
    let (plan, samples) = (instructions.map(|it| Plan::new(scene, integral, it)), samples.clamp(1, MAX_SAMPLES));
    let (mut means, run_pixels) = (vec![Appearance::default(); pixels.len()], WAVEFRONT_PATHS / samples as usize);
    let new_queue = || plan.as_ref().map(|plan| (plan, Queue::new(integral, plan)));
    means.par_chunks_mut(run_pixels).enumerate().with_min_len(4).for_each_init(new_queue, |queue, (run, means)| {
        let first = (pixels.start + run * run_pixels) as u32;
        let names = Vec::from_iter((first..).take(means.len()).flat_map(|it| sample_names(integral, it, 0..samples)));
        let mut looks = vec![Look::new(sees_through); names.len()];
        match queue {
            Some((plan, queue)) => Wavefront { scene, plan, queue }.follow(&names, |slot, it| looks[slot].add(it)),
            None => follow_alone(scene, integral, &names, &mut looks),
        }
        means.iter_mut().zip(looks.chunks(samples as usize)).for_each(|(mean, looks)| *mean = mean_of(looks));
    });
    means
}

fn follow_alone(scene: &RayScene, integral: &Integral, names: &[SampleName], looks: &mut [Look]) {
    let (tracer, camera) = (PathTracer::of_integral(scene, integral), camera_rays(integral, scene.origin));
    for (name, look) in names.iter().zip(looks) {
        let (pixel, numbers) =
            (UVec2::new(name.pixel % integral.width, name.row), pixel_sampler(key_of(integral.seed), name.pixel));
        let mut path = tracer.start(&camera, pixel, numbers, name.number);
        while look.add(&tracer.next_sighting(&path)) && tracer.extend(&mut path, integral.depth, &mut |_| {}) {}
    }
}
