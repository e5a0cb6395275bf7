//! Writing a file so that it appears whole or not at all. A browser has no files, and refuses.

#[cfg(not(target_family = "wasm"))]
mod scratch;

use crate::{Error, ErrorCode, Location, Result};
use std::io;
use std::path::Path;

type Fill<'a> = &'a dyn Fn(&mut dyn io::Write) -> io::Result<()>;

pub fn unwritable(path: &Path, reason: impl std::fmt::Display) -> Error {
    let help = "name a file in a folder that exists, has room, and lets you write";
    Error::new(ErrorCode::Io, format!("cannot write the file: {reason}"), help).at(Location::file(path))
}

/// Finds out whether [`write`] could succeed. The file is not changed.
pub fn check(path: &Path) -> Result<()> {
    system::replace(path, None).map_err(|error| unwritable(path, error))
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    write_with(path, &|file| file.write_all(bytes))
}

/// For a file that is too large to hold a second time in memory. `fill` may be asked to start over.
pub fn write_with(path: &Path, fill: Fill) -> Result<()> {
    system::replace(path, Some(fill)).map_err(|error| unwritable(path, error))
}

/// Makes a folder that is not there yet, with all that `fill` writes into the folder that it is given.
pub fn write_folder(path: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    system::write_folder(path, fill)
}

/// Whether two paths lead to one file, or will once it is written.
pub fn is_same(path: &Path, other: &Path) -> bool {
    system::is_same(path, other)
}

/// Waits for the turn to read a file, change it and write it back, and keeps that turn until the result is dropped.
///
/// It never fails: a folder that takes no lock file takes no other file either, and a disk without locks is still
/// written to.
#[must_use]
pub fn lock(path: &Path) -> impl Sized + use<> {
    system::lock(path)
}

#[cfg(not(target_family = "wasm"))]
mod system {
    use super::scratch::Scratch;
    use super::{Fill, unwritable};
    use crate::Result;
    use std::fs::{self, File, Metadata};
    use std::io::{self, BufWriter, Write};
    use std::path::{Path, PathBuf};

    /// Where a shared disk keeps its locks for each machine apart, another machine may take a draft for litter.
    const ATTEMPTS: u32 = 3;

    fn folder_of(path: &Path) -> &Path {
        path.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."))
    }

    /// A link is written through, not replaced.
    fn real(path: &Path) -> PathBuf {
        let in_real_folder = || Some(folder_of(path).canonicalize().ok()?.join(path.file_name()?));
        path.canonicalize().ok().or_else(in_real_folder).unwrap_or(path.into())
    }

    pub fn replace(path: &Path, fill: Option<Fill>) -> io::Result<()> {
        let (old, path) = (path.metadata().ok(), real(path));
        // Renaming would take the place of any of these.
        match &old {
            Some(old) if old.is_dir() => return Err(io::Error::other("it is a folder")),
            Some(old) if !old.is_file() => return Err(io::Error::other("it is not a plain file")),
            Some(old) if old.permissions().readonly() => return Err(io::Error::other("it is read-only")),
            _ => {}
        }
        // A name that the disk cannot hold must fail now, and not after the render.
        path.try_exists()?;
        let mut attempt = 1;
        loop {
            let draft = Scratch::new(folder_of(&path))?;
            let Some(fill) = fill else { return Ok(()) };
            match commit(&draft, &path, old.as_ref(), fill) {
                Err(_) if attempt < ATTEMPTS && !draft.path.exists() => attempt += 1,
                outcome => return outcome,
            }
        }
    }

    fn commit(draft: &Scratch, path: &Path, old: Option<&Metadata>, fill: Fill) -> io::Result<()> {
        if let Some(old) = old {
            // Only a privileged user may give a file away, and some disks have neither owners nor permissions.
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                _ = fchown(&draft.file, Some(old.uid()), Some(old.gid()));
            }
            _ = draft.file.set_permissions(old.permissions());
        }
        let mut writer = BufWriter::with_capacity(1 << 16, &draft.file);
        fill(&mut writer)?;
        writer.flush()?;
        draft.file.sync_all()?;
        fs::rename(&draft.path, path)?;
        // This makes the new name outlast a loss of power, on systems that can open a folder.
        _ = File::open(folder_of(path)).and_then(|folder| folder.sync_all());
        Ok(())
    }

    pub fn write_folder(path: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        let parent = folder_of(path);
        let scratch = fs::create_dir_all(parent).and_then(|()| Scratch::new(parent));
        let scratch = scratch.map_err(|error| unwritable(path, error))?;
        let draft = scratch.folder();
        fs::create_dir(&draft).map_err(|error| unwritable(path, error))?;
        fill(&draft)?;
        fs::rename(draft, path).map_err(|error| unwritable(path, error))
    }

    pub fn is_same(path: &Path, other: &Path) -> bool {
        // The comparison opens both, and a pipe may never answer.
        let are_one_file =
            || path.is_file() && other.is_file() && same_file::is_same_file(path, other).is_ok_and(|it| it);
        real(path) == real(other) || are_one_file()
    }

    pub fn lock(path: &Path) -> Option<Scratch> {
        let path = real(path);
        // A disk may ignore case.
        let name = path.file_name()?.to_string_lossy().to_lowercase();
        Scratch::shared(folder_of(&path), xxhash_rust::xxh3::xxh3_64(name.as_bytes())).ok()
    }
}

#[cfg(target_family = "wasm")]
mod system {
    use super::{Fill, unwritable};
    use crate::Result;
    use std::io;
    use std::path::Path;

    pub fn replace(_: &Path, _: Option<Fill>) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn write_folder(path: &Path, _: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        Err(unwritable(path, io::ErrorKind::Unsupported))
    }

    pub fn is_same(path: &Path, other: &Path) -> bool {
        path == other
    }

    pub fn lock(_: &Path) -> Option<()> {
        None
    }
}
