//! What one import has read and spent, and the rules for files outside the scene's folder.
//!
//! A scene may come from a stranger, and may name any file of the machine. So a file outside its folder is listed in a
//! note, is never quoted, and is not read at all if it is hidden.

use super::Source;
use super::search::Listings;
use crate::report::Report;
use crate::{Import, Note};
use ludus_core::{Error, ErrorCode, Location, Result};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// How a message begins that stands in for one which might quote a file.
const UNQUOTED: &str = "a file outside the scene's folder";

pub(crate) struct Reading<'a> {
    pub(super) source: &'a dyn Source,
    pub(super) scene_file: &'a Path,
    /// The real paths of the scene's folder and, while a World's asset is read, of that one's.
    homes: Vec<PathBuf>,
    pub(super) triangles: Arc<AtomicU64>,
    pub(super) listings: Arc<Listings<'a>>,
    log: Mutex<Log>,
    /// See [`Self::aside`].
    pub(super) is_aside: bool,
}

#[derive(Default)]
pub(super) struct Log {
    report: Report,
    outside: BTreeSet<PathBuf>,
    /// The files that no message may quote, as a [`Location`] names them.
    unquoted: HashSet<String>,
    /// Whether a file was not read because the reading is aside.
    was_denied: bool,
}

/// Where a file lies, once links are followed.
pub(super) struct Whereabouts {
    pub real: PathBuf,
    /// Whether it is outside the folder of the scene that the user named.
    pub is_outside: bool,
    /// Whether it is outside the folder of the asset that is being read, too.
    pub is_foreign: bool,
    pub is_hidden: bool,
}

pub(super) fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

impl<'a> Reading<'a> {
    pub fn new(source: &'a dyn Source, scene_file: &'a Path) -> Self {
        let (homes, (triangles, log)) = (vec![source.real_path(folder_of(scene_file))], Default::default());
        Self { source, scene_file, homes, triangles, listings: Listings::new(source).into(), log, is_aside: false }
    }

    /// The reading of one of a World's assets, which has a folder of its own and shares the World's budget.
    pub fn of_asset(&self, file: &'a Path) -> Self {
        let own = Self::new(self.source, file);
        let homes = [&self.homes[..], &own.homes].concat();
        Self { homes, triangles: self.triangles.clone(), listings: self.listings.clone(), ..own }
    }

    /// A reading for what the imported scene does not show, which must leave no note and spend none of this one's
    /// budget. Since it can list no file, it reads none outside the scene's folder.
    pub fn aside(&self) -> Self {
        self.aside_with_budget(Arc::default())
    }

    pub(super) fn aside_with_budget(&self, triangles: Arc<AtomicU64>) -> Self {
        let (homes, listings, log) = (self.homes.clone(), self.listings.clone(), Mutex::default());
        Self { homes, triangles, listings, log, is_aside: true, ..*self }
    }

    /// What an aside reading would have logged, unless it was denied a file.
    pub(super) fn into_log(self) -> Option<Log> {
        Some(std::mem::take(&mut *self.log())).filter(|log| !log.was_denied)
    }

    /// Logs what an aside reading did, as if this one had done it now.
    pub(super) fn adopt(&self, other: Log) {
        let mut log = self.log();
        log.report.merge(other.report);
        log.outside.extend(other.outside);
    }

    pub(super) fn log_denial(&self) {
        self.log().was_denied = true;
    }

    fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn note(&self, message: String) {
        self.log().report.note(&Location::file(self.scene_file), message);
    }

    pub(crate) fn loss(&self, message: String) {
        self.log().report.loss(&Location::file(self.scene_file), message);
    }

    pub(super) fn whereabouts(&self, path: &Path) -> Whereabouts {
        let real = self.source.real_path(path);
        let is_hidden_from = |home: &PathBuf| {
            let shared = real.components().zip(home.components()).take_while(|(own, other)| own == other).count();
            let has_dot = |part| matches!(part, Component::Normal(name) if name.as_encoded_bytes().starts_with(b"."));
            !real.starts_with(home) && real.components().skip(shared).any(has_dot)
        };
        Whereabouts {
            is_outside: !real.starts_with(&self.homes[0]),
            is_foreign: !self.homes.iter().any(|home| real.starts_with(home)),
            is_hidden: self.homes.iter().all(is_hidden_from),
            real,
        }
    }

    pub(super) fn list_as_outside(&self, path: &Path) {
        self.log().outside.insert(path.into());
    }

    pub(super) fn keep_unquoted(&self, path: &Path) {
        self.log().unquoted.insert(Location::file(path).source);
    }

    /// Ends an import: adds the notes on its files, and rewords each message whose place is in a file outside.
    pub fn conclude(&self, outcome: Result<Import>) -> Result<Import> {
        let Log { report, mut outside, unquoted, .. } = std::mem::take(&mut *self.log());
        let is_unquoted = |place: Option<&Location>| place.is_some_and(|place| unquoted.contains(&place.source));
        let mut import =
            outcome.map_err(|error| if is_unquoted(error.location()) { without_quotes(error) } else { error })?;
        let (mut notes, mut reworded) = (Vec::<Note>::new(), HashMap::new());
        for mut note in import.notes.into_iter().chain(report.notes) {
            if !note.outside_files.is_empty() {
                outside.extend(note.outside_files);
                continue;
            } else if is_unquoted(note.location.as_ref()) && !note.message.starts_with(UNQUOTED) {
                let file = note.location.as_ref().map(|place| place.source.clone());
                let first = *reworded.entry((file, note.is_loss)).or_insert(notes.len());
                if let Some(first) = notes.get_mut(first) {
                    first.count += note.count;
                    continue;
                }
                let fate = if note.is_loss { "dropped or replaced" } else { "approximated or not read" };
                note.message = format!("{UNQUOTED} has something that is {fate}; such a file is not quoted");
            }
            notes.push(note);
        }
        if !outside.is_empty() {
            let names = Vec::from_iter(outside.iter().map(|path| format!("\"{}\"", path.display()))).join(", ");
            notes.push(Note {
                location: Some(Location::file(self.scene_file)),
                outside_files: outside.into_iter().collect(),
                ..Note::new(format!("files outside the scene's folder are read: {names}"))
            });
        }
        import.notes = notes;
        Ok(import)
    }
}

/// An error about a file outside the scene's folder, with its code and its place, and with none of the file's content.
///
/// [`Reading::conclude`] applies this to what is placed in such a file. An importer needs it only for an error that it
/// places elsewhere, or whose message it copies.
pub(crate) fn without_quotes(error: Error) -> Error {
    // A limit's message ends in two counts, but may begin with a name.
    let (message, help) = match error.message().rsplit_once(": ") {
        _ if error.message().starts_with(UNQUOTED) => return error,
        Some((_, counts)) if error.code() == ErrorCode::Capacity && counts.contains(", and the limit is ") => {
            (format!("{UNQUOTED} asks for too much: {counts}"), error.help())
        }
        _ => (
            format!("{UNQUOTED} has a fault, and such a file is not quoted"),
            "to see the fault, move the file into the scene's folder, or open it by itself",
        ),
    };
    error.location().cloned().into_iter().fold(Error::new(error.code(), message, help), Error::at)
}
