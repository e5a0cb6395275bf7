//! All that an import learned from a client's disk, with which a cluster's worker makes the very same scene.
//!
//! The files alone would not do. Which file a name stands for also depends on the reads that were refused, on the other
//! names in its folder, and on where links lead.

use ludus::{Error, ErrorCode, GuardedFiles, Limits, Source};
use pyo3::prelude::*;
use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The disk's answers, by the paths as they were asked. Those are strings, because Python's `Path` would tidy them.
#[derive(Default, FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
pub struct Recording {
    files: HashMap<OsString, Vec<u8>>,
    /// The message, any help, and whether the file is there but is refused.
    failures: HashMap<OsString, (String, Option<String>, bool)>,
    listings: HashMap<OsString, Vec<OsString>>,
    real_paths: HashMap<OsString, OsString>,
}

pub struct Recorder {
    disk: GuardedFiles,
    recording: Mutex<Recording>,
}

impl Recorder {
    pub fn new(disk: GuardedFiles) -> Self {
        Self { disk, recording: Mutex::default() }
    }

    fn recording(&self) -> MutexGuard<'_, Recording> {
        self.recording.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A listing keeps only the names that the import went on to use, since the others are not the cluster's to know.
    pub fn finish(self) -> Recording {
        let mut recording = self.recording.into_inner().unwrap_or_else(PoisonError::into_inner);
        let asked = recording.real_paths.keys().chain(recording.listings.keys());
        let used = HashSet::<OsString>::from_iter(asked.flat_map(|it| Path::new(it).iter()).map(OsStr::to_owned));
        recording.listings.values_mut().for_each(|names| names.retain(|name| used.contains(name)));
        recording
    }
}

impl Source for Recorder {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let outcome = self.disk.read(path);
        match &outcome {
            Ok(bytes) => _ = self.recording().files.insert(path.into(), bytes.clone()),
            Err(error) => {
                let failure = match error.get_ref().and_then(|it| it.downcast_ref::<Error>()) {
                    Some(own) => (own.message().into(), Some(own.help().into()), own.code() != ErrorCode::Io),
                    None => (error.to_string(), None, false),
                };
                self.recording().failures.insert(path.into(), failure);
            }
        }
        outcome
    }

    fn limits(&self) -> Limits {
        self.disk.limits
    }

    fn list(&self, folder: &Path) -> Vec<OsString> {
        let names = self.disk.list(folder);
        self.recording().listings.insert(folder.into(), names.clone());
        names
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        let real = self.disk.real_path(path);
        self.recording().real_paths.insert(path.into(), real.clone().into());
        real
    }
}

pub struct Replay {
    recording: Recording,
    limits: Limits,
    is_incomplete: AtomicBool,
}

impl Replay {
    pub fn new(recording: Recording, limits: Limits) -> Self {
        Self { recording, limits, is_incomplete: AtomicBool::new(false) }
    }

    /// Whether it was asked for a file that the client never tried to read.
    pub fn is_incomplete(&self) -> bool {
        self.is_incomplete.load(Relaxed)
    }
}

impl Source for Replay {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if let Some(bytes) = self.recording.files.get(path.as_os_str()) {
            return Ok(bytes.clone());
        }
        Err(match self.recording.failures.get(path.as_os_str()) {
            Some((message, Some(help), true)) => io::Error::other(Error::malformed(message, help)),
            Some((message, Some(help), false)) => io::Error::other(Error::new(ErrorCode::Io, message, help)),
            Some((message, None, _)) => io::Error::other(message.clone()),
            None => {
                self.is_incomplete.store(true, Relaxed);
                io::ErrorKind::NotFound.into()
            }
        })
    }

    fn limits(&self) -> Limits {
        self.limits
    }

    fn list(&self, folder: &Path) -> Vec<OsString> {
        self.recording.listings.get(folder.as_os_str()).cloned().unwrap_or_default()
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        self.recording.real_paths.get(path.as_os_str()).map_or(path.into(), PathBuf::from)
    }
}
