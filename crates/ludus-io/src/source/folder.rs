//! Reading the files that a scene names.

use super::reading::{Reading, Whereabouts, folder_of, without_quotes};
use super::search::{Spelling, spellings};
use super::{Convention, ENDINGS, extension, is_material, is_model, tile_names, unreadable};
use crate::Limits;
use crate::source::text::{path_from_name, shown};
use ludus_core::{Error, ErrorCode, Result};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;

/// The folder that a scene's relative paths start from. Names are bytes, and on Unix those bytes are the path.
#[derive(Clone, Copy)]
pub(crate) struct Folder<'a> {
    pub reading: &'a Reading<'a>,
    path: &'a Path,
    is_users_choice: bool,
    is_lenient: bool,
    pub convention: Convention,
}

/// A file that a scene names, as it was found.
pub(crate) struct File {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    /// Whether it lies outside the scene's folder, so that no message may quote it.
    pub is_outside: bool,
}

/// A UDIM tile's column and row, and its file.
pub(crate) type TileFile = ([u32; 2], File);

impl File {
    /// An error about this file's content, fit to be shown at any place.
    pub fn discreet(&self, error: Error) -> Error {
        if self.is_outside { without_quotes(error) } else { error }
    }
}

/// Whether a file is there, but cannot be used, so that no other may take its place.
fn is_refusal(error: &io::Error) -> bool {
    error.get_ref().and_then(|it| it.downcast_ref::<Error>()).is_some_and(|it| it.code() != ErrorCode::Io)
}

impl<'a> Reading<'a> {
    /// The folder of the scene's own file.
    pub fn folder(&'a self) -> Folder<'a> {
        let path = folder_of(self.scene_file);
        Folder { reading: self, path, is_users_choice: false, is_lenient: false, convention: Convention::Standard }
    }
}

impl<'a> Folder<'a> {
    /// The same folder, in another reading.
    pub fn within(self, reading: &'a Reading<'a>) -> Self {
        Self { reading, ..self }
    }

    /// The folder of another file of the same scene.
    pub fn beside(&self, file: &'a Path) -> Self {
        Self { path: file.parent().unwrap_or(Path::new("")), ..*self }
    }

    /// For a World or a material, whose models, images and definitions lie wherever the user put them.
    pub fn of_users_choices(self) -> Self {
        Self { is_users_choice: true, ..self }
    }

    /// For formats whose relative paths often lead nowhere: a file is also found by the last parts of one.
    pub fn lenient(self) -> Self {
        Self { is_lenient: true, ..self }
    }

    /// With another way of reading EXR files.
    pub fn with_convention(self, convention: Convention) -> Self {
        Self { convention, ..self }
    }

    pub fn limits(&self) -> Limits {
        self.reading.source.limits()
    }

    /// How many more triangles the scene may have.
    pub fn room_for_triangles(&self) -> u64 {
        self.limits().triangles.saturating_sub(self.reading.triangles.load(Relaxed))
    }

    /// Refuses this many more triangles if the scene has no room for them, and counts none.
    pub fn check_room_for_triangles(&self, count: u64) -> Result<()> {
        self.limits().check_counts(self.reading.triangles.load(Relaxed).saturating_add(count), 0)
    }

    /// Counts triangles against the limit. An importer calls this before it reserves their memory.
    pub fn draw_triangles(&self, count: u64) -> Result<()> {
        self.check_room_for_triangles(count).map(|()| _ = self.reading.triangles.fetch_add(count, Relaxed))
    }

    /// The path of a name as it is written, which serves as a key and as a place. The file may be found elsewhere.
    pub fn locate(&self, name: impl AsRef<[u8]>) -> PathBuf {
        self.path.join(path_from_name(name.as_ref()))
    }

    /// Whether a file has this ending once its links are followed.
    pub fn is_really(&self, path: &Path, ending: &str) -> bool {
        extension(&self.reading.source.real_path(path)) == ending
    }

    pub fn read(&self, name: impl AsRef<[u8]>) -> Result<Vec<u8>> {
        self.open(name).map(|file| file.bytes)
    }

    /// Finds a file: as it is named, without quotes or escapes, by the end of another machine's path, and in any case.
    pub fn open(&self, name: impl AsRef<[u8]>) -> Result<File> {
        let name = name.as_ref();
        let first_error = match self.fetch(self.locate(name), name) {
            Ok(file) => return Ok(file),
            Err(error) if is_refusal(&error) => return Err(self.unreadable(name, error)),
            Err(error) => error,
        };
        for (rank, spelling) in spellings(name, self.is_lenient).iter().enumerate() {
            let exact = self.path.join(&spelling.path);
            let outcome = match (rank > 0).then(|| self.fetch(exact.clone(), name)) {
                Some(outcome) if outcome.as_ref().err().is_none_or(is_refusal) => outcome,
                _ => match self.in_any_case(&spelling.path).map_err(|error| self.unreadable(name, error))? {
                    Some(path) if path != exact => self.fetch(path, name),
                    _ => continue,
                },
            };
            match outcome {
                Ok(file) => {
                    self.note_finding(spelling, &file.path, &exact);
                    return Ok(file);
                }
                Err(error) if is_refusal(&error) => return Err(self.unreadable(name, error)),
                Err(_) => {}
            }
        }
        Err(self.unreadable(name, first_error))
    }

