//! The two tracers, the raster renderer and render graphs, behind one set of calls.

#[cfg(feature = "graph")]
use crate::graph_engine::{GraphEngine, capture};
use crate::{Component, Note, Progress, Renderer, Result, Scene, Settings, Statistics};
use glam::Vec3;
use ludus_accel::RayScene;
use ludus_io::images::View;
use ludus_io::stored::checkpoint::FilmWords;
#[cfg(feature = "raster")]
use ludus_raster::{Frames, Stage};
use ludus_scene::{Integral, Provenance};
use ludus_trace_cpu::CpuTracer;
use ludus_trace_cpu::film::Overflows;
#[cfg(feature = "ray")]
use ludus_trace_gpu::{GpuScene, GpuTracer, Kernel};
use std::sync::{Arc, OnceLock};
use web_time::Instant;

#[derive(Debug)]
enum Engine {
    Cpu(Box<CpuTracer>),
    #[cfg(feature = "ray")]
    Gpu(Box<GpuTracer>),
    #[cfg(feature = "raster")]
    Raster(Box<Frames>),
    #[cfg(feature = "graph")]
    Graph(Box<GraphEngine>),
}

#[derive(Debug)]
pub struct Backend {
    pub scene: Scene,
    /// Raster needs it only for AOVs.
    rays: OnceLock<Arc<RayScene>>,
    pub statistics: Statistics,
    engine: Engine,
}

#[cfg(feature = "raster")]
fn has_no_film() -> crate::Error {
    let help = "render ranges of samples, or several seeds, and merge them";
    crate::Error::new(crate::ErrorCode::Unsupported, "only the path tracer has checkpoints", help)
}

impl Backend {
    /// Shares whatever still fits with `previous`, and leaves it as it was.
    #[cfg_attr(not(all(feature = "ray", feature = "raster")), allow(unused_variables))]
    pub fn new(renderer: &Renderer, scene: &Scene, settings: &Settings, previous: Option<&Backend>) -> Result<Self> {
        let (start, integral) = (Instant::now(), &settings.integral(scene)?);
        let mut statistics = Statistics::default();
        #[cfg(feature = "graph")]
        if let Some(request) = &settings.graph {
            let (capture, rays) = (capture(renderer, scene, request, integral, None)?, OnceLock::new());
            let memory = capture.stage.context.memory();
            (statistics.gpu_geometry_bytes, statistics.gpu_texture_bytes) = (memory.geometry, memory.textures);
            if let Some(traced) = &capture.runner.traced {
                rays.get_or_init(|| traced.rays.clone());
                statistics.gpu_geometry_bytes += traced.on_device.memory.geometry;
                statistics.gpu_texture_bytes += traced.on_device.memory.textures;
            }
            statistics.stored_triangles = scene.0.meshes.values().map(|it| u64::from(it.mesh.triangle_count())).sum();
            statistics.compile_time = capture.runner.times.total;
            statistics.prepare_time = start.elapsed() - statistics.compile_time;
            let engine = Engine::Graph(GraphEngine { request: request.clone(), capture }.into());
            return Ok(Self { scene: scene.clone(), rays, statistics, engine });
        }
        #[cfg(feature = "raster")]
        if let Some(raster) = settings.raster {
            let stage =
                Stage::new(&renderer.raster_context()?, &scene.0, previous.and_then(Self::frames).map(|it| &it.stage))?;
            let memory = stage.context.memory();
            statistics.stored_triangles =
                scene.0.meshes.values().map(|model| u64::from(model.mesh.triangle_count())).sum();
            (statistics.gpu_geometry_bytes, statistics.gpu_texture_bytes) = (memory.geometry, memory.textures);
            statistics.prepare_time = start.elapsed();
            let engine = Engine::Raster(Frames::new(stage, raster, integral)?.into());
            statistics.compile_time = start.elapsed() - statistics.prepare_time;
            return Ok(Self { scene: scene.clone(), rays: OnceLock::new(), statistics, engine });
        }
        let same_scene = previous.filter(|previous| previous.scene.0.is(&scene.0));
        let rays = match same_scene {
            Some(previous) => previous.rays()?.clone(),
            None => {
                let earlier = previous.and_then(|it| it.rays.get()).or(settings.prepared.0.as_ref());
                Arc::new(RayScene::after(earlier.map(Arc::as_ref), &scene.0)?)
            }
        };
        statistics.stored_triangles = rays.geometry.unique_count;
        #[cfg(feature = "ray")]
        if let Some(gpu) = &renderer.gpu {
            let on_device = match previous.and_then(Self::gpu_tracer).map(|previous| &previous.scene) {
                Some(earlier) if same_scene.is_some() && earlier.traversal() == integral.traversal => earlier.clone(),
                earlier => GpuScene::after(earlier, gpu, &rays, integral.traversal)?,
            };
            (statistics.gpu_geometry_bytes, statistics.gpu_texture_bytes) =
                (on_device.memory.geometry, on_device.memory.textures);
            let compile_start = Instant::now();
            let kernel = match previous.and_then(Self::gpu_tracer).map(|previous| &previous.kernel) {
                Some(kernel) if kernel.fits(&on_device, integral.estimator()) => kernel.clone(),
                _ => Kernel::new(gpu, &on_device, integral.estimator())?,
            };
            statistics.compile_time = compile_start.elapsed();
            let engine = Engine::Gpu(GpuTracer::new(gpu, on_device, kernel, integral)?.into());
            if previous.is_none() {
                gpu.wait()?;
            }
            statistics.prepare_time = start.elapsed() - statistics.compile_time;
            return Ok(Self { scene: scene.clone(), rays: rays.into(), statistics, engine });
        }
        let engine = Engine::Cpu(CpuTracer::new(rays.clone(), integral)?.into());
        statistics.prepare_time = start.elapsed();
        Ok(Self { scene: scene.clone(), rays: rays.into(), statistics, engine })
    }

