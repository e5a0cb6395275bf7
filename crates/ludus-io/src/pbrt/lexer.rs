//! Splits pbrt text into words, quoted strings and brackets.

use crate::report::Locate;
use ludus_scene::{Error, Location, Result};
use std::rc::Rc;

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
    Word(&'a str),
    /// The text between the quotes, with its escapes still in it.
    Quoted(&'a str),
    Open,
    Close,
    End,
}

impl std::fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Token::Word(text) => write!(f, "`{:.40}`", text.escape_debug().to_string()),
            Token::Quoted(text) => write!(f, "\"{text:.40}\""),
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
    rest: &'a str,
    token_columns: u32,
}

impl<'a> Lexer<'a> {
    pub fn new(file: &str, text: &'a str) -> Result<Self> {
        let place = Place { file: file.into(), line: 1, column: 1 };
        let mut lexer = Self { token: Token::End, place, rest: text, token_columns: 0 };
        lexer.advance()?;
        Ok(lexer)
    }

    pub fn advance(&mut self) -> Result<()> {
        self.place.column += self.token_columns;
        self.skip_blanks();
        let length;
        (self.token, length) = match self.rest.as_bytes().first() {
            None => (Token::End, 0),
            Some(b'[') => (Token::Open, 1),
            Some(b']') => (Token::Close, 1),
            Some(b'"') => {
                let length = self.quoted_length()?;
                (Token::Quoted(&self.rest[1..length - 1]), length)
            }
            Some(_) => {
                let end = self.rest.find(|c: char| c.is_whitespace() || matches!(c, '[' | ']' | '"' | '#'));
                let length = end.unwrap_or(self.rest.len());
                (Token::Word(&self.rest[..length]), length)
            }
        };
        self.token_columns = self.rest[..length].chars().count() as u32;
        self.rest = &self.rest[length..];
        Ok(())
    }

    fn skip_blanks(&mut self) {
        let mut in_comment = false;
        while let Some(next) = self.rest.chars().next().filter(|&c| in_comment || c == '#' || c.is_whitespace()) {
            self.rest = &self.rest[next.len_utf8()..];
            in_comment |= next == '#';
            self.place.column += 1;
            if next == '\n' || (next == '\r' && !self.rest.starts_with('\n')) {
                (self.place.line, self.place.column, in_comment) = (self.place.line + 1, 1, false);
            }
        }
    }

    fn quoted_length(&self) -> Result<usize> {
        let mut escaped = false;
        for (index, byte) in self.rest.bytes().enumerate().skip(1).take_while(|&(_, byte)| byte != b'\n') {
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

    /// Only a quote and a backslash are unescaped, so that `textures\new.png` stays a path.
    pub fn string(&mut self) -> Result<String> {
        let Token::Quoted(text) = self.token else {
            return Err(self.expected("a quoted string", "put the name in double quotes"));
        };
        self.advance()?;
        Ok(text.replace("\\\"", "\"").replace("\\\\", "\\"))
    }

    pub fn number(&mut self) -> Result<f64> {
        let parsed = if let Token::Word(word) = self.token { word.parse::<f64>().ok() } else { None };
        let help = "correct it, or add the missing numbers or the `]`; the file may be cut short";
        let number = parsed.ok_or_else(|| self.expected("a number", help))?;
        if !(number as f32).is_finite() {
            return Err(self.place.error(format!("the number {} is not finite", self.token), "use a finite number"));
        }
        self.advance()?;
        Ok(number)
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
