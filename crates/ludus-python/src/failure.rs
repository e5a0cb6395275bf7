//! The library's errors, as Python exceptions.

use pyo3::prelude::*;

/// A library's error, on its way to become one of `ludus.errors`.
pub struct Failure(ludus::Error);

pub type Outcome<T = ()> = Result<T, Failure>;

impl From<ludus::Error> for Failure {
    fn from(error: ludus::Error) -> Self {
        Self(error)
    }
}

impl From<Failure> for PyErr {
    fn from(Failure(error): Failure) -> Self {
        let place = error.location().map(|it| (&it.source, it.line, it.column));
        let parts = (format!("{:?}", error.code()), error.to_string(), error.help(), place);
        Python::attach(|py| py.import("ludus.errors")?.call_method1("make_error", parts).map(PyErr::from_value))
            .unwrap_or_else(|failure| failure)
    }
}

pub fn invalid(message: String, help: impl Into<String>) -> Failure {
    ludus::Error::new(ludus::ErrorCode::InvalidSettings, message, help).into()
}
