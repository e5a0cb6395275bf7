//! The commands that only look: `info`, `adapters` and `compare`.

use crate::arguments::{Compare, SceneFile};
use crate::output::{Outcome, notes_json, tell};
use crate::staging;
use ludus::{Image, Result};
use serde_json::json;

pub fn info(file: &SceneFile) -> Result<Outcome> {
    let import = staging::load(file, &[])?;
    import.notes.iter().for_each(tell);
    let (info, settings) = (import.scene.info(), &import.settings);
    let cameras: Vec<String> = import.scene.cameras().map(|(_, camera)| camera.name().into()).collect();
    let rows = [
        ("triangles", info.triangles.to_string()),
        ("instances", format!("{} of {} meshes", info.instances, info.meshes)),
        ("materials", format!("{} with {} textures", info.materials, info.textures)),
        (
            "lights",
            if info.luminaires == 0 {
                info.lights.to_string()
            } else {
                format!("{}; luminaires: {}", info.lights, info.luminaires)
            },
        ),
        ("cameras", if cameras.is_empty() { "none".into() } else { cameras.join(", ") }),
        ("bounds", info.bounds.map_or("none".into(), |[min, max]| format!("{min:?} to {max:?}"))),
        (
            "settings",
            match import.has_settings {
                true => format!(
                    "{}x{}, {} samples, depth {}",
                    settings.width, settings.height, settings.samples, settings.depth
                ),
                false => "none".into(),
            },
        ),
    ];
    let json = json!({
        "triangles": info.triangles,
        "instances": info.instances,
        "materials": info.materials,
        "lights": info.lights,
        "notes": notes_json(&import.notes),
        "zero_area_triangles": info.zero_area_triangles,
        "luminaires": info.luminaires,
        "meshes": info.meshes,
        "textures": info.textures,
        "cameras": cameras,
        "bounds": info.bounds,
        "settings": import.has_settings.then(|| json!({ "size": [settings.width, settings.height], "spp": settings.samples, "depth": settings.depth })),
    });
    Ok(Outcome { has_failed: false, name: "info", json, text: table(&rows) })
}

pub fn adapters() -> Outcome {
    let (mut lines, mut json) = (Vec::new(), Vec::new());
    for ludus::Adapter { name, backend, driver, is_hardware, has_ray_queries, .. } in ludus::adapters() {
        let kind = if is_hardware { "hardware" } else { "software" };
        lines.push(format!(
            "#{} {name} ({backend}): {kind}, {driver}{}",
            lines.len(),
            if has_ray_queries { ", ray queries" } else { "" }
        ));
        json.push(json!({ "name": name, "backend": backend, "driver": driver, "hardware": is_hardware, "ray_queries": has_ray_queries }));
    }
    if lines.is_empty() {
        lines.push("There is no graphics adapter. Ludus renders on the CPU.".into());
    }
    Outcome { has_failed: false, name: "adapters", json: json.into(), text: lines.join("\n") }
}

pub fn compare(arguments: &Compare) -> Result<Outcome> {
    let (mut notes, outputs) = (Vec::new(), arguments.output.as_slice());
    let mut open = |path| arguments.limits.read(outputs, |inputs| Image::open_noting(inputs, path, &mut notes));
    let (image, reference) = (open(&arguments.image)?, open(&arguments.reference)?);
    notes.iter().for_each(tell);
    let result = image.compare(&reference)?;
    if let Some(output) = &arguments.output {
        image.difference(&reference)?.save(output)?;
    }
    let figures = [
        ("mean ratio", "mean_ratio", result.mean_ratio),
        ("RMSE", "rmse", result.rmse),
        ("relative MSE", "relative_mse", result.relative_mse),
        ("MAPE", "mape", result.mape),
        ("FLIP", "flip", image.flip(&reference)?),
    ];
    let text = table(&figures.map(|(label, _, value)| (label, format!("{:?}", value as f32))));
    Ok(Outcome {
        has_failed: false,
        name: "compare",
        json: figures.into_iter().map(|(_, key, value)| (key, value)).collect(),
        text,
    })
}

fn table(rows: &[(&str, String)]) -> String {
    rows.iter().map(|(label, value)| format!("{label:<14}{value}")).collect::<Vec<_>>().join("\n")
}
