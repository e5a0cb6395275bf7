//! Where in its own source a shader went wrong.

use crate::Source;
use naga_oil::compose::{Composer, ComposerError, ComposerErrorInner as Inner};
use std::error::Error;
use std::ops::Range;

/// naga_oil keeps a module's number above this many bits of a span.
const SPAN_BITS: u32 = 21;
/// naga_oil spells an imported name as the name, this, its module in base 32, and `X`.
const DECORATION: &str = "X_naga_oil_mod_X";

#[derive(Clone, Debug)]
pub struct Fault {
    pub file: String,
    /// These count from one, and columns in Unicode scalar values.
    pub line: u32,
    pub column: u32,
    pub length: u32,
    pub message: String,
}

/// Text with imported names as their author wrote them.
pub fn undecorated(text: &str) -> String {
    let mut parts = text.split(DECORATION);
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |plain, part| {
        let module = part.len() - part.trim_start_matches(|c: char| c.is_ascii_uppercase() || c.is_ascii_digit()).len();
        plain + &part[module..]
    })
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

/// The number of the module that a span lies in. A kernel's own is zero.
pub(crate) fn module_of(span: naga::Span) -> usize {
    span.to_range().map_or(0, |range| range.start >> SPAN_BITS)
}

/// A span as a range of the text of the file that an error is in.
fn range_in(error: &ComposerError, span: naga::Span) -> Range<usize> {
    let [start, end] = span.to_range().map_or([0; 2], |range| [range.start, range.end]);
    let place = |at: usize| (at % (1 << SPAN_BITS)).saturating_sub(error.source.offset());
    place(start)..place(end)
}

impl Fault {
    pub(crate) fn new<'a>(
        error: &ComposerError,
        composer: &Composer,
        sources: impl Iterator<Item = Source<'a>>,
    ) -> Self {
        let own = |span: naga::Span| range_in(error, span);
        let (span, message): (Range<usize>, String) = match &error.inner {
            Inner::WgslParseError(parse) => (
                parse.labels().map(|(span, _)| own(span)).find(|span| span.end > 0).unwrap_or(0..0),
                parse.message().into(),
            ),
            Inner::HeaderValidationError(invalid) | Inner::ShaderValidationError(invalid) => {
                let causes = std::iter::successors(Some(invalid.as_inner() as &dyn Error), |&cause| cause.source());
                // A wrong argument is at fault where it is passed, and not where it was made.
                let call = invalid.spans().filter(|(_, label)| label == "invalid function call");
                let innermost =
                    invalid.spans().chain(call).map(|(span, _)| own(*span)).filter(|span| !span.is_empty()).last();
                (
                    innermost.unwrap_or(0..0),
                    causes.last().map(|cause| without_handles(&cause.to_string())).unwrap_or_default(),
                )
            }
            Inner::InvalidIdentifier { original, at } => (
                own(*at),
                format!("`{original}` cannot be a name here: it must not end in a digit or be a word of WGSL"),
            ),
            Inner::ImportParseError(_, at)
            | Inner::ImportNotFound(_, at)
            | Inner::NotEnoughEndIfs(at)
            | Inner::TooManyEndIfs(at)
            | Inner::ElseWithoutCondition(at)
            | Inner::DefineInModule(at)
            | Inner::UnknownShaderDef { pos: at, .. } => (*at..*at, error.inner.to_string()),
            other => (0..0, other.to_string()),
        };
        Self::in_range(error, composer, sources, span, &message)
    }

    /// Another fault in the file that `error` is in.
    pub(crate) fn at<'a>(
        error: &ComposerError,
        composer: &Composer,
        sources: impl Iterator<Item = Source<'a>>,
        span: naga::Span,
        message: &str,
    ) -> Self {
        Self::in_range(error, composer, sources, range_in(error, span), message)
    }

    fn in_range<'a>(
        error: &ComposerError,
        composer: &Composer,
        mut sources: impl Iterator<Item = Source<'a>>,
        span: Range<usize>,
        message: &str,
    ) -> Self {
        let (file, text) = (error.source.path(composer).clone(), error.source.source(composer));
        let before = text.get(..span.start).unwrap_or_default();
        let (line, start) =
            (before.matches('\n').count(), undecorated(before.rsplit('\n').next().unwrap_or_default()).len());
        let authored = sources.find(|source| source.file == file).and_then(|source| source.text.lines().nth(line));
        let column = authored.unwrap_or_default().char_indices().take_while(|&(at, _)| at < start).count();
        let faulty = undecorated(text.get(span).unwrap_or_default().lines().next().unwrap_or_default());
        Self {
            file,
            line: line as u32 + 1,
            column: column as u32 + 1,
            length: faulty.chars().count() as u32,
            message: undecorated(message),
        }
    }
}
