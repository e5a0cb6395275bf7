//! The fields of nodes, graphs and materials, which both panels and dialogs show.

pub mod graph;
pub mod material;
pub mod options;
pub mod values;
