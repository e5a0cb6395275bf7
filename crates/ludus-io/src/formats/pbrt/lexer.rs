//! Splits pbrt text into words, quoted strings and brackets.

use crate::report::Locate;
use crate::source::text::{Numbers, shown};
use ludus_core::{Error, Location, Result};
use std::rc::Rc;

/// The content of a quoted string. pbrt compares names as bytes, whatever their encoding.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Name(Rc<[u8]>);

impl Name {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// For a string that must be one of pbrt's own words.
    pub fn keyword(&self) -> &str {
        str::from_utf8(&self.0).unwrap_or("\u{fffd}")
    }
}

impl AsRef<[u8]> for Name {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl std::fmt::Display for Name {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&shown(&self.0))
    }
}

/// A [`Location`] that is cheap to copy.
#[derive(Clone, Debug)]
pub struct Place {
    file: Rc<str>,
    line: u32,
    column: u32,
}

impl Locate for Place {
    fn locate(&self) -> Location {
        Location::new(&self.file, Some(self.line), Some(self.column))
    }
}

impl Place {
    pub fn error(&self, message: impl Into<String>, help: impl Into<String>) -> Error {
        Error::malformed(message, help).at(self.locate())
    }

    /// For `map_err`: gives this place to an error that has none.
    pub fn blame(&self) -> impl Fn(Error) -> Error {
        |error| error.at(self.locate())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    /// A directive, a number or a truth value.
    Word(&'a [u8]),
    /// The text between the quotes, with its escapes still in it.
    Quoted(&'a [u8]),
    Open,
    Close,
    End,
}

impl std::fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Token::Word(text) => write!(f, "`{:.40}`", shown(text).escape_debug().to_string()),
            Token::Quoted(text) => write!(f, "\"{:.40}\"", shown(text)),
            Token::Open => f.write_str("`[`"),
            Token::Close => f.write_str("`]`"),
            Token::End => f.write_str("the end of the file"),
        }
    }
}

/// Holds one token, which the parser looks at before it takes it.
pub struct Lexer<'a> {
    pub token: Token<'a>,
    /// Where the token begins.
    pub place: Place,
    rest: &'a [u8],
    token_columns: u32,
}

impl<'a> Lexer<'a> {
    pub fn new(file: &str, text: &'a [u8]) -> Result<Self> {
        let place = Place { file: file.into(), line: 1, column: 1 };
        let mut lexer = Self { token: Token::End, place, rest: text, token_columns: 0 };
        lexer.advance()?;
        Ok(lexer)
    }

    pub fn advance(&mut self) -> Result<()> {
        self.place.column += self.token_columns;
        self.skip_blanks();
        let length;
        (self.token, length) = match self.rest.first() {
            None => (Token::End, 0),
            Some(b'[') => (Token::Open, 1),
            Some(b']') => (Token::Close, 1),
            Some(b'"') => {
                let length = self.quoted_length()?;
                (Token::Quoted(&self.rest[1..length - 1]), length)
            }
            Some(_) => {
                let length = word_length(self.rest);
                (Token::Word(&self.rest[..length]), length)
            }
        };
        self.token_columns = columns(&self.rest[..length]);
        self.rest = &self.rest[length..];
        Ok(())
    }

    fn skip_blanks(&mut self) {
        while let Some(&first) = self.rest.first() {
            let length = match first {
                b' ' => {
                    (self.rest, self.place.column) = (&self.rest[1..], self.place.column + 1);
                    continue;
                }
                b'#' => memchr::memchr2(b'\n', b'\r', self.rest).unwrap_or(self.rest.len()),
                _ => blank_length(self.rest),
            };
            if length == 0 {
                return;
            }
            self.place.column += columns(&self.rest[..length]);
            self.rest = &self.rest[length..];
            if first == b'\n' || (first == b'\r' && !self.rest.starts_with(b"\n")) {
                (self.place.line, self.place.column) = (self.place.line + 1, 1);
            }
        }
    }

