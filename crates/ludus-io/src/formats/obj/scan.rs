//! Reading the numbers of an OBJ file on all threads.
//!
//! Nearly every line is a vertex or a face in its plainest spelling, whose numbers can be read without knowing what came
//! before. Any other line is handed on as a statement, in its place among them.

use super::lists::{Corners, flipped_uv};
use super::statements::{Statement, ends_a_statement};
use crate::formats::pieces::PIECE_BYTES;
use crate::source::text::{Lines, after_spaces, split_digits, split_plain_number};
use glam::{DVec3, Vec2, Vec3};
use std::path::Path;

/// What consecutive plain lines have in common.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Position,
    ColoredPosition,
    Uv,
    Normal,
    /// With this many corners.
    Face(u32),
}

/// Line numbers count from the start of the piece.
pub enum Run<'a> {
    Plain { kind: Kind, first_line: u32, count: u32 },
    Other(Statement<'a>),
}

/// The lines of a piece of the file, and the numbers of the plain ones in order.
#[derive(Default)]
pub struct Scan<'a> {
    pub runs: Vec<Run<'a>>,
    pub line_count: u32,
    pub positions: Vec<DVec3>,
    pub colors: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    pub normals: Vec<Vec3>,
    /// Indices as they are written, with the bits of an `i32`. Zero stands for none.
    pub corners: Corners,
}

/// Cuts the text between statements.
pub fn pieces(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let tail = text.get(PIECE_BYTES..).unwrap_or_default();
        let ends = || memchr::memchr_iter(b'\n', tail).map(|place| place + 1);
        let line = ends().zip(ends().skip(1)).find(|&(start, end)| ends_a_statement(&tail[start..end]));
        text.split_off(..line.map_or(text.len(), |(_, end)| PIECE_BYTES + end)).filter(|piece| !piece.is_empty())
    })
}

pub fn scan<'a>(file: &'a Path, text: &'a [u8]) -> Scan<'a> {
    let (mut scan, mut lines, mut face) = (Scan::default(), Lines::new(text), Vec::new());
    while !lines.rest.is_empty() {
        let Some((kind, rest)) = scan.plain_line(lines.rest, &mut face) else {
            scan.runs.extend(Statement::on_next_line(file, &mut lines).map(Run::Other));
            continue;
        };
        lines = Lines { rest, number: lines.number.saturating_add(1) };
        match scan.runs.last_mut() {
            Some(Run::Plain { kind: own, first_line, count })
                if *own == kind && lines.number - *first_line == *count =>
            {
                *count += 1
            }
            _ => scan.runs.push(Run::Plain { kind, first_line: lines.number, count: 1 }),
        }
    }
    Scan { line_count: lines.number, ..scan }
}

impl Scan<'_> {
    /// Reads the first line if it is plain, and returns the text after it. `face` is room for its corners.
    #[inline]
    fn plain_line<'t>(&mut self, text: &'t [u8], face: &mut Vec<[u32; 3]>) -> Option<(Kind, &'t [u8])> {
        match text {
            [b'v', b' ', text @ ..] => {
                let (position, text) = numbers(text)?;
                if let Some(rest) = next_line(text) {
                    self.positions.push(DVec3::from_array(position));
                    return Some((Kind::Position, rest));
                }
                let (color, rest) = last_numbers(text)?;
                self.positions.push(DVec3::from_array(position));
                self.colors.push(DVec3::from_array(color).as_vec3());
                Some((Kind::ColoredPosition, rest))
            }
            [b'v', b't', b' ', text @ ..] => {
                let ([u, v], text) = numbers(text)?;
                // Some programs write a third coordinate, which is not used.
                let rest = next_line(text).or_else(|| Some(last_numbers::<1>(text)?.1))?;
                self.uvs.push(flipped_uv(u, v));
                Some((Kind::Uv, rest))
            }
            [b'v', b'n', b' ', text @ ..] => {
                let (normal, rest) = last_numbers(text)?;
                self.normals.push(DVec3::from_array(normal).as_vec3());
                Some((Kind::Normal, rest))
            }
            [b'f', text @ ..] => {
                let rest = read_face(text, face).filter(|_| face.len() >= 3)?;
                face.iter().for_each(|&corner| self.corners.push(corner, 0));
                Some((Kind::Face(face.len() as u32), rest))
            }
            _ => None,
        }
    }
}

