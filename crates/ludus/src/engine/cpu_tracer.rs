//! The CPU tracer, as the engine of a render.

use super::tracer_notes::tracer_notes;
use super::{Engine, is_traced_alike};
use crate::{Component, Guiding, Note, Progress, Result, Scene, Settings, Statistics};
use glam::Vec3;
use ludus_accel::RayScene;
use ludus_scene::{Integral, Matte, Provenance};
use ludus_trace_cpu::film::Overflows;
use ludus_trace_cpu::guiding::{Pace, Tutor};
use ludus_trace_cpu::schedule::Schedule;
use ludus_trace_cpu::{CpuTracer, Film};
use std::sync::Arc;

#[derive(Debug)]
pub struct CpuEngine {
    tracer: CpuTracer,
    rays: Arc<RayScene>,
    guiding: Guiding,
}

impl CpuEngine {
    pub fn prepare(rays: Arc<RayScene>, (integral, settings): (&Integral, &Settings)) -> Result<(Self, Statistics)> {
        let statistics = Statistics { stored_triangles: rays.geometry.unique_count, ..Statistics::default() };
        let mut tracer = CpuTracer::new(rays.clone(), integral)?;
        tracer.set_noise(settings.noise);
        tracer.set_tutor(Tutor::new(&rays, integral, settings.guiding, Pace::CPU)?);
        Ok((Self { tracer, rays, guiding: settings.guiding }, statistics))
    }
}

impl Engine for CpuEngine {
    fn serves(&self, settings: &Settings) -> bool {
        settings.uses_path_tracer()
            && settings.noise == self.tracer.schedule().noise()
            && settings.guiding == self.guiding
    }

    fn provenance(&self, scene: &Scene, integral: &Integral) -> Provenance {
        Provenance::new(&scene.0, integral, false)
    }

    fn step(&mut self, target: u32, _wait: bool) -> Result<()> {
        self.tracer.advance(target)
    }

    fn progress(&self, target: u32) -> Progress {
        Progress::of(self.tracer.schedule(), target)
    }

    fn schedule(&self) -> Option<&Schedule> {
        Some(self.tracer.schedule())
    }

    fn read(&self, component: Component) -> Result<(Vec<Vec3>, Vec<u32>)> {
        Ok(self.tracer.read(component))
    }

    fn read_mattes(&self) -> Result<Option<Vec<Matte>>> {
        Ok(self.tracer.read_mattes())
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
        self.tracer.film()
    }

    fn take_film(&mut self) -> Option<Film> {
        self.tracer.take_film()
    }

    fn unallocated_bytes(&self) -> u64 {
        self.tracer.unallocated_bytes()
    }

    fn resume(&mut self, film: &Arc<Film>, schedule_words: &[u32]) -> Result<()> {
        self.tracer.resume(film, schedule_words)
    }
}
