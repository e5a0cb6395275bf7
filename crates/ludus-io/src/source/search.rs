//! The other paths that a file's name may stand for, when a scene comes from another machine.

use super::{Source, unreadable};
use crate::source::text::{path_from_name, trimmed};
use ludus_core::{Location, Result};
use percent_encoding::percent_decode;
use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

/// No real path has more folders that differ only in case, or needs more of its trailing parts tried.
const MOST_TRIED: usize = 16;

pub(super) struct Spelling {
    /// From the folder of the file that names it.
    pub path: PathBuf,
    /// Whether it is another path than the name, and not only the name without its quotes or escapes.
    pub is_guess: bool,
}

/// The likeliest first. With `is_lenient`, a relative path is searched as widely as Blender does for an MTL file.
pub(super) fn spellings(name: &[u8], is_lenient: bool) -> Vec<Spelling> {
    let bare = match trimmed(name) {
        [b'"', inner @ .., b'"'] | [b'\'', inner @ .., b'\''] => inner,
        other => other,
    };
    // Tools that think in URIs escape names in any format.
    let unescaped = Vec::from_iter(percent_decode(bare.strip_prefix(b"file://").unwrap_or(bare)));
    let is_absolute = matches!(unescaped[..], [b'/' | b'\\' | b'~' | b'$', ..] | [_, b':', ..]);
    let mut all = Vec::<Spelling>::new();
    let mut add = |name: &[u8], is_guess| {
        let path = path_from_name(name);
        if all.iter().all(|known| known.path != path) {
            all.push(Spelling { path, is_guess });
        }
    };
    [name, bare, &unescaped].into_iter().for_each(|name| add(name, false));
    for whole in [bare, &unescaped].into_iter().filter(|_| is_absolute || is_lenient) {
        let starts = (1..whole.len()).filter(|&place| b"/\\".contains(&whole[place - 1]));
        let tails = Vec::from_iter(starts.map(|start| &whole[start..]).filter(|tail| !b"/\\".contains(&tail[0])));
        for tail in &tails[tails.len().saturating_sub(MOST_TRIED)..] {
            if !tail.starts_with(b"..") {
                add(tail, true);
            }
        }
    }
    if is_lenient {
        // Exporters that cannot write a space in a name write an underscore.
        add(&Vec::from_iter(bare.iter().map(|&byte| if byte == b'_' { b' ' } else { byte })), true);
    }
    all
}

/// The names in a folder, by their spelling in lower case.
type Listing = HashMap<Vec<u8>, Vec<OsString>>;

/// Lists each folder once.
pub(super) struct Listings<'a> {
    source: &'a dyn Source,
    known: Mutex<HashMap<PathBuf, Listing>>,
}

fn lower_case(name: &OsStr) -> Vec<u8> {
    name.to_str().map_or_else(|| name.as_encoded_bytes().to_ascii_lowercase(), |text| text.to_lowercase().into())
}

impl<'a> Listings<'a> {
    pub fn new(source: &'a dyn Source) -> Self {
        Self { source, known: Mutex::default() }
    }

    fn listing(&self, folder: &Path) -> Listing {
        let mut listing = Listing::new();
        self.source.list(folder).into_iter().for_each(|name| listing.entry(lower_case(&name)).or_default().push(name));
        listing
    }

    /// The files that `path` leads to from `folder` if case does not matter, in order.
    pub fn in_any_case(&self, folder: &Path, path: &Path) -> Vec<PathBuf> {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut found, mut parts) = (vec![folder.to_path_buf()], path.components().peekable());
        while let Some(part) = parts.next() {
            let mut further = Vec::new();
            for start in found {
                let Component::Normal(name) = part else {
                    further.push(start.join(part));
                    continue;
                };
                let listing = known.entry(start.clone()).or_insert_with(|| self.listing(&start));
                match listing.get(&lower_case(name)) {
                    Some(names) => further.extend(names.iter().map(|name| start.join(name))),
                    // A folder above the one to which reading is confined cannot be listed, but may lead into it.
                    None if listing.is_empty() && parts.peek().is_some() && path.has_root() => {
                        further.push(start.join(name));
                    }
                    None => {}
                }
            }
            further.sort();
            further.truncate(MOST_TRIED);
            found = further;
        }
        found
    }
}

/// Reads a file that the user named.
pub fn read_named(source: &dyn Source, path: &Path) -> Result<Vec<u8>> {
    source.read(path).map_err(|error| {
        let other = Listings::new(source).in_any_case(Path::new(""), path).pop().filter(|it| it != path);
        let help = other.map_or("check its path and its permissions".into(), |other| {
            format!("letter case matters here, and there is \"{}\"", other.display())
        });
        unreadable("the file", error, &help).at(Location::file(path))
    })
}
