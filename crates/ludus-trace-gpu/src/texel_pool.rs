//! Every texture as a run of texels in one of two array textures: one of bytes, and one of floats.
//!
//! Runs ignore the pool's rows and layers, so textures of any size pack without gaps and are never resized.

use ludus_core::{Error, ErrorCode, Result};
use ludus_gpu::Gpu;
use ludus_scene::{Texels, Texture};
use std::sync::Arc;

/// The side of a layer. Every adapter allows textures of this size.
pub const POOL_SIDE: u32 = 2048;

pub struct Pool<'a> {
    runs: Vec<&'a Arc<Texture>>,
    texels: u64,
}

#[derive(Clone, Debug)]
pub struct UploadedPool {
    pub view: wgpu::TextureView,
    pub bytes: u64,
    runs: Vec<Arc<Texture>>,
}

impl<'a> Pool<'a> {
    /// The pool of bytes, and the pool of floats.
    pub fn both(textures: &'a [Arc<Texture>]) -> [Self; 2] {
        [false, true].map(|holds_floats| {
            let runs =
                Vec::from_iter(textures.iter().filter(|it| matches!(it.texels(), Texels::Float(_)) == holds_floats));
            Self { texels: runs.iter().map(|it| it.size().map(u64::from).iter().product::<u64>()).sum(), runs }
        })
    }

    fn is_empty(&self) -> bool {
        self.texels == 0
    }

    /// Uploads the pool, or returns `previous` if that holds the same textures.
    pub fn upload(
        &self,
        gpu: &Gpu,
        format: wgpu::TextureFormat,
        previous: Option<&UploadedPool>,
    ) -> Result<UploadedPool> {
        if let Some(same) =
            previous.filter(|it| it.runs.iter().map(Arc::as_ptr).eq(self.runs.iter().copied().map(Arc::as_ptr)))
        {
            return Ok(same.clone());
        }
        let (side, texel_bytes) = (u64::from(POOL_SIDE), u64::from(format.block_copy_size(None).unwrap_or(4)));
        let capacity = (u64::from(gpu.device.limits().max_texture_array_layers) * side * side).min(u32::MAX.into());
        if self.texels > capacity {
            let message = format!("the textures have {} texels, and this GPU holds {capacity}", self.texels);
            return Err(Error::new(ErrorCode::Capacity, message, "shrink the largest textures, or use --device cpu"));
        }
        let rows = self.texels.div_ceil(side) as u32;
        let size = wgpu::Extent3d {
            width: if self.is_empty() { 1 } else { POOL_SIDE },
            height: rows.clamp(1, POOL_SIDE),
            // OpenGL mistakes an array of one layer for a plain texture, and a multiple of six layers for cube maps.
            depth_or_array_layers: match rows.div_ceil(POOL_SIDE).max(2) {
                layers if layers % 6 == 0 && gpu.info.backend == wgpu::Backend::Gl => layers + 1,
                layers => layers,
            },
        };
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("texel pool"),
            size,
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        });
        let layer_bytes = u64::from(size.width * size.height) * texel_bytes;
        let mut runs = Vec::from_iter(self.runs.iter().map(|run| run.texels().bytes()));
        for z in 0..rows.div_ceil(POOL_SIDE) {
            let mut layer = Vec::with_capacity(layer_bytes as usize);
            for run in &mut runs {
                let (head, rest) = run.split_at(run.len().min(layer_bytes as usize - layer.len()));
                layer.extend_from_slice(head);
                *run = rest;
            }
            layer.resize(layer_bytes as usize, 0);
            let target =
                wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x: 0, y: 0, z }, ..texture.as_image_copy() };
            let layout =
                wgpu::TexelCopyBufferLayout { bytes_per_row: Some((side * texel_bytes) as u32), ..Default::default() };
            gpu.queue.write_texture(target, &layer, layout, wgpu::Extent3d { depth_or_array_layers: 1, ..size });
            // Submitting frees the staging memory before the next layer needs its own.
            gpu.queue.submit([]);
        }
        let view =
            wgpu::TextureViewDescriptor { dimension: Some(wgpu::TextureViewDimension::D2Array), ..Default::default() };
        let (bytes, runs) =
            (layer_bytes * u64::from(size.depth_or_array_layers), self.runs.iter().copied().cloned().collect());
        Ok(UploadedPool { view: texture.create_view(&view), bytes, runs })
    }
}
