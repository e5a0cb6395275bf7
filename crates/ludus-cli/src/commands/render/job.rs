//! All that `ludus render` checks, reads and opens before its first sample.

use super::advancing::Saver;
use super::arguments::Render;
use super::times::{Times, timed};
use super::{baked_light, outputs, settings};
use crate::flags::device::{DeviceName, open_renderer_during};
use crate::output::{tell, tell_notes};
use ludus::internal::defaults::{assign_role, choose_size, traces_in_graph};
use ludus::internal::{Naming, prepare_rays};
use ludus::{CameraPath, Checkpoint, Error, ErrorCode, Import, Look, Outputs, Renderer, Result, Role, Shots};
use std::path::PathBuf;
use std::time::Instant;

pub struct Job<'a> {
    pub import: Import,
    pub renderer: Renderer,
    pub outputs: Option<Outputs>,
    /// For a sequence.
    pub shots: Option<Shots>,
    pub saver: Saver<'a>,
    pub checkpoint: Option<Checkpoint>,
}

/// What is read before the scene, so that a mistake in it costs no time.
struct Early {
    look: Look,
    path: Option<CameraPath>,
    /// The files that the command may replace.
    replaced: Vec<PathBuf>,
}

/// Checks the outputs, and lists the files that they may replace.
fn check_outputs(outputs: &Outputs, is_sequence: bool) -> Result<Vec<PathBuf>> {
    if !is_sequence {
        return outputs.check().map(|()| outputs.paths());
    }
    let naming = Naming::new(&outputs.path)?;
    naming.check(outputs)?;
    Ok(naming.existing(outputs).into_iter().chain(outputs.cameras.clone()).collect())
}

impl<'a> Job<'a> {
    pub fn open(flags: &'a Render, times: &mut Times) -> Result<Self> {
        let planned = flags.output.as_ref().map(|path| outputs::apply_flags(Outputs::new(path), flags));
        // A World may ask for a sequence itself, and gets it if the name has room for numbers.
        let has_numbers = flags.output.as_ref().is_some_and(|path| Naming::new(path).is_ok());
        let replaced =
            planned.as_ref().map(|it| check_outputs(it, flags.asks_for_sequence() || has_numbers)).transpose()?;
        let (limits, replaced) = (&flags.guard.limits, replaced.unwrap_or_default());
        planned.as_ref().map(Outputs::open_denoiser).transpose()?;
        flags.lighting.sky()?;
        let (saver, checkpoint) = timed(&mut times.resume, || Saver::open(flags.checkpoint.as_deref(), &replaced))?;
        let early = Early { look: flags.look.read(limits)?, path: flags.sequence.path(limits)?, replaced };
        let graph =
            timed(&mut times.load, || flags.graph.open(!planned.as_ref().is_some_and(Outputs::are_tone_mapped)))?;
        let ((mut import, shots, loaded), renderer) =
            open_renderer_during(flags.device, flags.adapter.as_ref(), flags.is_traced(), |is_opening| {
                let (mut import, shots) = timed(&mut times.load, || load(flags, graph, early, has_numbers))?;
                if flags.is_traced() && is_opening() {
                    timed(&mut times.prepare, || prepare_rays(&mut import));
                }
                Ok((import, shots, Instant::now()))
            })?;
        times.device = loaded.elapsed();

        let on_hardware = renderer.adapter().is_some_and(|it| it.is_hardware);
        choose_size(&mut import, on_hardware);
        if let Some(CameraPath::Listed(list)) = shots.as_ref().map(|it| &it.path) {
            let settings = &mut import.settings;
            ([settings.width, settings.height], settings.crop) = (list.size(settings.width.max(settings.height)), None);
        }
        settings::apply_flags(&mut import, flags, on_hardware);
        let outputs = flags.output.as_ref().map(|path| outputs::apply_flags(import.outputs(path), flags));
        if let Some(outputs) = outputs.as_ref().filter(|it| has_numbers || Some(*it) != planned.as_ref()) {
            check_outputs(outputs, shots.is_some())?;
        }
        outputs.iter().for_each(|outputs| import.settings.keep(&outputs.aovs));
        tell_notes(&import.notes);
        Ok(Self { import, renderer, outputs, shots, saver, checkpoint })
    }

