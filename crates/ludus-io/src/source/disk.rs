//! The machine's own files, as a [`Source`].

use crate::limits::{Limits, within};
use crate::source::{Source, no_such_file, without_dots};
use ludus_core::{Error, ErrorCode, Location};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf, absolute};

/// The machine's own files, within the default limits.
#[derive(Clone, Copy, Debug, Default)]
pub struct FileSystem;

/// The machine's own files, with other limits or within one folder. Start from [`GuardedFiles::default`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GuardedFiles {
    /// What a file may ask for.
    pub limits: Limits,
    /// With a folder, nothing outside it is read: not by `..`, by an absolute path, or through a link.
    pub root: Option<PathBuf>,
}

impl Source for FileSystem {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        GuardedFiles::default().read(path)
    }

    fn list(&self, folder: &Path) -> Vec<OsString> {
        GuardedFiles::default().list(folder)
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        nearest_real(path).map_or_else(|| path.into(), |(real, rest)| without_dots(&real.join(rest)))
    }
}

/// The real path of the nearest ancestor that exists, and the way from there.
fn nearest_real(path: &Path) -> Option<(PathBuf, PathBuf)> {
    let whole = absolute(Path::new(".").join(path)).ok()?;
    whole.ancestors().find_map(|it| Some((it.canonicalize().ok()?, whole.strip_prefix(it).ok()?.into())))
}

fn confined(root: &Path, path: &Path) -> io::Result<PathBuf> {
    let outside = || {
        let message = format!("it lies outside \"{}\", to which reading is confined", root.display());
        io::Error::other(Error::new(
            ErrorCode::Io,
            message,
            "move it there; or, if you trust the scene, give --confine a wider folder",
        ))
    };
    let real_root = root.canonicalize().ok().filter(|it| it.is_dir()).ok_or_else(|| {
        let message = "reading is confined to a folder that does not exist";
        let help = "give --confine the folder that holds the scene and its files";
        io::Error::other(Error::new(ErrorCode::Io, message, help).at(Location::file(root)))
    })?;
    // Whether a file outside exists is not the scene's to find out, so a missing one is judged by its nearest ancestor.
    let (real, rest) = nearest_real(path).ok_or_else(outside)?;
    match without_dots(&real.join(&rest)).starts_with(real_root) {
        true if rest.as_os_str().is_empty() => Ok(real),
        true => Err(no_such_file()),
        false => Err(outside()),
    }
}

impl Source for GuardedFiles {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let path = self.root.as_ref().map_or(Ok(path.into()), |root| confined(root, path))?;
        let metadata = path.metadata()?;
        // A device has no end, and a pipe may never answer.
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a plain file"));
        }
        within("bytes in the file", metadata.len(), self.limits.file_bytes, "file_bytes").map_err(io::Error::other)?;
        ludus_core::memory::check("reading it", metadata.len()).map_err(io::Error::other)?;
        let bytes = std::fs::read(&path)?;
        if bytes.starts_with(b"version https://git-lfs.") {
            return Err(io::Error::other(Error::malformed(
                "it is only a Git LFS pointer",
                "fetch the file with `git lfs pull`",
            )));
        }
        Ok(bytes)
    }

    fn limits(&self) -> Limits {
        self.limits
    }

    fn list(&self, folder: &Path) -> Vec<OsString> {
        let folder = self.root.as_ref().map_or(Ok(Path::new(".").join(folder)), |root| confined(root, folder));
        folder.and_then(std::fs::read_dir).into_iter().flatten().flatten().map(|entry| entry.file_name()).collect()
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        FileSystem.real_path(path)
    }
}
