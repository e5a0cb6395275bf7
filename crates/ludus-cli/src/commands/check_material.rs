//! `ludus check-material`.

use crate::flags::device::{DeviceName, open_renderer};
use crate::flags::inputs::{Guard, Inputs};
use crate::output::Outcome;
use clap::Args;
use ludus::{Error, ErrorCode, Image, MaterialCheck, MaterialId, Result, Scene, SceneBuilder};
use serde_json::json;
use std::path::PathBuf;

#[derive(Args)]
pub struct CheckMaterial {
    /// A .material.json file, or builtin:DEFINITION. With --material, a scene
    pub file: PathBuf,
    /// The name of one of the scene's materials
    #[arg(long, value_name = "NAME")]
    pub material: Option<String>,
    /// Draw its lobes into this image
    #[arg(short, long)]
    pub output: Option<PathBuf>,
    /// auto takes any adapter, and the CPU if there is none
    #[arg(long, default_value = "auto")]
    pub device: DeviceName,
    /// Use the adapter whose name or backend contains this text, or #N of `ludus adapters`
    #[arg(long, value_name = "NAME")]
    pub adapter: Option<String>,
    #[command(flatten)]
    pub guard: Guard,
}

fn find(flags: &CheckMaterial, inputs: &Inputs) -> Result<(Scene, MaterialId)> {
    let name = flags.file.to_string_lossy().to_lowercase();
    if flags.material.is_none() && (name.starts_with("builtin:") || name.ends_with(".material.json")) {
        let mut builder = SceneBuilder::new();
        return builder.load_material_from(inputs, &flags.file).map(|id| (builder.build(), id));
    }
    let scene = ludus::load_from(inputs, &flags.file)?.scene;
    let Some((id, _)) = scene.materials().filter(|it| Some(it.1) == flags.material.as_deref()).last() else {
        let names =
            Vec::from_iter(scene.materials().map(|it| it.1).filter(|it| !it.is_empty()).take(40)).join("\", \"");
        let message = flags
            .material
            .as_ref()
            .map_or("no material is named".into(), |it| format!("the scene has no material \"{it}\""));
        return Err(Error::new(
            ErrorCode::InvalidSettings,
            message,
            format!("give --material one such as \"{names}\""),
        ));
    };
    Ok((scene, id))
}

pub fn run(flags: &CheckMaterial) -> Result<Outcome> {
    flags.output.iter().try_for_each(Image::check_output)?;
    let (scene, id) = flags.guard.read(flags.output.as_slice(), |inputs| find(flags, inputs))?;
    let has_adapter = matches!(flags.device, DeviceName::Auto) && !ludus::adapters().is_empty();
    let renderer =
        open_renderer(if has_adapter { DeviceName::Gpu } else { flags.device }, flags.adapter.as_ref(), true)?;
    let MaterialCheck { failures, albedo, asymmetry, deviate, unsampled_albedo, twin_error, picture, .. } =
        renderer.check_material(&scene, id)?;
    flags.output.iter().try_for_each(|path| picture.save(path))?;
    let unsampled = (unsampled_albedo > 1e-3)
        .then(|| format!("the density is zero where it scatters {unsampled_albedo:.3} of the light"));
    let findings = [
        ("energy", Some(format!("it scatters at most {albedo:.3} of the light")), ""),
        (
            "reciprocity",
            asymmetry.map(|it| format!("exchanging view and light changes it by at most {:.2}%", 100.0 * it)),
            "a layer's value is a random estimate",
        ),
        (
            "sampling",
            unsampled.or(deviate.map(|it| {
                format!("its samples against its density give the chi-square deviate {it:.1}, which fails from 4")
            })),
            "it has a layer, or its lobes are too narrow to integrate; try it rougher",
        ),
    ];
    let lines = findings.map(|(test, finding, reason)| match finding {
        Some(finding) => format!("{test} {}: {finding}", if failures.contains(&test) { "FAILS" } else { "passes" }),
        None => format!("{test} is not judged: {reason}"),
    });
    let record = json!({
        "passes": failures.is_empty(), "failures": failures, "albedo": albedo, "asymmetry": asymmetry, "deviate": deviate,
        "unsampled_albedo": unsampled_albedo, "twin_error": twin_error,
    });
    Ok(Outcome { has_failed: !failures.is_empty(), ..Outcome::new("check_material", record, lines.join("\n")) })
}
