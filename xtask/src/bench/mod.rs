//! The benchmarks that time whole programs.

pub mod graph;
mod measure;
mod program;
mod scenes;
pub mod speed;
pub mod wide;
