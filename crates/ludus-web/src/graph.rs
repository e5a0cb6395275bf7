//! Render graphs as plain data, so that a script edits one by copying it.

use crate::scene::Files;
use crate::screen::Screen;
use crate::values::{Outcome, from_js, to_js};
use ludus::{Error, ErrorCode, Source};
use ludus_graph::document::{Format, Kind};
use ludus_graph::package::files::{self, Texts};
use ludus_graph::package::{Choices, Package, runtime_file, scaffold};
use ludus_neural::model::Model;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use wasm_bindgen::prelude::{JsValue, wasm_bindgen};

/// Twin of `Graph` in `graph.ts`.
#[derive(Serialize, Deserialize)]
pub struct Graph {
    manifest: String,
    files: Texts,
    configuration: Option<String>,
    values: Map<String, Value>,
}

impl Graph {
    fn of(package: Package) -> Self {
        let Choices { configuration, values } = package.choices;
        let values =
            values.into_iter().map(|(name, text)| (name, ludus_graph::document::json::loosely(&text))).collect();
        Self { manifest: package.manifest_name, files: package.texts, configuration, values }
    }

    fn package(self) -> ludus::Result<Package> {
        let text = |value: Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
        let values = self.values.into_iter().map(|(name, value)| (name, text(value))).collect();
        let choices = Choices { configuration: self.configuration, values };
        Package::load(&mut files::Files::in_memory(self.files), &self.manifest, &choices)
    }

    /// With its shaders checked. `model` has the files of Ludus's own Light Transformer, if the graph needs them.
    pub fn compile(self, screen: &Screen, model: &Files) -> ludus::Result<ludus::Graph> {
        let package = self.package()?;
        package.check()?;
        // In WebGL 2, `textureLoad` gives zero for every texel of a depth texture.
        let mut reads = package.plan.operations.iter().flat_map(|it| &it.reads);
        if reads.any(|it| package.plan.resources[it.resource].format == Format::Depth32Float) {
            screen.require_webgpu("a graph with a pass that reads depth")?;
        }
        let read = |name: &str| {
            let message = |error| format!("cannot read \"model/{name}\": {error}");
            model.read(name.as_ref()).map_err(|it| Error::new(ErrorCode::Io, message(it), "serve the whole site"))
        };
        let model = read("model.json").and_then(|it| Model::read("model.json", &String::from_utf8_lossy(&it), read));
        Ok(ludus::internal::graph_with_model(package.into(), model))
    }
}

#[wasm_bindgen]
pub fn templates() -> JsValue {
    to_js(&Vec::from_iter(scaffold::summaries().map(|(name, summary)| json!({"name": name, "summary": summary}))))
}

/// With the files of every configuration, where a package has only those that it read.
#[wasm_bindgen]
pub fn template(name: &str) -> Outcome<JsValue> {
    let graph = Graph::of(Package::template(name, &Choices::default())?);
    Ok(to_js(&Graph { files: scaffold::template(name)?, ..graph }))
}

#[wasm_bindgen(js_name = readGraph)]
pub fn read_graph(bytes: &[u8], name: &str) -> Outcome<JsValue> {
    Ok(to_js(&Graph::of(runtime_file::decode(bytes, name, &Choices::default())?)))
}

#[wasm_bindgen(js_name = writeGraph)]
pub fn write_graph(graph: &JsValue) -> Outcome<Vec<u8>> {
    Ok(runtime_file::encode(&from_js::<Graph>(graph, "the graph")?.package()?))
}

/// Twin of `GraphInfo` in `graph.ts`.
#[wasm_bindgen(js_name = describeGraph)]
pub fn describe_graph(graph: &JsValue) -> Outcome<JsValue> {
    let graph = from_js::<Graph>(graph, "the graph")?;
    let (chosen, package) = (graph.values.clone(), graph.package()?);
    let scope = package.library.root_scope(Some(&package.plan.configuration))?;
    let settings = package.manifest.settings.iter().map(|it| {
        let range = it.minimum.as_ref().zip(it.maximum.as_ref());
        json!({"id": it.id, "label": it.label, "value": it.value, "range": range, "choices": null})
    });
    let options = scope.configuration.options.iter().map(|it| {
        let value = chosen.get(&it.id).unwrap_or(&it.default);
        json!({"id": it.id, "label": it.label, "value": value, "range": null, "choices": it.values})
    });
    Ok(to_js(&json!({
        "configurations": Vec::from_iter(package.library.root_asset().configurations.iter().map(|it| &it.id)),
        "settings": Vec::from_iter(settings.chain(options)),
        "exampleScene": package.manifest.example_scene,
    })))
}

#[wasm_bindgen(js_name = needsModel)]
pub fn needs_model(graph: &JsValue) -> Outcome<bool> {
    let package = from_js::<Graph>(graph, "the graph")?.package()?;
    let mut nodes = package.library.scopes().flat_map(|scope| &scope.configuration.nodes);
    Ok(nodes.any(|node| matches!(&node.kind, Kind::Buffer(it) if it.preparer.is_some() && it.preparer_file.is_none())))
}

#[wasm_bindgen(js_name = needsDenoiser)]
pub fn needs_denoiser(graph: &JsValue) -> Outcome<bool> {
    let package = from_js::<Graph>(graph, "the graph")?.package()?;
    Ok(package.plan.denoises())
}
