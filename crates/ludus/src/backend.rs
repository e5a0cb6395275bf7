//! The two tracers behind one set of calls.

use crate::{Component, Renderer, Result, Scene, Statistics};
use glam::Vec3;
#[cfg(feature = "ray")]
use ludus_ray::{GpuScene, GpuTracer, Kernel};
use ludus_scene::Integral;
use ludus_trace::{RayScene, oracle::Oracle, schedule::Schedule};
use std::sync::Arc;
use web_time::Instant;

#[derive(Debug)]
enum Tracer {
    Cpu(Box<Oracle>),
    #[cfg(feature = "ray")]
    Gpu(Box<GpuTracer>),
}

#[derive(Debug)]
pub struct Backend {
    pub prepared: Arc<RayScene>,
    pub statistics: Statistics,
    tracer: Tracer,
}

impl Backend {
    /// Shares whatever still fits with `previous`, and leaves it as it was.
    #[cfg_attr(not(feature = "ray"), allow(unused_variables))]
    pub fn new(renderer: &Renderer, scene: &Scene, integral: &Integral, previous: Option<&Backend>) -> Result<Self> {
        let start = Instant::now();
        let same_scene = previous.filter(|previous| previous.prepared.scene.is(&scene.0));
        let prepared = match same_scene {
            Some(previous) => previous.prepared.clone(),
            None => Arc::new(RayScene::new(&scene.0)?),
        };
        let mut statistics = Statistics { stored_triangles: prepared.geometry.unique_count, ..Statistics::default() };
        #[cfg(feature = "ray")]
        if let Some(gpu) = &renderer.gpu {
            let on_device = match same_scene.and_then(Self::gpu_tracer) {
                Some(previous) if previous.scene.traversal() == integral.traversal => previous.scene.clone(),
                _ => GpuScene::new(gpu, &prepared, integral.traversal)?,
            };
            (statistics.gpu_geometry_bytes, statistics.gpu_texture_bytes) =
                (on_device.memory.geometry, on_device.memory.textures);
            let compile_start = Instant::now();
            let kernel = match previous.and_then(Self::gpu_tracer).map(|previous| &previous.kernel) {
                Some(kernel) if kernel.fits(&on_device, integral.sampler) => kernel.clone(),
                _ => Kernel::new(gpu, &on_device, integral.sampler)?,
            };
            statistics.compile_time = compile_start.elapsed();
            let tracer = Tracer::Gpu(GpuTracer::new(gpu, on_device, kernel, integral)?.into());
            statistics.prepare_time = start.elapsed() - statistics.compile_time;
            return Ok(Self { prepared, statistics, tracer });
        }
        let tracer = Tracer::Cpu(Oracle::new(prepared.clone(), integral)?.into());
        statistics.prepare_time = start.elapsed();
        Ok(Self { prepared, statistics, tracer })
    }

    #[cfg(feature = "ray")]
    fn gpu_tracer(&self) -> Option<&GpuTracer> {
        if let Tracer::Gpu(tracer) = &self.tracer { Some(tracer) } else { None }
    }

    pub fn is_gpu(&self) -> bool {
        !matches!(self.tracer, Tracer::Cpu(_))
    }

    pub fn schedule(&self) -> &Schedule {
        match &self.tracer {
            Tracer::Cpu(oracle) => oracle.schedule(),
            #[cfg(feature = "ray")]
            Tracer::Gpu(tracer) => tracer.schedule(),
        }
    }

    /// Works towards `target` samples a pixel. With `wait`, a whole batch ends before this returns.
    #[cfg_attr(not(feature = "ray"), allow(unused_variables))]
    pub fn step(&mut self, target: u32, wait: bool) -> Result<()> {
        match &mut self.tracer {
            Tracer::Cpu(oracle) => oracle.advance(target),
            #[cfg(feature = "ray")]
            Tracer::Gpu(tracer) => {
                tracer.poll()?;
                tracer.submit(target);
                if wait { tracer.wait() } else { Ok(()) }
            }
        }
    }

    pub fn read(&self, component: Component) -> Result<(Vec<Vec3>, Vec<u32>)> {
        match &self.tracer {
            Tracer::Cpu(oracle) => Ok(oracle.read(component)),
            #[cfg(feature = "ray")]
            Tracer::Gpu(tracer) => tracer.read(component),
        }
    }
}
