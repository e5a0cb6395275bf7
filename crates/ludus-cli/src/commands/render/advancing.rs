//! Running a render to its end, or to wherever it is stopped, with its checkpoint.

use super::{arguments, signals};
use crate::output::tell;
use crate::sample_counts::samples_text;
use indicatif::{ProgressBar, ProgressStyle};
use ludus::{Checkpoint, Error, ErrorCode, Location, Note, Render, Result};
use ludus_core::whole_file;
use std::path::{Path, PathBuf};
use std::time::{Instant, SystemTime};

const PROGRESS_STEPS: u64 = 10_000;

/// Why a render has fewer samples than were asked for.
pub enum Stop {
    Time,
    Signal,
    /// A lost device, or a fault of a later sample.
    Failure(Error),
}

/// The checkpoint is dropped here, so that the CPU can add to its film without copying it.
pub fn resume(
    render: &mut Render,
    checkpoint: Checkpoint,
    target: u32,
    flags: &arguments::Render,
    note: &mut impl FnMut(Note),
) -> Result<()> {
    render.resume(&checkpoint)?;
    let (held, most) = (checkpoint.samples(), checkpoint.most_samples());
    if let Some(range) = flags.samples.as_ref().filter(|_| held > target) {
        let message = format!(
            "the checkpoint holds the samples {}..{}, which go past {range:?}",
            range.start,
            range.start + held
        );
        return Err(Error::new(ErrorCode::InvalidSettings, message, "give each range of --samples its own checkpoint"));
    }
    tell(format_args!("going on from {} a pixel", samples_text([held, most])));
    if most.saturating_sub(1).max(held) > target {
        note(Note::new(format!(
            "the checkpoint has more than {target} samples, and all are used; a larger --spp adds to them"
        )));
    }
    Ok(())
}

/// Saves to `--checkpoint`, unless another render has since done so, as in a job array that gives all its tasks one name.
pub struct Saver<'a> {
    path: Option<&'a Path>,
    /// When the file had been modified as of the last read or save. While that time is unchanged, the file need not be read again.
    own_time: Option<SystemTime>,
    /// The paths that the file held then.
    own_paths: Option<u64>,
    /// Whether the render has more to save than the file has, even with the same paths.
    is_stale: bool,
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|it| it.modified()).ok()
}

impl<'a> Saver<'a> {
    /// Checks that the checkpoint can be written, and reads it if it is there.
    pub fn open(path: Option<&'a Path>, outputs: &[PathBuf]) -> Result<(Self, Option<Checkpoint>)> {
        let saver = Self { path, own_time: path.and_then(modified), own_paths: None, is_stale: false };
        let Some(path) = path else { return Ok((saver, None)) };
        if outputs.iter().any(|output| whole_file::is_same(output, path)) {
            let error =
                Error::new(ErrorCode::InvalidSettings, "the checkpoint is also an output", "give it its own name");
            return Err(error.at(Location::file(path)));
        }
        whole_file::check(path)?;
        Ok((saver, path.exists().then(|| Checkpoint::open(path)).transpose()?))
    }

    pub fn mark_stale(&mut self) {
        self.is_stale = true;
    }

    fn save(&mut self, render: &mut Render) -> Result<()> {
        let Some(path) = self.path else { return Ok(()) };
        if modified(path) == self.own_time && self.own_paths == Some(render.progress().paths) {
            return Ok(());
        }
        let checkpoint = render.checkpoint()?;
        if modified(path) != self.own_time && checkpoint.would_lose_samples_at(path) {
            let error = Error::new(ErrorCode::Io, "another render has saved to it", "give each its own --checkpoint");
            return Err(error.at(Location::file(path)));
        }
        checkpoint
            .save(path)
            .map(|()| (self.own_time, self.own_paths) = (modified(path), Some(render.progress().paths)))
    }
}

/// Renders until `target` samples, the time limit or a signal. Before it stops early, it finishes the current sample, so
/// that all pixels have the same number.
pub fn advance(
    render: &mut Render,
    target: u32,
    flags: &arguments::Render,
    mut saver: Saver,
    note: &mut impl FnMut(Note),
) -> Result<Option<Stop>> {
    let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%  {msg} samples  {eta} left");
    let bar = ProgressBar::new(PROGRESS_STEPS).with_style(style.expect("the template is valid"));
    signals::catch();
    saver.own_paths = saver.own_time.filter(|_| !saver.is_stale).map(|_| render.progress().paths);
    let (start, mut saved, mut stop) = (Instant::now(), Instant::now(), None);
    loop {
        let had_samples = render.progress().samples > 0;
        let progress = match render.advance() {
            Ok(progress) if progress.is_done() => break,
            Ok(progress) => progress,
            Err(error) if had_samples && render.image().is_ok() => {
                stop = Some(Stop::Failure(error));
                break;
            }
            Err(error) => return Err(error),
        };
        let time_used = flags.seconds.map_or(0.0, |limit| start.elapsed().div_duration_f64(limit));
        let is_stopping = stop.is_none() && signals::has_come();
        if is_stopping {
            bar.suspend(|| tell("stopping after this sample; press Ctrl-C again to quit at once"));
            stop = Some(Stop::Signal);
        } else if time_used >= 1.0 {
            stop.get_or_insert(Stop::Time);
        }
        if stop.is_some() {
            render.set_samples(progress.samples);
        }
        if is_stopping || saved.elapsed() >= flags.checkpoint_seconds {
            // A full disk is no reason to stop tracing: there may be room by the next time.
            if let Err(error) = saver.save(render) {
                bar.suspend(|| tell(format_args!("warning: the checkpoint is not saved: {error}")));
            }
            saved = Instant::now();
        }
        bar.set_message(progress.samples.to_string());
        let share = time_used.max(progress.paths as f64 / progress.total_paths as f64);
        bar.set_position((share * PROGRESS_STEPS as f64) as u64);
    }
    bar.finish_and_clear();
    // A fault leaves some pixels behind the others, and no render could go on from that.
    let is_even = render.has_device_failed() || !matches!(stop, Some(Stop::Failure(_)));
    if is_even && let Err(error) = saver.save(render) {
        note(Note::new(format!("the checkpoint is not saved: {error}")));
    }
    // A render that only time limits has all that was asked for when the time is up.
    let has_ended = flags.is_open_ended() && matches!(stop, Some(Stop::Time));
    render.set_samples(if has_ended { render.progress().samples } else { target });
    let progress = render.progress();
    if !progress.is_done() {
        let goal = if flags.is_open_ended() { String::new() } else { format!(" of {target}") };
        note(Note::new(match render.unconverged_share() {
            Some(share) => format!(
                "the image is partial: {}% of it needs more than {} samples",
                (100.0 * share).ceil(),
                progress.samples
            ),
            None => format!("the image is partial: {}{goal} samples", progress.samples),
        }));
    }
    Ok(stop.filter(|it| !progress.is_done() || matches!(it, Stop::Failure(_))))
}
