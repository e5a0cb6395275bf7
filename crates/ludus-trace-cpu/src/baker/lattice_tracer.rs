//! Traces the paths that start on an instance's triangles, and sums their light at the lattice points.

use super::{BakeControl, BakeSettings};
use crate::single_path::{PathTracer, key_of, radiance_of};
use crate::wavefront::{Plan, Queue, WAVEFRONT_PATHS, Wavefront};
use glam::{DAffine3, Vec2, Vec3, Vec4};
use ludus_accel::RayScene;
use ludus_accel::bvh::geometry::NO_INSTANCE;
use ludus_core::{Error, ErrorCode, Result};
use ludus_lanes::InstructionSet;
use ludus_math::random::{PixelSampler, Sampler};
use ludus_math::warp::sample_uniform_triangle;
use ludus_scene::light::bake::{lattice_corners, lattice_index, lattice_size};
use ludus_scene::{Camera, Filter, InstanceId, Integral};
use ludus_shading::{Hit, PAIR_PIXEL, Path, path_is_sound, pixel_sampler, surface_at};
use rayon::prelude::*;
use std::sync::atomic::Ordering::Relaxed;

/// Weighted radiance and the weight: of direct light on each side, and then of bounced light on each. The last two hold all
/// the light of the paths that start nearest to the point. Their noise is independent of the neighbours', as a denoiser expects.
pub type Sum = [Vec4; 6];
/// For each lattice point.
pub type Sums = Vec<Sum>;

/// The points of one triangle.
#[derive(Clone, Copy, Debug)]
pub struct Lattice {
    /// An index into the stored triangles. One that has no area is not stored.
    pub triangle: Option<u32>,
    pub divisions: u8,
    /// For each side.
    pub samples: u32,
}

pub struct LatticeTracer<'a> {
    rays: &'a RayScene,
    control: &'a BakeControl,
    /// Its camera is not used.
    integral: Integral,
    plan: Option<Plan>,
}

/// Where a path begins.
struct Start {
    /// Counted within its run.
    lattice: usize,
    triangle: u32,
    side: usize,
    sample: u32,
    barycentric: Vec2,
    /// Smaller triangles weigh less where they share a point.
    share: f32,
}

impl<'a> LatticeTracer<'a> {
    pub fn new(rays: &'a RayScene, BakeSettings { depth, seed, .. }: BakeSettings, control: &'a BakeControl) -> Self {
        let integral = Integral { seed, ..Integral::new(Camera::new(DAffine3::IDENTITY), [1, 1], depth, Filter::BOX) };
        let plan = InstructionSet::available().first().map(|&it| Plan::new(rays, &integral, it));
        Self { rays, control, integral, plan }
    }

