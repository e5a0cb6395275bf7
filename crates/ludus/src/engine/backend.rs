//! Chooses the engine that the settings ask for, and holds it with its scene.

use super::Engine;
use super::cpu_tracer::CpuEngine;
#[cfg(feature = "ray")]
use super::gpu_tracer::GpuEngine;
#[cfg(feature = "graph")]
use super::graph::GraphEngine;
#[cfg(feature = "raster")]
use super::raster::RasterEngine;
use crate::{Note, Renderer, Result, Scene, Settings, Statistics};
use ludus_accel::RayScene;
use ludus_scene::{Integral, Provenance};
use std::sync::{Arc, OnceLock};
use web_time::Instant;

/// This is an enum, and no `Box<dyn Engine>`, so that the compiler infers whether a render is `Send` and `Sync`. That
/// depends on both the target and the features, since wgpu's types are neither on WebAssembly.
#[derive(Debug)]
enum AnyEngine {
    Cpu(Box<CpuEngine>),
    #[cfg(feature = "ray")]
    Gpu(Box<GpuEngine>),
    #[cfg(feature = "raster")]
    Raster(Box<RasterEngine>),
    #[cfg(feature = "graph")]
    Graph(Box<GraphEngine>),
}

#[derive(Debug)]
pub struct Backend {
    pub scene: Scene,
    /// The scene's BVH. If the engine traces no rays, it is built when an AOV or a path log first needs it.
    rays: OnceLock<Arc<RayScene>>,
    pub statistics: Statistics,
    engine: AnyEngine,
}

/// A scene made ready for rays, with whatever still fits of an earlier one.
pub fn rays_after(earlier: Option<&Arc<RayScene>>, scene: &Scene) -> Result<Arc<RayScene>> {
    match earlier {
        Some(same) if same.source.is(&scene.0) => Ok(same.clone()),
        _ => RayScene::after(earlier.map(Arc::as_ref), &scene.0).map(Arc::new),
    }
}

impl Backend {
    /// Shares whatever still fits with `previous`, and leaves it as it was.
    #[cfg_attr(not(any(feature = "ray", feature = "raster")), allow(unused_variables))]
    pub fn new(renderer: &Renderer, scene: &Scene, settings: &Settings, previous: Option<&Self>) -> Result<Self> {
        let (start, integral) = (Instant::now(), &settings.integral(scene)?);
        #[cfg(feature = "graph")]
        if let Some(request) = &settings.graph {
            let (engine, statistics) = GraphEngine::prepare(renderer, scene, request, integral)?;
            return Ok(Self::holding(AnyEngine::Graph(engine.into()), scene, statistics, start));
        }
        #[cfg(feature = "raster")]
        if let Some(raster) = settings.raster {
            let (engine, statistics) =
                RasterEngine::prepare(renderer, scene, raster, integral, previous.and_then(Self::raster))?;
            return Ok(Self::holding(AnyEngine::Raster(engine.into()), scene, statistics, start));
        }
        let rays = match previous.filter(|previous| previous.scene.0.is(&scene.0)) {
            Some(previous) => previous.rays()?.clone(),
            None => rays_after(previous.and_then(|it| it.rays.get()).or(settings.prepared.0.as_ref()), scene)?,
        };
        #[cfg(feature = "ray")]
        if let Some(gpu) = &renderer.gpu {
            let (engine, mut statistics) =
                GpuEngine::prepare(gpu, rays, (integral, settings), previous.and_then(Self::gpu_tracer))?;
            if previous.is_none() {
                // Some drivers compile a kernel only for its first dispatch, which the tracer has just submitted.
                let waiting = Instant::now();
                gpu.wait()?;
                statistics.compile_time += waiting.elapsed();
            }
            return Ok(Self::holding(AnyEngine::Gpu(engine.into()), scene, statistics, start));
        }
        let (engine, statistics) = CpuEngine::prepare(rays, (integral, settings))?;
        Ok(Self::holding(AnyEngine::Cpu(engine.into()), scene, statistics, start))
    }

