//! Traces the light that a [`Bake`] holds, with the path tracer's own paths.
//!
//! Each path starts at a point that is uniform over its triangle, and counts towards the three lattice points around
//! it. Triangles then pool the points that they share, and neighbours are blended. One thread sums each triangle in order, so any number of
//! threads gives the same bits. The biases are the depth limit and the lattice's blur.

use crate::single_path::{PathTracer, key_of, radiance_of};
use glam::{Vec2, Vec3, Vec4};
use ludus_accel::RayScene;
use ludus_accel::bvh::geometry::NO_INSTANCE;
use ludus_core::{Error, ErrorCode, Result};
use ludus_math::random::{PixelSampler, Sampler};
use ludus_math::warp::sample_uniform_triangle;
use ludus_scene::light::bake::{Bake, Chart, lattice_corners, lattice_index, lattice_size};
use ludus_scene::{Instance, InstanceId, Integral, PartDigests, Scene, Traversal};
use ludus_shading::{Hit, PAIR_PIXEL, path_is_sound, pixel_sampler, surface_at};
use rayon::prelude::*;
use std::collections::HashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

/// A point takes 24 bytes in a file and 16 on a GPU.
const MAX_POINTS: usize = 1 << 25;
/// The default spacing is the scene's diagonal over this.
const STEPS_ACROSS_SCENE: f64 = 96.0;

/// How to bake a scene's light.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BakeSettings {
    /// About how many paths there are for each stored value.
    pub samples: u32,
    /// The most scattering events on a path, counting that at the baked surface.
    pub depth: u32,
    /// The distance between stored values. With `None`, it is a 96th of the scene's diagonal.
    pub spacing: Option<f32>,
    /// Bakes with different seeds are independent.
    pub seed: u64,
    /// How many threads to use, or zero for one on each core. Any number gives the same bits.
    pub threads: usize,
}

impl Default for BakeSettings {
    /// 256 samples, and a depth of 8.
    fn default() -> Self {
        Self { samples: 256, depth: 8, spacing: None, seed: 0, threads: 0 }
    }
}

/// What a bake shares with those who watch it.
#[derive(Debug, Default)]
pub struct BakeControl {
    pub paths: AtomicU64,
    pub is_cancelled: AtomicBool,
}

#[derive(Debug)]
pub struct Baker {
    scene: Scene,
    settings: BakeSettings,
    /// With their lattices chosen, and no light yet.
    charts: Vec<(InstanceId, Chart)>,
    pub total_paths: u64,
}

/// Weighted radiance and the weight: of direct light on each side, and then of bounced light on each.
type Sum = [Vec4; 4];
/// For each lattice point.
type Sums = Vec<Sum>;

impl Baker {
    pub fn new(scene: &Scene, settings: BakeSettings) -> Result<Self> {
        crate::custom::check_twins(scene)?;
        let BakeSettings { samples, depth, spacing, .. } = settings;
        if !(1..=1 << 16).contains(&samples)
            || !(1..=Integral::MAX_DEPTH).contains(&depth)
            || spacing.is_some_and(|spacing| !(spacing > 0.0 && spacing.is_finite()))
        {
            let help = "use 1 to 65536 samples, a depth of 1 to 1024, and a spacing above zero";
            return Err(Error::new(
                ErrorCode::InvalidSettings,
                format!(
                    "cannot bake {samples} samples at depth {depth}{}",
                    spacing.map_or(String::new(), |it| format!(", {it} apart"))
                ),
                help,
            ));
        }
        let diagonal = scene.bounds().map_or(1.0, |bounds| bounds.min.distance(bounds.max));
        let spacing = spacing.map_or(diagonal / STEPS_ACROSS_SCENE, f64::from);
        let check = |points: u64| {
            let message = format!("the bake needs at least {points} points, and {MAX_POINTS} are allowed");
            let help = "use a wider spacing, or a scene with fewer triangles";
            if points > MAX_POINTS as u64 { Err(Error::new(ErrorCode::Capacity, message, help)) } else { Ok(()) }
        };
        check(3 * scene.triangle_count())?;
        let dependencies = PartDigests::new(scene);
        let plan = |(id, instance): (InstanceId, &Instance)| {
            let primitives = 0..scene.mesh_of(instance).triangle_count();
            let divisions = primitives.map(|primitive| divisions(scene, instance, primitive, spacing)).collect();
            (id, Chart { digest: dependencies.of_instance(instance), divisions, points: Vec::new() })
        };
        let charts = Vec::from_iter(scene.instances.iter().map(plan));
        let lattices = || charts.iter().flat_map(|(_, chart)| &chart.divisions).copied();
        check(lattices().map(|divisions| lattice_size(divisions) as u64).sum())?;
        let total_paths = lattices().map(|divisions| 2 * u64::from(side_samples(divisions, samples))).sum();
        Ok(Self { scene: scene.clone(), settings, charts, total_paths })
    }

