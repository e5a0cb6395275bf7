//! Reads graphs and manifests, and checks them against the rules of their formats.
//!
//! Start at [`library`], which loads a graph with everything that it imports, or at [`manifest`].

mod graph;
pub(crate) mod layout;
pub mod library;
pub mod manifest;
pub(crate) mod options;
pub mod scope;
pub(crate) mod wiring;

pub use graph::{Limits, MAX_SIDE, read_asset};
