//! How many paths each frame of a traced view takes.
//!
//! A view looks at its batch only when the host draws, so it never learns exactly how long the batch took. It knows when
//! the batch was last seen running, and when it was first seen finished.

use web_time::Duration;

/// A batch should take this long, so that the picture follows the camera.
const BATCH_SECONDS: f64 = 0.04;
/// A batch that may have taken longer is cut down, though the host may only have been idle. A GPU that blocks its host
/// looks the same, and Windows resets it after two seconds.
const MOST_SECONDS: f64 = 0.4;
const MAX_GROWTH: f64 = 4.0;

#[derive(Clone, Copy, Debug)]
pub struct Pace {
    paths: f64,
    most_paths: f64,
}

impl Pace {
    /// A frame gets no more than `most_paths`, so that a fast GPU leaves time for the host's own work.
    pub fn new(most_paths: u32) -> Self {
        Self { paths: f64::from(most_paths / 16), most_paths: most_paths.into() }
    }

    pub fn paths(&self) -> u32 {
        self.paths as u32
    }

    /// Takes a finished batch, and the least and the most time that it may have taken.
    pub fn observe(&mut self, paths: u64, [least, most]: [Duration; 2]) {
        let fitting = |seconds: f64, took: Duration| paths as f64 * seconds / took.as_secs_f64().max(1e-9);
        let affordable = fitting(BATCH_SECONDS, most).min(MAX_GROWTH * self.paths);
        // A small batch, such as the last of a pass, says nothing against the pace unless it was itself too slow.
        let limits = [(BATCH_SECONDS, least), (MOST_SECONDS, most)].into_iter();
        let broken = limits.filter(|(seconds, took)| took.as_secs_f64() > *seconds);
        let allowed = broken.map(|(seconds, took)| fitting(seconds, took)).fold(f64::MAX, f64::min);
        self.paths = self.paths.max(affordable).min(allowed).clamp(1.0, self.most_paths);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The seconds that each of the first batches takes, for a host that draws at an interval or waits for the GPU.
    fn batches(paths_a_second: f64, interval: f64, is_blocked: bool) -> Vec<f64> {
        let mut pace = Pace::new(1 << 21);
        let batch = |_| {
            let seconds = f64::from(pace.paths()) / paths_a_second;
            let seen = (seconds / interval).floor() * interval;
            let bounds = if is_blocked { [0.0, seconds.max(interval)] } else { [seen, seen + interval] };
            pace.observe(pace.paths().into(), bounds.map(Duration::from_secs_f64));
            seconds
        };
        (0..20).map(batch).collect()
    }

    #[test]
    fn a_slow_gpu_gets_short_batches_and_a_fast_one_full_frames() {
        for (speed, is_blocked) in [(2e5, false), (2e5, true), (5e6, false), (5e6, true)] {
            let seconds = batches(speed, 1.0 / 60.0, is_blocked);
            assert!(seconds[0] < 1.0 && seconds[1..].iter().all(|it| (0.02..0.41).contains(it)), "{seconds:?}");
        }
        assert_eq!(batches(1e9, 1.0 / 60.0, false)[19], f64::from(1 << 21) / 1e9);
        let of_slow_host = batches(1e9, 0.2, false);
        assert_eq!(of_slow_host[19], of_slow_host[0], "a host that draws seldom does not starve the view");
    }

    #[test]
    fn a_small_last_batch_keeps_the_pace() {
        let mut pace = Pace::new(1 << 21);
        pace.observe(100, [Duration::ZERO, Duration::from_millis(100)]);
        assert_eq!(pace.paths(), Pace::new(1 << 21).paths());
    }
}
