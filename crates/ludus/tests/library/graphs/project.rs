//! A graph's folder that a test edits, and a view that draws it.

use crate::raster::host::{HOST, Picture, SIDE};
use ludus::embed::wgpu::TextureFormat;
use ludus::embed::{GraphView, Stage, Texels, Viewport};
use ludus::{Camera, Graph, GraphOptions, GraphSettings, Result};
use ludus_graph::package::scaffold::{Starter, new_graph};
use serde_json::{Value, json};
use std::path::PathBuf;

pub const GRAPH: &str = "main.lurender.json";
pub const MANIFEST: &str = "main.lushader.json";
pub const COLOR: &str = "main_shaders/color.wgsl";

pub struct Project(tempfile::TempDir);

impl Project {
    pub fn lit() -> Self {
        Self::new(false)
    }

    /// Unlit and with no tone curve: each surface has its material's colour, times the uniform `Material`.
    pub fn flat() -> Self {
        let project = Self::new(true);
        project.write(COLOR, "fn color_main(in: RasterVarying) -> vec4f {\n    return vec4(material_color().xyz * material.tint * material.gain, 1.0);\n}");
        project.set("tonemap", "enabled", false);
        project
    }

    pub fn of_template(name: &str) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        new_graph(&project.path(), name, None, &Starter::default()).unwrap();
        project
    }

    fn new(is_static: bool) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        new_graph(&project.path(), "raster", None, &Starter { is_static, profiles: Vec::new() }).unwrap();
        project
    }

    pub fn path(&self) -> PathBuf {
        self.0.path().join("graph")
    }

    pub fn write(&self, file: &str, text: &str) {
        std::fs::write(self.path().join(file), text).unwrap();
    }

    pub fn edit(&self, file: &str, from: &str, to: &str) {
        let text = std::fs::read_to_string(self.path().join(file)).unwrap();
        assert!(text.contains(from), "{file} has no {from}");
        self.write(file, &text.replacen(from, to, 1));
    }

    pub fn change(&self, file: &str, change: impl FnOnce(&mut Value)) {
        let mut document = serde_json::from_slice(&std::fs::read(self.path().join(file)).unwrap()).unwrap();
        change(&mut document);
        self.write(file, &ludus_graph::document::json::canonical(&document));
    }

    pub fn list(&self, key: &str, change: impl FnOnce(&mut Vec<Value>)) {
        self.change(GRAPH, |graph| change(graph["configurations"][0][key].as_array_mut().unwrap()));
    }

    pub fn set(&self, node: &str, field: &str, value: impl Into<Value>) {
        self.list("nodes", |nodes| nodes.iter_mut().find(|it| it["id"] == node).unwrap()[field] = value.into());
    }

    pub fn add(&self, node: Value) {
        self.list("nodes", |nodes| nodes.push(node));
    }

    /// Edges as `FROM>TO`, each in place of any into the same input.
    pub fn wire(&self, edges: &str) {
        for (from, to) in edges.split_whitespace().map(|edge| edge.split_once('>').unwrap()) {
            self.list("edges", |edges| {
                edges.retain(|edge| edge["to"] != to);
                edges.push(json!({"from": from, "to": to}));
            });
        }
    }

    /// Of the view's size.
    pub fn target(&self, id: &str, format: &str) {
        self.add(json!({"id": id, "kind": "Target", "type": "ColorTexture", "format": format, "extent": "RenderSize", "samples": 1, "imported": false, "initialized": false, "presentation": false}));
        self.wire(&format!("outputSize.size>{id}.size"));
    }

    /// A full-screen or a compute pass, whose WGSL has the function `run`. It reads ports of these types, and clears
    /// and writes ports of these formats.
    pub fn pass(&self, id: &str, reads: &[(&str, &str)], writes: &[(&str, &str)], wgsl: &str) {
        let (is_compute, type_of) =
            (wgsl.contains("Thread"), |format: &str| if format == "Bytes" { "Buffer" } else { "ColorTexture" });
        let (kind, stage, input) = if is_compute {
            ("ComputePipeline", "compute", "Thread")
        } else {
            ("FullscreenPipeline", "fragment", "Pixel")
        };
        let ports = reads.iter().copied().chain(writes.iter().map(|&(id, format)| (id, type_of(format))));
        let inputs = Vec::from_iter(ports.map(|(id, kind)| json!({"id": id, "type": kind, "required": true})));
        let outputs = Vec::from_iter(writes.iter().map(|&(id, format)| json!({"id": id, "type": type_of(format), "target": id, "format": format, "load": "Clear", "store": "Store"})));
        self.add(json!({"id": id, "kind": kind, "inputs": inputs, "outputs": outputs, "shaders": [{"id": "main", "stage": stage, "program": id}]}));
        let output = if is_compute { "None" } else { ["Color", "Targets"][usize::from(writes.len() > 1)] };
        let program = json!({"id": id, "stage": stage, "source": format!("{id}.wgsl"), "function": "run", "input": input, "output": output, "bindings": []});
        self.change(MANIFEST, |manifest| manifest["programs"].as_array_mut().unwrap().push(program));
        self.write(&format!("{id}.wgsl"), wgsl);
    }

    pub fn open(&self) -> Result<Graph> {
        Graph::open(self.path(), &GraphOptions::default())
    }

    pub fn view(&self) -> GraphView {
        view(&self.open().unwrap(), |_| {})
    }
}

pub fn view(graph: &Graph, change: impl FnOnce(&mut GraphSettings)) -> GraphView {
    let mut settings = GraphSettings::default();
    change(&mut settings);
    HOST.context.graph_view(TextureFormat::Rgba16Float, graph, settings).unwrap()
}

pub fn try_draw(view: &mut GraphView, viewport: Viewport, stage: &Stage, cameras: &[Camera]) -> Result<Picture> {
    let target = HOST.target(SIDE, SIDE, TextureFormat::Rgba16Float);
    HOST.submit(|encoder| view.draw(encoder, Some(&target), viewport, stage, cameras)).map(|()| HOST.read(&target))
}

pub fn draw(view: &mut GraphView, stage: &Stage, camera: &Camera) -> Picture {
    try_draw(view, Viewport::new(SIDE, SIDE), stage, std::slice::from_ref(camera)).unwrap()
}

/// Draws a frame, and returns one of its textures.
pub fn read(view: &mut GraphView, name: &str, stage: &Stage, camera: &Camera) -> Texels {
    let mut pending = view.read(name).unwrap();
    HOST.submit(|encoder| view.draw(encoder, None, Viewport::new(SIDE, SIDE), stage, std::slice::from_ref(camera)))
        .unwrap();
    std::iter::repeat_with(|| pending.poll().unwrap()).flatten().next().unwrap()
}

pub fn at(texels: &Texels, x: u32, y: u32) -> [f32; 4] {
    texels.floats()[(y * texels.width + x) as usize]
}
