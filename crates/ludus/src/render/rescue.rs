//! A film lives on its GPU, and is lost with it. So a long render copies it to the host now and then.

use crate::{Checkpoint, Progress};
use std::time::Duration;
use web_time::Instant;

const LEAST_INTERVAL: Duration = Duration::from_secs(10);
/// Copying takes at most one part in this many of a render's time.
const INTERVAL_IN_COPIES: u32 = 100;

#[derive(Debug)]
pub struct Rescue {
    kept: Option<Checkpoint>,
    /// How far the render had come at the last copy.
    kept_progress: Option<Progress>,
    due: Instant,
    pub has_device_failed: bool,
    /// The host's memory that the render's images will need, and that a copy must leave free.
    pub reserved_bytes: u64,
    has_lacked_room: bool,
}

impl Default for Rescue {
    fn default() -> Self {
        Self {
            kept: None,
            kept_progress: None,
            due: Instant::now() + LEAST_INTERVAL,
            has_device_failed: false,
            reserved_bytes: 0,
            has_lacked_room: false,
        }
    }
}

impl Rescue {
    pub fn note(&self) -> Option<String> {
        let note = "there is too little memory to copy the samples from the GPU, so they would be lost with it";
        self.has_lacked_room.then(|| note.into())
    }

    pub fn is_due(&self) -> bool {
        Instant::now() >= self.due
    }

    pub fn keep(&mut self, checkpoint: Checkpoint, progress: Progress, took: Duration) {
        (self.kept, self.kept_progress) = (Some(checkpoint), Some(progress));
        self.due = Instant::now() + LEAST_INTERVAL.max(INTERVAL_IN_COPIES * took);
    }

    /// Frees the copy, once the images have been made.
    pub fn forget_samples(&mut self) {
        self.kept = None;
    }

    pub fn postpone_for_lack_of_memory(&mut self) {
        (self.has_lacked_room, self.due) = (true, Instant::now() + LEAST_INTERVAL);
    }

    /// The last copy, which stands in for the device's film once the device has failed.
    pub fn after_failure(&self) -> Option<&Checkpoint> {
        self.kept.as_ref().filter(|_| self.has_device_failed)
    }

    pub fn progress_after_failure(&self) -> Option<Progress> {
        self.kept_progress.filter(|_| self.has_device_failed)
    }
}
