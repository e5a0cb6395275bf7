//! A project's documents, and every edit of them. Nothing here draws, so all of it is tested without a window.
//!
//! A [`Project`] holds a [`Draft`]: a World and the sources of one render graph. An edit is a function that changes a
//! copy of the draft. The project keeps the copy if the function succeeds, so a refused edit leaves no trace, and undo
//! is a return to an earlier copy. [`graph`], [`world`] and [`source`] have the edits.
//!
//! Internal to Ludus: only the `ludus` crate is a stable library.

mod disk;
pub mod graph;
mod history;
mod home;
pub mod luminaires;
pub mod materials;
pub mod orbit;
pub mod picking;
mod project;
pub mod recovery;
pub mod source;
pub mod texels;
pub mod world;

pub use home::Home;
pub use project::{Draft, Project};

use ludus_core::{Error, ErrorCode, Result};

fn refuse<T>(code: ErrorCode, message: impl Into<String>, help: impl Into<String>) -> Result<T> {
    Err(Error::new(code, message, help))
}

/// The first of `stem`, `stem2`, `stem3` and so on that is not taken.
pub fn free_name(stem: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{stem}{number}"));
    [stem.to_owned()].into_iter().chain(numbered).find(|name| !is_taken(name)).expect("the numbers never end")
}
