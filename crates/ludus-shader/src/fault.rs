//! Where in its own source a shader went wrong.

use crate::Source;
use crate::outline::{Outline, without_comments};
use naga::valid::ValidationError;
use naga::{Span, WithSpan};
use std::error::Error;
use std::ops::Range;

#[derive(Clone, Debug)]
pub struct Fault {
    pub file: String,
    /// These count from one, and columns in Unicode scalar values.
    pub line: u32,
    pub column: u32,
    pub length: u32,
    pub message: String,
}

/// naga's validator calls expressions by numbers in brackets, which mean nothing to an author.
fn without_handles(message: &str) -> String {
    if message.contains("`return` expression None") {
        return "the function can end without returning a value".into();
    }
    if message.contains("doesn't match the type stored in") {
        return "the value has another type than what it is assigned to".into();
    }
    let argument = message.strip_prefix("Argument ").and_then(|rest| rest.split(' ').next()?.parse::<u32>().ok());
    if let Some(index) = argument.filter(|_| message.contains("match the type")) {
        return format!("argument {} has another type than the function takes", index + 1);
    }
    let mut message = message.to_owned();
    for (kind, scalar, letter) in [
        ("Float, width: 4", "f32", "f"),
        ("Sint, width: 4", "i32", "i"),
        ("Uint, width: 4", "u32", "u"),
        ("Bool, width: 1", "bool", "<bool>"),
    ] {
        let inner = format!("Scalar {{ kind: {kind} }}");
        for (size, count) in [("Bi", 2), ("Tri", 3), ("Quad", 4)] {
            message =
                message.replace(&format!("Vector {{ size: {size}, scalar: {inner} }}"), &format!("vec{count}{letter}"));
        }
        message = message.replace(&format!("Scalar({inner})"), scalar);
    }
    let message = message.replace("(of type", "a value (of type");
    let is_handle = |word: &&str| {
        word.split_once('[')
            .and_then(|(_, rest)| rest.split_once(']'))
            .is_some_and(|(number, _)| number.parse::<u32>().is_ok())
    };
    Vec::from_iter(message.split(' ').filter(|word| !is_handle(word))).join(" ")
}

/// The innermost cause of an error, and its span.
pub(crate) fn cause_of(error: &WithSpan<ValidationError>) -> (Span, String) {
    let causes = std::iter::successors(Some(error.as_inner() as &dyn Error), |&cause| cause.source());
    // A wrong argument is at fault where it is passed, and not where it was made.
    let call = error.spans().filter(|(_, label)| label == "invalid function call");
    let innermost = error.spans().chain(call).map(|(span, _)| *span).filter(Span::is_defined).last();
    (innermost.unwrap_or_default(), causes.last().map(|it| without_handles(&it.to_string())).unwrap_or_default())
}

impl Fault {
    /// Where a text leaves its last declaration unfinished, if it does. A compiler notices that only in whatever follows.
    pub fn unfinished(source: Source) -> Option<Self> {
        let last = Outline::new(source.text).declarations.pop()?.span;
        let (code, mut open) = (without_comments(&source.text[last.clone()]), Vec::new());
        for (place, brace) in code.match_indices(['{', '}']) {
            if brace == "{" { open.push(last.start + place) } else { _ = open.pop() }
        }
        if let Some(place) = open.pop() {
            return Some(Self::new(source, place..place + 1, "this brace is never closed".into()));
        }
        let end = code.chars().next_back().filter(|it| !matches!(it, ';' | '}'))?;
        let message = "the file ends here, and its last declaration has no `;` or `}`";
        Some(Self::new(source, last.end - end.len_utf8()..last.end, message.into()))
    }

    /// A fault at the declaration of a name, if the text has one.
    pub(crate) fn at_declaration(source: Source, name: &str, message: String) -> Option<Self> {
        let outline = Outline::new(source.text);
        Some(Self::new(source, outline.declarations[*outline.by_name.get(name)?].span.clone(), message))
    }

    /// `span` is in bytes.
    pub(crate) fn new(source: Source, span: Range<usize>, message: String) -> Self {
        let before = source.text.get(..span.start).unwrap_or_default();
        let faulty = source.text.get(span).and_then(|it| it.lines().next()).unwrap_or_default();
        Self {
            file: source.file.into(),
            line: before.matches('\n').count() as u32 + 1,
            column: before.chars().rev().take_while(|&it| it != '\n').count() as u32 + 1,
            length: faulty.chars().count() as u32,
            message,
        }
    }
}