    /// The note gives only the file, since the name may come from one that must not be quoted.
    fn note_finding(&self, spelling: &Spelling, found: &Path, exact: &Path) {
        if spelling.is_guess || found != exact {
            let how = if spelling.is_guess { "by another path" } else { "in another letter case" };
            self.reading.note(format!("\"{}\" is read, though it is named {how}", found.display()));
        }
    }

    fn in_any_case(&self, path: &Path) -> io::Result<Option<PathBuf>> {
        let mut found = self.reading.listings.in_any_case(self.path, path);
        found.retain(|path| self.may_read(&self.reading.whereabouts(path)));
        let exact = self.path.join(path);
        match &found[..] {
            _ if found.contains(&exact) => Ok(Some(exact)),
            [first, second, ..] => {
                let message = format!("it may be \"{}\" or \"{}\"", first.display(), second.display());
                let help = "the two differ only in letter case: spell the name as one of them is";
                Err(io::Error::other(Error::new(ErrorCode::Io, message, help)))
            }
            _ => Ok(found.pop()),
        }
    }

    fn may_read(&self, place: &Whereabouts) -> bool {
        let is_content = || {
            let name = place.real.file_name().unwrap_or_default().to_string_lossy();
            !name.starts_with('.')
                && (is_model(&place.real)
                    || is_material(&place.real)
                    || ENDINGS.iter().chain(&["wgsl"]).any(|ending| extension(&place.real) == *ending))
        };
        !place.is_hidden || (self.is_users_choice && is_content())
    }

    fn fetch(&self, path: PathBuf, name: &[u8]) -> io::Result<File> {
        let place = self.reading.whereabouts(&path);
        if !self.may_read(&place) {
            let (message, help) = ("it is hidden, and lies outside the scene's folder", "copy it into that folder");
            return Err(io::Error::other(Error::new(ErrorCode::Io, message, help)));
        }
        if place.is_foreign && self.reading.is_aside {
            self.reading.log_denial();
            let (message, help) =
                ("only another pose needs it, and it lies outside the scene's folder", "copy it into that folder");
            return Err(io::Error::other(Error::new(ErrorCode::Io, message, help)));
        }
        let bytes = self.reading.source.read(&path)?;
        if place.is_outside {
            self.reading.list_as_outside(&path);
        }
        if place.is_foreign && !self.is_users_choice {
            [&path, &self.locate(name)].into_iter().for_each(|path| self.reading.keep_unquoted(path));
        }
        Ok(File { path, bytes, is_outside: place.is_foreign })
    }

    fn unreadable(&self, name: &[u8], error: io::Error) -> Error {
        let folder = if self.path.as_os_str().is_empty() { Path::new(".") } else { self.path };
        let mut help = format!("paths are relative to the file that names them, in \"{}\"", folder.display());
        if shown(name).contains(char::REPLACEMENT_CHARACTER) {
            help += "; save the file that names it as UTF-8";
        }
        unreadable(&format!("\"{}\"", shown(name)), error, &help)
    }

    /// The UDIM tiles that a name stands for, or `None` if it is no pattern.
    pub fn open_tiles(&self, name: &[u8]) -> Result<Option<Vec<TileFile>>> {
        let spellings = spellings(name, self.is_lenient);
        if spellings.iter().all(|it| tile_names::name_of(&it.path, [0, 0]).is_none()) {
            return Ok(None);
        }
        self.find_tiles(name, &spellings).map(Some).map_err(|error| self.unreadable(name, error))
    }

    /// The tiles of the first spelling that has any.
    fn find_tiles(&self, name: &[u8], spellings: &[Spelling]) -> io::Result<Vec<TileFile>> {
        let mut found = Vec::new();
        for spelling in spellings {
            for (place, path) in tile_names::names(&spelling.path) {
                let Some(own) = self.in_any_case(&path)? else { continue };
                self.note_finding(spelling, &own, &self.path.join(path));
                found.push((place, self.fetch(own, name)?));
            }
            if !found.is_empty() {
                return Ok(found);
            }
        }
        // A source that cannot list its folders, such as a web server, is asked for each of the usual tiles.
        let mut failure = super::no_such_file();
        for (place, path) in spellings.iter().flat_map(|it| tile_names::names(&it.path)).take(tile_names::USUAL_COUNT) {
            match self.fetch(self.path.join(path), name) {
                Ok(file) => found.push((place, file)),
                Err(error) if is_refusal(&error) => return Err(error),
                Err(error) => failure = error,
            }
        }
        if found.is_empty() { Err(failure) } else { Ok(found) }
    }
}