    /// Says what is rendered where, and returns the device's name.
    pub fn announce(&self, flags: &Render, subject: &str) -> String {
        let adapter = self.renderer.adapter();
        let name =
            adapter.as_ref().map_or("cpu".into(), |adapter| format!("gpu: {} ({})", adapter.name, adapter.backend));
        let is_chosen = flags.adapter.is_some() || !matches!(flags.device, DeviceName::Auto);
        let reason =
            if is_chosen || adapter.is_some_and(|it| it.is_hardware) { "" } else { ", as no hardware GPU is found" };
        let [width, height] = self.import.settings.image_size();
        tell(format_args!("rendering {subject}{width}x{height} on the {name}{reason}"));
        name
    }
}

/// Reads the scene, and gives it its camera, its light and its roles.
fn load(
    flags: &Render,
    graph: Option<ludus::GraphRender>,
    early: Early,
    has_numbers: bool,
) -> Result<(Import, Option<Shots>)> {
    let mut file = flags.file(graph.as_ref());
    // A file that is posed says which of its animated properties cannot be played.
    if ludus::LoadOptions::can_pose(&file.scene) && flags.sequence.frames.is_some() {
        file.pose.time.get_or_insert(0.0);
    }
    let mut import = file.load(flags.lighting.up(), &early.replaced)?;
    let is_sequence = flags.asks_for_sequence() || (has_numbers && import.shots.is_some());
    if let Some(refusal) = flags.refusal_of_sequence().filter(|_| is_sequence) {
        return Err(Error::new(ErrorCode::InvalidSettings, refusal, "leave them out, or write one picture"));
    }
    let mut shots =
        is_sequence.then(|| flags.sequence.over(import.shots.take(), early.path, flags.pose.animation.clone()));
    shots.iter_mut().for_each(|shots| shots.keeps_pose = flags.pose.time.is_some() && flags.sequence.moves_camera());
    if !is_sequence && has_numbers {
        import.notes.push(ludus::Note::new(
            "the # stays in the name, since no --frames, --orbit, --views or --cameras is given",
        ));
    }
    if shots.as_ref().is_some_and(Shots::is_animated) {
        import.notes.retain(|note| note.message != ludus_io::AT_REST);
    }
    if let Some(CameraPath::Listed(list)) = shots.as_ref().map(|it| &it.path) {
        import.notes.extend(list.notes.iter().cloned());
        import = if flags.strict { import.strict()? } else { import };
    }
    file.stage(&mut import, &flags.lighting, (&flags.camera.viewpoint(flags.size), shots.as_mut()), &early.replaced)?;
    assign_role(&mut import, &flags.holdout, Role::Holdout)?;
    // A floor goes under all that is left of the subject, so it comes last.
    let mut catchers = flags.shadow_catcher.clone();
    catchers.sort_by_key(|name| name == "floor");
    assign_role(&mut import, &catchers, Role::ShadowCatcher)?;
    let look = &mut import.settings.look;
    (look.tone_map, look.white_balance) =
        (early.look.tone_map.or(look.tone_map.take()), early.look.white_balance.or(look.white_balance));
    import.settings.graph = graph;
    if !flags.is_traced() && std::mem::take(&mut import.settings.transparent) {
        import
            .notes
            .push(ludus::Note::new("only the path tracer has a transparent background, so the picture is opaque"));
    }
    if !flags.is_traced() && !traces_in_graph(&import.settings) {
        baked_light::attach(&mut import, flags)?;
    }
    Ok((import, shots))
}
