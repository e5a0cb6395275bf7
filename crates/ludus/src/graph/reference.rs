//! From the integral that a graph declares to the path tracer's settings for it.

use crate::{Camera, Error, ErrorCode, Filter, GraphRender, LightSampling, Result, Scene, Settings, Traversal};
use ludus_graph::document::{self, LightKind};
use ludus_scene::{Integral, Rules};

fn refusal(message: &str, help: &str) -> Error {
    Error::new(ErrorCode::RenderGraphConfiguration, message, help)
}

pub fn declared(request: &GraphRender) -> Result<&document::Integral> {
    let (plan, export) = (&request.graph.0.plan, request.export.as_deref());
    let root = plan.find_root(export).ok_or_else(|| {
        let names = Vec::from_iter(request.graph.exports().filter_map(|path| path.rsplit('/').next()));
        refusal(
            &format!("the graph has no export named \"{}\"", export.unwrap_or_default()),
            &format!("it has {}", names.join(", ")),
        )
    })?;
    let help = "add one to its node, such as \"integral\": {\"events\": 1} for direct light";
    root.integral.as_ref().ok_or_else(|| refusal("the export declares no integral", help))
}

impl Settings {
    /// The settings with which the plain path tracer estimates what these do. For a graph, that is the integral which
    /// its export declares.
    pub fn reference(&self, scene: &Scene) -> Result<Settings> {
        let mut plain = Self {
            graph: None,
            raster: None,
            light_sampling: LightSampling::UniformArea,
            guiding: crate::Guiding::Off,
            traversal: Traversal::Bvh,
            ..self.clone()
        };
        let Some(request) = &self.graph else { return Ok(plain) };
        let declared = declared(request)?;
        let settings = &request.graph.0.manifest.settings;
        plain.depth = declared.events.count(settings, self.depth).expect("a package checks it as it loads");
        let shines = |kind| declared.lights.as_ref().map_or(kind != LightKind::Luminaire, |it| it.contains(&kind));
        plain.luminaires = shines(LightKind::Luminaire);
        if let Some(nanometers) = declared.wavelength_nanometers(settings) {
            plain.wavelength_nanometers = Some(nanometers as f32);
        }
        plain.caustics = false;
        plain.rules = Rules {
            is_dark: [LightKind::Analytic, LightKind::Mesh, LightKind::Environment].map(|kind| !shines(kind)),
            specular_chain: declared.specular_chain.min(Integral::MAX_DEPTH),
            sampled_lights_only: declared.sampled_lights_only,
            clips_normals: declared.clipped_normals,
            ..Rules::default()
        };
        if declared.pixel_centers {
            let mut camera = self.integral(scene)?.camera;
            camera.lens.radius = 0.0;
            (plain.filter, plain.camera) = (Filter::Center, Some(Camera(camera)));
        }
        plain.integral(scene).map(|_| plain)
    }
}
