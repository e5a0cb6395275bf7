//! The engines that take a render's samples: the CPU tracer, the GPU tracer, the raster renderer and render graphs.
//!
//! Each has one file, which is compiled only with its cargo feature. `backend.rs` chooses among them.

pub mod backend;
mod cpu_tracer;
#[cfg(feature = "ray")]
mod gpu_tracer;
#[cfg(feature = "graph")]
pub mod graph;
pub mod progress;
#[cfg(feature = "raster")]
mod raster;
mod tracer_notes;

use crate::{Component, Error, ErrorCode, Note, Progress, Result, Scene, Settings};
use glam::Vec3;
use ludus_accel::RayScene;
use ludus_io::images::View;
use ludus_scene::{Integral, Matte, Provenance};
use ludus_trace_cpu::Film;
use ludus_trace_cpu::film::Overflows;
use ludus_trace_cpu::schedule::Schedule;
use std::sync::Arc;

/// What a render asks of its engine. A `scene` or an `integral` is the one that the engine is rendering.
pub trait Engine {
    /// Whether this is the engine that the settings ask for.
    fn serves(&self, settings: &Settings) -> bool;

    /// The record of a render that holds no samples yet.
    fn provenance(&self, scene: &Scene, integral: &Integral) -> Provenance;

    /// Works towards `target` samples a pixel. With `wait`, a whole batch ends before this returns.
    fn step(&mut self, target: u32, wait: bool) -> Result<()>;

    fn progress(&self, target: u32) -> Progress;

    /// That of a path tracer.
    fn schedule(&self) -> Option<&Schedule> {
        None
    }

    /// Each pixel's mean, and its number of samples.
    fn read(&self, component: Component) -> Result<(Vec<Vec3>, Vec<u32>)>;

    /// Each pixel's matte, if the picture has alpha.
    fn read_mattes(&self) -> Result<Option<Vec<Matte>>> {
        Ok(None)
    }

    /// The image's size, and how a screen shows these pixels of it.
    fn shape(&self, integral: &Integral, _pixels: &[Vec3]) -> ([u32; 2], View) {
        ([integral.width, integral.height], View::Radiance)
    }

    /// What the engine leaves out of the scene, or approximates.
    fn notes(&self, scene: &Scene, integral: &Integral) -> Vec<Note>;

    /// The samples that were not finite.
    fn overflows(&self) -> Overflows;

    /// The scene's BVH, if the engine traces rays.
    fn rays(&self) -> Option<&Arc<RayScene>>;

    /// Starts over with another integral of the same size, if the engine can do so in place. Returns whether it has.
    fn restart(&mut self, _old: &Integral, _new: &Integral) -> bool {
        false
    }

    /// The exact sums of the samples, for a checkpoint. Only the path tracers keep them.
    fn film(&mut self) -> Result<Arc<Film>> {
        Err(has_no_film())
    }

    /// Replaces the sums with those of a checkpoint.
    fn resume(&mut self, _film: &Arc<Film>, _schedule_words: &[u32]) -> Result<()> {
        Err(has_no_film())
    }

    /// Gives up the sums, if they lie in the host's memory and nothing else holds them. The engine must then neither
    /// step nor be read.
    fn take_film(&mut self) -> Option<Film> {
        None
    }

    /// The host's memory that its first step will allocate.
    fn unallocated_bytes(&self) -> u64 {
        0
    }

    /// The time that its steps have spent waiting for a kernel to compile.
    fn later_compile_time(&self) -> std::time::Duration {
        std::time::Duration::ZERO
    }

    /// Whether it has a film that would be lost with the GPU.
    fn has_film_on_gpu(&self) -> bool {
        false
    }
}

/// Whether a path tracer needs nothing new but a camera and an empty film.
fn is_traced_alike(old: &Integral, new: &Integral) -> bool {
    old.estimator() == new.estimator() && old.traversal == new.traversal
}

fn has_no_film() -> Error {
    let help = "render ranges of samples, or several seeds, and merge them";
    Error::new(ErrorCode::Unsupported, "only the path tracer has checkpoints", help)
}
