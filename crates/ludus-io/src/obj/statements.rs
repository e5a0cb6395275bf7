//! The lines of an OBJ or MTL file.

use crate::report::Locate;
use ludus_scene::{Error, Location, Result};
use std::borrow::Cow;
use std::path::Path;

/// A keyword and its arguments.
pub struct Statement<'a> {
    text: Cow<'a, str>,
    file: &'a Path,
    line: u32,
}

/// Every statement. A backslash at the end of a line joins it to the next.
pub fn statements<'a>(file: &'a Path, text: &'a str) -> impl Iterator<Item = Statement<'a>> {
    let lines = text.split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'));
    let mut lines = lines.map(without_comment).zip(1..).filter(|(text, _)| !text.is_empty());
    std::iter::from_fn(move || {
        let (first, line) = lines.next()?;
        let mut text = Cow::from(first);
        while text.ends_with('\\') {
            text.to_mut().pop();
            text.to_mut().extend([" ", lines.next().map_or("", |(next, _)| next)]);
        }
        Some(Statement { text, file, line })
    })
}

/// Names such as `Material #25` hold the comment sign, so in a name it needs a space on both sides.
fn without_comment(line: &str) -> &str {
    let line = line.trim();
    let has_name = ["usemtl", "newmtl", "mtllib", "map_", "o ", "g "].iter().any(|keyword| line.starts_with(keyword));
    line.split(if has_name { " # " } else { "#" }).next().unwrap_or_default().trim_end()
}

impl Statement<'_> {
    pub fn keyword(&self) -> &str {
        self.text.split_whitespace().next().unwrap_or_default()
    }

    /// Everything after the keyword.
    pub fn rest(&self) -> &str {
        self.text.trim_start()[self.keyword().len()..].trim()
    }

    /// The arguments, of which there must be at least `least`.
    pub fn numbers(&self, least: usize) -> Result<Vec<f32>> {
        let number = |word: &str| {
            let parsed = word.parse().ok().filter(|number: &f32| number.is_finite());
            parsed.ok_or_else(|| self.error(format!("\"{word}\" is not a finite number"), "write one such as -1.5"))
        };
        let numbers = self.rest().split_whitespace().map(number).collect::<Result<Vec<_>>>()?;
        if numbers.len() < least {
            let message = format!("\"{}\" has {} numbers", self.keyword(), numbers.len());
            return Err(self.error(message, format!("give at least {least}; the file may be cut short")));
        }
        Ok(numbers)
    }

    pub fn error(&self, message: impl Into<String>, help: impl Into<String>) -> Error {
        Error::malformed(message, help).at(self.locate())
    }
}

impl Locate for Statement<'_> {
    fn locate(&self) -> Location {
        Location::new(self.file.display(), Some(self.line), None)
    }
}