    /// Blocks until the bake is done or cancelled.
    pub fn run(self, control: &BakeControl) -> Result<Bake> {
        // Flattened, so that every triangle of every instance can be named.
        let rays = RayScene::with_flattening_budget(&self.scene, u64::MAX)?;
        let triangles = (0..).zip(&rays.geometry.triangles);
        let stored: HashMap<_, u32> = triangles.map(|(index, it)| ((it.instance(), it.primitive()), index)).collect();
        let light = |(id, chart): &(InstanceId, Chart)| {
            let trace = |tracer: &mut PathTracer, (primitive, &divisions): (usize, &u8)| {
                let mut sums = vec![Sum::default(); lattice_size(divisions)];
                match stored.get(&(id.0, primitive as u32)) {
                    Some(&triangle) => self.trace_triangle(&rays, tracer, triangle, divisions, &mut sums, control)?,
                    None => {
                        _ = control
                            .paths
                            .fetch_add(2 * u64::from(side_samples(divisions, self.settings.samples)), Relaxed)
                    }
                }
                Ok(sums)
            };
            let lattices = chart.divisions.par_iter().enumerate();
            let sums = lattices
                .map_init(|| PathTracer::new(&rays, Default::default(), Traversal::Bvh), trace)
                .collect::<Result<Vec<_>>>()?;
            Ok(Chart { points: pool(self.scene.mesh_of(&self.scene.instances[*id]), chart, &sums), ..chart.clone() })
        };
        let dependencies = PartDigests::new(&self.scene);
        Ok(Bake {
            charts: self.charts.par_iter().map(light).collect::<Result<_>>()?,
            lights_digest: dependencies.of_lights(),
            environment_digest: dependencies.of_environment(),
        })
    }

    fn trace_triangle(
        &self,
        rays: &RayScene,
        tracer: &PathTracer,
        triangle: u32,
        divisions: u8,
        sums: &mut Sums,
        control: &BakeControl,
    ) -> Result<()> {
        let stored = &rays.geometry.triangles[triangle as usize];
        let (id, [a, b, c]) = (InstanceId(stored.instance()), stored.wide_corners());
        let instance = &self.scene.instances[id];
        let winding = (b - a).as_dvec3().cross((c - a).as_dvec3()) * instance.world_from_object.matrix3.determinant();
        let samples = side_samples(divisions, self.settings.samples);
        // Smaller triangles weigh less where they share a point.
        let share = (stored.area() / f64::from(samples)).clamp(1e-20, 1e20) as f32;
        for (side, sign) in [1.0, -1.0].into_iter().enumerate() {
            let seed = self.settings.seed ^ (u64::from(id.0) << 32);
            let place = 2 * stored.primitive() + side as u32;
            let (sampler, numbers) =
                (PixelSampler::new(Sampler::Sobol, seed, place), pixel_sampler(key_of(seed), place));
            for sample in 0..samples {
                if control.is_cancelled.load(Relaxed) {
                    return Err(Error::new(ErrorCode::Cancelled, "the bake was cancelled", "start another"));
                }
                let barycentric = sample_uniform_triangle(sampler.pair(sample, PAIR_PIXEL));
                let surface =
                    surface_at(&rays.bindings(), Hit { t: 0.0, triangle, instance: NO_INSTANCE, barycentric });
                let at_front = sign * winding.dot(surface.geometric_normal.as_dvec3()) > 0.0;
                let (mut path, mut goes_on) = tracer.start_at_receiver(surface, at_front, numbers, sample);
                while goes_on {
                    goes_on = tracer.extend(&mut path, self.settings.depth, &mut |_| {});
                }
                if !path_is_sound(path) {
                    let (place, name) = (stored.primitive(), id.described(&instance.name));
                    let message = format!("sample {sample} of triangle {place} of {name} is not finite");
                    let help = "look for a light so bright that it overflows, or one that touches a surface; test a BSDF of your own with `ludus check-material`";
                    return Err(Error::new(ErrorCode::NonFinite, message, help));
                }
                let [_, direct, bounced] = radiance_of(&path).map(|radiance| radiance.extend(1.0));
                for (point, weight) in lattice_corners(divisions, barycentric) {
                    let sum = &mut sums[lattice_index(divisions, point)];
                    sum[side] += direct * (weight * share);
                    sum[2 + side] += bounced * (weight * share);
                }
                if sample % 1024 == 1023 {
                    control.paths.fetch_add(1024, Relaxed);
                }
            }
            control.paths.fetch_add(u64::from(samples % 1024), Relaxed);
        }
        Ok(())
    }
}

