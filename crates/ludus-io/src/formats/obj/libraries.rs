//! Finding the MTL files of a model, and the definitions in them.

use super::Name;
use super::statements::{Statement, statements, unquoted};
use crate::report::Report;
use crate::source::text::{Lines, shown, text_bytes, trimmed};
use crate::source::{File, Folder, extension};
use ludus_core::Location;
use std::collections::{HashMap, HashSet};
use std::path::Path;

/// The program that wrote a file, where that changes what its statements mean.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Writer {
    Blender,
    /// 3ds Max and SketchUp write a colour beside a map, which the map replaces.
    MapsReplace,
    Unknown,
}

/// All that the files say of one material. As in Blender, a second `newmtl` of the same name adds to the first.
pub struct Definition<'a> {
    /// Its last `newmtl`.
    pub heading: Statement<'a>,
    pub writer: Writer,
    pub lines: Vec<Statement<'a>>,
    /// Whether any of the lines lies in a file that must not be quoted.
    pub is_outside: bool,
}

pub struct Libraries {
    /// Each with its text in place of its bytes.
    files: Vec<File>,
    pub lacks_a_file: bool,
}

/// The names after `mtllib`. One may hold spaces, so several are told apart by their extensions.
pub fn names(text: &[u8]) -> Vec<Name> {
    let words = Vec::from_iter(text.split(|&byte| byte == b' '));
    let ends_a_name = |word: &&[u8]| word.strip_suffix(b"\"").unwrap_or(word).to_ascii_lowercase().ends_with(b".mtl");
    let names = words.split_inclusive(ends_a_name).map(|words| trimmed(&words.join(&b' ')).to_vec());
    names.filter(|name| !unquoted(name).is_empty()).collect()
}

/// Whether exporters write this name for a face that has no material. A library that is missing may have had a real
/// material that is called the default.
pub fn stands_for_none(name: &[u8], lacks_a_file: bool) -> bool {
    let is = |word: &str| unquoted(name).eq_ignore_ascii_case(word.as_bytes());
    ["", "(null)", "none", "off"].into_iter().any(is) || (is("default") && !lacks_a_file)
}

fn writer_of(text: &[u8]) -> Writer {
    let heading = Lines::new(text).map(trimmed).take_while(|line| line.is_empty() || line.starts_with(b"#"));
    let heading = String::from_iter(heading.map(shown));
    if heading.contains("# Blender") && heading.contains("MTL File") {
        Writer::Blender
    } else if heading.contains("3ds Max") || heading.contains("SketchUp") {
        Writer::MapsReplace
    } else {
        Writer::Unknown
    }
}

impl Libraries {
    /// Reads the files that a model names. If they lack one of the materials that it uses, so does the file that has
    /// the model's own name, since people rename the two together.
    pub fn read(folder: Folder, model: &Path, named: &[(Name, Location)], used: &[&[u8]], report: &mut Report) -> Self {
        let (mut libraries, mut failures) = (Self { files: Vec::new(), lacks_a_file: false }, Vec::new());
        let mut asked = HashSet::new();
        for (name, place) in named.iter().filter(|(name, _)| asked.insert(name)) {
            match folder.open(name) {
                Ok(file) => libraries.add(file),
                Err(error) => failures.push((place, error)),
            }
        }
        let missing =
            Vec::from_iter(libraries.undefined(used).filter(|it| !(failures.is_empty() && stands_for_none(it, false))));
        let unpacked = if extension(model) == "gz" { model.with_extension("") } else { model.into() };
        for own in [unpacked.with_extension("mtl"), unpacked.with_added_extension("mtl")] {
            if libraries.undefined(&missing).next().is_some()
                && let Ok(file) = folder.open(own.file_name().unwrap_or_default().as_encoded_bytes())
                && libraries.files.iter().all(|known| known.path != file.path)
            {
                let message =
                    format!("materials are read from \"{}\", which has the model's own name", file.path.display());
                report.note(&Location::file(model), message);
                libraries.add(file);
            }
        }
        libraries.lacks_a_file =
            !failures.is_empty() && libraries.undefined(&missing).any(|name| !stands_for_none(name, true));
        for (place, error) in failures {
            match libraries.lacks_a_file {
                true => report.broken(place, &error),
                false => report.note(place, format!("{}; no face needs it", error.message())),
            }
        }
        libraries
    }

    fn add(&mut self, file: File) {
        self.files.push(File { bytes: text_bytes(&file.bytes).into_owned(), ..file });
    }

    fn undefined<'n>(&self, names: &[&'n [u8]]) -> impl Iterator<Item = &'n [u8]> + use<'n> {
        let known = if names.is_empty() { HashMap::new() } else { self.definitions() };
        Vec::from_iter(names.iter().copied().filter(|name| !known.contains_key(unquoted(name)))).into_iter()
    }

    /// By their names, without quotes.
    pub fn definitions(&self) -> HashMap<Name, Definition<'_>> {
        let mut all = HashMap::<Name, Definition>::new();
        for file in &self.files {
            let (writer, mut rest) = (writer_of(&file.bytes), statements(&file.path, &file.bytes).peekable());
            while let Some(heading) = rest.find(|it| it.is("newmtl")) {
                let name = Name::from(unquoted(heading.rest()));
                let (mut lines, was_outside) =
                    all.remove(&name).map(|it| (it.lines, it.is_outside)).unwrap_or_default();
                lines.extend(std::iter::from_fn(|| rest.next_if(|it| !it.is("newmtl"))));
                all.insert(name, Definition { heading, writer, lines, is_outside: was_outside || file.is_outside });
            }
        }
        all
    }
}
