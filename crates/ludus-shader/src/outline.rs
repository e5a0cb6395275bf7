//! As much of a WGSL file's structure as linking needs: its imports, its declarations, and the names that each uses.
//!
//! It takes any text. What is no WGSL is left for naga to refuse.

use std::collections::HashMap;
use std::ops::Range;

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub start: usize,
    /// A name, a path such as `ludus::color::luminance`, a number, or one other character.
    pub text: &'a str,
}

#[derive(Debug, Default)]
pub struct Declaration<'a> {
    pub name: Option<&'a str>,
    /// Whether it must come before all other declarations, as `enable` must.
    pub is_directive: bool,
    pub span: Range<usize>,
    /// The names and paths in it that may stand for a declaration, its own name included.
    pub names: Vec<Token<'a>>,
}

#[derive(Debug, Default)]
pub struct Outline<'a> {
    /// The path that each imported name stands for.
    pub imports: HashMap<&'a str, String>,
    /// The lines that start with `#`. They are no part of a declaration, even if they lie within its span.
    pub skipped: Vec<Range<usize>>,
    pub declarations: Vec<Declaration<'a>>,
    /// Indices into `declarations`.
    pub by_name: HashMap<&'a str, usize>,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    fn is_name(&self) -> bool {
        self.text.starts_with(|it: char| is_in_word(it) && !it.is_ascii_digit())
    }
}

fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_' || !(character.is_ascii() || character.is_whitespace())
}

/// The length of the comment that `text` starts with. Block comments nest.
fn comment_length(text: &str) -> Option<usize> {
    if text.starts_with("//") {
        return Some(text.find(['\n', '\r']).unwrap_or(text.len()));
    }
    let (mut depth, mut length) = (1, text.strip_prefix("/*").map(|_| 2)?);
    while depth > 0 {
        // One that never ends is no comment, so that naga gets to see it.
        (depth, length) = match text.as_bytes().get(length..length + 2)? {
            b"/*" => (depth + 1, length + 2),
            b"*/" => (depth - 1, length + 2),
            _ => (depth, length + 1),
        };
    }
    Some(length)
}

fn token_length(text: &str, first: char) -> usize {
    let word = |text: &str| text.find(|it| !is_in_word(it)).unwrap_or(text.len());
    if first.is_ascii_digit() {
        return text.find(|it| !is_in_word(it) && it != '.').unwrap_or(text.len());
    } else if text.starts_with("/*") {
        return text.len();
    }
    let mut length = word(text);
    while let Some(more @ 1..) = text[length..].strip_prefix("::").filter(|_| length > 0).map(word) {
        length += 2 + more;
    }
    length.max(first.len_utf8())
}

fn tokens(text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut start) = (Vec::new(), 0);
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        start += comment_length(rest).or(first.is_whitespace().then(|| first.len_utf8())).unwrap_or_else(|| {
            let length = token_length(rest, first);
            tokens.push(Token { start, text: &rest[..length] });
            length
        });
    }
    tokens
}

/// The text with spaces in place of its comments. Every other byte keeps its place and its line.
pub fn without_comments(text: &str) -> String {
    let mut code = String::with_capacity(text.len());
    for token in tokens(text).into_iter().chain([Token { start: text.len(), text: "" }]) {
        code.extend(text[code.len()..token.start].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        code += token.text;
    }
    code
}

impl<'a> Outline<'a> {
    pub fn new(text: &'a str) -> Self {
        let (mut outline, all, mut code) = (Self::default(), tokens(text), Vec::new());
        let mut rest = &all[..];
        while let Some((first, others)) = rest.split_first() {
            let line = &text[first.start..];
            if line.starts_with("#import") || line.starts_with("#define_import_path") {
                let end = first.start + line.find('\n').unwrap_or(line.len());
                let own;
                (own, rest) = others.split_at(others.partition_point(|it| it.start < end));
                if own[0].text == "import" {
                    outline.add_imports(&own[1..]);
                }
                outline.skipped.push(first.start..own[own.len() - 1].end());
            } else {
                code.push(*first);
                rest = others;
            }
        }
        let mut depth = 0;
        let ends_declaration = |token: &Token| {
            depth += i32::from(token.text == "{") - i32::from(token.text == "}");
            depth == 0 && matches!(token.text, ";" | "}")
        };
        outline.declarations = code.split_inclusive(ends_declaration).map(declaration).collect();
        outline.by_name = (0..).zip(&outline.declarations).filter_map(|(index, it)| Some((it.name?, index))).collect();
        outline
    }

    /// Takes `a::b::c` or `a::b::{c, d}`, where each name may be followed by `as` and another.
    fn add_imports(&mut self, tokens: &[Token<'a>]) {
        let (prefix, list) = match tokens {
            [module, _, _, brace, list @ ..] if brace.text == "{" => (format!("{}::", module.text), list),
            _ => (String::new(), tokens),
        };
        for item in list.split(|it| matches!(it.text, "," | "}" | ";")) {
            if let Some((path, name)) = item.first().zip(item.last().and_then(|it| it.text.rsplit("::").next())) {
                self.imports.insert(name, format!("{prefix}{}", path.text));
            }
        }
    }
}

fn declaration<'a>(tokens: &[Token<'a>]) -> Declaration<'a> {
    let text_at = |place: usize| tokens.get(place).map_or("", |it| it.text);
    let keyword =
        tokens.iter().position(|it| matches!(it.text, "fn" | "struct" | "var" | "const" | "override" | "alias"));
    let name = keyword.and_then(|place| match text_at(place + 1) {
        "<" => tokens[place..].iter().skip_while(|it| it.text != ">").nth(1),
        _ => tokens.get(place + 1),
    });
    let is_struct = keyword.is_some_and(|place| text_at(place) == "struct");
    // Members, attributes, address spaces and access modes have names that no declaration can hide.
    let has_fixed_meaning = |place: usize| {
        let before = |count: usize| text_at(place.wrapping_sub(count));
        let is_attribute =
            |count: usize| before(count + 1) == "@" && matches!(before(count), "builtin" | "interpolate");
        matches!(before(1), "." | "@")
            || (is_struct && text_at(place + 1) == ":")
            || is_attribute(2)
            || (before(1) == "," && is_attribute(4))
            || (before(1) == "<" && matches!(before(2), "var" | "ptr"))
            || (matches!(text_at(place), "read" | "write" | "read_write")
                && before(1) == ","
                && text_at(place + 1) == ">")
    };
    let names = (0..tokens.len()).filter(|&place| tokens[place].is_name() && !has_fixed_meaning(place));
    Declaration {
        name: name.filter(|it| it.is_name() && !naga::keywords::wgsl::RESERVED.contains(&it.text)).map(|it| it.text),
        is_directive: matches!(text_at(0), "enable" | "requires" | "diagnostic"),
        span: tokens[0].start..tokens[tokens.len() - 1].end(),
        names: names.map(|place| tokens[place]).collect(),
    }
}
