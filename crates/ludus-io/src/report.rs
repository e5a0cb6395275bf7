//! What an importer changed or left out.

use ludus_core::{Error, Location};
use ludus_scene::{Material, Origin, Unresolved};
use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;

/// Something that Ludus approximated, assumed or dropped.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Note {
    /// What happened.
    pub message: String,
    /// The first place where it happened.
    pub location: Option<Location>,
    /// How many times it happened.
    pub count: u64,
    /// Whether a shape, material, texture or light was lost.
    pub is_loss: bool,
    /// In the note that lists the files which were read outside the scene's folder, their paths as the source got them.
    pub outside_files: Vec<PathBuf>,
}

impl Note {
    #[doc(hidden)]
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), location: None, count: 1, is_loss: false, outside_files: Vec::new() }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_loss { "loss: " } else { "note: " })?;
        if let Some(location) = &self.location {
            write!(f, "{location}: ")?;
        }
        f.write_str(&self.message)?;
        if self.count > 1 { write!(f, " ({} times)", self.count) } else { Ok(()) }
    }
}

/// Collects notes. One that repeats is counted, so that a million hairs make one line.
#[derive(Debug, Default)]
pub(crate) struct Report {
    pub notes: Vec<Note>,
    seen: HashMap<String, usize>,
}

/// A place that is worked out only if a note needs it.
pub(crate) trait Locate {
    fn locate(&self) -> Location;

    /// What is there, where the file has no lines to say so.
    fn subject(&self) -> Option<&str> {
        None
    }
}

impl Locate for Location {
    fn locate(&self) -> Location {
        self.clone()
    }
}

impl Report {
    pub fn note(&mut self, place: &impl Locate, message: impl Into<String>) {
        self.add(place, message.into(), false, 1);
    }

    pub fn loss(&mut self, place: &impl Locate, message: impl Into<String>) {
        self.add(place, message.into(), true, 1);
    }

    /// Records that something broken is shown in [`PURPLE`].
    pub fn broken(&mut self, place: &impl Locate, error: &Error) {
        self.loss(place, shown_in_purple(error));
    }

    /// Adds the notes of work that was done apart, as if it had been done now. None of their places may have a subject.
    pub fn merge(&mut self, other: Report) {
        for Note { message, location, count, is_loss, .. } in other.notes {
            self.add(&location.expect("a report places each of its notes"), message, is_loss, count);
        }
    }

    /// Records something that happened `count` times, which may be none.
    pub fn add(&mut self, place: &impl Locate, message: String, is_loss: bool, count: u64) {
        if count == 0 {
            return;
        }
        if let Some(&index) = self.seen.get(&message) {
            self.notes[index].count += count;
        } else {
            self.seen.insert(message.clone(), self.notes.len());
            let message = match place.subject().filter(|subject| !message.starts_with(subject)) {
                Some(subject) => format!("{subject}: {message}"),
                None => message,
            };
            self.notes.push(Note { location: Some(place.locate()), count, is_loss, ..Note::new(message) });
        }
    }
}

/// The message of the loss that [`Report::broken`] records.
pub(crate) fn shown_in_purple(error: &Error) -> String {
    format!("{}; shown in purple ({})", error.message(), error.help())
}

/// A purple material, which keeps what is known of the one that could not be read.
pub(crate) fn unresolved(
    reason: String,
    source: impl IntoIterator<Item = (String, String)>,
    recovered: Material,
) -> Material {
    let short = |text: String| String::from_iter(text.chars().take(Unresolved::MAX_CHARACTERS));
    let source =
        source.into_iter().take(Unresolved::MAX_VALUES).map(|(name, value)| (short(name), short(value))).collect();
    let recovered = if recovered.check().is_ok() { recovered } else { grey() };
    Material {
        origin: Origin::Unresolved(Unresolved { reason, source, recovered }.into()),
        ..Material::diffuse(PURPLE)
    }
}

/// What is recovered of a material of which nothing is known.
pub(crate) fn grey() -> Material {
    Material::diffuse(glam::Vec3::splat(0.5))
}

/// The colour of a texture or material that could not be read.
pub(crate) const PURPLE: glam::Vec3 = glam::Vec3::new(0.8, 0.0, 0.8);