    /// All the lattices are of one instance.
    pub fn trace(&self, lattices: &[Lattice]) -> Result<Vec<Sums>> {
        // A thread takes a run of lattices that is long enough to fill a wavefront.
        let mut paths = 0;
        let runs = lattices.split_inclusive(|it| {
            paths = if paths < WAVEFRONT_PATHS { paths } else { 0 } + 2 * it.samples as usize;
            paths >= WAVEFRONT_PATHS
        });
        let queue = || self.plan.as_ref().map(|plan| Queue::new(&self.integral, plan));
        let sums = Vec::from_iter(runs).into_par_iter().map_init(queue, |it, run| self.trace_run(it.as_mut(), run));
        Ok(sums.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    fn trace_run(&self, queue: Option<&mut Queue>, run: &[Lattice]) -> Result<Vec<Sums>> {
        let mut wavefront =
            self.plan.as_ref().zip(queue).map(|(plan, queue)| Wavefront { scene: self.rays, plan, queue });
        let single = PathTracer::of_integral(self.rays, &self.integral);
        let mut sums = Vec::from_iter(run.iter().map(|it| vec![Sum::default(); lattice_size(it.divisions)]));
        let skipped = run.iter().filter(|it| it.triangle.is_none()).map(|it| 2 * u64::from(it.samples));
        self.control.paths.fetch_add(skipped.sum(), Relaxed);
        let sides = run.iter().enumerate().flat_map(|(place, it)| [(place, it, 0), (place, it, 1)]);
        let mut all = sides.filter_map(|(place, it, side)| self.paths_from(&single, place, it, side)).flatten();
        loop {
            if self.control.is_cancelled.load(Relaxed) {
                return Err(Error::new(ErrorCode::Cancelled, "the bake was cancelled", "start another"));
            }
            let (starts, mut paths): (Vec<Start>, Vec<(Path, bool)>) = all.by_ref().take(WAVEFRONT_PATHS).unzip();
            if starts.is_empty() {
                return Ok(sums);
            }
            let queued = wavefront.as_mut().map(|it| it.finish(&paths));
            for (slot, (start, (path, goes_on))) in starts.iter().zip(&mut paths).enumerate() {
                if *goes_on && queued.is_none() {
                    single.finish(path, self.integral.depth);
                }
                let [_, direct, bounced] = queued.map_or(radiance_of(path), |it| it[slot].map(Vec4::truncate));
                if !path_is_sound(*path) || queued.is_some_and(|it| !it[slot].iter().sum::<Vec4>().is_finite()) {
                    return Err(self.not_finite(start));
                }
                add(&mut sums[start.lattice], run[start.lattice].divisions, start, [direct, bounced]);
            }
            self.control.paths.fetch_add(starts.len() as u64, Relaxed);
        }
    }

    /// The paths of one side of a lattice, after their first event, and whether each goes on.
    fn paths_from<'b>(
        &'b self,
        single: &'b PathTracer<'a>,
        place: usize,
        lattice: &Lattice,
        side: usize,
    ) -> Option<impl Iterator<Item = (Start, (Path, bool))> + use<'b, 'a>> {
        let triangle = lattice.triangle?;
        let stored = self.rays.geometry.triangle(triangle);
        let (instance, [a, b, c]) = (&self.rays.scene.instances[InstanceId(stored.instance)], stored.corners);
        let winding = (b - a).as_dvec3().cross((c - a).as_dvec3()) * instance.world_from_object.matrix3.determinant();
        let share = (stored.area() / f64::from(lattice.samples)).clamp(1e-20, 1e20) as f32;
        let (seed, address) =
            (self.integral.seed ^ (u64::from(stored.instance) << 32), 2 * stored.primitive + side as u32);
        let (sampler, numbers) =
            (PixelSampler::new(Sampler::Sobol, seed, address), pixel_sampler(key_of(seed), address));
        Some((0..lattice.samples).map(move |sample| {
            let barycentric = sample_uniform_triangle(sampler.pair(sample, PAIR_PIXEL));
            let surface = surface_at(&single.bindings(), Hit { t: 0.0, triangle, instance: NO_INSTANCE, barycentric });
            let at_front = [1.0, -1.0][side] * winding.dot(surface.geometric_normal.as_dvec3()) > 0.0;
            let start = Start { lattice: place, triangle, side, sample, barycentric, share };
            (start, single.start_at_receiver(surface, at_front, numbers, sample))
        }))
    }

    fn not_finite(&self, start: &Start) -> Error {
        let stored = self.rays.geometry.triangle(start.triangle);
        let id = InstanceId(stored.instance);
        let (sample, place, name) = (start.sample, stored.primitive, id.described(&self.rays.scene.instances[id].name));
        let help = "look for a light so bright that it overflows, or one that touches a surface; test a BSDF of your own with `ludus check-material`";
        Error::new(ErrorCode::NonFinite, format!("sample {sample} of triangle {place} of {name} is not finite"), help)
    }
}

/// A path counts towards the three lattice points around its start.
fn add(sums: &mut Sums, divisions: u8, start: &Start, [direct, bounced]: [Vec3; 2]) {
    let corners = lattice_corners(divisions, start.barycentric);
    let (nearest, _) = corners.into_iter().fold(corners[0], |best, it| if it.1 > best.1 { it } else { best });
    sums[lattice_index(divisions, nearest)][4 + start.side] += (direct + bounced).extend(1.0) * start.share;
    for (point, weight) in corners {
        let sum = &mut sums[lattice_index(divisions, point)];
        sum[start.side] += direct.extend(1.0) * (weight * start.share);
        sum[2 + start.side] += bounced.extend(1.0) * (weight * start.share);
    }
}
