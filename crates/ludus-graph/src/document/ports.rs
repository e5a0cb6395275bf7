//! The inputs and outputs of each kind of node.

use crate::document::PortType::{self, *};
use crate::document::{Algorithm, Configuration, Extent, ExtentName, Kind, Pipeline, Subgraph};

pub const SCENE_MEMBERS: [(&str, PortType); 3] =
    [("geometry", SceneGeometry), ("materials", SceneMaterials), ("lights", SceneLights)];

#[derive(Clone, Debug)]
pub struct Port {
    pub id: String,
    pub r#type: PortType,
    pub is_required: bool,
    /// For an output: the input whose resource it is a later version of.
    pub target: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Ports {
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
}

fn optional(id: &str, r#type: PortType) -> Port {
    Port { id: id.into(), r#type, is_required: false, target: None }
}

fn required(id: &str, r#type: PortType) -> Port {
    Port { is_required: true, ..optional(id, r#type) }
}

fn written(id: &str, r#type: PortType, target: &str) -> Port {
    Port { target: Some(target.into()), ..optional(id, r#type) }
}

impl Port {
    /// A size can be taken from either kind of texture.
    pub fn accepts(&self, r#type: PortType, owner: &Kind) -> bool {
        self.r#type == r#type
            || (matches!(owner, Kind::RenderSize(_)) && self.r#type.is_texture() && r#type.is_texture())
    }
}

fn of_pipeline(pipeline: &Pipeline) -> Ports {
    let is_written = |id: &String| pipeline.outputs.iter().any(|output| output.target == *id);
    let inputs = pipeline.inputs.iter().flat_map(|input| {
        let members = SCENE_MEMBERS
            .iter()
            .filter(|_| input.r#type == Scene)
            .map(|&(member, r#type)| optional(&format!("{}_{member}", input.id), r#type));
        [Port { is_required: input.required || is_written(&input.id), ..optional(&input.id, input.r#type) }]
            .into_iter()
            .chain(members)
    });
    Ports {
        inputs: inputs.collect(),
        outputs: pipeline.outputs.iter().map(|it| written(&it.id, it.r#type, &it.target)).collect(),
    }
}

/// The ports of a node. A subgraph has none if `imported` cannot find its configuration.
pub fn ports<'a>(kind: &Kind, imported: impl Fn(&Subgraph) -> Option<&'a Configuration>) -> Ports {
    let sized = |extent: Option<&Extent>| {
        Vec::from_iter(matches!(extent, Some(Extent::Named(_))).then(|| required("size", RenderSize)))
    };
    let (inputs, outputs) = match kind {
        Kind::Scene(_) => (
            Vec::new(),
            [("scene", Scene)].iter().chain(&SCENE_MEMBERS).map(|&(id, r#type)| optional(id, r#type)).collect(),
        ),
        Kind::Camera(camera) => (
            vec![Port { is_required: camera.active, ..optional("target", camera.target_type) }],
            vec![optional("view", View)],
        ),
        Kind::Target(target) => {
            let outputs =
                ["texture", "previous"][..1 + usize::from(target.history)].iter().map(|id| optional(id, target.r#type));
            (sized(Some(&target.extent)), outputs.collect())
        }
        Kind::Buffer(buffer) => (sized(buffer.extent.as_ref()), vec![optional("buffer", Buffer)]),
        Kind::StructuredBuffer(_) => (Vec::new(), vec![optional("buffer", Buffer)]),
        Kind::OutputSize(_) => (Vec::new(), vec![optional("size", RenderSize)]),
        Kind::RenderSize(size) => {
            let input = match size.extent {
                Extent::Named(ExtentName::Texture) => Some(required("texture", ColorTexture)),
                Extent::Named(_) => Some(required("output", RenderSize)),
                _ => None,
            };
            (input.into_iter().collect(), vec![optional("size", RenderSize)])
        }
        Kind::Raster(raster) => return of_pipeline(&raster.as_pipeline()),
        Kind::GraphicsPipeline(it)
        | Kind::FullscreenPipeline(it)
        | Kind::ComputePipeline(it)
        | Kind::RayTracingPipeline(it) => return of_pipeline(it),
        Kind::Accumulate(_) | Kind::Denoise(_) | Kind::ToneMap(_) => {
            (vec![required("color", ColorTexture)], vec![written("color", ColorTexture, "color")])
        }
        Kind::Upscale(upscale) => {
            let is_spatial =
                matches!(upscale.algorithm, Algorithm::Bilinear | Algorithm::Fsr1 | Algorithm::MetalfxSpatial);
            // No node provides some of these, so a preset that needs them could never be wired whole.
            let temporal = [
                ("depth", DepthTexture),
                ("motion", ColorTexture),
                ("jitter_pixel", Float2),
                ("motion_scale", Float2),
                ("exposure", Float32),
                ("reset", UInt32),
            ];
            let temporal = temporal.into_iter().filter(|_| !is_spatial).map(|(id, r#type)| optional(id, r#type));
            let inputs = ["color", "destination"].map(|id| required(id, ColorTexture)).into_iter().chain(temporal);
            (inputs.collect(), vec![written("color", ColorTexture, "destination")])
        }
        Kind::Subgraph(subgraph) => {
            let Some(inner) = imported(subgraph) else { return Ports::default() };
            let outputs =
                inner.outputs.iter().map(|it| Port { is_required: it.required, ..optional(&it.id, it.r#type) });
            (inner.inputs.iter().map(|it| required(&it.id, it.r#type)).collect(), outputs.collect())
        }
        Kind::Export(export) => (vec![required("texture", export.r#type)], Vec::new()),
        Kind::Present(_) => (vec![required("color", ColorTexture)], Vec::new()),
    };
    Ports { inputs, outputs }
}
