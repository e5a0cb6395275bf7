//! Reading a scene from the disk, or from the copy of its files that a cluster's client has sent.

use ludus::{GuardedFiles, Import, Limits, LoadOptions, MemoryFiles, Result, Source};
use pyo3::prelude::*;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

pub type Files = HashMap<PathBuf, Vec<u8>>;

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

    fn load_from(self, source: &dyn Source) -> Result<Import> {
        let mut options = LoadOptions::default();
        (options.seconds, options.animation, options.variant) = (self.time, self.animation, self.variant);
        let import = ludus::load_with(source, &self.path, &options)?;
        if self.strict { import.strict() } else { Ok(import) }
    }

    pub fn load(self, sent: Option<Files>) -> Result<Import> {
        let disk = self.disk()?;
        let Some(sent) = sent else { return self.load_from(&disk) };
        let files = sent.into_iter().fold(MemoryFiles::default(), |held, (path, bytes)| held.with(path, bytes));
        self.load_from(&Sent { files, limits: disk.limits })
    }

    /// All that loading it reads.
    pub fn files(self) -> Result<Files> {
        let recorder = Recorder { disk: self.disk()?, copies: Mutex::default() };
        self.load_from(&recorder)?;
        Ok(recorder.copies.into_inner().unwrap_or_else(PoisonError::into_inner))
    }
}

struct Recorder {
    disk: GuardedFiles,
    copies: Mutex<Files>,
}

impl Source for Recorder {
    fn read(&self, path: &Path) -> std::io::Result<Vec<u8>> {
        let bytes = self.disk.read(path)?;
        self.copies.lock().unwrap_or_else(PoisonError::into_inner).insert(path.into(), bytes.clone());
        Ok(bytes)
    }

    fn limits(&self) -> Limits {
        self.disk.limits
    }

    fn list(&self, folder: &Path) -> Vec<std::ffi::OsString> {
        self.disk.list(folder)
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        self.disk.real_path(path)
    }
}

struct Sent {
    files: MemoryFiles,
    limits: Limits,
}

impl Source for Sent {
    fn read(&self, path: &Path) -> std::io::Result<Vec<u8>> {
        self.files.read(path)
    }

    fn limits(&self) -> Limits {
        self.limits
    }

    fn list(&self, folder: &Path) -> Vec<std::ffi::OsString> {
        self.files.list(folder)
    }

    /// The client has judged which files may be read, and its folders mean nothing here. So none is outside.
    fn real_path(&self, _: &Path) -> PathBuf {
        PathBuf::new()
    }
}
