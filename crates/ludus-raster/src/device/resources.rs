//! Buffers and textures that are checked against the device's limits, and count against a budget while they live.

use crate::device::Device;
use crate::device::memory::{Category, Charge};
use glam::UVec2;
use ludus_core::{Error, ErrorCode, Result};
use wgpu::{BindingResource, BufferUsages, TextureFormat, TextureUsages};

/// This must match `TABLE_WIDTH` in `records.wgsl`.
pub const TABLE_WIDTH: u32 = 2048;

#[derive(Debug)]
pub struct Buffer {
    pub raw: wgpu::Buffer,
    _charge: Charge,
}

#[derive(Debug)]
pub struct Image {
    pub view: wgpu::TextureView,
    _charge: Charge,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ImageShape {
    pub size: UVec2,
    pub format: TextureFormat,
    pub usage: TextureUsages,
    pub levels: u32,
    pub samples: u32,
}

impl ImageShape {
    pub fn sampled(size: UVec2, format: TextureFormat) -> Self {
        Self { size, format, usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST, levels: 1, samples: 1 }
    }

    pub fn target(size: UVec2, format: TextureFormat) -> Self {
        Self { usage: TextureUsages::TEXTURE_BINDING | TextureUsages::RENDER_ATTACHMENT, ..Self::sampled(size, format) }
    }

    pub fn table(rows: usize) -> Self {
        let rows = rows.clamp(1, u32::MAX as usize) as u32;
        Self::sampled(UVec2::new(rows.min(TABLE_WIDTH), rows.div_ceil(TABLE_WIDTH)), TextureFormat::Rgba32Uint)
    }

    pub fn with_all_levels(self) -> Self {
        Self { levels: self.size.max_element().ilog2() + 1, ..self }
    }
}

pub fn extent(size: UVec2) -> wgpu::Extent3d {
    wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 }
}

impl Image {
    pub fn size(&self) -> UVec2 {
        UVec2::new(self.view.texture().width(), self.view.texture().height())
    }

    pub fn binding(&self) -> BindingResource<'_> {
        BindingResource::TextureView(&self.view)
    }
}

impl Device {
    pub fn buffer(&self, label: &str, category: Category, bytes: u64, usage: BufferUsages) -> Result<Buffer> {
        let allowed = self.limits.max_buffer_size;
        if bytes > allowed {
            let message = format!("the {label} need a buffer of {bytes} bytes, and this device allows {allowed}");
            return Err(Error::new(ErrorCode::Capacity, message, "split or simplify it, or raise the device's limit"));
        }
        let _charge = self.ledger.charge(&self.budgets, category, bytes)?;
        Ok(Buffer { raw: self.gpu.buffer(label, bytes.max(16), usage | BufferUsages::COPY_DST), _charge })
    }

    pub(crate) fn filled(&self, label: &str, category: Category, bytes: &[u8], usage: BufferUsages) -> Result<Buffer> {
        let buffer = self.buffer(label, category, bytes.len() as u64, usage)?;
        self.gpu.queue.write_buffer(&buffer.raw, 0, bytes);
        Ok(buffer)
    }

    pub fn image(&self, label: &str, category: Category, shape: ImageShape) -> Result<Image> {
        let ImageShape { size, format, usage, levels, samples } = shape;
        let allowed = self.limits.max_texture_dimension_2d;
        if size.max_element() > allowed {
            let message = format!("the {label} is {} x {}, and this device allows {allowed} a side", size.x, size.y);
            return Err(Error::new(ErrorCode::Capacity, message, "make it smaller, or raise the device's limit"));
        }
        let texels: u64 = (0..levels).map(|level| (size >> level).max(UVec2::ONE).as_u64vec2().element_product()).sum();
        let texel_bytes = samples * format.block_copy_size(None).unwrap_or(4);
        let _charge = self.ledger.charge(&self.budgets, category, texels * u64::from(texel_bytes))?;
        let texture = self.gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size: extent(size),
            mip_level_count: levels,
            sample_count: samples,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        });
        Ok(Image { view: texture.create_view(&Default::default()), _charge })
    }

    /// Replaces one whole level.
    pub fn write_level(&self, image: &Image, level: u32, bytes: &[u8]) {
        let size = (image.size() >> level).max(UVec2::ONE);
        let target = wgpu::TexelCopyTextureInfo { mip_level: level, ..image.view.texture().as_image_copy() };
        let bytes_per_row = Some((bytes.len() / size.y as usize) as u32);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() };
        self.gpu.queue.write_texture(target, bytes, layout, extent(size));
    }

    pub(crate) fn table(&self, label: &str, mut rows: Vec<[u32; 4]>) -> Result<Image> {
        let image = self.image(label, Category::Lighting, ImageShape::table(rows.len()))?;
        rows.resize(image.size().element_product() as usize, [0; 4]);
        self.write_level(&image, 0, bytemuck::cast_slice(&rows));
        Ok(image)
    }
}
