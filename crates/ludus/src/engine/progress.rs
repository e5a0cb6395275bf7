//! What an engine reports about its work.

use ludus_trace_cpu::schedule::Schedule;
use std::time::Duration;

/// How far a render has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The samples that every pixel has. With adaptive sampling, the pixels that have stopped may have fewer.
    pub samples: u32,
    /// The paths that have been traced.
    pub paths: u64,
    /// The paths in the finished image. With adaptive sampling, this is a guess until the end.
    pub total_paths: u64,
}

impl Progress {
    pub(crate) fn of(schedule: &Schedule, target: u32) -> Self {
        Self {
            samples: schedule.complete_samples,
            paths: schedule.finished_paths,
            total_paths: schedule.total_paths(target),
        }
    }

    /// Whether every pixel has all of its samples.
    pub fn is_done(&self) -> bool {
        self.paths >= self.total_paths
    }
}

/// What it took to set a render up, and how much of it is guided.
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
    /// The paths that have followed a [guide](crate::Guiding) since the render was started or resumed.
    pub guided_paths: u64,
}
