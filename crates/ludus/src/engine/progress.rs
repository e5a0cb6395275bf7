//! What an engine reports about its work.

use ludus_scene::Integral;
use ludus_trace_cpu::schedule::Schedule;
use std::time::Duration;

/// How far a render has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The samples that every pixel has.
    pub samples: u32,
    /// The paths that have been traced.
    pub paths: u64,
    /// The paths in the finished image.
    pub total_paths: u64,
}

impl Progress {
    pub(crate) fn of(schedule: &Schedule, integral: &Integral, target: u32) -> Self {
        let total_paths = integral.pixel_count() * u64::from(target.max(schedule.begun_samples()));
        Self { samples: schedule.complete_samples, paths: schedule.finished_paths, total_paths }
    }

    /// Whether every pixel has all of its samples.
    pub fn is_done(&self) -> bool {
        self.paths >= self.total_paths
    }
}

/// What it took to set a render up.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Statistics {
    /// Building the BVH and the light catalog, and uploading the scene.
    pub prepare_time: Duration,
    /// Compiling the GPU's kernels.
    pub compile_time: Duration,
    /// The triangles in memory. A mesh that instances share counts once.
    pub stored_triangles: u64,
    /// The GPU's copy of the BVH, triangles, vertices, instances, materials and lights.
    pub gpu_geometry_bytes: u64,
    /// The GPU's copy of the textures.
    pub gpu_texture_bytes: u64,
}
