//! Image files: textures in, and renders in and out.

mod decode;
pub mod luhdr;
mod output;
mod pfm;

pub use decode::{Encoding, decode_texture, read_image};
pub use output::{Display, check_output, save};
