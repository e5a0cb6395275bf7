//! Migrates uniform values from one build's schemas to another's, and Raster nodes to pipelines. Nothing here writes a
//! file.

use crate::check;
use crate::check::manifest as manifest_check;
use crate::codegen::interface::Interface;
use crate::document::files::read_one;
use crate::document::manifest::{ColorFormat, Field, Manifest};
use crate::document::place::{Faults, Place};
use crate::document::{Asset, Format, Kind, PortType, Shader, Stage, json};
use ludus_core::ErrorCode::{RenderGraphConfiguration, RenderGraphSchema};
use ludus_core::Result;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// Numbers by schema and field.
pub type Values = BTreeMap<String, BTreeMap<String, Value>>;

pub fn schema_diff(old: &Manifest, new: &Manifest) -> Value {
    let fields = |manifest: &Manifest| -> BTreeMap<(String, String), (Field, Option<usize>)> {
        let interface = Interface::new(manifest);
        let each = manifest
            .schemas
            .iter()
            .flat_map(|schema| schema.fields.iter().enumerate().map(move |(index, field)| (schema, index, field)));
        let offset = |schema: &str, index: usize| {
            interface.block(schema).map(|block| interface.blocks[block].members[index].offset)
        };
        each.map(|(it, index, field)| {
            ((it.id.clone(), field.id.clone()), (Field { default: None, ..field.clone() }, offset(&it.id, index)))
        })
        .collect()
    };
    let (before, after) = (fields(old), fields(new));
    let changes = BTreeSet::from_iter(before.keys().chain(after.keys())).into_iter().filter_map(|key| {
        let change = match (before.get(key), after.get(key)) {
            (None, _) => "Added",
            (_, None) => "Removed",
            (Some(was), Some(is)) if was.0.r#type != is.0.r#type => "TypeChanged",
            (Some(was), Some(is)) => (was != is).then_some("LayoutChanged")?,
        };
        let [from, to] = [&before, &after].map(|it| it.get(key).map(|(field, _)| field.r#type));
        Some(json!({ "schema": key.0, "field": key.1, "change": change, "from": from, "to": to }))
    });
    let bindings =
        |manifest: &Manifest, id: &str| manifest.find_program(id).map(|it| manifest.programs[it].bindings.clone());
    let programs = BTreeSet::from_iter(old.programs.iter().chain(&new.programs).map(|it| &it.id)).into_iter();
    let rebound = programs.filter(|id| bindings(old, id).unwrap_or_default() != bindings(new, id).unwrap_or_default());
    let verdict =
        if Interface::new(old).identity == Interface::new(new).identity { "Compatible" } else { "RestartRequired" };
    json!({ "cpu_interface": verdict, "changes": Vec::from_iter(changes), "rebound_programs": Vec::from_iter(rebound) })
}

pub fn read_values(path: &Path) -> Result<Values> {
    let ((name, text), mut faults) = (read_one(path)?, Faults::default());
    let values = json::typed(&Place::file(&name, &text), &json::parse(&name, &text)?, &mut faults);
    faults.finish().map(|()| values.unwrap_or_default())
}

/// A value stays if its field keeps its id and its type. Any other field needs a default, or nothing is migrated.
pub fn migrate_values(old: &Interface, new: &Interface, values: &Values, defaults: &Values) -> Result<Value> {
    let (mut migrated, mut kept, mut defaulted, mut missing) = (Values::new(), Vec::new(), Vec::new(), Vec::new());
    for (schema, member) in
        new.blocks.iter().flat_map(|block| block.members.iter().map(|member| (&block.schema, member)))
    {
        let (name, count) = (format!("{schema}.{}", member.id), member.r#type.count());
        let is_same = old.block(schema).is_some_and(|block| {
            old.blocks[block].members.iter().any(|it| it.id == member.id && it.r#type == member.r#type)
        });
        let [own, default] = [values, defaults].map(|it| it.get(schema)?.get(&member.id));
        let (Some(value), list) =
            own.filter(|_| is_same).map_or((default, &mut defaulted), |own| (Some(own), &mut kept))
        else {
            missing.push(name);
            continue;
        };
        let numbers = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        if numbers.len() != count || !numbers.iter().all(|it| it.as_f64().is_some_and(|it| (it as f32).is_finite())) {
            let fault = Place::default().fault(
                RenderGraphSchema,
                format_args!("the value of {name} is no {}", member.r#type),
                "correct it",
            );
            return Err(fault.values(format_args!("{count} finite numbers"), value).into());
        }
        migrated.entry(schema.clone()).or_default().insert(member.id.clone(), value.clone());
        list.push(name);
    }
    let given = values.iter().flat_map(|(schema, fields)| fields.keys().map(move |field| format!("{schema}.{field}")));
    let dropped = Vec::from_iter(given.filter(|name| !kept.contains(name)));
    let (status, values) = if missing.is_empty() { ("Migrated", Some(migrated)) } else { ("Rejected", None) };
    Ok(
        json!({ "status": status, "values": values, "kept": kept, "defaulted": defaulted, "dropped": dropped, "missing_defaults": missing }),
    )
}

/// The graph, with a GraphicsPipeline for each Raster node.
pub fn migrate_pipelines(graph: &Path, manifest: &Path) -> Result<Asset> {
    let ((name, text), (manifest_name, manifest_text)) = (read_one(graph)?, read_one(manifest)?);
    let (mut asset, manifest) =
        (check::read_asset(&name, &text)?, manifest_check::read_manifest(&manifest_name, &manifest_text)?);
    for (index, configuration) in asset.configurations.iter_mut().enumerate() {
        for (number, node) in configuration.nodes.iter_mut().enumerate() {
            let Kind::Raster(raster) = &node.kind else { continue };
            let (id, mut pipeline) = (raster.material.technique(raster.mode), raster.as_pipeline());
            let technique =
                manifest.techniques.iter().find(|it| it.id == id && it.recipes.len() == 1).ok_or_else(|| {
                    let place =
                        Place::file(&name, &text).configuration(index, &configuration.id).node(number, &node.id);
                    place.fault(
                        RenderGraphConfiguration,
                        format_args!("{manifest_name} has no technique {id} with just one recipe"),
                        "leave it one recipe",
                    )
                })?;
            let shader = |stage: Stage, program: &Option<String>| Shader {
                id: stage.to_string(),
                stage,
                program: program.clone().unwrap_or_default(),
            };
            pipeline.shaders =
                vec![shader(Stage::Vertex, &technique.vertex), shader(Stage::Fragment, &technique.fragment)];
            pipeline.state = technique.recipes[0].state();
            if let Some(ColorFormat::Some(format)) = technique.recipes[0].color {
                pipeline
                    .outputs
                    .iter_mut()
                    .filter(|it| it.r#type == PortType::ColorTexture)
                    .for_each(|it| it.format = format);
                asset.version = asset.version.max(if format == Format::RGBA8Unorm { 2 } else { 3 });
            }
            (asset.version, node.kind) = (asset.version.max(2), Kind::GraphicsPipeline(pipeline));
        }
    }
    Ok(asset)
}
