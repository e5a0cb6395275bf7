//! Where files come from. Importers read every byte through a [`Source`], so they also run where there is no disk.

use crate::Limits;
use crate::images::{Encoding, decode_texture};
use ludus_scene::{Error, ErrorCode, Location, Result, Texture};
use percent_encoding::percent_decode_str;
use std::collections::HashMap;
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
}

/// Files held in memory.
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles(HashMap<PathBuf, Vec<u8>>);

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

/// The folder that a scene's relative paths start from.
#[derive(Clone, Copy)]
pub(crate) struct Folder<'a> {
    source: &'a dyn Source,
    path: &'a Path,
}

impl<'a> Folder<'a> {
    pub fn of(source: &'a dyn Source, scene_file: &'a Path) -> Self {
        Self { source, path: scene_file.parent().unwrap_or(Path::new("")) }
    }

    /// The folder of another file from the same source.
    pub fn beside(&self, file: &'a Path) -> Self {
        Self::of(self.source, file)
    }

    pub fn limits(&self) -> Limits {
        self.source.limits()
    }

    /// Scenes written on Windows separate folders with backslashes.
    pub fn locate(&self, name: &str) -> PathBuf {
        self.path.join(name.replace('\\', "/"))
    }

    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        // Tools that think in URIs escape names in any format.
        let unescaped =
            |error| self.source.read(&self.locate(&percent_decode_str(name).decode_utf8_lossy())).map_err(|_| error);
        self.source.read(&self.locate(name)).or_else(unescaped).map_err(|error: io::Error| {
            let folder = if self.path.as_os_str().is_empty() { Path::new(".") } else { self.path };
            let mut help = format!("paths are relative to the scene file, in \"{}\"", folder.display());
            if name.contains(char::REPLACEMENT_CHARACTER) {
                help += "; save the file that names it as UTF-8";
            } else if let Some((_, last)) = name.rsplit_once(['/', '\\'])
                && self.source.read(&self.locate(last)).is_ok()
            {
                // Exporters write the path that the file had on their own machine.
                help += &format!(", which has \"{last}\": write only that name");
            }
            unreadable(&format!("\"{name}\""), error, &help)
        })
    }

    pub fn read_texture(&self, name: &str, encoding: Encoding) -> Result<Texture> {
        decode_texture(Path::new(name), &self.read(name)?, encoding, &self.limits()).map_err(|error| error.about(name))
    }
}

/// Reads a file that the user named.
pub(crate) fn read_named(source: &dyn Source, path: &Path) -> Result<Vec<u8>> {
    let help = "check its path and its permissions";
    source.read(path).map_err(|error| unreadable("the file", error, help).at(Location::file(path)))
}

/// A source's own refusal keeps its code and its repair.
fn unreadable(subject: &str, error: io::Error, help: &str) -> Error {
    let subject = format!("cannot read {subject}");
    error.downcast::<Error>().unwrap_or_else(|other| Error::new(ErrorCode::Io, other.to_string(), help)).about(subject)
}

/// The extension in lower case, without its dot.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The extension, or the one before `.gz`.
pub(crate) fn unpacked_extension(path: &Path) -> String {
    if extension(path) == "gz" { extension(&path.with_extension("")) } else { extension(path) }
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
