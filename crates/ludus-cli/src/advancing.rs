//! Running a render to its end, or to wherever it is stopped, with its checkpoint.

use crate::arguments;
use crate::output::tell;
use indicatif::{ProgressBar, ProgressStyle};
use ludus::{Checkpoint, Error, ErrorCode, Location, Note, Render, Result};
use signal_hook::consts::{SIGINT, SIGTERM};
#[cfg(unix)]
use std::io::IsTerminal;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Instant, SystemTime};

const PROGRESS_STEPS: u64 = 10_000;

/// Why a render has fewer samples than were asked for.
pub enum Stop {
    Time,
    Signal,
    Device(Error),
}

/// Reads the checkpoint, if it is there, and checks that it can be written.
pub fn find_checkpoint(path: &Path, outputs: &[std::path::PathBuf]) -> Result<Option<Checkpoint>> {
    if outputs.iter().any(|output| std::path::absolute(output).ok() == std::path::absolute(path).ok()) {
        let error = Error::new(ErrorCode::InvalidSettings, "the checkpoint is also an output", "give it its own name");
        return Err(error.at(Location::file(path)));
    }
    ludus_io::whole_file::check(path)?;
    path.exists().then(|| Checkpoint::open(path)).transpose()
}

pub fn resume(
    render: &mut Render,
    checkpoint: &Checkpoint,
    target: u32,
    flags: &arguments::Render,
    note: &mut impl FnMut(Note),
) -> Result<()> {
    render.resume(checkpoint)?;
    let held = checkpoint.samples();
    if let Some(range) = flags.samples.as_ref().filter(|_| held > target) {
        let message = format!(
            "the checkpoint holds the samples {}..{}, which go past {range:?}",
            range.start,
            range.start + held
        );
        return Err(Error::new(ErrorCode::InvalidSettings, message, "give each range of --samples its own checkpoint"));
    }
    tell(format_args!("going on from {held} samples a pixel"));
    if held > target {
        note(Note::new(format!(
            "the checkpoint has more than {target} samples, and all are used; a larger --spp adds to them"
        )));
    }
    Ok(())
}

/// Saves to `--checkpoint`, unless another render has since done so, as in a job array that gives all its tasks one name.
struct Saver<'a> {
    path: Option<&'a Path>,
    /// Of its last save, which it need not read again.
    own_time: Option<SystemTime>,
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|it| it.modified()).ok()
}

impl<'a> Saver<'a> {
    fn new(path: Option<&'a Path>) -> Self {
        Self { path, own_time: None }
    }

    fn save(&mut self, render: &mut Render) -> Result<()> {
        let Some(path) = self.path else { return Ok(()) };
        let checkpoint = render.checkpoint()?;
        let is_foreign = |other: Checkpoint| !other.is_like(&checkpoint) || other.samples() > checkpoint.samples();
        if modified(path) != self.own_time && Checkpoint::open(path).is_ok_and(is_foreign) {
            let error = Error::new(ErrorCode::Io, "another render has saved to it", "give each its own --checkpoint");
            return Err(error.at(Location::file(path)));
        }
        checkpoint.save(path).map(|()| self.own_time = modified(path))
    }
}

/// Set by the first Ctrl-C or request to end. The second ends the process.
fn catch_signals() -> Arc<AtomicBool> {
    let is_raised = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_default(signal, is_raised.clone())
            .and_then(|_| signal_hook::flag::register(signal, is_raised.clone()))
            .expect("these signals can be caught");
    }
    // A closed terminal may send this twice. Under nohup, neither stream is a terminal, and the signal must stay ignored.
    #[cfg(unix)]
    if std::io::stdout().is_terminal() || std::io::stderr().is_terminal() {
        signal_hook::flag::register(signal_hook::consts::SIGHUP, is_raised.clone()).expect("this signal can be caught");
    }
    is_raised
}

/// When it stops early, every pixel first gets as many samples as any other.
pub fn advance(
    render: &mut Render,
    target: u32,
    flags: &arguments::Render,
    note: &mut impl FnMut(Note),
) -> Result<Option<Stop>> {
    let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%  {msg} samples  {eta} left");
    let bar = ProgressBar::new(PROGRESS_STEPS).with_style(style.expect("the template is valid"));
    let mut saver = Saver::new(flags.checkpoint.as_deref());
    let (is_signalled, start, mut saved, mut stop) = (catch_signals(), Instant::now(), Instant::now(), None);
    loop {
        let progress = match render.advance() {
            Ok(progress) if progress.is_done() => break,
            Ok(progress) => progress,
            Err(error) if matches!(error.code(), ErrorCode::Device | ErrorCode::Capacity) && has_samples(render) => {
                stop = Some(Stop::Device(error));
                break;
            }
            Err(error) => return Err(error),
        };
        let time_used = flags.seconds.map_or(0.0, |limit| start.elapsed().div_duration_f64(limit));
        let is_stopping = stop.is_none() && is_signalled.load(Relaxed);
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
    if let Err(error) = saver.save(render) {
        note(Note::new(format!("the checkpoint is not saved: {error}")));
    }
    render.set_samples(target);
    let progress = render.progress();
    let stop = stop.filter(|_| !progress.is_done());
    if stop.is_some() {
        let goal = if flags.is_open_ended() { String::new() } else { format!(" of {target}") };
        note(Note::new(format!("the image is partial: {}{goal} samples", progress.samples)));
    }
    Ok(stop)
}

fn has_samples(render: &Render) -> bool {
    render.has_device_failed() && render.progress().samples > 0 && render.image().is_ok()
}
