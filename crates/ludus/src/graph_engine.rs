//! A render graph, as the engine of a render.

use crate::{GraphRender, Result};
use glam::Vec3;
use ludus_graph::document::Curve;
use ludus_io::images::View;
use ludus_math::color::linear_from_srgb;
use ludus_raster::Stage;
use ludus_runtime::Capture;
use ludus_scene::Integral;

#[derive(Debug)]
pub struct GraphEngine {
    pub request: GraphRender,
    pub capture: Capture,
}

impl GraphEngine {
    pub fn new(stage: Stage, request: &GraphRender, integral: &Integral) -> Result<Self> {
        let capture = Capture::new(
            stage,
            &request.graph.0,
            (request.export.as_deref(), request.is_raw),
            request.settings,
            integral,
        )?;
        Ok(Self { request: request.clone(), capture })
    }

    /// Differs for renders that may give different pictures.
    pub fn digest(&self) -> u128 {
        let bytes = [&self.request.graph.to_bytes()[..], &self.capture.picture.resource.to_le_bytes()].concat();
        u128::from_str_radix(&ludus_graph::json::digest(bytes)[..32], 16).unwrap_or_default()
    }

    pub fn read(&self) -> (Vec<Vec3>, Vec<u32>) {
        let (mut pixels, counts) = self.capture.mean.read();
        if self.capture.picture.is_encoded {
            pixels.iter_mut().for_each(|pixel| *pixel = pixel.map(linear_from_srgb));
        }
        (pixels, counts)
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
