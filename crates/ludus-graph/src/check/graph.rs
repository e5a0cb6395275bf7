//! Reads one graph file, and checks the rules that need no other file.

use crate::check::options;
use crate::document::place::{Faults, Place, listed};
use crate::document::{json, *};
use ludus_core::ErrorCode::{
    RenderGraphCameraTarget, RenderGraphConfiguration, RenderGraphInitialization, RenderGraphSchema,
};
use ludus_core::Result;
use serde_json::Value;
use std::sync::Arc;

pub const MAX_SIDE: u32 = 16384;

/// The sizes that a document may have.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub bytes: usize,
    pub configurations: usize,
    pub ports: usize,
    pub nodes: usize,
    pub edges: usize,
    /// These four are a whole package's, and follow its root's version.
    pub files: usize,
    pub depth: usize,
    pub expanded_nodes: usize,
    pub operations: usize,
}

impl Limits {
    pub fn of(version: u32) -> Self {
        let scale = |early: usize, late: usize| if version < 3 { early } else { late };
        Self {
            bytes: scale(128 << 10, crate::document::files::MAX_FILE_BYTES),
            configurations: scale(8, 32),
            ports: scale(8, 32),
            nodes: scale(128, 512),
            edges: scale(512, 2048),
            files: scale(32, 256),
            depth: scale(8, 16),
            expanded_nodes: scale(1024, 8192),
            operations: scale(256, 1024),
        }
    }
}

fn items<'a>(value: &'a Value, key: &str) -> &'a [Value] {
    value.get(key).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

pub fn read_asset(name: &str, text: &Arc<str>) -> Result<Asset> {
    let (file, value, mut faults) = (Place::file(name, text), json::parse(name, text)?, Faults::default());
    let limits = Limits::of(json::version(&file, &value, VERSION)?);
    file.limit("bytes in the file", text.len(), limits.bytes)?;
    file.limit("configurations", items(&value, "configurations").len(), limits.configurations)?;
    let id_of = |record: &Value| record.get("id").and_then(Value::as_str).unwrap_or_default().to_owned();
    for (index, configuration) in items(&value, "configurations").iter().enumerate() {
        let place = file.configuration(index, &id_of(configuration));
        for (key, limit) in
            [("nodes", limits.nodes), ("edges", limits.edges), ("inputs", limits.ports), ("outputs", limits.ports)]
        {
            place.at(key).limit(key, items(configuration, key).len(), limit)?;
        }
        // One by one, so that every bad node is reported.
        for (index, node) in items(configuration, "nodes").iter().enumerate() {
            json::typed::<Node>(&place.node(index, &id_of(node)), node, &mut faults);
        }
    }
    faults.finish()?;
    let asset: Option<Asset> = json::typed(&file, &value, &mut faults);
    asset.as_ref().inspect(|asset| check_asset(asset, &file, &mut faults));
    faults.finish().map(|()| asset.expect("a record that cannot be read is a fault"))
}

fn check_asset(asset: &Asset, file: &Place, faults: &mut Faults) {
    faults.identity(&asset.id, || file.at("id"));
    faults.identities(&file.at("configurations"), asset.configurations.iter().map(|it| &it.id));
    faults.require(asset.configuration(&asset.default).is_some(), || {
        let fault = file.at("default").fault(
            RenderGraphConfiguration,
            "the default is not a configuration",
            "name one of them",
        );
        fault.values(listed(asset.configurations.iter().map(|it| &it.id)), &asset.default)
    });
    for (index, configuration) in asset.configurations.iter().enumerate() {
        let place = file.configuration(index, &configuration.id);
        faults.identities(&place.at("nodes"), configuration.nodes.iter().map(|it| &it.id));
        faults.identities(&place.at("inputs"), configuration.inputs.iter().map(|it| &it.id));
        faults.identities(&place.at("outputs"), configuration.outputs.iter().map(|it| &it.id));
        let mut rules = Rules { version: asset.version, place: place.clone(), faults };
        rules.interface(configuration);
        for (index, node) in configuration.nodes.iter().enumerate() {
            rules.place = place.node(index, &node.id);
            rules.require(
                node.id != "input",
                "id",
                "\"input\" stands for the configuration's inputs",
                "give the node another id",
            );
            rules.node(&node.kind);
        }
    }
}

