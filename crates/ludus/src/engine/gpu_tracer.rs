//! The GPU tracer, as the engine of a render.

use super::tracer_notes::tracer_notes;
use super::{Engine, is_traced_alike};
use crate::{Component, Guiding, Note, Progress, Result, Scene, Settings, Statistics};
use glam::Vec3;
use ludus_accel::RayScene;
use ludus_gpu::Gpu;
use ludus_scene::{Integral, Matte, Provenance};
use ludus_trace_cpu::Film;
use ludus_trace_cpu::film::Overflows;
use ludus_trace_cpu::guiding::{Pace, Tutor};
use ludus_trace_cpu::schedule::Schedule;
use ludus_trace_gpu::{GpuScene, GpuTracer, Kernel};
use std::sync::Arc;
use web_time::{Duration, Instant};

#[derive(Debug)]
pub struct GpuEngine {
    pub tracer: GpuTracer,
    rays: Arc<RayScene>,
    guiding: Guiding,
}

impl GpuEngine {
    /// Shares the uploaded scene and the kernel of `previous`, as far as they still fit.
    pub fn prepare(
        gpu: &Gpu,
        rays: Arc<RayScene>,
        (integral, settings): (&Integral, &Settings),
        previous: Option<&Self>,
    ) -> Result<(Self, Statistics)> {
        // Two engines hold the same BVH exactly if they were made from the same snapshot of the scene.
        let is_same_scene = previous.is_some_and(|it| Arc::ptr_eq(&it.rays, &rays));
        let on_device = match previous.map(|it| &it.tracer.scene) {
            Some(earlier) if is_same_scene && earlier.traversal() == integral.traversal => earlier.clone(),
            earlier => GpuScene::after(earlier, gpu, &rays, integral.traversal, false)?,
        };
        let compile_start = Instant::now();
        let kernel = match previous.map(|it| &it.tracer.kernel) {
            Some(kernel) if kernel.fits(&on_device, integral.estimator()) => kernel.clone(),
            _ => Kernel::new(gpu, &on_device, integral.estimator())?,
        };
        let statistics = Statistics {
            compile_time: compile_start.elapsed(),
            stored_triangles: rays.geometry.unique_count,
            gpu_geometry_bytes: on_device.memory.geometry,
            gpu_texture_bytes: on_device.memory.textures,
            ..Statistics::default()
        };
        let mut tracer = GpuTracer::new(gpu, on_device, kernel, integral)?;
        tracer.set_noise(settings.noise);
        let pace = Pace { is_fast: tracer.is_on_hardware(), is_live: false };
        tracer.set_tutor(Tutor::new(&rays, integral, settings.guiding, pace)?)?;
        Ok((Self { tracer, rays, guiding: settings.guiding }, statistics))
    }
}

impl Engine for GpuEngine {
    fn serves(&self, settings: &Settings) -> bool {
        settings.uses_path_tracer()
            && settings.noise == self.tracer.schedule().noise()
            && settings.guiding == self.guiding
    }

    fn provenance(&self, scene: &Scene, integral: &Integral) -> Provenance {
        Provenance::new(&scene.0, integral, true)
    }

    fn step(&mut self, target: u32, wait: bool) -> Result<()> {
        self.tracer.poll()?;
        self.tracer.submit(target);
        if wait { self.tracer.wait() } else { Ok(()) }
    }

    fn progress(&self, target: u32) -> Progress {
        Progress::of(self.tracer.schedule(), target)
    }

    fn schedule(&self) -> Option<&Schedule> {
        Some(self.tracer.schedule())
    }

    fn read(&self, component: Component) -> Result<(Vec<Vec3>, Vec<u32>)> {
        self.tracer.read(component)
    }

    fn read_mattes(&self) -> Result<Option<Vec<Matte>>> {
        self.tracer.read_mattes()
    }

    fn restart(&mut self, old: &Integral, new: &Integral) -> bool {
        is_traced_alike(old, new).then(|| self.tracer.restart(new)).is_some()
    }

    fn notes(&self, scene: &Scene, integral: &Integral) -> Vec<Note> {
        tracer_notes(scene, &self.rays, integral)
    }

    fn overflows(&self) -> Overflows {
        self.tracer.overflows
    }

    fn rays(&self) -> Option<&Arc<RayScene>> {
        Some(&self.rays)
    }

    fn film(&mut self) -> Result<Arc<Film>> {
        self.tracer.film().map(Arc::new)
    }

    fn resume(&mut self, film: &Arc<Film>, schedule_words: &[u32]) -> Result<()> {
        self.tracer.resume(film, schedule_words)
    }

    fn later_compile_time(&self) -> Duration {
        self.tracer.compile_time
    }

    fn has_film_on_gpu(&self) -> bool {
        true
    }
}
