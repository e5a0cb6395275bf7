//! Render graphs, from their documents to their packages. Nothing here needs a GPU.
//!
//! Each folder builds on those before it. [`document`] has the records of a graph's files, and [`check`] reads and
//! checks them. [`lower`] turns one configuration into a plan. [`codegen`] writes the WGSL around an author's shaders,
//! and [`link`] joins those with the plan into steps that a GPU can run. [`package`] holds all of that, and builds and
//! publishes it.
//!
//! Internal to Ludus: only the `ludus` crate is a stable library.

pub mod check;
pub mod codegen;
pub mod document;
pub mod link;
pub mod lower;
pub mod package;

pub use codegen::imports::beside;
pub use document::place::is_identity;

/// Writes a file whole or not at all, and makes its folder if need be.
pub fn write_file(path: &std::path::Path, bytes: &[u8]) -> ludus_core::Result<()> {
    path.parent()
        .map_or(Ok(()), std::fs::create_dir_all)
        .map_err(|error| ludus_core::whole_file::unwritable(path, error))?;
    ludus_core::whole_file::write(path, bytes)
}
