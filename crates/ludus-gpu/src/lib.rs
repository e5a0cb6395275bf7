//! Choosing an adapter, and moving data to and from its device.
//!
//! Internal to Ludus: only the `ludus` crate is a stable library.

mod adapter;
mod binding;
mod device;
mod error_scope;
mod loss;
mod pruning;
mod readback;
mod texels;
#[cfg(feature = "translation-check")]
mod translation;

pub use adapter::{AdapterChoice, adapters, is_hardware};
pub use binding::{buffer_type, texture_type};
pub use device::{Gpu, RAY_QUERIES};
pub use error_scope::ErrorScope;
pub use readback::Readback;
pub use texels::{Texels, TextureReadback};
pub use wgpu;
