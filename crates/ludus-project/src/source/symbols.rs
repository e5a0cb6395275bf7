//! What a WGSL text declares.

use super::lexer::{Token, code};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Function,
    Type,
    Member,
    /// A constant or a variable outside any function.
    Global,
    /// A parameter, or what a function declares.
    Local,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Symbol {
    pub name: String,
    pub kind: Kind,
    /// Of its name.
    pub at: usize,
    /// Its declaration on one line, less any body.
    pub detail: String,
    /// As written: a value's type, or what a function returns.
    pub r#type: Option<String>,
    /// A member's struct.
    pub owner: Option<String>,
    /// Where a local can be used.
    pub scope: Range<usize>,
    /// For a value with no type written: the end of the expression that it starts from.
    pub value_end: Option<usize>,
    /// The lines of comment over it.
    pub comment: String,
}

struct Reader<'a> {
    text: &'a str,
    tokens: Vec<Token<'a>>,
    found: Vec<Symbol>,
}

impl Reader<'_> {
    fn is(&self, index: usize, text: &str) -> bool {
        self.tokens.get(index).is_some_and(|token| token.text == text)
    }

    fn offset(&self, index: usize) -> usize {
        self.tokens.get(index).map_or(self.text.len(), |token| token.start)
    }

    /// The first of some signs from `start` on, outside any brackets that open after that. `<` is one only in a type.
    fn seek(&self, start: usize, ends: &[&str], is_type: bool) -> usize {
        let mut depth = 0;
        for (index, token) in self.tokens.iter().enumerate().skip(start) {
            match token.text {
                sign if depth == 0 && (ends.contains(&sign) || matches!(sign, ")" | "]" | "}")) => return index,
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth -= 1,
                "<" if is_type => depth += 1,
                ">" if is_type && depth > 0 => depth -= 1,
                _ => {}
            }
        }
        self.tokens.len()
    }

    fn written(&self, tokens: Range<usize>) -> String {
        let text = self.text.get(self.offset(tokens.start)..self.offset(tokens.end)).unwrap_or_default();
        Vec::from_iter(text.lines().flat_map(|line| line.split("//").next().unwrap_or_default().split_whitespace()))
            .join(" ")
    }

    /// `declaration` spans the tokens of its detail.
    fn add(&mut self, name: usize, kind: Kind, declaration: Range<usize>) -> Option<&mut Symbol> {
        let token = self.tokens.get(name).filter(|token| token.is_name())?;
        let above = self.text[..self.offset(declaration.start)]
            .rsplit('\n')
            .skip(1)
            .map_while(|line| line.trim().strip_prefix("//"));
        let mut comment = Vec::from_iter(above.map(|line| line.trim_start_matches('/').trim()));
        comment.reverse();
        let r#type =
            self.is(name + 1, ":").then(|| self.written(name + 2..self.seek(name + 2, &[",", "=", ";"], true)));
        let (name, at, detail, scope) = (token.text.into(), token.start, self.written(declaration), 0..usize::MAX);
        self.found.push(Symbol {
            name,
            kind,
            at,
            detail,
            r#type,
            owner: None,
            scope,
            value_end: None,
            comment: comment.join(" "),
        });
        self.found.last_mut()
    }

    /// Reads `NAME: TYPE` pairs up to a closing bracket.
    fn fields(&mut self, start: usize, kind: Kind, owner: Option<&str>, scope: Range<usize>) {
        for name in start..self.seek(start, &[], false) {
            if self.is(name + 1, ":")
                && !self.is(name + 2, ":")
                && !self.is(name - 1, ":")
                && let Some(symbol) = self.add(name, kind, name..self.seek(name, &[","], true))
            {
                (symbol.owner, symbol.scope) = (owner.map(String::from), scope.clone());
            }
        }
    }

    fn function(&mut self, keyword: usize) {
        let close = self.seek(keyword + 3, &[], false);
        let body = self.seek(close + 1, &["{", "fn"], false);
        let returned = self.is(close + 1, "-").then(|| self.written(close + 3..body));
        if let Some(symbol) = self.add(keyword + 1, Kind::Function, keyword..body) {
            symbol.r#type = returned;
        }
        let end = if self.is(body, "{") { self.seek(body + 1, &[], false) } else { body };
        self.fields(keyword + 3, Kind::Local, None, self.offset(keyword)..self.offset(end) + 1);
    }

    fn value(&mut self, keyword: usize, depth: usize) {
        let name = if self.is(keyword + 1, "<") { self.seek(keyword + 2, &[">"], false) + 1 } else { keyword + 1 };
        let end = self.seek(name, &[";", "let", "var"], false);
        // What a `for` declares lasts through the loop's body.
        let is_counter = keyword > 0 && self.is(keyword - 1, "(");
        let block_end = self.seek(if is_counter { self.seek(name, &[], false) + 2 } else { end }, &[], false);
        let (scope, value_end) =
            (self.offset(end)..self.offset(block_end) + 1, self.tokens.get(end - 1).map(|token| token.range().end));
        if let Some(symbol) = self.add(name, if depth == 0 { Kind::Global } else { Kind::Local }, keyword..end) {
            symbol.value_end = value_end.filter(|_| symbol.r#type.is_none());
            symbol.scope = if depth == 0 { 0..usize::MAX } else { scope };
        }
    }
}

/// In the order that they are written.
pub fn symbols(text: &str) -> Vec<Symbol> {
    let (mut reader, mut depth) = (Reader { text, tokens: code(text), found: Vec::new() }, 0usize);
    for index in 0..reader.tokens.len() {
        match reader.tokens[index].text {
            "{" => depth += 1,
            "}" => depth = depth.saturating_sub(1),
            "fn" => reader.function(index),
            "let" | "var" | "const" | "override" => reader.value(index, depth),
            "alias" => drop(reader.add(index + 1, Kind::Type, index..reader.seek(index, &[";"], false))),
            "struct" => {
                let owner = reader.add(index + 1, Kind::Type, index..index + 2).map(|symbol| symbol.name.clone());
                reader.fields(index + 3, Kind::Member, owner.as_deref(), 0..usize::MAX);
            }
            _ => {}
        }
    }
    reader.found
}

/// Each member of a struct, as `NAME: TYPE`.
pub fn members(text: &str, name: &str) -> Vec<String> {
    symbols(text).into_iter().filter(|it| it.owner.as_deref() == Some(name)).map(|it| it.detail).collect()
}
