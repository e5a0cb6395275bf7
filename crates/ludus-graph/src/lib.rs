//! Render graphs, from their documents to their packages. Nothing here needs a GPU.
//!
//! [`files`] captures a package's sources. [`library`] reads its graphs and checks each, `lower` turns one
//! configuration into a [`plan`], and [`link`] joins that with the [`manifest`] into [`step`]s and shader [`mod@unit`]s that a
//! runtime can run. A [`package`] holds all of that, and [`build`] compiles and publishes it.
//!
//! Internal to Ludus: only the `ludus` crate is a stable library.

pub mod build;
pub mod check;
pub mod document;
pub mod dump;
pub mod emit;
pub mod files;
pub mod generation;
mod imports;
pub mod interface;
pub mod json;
mod layout;
pub mod library;
pub mod link;
mod lower;
pub mod manifest;
pub mod manifest_check;
pub mod migrate;
pub mod open;
mod options;
pub mod overrun;
pub mod package;
mod part_pointers;
mod place;
pub mod plan;
pub mod ports;
mod ray_wrapper;
pub mod runtime_file;
pub mod sampler;
pub mod scaffold;
pub mod scene_api;
pub mod step;
pub mod unit;
pub mod update;
mod wiring;
pub mod wrapper;

pub use imports::beside;
pub use place::is_identity;

/// Writes a file whole or not at all, and makes its folder if need be.
pub fn write_file(path: &std::path::Path, bytes: &[u8]) -> ludus_scene::Result<()> {
    path.parent()
        .map_or(Ok(()), std::fs::create_dir_all)
        .map_err(|error| ludus_io::whole_file::unwritable(path, error))?;
    ludus_io::whole_file::write(path, bytes)
}