    pub fn rays(&self) -> Result<&Arc<RayScene>> {
        if let Some(rays) = self.rays.get() {
            return Ok(rays);
        }
        let rays = Arc::new(RayScene::new(&self.scene.0)?);
        Ok(self.rays.get_or_init(|| rays))
    }

    #[cfg(feature = "ray")]
    fn gpu_tracer(&self) -> Option<&GpuTracer> {
        if let Engine::Gpu(tracer) = &self.engine { Some(tracer) } else { None }
    }

    #[cfg(feature = "raster")]
    pub fn frames(&self) -> Option<&Frames> {
        if let Engine::Raster(frames) = &self.engine { Some(frames) } else { None }
    }

    #[cfg(feature = "graph")]
    pub fn graph(&self) -> Option<&GraphEngine> {
        if let Engine::Graph(graph) = &self.engine { Some(graph) } else { None }
    }

    /// The image's size, and how a screen shows these pixels of it.
    #[cfg_attr(not(feature = "graph"), allow(unused_variables))]
    pub fn shape(&self, integral: &Integral, pixels: &[Vec3]) -> ([u32; 2], View) {
        let view = match &self.engine {
            #[cfg(feature = "graph")]
            Engine::Graph(graph) => return (graph.capture.mean.size, graph.view(pixels)),
            #[cfg(feature = "raster")]
            Engine::Raster(frames) if frames.view.settings().debug_view.is_some() => View::Color,
            _ => View::Radiance,
        };
        ([integral.width, integral.height], view)
    }

    /// Whether it is the renderer that the settings ask for.
    #[cfg_attr(not(feature = "raster"), allow(unused_variables))]
    pub fn serves(&self, settings: &Settings) -> bool {
        #[cfg(feature = "graph")]
        if self.graph().is_some() || settings.graph.is_some() {
            return self.graph().map(|it| &it.request) == settings.graph.as_ref();
        }
        #[cfg(feature = "raster")]
        return self.frames().map(|frames| frames.view.settings()) == settings.raster;
        #[cfg(not(feature = "raster"))]
        true
    }

    /// Starts a graph over, if that takes nothing new but the integral. Returns whether it has.
    #[cfg_attr(not(feature = "graph"), allow(unused_variables))]
    pub fn restart(&mut self, scene: &Scene, settings: &Settings, [old, new]: [&Integral; 2]) -> bool {
        #[cfg(feature = "graph")]
        if self.serves(settings)
            && self.scene.0.is(&scene.0)
            && (old.width, old.height) == (new.width, new.height)
            && let Engine::Graph(graph) = &mut self.engine
        {
            graph.capture.restart(new);
            return true;
        }
        false
    }

    /// The record of a render that holds no samples yet.
    pub fn provenance(&self, integral: &Integral) -> Provenance {
        let traced = Provenance::new(&self.scene.0, integral, !matches!(self.engine, Engine::Cpu(_)));
        #[cfg(feature = "graph")]
        if let Some(graph) = self.graph() {
            return Provenance {
                profile: Provenance::GRAPH_PROFILE,
                depth: if graph.capture.runner.traced.is_some() { traced.depth } else { 1 },
                integral_digest: traced.integral_digest ^ graph.digest(),
                has_history: graph.capture.runner.linked.has_history(),
                ..traced
            };
        }
        #[cfg(feature = "raster")]
        if self.frames().is_some() {
            return Provenance { profile: Provenance::RASTER_PROFILE, depth: 1, ..traced };
        }
        traced
    }

    pub fn progress(&self, integral: &Integral, target: u32) -> Progress {
        match &self.engine {
            Engine::Cpu(oracle) => Progress::of(oracle.schedule(), integral, target),
            #[cfg(feature = "ray")]
            Engine::Gpu(tracer) => Progress::of(tracer.schedule(), integral, target),
            #[cfg(feature = "raster")]
            Engine::Raster(frames) => Progress::of_frames(&frames.mean, target),
            #[cfg(feature = "graph")]
            Engine::Graph(graph) => Progress::of_frames(&graph.capture.mean, target),
        }
    }

