//! The scene's sources of light, and the tables from which shaders choose one.

pub mod catalog;
pub mod environment;
mod light_bounds;
pub mod light_tree;
