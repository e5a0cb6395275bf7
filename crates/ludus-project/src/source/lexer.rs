//! WGSL, and JSON, as tokens.

use std::collections::BTreeMap;
use std::ops::Range;

pub const KEYWORDS: &str = "alias break case const const_assert continue continuing default diagnostic discard else enable false fn for if let loop override requires return struct switch true var while";
pub const TYPES: &str = "array atomic bool f32 i32 u32 ptr sampler texture_2d vec2 vec3 vec4 vec2f vec3f vec4f vec2i vec3i vec4i vec2u vec3u vec4u mat2x2 mat3x3 mat4x4 mat2x2f mat3x3f mat4x4f";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Class {
    Comment,
    Text,
    Number,
    Keyword,
    Type,
    Function,
    Constant,
    /// After `@` or `#`.
    Directive,
    Name,
    Sign,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Token<'a> {
    pub class: Class,
    pub start: usize,
    pub text: &'a str,
}

impl Token<'_> {
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// Whether something could declare it.
    pub fn is_name(&self) -> bool {
        matches!(self.class, Class::Type | Class::Function | Class::Constant | Class::Name)
    }
}

pub fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The length of a comment that may hold others.
fn block_comment(text: &str) -> usize {
    let (mut depth, mut at) = (1, 2);
    while depth > 0 && at < text.len() {
        let step = match &text.as_bytes()[at..] {
            [b'/', b'*', ..] => 1,
            [b'*', b'/', ..] => -1,
            _ => 0,
        };
        (depth, at) = (depth + step, at + 1 + usize::from(step != 0));
    }
    at
}

fn classify(word: &str, rest: &str) -> Class {
    let is_in = |words: &str| words.split(' ').any(|it| it == word);
    match word {
        _ if is_in(KEYWORDS) => Class::Keyword,
        _ if is_in(TYPES) => Class::Type,
        _ if word.len() > 1 && !word.contains(char::is_lowercase) => Class::Constant,
        _ if word.starts_with(char::is_uppercase) => Class::Type,
        _ if rest.starts_with('(') => Class::Function,
        _ => Class::Name,
    }
}

/// All but the white space.
pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let rest = text[at..].trim_start();
        let (start, first) = (text.len() - rest.len(), rest.chars().next()?);
        let until = |from: usize, ends: &dyn Fn(char) -> bool| {
            rest[from..].find(ends).map_or(rest.len(), |length| from + length)
        };
        let (class, length) = match first {
            '/' if rest.starts_with("//") => (Class::Comment, until(0, &|it| it == '\n')),
            '/' if rest.starts_with("/*") => (Class::Comment, block_comment(rest)),
            '"' => {
                let end = until(1, &|it| it == '"' || it == '\n');
                (Class::Text, end + usize::from(rest[end..].starts_with('"')))
            }
            '@' | '#' => (Class::Directive, until(1, &|it| !is_word(it))),
            '0'..='9' => (Class::Number, until(0, &|it| !is_word(it) && it != '.')),
            _ if is_word(first) => {
                let length = until(0, &|it| !is_word(it));
                (classify(&rest[..length], &rest[length..]), length)
            }
            _ => (Class::Sign, first.len_utf8()),
        };
        at = start + length;
        Some(Token { class, start, text: &rest[..length] })
    })
}

/// The tokens that are no comments.
pub fn code(text: &str) -> Vec<Token<'_>> {
    tokens(text).filter(|token| token.class != Class::Comment).collect()
}

/// Whether typing at a place would add to a comment or a string.
pub fn is_in_prose(text: &str, at: usize) -> bool {
    tokens(&text[..at]).last().is_some_and(|token| {
        let is_open = match token.class {
            Class::Comment => token.text.starts_with("//") || !token.text.ends_with("*/"),
            class => class == Class::Text && (token.text.len() == 1 || !token.text.ends_with('"')),
        };
        is_open && token.range().end == at
    })
}

/// The bracket beside a place, and the one that goes with it.
pub fn bracket_pair(text: &str, at: usize) -> Option<[usize; 2]> {
    let mut open = Vec::new();
    tokens(text).find_map(|token| match token.text {
        "(" | "[" | "{" => {
            open.push(token.start);
            None
        }
        ")" | "]" | "}" => {
            open.pop().map(|start| [start, token.start]).filter(|pair| pair.iter().any(|&it| it == at || it + 1 == at))
        }
        _ => None,
    })
}

pub fn rename_words(text: &str, names: &BTreeMap<String, String>) -> String {
    let mut renamed = text.to_owned();
    for token in code(text).iter().rev().filter(|token| token.is_name()) {
        names.get(token.text).inspect(|new| renamed.replace_range(token.range(), new));
    }
    renamed
}
