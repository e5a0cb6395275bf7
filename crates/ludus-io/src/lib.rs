//! Scene importers and their reports, image and capture files, and image metrics.
//!
//! Internal to Ludus: only the `ludus` crate is a stable library.

// Each importer uses a different part of what they share.
#![cfg_attr(
    not(all(feature = "gltf", feature = "obj", feature = "pbrt")),
    allow(dead_code, unused_imports, unused_variables)
)]

pub mod definitions;
pub mod formats;
pub mod images;
mod import;
mod imported;
mod limits;
mod load_options;
pub mod movies;
mod report;
mod shots;
mod source;
pub mod stored;

pub use import::{import, import_with};
pub use imported::{AT_REST, Delivery, Import, Preferences};
pub use limits::Limits;
pub use load_options::LoadOptions;
pub use report::Note;
pub use shots::{CameraList, CameraPath, Frames, Shots};
pub use source::disk::{FileSystem, GuardedFiles};
pub use source::{MemoryFiles, Source, read_named};
