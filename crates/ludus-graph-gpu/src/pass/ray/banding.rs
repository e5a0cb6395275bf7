//! Into how many bands of rows a frame's ray passes are cut, so that no submission comes near a driver's watchdog.

use crate::slot;
use std::sync::{Arc, Mutex, PoisonError};
use web_time::{Duration, Instant};

/// Windows resets a GPU after two seconds. The margin is for bands that cost more than others, and for a view that turns.
const SUBMISSION_SECONDS: f64 = 0.2;

/// How a planned frame is cut.
#[derive(Clone, Copy, Debug, Default)]
pub struct Banding {
    /// Whether each band of a ray pass is submitted by itself.
    pub is_banded: bool,
    /// The number of bands, once a frame has been timed.
    pub measured: Option<u32>,
}

/// How long the last frame of this scene and size took, if one has been timed.
#[derive(Debug, Default)]
pub struct FrameTime(Arc<Mutex<Option<Duration>>>);

impl FrameTime {
    /// Any one pass may be nearly all of the frame, so each is cut into this many bands.
    pub fn bands(&self) -> Option<u32> {
        let took = *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        took.map(|it| ((it.as_secs_f64() / SUBMISSION_SECONDS).ceil() as u32).max(1))
    }

    pub fn observe(&self, took: Duration) {
        slot::fill(&self.0, took);
    }

    /// Times a frame from `start` until the encoder's work is reported done, unless an earlier frame is still being timed.
    /// That includes the host's own delays, which only makes the bands narrower than they need be.
    pub fn time(&self, encoder: &wgpu::CommandEncoder, start: Instant) {
        if Arc::strong_count(&self.0) == 1 {
            let shared = Self(self.0.clone());
            encoder.on_submitted_work_done(move || shared.observe(start.elapsed()));
        }
    }
}
