//! A render graph, as the engine of a render.

use crate::{Error, ErrorCode, GraphRender, RayPaths, Renderer, Result, SamplerCheck, Scene, Settings, Traversal};
use glam::Vec3;
use ludus_graph::document::{self, Curve};
use ludus_graph::link::PictureRequest;
use ludus_graph_gpu::Capture;
use ludus_io::images::View;
use ludus_math::color::linear_from_srgb;
use ludus_scene::Integral;
use std::path::Path;

#[derive(Debug)]
pub struct GraphEngine {
    pub request: GraphRender,
    pub capture: Capture,
}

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

impl Settings {
    pub(crate) fn required_graph(&self) -> Result<&GraphRender> {
        self.graph
            .as_ref()
            .ok_or_else(|| Error::new(ErrorCode::InvalidSettings, "there is no graph", "set the settings' `graph`"))
    }
}

impl Renderer {
    /// Renders `settings.graph` for `settings.samples`, at most 256, and returns every ray and printed value of one
    /// pixel. They are those of any render with these settings. A pixel that fails is recorded, and is no error.
    pub fn ray_paths(&self, scene: &Scene, settings: &Settings, pixel: [u32; 2]) -> Result<RayPaths> {
        capture(self, scene, settings.required_graph()?, &settings.integral(scene)?, Some(pixel))?
            .ray_paths(settings.samples)
    }

    /// Tests whether the first of two functions in a WGSL file draws its samples with the density that the second
    /// gives. A sample that is no direction lies within `bounds` along each axis.
    pub fn check_sampler(
        &self,
        path: impl AsRef<Path>,
        functions: [&str; 2],
        bounds: [f32; 2],
    ) -> Result<SamplerCheck> {
        ludus_graph_gpu::check_sampler(&self.raster_context()?.gpu, path.as_ref(), functions, bounds)
    }
}

impl GraphEngine {
    /// Differs for renders that may give different pictures.
    pub fn digest(&self) -> u128 {
        let GraphRender { graph, warm_up, approach, .. } = &self.request;
        let approach = Vec::from_iter(approach.iter().map(|camera| camera.0.digest()));
        let lead_in = format!("{} {warm_up} {approach:?}", self.capture.picture.resource);
        let bytes = ludus_graph::package::runtime_file::source_digest(&graph.0) + &lead_in;
        u128::from_str_radix(&ludus_graph::document::json::digest(bytes)[..32], 16).unwrap_or_default()
    }

    pub fn read(&self) -> Result<(Vec<Vec3>, Vec<u32>)> {
        let (mut pixels, counts) = self.capture.read()?;
        if self.capture.picture.is_encoded {
            pixels.iter_mut().for_each(|pixel| *pixel = pixel.map(linear_from_srgb));
        }
        Ok((pixels, counts))
    }

    pub fn view(&self, pixels: &[Vec3]) -> View {
        match self.capture.picture.tone_map {
            Some((factor, curve)) => View::Mapped { factor, is_reinhard: curve == Curve::Reinhard },
            None if self.capture.is_exact() => {
                View::Range([Vec3::min, Vec3::max].map(|pick| pixels.iter().copied().reduce(pick).unwrap_or_default()))
            }
            None => View::Color,
        }
    }
}
