//! Image files: textures in, and renders in and out.

mod decode;
mod display;
mod exr;
pub mod luhdr;
mod output;
mod pfm;
mod tiff;
pub(crate) mod tiles;

pub use decode::{
    Convention, ENDINGS, Encoding, decode_texture, decode_texture_as, flaws_note, is_for_screens, read_image,
    read_image_noting, read_texture,
};
pub use display::{Display, View};
pub use output::{check_output, encode, save, save_layers};
