//! What every other crate needs: the error type and its diagnostics, places in JSON text, writing a file whole,
//! watching files, and asking for memory.
//!
//! Internal to Ludus: only the `ludus` crate is a stable library.

mod diagnostic;
mod error;
pub mod json;
pub mod memory;
pub mod watch;
pub mod whole_file;

pub use diagnostic::{Diagnostic, GraphLocation, MAX_DIAGNOSTICS};
pub use error::{Error, ErrorCode, Location, Result};
