//! The numbers that follow a PLY file's header, as text or in either byte order.

use super::header::Type;
use crate::formats::pieces::PIECE_BYTES;
use crate::source::text::{
    Lines, Numbers, after_spaces, is_blank, split_digits, split_plain_number, split_word, trimmed,
};

pub enum Fault<'a> {
    FileEnds,
    LineEnds,
    NotANumber(&'a [u8]),
    NotALength(f64),
}

pub trait Values<'a> {
    fn begin_record(&mut self) -> Result<(), Fault<'a>> {
        Ok(())
    }

    fn number(&mut self, r#type: Type) -> Result<f64, Fault<'a>>;

    /// Passes over a value that is not used, whatever it holds.
    fn skip(&mut self, r#type: Type) -> Result<(), Fault<'a>>;

    /// The most records of these properties that the rest of the file can hold.
    fn room_for(&self, types: impl Iterator<Item = Type>) -> usize;

    fn line(&self) -> Option<u32> {
        None
    }

    #[inline]
    fn length(&mut self, r#type: Type) -> Result<usize, Fault<'a>> {
        let number = self.number(r#type)?;
        if f64::from(number as u32) == number { Ok(number as usize) } else { Err(Fault::NotALength(number)) }
    }
}

pub struct Binary<'a> {
    pub rest: &'a [u8],
    pub is_big_endian: bool,
}

impl<'a> Binary<'a> {
    /// The next bytes, with the least significant first.
    #[inline(always)]
    fn take<const N: usize>(&mut self) -> Result<[u8; N], Fault<'a>> {
        let (&(mut bytes), rest) = self.rest.split_first_chunk().ok_or(Fault::FileEnds)?;
        self.rest = rest;
        if self.is_big_endian {
            bytes.reverse();
        }
        Ok(bytes)
    }
}

impl<'a> Values<'a> for Binary<'a> {
    #[inline(always)]
    fn number(&mut self, r#type: Type) -> Result<f64, Fault<'a>> {
        Ok(match r#type {
            Type::I8 => i8::from_le_bytes(self.take()?).into(),
            Type::U8 => u8::from_le_bytes(self.take()?).into(),
            Type::I16 => i16::from_le_bytes(self.take()?).into(),
            Type::U16 => u16::from_le_bytes(self.take()?).into(),
            Type::I32 => i32::from_le_bytes(self.take()?).into(),
            Type::U32 => u32::from_le_bytes(self.take()?).into(),
            Type::I64 => i64::from_le_bytes(self.take()?) as f64,
            Type::U64 => u64::from_le_bytes(self.take()?) as f64,
            Type::F32 => f32::from_le_bytes(self.take()?).into(),
            Type::F64 => f64::from_le_bytes(self.take()?),
        })
    }

    #[inline]
    fn skip(&mut self, r#type: Type) -> Result<(), Fault<'a>> {
        self.rest.split_off(..r#type.bytes()).map(drop).ok_or(Fault::FileEnds)
    }

    fn room_for(&self, types: impl Iterator<Item = Type>) -> usize {
        self.rest.len() / types.map(Type::bytes).sum::<usize>().max(1)
    }
}

pub struct Text<'a> {
    lines: Lines<'a>,
    /// What is left of the current line.
    rest: &'a [u8],
    /// Whether each record has a line of its own, as nearly every program writes it. The format allows any layout.
    pub is_by_line: bool,
    pub numbers: Numbers,
    /// The first line that has more numbers than its record.
    pub first_long_line: Option<u32>,
}

impl<'a> Text<'a> {
    pub fn new(lines: Lines<'a>, is_by_line: bool) -> Self {
        Self { lines, rest: &[], is_by_line, numbers: Numbers::default(), first_long_line: None }
    }

