//! Image files: textures in, and renders in and out.

pub mod flip;
pub mod metrics;

mod decode;
mod display;
mod error;
mod exr;
mod exr_layers;
mod output;
mod partial;
mod pfm;
mod scene_textures;
mod tiff;
pub(crate) mod tiles;

pub use crate::source::{Convention, ENDINGS};
pub use crate::stored::luhdr;
pub use decode::{
    Encoding, ImageFile, decode_texture, decode_texture_as, flaws_note, is_for_screens, read_image, read_texture,
};
pub use display::{Display, View};
pub use exr_layers::Layers;
pub use output::{Picture, check_output, encode, encoding_bytes, has_layers, save, save_layers, save_layers_by_rows};
pub use partial::Partial;
