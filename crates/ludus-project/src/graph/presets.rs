//! The nodes that can be added, as they start out.

use super::cards::{Card, GAP, WIDTH};
use super::{Graphs, Site};
use crate::refuse;
use glam::IVec2;
use heck::ToLowerCamelCase;
use ludus_core::ErrorCode::RenderGraphTypeMismatch;
use ludus_core::Result;
use ludus_graph::document::ports::ports;
use ludus_graph::document::{Edge, Kind};
use serde_json::{Value, json};

#[derive(Clone, Debug)]
pub struct Preset {
    pub name: String,
    pub category: &'static str,
    /// It also has the words that people search for.
    pub purpose: String,
    pub kind: Kind,
}

fn kind(name: &str, mut fields: Value) -> Kind {
    fields["kind"] = name.into();
    serde_json::from_value(fields).expect("every preset is tested")
}

fn target(r#type: &str, format: &str) -> Kind {
    let flags = json!({ "type": r#type, "format": format, "extent": "RenderSize", "samples": 1, "imported": false, "initialized": false, "presentation": false });
    kind("Target", flags)
}

fn pipeline(name: &str, reads: &[(&str, &str)], writes: &[(&str, &str, &str)], invocation: Value) -> Kind {
    let inputs = reads.iter().copied().chain(writes.iter().map(|&(id, r#type, _)| (id, r#type)));
    let inputs = Vec::from_iter(inputs.map(|(id, r#type)| json!({ "id": id, "type": r#type, "required": true })));
    let outputs = writes.iter().map(|(id, r#type, format)| json!({ "id": id, "type": r#type, "target": id, "format": format, "load": "Clear", "store": "Store" }));
    kind(name, json!({ "inputs": inputs, "outputs": Vec::from_iter(outputs), "shaders": [], "invocation": invocation }))
}

pub fn presets() -> Vec<Preset> {
    let (scene, color) = ([("scene", "Scene"), ("view", "View")], ("color", "ColorTexture", "RGBA16Float"));
    let meshes = json!({ "mode": "ColorAndDepth", "vertex_layout": "RendererStatic", "material": "DefaultAll", "scene": "scene", "view": "view" });
    let raster = json!({ "mode": "ColorAndDepth", "vertex_layout": "RendererStatic", "material": "DefaultOpaque", "depth_load": "Clear", "depth_store": "Store", "color_load": "Clear", "color_store": "Store" });
    let views = vec![
        ("Scene", "The World's meshes, materials and lights", kind("Scene", json!({}))),
        (
            "Camera",
            "The view that a target shows",
            kind("Camera", json!({ "active": true, "role": "Offscreen", "target_type": "ColorTexture" })),
        ),
    ];
    let resources = vec![
        ("Color Target", "A texture for radiance", target("ColorTexture", "RGBA16Float")),
        ("Depth Target", "A texture for depth: a z-buffer", target("DepthTexture", "Depth32Float")),
        (
            "Buffer",
            "Storage that outlasts a frame",
            kind("Buffer", json!({ "bytes_per_pixel": 16, "extent": "RenderSize" })),
        ),
        (
            "Structured Buffer",
            "A record for each pixel",
            kind("StructuredBuffer", json!({ "stride": 16, "count": "ColorTarget" })),
        ),
        (
            "Output Size",
            "The viewport's resolution, or a fixed one",
            kind("OutputSize", json!({ "extent": "Viewport" })),
        ),
        (
            "Render Size",
            "A share of the output's resolution",
            kind("RenderSize", json!({ "extent": "OutputSize", "scale": [1, 1] })),
        ),
        ("Texture Size", "The resolution of a texture", kind("RenderSize", json!({ "extent": "Texture" }))),
    ];
    let passes = vec![
        ("Raster", "Draws meshes with the manifest's technique", kind("Raster", raster)),
        (
            "Graphics Pipeline",
            "Draws meshes with your vertex and fragment shaders",
            pipeline("GraphicsPipeline", &scene, &[color, ("depth", "DepthTexture", "Depth32Float")], meshes),
        ),
        (
            "Fullscreen Pipeline",
            "A shader for each pixel: a post-process",
            pipeline("FullscreenPipeline", &[("source", "ColorTexture")], &[color], json!({})),
        ),
        (
            "Compute Pipeline",
            "An empty kernel. With a scene and a view, it traces rays",
            pipeline("ComputePipeline", &[], &[], json!({})),
        ),
        (
            "Ray Tracing Pipeline",
            "Traces rays, with hit and miss callbacks",
            pipeline("RayTracingPipeline", &scene, &[color], json!({ "type": "Compute" })),
        ),
    ];
    let filters = vec![
        ("Accumulate", "Averages a ray pass's samples", kind("Accumulate", json!({ "samples": 1024 }))),
        ("Denoise", "Removes the noise, after an Accumulate", kind("Denoise", json!({ "quality": "Balanced" }))),
        (
            "Tone Map",
            "Fits HDR radiance to a screen, with an exposure",
            kind("ToneMap", json!({ "exposure": 1, "curve": "PbrNeutral" })),
        ),
        (
            "Upscale Bilinear",
            "Enlarges a picture, with its targets and sizes",
            kind("Upscale", json!({ "algorithm": "bilinear" })),
        ),
        (
            "Upscale FSR 1",
            "Enlarges and sharpens, with its targets and sizes",
            kind("Upscale", json!({ "algorithm": "fsr-1" })),
        ),
    ];
    let results = vec![
        ("Export", "An output that the viewport and files can show", kind("Export", json!({ "type": "ColorTexture" }))),
        ("Depth Export", "An output of depth", kind("Export", json!({ "type": "DepthTexture" }))),
        ("Present", "An output to a host's window", kind("Present", json!({}))),
    ];
    let categories =
        [("Scene", views), ("Resources", resources), ("Passes", passes), ("Filters", filters), ("Results", results)];
    let of_category = |(category, members): (&'static str, Vec<(&'static str, &'static str, Kind)>)| {
        members.into_iter().map(move |(name, purpose, kind)| Preset {
            name: name.into(),
            category,
            purpose: purpose.into(),
            kind,
        })
    };
    categories.into_iter().flat_map(of_category).collect()
}

impl Graphs {
    /// A Subgraph node for each graph of the package but one.
    pub fn graph_presets(&self, file: &str) -> Vec<Preset> {
        let preset = |(site, configuration): (Site, &ludus_graph::document::Configuration)| {
            let inputs = Vec::from_iter(configuration.inputs.iter().map(|it| it.id.as_str())).join(", ");
            let outputs = Vec::from_iter(configuration.outputs.iter().map(|it| it.id.as_str())).join(", ");
            let purpose = format!("{}: from ({inputs}) to ({outputs})", site.file);
            Preset {
                name: site.configuration.clone(),
                category: "Graphs",
                purpose,
                kind: Kind::Subgraph(site.subgraph()),
            }
        };
        self.sites().filter(|(site, _)| site.file != file).map(preset).collect()
    }

    /// The first of a new node's inputs that can take an output.
    pub fn accepting_input(&self, site: &Site, kind: &Kind, from: &str) -> Option<String> {
        let output = self.port(self.configuration(site)?, from, false).ok()?;
        let inputs = ports(kind, |it| self.configuration(&Site::of(it))).inputs;
        inputs.into_iter().find(|input| input.accepts(output.r#type, kind)).map(|input| input.id)
    }

    /// Returns the node's id. With an output to come `from`, it is wired to that, and `at` is where its input lies.
    pub fn add_preset(&mut self, site: &Site, preset: &Preset, at: IVec2, from: Option<&str>) -> Result<String> {
        let input = from.and_then(|from| self.accepting_input(site, &preset.kind, from));
        if let Some(from) = from.filter(|_| input.is_none()) {
            return refuse(
                RenderGraphTypeMismatch,
                format!("{} has no input for {from}", preset.name),
                "add it without the wire",
            );
        }
        let card = Card::new("", ports(&preset.kind, |it| self.configuration(&Site::of(it))));
        let corner = at - input.as_ref().and_then(|input| card.socket(0, input)).unwrap_or_default();
        let is_upscale = matches!(preset.kind, Kind::Upscale(_));
        let id = self.add_node(
            site,
            &if is_upscale { "upscale".into() } else { preset.name.to_lower_camel_case() },
            preset.kind.clone(),
            corner,
        )?;
        if is_upscale {
            self.add_upscale_helpers(site, &id, corner, from.is_none())?;
        }
        from.zip(input).map_or(Ok(()), |(from, input)| {
            self.connect(site, &Edge { from: from.into(), to: format!("{id}.{input}") })
        })?;
        Ok(id)
    }

    /// A destination of the output's size, and perhaps a source of half that.
    fn add_upscale_helpers(&mut self, site: &Site, upscale: &str, corner: IVec2, has_source: bool) -> Result<()> {
        let at = |column: i32, row: i32| corner + IVec2::new(-column * (WIDTH + GAP.x), row * 130);
        let size = self.add_node(site, "outputSize", kind("OutputSize", json!({ "extent": "Viewport" })), at(3, 1))?;
        let destination = self.add_node(site, "upscaled", target("ColorTexture", "RGBA16Float"), at(1, 1))?;
        let mut wires = vec![
            (format!("{size}.size"), format!("{destination}.size")),
            (format!("{destination}.texture"), format!("{upscale}.destination")),
        ];
        if has_source {
            let half = self.add_node(
                site,
                "renderSize",
                kind("RenderSize", json!({ "extent": "OutputSize", "scale": [1, 2] })),
                at(2, 0),
            )?;
            let source = self.add_node(site, "color", target("ColorTexture", "RGBA16Float"), at(1, 0))?;
            wires.extend([
                (format!("{size}.size"), format!("{half}.output")),
                (format!("{half}.size"), format!("{source}.size")),
                (format!("{source}.texture"), format!("{upscale}.color")),
            ]);
        }
        wires.into_iter().try_for_each(|(from, to)| self.connect(site, &Edge { from, to }))
    }
}
