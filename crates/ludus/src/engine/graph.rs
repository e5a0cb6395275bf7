//! A render graph, as the engine of a render.

use super::Engine;
use super::raster::{check_is_total, frame_progress, stage_statistics};
use crate::{Component, GraphRender, Note, Progress, Renderer, Result, Scene, Settings, Statistics, Traversal};
use glam::Vec3;
use ludus_accel::RayScene;
use ludus_graph::document;
use ludus_graph::link::PictureRequest;
use ludus_graph_gpu::Capture;
use ludus_io::images::View;
use ludus_math::color::linear_from_srgb;
use ludus_scene::{Integral, Provenance};
use ludus_trace_cpu::film::Overflows;
use std::sync::Arc;
use std::time::Duration;

#[derive(Debug)]
pub struct GraphEngine {
    request: GraphRender,
    capture: Capture,
}

/// Sets a graph up to average its frames. With a `watched` pixel, the rays of that pixel are recorded too.
pub fn capture(
    renderer: &Renderer,
    scene: &Scene,
    request: &GraphRender,
    integral: &Integral,
    watched: Option<[u32; 2]>,
) -> Result<Capture> {
    let traversal = request.traversal.map(|traversal| match traversal {
        Traversal::Loop => document::Traversal::TriangleLoop,
        Traversal::Native => document::Traversal::NativeQuery,
        _ => document::Traversal::ComputeBvh,
    });
    let picture = PictureRequest { export: request.export.as_deref(), is_raw: request.is_raw, traversal };
    let context = renderer.raster_context()?;
    let mut capture = Capture::new(
        &context,
        &scene.0,
        (&request.graph.0, &request.graph.1),
        (picture, request.settings),
        integral,
        watched,
    )?;
    capture.lead_in(request.approach.iter().map(|camera| camera.0.clone()).collect(), request.warm_up);
    Ok(capture)
}

impl GraphEngine {
    pub fn prepare(
        renderer: &Renderer,
        scene: &Scene,
        request: &GraphRender,
        integral: &Integral,
    ) -> Result<(Self, Statistics)> {
        let capture = capture(renderer, scene, request, integral, None)?;
        let mut statistics =
            Statistics { compile_time: capture.runner.times.total, ..stage_statistics(&capture.stage, scene) };
        if let Some(traced) = &capture.runner.traced {
            statistics.gpu_geometry_bytes += traced.on_device.memory.geometry;
            statistics.gpu_texture_bytes += traced.on_device.memory.textures;
        }
        Ok((Self { request: request.clone(), capture }, statistics))
    }

    pub fn pass_times(&self) -> Vec<(String, Duration)> {
        self.capture.runner.pass_times()
    }

    /// A digest of the graph and its warm-up. It differs between renders that may give different pictures.
    fn digest(&self) -> u128 {
        let GraphRender { graph, warm_up, approach, .. } = &self.request;
        let approach = Vec::from_iter(approach.iter().map(|camera| camera.0.digest()));
        let lead_in = format!("{} {warm_up} {approach:?}", self.capture.picture.resource);
        let bytes = ludus_graph::package::runtime_file::source_digest(&graph.0) + &lead_in;
        u128::from_str_radix(&ludus_graph::document::json::digest(bytes)[..32], 16).unwrap_or_default()
    }

    fn view(&self, pixels: &[Vec3]) -> View {
        match self.capture.picture.tone_map {
            Some((factor, curve)) => View::Mapped { factor, curve: ludus_graph_gpu::tone_curve(curve) },
            None if self.capture.is_exact() => {
                View::Range([Vec3::min, Vec3::max].map(|pick| pixels.iter().copied().reduce(pick).unwrap_or_default()))
            }
            None => View::Color,
        }
    }
}

impl Engine for GraphEngine {
    fn serves(&self, settings: &Settings) -> bool {
        settings.graph.as_ref() == Some(&self.request)
    }

    fn provenance(&self, scene: &Scene, integral: &Integral) -> Provenance {
        let traced = Provenance::new(&scene.0, integral, true);
        Provenance {
            profile: Provenance::GRAPH_PROFILE,
            depth: if self.capture.runner.traced.is_some() { traced.depth } else { 1 },
            integral_digest: traced.integral_digest ^ self.digest(),
            has_history: self.capture.runner.linked.has_history(),
            ..traced
        }
    }

    fn step(&mut self, target: u32, wait: bool) -> Result<()> {
        self.capture.poll()?;
        self.capture.submit(target)?;
        if wait { self.capture.wait() } else { Ok(()) }
    }

    fn progress(&self, target: u32) -> Progress {
        frame_progress(&self.capture.mean, target)
    }

    fn read(&self, component: Component) -> Result<(Vec<Vec3>, Vec<u32>)> {
        check_is_total(component)?;
        let (mut pixels, counts) = self.capture.read()?;
        if self.capture.picture.is_encoded {
            pixels.iter_mut().for_each(|pixel| *pixel = pixel.map(linear_from_srgb));
        }
        Ok((pixels, counts))
    }

    fn shape(&self, _integral: &Integral, pixels: &[Vec3]) -> ([u32; 2], View) {
        (self.capture.mean.size, self.view(pixels))
    }

    fn notes(&self, scene: &Scene, _integral: &Integral) -> Vec<Note> {
        let roles = "a graph's rays know no light links, and only what is hidden from the camera and from shadows";
        let roles = (self.capture.runner.traced.is_some() && scene.0.has_roles()).then(|| roles.into());
        self.capture.notes().into_iter().chain(roles).map(Note::new).collect()
    }

    fn overflows(&self) -> Overflows {
        Overflows::default()
    }

    fn rays(&self) -> Option<&Arc<RayScene>> {
        self.capture.runner.traced.as_ref().map(|traced| &traced.rays).filter(|rays| !rays.scene.has_vast_triangles())
    }

    fn restart(&mut self, _old: &Integral, integral: &Integral) -> bool {
        self.capture.restart(integral);
        true
    }
}
