//! What each kind of pipeline may declare. Nothing that cannot run is ignored.

use super::Site;
use crate::document::PortType::*;
use crate::document::json::to_value;
use crate::document::place::{Faults, listed};
use crate::document::{
    Blend, Dimensions, Family, Invocation, Kind, Load, Mode, Pipeline, Stage, State, Store, Topology, Traversal,
};
use crate::lower::plan::{Programs, Size, Work};
use ludus_core::ErrorCode::{RenderGraphAttachmentMismatch, RenderGraphCapability, RenderGraphIncompletePipeline};

struct Rules<'a> {
    site: &'a Site<'a>,
    pipeline: &'a Pipeline,
    faults: &'a mut Faults,
}

pub(super) fn work(site: &Site, kind: &Kind, pipeline: &Pipeline, programs: Programs, faults: &mut Faults) -> Work {
    let mut rules = Rules { site, pipeline, faults };
    let reads_scene = pipeline.inputs.iter().any(|input| input.r#type == Scene);
    let has_value = pipeline
        .inputs
        .iter()
        .any(|it| !(it.r#type.is_texture() || matches!(it.r#type, Scene | View | Buffer)) && it.required);
    rules.can(
        !has_value,
        "inputs",
        "no node provides one of these inputs",
        "remove it; numbers reach a shader as settings or uniforms",
    );
    rules.needs(!pipeline.outputs.is_empty(), "outputs", "an output");
    match kind {
        Kind::Raster(_) | Kind::GraphicsPipeline(_) => {
            let is_pipeline = matches!(kind, Kind::GraphicsPipeline(_));
            if is_pipeline {
                rules.graphics();
            }
            let Invocation { mode, material, .. } = pipeline.invocation;
            let (mode, material) = (mode.unwrap_or(Mode::ColorAndDepth), material.unwrap_or(Family::DefaultOpaque));
            Work::Raster {
                technique: material.technique(mode),
                mode,
                material,
                programs: is_pipeline.then_some(programs),
            }
        }
        Kind::FullscreenPipeline(_) => {
            rules.stages(&[Stage::Fragment]);
            rules.fields(&["blend", "samples"], &[]);
            rules.can(!reads_scene, "inputs", "a full-screen pass cannot read the scene", "remove the input");
            rules.attachments(0);
            Work::Fullscreen(programs)
        }
        Kind::ComputePipeline(_) if !reads_scene => {
            rules.compute();
            Work::Compute(programs)
        }
        _ => {
            rules.ray(matches!(kind, Kind::ComputePipeline(_)));
            Work::Ray(programs)
        }
    }
}

/// `color` is the size of the first colour output.
pub(super) fn check_launch(site: &Site, work: &Work, color: Option<Size>, faults: &mut Faults) {
    let Work::Ray(Programs { invocation: Invocation { dimensions: Some(Dimensions::Fixed(launch)), .. }, .. }) = work
    else {
        return;
    };
    let Some(color) = color else { return };
    faults.require(color == Size::Fixed([launch[0], launch[1]]) && launch[2] == 1, || {
        let place = site.place.field("invocation.dimensions");
        place
            .fault(RenderGraphAttachmentMismatch, "the launch does not cover its colour target", "use \"ColorTarget\"")
            .values(color, listed(launch))
    });
}

impl Rules<'_> {
    fn can(&mut self, holds: bool, field: &str, message: &str, repair: &str) {
        self.faults.require(holds, || self.site.place.field(field).fault(RenderGraphCapability, message, repair));
    }

    fn needs(&mut self, is_there: bool, field: &str, what: &str) {
        self.faults.require(is_there, || {
            let fault = self.site.place.field(field).fault(
                RenderGraphIncompletePipeline,
                format_args!("the pipeline lacks {what}"),
                format!("add it to `{field}`"),
            );
            fault.values(what, "none")
        });
    }

    fn stages(&mut self, stages: &[Stage]) {
        let shaders = &self.pipeline.shaders;
        for stage in stages {
            self.needs(
                shaders.iter().any(|it| it.stage == *stage && !it.program.is_empty()),
                "shaders",
                &format!("a {stage} shader"),
            );
        }
        self.faults.require(
            shaders.len() <= stages.len() && shaders.iter().all(|shader| stages.contains(&shader.stage)),
            || {
                let fault = self.site.place.field("shaders").fault(
                    RenderGraphCapability,
                    "the pipeline cannot run these stages",
                    "keep one shader for each that is expected",
                );
                fault.values(listed(stages), listed(shaders.iter().map(|shader| shader.stage)))
            },
        );
    }

    /// Refuses any field of the state or the invocation but these.
    fn fields(&mut self, of_state: &[&str], of_invocation: &[&str]) {
        for (part, record, known) in [
            ("state", to_value(&self.pipeline.state), of_state),
            ("invocation", to_value(&self.pipeline.invocation), of_invocation),
        ] {
            for key in record.as_object().into_iter().flat_map(|fields| fields.keys()) {
                self.can(
                    known.contains(&key.as_str()),
                    &format!("{part}.{key}"),
                    &format!("this kind of pipeline has no `{key}`"),
                    "remove the field",
                );
            }
        }
        self.can(
            self.pipeline.state.samples.is_none_or(|samples| samples == 1),
            "state.samples",
            "graphs take one sample a pixel",
            "use 1",
        );
    }

    fn count(&self, r#type: crate::document::PortType) -> usize {
        self.pipeline.outputs.iter().filter(|output| output.r#type == r#type).count()
    }

    fn attachments(&mut self, depths: usize) {
        let fits = self.count(DepthTexture) == depths && self.count(Buffer) == 0 && self.count(ColorTexture) <= 8;
        let repair =
            format!("declare up to 8 colour outputs and {depths} for depth; a ComputePipeline can write buffers");
        self.can(fits, "outputs", "the pipeline cannot write these outputs", &repair);
        let blends = self.pipeline.outputs.iter().all(|output| output.r#type != ColorTexture || output.format.blends());
        self.can(
            blends || self.pipeline.state.blend.is_none_or(|blend| blend == Blend::Opaque),
            "state.blend",
            "this format cannot be blended",
            "use RGBA16Float",
        );
    }

    fn graphics(&mut self) {
        let (Pipeline { inputs, outputs, state, invocation, .. }, is_early) =
            (self.pipeline, self.site.scope.file.asset.version < 3);
        self.stages(&[Stage::Vertex, Stage::Fragment]);
        self.fields(
            &["topology", "cull", "front", "depth_compare", "depth_write", "blend", "samples"],
            &["mode", "vertex_layout", "material", "scene", "view"],
        );
        self.can(
            state.topology.is_none_or(|it| it == Topology::TriangleList),
            "state.topology",
            "meshes are lists of triangles",
            "use TriangleList",
        );
        self.needs(invocation.mode.is_some(), "invocation.mode", "a mode");
        for (field, named, r#type) in
            [("invocation.scene", &invocation.scene, Scene), ("invocation.view", &invocation.view, View)]
        {
            let is_it = |input: &crate::document::PipelineInput| {
                input.r#type == r#type && input.required && named.as_ref().is_none_or(|id| *id == input.id)
            };
            self.needs(inputs.iter().any(is_it), field, &format!("a required input of type {type}"));
        }
        self.attachments(1);
        let has_color = self.count(ColorTexture) > 0;
        self.can(
            has_color == (invocation.mode != Some(Mode::DepthOnly)),
            "invocation.mode",
            "the mode does not fit the outputs",
            "ColorAndDepth writes colour, and DepthOnly none",
        );
        let is_simple = self.count(ColorTexture) <= 1 && inputs.len() <= outputs.len() + 2;
        self.can(
            is_simple || !is_early,
            "inputs",
            "before version 3, a graphics pass has one colour output and reads nothing",
            "set the file's version to 3",
        );
    }

    fn compute(&mut self) {
        let (Pipeline { state, invocation, .. }, is_early) = (self.pipeline, self.site.scope.file.asset.version < 3);
        self.stages(&[Stage::Compute]);
        self.can(
            !is_early,
            "kind",
            "before version 3, a compute pass must read the scene",
            "set the file's version to 3",
        );
        self.fields(&["group_size"], &["dimensions"]);
        self.can(
            self.count(DepthTexture) == 0,
            "outputs",
            "a compute pass cannot write depth",
            "write an R32Float colour target",
        );
        let has_size = matches!(invocation.dimensions, Some(Dimensions::Fixed(_))) || self.count(ColorTexture) > 0;
        self.needs(has_size, "invocation.dimensions", "a number of threads, or a colour output to take it from");
        let [x, y, z] = state.group_size.unwrap_or([1; 3]).map(u64::from);
        self.can(
            (1..=256).contains(&x.saturating_mul(y).saturating_mul(z)) && z <= 64,
            "state.group_size",
            "the group is too large for some GPUs",
            "use at most 256 threads, and 64 in depth",
        );
    }

    fn ray(&mut self, is_compute: bool) {
        let Pipeline { inputs, outputs, shaders, state, invocation, .. } = self.pipeline;
        let is_kernel = is_compute && shaders.iter().all(|shader| shader.stage == Stage::Compute);
        self.stages(if is_kernel {
            &[Stage::Compute]
        } else {
            &[Stage::RayGeneration, Stage::Miss, Stage::ClosestHit]
        });
        self.fields(
            &["group_size", "max_recursion", "payload_bytes", "attribute_bytes"],
            &[
                "type",
                "dimensions",
                "traversal",
                "traversal_source",
                "when",
                "whole_image",
                "visibility_queries_per_light",
            ],
        );
        let State { max_recursion, payload_bytes, attribute_bytes, .. } = *state;
        for (field, value, only) in [
            ("max_recursion", max_recursion, 1),
            ("payload_bytes", payload_bytes, 0),
            ("attribute_bytes", attribute_bytes, 8),
        ] {
            self.can(
                value.is_none_or(|value| value == only),
                &format!("state.{field}"),
                &format!("triangles need a {field} of {only}"),
                "remove the field",
            );
        }
        let has_source = invocation.traversal != Some(Traversal::Custom) || invocation.traversal_source.is_some();
        self.needs(has_source, "invocation.traversal_source", "the source of its traversal");
        for r#type in [Scene, View] {
            self.needs(
                inputs.iter().any(|input| input.r#type == r#type && input.required),
                "inputs",
                &format!("a required input of type {type}"),
            );
        }
        let is_fresh = outputs
            .iter()
            .filter(|it| it.r#type == ColorTexture)
            .all(|it| (it.load, it.store) == (Load::Clear, Store::Store));
        let may_lack_color = !matches!(invocation.dimensions, Some(Dimensions::Fixed([_, _, (2..)])))
            && self.site.scope.file.asset.version >= 3;
        let has_floats = outputs.iter().all(|it| !it.format.is_integer());
        let fits = (usize::from(!may_lack_color)..=1).contains(&self.count(ColorTexture))
            && self.count(DepthTexture) == 0
            && is_fresh
            && has_floats;
        self.can(
            fits,
            "outputs",
            "a ray pass writes one colour of floats, and no depth",
            "declare one colour output, with Clear and Store; or from version 3, none, with `dimensions` of depth 1",
        );
        let keeps_all = outputs.iter().all(|it| it.r#type == Buffer && it.load == Load::Load);
        self.can(
            invocation.when.is_none() || keeps_all,
            "invocation.when",
            "a pass that skips frames can only write buffers, with Load",
            "move its colour to another pass",
        );
        let [x, y, z] = state.group_size.unwrap_or([1; 3]).map(u64::from);
        self.can(
            x * y <= 256 && z == 1,
            "state.group_size",
            "a ray pass cannot have such groups",
            "use [8, 8, 1] or [64, 1, 1]",
        );
    }
}