    /// The next lines in pieces, each with its number of lines, which add up to at most `count`. Nearly every file has
    /// one record on each of them.
    pub fn pieces(&self, mut count: u64) -> impl Iterator<Item = (Self, u64)> + use<'a> {
        let Lines { mut rest, mut number } = self.lines;
        std::iter::from_fn(move || {
            let breaks = |text| memchr::memchr_iter(b'\n', text);
            let mut last = PIECE_BYTES + breaks(rest.get(PIECE_BYTES..)?).next()?;
            let lines = (breaks(&rest[..=last]).count() as u64).min(count);
            if lines == count {
                last = breaks(rest).nth(count.checked_sub(1)? as usize)?;
            }
            let piece = Self::new(Lines { rest: rest.split_off(..=last)?, number }, true);
            (count, number) = (count - lines, number.saturating_add(lines as u32));
            Some((piece, lines))
        })
    }

    /// Moves past the first of [`Self::pieces`], once that is read. It refuses one whose lines were not as counted.
    pub fn pass(&mut self, piece: &Self, (bytes, lines): (usize, u64)) -> bool {
        if !piece.lines.rest.is_empty() || u64::from(piece.lines.number) != u64::from(self.lines.number) + lines {
            return false;
        }
        self.end_line();
        self.numbers.merge(&piece.numbers);
        self.first_long_line = self.first_long_line.or(piece.first_long_line);
        (self.lines, self.rest) = (Lines { rest: &self.lines.rest[bytes..], ..piece.lines }, piece.rest);
        true
    }

    /// How many bytes follow the current line.
    pub fn bytes_left(&self) -> usize {
        self.lines.rest.len()
    }

    fn end_line(&mut self) {
        if self.has_a_number_left() {
            self.first_long_line.get_or_insert(self.lines.number);
        }
    }

    fn has_a_number_left(&self) -> bool {
        !self.rest.is_empty() && self.numbers.double(split_word(self.rest).0).is_some()
    }

    /// Moves to the next line that is neither blank nor a comment.
    fn next_line(&mut self) -> Result<(), Fault<'a>> {
        self.end_line();
        let has_values = |line: &&[u8]| !(line.is_empty() || line.starts_with(b"#") || line.starts_with(b"comment"));
        self.rest = self.lines.by_ref().map(trimmed).find(has_values).ok_or(Fault::FileEnds)?;
        Ok(())
    }

    /// The first line with numbers after the last record.
    pub fn first_unread_line(&mut self) -> Option<u32> {
        (self.next_line().is_ok() && self.has_a_number_left()).then_some(self.lines.number)
    }

    #[inline]
    fn word(&mut self) -> Result<&'a [u8], Fault<'a>> {
        if self.rest.is_empty() {
            if self.is_by_line {
                return Err(if trimmed(self.lines.rest).is_empty() { Fault::FileEnds } else { Fault::LineEnds });
            }
            self.next_line()?;
        }
        let word;
        (word, self.rest) = split_word(self.rest);
        Ok(word)
    }
}

impl<'a> Values<'a> for Text<'a> {
    fn begin_record(&mut self) -> Result<(), Fault<'a>> {
        if self.is_by_line { self.next_line() } else { Ok(()) }
    }

    #[inline]
    fn number(&mut self, r#type: Type) -> Result<f64, Fault<'a>> {
        let whole = || split_digits(after_spaces(self.rest)).filter(|it| it.1.first().is_none_or(is_blank));
        let whole = if matches!(r#type, Type::F32 | Type::F64) { None } else { whole() };
        if let Some((number, rest)) = whole.map(|it| (it.0.into(), it.1)).or_else(|| split_plain_number(self.rest)) {
            self.rest = rest;
            return Ok(number);
        }
        let word = self.word()?;
        let number = if r#type == Type::F32 { self.numbers.single(word) } else { self.numbers.double(word) };
        number.ok_or(Fault::NotANumber(word))
    }

    fn skip(&mut self, _: Type) -> Result<(), Fault<'a>> {
        self.word().map(drop)
    }

    fn room_for(&self, types: impl Iterator<Item = Type>) -> usize {
        (self.rest.len() + self.lines.rest.len() + 2) / (2 * types.count()).max(1)
    }

    fn line(&self) -> Option<u32> {
        Some(self.lines.number)
    }
}
