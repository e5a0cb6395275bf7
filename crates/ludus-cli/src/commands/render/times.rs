//! Where the time of a render's run goes.

use serde_json::Value;
use std::time::{Duration, Instant};

/// No moment counts in two of these.
#[derive(Default)]
pub struct Times {
    pub load: Duration,
    /// Only the wait that is left once all that needs no device has been done.
    pub device: Duration,
    pub prepare: Duration,
    pub compile: Duration,
    pub resume: Duration,
    pub render: Duration,
    pub write: Duration,
}

impl Times {
    /// The seconds of each part, and of the rest, which add up to the total since `started`.
    pub fn to_json(&self, started: Instant) -> Value {
        let Self { load, device, prepare, compile, resume, render, write } = *self;
        let parts = [
            ("load", load),
            ("device", device),
            ("prepare", prepare),
            ("compile", compile),
            ("resume", resume),
            ("render", render),
            ("write", write),
        ];
        let total = started.elapsed();
        let other = total.saturating_sub(parts.iter().map(|(_, time)| time).sum());
        let all = parts.into_iter().chain([("other", other), ("total", total)]);
        all.map(|(name, time)| (name, time.as_secs_f64())).collect()
    }
}

/// Runs `work`, and adds its time to `part`.
pub fn timed<T>(part: &mut Duration, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let value = work();
    *part += start.elapsed();
    value
}