    /// Works towards `target` samples a pixel. With `wait`, a whole batch ends before this returns.
    #[cfg_attr(not(feature = "gpu"), allow(unused_variables))]
    pub fn step(&mut self, target: u32, wait: bool) -> Result<()> {
        match &mut self.engine {
            Engine::Cpu(oracle) => oracle.advance(target),
            #[cfg(feature = "ray")]
            Engine::Gpu(tracer) => {
                tracer.poll()?;
                tracer.submit(target);
                if wait { tracer.wait() } else { Ok(()) }
            }
            #[cfg(feature = "raster")]
            Engine::Raster(frames) => {
                frames.poll()?;
                frames.submit(target)?;
                if wait { frames.wait() } else { Ok(()) }
            }
            #[cfg(feature = "graph")]
            Engine::Graph(graph) => {
                graph.capture.poll()?;
                graph.capture.submit(target)?;
                if wait { graph.capture.wait() } else { Ok(()) }
            }
        }
    }

    pub fn overflows(&self) -> Overflows {
        match &self.engine {
            Engine::Cpu(oracle) => oracle.overflows,
            #[cfg(feature = "ray")]
            Engine::Gpu(tracer) => tracer.overflows,
            #[cfg(feature = "raster")]
            Engine::Raster(frames) => frames.overflows,
            #[cfg(feature = "graph")]
            Engine::Graph(_) => Overflows::default(),
        }
    }

    pub fn traces_on_gpu(&self) -> bool {
        #[cfg(feature = "ray")]
        return self.gpu_tracer().is_some();
        #[cfg(not(feature = "ray"))]
        false
    }

    pub fn film(&mut self) -> Result<Vec<FilmWords>> {
        match &mut self.engine {
            Engine::Cpu(oracle) => Ok(oracle.film()),
            #[cfg(feature = "ray")]
            Engine::Gpu(tracer) => tracer.film(),
            #[cfg(feature = "raster")]
            _ => Err(has_no_film()),
        }
    }

    pub fn resume(&mut self, film: &[FilmWords]) -> Result<()> {
        match &mut self.engine {
            Engine::Cpu(oracle) => oracle.resume(film),
            #[cfg(feature = "ray")]
            Engine::Gpu(tracer) => tracer.resume(film),
            #[cfg(feature = "raster")]
            _ => Err(has_no_film()),
        }
    }

    pub fn read(&self, component: Component) -> Result<(Vec<Vec3>, Vec<u32>)> {
        match &self.engine {
            Engine::Cpu(oracle) => Ok(oracle.read(component)),
            #[cfg(feature = "ray")]
            Engine::Gpu(tracer) => tracer.read(component),
            #[cfg(feature = "raster")]
            Engine::Raster(frames) if component == Component::Total => Ok(frames.mean.read()),
            #[cfg(feature = "graph")]
            Engine::Graph(graph) if component == Component::Total => graph.read(),
            #[cfg(feature = "raster")]
            _ => Err(crate::Error::new(
                crate::ErrorCode::Unsupported,
                "raster does not keep emitted, direct and indirect light apart",
                "use the path tracer for these",
            )),
        }
    }

    #[cfg_attr(not(feature = "raster"), allow(unused_variables))]
    pub fn notes(&self, integral: &Integral) -> Vec<Note> {
        #[cfg(feature = "graph")]
        if let Some(graph) = self.graph() {
            return graph.capture.notes().into_iter().map(Note::new).collect();
        }
        #[cfg(feature = "raster")]
        if let Some(frames) = self.frames() {
            let of_render = [
                (integral.camera.lens.radius > 0.0, "raster has no depth of field"),
                (frames.has_clipped, "raster cuts radiance off at 65,504"),
                (!self.scene.0.luminaires.is_empty(), "raster has no luminaires"),
            ];
            let of_render = of_render.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.into());
            return frames.stage.notes().into_iter().chain(of_render).map(Note::new).collect();
        }
        let collapsed = self.rays.get().map_or(0, |rays| rays.geometry.collapsed_count());
        let message =
            format!("skipped {collapsed} triangles that are too small to have an area so far from the origin");
        let is_unused = !integral.rules.luminaires && !self.scene.0.luminaires.is_empty();
        let unused = is_unused.then(|| "the scene's luminaires are dark; --luminaires lights them".into());
        let scene = &self.scene.0;
        let has_sun = scene.lights.values().any(|it| matches!(it.emitter, ludus_scene::Emitter::Directional { .. }));
        let is_distant = has_sun || scene.environment.radiance != glam::Vec3::ZERO;
        let optical = [
            (
                true,
                "with a wavelength, light comes from light samples alone, and one that grazes a surface for 65,536 wavelengths goes on as a ray",
            ),
            (is_distant, "directional lights and the environment do not diffract"),
        ];
        let optical = optical.into_iter().filter(|it| it.0 && integral.rules.wavelength_nanometers.is_some());
        (collapsed > 0)
            .then_some(message)
            .into_iter()
            .chain(unused)
            .chain(optical.map(|it| it.1.into()))
            .map(Note::new)
            .collect()
    }
}
