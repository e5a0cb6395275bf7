//! `ludus render`.

mod advancing;
pub mod arguments;
mod baked_light;
mod debug_pixel;
mod outputs;
mod settings;
mod signals;
mod times;

use crate::flags::device::{DeviceName, open_renderer_during};
use crate::output::{Outcome, notes_json, tell, tell_notes};
use advancing::{Saver, Stop, advance, resume};
use ludus::internal::defaults::{choose_size_and_samples, traces_in_graph};
use ludus::internal::{exposure, prepare_rays};
use ludus::{Error, ErrorCode, Import, Location, Note, Render, Renderer, Result};
use outputs::Outputs;
use serde_json::json;
use settings::apply_flags;
use std::time::Instant;
use times::{Times, timed};

/// `started` is when the program began.
pub fn run(flags: &arguments::Render, started: Instant) -> Result<Outcome> {
    flags.threads.into_iter().try_for_each(use_threads)?;
    let mut outputs = flags.output.as_ref().map(|path| Outputs::plan(path, flags)).transpose()?;
    let (paths, mut times) = (outputs.as_ref().map_or(&[][..], |it| &it.paths), Times::default());
    let (saver, checkpoint) = timed(&mut times.resume, || Saver::open(flags.checkpoint.as_deref(), paths))?;
    let (mut import, renderer) = load(flags, outputs.as_ref(), &mut times)?;
    let adapter = renderer.adapter();
    let on_hardware = adapter.as_ref().is_some_and(|adapter| adapter.is_hardware);
    choose_size_and_samples(&mut import, on_hardware);
    apply_flags(&mut import.settings, flags);
    let [width, height] = import.settings.image_size();
    let (scene, settings, mut notes) = (import.scene.clone(), import.settings.clone(), import.notes.clone());
    tell_notes(&notes);
    let mut note = |note: Note| {
        tell(&note);
        notes.push(note);
    };

    let device_name =
        adapter.as_ref().map_or("cpu".into(), |adapter| format!("gpu: {} ({})", adapter.name, adapter.backend));
    let reason = if !on_hardware && flags.adapter.is_none() && matches!(flags.device, DeviceName::Auto) {
        ", as no hardware GPU is found"
    } else {
        ""
    };
    tell(format_args!("rendering {width}x{height} on the {device_name}{reason}"));
    let mut render = renderer.start(&scene, &settings)?;
    if let Some((checkpoint, path)) = checkpoint.zip(flags.checkpoint.as_ref()) {
        timed(&mut times.resume, || resume(&mut render, checkpoint, settings.samples, flags, &mut note))
            .map_err(|error| error.at(Location::file(path)))?;
    }
    let (resumed_paths, mut stop) = (render.progress().paths, None);
    let first_notes = render.notes();
    first_notes.iter().cloned().for_each(&mut note);
    let (log, log_json) = flags
        .debug_pixel
        .map(|pixel| match settings.graph {
            Some(_) => debug_pixel::describe_rays(&renderer, &scene, &settings, pixel, flags),
            None => debug_pixel::describe(&render, pixel, flags),
        })
        .transpose()?
        .unzip();

    let (mut lines, mut exposure) = (Vec::from_iter(log), 0.0);
    if let Some(outputs) = &mut outputs {
        outputs.reserve_memory(&mut render, flags.checkpoint.is_some())?;
        if outputs.need_light() {
            let start = Instant::now();
            stop = advance(&mut render, settings.samples, flags, saver, &mut note)?;
            stop.iter().for_each(|stop| outputs.spare_older(stop, render.progress().samples, &mut note));
            render.develop(&outputs.aovs())?;
            times.render = start.elapsed();
            render.notes().into_iter().filter(|it| !first_notes.contains(it)).for_each(&mut note);
            if outputs.are_tone_mapped() {
                let image = render.image()?;
                exposure =
                    timed(&mut times.write, || exposure::for_render(flags.exposure, &image, &mut import, &mut note));
            }
        }
        if flags.exposure.is_some() && !outputs.are_tone_mapped() {
            note(Note::new("--exposure is not used: it brightens only the light in a PNG"));
        }
        timed(&mut times.write, || outputs.write(&render, exposure, &mut note))?;
        let is_traced = flags.is_traced() || traces_in_graph(&settings);
        let work = (render.progress().paths - resumed_paths, times.render.as_secs_f64());
        lines.push(summary(outputs, &render, work, is_traced));
    }
    let files = Vec::from_iter(outputs.iter().flat_map(|it| &it.paths).map(|path| path.display().to_string()));
    if let Some(Stop::Failure(error)) = stop {
        return Ok(Outcome::failure(&error, &files, lines.join("\n")));
    }

    let (progress, statistics) = (render.progress(), render.statistics());
    (times.prepare, times.compile) = (times.prepare + statistics.prepare_time, statistics.compile_time);
    let mut json = json!({
        "device": device_name,
        "paths": progress.paths - resumed_paths,
        "seconds": times.to_json(started),
        "notes": notes_json(&notes),
        "size": [width, height],
        "exposure": exposure,
        "spp": progress.samples,
        "partial": stop.is_some(),
        "stored_triangles": statistics.stored_triangles,
        "gpu_bytes": { "geometry": statistics.gpu_geometry_bytes, "textures": statistics.gpu_texture_bytes },
        "files": files,
    });
    if let Some((stage, frame)) = render.raster_report() {
        json["raster"] = json!({
            "visible": frame.visible,
            "culled": frame.culled,
            "draws": frame.draws,
            "triangles": frame.triangles,
            "shadow_faces": frame.shadow_faces,
            "lights": stage.lights,
            "unshadowed_lights": stage.unshadowed_lights,
            "emitter_polygons": stage.emitter_polygons,
            "emitter_groups": stage.emitter_groups,
            "baked_instances": stage.baked_instances,
            "bake_fallbacks": stage.bake_fallbacks,
        });
    }
    if let Some(graph) = &settings.graph {
        let passes =
            render.pass_times().into_iter().map(|(name, time)| json!({ "name": name, "seconds": time.as_secs_f64() }));
        json["graph"] = json!({ "exports": Vec::from_iter(graph.graph.exports()), "passes": Vec::from_iter(passes) });
    }
    if let Some(log) = log_json {
        json["debug_pixel"] = log;
    }
    // The process is about to end, and the system takes all of this back faster than it can be freed piece by piece.
    std::mem::forget((render, renderer, import, scene, settings));
    Ok(Outcome { has_failed: matches!(stop, Some(Stop::Signal)), name: "render", json, text: lines.join("\n") })
}

