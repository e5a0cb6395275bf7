//! What ray passes keep from frame to frame, and the changes that make them start over.

use crate::host::Host;
use crate::host::frame::Frame;
use crate::host::sampling::Sampling;
use crate::pass::ray::ray_pass::Launch;
use ludus_raster::Mapping;
use ludus_scene::{Camera, Scene};

#[derive(Debug, Default)]
pub struct Progress {
    /// Of the last frame that was recorded.
    last: Option<(Scene, Vec<Camera>, Mapping, Sampling, u64)>,
    /// The frames since the last restart.
    pub age: u32,
    restarts: u32,
    revision: u32,
    history_stamp: u32,
    /// Planning a frame sets these three, and only recording one clears them, so that a refused frame loses no change.
    pub must_restart: bool,
    pub loses_history: bool,
    pub has_new_scene: bool,
}

impl Progress {
    /// Notices what has changed.
    pub fn plan(&mut self, host: &Host, frame: &Frame, is_resized: bool) {
        self.has_new_scene |= self.last.as_ref().is_none_or(|(scene, ..)| !scene.is(frame.scene));
        self.loses_history |= is_resized
            || self.has_new_scene
            || self.last.as_ref().is_some_and(|(_, _, mapping, sampling, inputs)| {
                (*mapping, *sampling, *inputs) != (frame.mapping, host.sampling, host.input_revision)
            });
        self.must_restart |= self.loses_history
            || self
                .last
                .as_ref()
                .is_some_and(|(_, cameras, ..)| !cameras.iter().eq((0..frame.cameras.0).map(frame.cameras.1)));
    }

    /// Begins a frame, and returns what all of its launches share.
    pub fn begin(&mut self, host: &Host, frame: &Frame) -> Launch {
        let (sampling, is_first) = (host.sampling, self.last.is_none());
        if self.must_restart {
            let cameras = (0..frame.cameras.0).map(frame.cameras.1).cloned().collect();
            self.last = Some((frame.scene.clone(), cameras, frame.mapping, sampling, host.input_revision));
            // New numbers after each restart keep the noise from clinging to the screen. A capture begins with its
            // seed alone.
            let begins = is_first || (self.loses_history && sampling.warm_up.is_some());
            (self.age, self.restarts) = (0, if begins { 0 } else { self.restarts.wrapping_add(1) });
            self.revision = self.revision.wrapping_add(self.has_new_scene.into());
        }
        self.history_stamp = self.history_stamp.wrapping_add(1 + u32::from(self.loses_history)).max(2);
        let is_collecting = self.age >= sampling.warm_up.unwrap_or(0);
        Launch {
            has_moved: (self.has_new_scene && !is_first).into(),
            seconds: frame.seconds,
            gain: host.gain(frame),
            seed: [sampling.seed as u32, (sampling.seed >> 32) as u32 ^ self.restarts],
            jitter: frame.jitter.pixels.into(),
            watched: sampling.watched.filter(|_| is_collecting).unwrap_or([u32::MAX; 2]),
            sample_index: sampling.first_sample.wrapping_add(self.age),
            age: self.age,
            depth: sampling.depth,
            revision: self.revision,
            history_stamp: self.history_stamp,
            two: 2,
            ..Launch::default()
        }
    }

    pub fn end(&mut self) {
        self.age = self.age.wrapping_add(1).max(1);
        (self.must_restart, self.loses_history, self.has_new_scene) = (false, false, false);
    }
}
