//! Places in a document, and the mistakes that are found there.

use ludus_core::{Diagnostic, Error, ErrorCode, GraphLocation, MAX_DIAGNOSTICS, Result};
use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

/// A value in a JSON file. Its line is worked out only if something is wrong with it.
#[derive(Clone, Debug, Default)]
pub struct Place {
    text: Arc<str>,
    pointer: String,
    pub location: GraphLocation,
}

impl Place {
    pub fn file(name: &str, text: &Arc<str>) -> Self {
        let mut location = GraphLocation::default();
        location.source = name.into();
        Self { text: text.clone(), pointer: String::new(), location }
    }

    /// A file that has no text to point into.
    pub fn named(name: impl Display) -> Self {
        Self::file(&name.to_string(), &Arc::default())
    }

    /// A place within this one. `steps` holds keys and indices, with slashes between them.
    pub fn at(&self, steps: impl Display) -> Self {
        Self {
            pointer: format!("{}{}{steps}", self.pointer, if self.pointer.is_empty() { "" } else { "/" }),
            ..self.clone()
        }
    }

    pub fn with(mut self, change: impl FnOnce(&mut GraphLocation)) -> Self {
        change(&mut self.location);
        self
    }

    pub fn configuration(&self, index: usize, id: &str) -> Self {
        self.at(format_args!("configurations/{index}")).with(|it| it.configuration = Some(id.into()))
    }

    pub fn node(&self, index: usize, id: &str) -> Self {
        self.at(format_args!("nodes/{index}")).with(|it| it.node = Some(id.into()))
    }

    pub fn field(&self, field: &str) -> Self {
        self.at(field.replace('.', "/")).with(|it| it.field = Some(field.into()))
    }

    pub fn port(&self, direction: &'static str, port: &str) -> Self {
        self.clone().with(|it| (it.port, it.direction) = (Some(port.into()), Some(direction)))
    }

    pub fn fault(&self, code: ErrorCode, message: impl Display, repair: impl Into<String>) -> Diagnostic {
        let mut location = self.location.clone();
        if !self.text.is_empty() {
            let found = ludus_core::json::locate(Path::new(""), &self.text, &self.pointer);
            (location.line, location.column) = (found.line, found.column);
        }
        let within =
            Vec::from_iter([&location.configuration, &location.node, &location.program].into_iter().flatten().cloned());
        let subject = location.instance.clone().unwrap_or(within.join("/"));
        let message = if subject.is_empty() { message.to_string() } else { format!("{subject}: {message}") };
        Diagnostic::new(code, location, message, repair)
    }

    /// Refuses a count that is over its limit.
    pub fn limit(&self, what: &str, count: usize, limit: usize) -> Result<()> {
        if count <= limit {
            return Ok(());
        }
        let fault = self.fault(
            ErrorCode::RenderGraphCapacity,
            format_args!("there are too many {what}"),
            "use fewer, or split the work",
        );
        Err(fault.values(format_args!("at most {limit}"), count).into())
    }
}

/// The mistakes of one phase, in the order that they were found.
#[derive(Debug, Default)]
pub struct Faults(Vec<Diagnostic>);

impl Faults {
    /// `fault` is called only if the rule is broken, and the report still has room.
    pub fn require(&mut self, holds: bool, fault: impl FnOnce() -> Diagnostic) -> bool {
        if !holds && self.0.len() <= MAX_DIAGNOSTICS {
            self.0.push(fault());
        }
        holds
    }

    pub fn take<T>(&mut self, result: Result<T>) -> Option<T> {
        result
            .inspect_err(|error| {
                self.0.extend(
                    error
                        .diagnostics()
                        .iter()
                        .filter(|it| !self.0.iter().any(|known| is_repeat(known, it)))
                        .cloned()
                        .collect::<Vec<_>>(),
                )
            })
            .ok()
    }

    /// Requires ids that are well formed and distinct. `place` is that of their list.
    pub fn identities<'a>(&mut self, place: &Place, ids: impl Iterator<Item = &'a String>) {
        let mut seen = std::collections::HashSet::new();
        for (index, id) in ids.enumerate() {
            let place = || place.at(format_args!("{index}/id"));
            self.identity(id, place);
            self.require(seen.insert(id), || {
                place().fault(
                    ErrorCode::RenderGraphDuplicateIdentity,
                    format_args!("the id \"{id}\" is used twice"),
                    "rename one",
                )
            });
        }
    }

    pub fn identity(&mut self, id: &str, place: impl FnOnce() -> Place) {
        self.require(is_identity(id), || {
            let repair = "use up to 63 ASCII letters, digits, _ and -, and begin with a letter";
            place().fault(ErrorCode::RenderGraphSchema, format_args!("\"{id}\" is no id"), repair)
        });
    }

    pub fn finish(&mut self) -> Result<()> {
        Error::check_diagnostics(std::mem::take(&mut self.0))
    }
}

pub fn is_identity(id: &str) -> bool {
    let is_plain = id.len() <= 63 && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    is_plain && id.starts_with(|first: char| first.is_ascii_alphabetic())
}

/// Every program that is compiled from a file finds the same mistake in it, which should be reported only once.
fn is_repeat(known: &Diagnostic, new: &Diagnostic) -> bool {
    let [first, second] = [known, new].map(|it| (it.code, &it.location.source, it.location.line, it.location.column));
    known == new || (new.code == ErrorCode::RenderGraphShader && first == second)
}

pub fn listed(names: impl IntoIterator<Item = impl Display>) -> String {
    let names = Vec::from_iter(names.into_iter().map(|name| name.to_string()));
    if names.is_empty() { "none".into() } else { names.join(", ") }
}
