//! A plan as text, JSON or Graphviz. Ids hold only letters, digits, `_`, `-` and `/`, so none needs escaping.

use crate::check::library::Library;
use crate::document::json::{digest, to_value};
use crate::document::place::listed;
use crate::lower::plan::{Operation, Plan};
use serde_json::{Value, json};
use std::fmt::Write;

fn kind(operation: &Operation) -> String {
    let work = to_value(&operation.work);
    listed(["kind", "technique", "algorithm"].iter().filter_map(|key| work.get(key)?.as_str()))
}

fn sources(library: &Library) -> Value {
    library
        .files
        .iter()
        .map(|(name, file)| json!({ "source": name, "asset": file.asset.id, "sha256": digest(file.text.as_bytes()) }))
        .collect()
}

pub fn json(library: &Library, plan: &Plan) -> Value {
    let mut record = to_value(plan);
    record["semantic_digest"] = plan.digest().into();
    record["techniques"] = json!(plan.techniques());
    record["sources"] = sources(library);
    record["pending"] = json!(["ShaderCompilation", "DeviceCapabilities", "SceneCoverage"]);
    record
}

/// What a graph offers to those that import it.
pub fn interfaces(library: &Library) -> Value {
    let configurations = library.root_asset().configurations.iter();
    let configurations = configurations
        .map(|it| json!({ "id": it.id, "inputs": it.inputs, "outputs": it.outputs, "options": it.options }));
    json!({ "status": "InterfacesOnly", "asset": library.root_asset().id, "configurations": Vec::from_iter(configurations), "sources": sources(library) })
}

pub fn interfaces_text(library: &Library) -> String {
    library.root_asset().configurations.iter().fold("InterfacesOnly".into(), |text, it| {
        let inputs = listed(it.inputs.iter().map(|port| format!("{}: {}", port.id, port.r#type)));
        let outputs = listed(it.outputs.iter().map(|port| format!("{}: {}", port.id, port.r#type)));
        format!("{text}\n{}\n  inputs: {inputs}\n  outputs: {outputs}", it.id)
    })
}

pub fn text(plan: &Plan) -> String {
    let version = |resource: usize, version: u32| format!("{}@{version}", plan.resources[resource].id);
    let mut text =
        format!("{}, configuration {}\ndigest {}\n\nresources\n", plan.asset, plan.configuration, plan.digest());
    for resource in &plan.resources {
        _ = writeln!(
            text,
            "  {}: {}, {}{}",
            resource.id,
            resource.format,
            resource.size,
            if resource.history { ", with history" } else { "" }
        );
    }
    text += "\noperations\n";
    for (number, operation) in plan.operations.iter().enumerate() {
        let camera = operation.camera.map(|camera| format!(", seen by {}", plan.cameras[camera].id));
        _ = writeln!(text, "  {number}. {}: {}{}", operation.id, kind(operation), camera.unwrap_or_default());
        for read in &operation.reads {
            _ = writeln!(
                text,
                "       reads {}{}",
                version(
                    read.resource,
                    if read.previous { plan.resources[read.resource].version } else { read.version }
                ),
                if read.previous { " of the last frame" } else { "" }
            );
        }
        for write in &operation.writes {
            _ = writeln!(
                text,
                "       writes {} ({}, {})",
                version(write.resource, write.version),
                write.load,
                write.store
            );
        }
    }
    plan.roots.iter().fold(text + "\nresults", |text, root| {
        format!("{text}\n  {} {}: {}", root.kind, root.id, version(root.resource, root.version))
    })
}

pub fn graphviz(plan: &Plan) -> String {
    let version = |resource: usize, version: u32| format!("\"{}@{version}\"", plan.resources[resource].id);
    let mut text = format!("digraph \"{}\" {{\n  rankdir=LR;\n", plan.asset);
    for (number, operation) in plan.operations.iter().enumerate() {
        _ = writeln!(text, "  pass{number} [shape=box, label=\"{number}. {}\\n{}\"];", operation.id, kind(operation));
        for read in &operation.reads {
            let (from, style) =
                if read.previous { (plan.resources[read.resource].version, "dashed") } else { (read.version, "solid") };
            _ = writeln!(text, "  {} -> pass{number} [style={style}];", version(read.resource, from));
        }
        for write in &operation.writes {
            let [before, after] = [write.version - 1, write.version].map(|it| version(write.resource, it));
            _ = writeln!(text, "  {before} -> pass{number} [label={}];\n  pass{number} -> {after};", write.load);
        }
    }
    for (number, root) in plan.roots.iter().enumerate() {
        _ = writeln!(
            text,
            "  root{number} [shape=doubleoctagon, label=\"{} {}\"];\n  {} -> root{number};",
            root.kind,
            root.id,
            version(root.resource, root.version)
        );
    }
    text + "}"
}