    /// All the time since `start` that the engine did not spend compiling counts as preparation.
    fn holding(engine: AnyEngine, scene: &Scene, mut statistics: Statistics, start: Instant) -> Self {
        statistics.prepare_time = start.elapsed() - statistics.compile_time;
        let backend = Self { scene: scene.clone(), rays: OnceLock::new(), statistics, engine };
        if let Some(rays) = backend.engine().rays() {
            backend.rays.get_or_init(|| rays.clone());
        }
        backend
    }

    pub fn engine(&self) -> &dyn Engine {
        match &self.engine {
            AnyEngine::Cpu(engine) => engine.as_ref(),
            #[cfg(feature = "ray")]
            AnyEngine::Gpu(engine) => engine.as_ref(),
            #[cfg(feature = "raster")]
            AnyEngine::Raster(engine) => engine.as_ref(),
            #[cfg(feature = "graph")]
            AnyEngine::Graph(engine) => engine.as_ref(),
        }
    }

    pub fn engine_mut(&mut self) -> &mut dyn Engine {
        match &mut self.engine {
            AnyEngine::Cpu(engine) => engine.as_mut(),
            #[cfg(feature = "ray")]
            AnyEngine::Gpu(engine) => engine.as_mut(),
            #[cfg(feature = "raster")]
            AnyEngine::Raster(engine) => engine.as_mut(),
            #[cfg(feature = "graph")]
            AnyEngine::Graph(engine) => engine.as_mut(),
        }
    }

    #[cfg(feature = "ray")]
    fn gpu_tracer(&self) -> Option<&GpuEngine> {
        if let AnyEngine::Gpu(engine) = &self.engine { Some(engine) } else { None }
    }

    /// What traces the AOVs of a GPU's path tracer. The CPU is faster than an adapter that runs on it.
    #[cfg(all(feature = "ray", not(target_family = "wasm")))]
    pub fn gpu_sight(&self) -> Option<ludus_trace_gpu::GpuSight> {
        self.gpu_tracer().filter(|it| it.tracer.is_on_hardware()).map(|it| it.tracer.sight())
    }

    /// Starts to compile that, so that it is ready when the render ends. A denoiser's guides see through glass.
    #[cfg_attr(not(all(feature = "ray", not(target_family = "wasm"))), allow(unused_variables))]
    pub fn prepare_sight(&self, sees_through: bool) {
        #[cfg(all(feature = "ray", not(target_family = "wasm")))]
        if let Some(sight) = self.gpu_sight() {
            std::thread::spawn(move || sight.pipeline(sees_through));
        }
    }

    #[cfg(feature = "raster")]
    pub fn raster(&self) -> Option<&RasterEngine> {
        if let AnyEngine::Raster(engine) = &self.engine { Some(engine) } else { None }
    }

    #[cfg(feature = "graph")]
    pub fn graph(&self) -> Option<&GraphEngine> {
        if let AnyEngine::Graph(engine) = &self.engine { Some(engine) } else { None }
    }

    pub fn rays(&self) -> Result<&Arc<RayScene>> {
        if let Some(rays) = self.rays.get() {
            return Ok(rays);
        }
        let rays = Arc::new(RayScene::new(&self.scene.0)?);
        Ok(self.rays.get_or_init(|| rays))
    }

    /// Starts the engine over in place, if it can and only the integral has changed. Returns whether it has.
    pub fn restart(&mut self, scene: &Scene, settings: &Settings, [old, new]: [&Integral; 2]) -> bool {
        self.engine().serves(settings)
            && self.scene.0.is(&scene.0)
            && (old.width, old.height) == (new.width, new.height)
            && self.engine_mut().restart(old, new)
    }

    /// The record of a render that holds no samples yet.
    pub fn provenance(&self, integral: &Integral) -> Provenance {
        self.engine().provenance(&self.scene, integral)
    }

    pub fn notes(&self, integral: &Integral) -> Vec<Note> {
        self.engine().notes(&self.scene, integral)
    }
}
