//! `ludus render`.

use crate::arguments::{self, DeviceName};
use crate::output::{Outcome, notes_json, tell};
use crate::staging;
use indicatif::{ProgressBar, ProgressStyle};
use ludus::{Device, Error, ErrorCode, Image, Note, Render, Renderer, Result};
use serde_json::json;
use std::time::{Duration, Instant};

const PROGRESS_STEPS: u64 = 10_000;

pub fn run(flags: &arguments::Render) -> Result<Outcome> {
    Image::check_output(&flags.output)?;
    let start = Instant::now();
    let mut import = staging::load(&flags.file)?;
    let load_time = start.elapsed();
    let renderer = Renderer::new(device(flags)?)?;
    let adapter = renderer.adapter();
    staging::apply_flags(&mut import, flags, adapter.as_ref().is_some_and(|adapter| adapter.is_hardware))?;
    let was_unlit = staging::light(&mut import, flags)?;
    let (settings, mut notes) = (import.settings, import.notes);
    notes.iter().for_each(tell);

    let device_name =
        adapter.as_ref().map_or("cpu".into(), |adapter| format!("gpu: {} ({})", adapter.name, adapter.backend));
    let reason =
        if adapter.is_none() && matches!(flags.device, DeviceName::Auto) { ": there is no hardware GPU" } else { "" };
    tell(format_args!("rendering {}x{} on the {device_name}{reason}", settings.width, settings.height));
    let mut render = renderer.start(&import.scene, &settings)?;
    notes.extend(render.notes().into_iter().inspect(|note| tell(note)));

    let start = Instant::now();
    advance_to_end(&mut render, flags.seconds)?;
    let image = render.image()?;
    let render_time = start.elapsed().as_secs_f64();
    let is_png = flags.output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
    let exposure =
        flags.exposure.unwrap_or_else(|| if was_unlit && is_png { staging::brightening(&image) } else { 0.0 });
    if exposure != 0.0 && flags.exposure.is_none() {
        notes.push(Note::new(format!("little of the environment gets in, so --exposure {exposure} is used")));
        notes.last().inspect(|note| tell(note));
    }
    image.with_exposure(exposure).save(&flags.output)?;

    let (progress, statistics) = (render.progress(), render.statistics());
    let json = json!({
        "device": device_name,
        "paths": progress.paths,
        "seconds": {
            "load": load_time.as_secs_f64(),
            "prepare": statistics.prepare_time.as_secs_f64(),
            "compile": statistics.compile_time.as_secs_f64(),
            "render": render_time,
        },
        "notes": notes_json(&notes),
        "size": [settings.width, settings.height],
        "spp": progress.samples,
        "stored_triangles": statistics.stored_triangles,
        "gpu_bytes": { "geometry": statistics.gpu_geometry_bytes, "textures": statistics.gpu_texture_bytes },
    });
    let (output, speed) = (flags.output.display(), progress.paths as f64 / render_time / 1e6);
    let text = format!(
        "wrote {output}: {} samples a pixel in {render_time:.2} s, {speed:.1} million paths a second",
        progress.samples
    );
    Ok(Outcome { name: "render", json, text })
}

fn device(flags: &arguments::Render) -> Result<Device> {
    match (flags.device, &flags.adapter) {
        (DeviceName::Cpu, Some(_)) => Err(Error::new(
            ErrorCode::InvalidSettings,
            "--device cpu uses no adapter",
            "leave out --adapter, or --device",
        )),
        (_, Some(name)) => Ok(Device::Named(name.clone())),
        (DeviceName::Auto, None) => Ok(Device::Auto),
        (DeviceName::Gpu, None) => Ok(Device::Gpu),
        (DeviceName::Cpu, None) => Ok(Device::Cpu),
    }
}

/// Renders under a progress bar until the last sample, or until the time is up.
fn advance_to_end(render: &mut Render, time_limit: Option<Duration>) -> Result<()> {
    let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%  {msg} samples  {eta} left");
    let bar = ProgressBar::new(PROGRESS_STEPS).with_style(style.expect("the template is valid"));
    let start = Instant::now();
    loop {
        let progress = render.advance()?;
        if progress.is_done() {
            return Ok(());
        }
        let time_used = time_limit.map_or(0.0, |limit| start.elapsed().div_duration_f64(limit));
        if time_used >= 1.0 {
            render.set_samples(progress.samples);
        }
        bar.set_message(progress.samples.to_string());
        bar.set_position(
            (time_used.max(progress.paths as f64 / progress.total_paths as f64) * PROGRESS_STEPS as f64) as u64,
        );
    }
}
