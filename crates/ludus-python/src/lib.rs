//! The native part of the Python package, `ludus._native`. `ludus/_native.pyi` declares it.
//!
//! The Python around it checks each array and passes its bytes. Whatever takes long runs without the interpreter lock.

mod image;
mod options;
mod reading;
mod recording;
mod render;
mod scene;

use pyo3::prelude::*;

/// A library's error, on its way to become one of `ludus.errors`.
struct Failure(ludus::Error);

type Outcome<T = ()> = Result<T, Failure>;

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

fn invalid(message: String, help: impl Into<String>) -> Failure {
    ludus::Error::new(ludus::ErrorCode::InvalidSettings, message, help).into()
}

fn values<T: bytemuck::Pod>(bytes: &[u8]) -> Vec<T> {
    bytemuck::pod_collect_to_vec(bytes)
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<image::Image>()?;
    module.add_class::<image::Merge>()?;
    module.add_class::<options::Graph>()?;
    module.add_class::<render::Render>()?;
    module.add_class::<render::Renderer>()?;
    module.add_class::<render::Queries>()?;
    module.add_class::<scene::Scene>()?;
    module.add("version", env!("CARGO_PKG_VERSION"))
}