/// Between what the triangle's area and its longest edge ask for, so that a sliver gets few points.
fn divisions(scene: &Scene, instance: &Instance, primitive: u32, spacing: f64) -> u8 {
    let corners = scene.mesh_of(instance).corners(primitive);
    let [a, b, c] = corners.map(|corner| instance.world_from_object.transform_point3(corner.as_dvec3()));
    let longest = a.distance(b).max(b.distance(c)).max(c.distance(a));
    ((longest * (b - a).cross(c - a).length().sqrt()).sqrt() / spacing).ceil().clamp(1.0, 255.0) as u8
}

/// A mesh has one point for every two cells of its lattices.
fn side_samples(divisions: u8, samples: u32) -> u32 {
    (u32::from(divisions).pow(2) * samples).div_ceil(2)
}

/// The means at a chart's points. Points that coincide and face the same way are pooled, which hides the edges.
fn pool(mesh: &ludus_scene::Mesh, chart: &Chart, sums: &[Sums]) -> Vec<[Vec3; 2]> {
    let (data, [min, max]) = (mesh.data(), mesh.bounds().unwrap_or_default());
    let cell = 1e-5 * (max - min).max_element();
    let keys = (0..).zip(&chart.divisions).flat_map(|(primitive, &divisions)| {
        let (corners @ [a, b, c], steps) = (mesh.corners(primitive), u32::from(divisions));
        let face = (b - a).as_dvec3().cross((c - a).as_dvec3()).normalize_or_zero().as_vec3();
        let normals =
            data.triangles[primitive as usize].map(|index| *data.normals.get(index as usize).unwrap_or(&face));
        (0..=steps).flat_map(move |v| (0..=steps - v).map(move |u| [u, v])).map(move |[u, v]| {
            let Vec2 { x, y } = Vec2::new(u as f32, v as f32) / steps as f32;
            let at = |[a, b, c]: [Vec3; 3]| (1.0 - x - y) * a + x * b + y * c;
            let normal = at(normals) * at(normals).dot(face).signum();
            (((at(corners) - min) / cell).round().as_ivec3(), (16.0 * normal).round().as_ivec3())
        })
    });
    let mut numbers = HashMap::new();
    let number = |key| {
        let next = numbers.len();
        *numbers.entry(key).or_insert(next)
    };
    let nodes = Vec::from_iter(keys.map(number));
    let mut pooled = vec![Sum::default(); numbers.len()];
    for (&node, sum) in nodes.iter().zip(sums.iter().flatten()) {
        pooled[node] = std::array::from_fn(|part| pooled[node][part] + sum[part]);
    }
    let edges = edges(&chart.divisions, &nodes);
    // Direct light has shadows to keep.
    for parts in [0..4, 2..4, 2..4, 2..4] {
        pooled = smoothed(&pooled, &edges, parts);
    }
    nodes.iter().map(|&node| [0, 1].map(|side| mean(pooled[node][side]) + mean(pooled[node][2 + side]))).collect()
}

fn mean(sum: Vec4) -> Vec3 {
    if sum.w > 0.0 { sum.truncate() / sum.w } else { Vec3::ZERO }
}

/// The pairs of pooled points that are neighbours in some lattice. `nodes` holds the pooled point of each of the chart's.
fn edges(lattices: &[u8], nodes: &[usize]) -> Vec<[usize; 2]> {
    let (mut edges, mut first) = (Vec::new(), 0);
    for &divisions in lattices {
        let steps = u32::from(divisions);
        for [u, v] in (0..steps).flat_map(|v| (0..steps - v).map(move |u| [u, v])) {
            let [a, b, c] = [[u, v], [u + 1, v], [u, v + 1]].map(|at| nodes[first + lattice_index(divisions, at)]);
            edges.extend([[a, b], [b, c], [c, a]].map(|[a, b]| [a.min(b), a.max(b)]));
        }
        first += lattice_size(divisions);
    }
    edges.sort_unstable();
    edges.dedup();
    edges
}

/// Neighbours trade light in proportion to the lesser weight, which keeps the total. Those that differ by more than noise
/// would, as on the two sides of a wall, trade none.
fn smoothed(sums: &[Sum], edges: &[[usize; 2]], parts: std::ops::Range<usize>) -> Vec<Sum> {
    let mut degrees = vec![1u32; sums.len()];
    edges.as_flattened().iter().for_each(|&node| degrees[node] += 1);
    let mut next = sums.to_vec();
    for (&[a, b], part) in edges.iter().flat_map(|edge| parts.clone().map(move |part| (edge, part))) {
        let [from, to] = [a, b].map(|node| mean(sums[node][part]));
        if from.element_sum().max(to.element_sum()) < 3.0 * from.element_sum().min(to.element_sum()) {
            let flow =
                ((from - to) * (sums[a][part].w.min(sums[b][part].w) / degrees[a].max(degrees[b]) as f32)).extend(0.0);
            next[a][part] -= flow;
            next[b][part] += flow;
        }
    }
    next
}
