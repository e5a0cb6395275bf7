//! The dialogs that edit the graph or the preferences, which several panels open.

pub mod configurations;
pub mod graph;
pub mod preferences;
pub mod templates;
