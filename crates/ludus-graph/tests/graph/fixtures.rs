use ludus_core::Result;
use ludus_graph::check::library::Library;
use ludus_graph::document::json::canonical;
use ludus_graph::lower::plan::Plan;
use ludus_graph::package::files::{Files, Texts};
use ludus_graph::package::scaffold::{Starter, new_graph};
use ludus_graph::package::{Choices, Package};
use serde_json::{Value, json};
use tempfile::TempDir;

pub const MAIN: &str = "main.lurender.json";
pub const MANIFEST: &str = "main.lushader.json";

pub fn target(id: &str, kind: &str) -> Value {
    let format = if kind == "Color" { "RGBA8Unorm" } else { "Depth32Float" };
    json!({"id": id, "kind": "Target", "type": format!("{kind}Texture"), "format": format, "extent": [64, 48], "samples": 1,
        "imported": false, "initialized": false, "presentation": false})
}

pub fn raster(id: &str, load: &str) -> Value {
    json!({"id": id, "kind": "Raster", "mode": "ColorAndDepth", "vertex_layout": "RendererStatic", "material": "DefaultOpaque",
        "depth_load": "Clear", "depth_store": "Store", "color_load": load, "color_store": "Store"})
}

/// A document with one configuration, which tests change.
#[derive(Clone)]
pub struct Draft(pub Value);

impl Draft {
    /// Version 1: a camera draws into `color` and `depth`, and the colour is exported.
    pub fn simple() -> Self {
        let nodes = json!([{"id": "scene", "kind": "Scene"},
            {"id": "camera", "kind": "Camera", "active": true, "role": "Offscreen", "target_type": "ColorTexture"},
            target("color", "Color"), target("depth", "Depth"), raster("draw", "Clear"), {"id": "export", "kind": "Export", "type": "ColorTexture"}]);
        Self(json!({"version": 1, "id": "Root", "default": "Main", "configurations": [{"id": "Main", "inputs": [], "outputs": [], "nodes": nodes, "edges": []}]}))
            .wire("color.texture>camera.target scene.scene>draw.scene camera.view>draw.view color.texture>draw.color depth.texture>draw.depth draw.color>export.texture")
    }

    pub fn list(&mut self, key: &str) -> &mut Vec<Value> {
        self.0["configurations"][0][key].as_array_mut().unwrap()
    }

    pub fn add(mut self, node: Value) -> Self {
        self.list("nodes").push(node);
        self
    }

    /// Edges as `FROM>TO`. Each takes the place of any into the same input, and with no FROM only removes that.
    pub fn wire(mut self, edges: &str) -> Self {
        for (from, to) in edges.split_whitespace().map(|edge| edge.split_once('>').unwrap()) {
            self.list("edges").retain(|edge| edge["to"] != to);
            self.list("edges").extend((!from.is_empty()).then(|| json!({"from": from, "to": to})));
        }
        self
    }

    pub fn set(mut self, node: &str, field: &str, value: impl Into<Value>) -> Self {
        self.list("nodes").iter_mut().find(|it| it["id"] == node).unwrap()[field] = value.into();
        self
    }

    pub fn replace(mut self, node: Value) -> Self {
        self.list("nodes").retain(|it| it["id"] != node["id"]);
        self.add(node)
    }

    pub fn top(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.0[field] = value.into();
        self
    }

    pub fn text(&self) -> String {
        canonical(&self.0)
    }

    pub fn plan(&self) -> Result<Plan> {
        plan(&[(MAIN, &self.text())])
    }
}

pub fn plan(files: &[(&str, &str)]) -> Result<Plan> {
    let texts = files.iter().map(|&(name, text)| (name.into(), text.into())).collect();
    Library::load(&mut Files::in_memory(texts), MAIN)?.plan(None, &Default::default())
}

pub fn graphics(id: &str, fragment: &str) -> Value {
    json!({"id": id, "kind": "GraphicsPipeline",
        "inputs": [{"id": "scene", "type": "Scene", "required": true}, {"id": "view", "type": "View", "required": true},
            {"id": "color", "type": "ColorTexture", "required": true}, {"id": "depth", "type": "DepthTexture", "required": true}],
        "outputs": [{"id": "color", "type": "ColorTexture", "target": "color", "format": "RGBA8Unorm", "load": "Clear", "store": "Store"},
            {"id": "depth", "type": "DepthTexture", "target": "depth", "format": "Depth32Float", "load": "Clear", "store": "Store"}],
        "shaders": [{"id": "vertex", "stage": "vertex", "program": "Vertex"}, {"id": "pixel", "stage": "fragment", "program": fragment}],
        "state": {"topology": "TriangleList", "cull": "None", "front": "CounterClockwise", "depth_write": true, "blend": "Opaque", "samples": 1},
        "invocation": {"mode": "ColorAndDepth", "vertex_layout": "RendererStatic", "material": "DefaultOpaque", "scene": "scene", "view": "view"}})
}

/// A folder with the unlit starter in `graph`.
pub fn starter() -> TempDir {
    let folder = TempDir::new().unwrap();
    new_graph(&folder.path().join("graph"), "raster", None, &Starter { is_static: true, profiles: Vec::new() })
        .unwrap();
    folder
}

pub fn starter_texts() -> Texts {
    ludus_graph::package::open::open(&starter().path().join("graph"), None, &Choices::default()).0.unwrap().texts
}

pub fn edited(mut texts: Texts, file: &str, from: &str, to: &str) -> Texts {
    assert!(texts[file].contains(from), "{file} has no {from}");
    texts.insert(file.into(), texts[file].replacen(from, to, 1).into());
    texts
}

pub fn checked(texts: Texts) -> Result<Package> {
    let package = Package::load(&mut Files::in_memory(texts), MANIFEST, &Choices::default())?;
    package.check().map(|()| package)
}