struct Rules<'a> {
    version: u32,
    place: Place,
    faults: &'a mut Faults,
}

impl Rules<'_> {
    fn require(&mut self, holds: bool, field: &str, message: &str, repair: &str) {
        self.faults.require(holds, || self.place.field(field).fault(RenderGraphSchema, message, repair));
    }

    fn since(&mut self, version: u32, is_used: bool, field: &str) {
        self.faults.require(!is_used || self.version >= version, || {
            let (message, repair) = (
                format!("this {field} is not in version {}", self.version),
                format!("set the file's version to {VERSION}"),
            );
            self.place
                .field(field)
                .fault(RenderGraphSchema, message, repair)
                .values(format_args!("version {version} or later"), self.version)
        });
    }

    fn within(&mut self, field: &str, values: &[u32], greatest: u32) {
        self.faults.require(values.iter().all(|value| (1..=greatest).contains(value)), || {
            let fault = self.place.field(field).fault(
                RenderGraphSchema,
                format_args!("`{field}` is out of range"),
                "use a whole number in range",
            );
            fault.values(format_args!("1 to {greatest}"), listed(values))
        });
    }

    fn texture(&mut self, field: &str, r#type: PortType) {
        self.require(r#type.is_texture(), field, "this is not a texture type", "use ColorTexture or DepthTexture");
    }

    fn format(&mut self, field: &str, format: Format, r#type: PortType) {
        self.since(3, !matches!(format, Format::RGBA8Unorm | Format::Depth32Float | Format::Bytes), field);
        self.faults.require(format.port_type() == r#type, || {
            let fault = self.place.field(field).fault(
                RenderGraphSchema,
                "the format does not fit the type",
                "change one of them",
            );
            fault.values(format_args!("a format for a {type}"), format)
        });
    }

    fn extent(&mut self, extent: &Extent, names: &[ExtentName], admits_view: bool) {
        let fits = match extent {
            Extent::Fixed(size) => return self.within("extent", size, MAX_SIDE),
            Extent::View(share) if admits_view => return self.within("extent.scale", &share.scale, MAX_SIDE),
            Extent::View(_) => false,
            Extent::Named(name) => names.contains(name),
        };
        self.since(2, true, "extent");
        self.require(
            fits,
            "extent",
            "this node cannot have such an extent",
            &format!("give a width and a height, or one of: {}", listed(names)),
        );
    }

    fn interface(&mut self, configuration: &Configuration) {
        use PortType::*;
        let is_early = |r#type| matches!(r#type, Scene | View | ColorTexture | DepthTexture | Buffer);
        self.since(2, !configuration.inputs.iter().all(|input| is_early(input.r#type)), "inputs");
        self.since(2, !configuration.outputs.iter().all(|output| output.r#type.is_texture()), "outputs");
        let can_leave = configuration
            .outputs
            .iter()
            .all(|it| matches!(it.r#type, ColorTexture | DepthTexture | Buffer | RenderSize));
        self.require(
            can_leave,
            "outputs",
            "an output has a type that cannot leave a graph",
            "use a texture, a Buffer or a RenderSize",
        );
        crate::check::layout::check(configuration, &self.place, self.faults);
        options::check_declarations(&configuration.options, &self.place, self.faults);
    }

    fn node(&mut self, kind: &Kind) {
        let is_sized =
            matches!(kind, Kind::StructuredBuffer(_) | Kind::OutputSize(_) | Kind::RenderSize(_) | Kind::Upscale(_));
        self.since(2, is_sized || kind.pipeline().is_some(), "kind");
        self.since(3, matches!(kind, Kind::FullscreenPipeline(_)), "kind");
        kind.pipeline().inspect(|pipeline| self.pipeline(pipeline));
        match kind {
            Kind::Camera(camera) => self.texture("target_type", camera.target_type),
            Kind::Export(export) => {
                self.texture("type", export.r#type);
                self.since(3, export.resolved, "resolved");
                self.since(3, export.integral.is_some(), "integral");
            }
            Kind::Present(present) => self.since(3, present.integral.is_some(), "integral"),
            Kind::Target(target) => self.target(target),
            Kind::Buffer(Buffer {
                bytes: None,
                bytes_per_pixel: None,
                bytes_per_triangle: Some(size),
                extent: None,
                file: None,
                preparer: None,
                preparer_file: None,
            }) => {
                self.since(3, true, "bytes_per_triangle");
                self.within("bytes_per_triangle", &[*size], 1 << 16);
                self.require(
                    size.is_multiple_of(4),
                    "bytes_per_triangle",
                    "the size is no multiple of 4",
                    "round it up",
                );
            }
            Kind::Buffer(Buffer {
                bytes,
                bytes_per_pixel,
                bytes_per_triangle,
                extent,
                file,
                preparer,
                preparer_file,
            }) => {
                self.since(3, preparer.is_some(), "preparer");
                self.require(
                    preparer.as_ref().map_or(preparer_file.is_none(), |_| bytes.is_some() && file.is_none()),
                    "preparer",
                    "a preparer fills a buffer of fixed size, and only it takes a `preparer_file`",
                    "give `preparer` and `bytes`, and no `file`",
                );
                self.since(3, file.is_some(), "file");
                self.require(
                    file.is_none() || bytes.is_some(),
                    "file",
                    "only a buffer of fixed size can start from a file",
                    "give it `bytes`",
                );
                let is_per_pixel = *extent == Some(Extent::Named(ExtentName::RenderSize));
                let is_one = bytes.is_some() != bytes_per_pixel.is_some()
                    && bytes_per_triangle.is_none()
                    && bytes_per_pixel.is_some() == is_per_pixel
                    && (is_per_pixel || extent.is_none());
                self.require(
                    is_one,
                    "bytes",
                    "the buffer has no one size",
                    "give `bytes`, `bytes_per_triangle`, or `bytes_per_pixel` with the extent \"RenderSize\"",
                );
                let (field, size) =
                    (if is_per_pixel { "bytes_per_pixel" } else { "bytes" }, bytes.or(*bytes_per_pixel).unwrap_or(16));
                self.within(field, &[size], if self.version < 3 { 256 << 20 } else { u32::MAX });
                self.require(size.is_multiple_of(16), field, "the size is no multiple of 16", "round it up");
            }
            Kind::StructuredBuffer(StructuredBuffer { stride, count }) => {
                self.within("stride", &[*stride], 1 << 16);
                self.require(stride.is_multiple_of(4), "stride", "the stride is no multiple of 4", "round it up");
                self.require(*count != Count::Fixed(0), "count", "the buffer is empty", "give a count above zero");
            }
            Kind::OutputSize(size) => self.extent(&size.extent, &[ExtentName::Viewport], false),
            Kind::RenderSize(RenderSize { extent, scale }) => {
                self.extent(extent, &[ExtentName::OutputSize, ExtentName::Texture], true);
                let is_scaled = *extent == Extent::Named(ExtentName::OutputSize);
                self.require(
                    scale.is_some() == is_scaled,
                    "scale",
                    "a scale goes with the extent \"OutputSize\", and no other",
                    "add it or remove it",
                );
                scale.inspect(|scale| self.within("scale", scale, MAX_SIDE));
            }
            Kind::Raster(raster) => {
                self.since(3, raster.material == Family::DefaultAll, "material");
                let has_color = raster.mode == Mode::ColorAndDepth;
                let fits = raster.color_load.is_some() == has_color && raster.color_store.is_some() == has_color;
                self.require(
                    fits,
                    "color_load",
                    "color_load and color_store go with ColorAndDepth, and no other mode",
                    "add both or remove both",
                );
            }
            Kind::Accumulate(accumulate) => self.within("samples", &[accumulate.samples], 4096),
            Kind::ToneMap(ToneMap { exposure, .. }) => {
                let is_in_range = exposure.as_f64().is_some_and(|exposure| (0.01..=64.0).contains(&exposure));
                self.require(
                    is_in_range,
                    "exposure",
                    &format!("the exposure is {exposure}"),
                    "use a factor from 0.01 to 64",
                );
            }
            _ => {}
        }
    }

    fn target(&mut self, target: &Target) {
        self.texture("type", target.r#type);
        self.format("format", target.format, target.r#type);
        self.extent(&target.extent, &[ExtentName::RenderSize], false);
        self.within("samples", &[target.samples], 1);
        self.since(3, target.history, "history");
        self.since(3, target.reverse_z, "reverse_z");
        self.require(
            !target.reverse_z || target.r#type == PortType::DepthTexture,
            "reverse_z",
            "only depth can be reversed",
            "remove the field",
        );
        self.require(
            !(target.history && target.initialized),
            "history",
            "a target cannot both keep and swap its contents",
            "turn off `initialized`",
        );
        self.faults.require(target.imported || !target.initialized, || {
            self.place.field("initialized").fault(
                RenderGraphInitialization,
                "only an imported target has earlier contents",
                "import it, or clear it in a pass",
            )
        });
        self.faults.require(
            !target.presentation || (target.imported && target.r#type == PortType::ColorTexture),
            || {
                self.place.field("presentation").fault(
                    RenderGraphCameraTarget,
                    "only an imported colour target can be presented",
                    "set `imported`, or turn off `presentation`",
                )
            },
        );
    }

    fn pipeline(&mut self, pipeline: &Pipeline) {
        let (ports, Pipeline { inputs, outputs, shaders, state, invocation, .. }) =
            (Limits::of(self.version).ports, pipeline);
        for (field, count, limit) in
            [("inputs", inputs.len(), ports), ("outputs", outputs.len(), ports), ("shaders", shaders.len(), 16)]
        {
            self.faults.take(self.place.field(field).limit(field, count, limit));
        }
        self.faults.identities(&self.place.at("inputs"), inputs.iter().map(|it| &it.id));
        self.faults.identities(&self.place.at("outputs"), outputs.iter().map(|it| &it.id));
        self.faults.identities(&self.place.at("shaders"), shaders.iter().map(|it| &it.id));
        self.since(3, inputs.iter().any(|input| input.element.is_some()), "inputs");
        self.since(
            3,
            invocation.when.is_some() || invocation.whole_image || invocation.visibility_queries_per_light > 0,
            "invocation",
        );
        self.since(3, invocation.material == Some(Family::DefaultAll), "invocation.material");
        let is_reserved = |id: &str| {
            ["_geometry", "_materials", "_lights"]
                .iter()
                .filter_map(|member| id.strip_suffix(member))
                .any(|scene| inputs.iter().any(|input| input.id == scene && input.r#type == PortType::Scene))
        };
        self.require(
            !inputs.iter().any(|input| is_reserved(&input.id)),
            "inputs",
            "an input has the id of a scene's member",
            "rename it",
        );
        for (index, output) in outputs.iter().enumerate() {
            self.format(&format!("outputs.{index}.format"), output.format, output.r#type);
        }
        state.samples.inspect(|samples| self.within("state.samples", &[*samples], 64));
        state.group_size.inspect(|size| self.within("state.group_size", size, 1024));
        if let Some(Dimensions::Fixed(size)) = invocation.dimensions {
            self.within("invocation.dimensions", &size, 1 << 24);
        }
        options::check_declarations(&pipeline.options, &self.place, self.faults);
        options::check_pipeline(pipeline, &self.place, self.faults);
    }
}
