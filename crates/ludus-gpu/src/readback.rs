//! Copying a buffer to the host without waiting for it.

use crate::Gpu;
use crate::device::device_error;
use ludus_core::Result;
use std::sync::{Arc, OnceLock};
use wgpu::BufferUsages;

#[derive(Debug)]
pub struct Readback {
    staging: wgpu::Buffer,
    mapped: Arc<OnceLock<Result<()>>>,
}

impl Readback {
    /// Copies `source` after the encoder's earlier commands. It begins when the encoder is submitted.
    pub fn start(gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, source: &wgpu::Buffer) -> Self {
        Self::filled_by(gpu, encoder, source.size(), |encoder, staging| {
            encoder.copy_buffer_to_buffer(source, 0, staging, 0, source.size())
        })
    }

    /// Copies a texture in the same way. Each row is padded to [`wgpu::COPY_BYTES_PER_ROW_ALIGNMENT`].
    pub fn of_texture(gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, texture: &wgpu::Texture) -> Self {
        let row_bytes = texture.width() * texture.format().block_copy_size(None).unwrap_or(4);
        let stride = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        Self::filled_by(gpu, encoder, u64::from(stride) * u64::from(texture.height()), |encoder, buffer| {
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
            let destination = wgpu::TexelCopyBufferInfo { buffer, layout };
            encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        })
    }

    /// Reads whatever `copy` puts into a new buffer.
    pub fn filled_by(
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        size: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Self {
        let staging = gpu.buffer("readback", size, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        copy(encoder, &staging);
        let mapped = Arc::new(OnceLock::new());
        let signal = mapped.clone();
        encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., move |result| {
            signal.get_or_init(|| result.map_err(device_error));
        });
        Self { staging, mapped }
    }

    /// Whether the copy has ended, as of the last [`Gpu::poll`].
    pub fn is_ready(&self) -> bool {
        self.mapped.get().is_some()
    }

    /// Hands the bytes of a ready copy to `consume`.
    pub fn read<T>(self, consume: impl FnOnce(&[u8]) -> T) -> Result<T> {
        self.mapped.get().cloned().unwrap_or_else(|| Err(device_error("a copy to the host has not ended")))?;
        Ok(consume(&self.staging.get_mapped_range(..).map_err(device_error)?))
    }
}
