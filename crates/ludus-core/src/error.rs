//! The one error type. It says what went wrong, where, and how to repair it.

use crate::Diagnostic;
use std::fmt;

/// The result of anything in Ludus that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The kind of a failure, for programs to branch on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorCode {
    /// A file could not be read or written.
    Io,
    /// A file is cut short or breaks its format's rules.
    Malformed,
    /// A scene holds a value that cannot be rendered.
    InvalidScene,
    /// A setting is out of range.
    InvalidSettings,
    /// The input needs something that Ludus does not have.
    Unsupported,
    /// A strict import would have lost part of the scene.
    Loss,
    /// No graphics adapter fits the request.
    NoAdapter,
    /// The graphics device or its driver failed.
    Device,
    /// The work is larger than the device, the memory or a limit allows.
    Capacity,
    /// A path carried an infinite or undefined amount of light.
    NonFinite,
    /// The caller stopped the render.
    Cancelled,
    /// The denoiser is not installed, or it failed.
    Denoiser,
    /// A graph or a manifest breaks its format's rules.
    RenderGraphSchema,
    /// A graph, a manifest or a package has an unknown version.
    RenderGraphVersion,
    /// A graph is larger than a limit allows.
    RenderGraphCapacity,
    /// A graph's file cannot be read, or lies outside its package.
    RenderGraphSource,
    /// A graph's file changed while it was being built.
    RenderGraphSourceChanged,
    /// A configuration, an option, a technique or a program is named, and is not there.
    RenderGraphConfiguration,
    /// An id is used twice.
    RenderGraphDuplicateIdentity,
    /// An edge names no port, or an input is fed twice.
    RenderGraphPort,
    /// An edge joins ports of different types.
    RenderGraphTypeMismatch,
    /// Nothing feeds an input that is needed.
    RenderGraphUnboundInput,
    /// A graph has no result, or an output has no source.
    RenderGraphUnboundOutput,
    /// Nothing uses an output that a subgraph requires to be used.
    RenderGraphUnusedRequiredOutput,
    /// A graph imports itself.
    RenderGraphRecursion,
    /// Edges form a loop.
    RenderGraphCycle,
    /// A texture is used before it has contents.
    RenderGraphInitialization,
    /// A pass's targets differ in size, or from the format that it declares.
    RenderGraphAttachmentMismatch,
    /// Two passes write one version of a resource.
    RenderGraphMultipleWriters,
    /// A resource is used after it has been written again.
    RenderGraphStaleVersion,
    /// A camera or a Present does not fit its target.
    RenderGraphCameraTarget,
    /// Nothing that a camera draws reaches a result.
    RenderGraphCameraRouteMissing,
    /// A graph asks for something that Ludus or the device cannot run.
    RenderGraphCapability,
    /// A pipeline lacks a shader, an input or an output.
    RenderGraphIncompletePipeline,
    /// A graph's shader does not compile, or does not fit its manifest.
    RenderGraphShader,
    /// Another build is writing the folder.
    RenderGraphBusy,
    /// A build or a package is damaged.
    RenderGraphIntegrity,
    /// A scene has surfaces that no pass draws, or that two passes do.
    RenderGraphCoverage,
    /// A replacement needs other uniforms from the host than the graph that is running.
    RenderGraphRestartRequired,
    /// A ray pass failed at some pixels.
    RenderGraphFailedPixels,
}

/// A place in a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Location {
    /// The file, as its path was given.
    pub source: String,
    /// Counted from one. Binary files have no lines.
    pub line: Option<u32>,
    /// Counted from one, in Unicode scalar values.
    pub column: Option<u32>,
}

impl Location {
    #[doc(hidden)]
    pub fn new(source: impl fmt::Display, line: Option<u32>, column: Option<u32>) -> Self {
        Self { source: source.to_string(), line, column }
    }

    #[doc(hidden)]
    pub fn file(path: &std::path::Path) -> Self {
        Self::new(path.display(), None, None)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.source)?;
        self.line.iter().chain(&self.column).try_for_each(|number| write!(f, ":{number}"))
    }
}

/// A failure, with its place and its repair.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, PartialEq, Eq)]
struct Details {
    code: ErrorCode,
    message: String,
    help: String,
    location: Option<Location>,
    diagnostics: Vec<Diagnostic>,
}

impl Error {
    /// An error that says what is wrong and how to repair it.
    pub fn new(code: ErrorCode, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self(Box::new(Details {
            code,
            message: message.into(),
            help: help.into(),
            location: None,
            diagnostics: Vec::new(),
        }))
    }

    #[doc(hidden)]
    pub fn invalid_scene(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::new(ErrorCode::InvalidScene, message, help)
    }

    #[doc(hidden)]
    pub fn malformed(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::new(ErrorCode::Malformed, message, help)
    }

    /// Gives the error a place, unless it has one: the innermost place is the most exact.
    #[doc(hidden)]
    pub fn at(mut self, location: Location) -> Self {
        self.0.location.get_or_insert(location);
        self
    }

    /// Names the thing that the message is about.
    #[doc(hidden)]
    pub fn about(mut self, subject: impl fmt::Display) -> Self {
        self.0.message = format!("{subject}: {}", self.0.message);
        self.0.diagnostics.iter_mut().take(1).for_each(|first| first.message = format!("{subject}: {}", first.message));
        self
    }

    pub(crate) fn with_diagnostics(mut self, diagnostics: Vec<Diagnostic>) -> Self {
        self.0.diagnostics = diagnostics;
        self
    }

    /// Every mistake that was found in a render graph. The error's own code, message and place are the first one's.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0.diagnostics
    }

    /// The kind of failure.
    pub fn code(&self) -> ErrorCode {
        self.0.code
    }

    /// What went wrong.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// How to repair it.
    pub fn help(&self) -> &str {
        &self.0.help
    }

    /// Where it went wrong, if in a file.
    pub fn location(&self) -> Option<&Location> {
        self.0.location.as_ref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((first, rest)) = self.diagnostics().split_first() {
            write!(f, "{first}")?;
            return rest.iter().try_for_each(|next| write!(f, "\nerror: {next}"));
        }
        if let Some(location) = self.location() {
            write!(f, "{location}: ")?;
        }
        write!(f, "{}\n  help: {}", self.message(), self.help())
    }
}

/// Reads like `Display`, because this is what `main` prints when it returns the error.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.code())
    }
}

impl std::error::Error for Error {}
