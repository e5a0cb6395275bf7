//! `--debug-pixel`: one pixel's paths, as text and as JSON.

use super::arguments;
use ludus::{PathStep, RayEvent, RayPaths, Render, Renderer, Result, Scene, Settings, StepValue};
use serde_json::{Map, Value, json};
use std::fmt::Write;

const DEFAULT_PATHS: u32 = 4;

pub fn describe(render: &Render, pixel: [u32; 2], flags: &arguments::Render) -> Result<(String, Value)> {
    let (mut text, mut paths) = (String::new(), Vec::new());
    for sample in flags.samples.clone().unwrap_or(0..flags.spp.unwrap_or(DEFAULT_PATHS)) {
        let steps = render.log_path(pixel, sample)?;
        let _ = writeln!(text, "pixel {},{} sample {sample}", pixel[0], pixel[1]);
        let mut vertex = 0;
        for PathStep { kind, values, .. } in &steps {
            let is_vertex = matches!(*kind, "hit" | "miss");
            vertex += u32::from(is_vertex);
            let number = if is_vertex { vertex.to_string() } else { String::new() };
            let pairs: String = values.iter().map(|(name, value)| format!(" {name}={}", as_text(value))).collect();
            let _ = writeln!(text, "{}", format!("{number:>4} {kind:<8}{pairs}").trim_end());
        }
        paths.push(json!({ "sample": sample, "steps": steps.iter().map(step_as_json).collect::<Value>() }));
    }
    Ok((text.trim_end().into(), json!({ "pixel": pixel, "paths": paths })))
}

/// Like [`describe`], for a graph's ray passes.
pub fn describe_rays(
    renderer: &Renderer,
    scene: &Scene,
    settings: &Settings,
    pixel: [u32; 2],
    flags: &arguments::Render,
) -> Result<(String, Value)> {
    let mut settings = settings.clone();
    if flags.samples.is_none() && flags.spp.is_none() {
        settings.samples = DEFAULT_PATHS;
    }
    let paths = renderer.ray_paths(scene, &settings, pixel)?;
    Ok((rays_as_text(&paths), json!(paths)))
}

fn rays_as_text(paths: &RayPaths) -> String {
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

/// Four significant digits.
fn rounded(number: &f32) -> String {
    let nearest: f32 = format!("{number:.3e}").parse().unwrap_or(*number);
    format!("{:?}", nearest + 0.0).trim_end_matches(".0").into()
}

fn as_text(value: &StepValue) -> String {
    match value {
        StepValue::Number(number) => rounded(number),
        StepValue::Vector(numbers) => format!("({})", numbers.iter().map(rounded).collect::<Vec<_>>().join(", ")),
        other => as_json(other).to_string(),
    }
}

fn as_json(value: &StepValue) -> Value {
    match value {
        StepValue::Integer(number) => json!(number),
        StepValue::Number(number) => json!(number),
        StepValue::Vector(numbers) => json!(numbers),
        StepValue::Flag(flag) => json!(flag),
        StepValue::Text(text) => json!(text),
        _ => Value::Null,
    }
}

fn step_as_json(step: &PathStep) -> Value {
    let values = step.values.iter().map(|(name, value)| (name.to_string(), as_json(value)));
    Map::from_iter([("kind".into(), step.kind.into())].into_iter().chain(values)).into()
}