    fn quoted_length(&self) -> Result<usize> {
        let mut escaped = false;
        for (index, byte) in self.rest.iter().copied().enumerate().skip(1).take_while(|&(_, byte)| byte != b'\n') {
            if byte == b'"' && !escaped {
                return Ok(index + 1);
            }
            escaped = byte == b'\\' && !escaped;
        }
        Err(self.place.error("the string does not end on its line", "add the closing quote; the file may be cut short"))
    }

    pub fn expected(&self, what: &str, help: &str) -> Error {
        self.place.error(format!("expected {what}, found {}", self.token), help)
    }

    /// Takes the token if it is this one.
    pub fn accept(&mut self, token: Token) -> Result<bool> {
        let found = self.token == token;
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    /// Only quotes and a backslash are unescaped, so that `textures\new.png` stays a path.
    pub fn string(&mut self) -> Result<Name> {
        let Token::Quoted(text) = self.token else {
            return Err(self.expected("a quoted string", "put the name in double quotes"));
        };
        self.advance()?;
        let (mut bytes, mut plain) = (text.iter().copied().peekable(), Vec::with_capacity(text.len()));
        while let Some(byte) = bytes.next() {
            plain.push(bytes.next_if(|next| byte == b'\\' && b"\\\"'".contains(next)).unwrap_or(byte));
        }
        Ok(Name(plain.into()))
    }

    pub fn number(&mut self) -> Result<f64> {
        let number = self.peek_number()?;
        if !(number as f32).is_finite() {
            return Err(self.place.error(format!("the number {} is not finite", self.token), "use a finite number"));
        }
        self.advance().map(|()| number)
    }

    /// The token as a number, which need not be finite.
    pub fn peek_number(&self) -> Result<f64> {
        let Token::Word(word) = self.token else { return Err(self.no_number()) };
        // Of the unusual spellings only a NaN's is taken, since a comma here is more likely meant to separate.
        let not_a_number = || Numbers::default().double(word).filter(|number| number.is_nan());
        fast_float2::parse(word).ok().or_else(not_a_number).ok_or_else(|| self.no_number())
    }

    fn no_number(&self) -> Error {
        let help = match self.token {
            Token::End => "the file may be cut short",
            Token::Word(word) if word.contains(&b',') => {
                "separate numbers with spaces, and write decimals with a point"
            }
            _ => "correct it, or add the missing numbers or the `]`",
        };
        self.expected("a number", help)
    }

    /// A fixed count of numbers, in brackets or bare.
    pub fn numbers<const N: usize>(&mut self) -> Result<[f64; N]> {
        let bracketed = self.accept(Token::Open)?;
        let mut numbers = [0.0; N];
        for number in &mut numbers {
            *number = self.number()?;
        }
        if bracketed && !self.accept(Token::Close)? {
            return Err(self.expected("`]`", &format!("this directive takes {N} numbers")));
        }
        Ok(numbers)
    }
}

fn word_length(text: &[u8]) -> usize {
    let mut length = 1;
    while length < text.len() {
        match text[length] {
            b'[' | b']' | b'"' | b'#' => break,
            b'!'..=b'~' => {}
            _ if blank_length(&text[length..]) > 0 => break,
            _ => {}
        }
        length += 1;
    }
    length
}

/// The bytes of the space that the text begins with, if any. Text that was copied from a page has Unicode's spaces.
#[inline]
fn blank_length(text: &[u8]) -> usize {
    match text.first() {
        Some(b' ' | b'\t'..=b'\r') => 1,
        Some(0xc2..) => {
            let first = text[..text.len().min(3)].utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next());
            first.filter(|first| first.is_whitespace()).map_or(0, char::len_utf8)
        }
        _ => 0,
    }
}

/// The bytes that continue a UTF-8 character take no column.
fn columns(text: &[u8]) -> u32 {
    if text.is_ascii() { text.len() as u32 } else { text.iter().filter(|&&byte| byte & 0xc0 != 0x80).count() as u32 }
}
