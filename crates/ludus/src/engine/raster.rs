//! The raster renderer, as the engine of a render. Each sample is one jittered frame.

use super::Engine;
use crate::{Component, Error, ErrorCode, Note, Progress, Renderer, Result, Scene, Settings, Statistics};
use glam::Vec3;
use ludus_accel::RayScene;
use ludus_io::images::View;
use ludus_raster::{FrameMean, FrameReport, Frames, RasterSettings, Stage, StageReport};
use ludus_scene::{Integral, Provenance};
use ludus_trace_cpu::film::Overflows;
use std::sync::Arc;
use web_time::Instant;

#[derive(Debug)]
pub struct RasterEngine {
    frames: Frames,
}

impl RasterEngine {
    /// Shares the meshes, textures and materials that `previous` has already uploaded.
    pub fn prepare(
        renderer: &Renderer,
        scene: &Scene,
        settings: RasterSettings,
        integral: &Integral,
        previous: Option<&Self>,
    ) -> Result<(Self, Statistics)> {
        let stage = Stage::new(&renderer.raster_context()?, &scene.0, previous.map(|it| &it.frames.stage))?;
        let (statistics, compile_start) = (stage_statistics(&stage, scene), Instant::now());
        let frames = Frames::new(stage, settings, integral)?;
        Ok((Self { frames }, Statistics { compile_time: compile_start.elapsed(), ..statistics }))
    }

    pub fn report(&self) -> (StageReport, FrameReport) {
        (self.frames.stage.report(), self.frames.view.report())
    }
}

impl Engine for RasterEngine {
    fn serves(&self, settings: &Settings) -> bool {
        !settings.uses_graph() && settings.raster == Some(self.frames.view.settings())
    }

    fn provenance(&self, scene: &Scene, integral: &Integral) -> Provenance {
        Provenance { profile: Provenance::RASTER_PROFILE, depth: 1, ..Provenance::new(&scene.0, integral, true) }
    }

    fn step(&mut self, target: u32, wait: bool) -> Result<()> {
        self.frames.poll()?;
        self.frames.submit(target)?;
        if wait { self.frames.wait() } else { Ok(()) }
    }

    fn progress(&self, target: u32) -> Progress {
        frame_progress(&self.frames.mean, target)
    }

    fn read(&self, component: Component) -> Result<(Vec<Vec3>, Vec<u32>)> {
        check_is_total(component).map(|()| self.frames.mean.read())
    }

    fn shape(&self, integral: &Integral, _pixels: &[Vec3]) -> ([u32; 2], View) {
        let view = if self.frames.view.settings().debug_view.is_some() { View::Color } else { View::Radiance };
        ([integral.width, integral.height], view)
    }

    fn notes(&self, scene: &Scene, integral: &Integral) -> Vec<Note> {
        let of_render = [
            (integral.camera.lens.radius > 0.0, "raster has no depth of field"),
            (self.frames.has_clipped, "raster cuts radiance off at 65,504"),
            (!scene.0.luminaires.is_empty(), "raster has no luminaires"),
        ];
        let of_render = of_render.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.into());
        self.frames.stage.notes().into_iter().chain(of_render).map(Note::new).collect()
    }

    fn overflows(&self) -> Overflows {
        self.frames.overflows
    }

    fn rays(&self) -> Option<&Arc<RayScene>> {
        None
    }
}

/// The triangles and the GPU memory of a stage that has just been prepared. The times are left at zero.
pub fn stage_statistics(stage: &Stage, scene: &Scene) -> Statistics {
    let memory = stage.context.memory();
    Statistics {
        stored_triangles: scene.0.meshes.values().map(|model| u64::from(model.mesh.triangle_count())).sum(),
        gpu_geometry_bytes: memory.geometry,
        gpu_texture_bytes: memory.textures,
        ..Statistics::default()
    }
}

/// A frame counts as one path for each pixel.
pub fn frame_progress(mean: &FrameMean, target: u32) -> Progress {
    let [paths, total_paths] = [mean.count, target.max(mean.count)]
        .map(|it| u64::from(it) * u64::from(mean.size[0]) * u64::from(mean.size[1]));
    Progress { samples: mean.count, paths, total_paths }
}

/// A frame holds only the sum of the light, so any single share of it is refused.
pub fn check_is_total(component: Component) -> Result<()> {
    if component == Component::Total {
        return Ok(());
    }
    let message = "raster does not keep emitted, direct and indirect light apart";
    Err(Error::new(ErrorCode::Unsupported, message, "use the path tracer for these"))
}
