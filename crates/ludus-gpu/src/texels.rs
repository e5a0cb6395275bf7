//! Copying a whole texture to the host.

use crate::{Gpu, Readback};
use ludus_core::Result;
use wgpu::TextureFormat;

#[derive(Debug)]
pub struct TextureReadback {
    readback: Readback,
    /// With no bytes yet.
    shape: Texels,
    row_bytes: usize,
}

/// A texture's contents.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Texels {
    /// In texels.
    pub width: u32,
    /// In texels.
    pub height: u32,
    /// How `bytes` is laid out.
    pub format: TextureFormat,
    /// Rows from the top, with nothing between them.
    pub bytes: Vec<u8>,
}

impl TextureReadback {
    /// Copies the texture after the encoder's earlier commands.
    pub fn start(gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, texture: &wgpu::Texture) -> Self {
        let (width, height, format) = (texture.width(), texture.height(), texture.format());
        let row_bytes = width * format.block_copy_size(None).unwrap_or(4);
        let readback = Readback::of_texture(gpu, encoder, texture);
        Self { readback, shape: Texels { width, height, format, bytes: Vec::new() }, row_bytes: row_bytes as usize }
    }

    pub fn is_ready(&self) -> bool {
        self.readback.is_ready()
    }

    pub fn read(self) -> Result<Texels> {
        let stride = self.row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        let bytes = self
            .readback
            .read(|bytes| Vec::from_iter(bytes.chunks(stride).map(|row| &row[..self.row_bytes])).concat())?;
        Ok(Texels { bytes, ..self.shape })
    }
}

impl Texels {
    /// Each texel as four floats, of which those that the format lacks are zero. Integers are exact up to 2^24.
    pub fn floats(&self) -> Vec<[f32; 4]> {
        let is_integer = self.format.sample_type(None, None) == Some(wgpu::TextureSampleType::Uint);
        let channels = usize::from(self.format.components());
        let size = self.format.block_copy_size(None).unwrap_or(4) as usize / channels;
        let number = |bytes: &[u8]| match *bytes {
            [byte] => f32::from(byte) / 255.0,
            [low, high] => half::f16::from_le_bytes([low, high]).to_f32(),
            [a, b, c, d] if is_integer => u32::from_le_bytes([a, b, c, d]) as f32,
            [a, b, c, d] => f32::from_le_bytes([a, b, c, d]),
            _ => 0.0,
        };
        self.bytes
            .chunks(size * channels)
            .map(|texel| {
                std::array::from_fn(|channel| texel.get(channel * size..(channel + 1) * size).map_or(0.0, number))
            })
            .collect()
    }
}