/// The text after the end of its first line, if that line is blank.
#[inline]
fn next_line(text: &[u8]) -> Option<&[u8]> {
    match after_spaces(text) {
        [b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..] => Some(rest),
        _ => None,
    }
}

#[inline]
fn numbers<const N: usize>(mut text: &[u8]) -> Option<([f64; N], &[u8])> {
    let mut all = [0.0; N];
    for number in &mut all {
        (*number, text) = split_plain_number(text)?;
    }
    Some((all, text))
}

/// Numbers that end a line, and the text after that line.
#[inline]
fn last_numbers<const N: usize>(text: &[u8]) -> Option<([f64; N], &[u8])> {
    numbers(text).and_then(|(all, rest)| Some((all, next_line(rest)?)))
}

/// Reads corners such as `7`, `7/2`, `7//5` and `-1/-1/-1` to the end of the line, and returns the text after it.
#[inline]
fn read_face<'t>(mut text: &'t [u8], face: &mut Vec<[u32; 3]>) -> Option<&'t [u8]> {
    face.clear();
    while let [b' ', rest @ ..] = text {
        text = rest;
        if matches!(text, [b' ' | b'\r' | b'\n', ..]) {
            continue;
        }
        let mut corner = [take_index(&mut text)?, 0, 0];
        if let [b'/', rest @ ..] = text {
            text = rest;
            corner[1] = if text.starts_with(b"/") { 0 } else { take_index(&mut text)? };
        }
        if let [b'/', rest @ ..] = text {
            text = rest;
            corner[2] = take_index(&mut text)?;
        }
        face.push(corner);
    }
    next_line(text)
}

#[inline(always)]
fn take_index(text: &mut &[u8]) -> Option<u32> {
    let is_negative = text.first() == Some(&b'-');
    let (number, rest) = split_digits(&text[usize::from(is_negative)..]).filter(|it| it.0 > 0)?;
    *text = rest;
    Some(if is_negative { number.wrapping_neg() } else { number })
}

#[cfg(test)]
mod tests {
    use crate::MemoryFiles;

    const LINES: &str = "v 0 0 0|v 1 0 0 1 0 0|vt 0 1|vt 1 1 0|vt 0.5|v 0,5 1 0|vn 0 0 1|v 1 1 1 |f 1 2 3|f -1/-1 -2/-2 -3/1|\
        g b|s 1|f 1//1 2//1 4//1 3//1|# f 1 2 3||f 1/1/1 2/2/1 \\|# comment||4/3/9|f 1 2|f 1 2 0|f 2 3 4 |f 2 3 -99|v 1 2|g a|";

    #[test]
    fn plain_lines_in_pieces_mean_what_statements_do() {
        let import =
            |text: String| crate::import(&MemoryFiles::default().with("a.obj", text), "a.obj".as_ref()).unwrap();
        for padding in 0..32 {
            let text = format!("#{}|{}", " ".repeat(padding), LINES.repeat(3));
            // No line that ends in CR alone is plain, and such a text is one piece.
            let whole = import(text.replace('|', "\r"));
            assert_eq!((whole.scene.triangle_count(), whole.notes.len()), (18, 5), "{:?}", whole.notes);
            for pieces in ["\n", "\r\n"].map(|ending| import(text.replace('|', ending))) {
                assert_eq!((pieces.scene.digest(), &pieces.notes), (whole.scene.digest(), &whole.notes));
            }
        }
    }
}
