//! Rendering a sequence to its files. One thread makes each frame's AOVs and files while the next frame renders.

use super::Sequence;
use super::finished::{Finished, digest_of};
use super::naming::Naming;
use super::report::{FrameRecord, SequenceProgress, SequenceReport};
use crate::render::sources::Sources;
use crate::{Aov, Error, ErrorCode, Note, Outputs, Plans, Render, Renderer, Result, Scene, Settings};
use ludus_core::whole_file;
use ludus_io::images::Mark;
use ludus_scene::Bounds;
use std::sync::mpsc::{SyncSender, sync_channel};
use web_time::Instant;

/// A frame that waits to be written, with its digest.
type Developed = (Sources, Outputs, u128);

impl Renderer {
    /// Renders a sequence to numbered files, or to a movie. The path of `outputs` has `#` where the number goes, as in
    /// `frame-####.png`, or it ends in `.apng` or `.mp4`. Folders that it needs are made.
    ///
    /// A frame whose files are there from the same scene and settings is skipped. `progress` is called about ten times a
    /// second, and stops the sequence by returning false.
    pub fn render_sequence(
        &self,
        sequence: &Sequence,
        outputs: &Outputs,
        progress: impl FnMut(SequenceProgress) -> bool,
    ) -> Result<SequenceReport> {
        let naming = Naming::new(&outputs.path)?;
        naming.check(outputs)?;
        let sequence = &mut sequence.clone();
        sequence.settings.keep(&outputs.aovs);
        let first_frame = naming.frame(outputs, 0);
        sequence.check(&naming, outputs)?;
        for folder in [&*naming.folder].into_iter().chain(outputs.cameras.as_ref().and_then(|it| it.parent())) {
            std::fs::create_dir_all(folder).map_err(|error| whole_file::unwritable(folder, error))?;
        }
        first_frame.check()?;
        outputs.cameras.iter().try_for_each(|path| whole_file::check(path))?;
        let denoiser = first_frame.open_denoiser()?;

        let (finished, (sender, receiver)) = (&Finished::in_folder(&naming.folder), sync_channel::<Developed>(0));
        // On the render's own threads, each step of the writer would wait for a whole batch.
        let threads =
            rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build().map_err(|error| {
                Error::new(
                    ErrorCode::Capacity,
                    format!("cannot start the threads that write frames: {error}"),
                    "use fewer threads",
                )
            })?;
        let write = move || {
            receiver.into_iter().try_for_each(|(sources, frame, digest)| {
                sources
                    .save(&frame, denoiser.as_ref(), Some(Mark::Frame(digest)))
                    .map(|()| finished.add(&frame, digest))
            })
        };
        let mut run = Run {
            renderer: self,
            sequence,
            outputs,
            naming: &naming,
            finished,
            render: None,
            report: Default::default(),
        };
        let waiting = std::thread::scope(|scope| {
            let writer = scope.spawn(|| threads.install(write));
            let (rendered, waiting) = (run.render_frames(sender, progress), Instant::now());
            writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(rendered).map(|()| waiting)
        })?;
        let mut report = run.report;
        report.notes.extend(first_frame.notes(sequence.settings.transparent));
        report.notes.extend(sequence.note_on_length().into_iter().chain(naming.notes(sequence, outputs)));
        sequence.conclude(&mut report, &naming, outputs)?;
        report.write_time += waiting.elapsed();
        Ok(report)
    }
}

impl Sequence {
    /// Refuses what would otherwise fail only after some frames.
    fn check(&self, naming: &Naming, outputs: &Outputs) -> Result<()> {
        let first = self.settings_in(&self.scene, self.numbers.start.into())?.calibration(&self.scene)?;
        naming.frame(outputs, 0).check_formats(first.size)?;
        let differs =
            |number: u32| self.settings_in(&self.scene, number.into()).is_ok_and(|it| it.image_size() != first.size);
        let (message, help) = if outputs.cameras.is_some() && first.is_orthographic {
            ("a file of cameras cannot hold an orthographic one", "read the cameras from --json, or give --fov")
        } else if naming.movie.is_some() && self.numbers().any(differs) {
            ("the cameras have different sizes, and a movie has one", "write numbered files, such as frame-####.png")
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorCode::InvalidSettings, message, help))
    }

    /// The farthest depth and the box that a screen's pictures of depths and positions span, in every frame.
    fn ranges(&self) -> Result<Option<(f32, Bounds)>> {
        let bounds = match self.shots.is_animated() {
            true => self.scene.0.bounds_throughout(self.shots.animation.as_deref())?,
            false => self.scene.0.subject_bounds(),
        };
        let Some(bounds @ Bounds { min, max }) = bounds else { return Ok(None) };
        let farthest = |number: u32| {
            let eye =
                self.settings_in(&self.scene, number.into())?.camera_in(&self.scene)?.world_from_camera.translation;
            Ok((eye - min).abs().max((eye - max).abs()).length() as f32)
        };
        let all = Result::<Vec<_>>::from_iter((0..super::path_length(&self.shots.path).unwrap_or(1)).map(farthest))?;
        Ok(Some((all.into_iter().fold(0.0, f32::max), bounds)))
    }
}

struct Run<'a> {
    renderer: &'a Renderer,
    sequence: &'a Sequence,
    outputs: &'a Outputs,
    naming: &'a Naming,
    finished: &'a Finished,
    /// It is started for the first frame that is not finished already.
    render: Option<Render>,
    report: SequenceReport,
}

