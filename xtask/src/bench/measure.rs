//! The wall time, CPU time and peak memory of another process.
//!
//! Linux starts a child's peak memory at its parent's, so a benchmark must never hold much itself.

use crate::process::Outcome;
use serde_json::Value;
use std::fs::{self, File};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

pub const RUNS: usize = 3;
/// Noise is a small share of a run as long as this, so it is not repeated.
const LONG_SECONDS: f64 = 20.0;

#[derive(Clone, Copy)]
pub struct Usage {
    pub wall_seconds: f64,
    pub cpu_seconds: f64,
    pub peak_mebibytes: f64,
}

/// Several runs of the same work. Each figure is the least of them, since other work on the machine only adds to it.
pub struct Runs {
    pub usage: Usage,
    /// The JSON that each run printed.
    pub reports: Vec<Value>,
}

impl Runs {
    /// What the command prints goes through files in `folder`. It is stopped at `limit`, which is an error.
    pub fn once(command: Command, limit: Duration, folder: &Path) -> Outcome<Self> {
        run(command, limit, folder).map(|(usage, report)| Self { usage, reports: vec![report] })
    }

    /// `command` is given the number of the run.
    pub fn measure(
        count: usize,
        limit: Duration,
        folder: &Path,
        mut command: impl FnMut(usize) -> Outcome<Command>,
    ) -> Outcome<Self> {
        let Self { usage: mut least, mut reports } = Self::once(command(0)?, limit, folder)?;
        while reports.len() < count && least.wall_seconds < LONG_SECONDS {
            let (usage, report) = run(command(reports.len())?, limit, folder)?;
            least = Usage {
                wall_seconds: least.wall_seconds.min(usage.wall_seconds),
                cpu_seconds: least.cpu_seconds.min(usage.cpu_seconds),
                peak_mebibytes: least.peak_mebibytes.min(usage.peak_mebibytes),
            };
            reports.push(report);
        }
        Ok(Self { usage: least, reports })
    }

    /// The least of the numbers that the runs printed at this JSON pointer.
    pub fn least(&self, pointer: &str) -> Outcome<f64> {
        let numbers = self.reports.iter().filter_map(|report| report.pointer(pointer)?.as_f64());
        numbers.reduce(f64::min).ok_or_else(|| format!("the report has no number at {pointer}").into())
    }

    /// One of `load`, `prepare`, `compile` and `render`, as `ludus render` reports them.
    pub fn seconds(&self, phase: &str) -> Outcome<f64> {
        self.least(&format!("/render/seconds/{phase}"))
    }

    pub fn million_paths_per_second(&self) -> Outcome<f64> {
        Ok(self.least("/render/paths")? / self.seconds("render")? / 1e6)
    }

    pub fn gpu_bytes_per_triangle(&self) -> Outcome<f64> {
        Ok(self.least("/render/gpu_bytes/geometry")? / self.least("/render/stored_triangles")?)
    }
}

fn run(mut command: Command, limit: Duration, folder: &Path) -> Outcome<(Usage, Value)> {
    let [printed, errors] = ["stdout", "stderr"].map(|name| folder.join(name));
    command.stdout(File::create(&printed)?).stderr(File::create(&errors)?);
    let start = Instant::now();
    let mut child = command.spawn().map_err(|error| format!("cannot start {:?}: {error}", command.get_program()))?;
    let (status, cpu_seconds, peak_mebibytes) = loop {
        if let Some(ending) = try_wait(&mut child)? {
            break ending;
        }
        if start.elapsed() > limit {
            child.kill().and_then(|()| child.wait())?;
            return Err(format!("it was stopped after {limit:?}").into());
        }
        std::thread::sleep(Duration::from_millis(1));
    };
    let usage = Usage { wall_seconds: start.elapsed().as_secs_f64(), cpu_seconds, peak_mebibytes };
    let printed = fs::read_to_string(printed)?;
    if !status.success() {
        let errors = fs::read(errors)?;
        return Err(format!("{status} from {command:?}\n{}{printed}", String::from_utf8_lossy(&errors)).into());
    }
    // Other programs' libraries may log to the same stream before the report.
    Ok((usage, serde_json::from_str(printed.lines().last().unwrap_or_default())?))
}

/// If the child has ended: its status, its CPU seconds and its peak mebibytes.
#[cfg(unix)]
#[allow(unsafe_code)]
fn try_wait(child: &mut Child) -> std::io::Result<Option<(ExitStatus, f64, f64)>> {
    use std::os::unix::process::ExitStatusExt;
    // SAFETY: the struct holds only integers, for which zero is valid.
    let (mut status, mut usage) = (0, unsafe { std::mem::zeroed::<libc::rusage>() });
    // SAFETY: both pointers are to locals that outlive the call.
    match unsafe { libc::wait4(child.id() as libc::pid_t, &mut status, libc::WNOHANG, &mut usage) } {
        -1 => return Err(std::io::Error::last_os_error()),
        0 => return Ok(None),
        _ => {}
    }
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    let unit_bytes = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
    let mebibytes = usage.ru_maxrss as f64 * unit_bytes / f64::from(1 << 20);
    Ok(Some((ExitStatus::from_raw(status), seconds(usage.ru_utime) + seconds(usage.ru_stime), mebibytes)))
}

/// Other systems give only the wall time.
#[cfg(not(unix))]
fn try_wait(child: &mut Child) -> std::io::Result<Option<(ExitStatus, f64, f64)>> {
    Ok(child.try_wait()?.map(|status| (status, f64::NAN, f64::NAN)))
}
