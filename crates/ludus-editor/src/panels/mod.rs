//! The panels other than the viewport, the canvas and the source.

pub mod api;
pub mod errors;
pub mod files;
mod inspector;
pub mod material;
pub mod outliner;
pub mod plan;
pub mod properties;
pub mod rays;
pub mod reference;
pub mod textures;
