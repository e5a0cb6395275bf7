//! The lines of an OBJ or MTL file.

use crate::report::Locate;
use crate::source::text::{Lines, is_blank, split_word, trimmed};
use ludus_core::{Error, Location};
use std::borrow::Cow;
use std::path::Path;

/// ZBrush keeps its vertex colours in comments that begin with this.
pub const ZBRUSH_COLORS: &[u8] = b"#MRGB";

/// A keyword and its arguments.
#[derive(Clone)]
pub struct Statement<'a> {
    text: Cow<'a, [u8]>,
    pub file: &'a Path,
    pub line: u32,
}

/// Every statement. A backslash at the end of a line joins it to the next.
pub fn statements<'a>(file: &'a Path, text: &'a [u8]) -> impl Iterator<Item = Statement<'a>> {
    let mut lines = Lines::new(text);
    std::iter::from_fn(move || {
        let first = lines.by_ref().map(without_comment).find(|text| !text.is_empty())?;
        Some(Statement::continued(file, first, &mut lines))
    })
}

/// Whether a statement ends with the last of these lines, whatever comes before and after them.
pub fn ends_a_statement(text: &[u8]) -> bool {
    Lines::new(text).last().map(without_comment).is_some_and(|last| !last.is_empty() && !last.ends_with(b"\\"))
}

fn has_name(line: &[u8]) -> bool {
    let keyword = split_word(line).0.to_ascii_lowercase();
    let named: [&[u8]; 10] =
        [b"usemtl", b"newmtl", b"mtllib", b"o", b"g", b"bump", b"norm", b"disp", b"decal", b"refl"];
    keyword.starts_with(b"map_") || named.contains(&&keyword[..])
}

/// Names such as `Material #25` hold the comment sign, so in a name it needs a space on both sides.
fn without_comment(line: &[u8]) -> &[u8] {
    let line = trimmed(line);
    // Microsoft's C library wrote numbers such as -1.#IND.
    let is_in_number = |place: usize| {
        matches!((&line[..place], &line[place + 1..]), ([.., b'1', b'.' | b','], [b'I' | b'Q' | b'S' | b'J', ..]))
    };
    let end = match memchr::memchr(b'#', line) {
        Some(0) if split_word(line).0 == ZBRUSH_COLORS => None,
        Some(_) if has_name(line) => {
            line.windows(3).position(|it| it[1] == b'#' && is_blank(&it[0]) && is_blank(&it[2]))
        }
        Some(_) => memchr::memchr_iter(b'#', line).find(|&place| !is_in_number(place)),
        None => None,
    };
    end.map_or(line, |end| trimmed(&line[..end]))
}

/// A name without the quotes around it.
pub fn unquoted(name: &[u8]) -> &[u8] {
    if let [b'"', inner @ .., b'"'] = name { inner } else { name }
}

impl<'a> Statement<'a> {
    /// The statement that begins on the next line, unless that is blank or a comment.
    pub fn on_next_line(file: &'a Path, lines: &mut Lines<'a>) -> Option<Self> {
        let first = lines.next().map(without_comment).filter(|text| !text.is_empty())?;
        Some(Self::continued(file, first, lines))
    }

    fn continued(file: &'a Path, first: &'a [u8], lines: &mut Lines<'a>) -> Self {
        let (mut text, line) = (Cow::from(first), lines.number);
        // A name may be a Windows folder's, which ends in a backslash of its own.
        while let [.., before, b'\\'] = text[..]
            && (is_blank(&before) || !has_name(&text))
        {
            let next = lines.by_ref().map(without_comment).find(|text| !text.is_empty());
            text.to_mut().pop();
            text.to_mut().extend([b" ", next.unwrap_or_default()].concat());
        }
        if !text.is_ascii() && !has_name(&text) {
            text = String::from_utf8_lossy(&text).replace(char::is_whitespace, " ").into_bytes().into();
        }
        Self { text, file, line }
    }

    /// The keyword, and everything after it.
    #[inline]
    pub fn parts(&self) -> (&[u8], &[u8]) {
        let (keyword, rest) = split_word(&self.text);
        (keyword, trimmed(rest))
    }

    pub fn rest(&self) -> &[u8] {
        self.parts().1
    }

    /// Whether it has this keyword, in any case.
    pub fn is(&self, keyword: &str) -> bool {
        self.parts().0.eq_ignore_ascii_case(keyword.as_bytes())
    }

    pub fn error(&self, message: impl Into<String>, help: impl Into<String>) -> Error {
        Error::malformed(message, help).at(self.locate())
    }
}

impl Locate for Statement<'_> {
    fn locate(&self) -> Location {
        Line(self.file, self.line).locate()
    }
}

pub struct Line<'a>(pub &'a Path, pub u32);

impl Locate for Line<'_> {
    fn locate(&self) -> Location {
        Location::new(self.0.display(), Some(self.1), None)
    }
}
