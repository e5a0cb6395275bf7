//! Text formats that declare no encoding. Their names are bytes, which are told apart as they are and only shown as text.

use std::borrow::Cow;
use std::cell::Cell;
use std::path::PathBuf;

/// The bytes of a text file. Only one that declares its encoding by a byte-order mark is decoded, to UTF-8.
pub(crate) fn text_bytes(bytes: &[u8]) -> Cow<'_, [u8]> {
    match encoding_rs::Encoding::for_bom(bytes) {
        Some((encoding, _)) if encoding != encoding_rs::UTF_8 => {
            encoding.decode(bytes).0.into_owned().into_bytes().into()
        }
        mark => bytes[mark.map_or(0, |(_, length)| length)..].into(),
    }
}

/// A name as it appears in a message or a list.
pub(crate) fn shown(name: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(name)
}

/// The path that a file's name stands for. Scenes written on Windows separate folders with backslashes.
pub(crate) fn path_from_name(name: &[u8]) -> PathBuf {
    let name = Vec::from_iter(name.iter().map(|&byte| if byte == b'\\' { b'/' } else { byte }));
    #[cfg(unix)]
    let path = <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(name);
    #[cfg(not(unix))]
    let path = shown(&name).into_owned();
    path.into()
}

/// Each line with its number. A line ends in LF, CRLF or CR.
#[derive(Clone)]
pub(crate) struct Lines<'a> {
    pub rest: &'a [u8],
    pub number: u32,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { rest: text, number: 0 }
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        if self.rest.is_empty() {
            return None;
        }
        let (line, rest) = self.rest.split_at(memchr::memchr2(b'\n', b'\r', self.rest).unwrap_or(self.rest.len()));
        self.rest = match rest {
            // A CRLF file that went through Windows's text mode again has two CRs.
            [b'\r', b'\r', b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..] | [_, rest @ ..] => rest,
            [] => rest,
        };
        self.number = self.number.saturating_add(1);
        Some(line)
    }
}

/// Spaces and control characters separate words.
pub(crate) fn is_blank(byte: &u8) -> bool {
    *byte <= b' '
}

pub(crate) fn trimmed(text: &[u8]) -> &[u8] {
    let start = text.iter().position(|byte| !is_blank(byte)).unwrap_or(text.len());
    &text[start..text.iter().rposition(|byte| !is_blank(byte)).map_or(start, |last| last + 1)]
}

/// The first word, and all that follows it.
#[inline]
pub(crate) fn split_word(text: &[u8]) -> (&[u8], &[u8]) {
    let text = &text[text.iter().position(|byte| !is_blank(byte)).unwrap_or(text.len())..];
    text.split_at(text.iter().position(is_blank).unwrap_or(text.len()))
}

pub(crate) fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    text.split(is_blank).filter(|word| !word.is_empty())
}

/// Narrowing a parsed `f64` rounds twice, which goes wrong only where it lies halfway between two values of `f32`.
#[inline]
fn may_be_halfway(wide: f64) -> bool {
    wide.to_bits() & 0x1fff_ffff == 0x1000_0000 || (wide != 0.0 && wide.abs() < 1e-37)
}

/// The text after its leading spaces and tabs.
#[inline]
pub(crate) fn after_spaces(mut text: &[u8]) -> &[u8] {
    while let [b' ' | b'\t', rest @ ..] = text {
        text = rest;
    }
    text
}

/// The first word as a number, and all that follows it, if it is spelled in the usual way. [`Numbers::single`] and
/// [`Numbers::double`] would give the same number, but need the end of the word to be found first.
#[inline]
pub(crate) fn split_plain_number(text: &[u8]) -> Option<(f64, &[u8])> {
    let text = after_spaces(text);
    let (number, length) = fast_float2::parse_partial(text).ok()?;
    let rest = &text[length..];
    (rest.first().is_none_or(is_blank) && !may_be_halfway(number)).then_some((number, rest))
}

/// The whole number of one to nine digits that the text begins with, and all that follows it.
#[inline]
pub(crate) fn split_digits(text: &[u8]) -> Option<(u32, &[u8])> {
    let (mut number, mut rest) = (0_u32, text);
    while let [digit @ b'0'..=b'9', after @ ..] = rest {
        (number, rest) = (number.wrapping_mul(10).wrapping_add(u32::from(digit - b'0')), after);
    }
    (1..=9).contains(&(text.len() - rest.len())).then_some((number, rest))
}

/// Reads numbers as the `printf` of any system and locale writes them.
#[derive(Default)]
pub(crate) struct Numbers {
    has_read_a_comma: Cell<bool>,
}

impl Numbers {
    /// Counts what another has read as read by this one.
    pub fn merge(&self, other: &Self) {
        self.has_read_a_comma.update(|before| before || other.has_read_a_comma.get());
    }

    /// What a reader of the file should know, once its numbers are read.
    pub fn note(&self) -> Option<&'static str> {
        self.has_read_a_comma.get().then_some("a comma in a number is read as a decimal point")
    }

    #[inline]
    pub fn double(&self, word: &[u8]) -> Option<f64> {
        fast_float2::parse(word).ok().or_else(|| self.unusual(word))
    }

    /// A number with all of its digits, which narrows to the `f32` that is nearest to the text.
    #[inline]
    pub fn single(&self, word: &[u8]) -> Option<f64> {
        let wide = self.double(word)?;
        Some(match may_be_halfway(wide).then(|| fast_float2::parse::<f32, _>(word)) {
            Some(Ok(narrow)) if narrow != wide as f32 && f64::from(narrow) > wide => wide.next_up(),
            Some(Ok(narrow)) if narrow != wide as f32 => wide.next_down(),
            _ => wide,
        })
    }

    #[cold]
    fn unusual(&self, word: &[u8]) -> Option<f64> {
        let word = str::from_utf8(word).ok()?.to_ascii_lowercase();
        let word = word.strip_suffix([',', 'f']).filter(|rest| rest.ends_with(char::is_numeric)).unwrap_or(&word);
        let unsigned = word.trim_start_matches(['-', '+']);
        // Microsoft's C library writes -nan(ind), and wrote 1.#QNAN, -1.#IND and 1.#INF.
        if ["nan(", "1.#", "1,#"].iter().any(|start| unsigned.starts_with(start)) {
            return Some(f64::NAN);
        }
        // Fortran writes an exponent with D.
        let number = word.replace(',', ".").replace('d', "e").parse().ok()?;
        self.has_read_a_comma.update(|before| before || word.contains(','));
        Some(number)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_narrows_as_if_it_were_rounded_once() {
        for word in ["1.00000005960464477539063", "1.00000017881393432617187", "-1.00000005960464477539063", "0.1"] {
            assert_eq!(Numbers::default().single(word.as_bytes()).unwrap() as f32, word.parse::<f32>().unwrap());
        }
    }

    #[test]
    fn every_spelling_of_a_number_is_read() {
        let read = |word: &str| Numbers::default().double(word.as_bytes());
        for word in [".5", "+0.5", "5.e-1", "5E-001", "0,5", "0.5f", "0.5,", "5.0D-01"] {
            assert_eq!(read(word), Some(0.5), "{word}");
        }
        for word in ["nan", "-NaN", "-nan(ind)", "1.#QNAN0", "-1.#IND00", "1.#INF", "inf", "-Infinity", "1e999"] {
            assert!(!read(word).unwrap().is_finite(), "{word}");
        }
        assert_eq!(["", "-", "f", "1,2,3", "1,000.5", "one"].map(read), [None; 6]);
    }
}
