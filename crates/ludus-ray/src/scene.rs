//! A scene on the device.

use crate::features::features;
use crate::kernel::SceneSource;
use crate::native;
use crate::packing::Packed;
use crate::storage::Paging;
use ludus_gpu::{Gpu, buffer_type};
use ludus_scene::{Error, ErrorCode, Result, Traversal};
use ludus_trace::RayScene;
use wgpu::{BindingResource, BindingType, BufferBindingType, BufferUsages};

/// The storage buffers that the render kernel needs for itself: the film and the status.
const KERNEL_BUFFERS: u32 = 2;

/// The most triangles that one ray of the loop traversal may test. More would near a driver's watchdog.
const MAX_LOOP_TRIANGLES: u64 = 1 << 20;

/// Bytes on the device.
#[derive(Clone, Copy, Debug, Default)]
pub struct Memory {
    /// The hierarchy, triangles, vertex data, instances, materials and lights.
    pub geometry: u64,
    pub textures: u64,
}

#[derive(Clone, Debug)]
pub struct GpuScene {
    pub(crate) source: SceneSource,
    layout: wgpu::BindGroupLayout,
    bind_group: wgpu::BindGroup,
    native: Option<(wgpu::BindGroupLayout, wgpu::BindGroup)>,
    pub memory: Memory,
}

impl GpuScene {
    pub fn new(gpu: &Gpu, scene: &RayScene, traversal: Traversal) -> Result<Self> {
        check_traversal(gpu, scene, traversal)?;
        Self::of_packed(gpu, scene, Packed::new(scene), traversal)
    }

    pub(crate) fn of_packed(gpu: &Gpu, scene: &RayScene, packed: Packed, traversal: Traversal) -> Result<Self> {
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
        let native = (traversal == Traversal::Native).then(|| native::build(gpu, &scene.geometry)).transpose()?;
        let features = features(scene, &packed);
        let source = SceneSource { features, storage: paging.wgsl(), tables: packed.loaders, traversal };
        Ok(Self { source, layout, bind_group, native, memory })
    }

    pub fn traversal(&self) -> Traversal {
        self.source.traversal
    }

    /// The layouts of a kernel whose own bindings are group 1.
    pub fn layouts<'a>(&'a self, own: &'a wgpu::BindGroupLayout) -> Vec<&'a wgpu::BindGroupLayout> {
        [&self.layout, own].into_iter().chain(self.native.iter().map(|(layout, _)| layout)).collect()
    }

    pub fn bind(&self, pass: &mut wgpu::ComputePass) {
        pass.set_bind_group(0, &self.bind_group, &[]);
        if let Some((_, structure)) = &self.native {
            pass.set_bind_group(2, structure, &[]);
        }
    }
}

pub fn check_traversal(gpu: &Gpu, scene: &RayScene, traversal: Traversal) -> Result<()> {
    let triangles = scene.scene.triangle_count();
    match traversal {
        Traversal::Native => native::check_support(gpu),
        Traversal::Loop if triangles > MAX_LOOP_TRIANGLES => Err(Error::new(
            ErrorCode::Capacity,
            format!("the scene has {triangles} triangles, and on a GPU the loop traversal takes {MAX_LOOP_TRIANGLES}"),
            "use --traversal bvh, or --device cpu",
        )),
        _ => Ok(()),
    }
}