/// Reads the graph and the scene, and opens the device meanwhile.
fn load(flags: &arguments::Render, outputs: Option<&Outputs>, times: &mut Times) -> Result<(Import, Renderer)> {
    // A graph may load the denoiser, which must come before any driver.
    let graph = timed(&mut times.load, || flags.graph.open(!outputs.is_some_and(Outputs::are_tone_mapped)))?;
    let ((import, loaded), renderer) =
        open_renderer_during(flags.device, flags.adapter.as_ref(), flags.is_traced(), |is_opening| {
            let (start, viewpoint) = (Instant::now(), (flags.camera.as_deref(), flags.look_at));
            let paths = outputs.map_or(&[][..], |it| &it.paths);
            let mut import = flags.file(graph.as_ref()).load_lit(&flags.lighting, viewpoint, paths)?;
            import.settings.graph = graph;
            if !flags.is_traced() && !traces_in_graph(&import.settings) {
                baked_light::attach(&mut import, flags)?;
            }
            times.load += start.elapsed();
            if flags.is_traced() && is_opening() {
                timed(&mut times.prepare, || prepare_rays(&mut import));
            }
            Ok((import, Instant::now()))
        })?;
    times.device = loaded.elapsed();
    Ok((import, renderer))
}

fn use_threads(count: u16) -> Result<()> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(count.into()).build_global();
    pool.map_err(|error| {
        Error::new(ErrorCode::Capacity, format!("cannot start the threads: {error}"), "lower --threads")
    })
}

fn summary(outputs: &Outputs, render: &Render, (paths, seconds): (u64, f64), is_traced: bool) -> String {
    let files: Vec<String> = outputs.paths.iter().map(|path| path.display().to_string()).collect();
    let (files, progress) = (files.join(", "), render.progress());
    let speed = paths as f64 / seconds / 1e6;
    match progress.samples {
        0 => format!("wrote {files}"),
        _ if paths == 0 => format!("wrote {files}, which needed no new samples"),
        1 if !is_traced => format!("wrote {files}: 1 frame in {seconds:.2} s"),
        count if !is_traced => format!("wrote {files}: {count} frames in {seconds:.2} s"),
        1 => format!("wrote {files}: 1 sample a pixel in {seconds:.2} s, {speed:.2} million paths a second"),
        count => format!("wrote {files}: {count} samples a pixel in {seconds:.2} s, {speed:.2} million paths a second"),
    }
}
