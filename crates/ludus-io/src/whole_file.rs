//! Writing a file so that it appears whole or not at all. A browser has no files, and refuses.

use ludus_scene::{Error, ErrorCode, Location, Result};
use std::io;
use std::path::Path;

pub fn unwritable(path: &Path, reason: impl std::fmt::Display) -> Error {
    let help = "name a file in a folder that exists, has room, and lets you write";
    Error::new(ErrorCode::Io, format!("cannot write the file: {reason}"), help).at(Location::file(path))
}

/// Finds out whether [`write`] could succeed. Nothing is changed.
pub fn check(path: &Path) -> Result<()> {
    replace(path, None).map_err(|error| unwritable(path, error))
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, Some(bytes)).map_err(|error| unwritable(path, error))
}

#[cfg(not(target_family = "wasm"))]
fn replace(path: &Path, bytes: Option<&[u8]>) -> io::Result<()> {
    // Renaming would take the place of any of these.
    match path.metadata() {
        Ok(old) if old.is_dir() => return Err(io::Error::other("it is a folder")),
        Ok(old) if !old.is_file() => return Err(io::Error::other("it is not a plain file")),
        Ok(old) if old.permissions().readonly() => return Err(io::Error::other("it is read-only")),
        _ => {}
    }
    // A link is written through, not replaced.
    let mut file = atomic_write_file::AtomicWriteFile::open(path.canonicalize().as_deref().unwrap_or(path))?;
    let Some(bytes) = bytes else { return file.discard() };
    io::Write::write_all(&mut file, bytes)?;
    file.commit()
}

#[cfg(target_family = "wasm")]
fn replace(_: &Path, _: Option<&[u8]>) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
