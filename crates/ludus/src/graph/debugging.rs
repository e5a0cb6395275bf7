//! Tools for a graph's author: the rays of one pixel, and a test of a sampling function.

use crate::engine::graph::capture;
use crate::{RayPaths, Renderer, Result, SamplerCheck, Scene, Settings};
use std::path::Path;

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
