//! Reading the files that a scene names.

use super::reading::{Reading, Whereabouts, without_quotes};
use super::search::{Spelling, spellings};
use super::{extension, unreadable};
use crate::Limits;
use crate::images::tiles::{self, Tile};
use crate::images::{Convention, ENDINGS, Encoding, decode_texture_as, flaws_note};
use crate::source::text::{path_from_name, shown};
use ludus_core::{Error, ErrorCode, Result};
use ludus_scene::Texture;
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
    convention: Convention,
}

/// A file that a scene names, as it was found.
pub(crate) struct File {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    /// Whether it lies outside the scene's folder, so that no message may quote it.
    pub is_outside: bool,
}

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

impl<'a> Folder<'a> {
    pub(super) fn new(reading: &'a Reading<'a>, path: &'a Path) -> Self {
        Self { reading, path, is_users_choice: false, is_lenient: false, convention: Convention::Standard }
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
                && (crate::import::is_model(&place.real)
                    || crate::definitions::is_named(&place.real)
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

    /// Reads an image, or the UDIM tiles that the name stands for. Lay it on with [`ludus_scene::TextureMap::fitted`].
    pub fn read_texture(&self, name: impl AsRef<[u8]>, encoding: Encoding) -> Result<Texture> {
        let name = name.as_ref();
        let decode = |file: &File| {
            let texture = decode_texture_as(&file.path, &file.bytes, encoding, self.convention, &self.limits());
            let texture = texture.map_err(|error| file.discreet(error).about(file.path.display()))?;
            flaws_note(&file.path, &texture).into_iter().for_each(|message| self.reading.note(message));
            Ok(texture)
        };
        let spellings = spellings(name, self.is_lenient);
        if spellings.iter().all(|it| tiles::name_of(&it.path, [0, 0]).is_none()) {
            return decode(&self.open(name)?);
        }
        let (mut all, mut pixels, mut packed_bytes) = (Vec::new(), 0, 0);
        for (place, file) in self.open_tiles(name, &spellings).map_err(|error| self.unreadable(name, error))? {
            let texture = decode(&file)?;
            pixels += texture.size().map(u64::from).iter().product::<u64>();
            packed_bytes += file.bytes.len();
            self.limits().check_image([pixels, 1], 4, packed_bytes).map_err(|error| error.about(shown(name)))?;
            all.push(Tile { place, texture });
        }
        let (texture, is_reduced) =
            tiles::stitch(all, packed_bytes, &self.limits()).map_err(|error| error.about(shown(name)))?;
        if is_reduced {
            self.reading.loss("a set of UDIM tiles loses detail, to fit the limits on one image".into());
        }
        Ok(texture)
    }

    /// The tiles of the first spelling that has any, each with its column and row.
    fn open_tiles(&self, name: &[u8], spellings: &[Spelling]) -> io::Result<Vec<([u32; 2], File)>> {
        let mut found = Vec::new();
        for spelling in spellings {
            for (place, path) in tiles::names(&spelling.path) {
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
        for (place, path) in spellings.iter().flat_map(|it| tiles::names(&it.path)).take(tiles::USUAL_COUNT) {
            match self.fetch(self.path.join(path), name) {
                Ok(file) => found.push((place, file)),
                Err(error) if is_refusal(&error) => return Err(error),
                Err(error) => failure = error,
            }
        }
        if found.is_empty() { Err(failure) } else { Ok(found) }
    }
}
