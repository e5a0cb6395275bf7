//! Reading a scene from the disk, or from the recording that a cluster's client has sent.

use crate::recording::{Recorder, Recording, Replay};
use ludus::{GuardedFiles, Import, LoadOptions, Result, Source};
use pyo3::prelude::*;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// The arguments of `ludus.load`.
#[derive(FromPyObject)]
pub struct Reading {
    path: PathBuf,
    time: Option<f64>,
    animation: Option<String>,
    variant: Option<String>,
    strict: bool,
    confine: Option<PathBuf>,
    limits: BTreeMap<String, u64>,
}

impl Reading {
    fn disk(&self) -> Result<GuardedFiles> {
        let mut disk = GuardedFiles::default();
        disk.root.clone_from(&self.confine);
        self.limits.iter().try_for_each(|(name, value)| disk.limits.set(name, *value))?;
        Ok(disk)
    }

    fn load_from(&self, source: &dyn Source, time: Option<f64>) -> Result<Import> {
        let mut options = LoadOptions::default();
        (options.seconds, options.animation, options.variant) = (time, self.animation.clone(), self.variant.clone());
        let import = ludus::load_with(source, &self.path, &options)?;
        if self.strict { import.strict() } else { Ok(import) }
    }

    pub fn load(&self) -> Result<Import> {
        self.load_from(&self.disk()?, self.time)
    }

    /// Loads it, and records what that and the loads at some later times ask of the disk.
    pub fn record(&self, later_times: &[Option<f64>]) -> Result<(Import, Recording)> {
        let recorder = Recorder::new(self.disk()?);
        later_times.iter().try_for_each(|&time| self.load_from(&recorder, time).map(drop))?;
        Ok((self.load_from(&recorder, self.time)?, recorder.finish()))
    }

    /// Gives nothing if it needs a file that was not recorded, as a model may whose parts appear with time.
    pub fn replay(&self, recording: Recording) -> Result<Option<Import>> {
        let replay = Replay::new(recording, self.disk()?.limits);
        let outcome = self.load_from(&replay, self.time);
        if replay.is_incomplete() { Ok(None) } else { outcome.map(Some) }
    }
}
