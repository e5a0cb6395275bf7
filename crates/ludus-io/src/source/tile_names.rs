//! The names of UDIM tiles, which a scene gives as one pattern.

use super::text::path_from_name;
use std::path::{Path, PathBuf};

/// UDIM numbers run from 1001 to 2000, in rows of ten.
const COLUMNS: u32 = 10;
const ROWS: u32 = 100;

/// The tiles up to 1100, which is as far as most programs go.
pub const USUAL_COUNT: usize = 100;

/// The file of one tile, if `pattern` has the token of Mari, Houdini, Blender, Maya, Mudbox or ZBrush.
pub fn name_of(pattern: &Path, [column, row]: [u32; 2]) -> Option<PathBuf> {
    let mut rest = pattern.as_os_str().as_encoded_bytes();
    let (mut name, mut has_token) = (Vec::new(), false);
    while let [first, after @ ..] = rest {
        let is = |token: &str| rest.get(..token.len()).is_some_and(|it| it.eq_ignore_ascii_case(token.as_bytes()));
        // In Maya, a capital counts from one.
        let base = u32::from(after.first().is_some_and(u8::is_ascii_uppercase));
        let token = ["<udim>", "%(udim)d", "_mapid_", "<uvtile>", "<u>", "<v>"].into_iter().find(|it| is(it));
        match token {
            Some("<uvtile>") => name.extend(format!("u{}_v{}", column + 1, row + 1).bytes()),
            Some("<u>") => name.extend((column + base).to_string().bytes()),
            Some("<v>") => name.extend((row + base).to_string().bytes()),
            Some(_) => name.extend((1001 + column + COLUMNS * row).to_string().bytes()),
            None => name.push(*first),
        }
        has_token |= token.is_some();
        rest = &rest[token.map_or(1, str::len)..];
    }
    has_token.then(|| path_from_name(&name))
}

/// The place and the file of every tile that there can be, in the order of their numbers.
pub fn names(pattern: &Path) -> impl Iterator<Item = ([u32; 2], PathBuf)> {
    let places = (0..COLUMNS * ROWS).map(|number| [number % COLUMNS, number / COLUMNS]);
    places.map_while(move |place| Some((place, name_of(pattern, place)?)))
}
