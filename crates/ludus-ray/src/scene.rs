//! A scene on the device.

use crate::features::Features;
use crate::packing::Packed;
use crate::storage::Paging;
use ludus_gpu::{Gpu, buffer_type};
use ludus_scene::{Error, ErrorCode, Result};
use ludus_trace::RayScene;
use wgpu::{BindingResource, BindingType, BufferBindingType, BufferUsages};

/// The storage buffers that the render kernel needs for itself: the film and the status.
const KERNEL_BUFFERS: u32 = 2;

/// Bytes on the device.
#[derive(Clone, Copy, Debug, Default)]
pub struct Memory {
    /// The hierarchy, triangles, vertex data, instances, materials and lights.
    pub geometry: u64,
    pub textures: u64,
}

#[derive(Clone, Debug)]
pub struct GpuScene {
    pub(crate) features: Features,
    pub(crate) paging: Paging,
    pub(crate) layout: wgpu::BindGroupLayout,
    pub(crate) bind_group: wgpu::BindGroup,
    pub memory: Memory,
}

impl GpuScene {
    pub fn new(gpu: &Gpu, scene: &RayScene) -> Result<Self> {
        let packed = Packed::new(scene);
        let arrays: [&[u8]; 4] = [
            bytemuck::cast_slice(&scene.geometry.nodes),
            bytemuck::cast_slice(&scene.geometry.triangles),
            bytemuck::cast_slice(&packed.rows),
            bytemuck::cast_slice(&packed.words),
        ];
        let sizes = arrays.map(|bytes| bytes.len() as u64);
        let paging = Paging::new(sizes, gpu.max_binding_bytes());
        let allowed = gpu.device.limits().max_storage_buffers_per_shader_stage.saturating_sub(KERNEL_BUFFERS);
        if paging.page_count() > allowed || packed.words.len() >= u32::MAX as usize {
            let (total, needed, each) = (sizes.iter().sum::<u64>(), paging.page_count(), paging.page_bytes);
            return Err(Error::new(
                ErrorCode::Capacity,
                format!("the scene's {total} bytes need {needed} buffers of {each} bytes, and this GPU has {allowed}"),
                "simplify the scene, or use --device cpu",
            ));
        }

        let header = gpu.upload("scene header", bytemuck::bytes_of(&packed.header), BufferUsages::UNIFORM);
        let (byte_texels, byte_size) = packed.pools.bytes.upload(gpu, wgpu::TextureFormat::Rgba8Unorm)?;
        let (float_texels, float_size) = packed.pools.floats.upload(gpu, wgpu::TextureFormat::Rgba32Float)?;
        let pages = arrays
            .iter()
            .flat_map(|bytes| bytes.chunks(paging.page_bytes as usize).chain(bytes.is_empty().then_some(*bytes)));
        let pages: Vec<_> = pages.map(|bytes| gpu.upload("scene", bytes, BufferUsages::STORAGE)).collect();

        let pool = BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: false },
            view_dimension: wgpu::TextureViewDimension::D2Array,
            multisampled: false,
        };
        let mut types = vec![buffer_type(BufferBindingType::Uniform), pool, pool];
        types.extend(pages.iter().map(|_| buffer_type(BufferBindingType::Storage { read_only: true })));
        let fixed = [
            header.as_entire_binding(),
            BindingResource::TextureView(&byte_texels),
            BindingResource::TextureView(&float_texels),
        ];
        let layout = gpu.bind_group_layout(&types);
        let bind_group =
            gpu.bind_group(&layout, fixed.into_iter().chain(pages.iter().map(wgpu::Buffer::as_entire_binding)));
        gpu.queue.submit([]);
        gpu.check()?;
        let memory = Memory { geometry: pages.iter().map(wgpu::Buffer::size).sum(), textures: byte_size + float_size };
        Ok(Self { features: Features::of(scene, &packed), paging, layout, bind_group, memory })
    }
}
