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
