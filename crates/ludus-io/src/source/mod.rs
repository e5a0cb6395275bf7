//! Where files come from. Importers read every byte through a [`Source`], so they also run where there is no disk.

pub mod disk;
pub mod text;

mod convention;
mod folder;
mod json_text;
mod kinds;
mod read_ahead;
mod reading;
mod search;
mod tile_names;

pub use convention::Convention;
pub(crate) use folder::{File, Folder};
pub(crate) use json_text::JsonText;
pub use kinds::{ENDINGS, MATERIAL_ENDING};
pub(crate) use kinds::{extension, is_material, is_model, unpacked_extension};
pub(crate) use read_ahead::ReadAhead;
pub(crate) use reading::{Reading, without_quotes};
pub use search::read_named;

use crate::Limits;
use ludus_core::{Error, ErrorCode, Location, Result};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

/// A provider of whole files.
pub trait Source: Sync {
    /// The bytes of one file. Paths inside a scene arrive joined to the scene file's folder.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// What its files may ask for. Only the source itself can refuse a large file before reading it.
    fn limits(&self) -> Limits {
        Limits::default()
    }

    /// The names of the files and folders in a folder, or none if they cannot be known. With them, a file is found
    /// whose name a scene spells in another letter case.
    fn list(&self, folder: &Path) -> Vec<OsString> {
        let _ = folder;
        Vec::new()
    }

    /// Where a path leads once its links are followed, whether or not anything is there. This tells which files lie
    /// outside a scene's folder.
    fn real_path(&self, path: &Path) -> PathBuf {
        without_dots(&std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| Path::new("/").join(path)))
    }
}

/// Files held in memory.
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles(BTreeMap<PathBuf, Vec<u8>>);

impl MemoryFiles {
    /// These files and one more.
    pub fn with(mut self, path: impl AsRef<Path>, bytes: impl Into<Vec<u8>>) -> Self {
        self.0.insert(without_dots(path.as_ref()), bytes.into());
        self
    }
}

impl Source for MemoryFiles {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.get(&without_dots(path)).cloned().ok_or_else(no_such_file)
    }

    fn list(&self, folder: &Path) -> Vec<OsString> {
        let folder = without_dots(folder);
        let within = self.0.range(folder.clone()..).map_while(|(path, _)| path.strip_prefix(&folder).ok());
        let mut names = Vec::from_iter(within.filter_map(|rest| rest.iter().next().map(OsString::from)));
        names.dedup();
        names
    }
}

pub(crate) fn no_such_file() -> io::Error {
    io::Error::new(io::ErrorKind::NotFound, "no such file")
}

pub(crate) fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => drop(plain.pop()),
            other => plain.push(other),
        }
    }
    plain
}

/// A source's own refusal keeps its code and its repair.
fn unreadable(subject: &str, error: io::Error, help: &str) -> Error {
    let subject = format!("cannot read {subject}");
    error.downcast::<Error>().unwrap_or_else(|other| Error::new(ErrorCode::Io, other.to_string(), help)).about(subject)
}

/// The content of a file, which is compressed if its name ends in `.gz`.
pub(crate) fn unpack(path: &Path, bytes: Vec<u8>, limits: &Limits) -> Result<Vec<u8>> {
    if extension(path) != "gz" {
        return Ok(bytes);
    }
    let mut unpacked = Vec::new();
    let room = limits.most_unpacked(bytes.len()).saturating_add(1);
    flate2::read::MultiGzDecoder::new(&bytes[..]).take(room).read_to_end(&mut unpacked).map_err(|error| {
        Error::malformed(format!("cannot decompress the file: {error}"), "it may be cut short; copy it again")
            .at(Location::file(path))
    })?;
    limits.check_unpacked(unpacked.len() as u64, bytes.len()).map_err(|error| error.at(Location::file(path)))?;
    Ok(unpacked)
}