impl Run<'_> {
    fn render_frames(
        &mut self,
        writer: SyncSender<Developed>,
        mut progress: impl FnMut(SequenceProgress) -> bool,
    ) -> Result<()> {
        let (sequence, aovs) = (self.sequence, &self.outputs.aovs);
        let shows_range = |file: &crate::outputs::File| {
            matches!(file.aovs[0], Aov::Depth | Aov::Position)
                && ludus_io::images::Format::of(&file.path).is_ok_and(|it| it.is_for_screens())
        };
        let ranges =
            if self.naming.frame(self.outputs, 0).files().iter().any(shows_range) { sequence.ranges()? } else { None };
        if let Some((farthest, _)) = ranges.filter(|_| aovs.contains(&Aov::Depth)) {
            self.note([Note::new(format!(
                "white stands for a depth of {farthest} in every frame; --aov-format exr keeps exact depths"
            ))]);
        }
        let mut state = SequenceProgress {
            frames: 0,
            skipped: 0,
            total_frames: sequence.numbers.len() as u32,
            share_of_frame: 0.0,
        };
        let mut scene = sequence.scene.clone();
        for number in sequence.numbers() {
            let (start, outputs) = (Instant::now(), self.naming.frame(self.outputs, number));
            let blame =
                |error: Error| if error.location().is_some() { error } else { error.about(format!("frame {number}")) };
            let frame = sequence.frame_after(&scene, number.into()).map_err(blame)?;
            let steps = [1, -1].into_iter().filter(|_| self.outputs.has_motion());
            let others = Result::<Vec<_>>::from_iter(
                steps.map(|step| sequence.frame_after(&frame.0, i64::from(number) + step)),
            )?;
            let digest = digest_of(&frame, &others, &outputs).map_err(blame)?;
            let was_skipped = self.finished.holds(&outputs, digest);
            self.report.statistics.prepare_time += start.elapsed();
            if !was_skipped {
                let mut report_share = |share_of_frame| progress(SequenceProgress { share_of_frame, ..state });
                let Some(mut sources) = self.render_frame(&frame, &outputs, &mut report_share)? else { break };
                for (neighbor, (scene, settings)) in sources.neighbors.iter_mut().zip(others) {
                    *neighbor = Some((scene.clone(), settings.calibration(&scene)?));
                }
                sources.ranges = ranges;
                let waiting = Instant::now();
                // The writer hangs up only after an error, which it returns.
                if writer.send((sources, outputs.clone(), digest)).is_err() {
                    break;
                }
                self.report.write_time += waiting.elapsed();
            }
            let (camera, seconds) = (frame.1.calibration(&frame.0)?, sequence.seconds(number));
            self.report.frames.push(FrameRecord { number, seconds, camera, files: outputs.paths(), was_skipped });
            (state.frames, state.skipped, scene) = (state.frames + 1, state.skipped + u32::from(was_skipped), frame.0);
            if !progress(state) {
                break;
            }
        }
        self.report.is_stopped = state.frames < state.total_frames;
        Ok(())
    }

    fn note(&mut self, notes: impl IntoIterator<Item = Note>) {
        for note in notes {
            if !self.report.notes.contains(&note) {
                self.report.notes.push(note);
            }
        }
    }

    /// `None` if `goes_on` has stopped it.
    fn render_frame(
        &mut self,
        (scene, settings): &(Scene, Settings),
        outputs: &Outputs,
        goes_on: &mut impl FnMut(f64) -> bool,
    ) -> Result<Option<Sources>> {
        let (start, denoise) = (Instant::now(), outputs.guiding());
        let (render, last) = match self.render.take() {
            Some(mut render) => {
                let last = render.statistics();
                render.update(scene, settings)?;
                (self.render.insert(render), Some(last))
            }
            None => {
                let mut render = self.renderer.start(scene, settings)?;
                render.reserve_memory(Plans {
                    aovs: &outputs.aovs,
                    denoise: denoise.map(|quality| (&outputs.denoiser, quality)),
                    output: Some(&outputs.path),
                    ..Default::default()
                })?;
                (self.render.insert(render), None)
            }
        };
        // A render that has started over in place still has the statistics of its last preparation.
        let (own, total) = (render.statistics(), self.report.statistics);
        let compiling = if last.is_some_and(|it| it.prepare_time == own.prepare_time) {
            Default::default()
        } else {
            own.compile_time
        };
        let prepare_time = total.prepare_time + start.elapsed().saturating_sub(compiling);
        self.report.statistics =
            crate::Statistics { prepare_time, compile_time: total.compile_time + compiling, ..own };

        // A frame that is the same as the last one keeps its samples.
        let (start, kept_paths, mut is_stopped) = (Instant::now(), render.progress().paths, false);
        while outputs.aovs.iter().any(|it| it.needs_samples()) && !is_stopped && !render.progress().is_done() {
            let progress = render.advance()?;
            is_stopped = !progress.is_done() && !goes_on(progress.paths as f64 / progress.total_paths as f64);
        }
        let sources = (!is_stopped).then(|| render.sources(&outputs.aovs, denoise.is_some())).transpose()?;
        self.report.paths += render.progress().paths - kept_paths;
        let compiling = render.statistics().compile_time - own.compile_time;
        self.report.statistics.compile_time += compiling;
        self.report.render_time += start.elapsed().saturating_sub(compiling);
        let notes = render.notes();
        self.note(notes);
        Ok(sources)
    }
}
