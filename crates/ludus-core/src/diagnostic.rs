//! The mistakes in a render graph, of which one error may hold several.

use crate::{Error, ErrorCode, Location};
use serde::{Serialize, Serializer};
use std::fmt;

/// A report holds this many mistakes, and then a notice that there are more.
pub const MAX_DIAGNOSTICS: usize = 31;
const MAX_TEXT_BYTES: usize = 4096;

/// One mistake in a render graph, its manifest or its shaders.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The kind of mistake.
    #[serde(serialize_with = "by_name")]
    pub code: ErrorCode,
    /// Always `error`.
    pub severity: &'static str,
    /// What is wrong.
    pub message: String,
    /// Where.
    pub location: GraphLocation,
    /// What should be there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<String>,
    /// What is there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actual: Option<String>,
    /// How to put it right.
    pub repair: String,
}

fn by_name<S: Serializer>(code: &ErrorCode, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&format_args!("{code:?}"))
}

macro_rules! location {
    ($($(#[$doc:meta])* $field:ident: $type:ty,)*) => {
        /// A place in a graph's package. Its paths are relative to the package's root.
        #[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
        #[non_exhaustive]
        pub struct GraphLocation {
            /// The file.
            pub source: String,
            $($(#[$doc])* #[serde(skip_serializing_if = "Option::is_none")] pub $field: Option<$type>,)*
        }
    };
}

location! {
    /// Counted from one.
    line: u32,
    /// Counted from one, in Unicode scalar values.
    column: u32,
    /// The length of the faulty text in a shader, in Unicode scalar values.
    length: u32,
    /// The configuration's id.
    configuration: String,
    /// The node's id.
    node: String,
    /// The path to the node through its subgraphs, such as `Main/raster/draw`.
    instance: String,
    /// The port's id.
    port: String,
    /// `input` or `output`.
    direction: &'static str,
    /// The node's field, such as `invocation.dimensions`.
    field: String,
    /// The manifest's program.
    program: String,
    /// The generated text that the program does not fit.
    generated: &'static str,
}

/// Shortens text for a message, because text from users may be of any length.
fn bounded(mut text: String) -> String {
    text.truncate(text.floor_char_boundary(MAX_TEXT_BYTES));
    text
}

impl Diagnostic {
    #[doc(hidden)]
    pub fn new(
        code: ErrorCode,
        location: GraphLocation,
        message: impl Into<String>,
        repair: impl Into<String>,
    ) -> Self {
        let [message, repair] = [message.into(), repair.into()].map(bounded);
        Self { code, severity: "error", message, location, expected: None, actual: None, repair }
    }

    #[doc(hidden)]
    pub fn values(self, expected: impl fmt::Display, actual: impl fmt::Display) -> Self {
        Self { expected: Some(bounded(expected.to_string())), actual: Some(bounded(actual.to_string())), ..self }
    }

    fn file_location(&self) -> Option<Location> {
        let GraphLocation { source, line, column, .. } = &self.location;
        (!source.is_empty()).then(|| Location::new(source, *line, *column))
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.file_location().map_or(Ok(()), |location| write!(f, "{location}: "))?;
        write!(f, "{} [{:?}]", self.message, self.code)?;
        if let Some((expected, actual)) = self.expected.as_ref().zip(self.actual.as_ref()) {
            write!(f, "\n  expected: {expected}\n  actual: {actual}")?;
        }
        write!(f, "\n  help: {}", self.repair)
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::of_diagnostics(diagnostic, Vec::new())
    }
}

impl Error {
    /// `Ok` if there are no diagnostics.
    #[doc(hidden)]
    pub fn check_diagnostics(mut all: Vec<Diagnostic>) -> crate::Result<()> {
        if all.len() > MAX_DIAGNOSTICS {
            all.truncate(MAX_DIAGNOSTICS);
            let (message, repair) = ("there are more mistakes than these", "repair these, and validate again");
            all.push(Diagnostic::new(ErrorCode::RenderGraphCapacity, GraphLocation::default(), message, repair));
        }
        if all.is_empty() { Ok(()) } else { Err(Self::of_diagnostics(all.remove(0), all)) }
    }

    fn of_diagnostics(first: Diagnostic, rest: Vec<Diagnostic>) -> Self {
        let error =
            first.file_location().into_iter().fold(Self::new(first.code, &first.message, &first.repair), Self::at);
        error.with_diagnostics([first].into_iter().chain(rest).collect())
    }
}
