//! A pipeline's ports and shaders, and the programs and sources behind those.

use super::Graphs;
use super::nodes::usual_format;
use crate::{free_name, refuse};
use heck::{ToSnakeCase, ToUpperCamelCase};
use ludus_core::ErrorCode::RenderGraphConfiguration;
use ludus_core::Result;
use ludus_graph::document::manifest::{Manifest, Program, SceneInterface, Schema, Technique, TechniqueMode};
use ludus_graph::document::{Kind, Load, Pipeline, PipelineInput, PipelineOutput, PortType, Shader, Stage, Store};
use ludus_graph::package::GRAPH_ENDING;
use serde_json::json;

const PAYLOAD: &str = include_str!("../../wgsl/payload.wgsl");

/// What a new program starts as: its input, its output, and a source whose function is `shade`.
type Starter = (&'static str, &'static str, &'static str);

fn reads_scene(pipeline: &Pipeline) -> bool {
    pipeline.inputs.iter().any(|input| input.r#type == PortType::Scene)
}

/// The stages that a kind of pipeline runs.
pub fn stages(kind: &Kind) -> &'static [Stage] {
    match kind {
        Kind::GraphicsPipeline(_) => &[Stage::Vertex, Stage::Fragment],
        Kind::FullscreenPipeline(_) => &[Stage::Fragment],
        Kind::ComputePipeline(it) if it.shaders.iter().all(|it| it.stage == Stage::Compute) => &[Stage::Compute],
        _ => &[Stage::RayGeneration, Stage::Miss, Stage::ClosestHit],
    }
}

fn starter(kind: &Kind, pipeline: &Pipeline, stage: Stage) -> Option<Starter> {
    let colors = pipeline.outputs.iter().filter(|output| output.r#type == PortType::ColorTexture).count();
    let input = if matches!(kind, Kind::GraphicsPipeline(_)) { "MeshVarying" } else { "Pixel" };
    Some(match (stage, input, colors) {
        (Stage::Vertex, ..) => ("MeshVertex", "MeshVarying", include_str!("../../wgsl/vertex.wgsl")),
        (Stage::Fragment, _, 2..) => (input, "Targets", include_str!("../../wgsl/targets.wgsl")),
        (Stage::Fragment, "Pixel", _) => (input, "Color", include_str!("../../wgsl/screen.wgsl")),
        (Stage::Fragment, _, 0) => (input, "Depth", "fn shade(in: MeshVarying) {}\n"),
        (Stage::Fragment, ..) => (input, "Color", include_str!("../../wgsl/fragment.wgsl")),
        (Stage::Compute, ..) if reads_scene(pipeline) => {
            ("RayLaunch", "Radiance", include_str!("../../wgsl/kernel.wgsl"))
        }
        (Stage::Compute, ..) => ("Thread", "None", include_str!("../../wgsl/compute.wgsl")),
        (Stage::RayGeneration, ..) => ("RayLaunch", "Radiance", include_str!("../../wgsl/generate.wgsl")),
        (Stage::Miss, ..) => ("Ray", "ScenePayload", include_str!("../../wgsl/miss.wgsl")),
        (Stage::ClosestHit, ..) => ("SurfaceHit", "ScenePayload", include_str!("../../wgsl/closest_hit.wgsl")),
        _ => return None,
    })
}

fn mesh_schemas() -> [Schema; 2] {
    let field = |id, r#type, semantic, location| json!({ "id": id, "type": r#type, "semantic": semantic, "location": location });
    let (position, normal) = (field("position", "Float3", "POSITION", 0), field("normal", "Float3", "NORMAL", 1));
    let clip = json!({ "id": "clip", "type": "Float4", "semantic": "SV_Position" });
    let schemas = json!([
        { "id": "MeshVertex", "role": "Vertex", "fields": [position, normal] },
        { "id": "MeshVarying", "role": "Varying", "fields": [clip, position, normal] },
    ]);
    serde_json::from_value(schemas).expect("every starter is tested")
}

/// What the package's ray passes share. It is added if need be.
pub fn ray_interface(manifest: &mut Manifest) -> &mut SceneInterface {
    let index = manifest.techniques.iter().position(|it| it.configuration == TechniqueMode::RayTracing).unwrap_or_else(|| {
        let record = json!({ "id": "RendererTriangles.RayTracing", "configuration": "RayTracing", "recipes": [{ "id": "Triangles" }] });
        manifest.techniques.push(serde_json::from_value::<Technique>(record).expect("every starter is tested"));
        manifest.budgets.configurations = manifest.budgets.configurations.max(manifest.techniques.len() as u32);
        manifest.techniques.len() - 1
    });
    let fresh = || serde_json::from_value(json!({ "version": 1 })).expect("every starter is tested");
    manifest.techniques[index].scene_interface.get_or_insert_with(fresh)
}

/// The next input that a pass is likely to want.
pub fn add_input(kind: &mut Kind) {
    let wants_scene = !matches!(kind, Kind::FullscreenPipeline(_));
    let Some(pipeline) = kind.pipeline_mut() else { return };
    let lacks =
        |(_, r#type): &(&str, PortType)| wants_scene && pipeline.inputs.iter().all(|input| input.r#type != *r#type);
    let (stem, r#type) = [("scene", PortType::Scene), ("view", PortType::View)]
        .into_iter()
        .find(lacks)
        .unwrap_or(("source", PortType::ColorTexture));
    let id = free_name(stem, |id| pipeline.inputs.iter().any(|input| input.id == id));
    pipeline.inputs.push(PipelineInput { id, r#type, required: true, element: None });
}

/// Adds a resource to write: an output, and the input that brings it.
pub fn add_output(pipeline: &mut Pipeline) {
    let is_taken =
        |id: &str| pipeline.inputs.iter().any(|it| it.id == id) || pipeline.outputs.iter().any(|it| it.id == id);
    let (id, r#type) = (free_name("color", is_taken), PortType::ColorTexture);
    pipeline.inputs.push(PipelineInput { id: id.clone(), r#type, required: true, element: None });
    pipeline.outputs.push(PipelineOutput {
        target: id.clone(),
        id,
        r#type,
        format: usual_format(r#type),
        load: Load::Clear,
        store: Store::Store,
    });
}

/// Replaces an output, or with `None` removes it. Its input follows, and so does its format.
pub fn set_output(pipeline: &mut Pipeline, index: usize, new: Option<PipelineOutput>) {
    let old = pipeline.outputs.remove(index);
    let Some(mut new) = new else { return pipeline.inputs.retain(|input| input.id != old.target) };
    if new.r#type != old.r#type {
        (new.format, new.load) =
            (usual_format(new.r#type), if new.r#type == PortType::Buffer { Load::Load } else { new.load });
    }
    new.r#type = new.format.port_type();
    if old.target == old.id {
        new.target = new.id.clone();
    }
    match pipeline.inputs.iter_mut().find(|input| input.id == old.target) {
        Some(input) => (input.id, input.r#type) = (new.target.clone(), new.r#type),
        None => pipeline.inputs.push(PipelineInput {
            id: new.target.clone(),
            r#type: new.r#type,
            required: true,
            element: None,
        }),
    }
    pipeline.outputs.insert(index, new);
}

impl Graphs {
    fn source_for(&self, name: &str) -> String {
        format!("{}_shaders/{}.wgsl", self.root.trim_end_matches(GRAPH_ENDING), name.to_snake_case())
    }

    /// Gives a pipeline a shader for the next stage that it lacks, with a program whose name is free.
    pub fn add_shader(&self, node: &str, kind: &mut Kind) -> Result<()> {
        let all = stages(kind);
        let Some(pipeline) = kind.pipeline_mut() else { return Ok(()) };
        let Some(&stage) = all.iter().find(|stage| pipeline.shaders.iter().all(|it| it.stage != **stage)) else {
            return refuse(
                RenderGraphConfiguration,
                format!("{node} has a shader for each of its stages"),
                "change one, or remove it first",
            );
        };
        let stem = if all.len() == 1 { node.to_owned() } else { format!("{node}_{stage}") }.to_upper_camel_case();
        let is_taken = |id: &str| {
            self.has_file(&self.source_for(id)) || self.manifest().is_some_and(|it| it.find_program(id).is_some())
        };
        let id = free_name(&stage.to_string(), |id| pipeline.shaders.iter().any(|it| it.id == id));
        pipeline.shaders.push(Shader { id, stage, program: free_name(&stem[..stem.len().min(60)], is_taken) });
        Ok(())
    }

    pub(super) fn register_programs(&mut self, kind: &Kind) -> Result<()> {
        let Some(pipeline) = kind.pipeline() else { return Ok(()) };
        for Shader { stage, program: id, .. } in pipeline.shaders.iter().filter(|it| !it.program.is_empty()) {
            let manifest = self.manifest().ok_or_else(|| self.unreadable(&self.manifest_name()))?;
            match (
                manifest.find_program(id).map(|index| manifest.programs[index].stage),
                starter(kind, pipeline, *stage),
            ) {
                (Some(own), _) if own == *stage => {}
                (Some(own), _) => {
                    return refuse(
                        RenderGraphConfiguration,
                        format!("{id} is a {own} program, and this is a {stage} shader"),
                        "name another, or a new one",
                    );
                }
                (None, Some(starter)) => self.add_program(id, *stage, starter)?,
                (None, None) => {
                    return refuse(
                        RenderGraphConfiguration,
                        format!("Ludus runs no {stage} shaders"),
                        "choose another stage",
                    );
                }
            }
        }
        Ok(())
    }

    fn add_program(&mut self, id: &str, stage: Stage, (input, output, text): Starter) -> Result<()> {
        super::require_name(id, false)?;
        // With its stage, the name is never one that WGSL or the API has.
        let (source, name) = (self.source_for(id), id.to_snake_case());
        let function =
            if name.ends_with(&stage.to_string()) && name != stage.to_string() { name } else { format!("{name}_main") };
        self.add_text(&source, &text.replace("fn shade(", &format!("fn {function}(")).replace("INPUT", input))?;
        let payload = self.source_for(&free_name("payload", |name| self.has_file(&self.source_for(name))));
        let is_payload_new = self.change_manifest(|manifest| {
            let schemas = mesh_schemas()
                .into_iter()
                .filter(|new| input.starts_with("Mesh") && manifest.schemas.iter().all(|it| it.id != new.id));
            manifest.schemas.extend(Vec::from_iter(schemas));
            let (input, output) = (input.into(), output.into());
            manifest.programs.push(Program {
                id: id.into(),
                stage,
                source,
                function,
                input,
                output,
                bindings: Vec::new(),
                capture_warmup_setting: None,
                failures: Vec::new(),
                material_requirements: Vec::new(),
            });
            manifest.budgets.programs = manifest.budgets.programs.max(manifest.programs.len() as u32);
            let is_callback = matches!(stage, Stage::RayGeneration | Stage::Miss | Stage::ClosestHit);
            Ok(is_callback && *ray_interface(manifest).payload.get_or_insert(payload.clone()) == payload)
        })?;
        if is_payload_new { self.add_text(&payload, PAYLOAD) } else { Ok(()) }
    }

    /// The programs that a node runs, with their sources.
    pub fn programs_of(&self, kind: &Kind) -> Vec<&Program> {
        let Some(manifest) = self.manifest() else { return Vec::new() };
        let ids: Vec<&String> = match kind {
            Kind::Raster(raster) => {
                let technique = manifest.techniques.iter().filter(|it| it.id == raster.material.technique(raster.mode));
                technique.flat_map(Technique::programs).map(|(_, id)| id).collect()
            }
            other => other.pipeline().iter().flat_map(|it| &it.shaders).map(|it| &it.program).collect(),
        };
        ids.into_iter().filter_map(|id| Some(&manifest.programs[manifest.find_program(id)?])).collect()
    }
}
