//! Measures how long passes take to compile.

use std::time::Duration;
use web_time::Instant;

/// How long a graph's passes took to compile.
#[derive(Clone, Copy, Debug, Default)]
pub struct Times {
    pub total: Duration,
    /// The share of wgpu and the driver in that, for ray passes.
    pub driver: Duration,
}

pub fn timed<T>(sum: &mut Duration, work: impl FnOnce() -> T) -> T {
    let (start, result) = (Instant::now(), work());
    *sum += start.elapsed();
    result
}
