//! Scene importers and their reports, image and capture files, and image metrics.
//!
//! Internal to Ludus: only the `ludus` crate is a stable library.

// Each importer uses a different part of what they share.
#![cfg_attr(
    not(all(feature = "gltf", feature = "obj", feature = "pbrt")),
    allow(dead_code, unused_imports, unused_variables)
)]

pub mod builtin;
pub mod checkpoint;
mod disk;
pub mod flip;
#[cfg(feature = "gltf")]
mod gltf;
pub mod images;
mod import;
pub mod json;
mod limits;
pub mod lubake;
mod map_coordinates;
pub mod material;
pub mod metrics;
#[cfg(feature = "obj")]
mod obj;
#[cfg(feature = "pbrt")]
mod pbrt;
mod placing;
#[cfg(feature = "ply")]
mod ply;
#[cfg(any(feature = "obj", feature = "ply"))]
mod polygon;
mod report;
mod source;
mod text;
#[cfg(any(feature = "obj", feature = "ply"))]
mod vertex_colors;
pub mod whole_file;
pub mod world;

pub use disk::{FileSystem, GuardedFiles};
pub use import::{Import, LoadOptions, Preferences, import, import_with};
pub use limits::Limits;
pub use report::Note;
pub use source::{MemoryFiles, Source};
