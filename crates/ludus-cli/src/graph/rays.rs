//! The subcommands for a graph's ray passes.

use super::arguments::{CaptureProfile, RayPathCapture};
use super::building::{check_package_name, load, note_tools};
use crate::arguments::SceneFile;
use crate::images::has_extension;
use crate::output::{Outcome, tell};
use crate::staging;
use ludus::{Graph, GraphOptions, GraphRender, RayEvent, RayPaths, Result};
use ludus_graph::document::json::canonical;
use ludus_graph::package::runtime_file;
use ludus_graph::write_file;
use serde_json::json;
use std::fmt::Write;
use std::path::Path;

pub fn api() -> Outcome {
    let text = ludus_graph::codegen::scene_api::reference();
    Outcome::new("api", json!({ "markdown": text }), text.trim_end().into())
}

/// Scripts give these packages endings of their own, so only a source's are refused.
fn write_package(path: &Path, bytes: &[u8]) -> Result<()> {
    if ["json", "wgsl"].iter().any(|it| has_extension(path, it)) {
        check_package_name(path)?;
    }
    write_file(path, bytes)
}

pub fn capture_profile(flags: &CaptureProfile) -> Result<Outcome> {
    note_tools(&flags.tools);
    let package = load(&flags.package).0?;
    package.check()?;
    let mut interfaces = package.manifest.techniques.iter().filter_map(|it| it.scene_interface.as_ref());
    let Some(budget) =
        interfaces.find_map(|it| it.capture_visibility_queries.filter(|budget| Some(*budget) != it.visibility_queries))
    else {
        return Ok(Outcome::new(
            "capture_profile",
            json!(null),
            "captures have no budget of their own, so the runtime package serves".into(),
        ));
    };
    tell("note: budgets are set as a graph runs, so any package of this graph captures alike, and no folder is built");
    write_package(&flags.output, &runtime_file::encode(&package))?;
    let path = flags.output.display().to_string();
    Ok(Outcome::new("capture_profile", json!({ "path": path, "visibility_queries": budget }), format!("wrote {path}")))
}

pub fn ray_path_capture(flags: &RayPathCapture) -> Result<Outcome> {
    note_tools(&flags.tools);
    let bytes = runtime_file::encode(&load(&flags.package).0?);
    let graph = Graph::from_bytes(&bytes, &GraphOptions::default())?;
    let scene = flags
        .scene
        .clone()
        .filter(|_| flags.output.is_none())
        .unwrap_or(graph.example_scene().unwrap_or("builtin:cornell-box").into());
    if let Some(path) = &flags.output {
        tell("note: any package of this graph can record its rays, so no folder is built");
        write_package(path, &bytes)?;
    }
    let mut import = staging::with_camera(&SceneFile::new(&scene, &flags.guard), &flags.lighting, (None, None), &[])?;
    let settings = &mut import.settings;
    [settings.width, settings.height] = flags.size.unwrap_or([settings.width, settings.height]);
    (settings.samples, settings.seed, settings.graph) = (flags.spp, flags.seed, Some(GraphRender::new(graph)));
    let renderer = flags.adapter.open()?;
    let pixel = flags.pixel.unwrap_or([settings.width / 2, settings.height / 2]);
    let record = json!(renderer.ray_paths(&import.scene, settings, pixel)?);
    Ok(Outcome::new("ray_path_capture", record.clone(), canonical(&record).trim_end().into()))
}

pub fn describe(paths: &RayPaths) -> String {
    let mut text = String::new();
    for it in &paths.invocations {
        let failure = it.failure.map(|reason| format!(", FAILED with reason {reason}")).unwrap_or_default();
        let truncation = if it.is_truncated { ", truncated" } else { "" };
        _ = writeln!(
            text,
            "pixel {},{} sample {} of {}: {:.4?}{failure}{truncation}",
            paths.pixel[0], paths.pixel[1], it.sample, it.pass, it.radiance
        );
        for event in &it.events {
            _ = match event {
                RayEvent::Ray { source, origin, direction, outcome, hit, .. } => {
                    let found = hit
                        .map(|it| format!(" instance {} triangle {} at {:.4}", it.instance, it.primitive, it.distance));
                    writeln!(
                        text,
                        "  {source:<10} from {origin:.4?} along {direction:.4?}: {outcome}{}",
                        found.unwrap_or_default()
                    )
                }
                RayEvent::Print { label, value, .. } => writeln!(text, "  print {label}: {value:?}"),
                _ => Ok(()),
            };
        }
    }
    text.trim_end().into()
}
