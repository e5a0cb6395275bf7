//! Traces the light that a [`Bake`] holds, with the path tracer's own paths.
//!
//! Each path starts at a point that is uniform over its triangle, and counts towards the three lattice points around
//! it. Triangles then pool the points that they share, and the result is denoised. One thread sums each triangle in order, so any number of
//! threads gives the same bits. The biases are the depth limit, the lattice's blur and the denoiser's.

mod denoising;
mod lattice_tracer;
mod pooling;

use lattice_tracer::{Lattice, LatticeTracer};
use ludus_accel::RayScene;
use ludus_core::{Error, ErrorCode, Result};
use ludus_denoise::{CpuFilter, Network};
use ludus_scene::light::bake::{Bake, Chart, lattice_size};
use ludus_scene::{Instance, InstanceId, Integral, PartDigests, Scene};
use pooling::pool;
use rayon::prelude::*;
use std::collections::HashMap;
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
        let rays = RayScene::uncut(None, &self.scene, u64::MAX)?;
        let triangles = rays.geometry.flattened_triangles();
        let stored: HashMap<_, u32> = triangles.map(|(index, it)| ((it.instance, it.primitive), index)).collect();
        let tracer = LatticeTracer::new(&rays, self.settings, control);
        let filter = CpuFilter::new(&*Network::built_in()?);
        let light = |(id, chart): &(InstanceId, Chart)| {
            let lattices = (0..).zip(&chart.divisions).map(|(primitive, &divisions)| Lattice {
                triangle: stored.get(&(id.0, primitive)).copied(),
                divisions,
                samples: side_samples(divisions, self.settings.samples),
            });
            let sums = tracer.trace(&Vec::from_iter(lattices))?;
            Ok(Chart {
                points: pool(self.scene.mesh_of(&self.scene.instances[*id]), chart, &sums, &filter)?,
                ..chart.clone()
            })
        };
        let dependencies = PartDigests::new(&self.scene);
        Ok(Bake {
            charts: self.charts.par_iter().map(light).collect::<Result<_>>()?,
            lights_digest: dependencies.of_lights(),
            environment_digest: dependencies.of_environment(),
        })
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
