//! Rendering one picture.

use super::advancing::{Stop, advance, resume};
use super::job::Job;
use super::outputs::spare_older;
use super::results::{add_statistics, camera_json, names_of};
use super::times::{Times, timed};
use super::{arguments, debug_pixel};
use crate::output::{Outcome, notes_json, tell};
use crate::sample_counts::{extremes, samples_text};
use ludus::internal::defaults::traces_in_graph;
use ludus::internal::exposure;
use ludus::{Location, Note, Plans, Render, Result};
use serde_json::json;
use std::time::Instant;

pub fn run(flags: &arguments::Render, job: Job, (mut times, started): (Times, Instant)) -> Result<Outcome> {
    let size = job.import.settings.image_size();
    job.outputs.iter().try_for_each(|outputs| outputs.check_still(size))?;
    let device_name = job.announce(flags, "");
    let Job { mut import, renderer, mut outputs, mut saver, checkpoint, .. } = job;
    let (scene, settings, mut notes) = (import.scene.clone(), import.settings.clone(), import.notes.clone());
    let mut note = |note: Note| {
        tell(&note);
        notes.push(note);
    };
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

    let (mut lines, mut look) = (Vec::from_iter(log), settings.look.clone());
    if let Some(outputs) = &mut outputs {
        render.reserve_memory(Plans {
            aovs: &outputs.aovs,
            denoise: outputs.denoise.map(|quality| (&outputs.denoiser, quality)),
            output: Some(&outputs.path),
            has_checkpoint: flags.checkpoint.is_some(),
            develops: true,
        })?;
        if outputs.aovs.iter().any(|aov| aov.needs_samples()) {
            if let Some(quality) = outputs.denoise.filter(|_| flags.checkpoint.is_some()) {
                timed(&mut times.write, || render.keep_guides(quality))?;
                saver.mark_stale();
            }
            let (start, compiled) = (Instant::now(), render.statistics().compile_time);
            stop = advance(&mut render, settings.samples, flags, saver, &mut note)?;
            stop.iter().for_each(|stop| spare_older(outputs, stop, render.progress().samples, &mut note));
            render.develop(&outputs.aovs)?;
            times.render = start.elapsed().saturating_sub(render.statistics().compile_time - compiled);
            render.notes().into_iter().filter(|it| !first_notes.contains(it)).for_each(&mut note);
            if let Some(share) =
                render.unconverged_share().filter(|&it| it > 0.0 && flags.noise.is_some() && stop.is_none())
            {
                let (percent, most) = ((100.0 * share).ceil(), settings.samples);
                note(Note::new(format!(
                    "{percent}% of the picture has not been found as clean as --noise in {most} samples; a larger --spp allows more"
                )));
            }
        }
        if outputs.are_tone_mapped() {
            let (image, asked) = (render.image()?, flags.look.exposure);
            look.exposure = timed(&mut times.write, || exposure::for_render(asked, &image, &mut import, &mut note));
            render.set_look(look.clone())?;
        } else {
            look.exposure = 0.0;
            flags.look.unused().for_each(&mut note);
        }
        outputs.notes(settings.transparent).into_iter().for_each(&mut note);
        timed(&mut times.write, || render.save(outputs))?;
        let is_traced = flags.is_traced() || traces_in_graph(&settings);
        let work = (render.progress().paths - resumed_paths, times.render.as_secs_f64());
        lines.push(summary(
            &names_of(&outputs.paths()),
            (&render, u64::from(size[0]) * u64::from(size[1])),
            work,
            is_traced,
        ));
    }
    let files = names_of(&outputs.map(|it| it.paths()).unwrap_or_default());
    if let Some(Stop::Failure(error)) = stop {
        return Ok(Outcome::failure(&error, &files, lines.join("\n")));
    }

    let (progress, statistics) = (render.progress(), render.statistics());
    (times.prepare, times.compile) = (times.prepare + statistics.prepare_time, statistics.compile_time);
    let mut json = json!({
        "device": device_name,
        "paths": progress.paths - resumed_paths,
        "guided_paths": statistics.guided_paths,
        "seconds": times.to_json(started),
        "notes": notes_json(&notes),
        "size": size,
        "exposure": look.exposure,
        "spp": progress.samples,
        "noise": settings.noise.map(|it| json!({ "target": it.to_string().parse::<f64>().ok(), "unconverged_share": render.unconverged_share() })),
        "partial": stop.is_some(),
        "files": files,
        "camera": camera_json(&settings.calibration(&scene)?),
    });
    add_statistics(&mut json, &statistics);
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

fn summary(
    files: &[String],
    (render, pixels): (&Render, u64),
    (paths, seconds): (u64, f64),
    is_traced: bool,
) -> String {
    let (files, progress) = (files.join(", "), render.progress());
    let speed = paths as f64 / seconds / 1e6;
    match progress.samples {
        0 => format!("wrote {files}"),
        _ if paths == 0 => format!("wrote {files}, which needed no new samples"),
        1 if !is_traced => format!("wrote {files}: 1 frame in {seconds:.2} s"),
        count if !is_traced => format!("wrote {files}: {count} frames in {seconds:.2} s"),
        most => {
            let image = (progress.paths != pixels * u64::from(most)).then(|| render.image().ok()).flatten();
            let counts = image.as_ref().and_then(|it| it.sample_counts()).unwrap_or_default();
            let extremes = extremes(counts).unwrap_or([most; 2]);
            let mean = (extremes[0] < extremes[1]).then(|| format!(", {} on average,", progress.paths / pixels));
            let (samples, mean) = (samples_text(extremes), mean.unwrap_or_default());
            format!("wrote {files}: {samples} a pixel{mean} in {seconds:.2} s, {speed:.2} million paths a second")
        }
    }
}
