//! The files that a command reads: within the user's bounds, and never replaced by its own output.

use super::values::limit;
use clap::Args;
use ludus::{Error, ErrorCode, GuardedFiles, Limits, Location, Result, Source};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

#[derive(Args, Clone, Default)]
pub struct LimitFlags {
    /// Raise or lower a limit on what a file may ask for, such as triangles=1000000
    #[arg(long, value_name = "NAME=N", value_parser = limit)]
    limit: Vec<(String, u64)>,
}

#[derive(Args, Clone, Default)]
pub struct Guard {
    /// Let the scene read no file outside this folder
    #[arg(long, value_name = "FOLDER")]
    confine: Option<PathBuf>,
    #[command(flatten)]
    pub limits: LimitFlags,
}

/// A source of files that remembers which paths it has read.
pub struct Inputs {
    files: GuardedFiles,
    paths: Mutex<Vec<PathBuf>>,
}

impl Source for Inputs {
    fn read(&self, path: &Path) -> std::io::Result<Vec<u8>> {
        self.paths.lock().unwrap_or_else(PoisonError::into_inner).push(path.into());
        self.files.read(path)
    }

    fn limits(&self) -> Limits {
        self.files.limits
    }

    fn list(&self, folder: &Path) -> Vec<std::ffi::OsString> {
        self.files.list(folder)
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        self.files.real_path(path)
    }
}

impl Inputs {
    /// Runs `read`, and fails if that took a file which the command would go on to write.
    fn sparing<T>(self, outputs: &[PathBuf], read: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        let value = read(&self)?;
        let inputs = self.paths.into_inner().unwrap_or_else(PoisonError::into_inner);
        let is_input = |real: PathBuf| inputs.iter().any(|it| it.canonicalize().is_ok_and(|it| it == real));
        let Some(output) = outputs.iter().find(|it| it.canonicalize().is_ok_and(is_input)) else { return Ok(value) };
        let message = "the output would replace a file that this command reads, such as a texture";
        Err(Error::new(ErrorCode::InvalidSettings, message, "give -o another name").at(Location::file(output)))
    }
}

impl LimitFlags {
    fn inputs(&self, root: Option<PathBuf>) -> Result<Inputs> {
        let mut files = GuardedFiles::default();
        files.root = root;
        self.limit.iter().try_for_each(|(name, value)| files.limits.set(name, *value))?;
        Ok(Inputs { files, paths: Mutex::default() })
    }

    /// Reads a file that the user has named, which may lie anywhere.
    pub fn read<T>(&self, outputs: &[PathBuf], read: impl FnOnce(&Inputs) -> Result<T>) -> Result<T> {
        self.inputs(None)?.sparing(outputs, read)
    }
}

impl Guard {
    /// Checks a file that the command finds beside the scene. It came with the scene, so `--confine` applies to it too.
    pub fn refuse_link(&self, path: PathBuf) -> Result<PathBuf> {
        if self.confine.is_none() || !path.is_symlink() {
            return Ok(path);
        }
        let message = "this is a link, which --confine does not follow";
        Err(Error::new(ErrorCode::Io, message, "remove it, or name the file yourself").at(Location::file(&path)))
    }

    /// Reads a scene, with all the files that it names.
    pub fn read<T>(&self, outputs: &[PathBuf], read: impl FnOnce(&Inputs) -> Result<T>) -> Result<T> {
        self.limits.inputs(self.confine.clone())?.sparing(outputs, read)
    }
}
