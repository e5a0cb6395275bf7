//! A scene on the device.

use crate::constant_fields::record_modules;
use crate::native;
use crate::scene_source::SceneSource;
use crate::storage::Paging;
use crate::texel_pool::{Pool, UploadedPool};
use bytemuck::cast_slice;
use ludus_accel::RayScene;
use ludus_accel::bvh::compressed::{CompressedNode, compressed};
use ludus_accel::bvh::geometry::Geometry;
use ludus_accel::pack::Packed;
use ludus_accel::pack::features::with_any_definition;
use ludus_core::{Error, ErrorCode, Result};
use ludus_gpu::{Gpu, buffer_type};
use ludus_scene::Traversal;
use ludus_shader::own_bsdfs;
use ludus_shading::Features;
use std::sync::Arc;
use wgpu::{BindingResource, BindingType, BufferBindingType, BufferUsages};

/// The storage buffers that the render kernel needs for itself: the film and the status.
const KERNEL_BUFFERS: u32 = 2;

/// The most triangles that one ray of the loop traversal may test. More would risk a driver's watchdog timeout.
const MAX_LOOP_TRIANGLES: u64 = 1 << 20;

/// A BVH whose nodes take more than this is compressed. A smaller one mostly stays in the cache, and is faster to read
/// as it is.
const MAX_PLAIN_NODE_BYTES: u64 = 32 << 20;

/// Bytes on the device.
#[derive(Clone, Copy, Debug, Default)]
pub struct Memory {
    /// The BVH, triangles, vertex data, instances, materials and lights.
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
    /// Whether a kernel could bind one more storage buffer, for a guide.
    pub(crate) has_spare_binding: bool,
    /// The origin of the [`RayScene`] that was uploaded.
    pub(crate) origin: glam::DVec3,
    contents: Arc<Contents>,
}

/// What was uploaded and where to, so that the next snapshot need send only what differs.
#[derive(Debug)]
struct Contents {
    geometry: Arc<Geometry>,
    /// What the device holds in place of the geometry's nodes, if they are compressed.
    compressed: Option<Arc<Vec<CompressedNode>>>,
    packed: Arc<Packed>,
    /// The buffers that each array is paged over.
    pages: [Vec<wgpu::Buffer>; 4],
    pools: [UploadedPool; 2],
}

fn arrays<'a>(
    geometry: &'a Geometry,
    compressed: Option<&'a Vec<CompressedNode>>,
    packed: &'a Packed,
) -> [&'a [u8]; 4] {
    let nodes = compressed.map_or(cast_slice(&geometry.nodes), |it| cast_slice(it));
    [nodes, cast_slice(&geometry.quads), cast_slice(&packed.rows), cast_slice(&packed.words)]
}

/// Nodes that would need a second binding are compressed too.
fn compressed_nodes(
    gpu: &Gpu,
    geometry: &Arc<Geometry>,
    previous: Option<&Contents>,
) -> Option<Arc<Vec<CompressedNode>>> {
    let is_large = size_of_val(&*geometry.nodes) as u64 > MAX_PLAIN_NODE_BYTES.min(gpu.max_binding_bytes());
    let same = previous.filter(|it| Arc::ptr_eq(&it.geometry, geometry)).and_then(|it| it.compressed.clone());
    is_large.then(|| same.unwrap_or_else(|| compressed(&geometry.nodes).into()))
}

impl Contents {
    /// A page's buffer and its bytes.
    fn page(&self, array: usize, page: usize, page_bytes: usize) -> Option<(&wgpu::Buffer, &[u8])> {
        let bytes =
            arrays(&self.geometry, self.compressed.as_deref(), &self.packed)[array].chunks(page_bytes).nth(page);
        self.pages[array].get(page).zip(bytes)
    }
}

impl GpuScene {
    pub fn new(gpu: &Gpu, scene: &RayScene, traversal: Traversal) -> Result<Self> {
        Self::after(None, gpu, scene, traversal, false)
    }

    /// Uploads a scene. Data that `previous` already holds is shared, or copied on the device. `previous` is not
    /// changed.
    ///
    /// A scene with material definitions can have a *general* kernel, which keeps every BSDF, so that editing them needs no
    /// new one. That kernel is slower, so it is used only if the scene `is_edited` live, or once an edit has needed another.
    pub fn after(
        previous: Option<&Self>,
        gpu: &Gpu,
        scene: &RayScene,
        traversal: Traversal,
        is_edited: bool,
    ) -> Result<Self> {
        check_traversal(gpu, scene, traversal)?;
        Self::of_packed(previous, gpu, scene, scene.packed.clone(), (traversal, is_edited))
    }

    pub(crate) fn of_packed(
        previous: Option<&Self>,
        gpu: &Gpu,
        scene: &RayScene,
        packed: Arc<Packed>,
        (traversal, is_edited): (Traversal, bool),
    ) -> Result<Self> {
        let bsdfs = own_bsdfs::modules(&Vec::from_iter(packed.bsdfs.iter().map(|it| &**it)));
        if previous.is_none_or(|it| it.source.bsdfs != bsdfs) {
            packed.bsdfs.iter().try_for_each(|it| own_bsdfs::check(it))?;
        }
        let earlier_source = previous.map(|it| &it.source);
        let previous = previous.map(|it| &*it.contents);
        let compressed = compressed_nodes(gpu, &scene.geometry, previous);
        let arrays = arrays(&scene.geometry, compressed.as_deref(), &packed);
        let sizes = arrays.map(|bytes| bytes.len() as u64);
        let paging = Paging::new(sizes, gpu.max_binding_bytes());
        let allowed = gpu.device.limits().max_storage_buffers_per_shader_stage.saturating_sub(KERNEL_BUFFERS);
        let has_spare_binding = paging.page_count() < allowed;
        if paging.page_count() > allowed || packed.words.len() >= u32::MAX as usize {
            let (total, needed, each) = (sizes.iter().sum::<u64>(), paging.page_count(), paging.page_bytes);
            return Err(Error::new(
                ErrorCode::Capacity,
                format!("the scene's {total} bytes need {needed} buffers of {each} bytes, and this GPU has {allowed}"),
                "simplify the scene, or use --device cpu",
            ));
        }

        let header = gpu.upload("scene header", bytemuck::bytes_of(&packed.header), BufferUsages::UNIFORM);
        let [bytes, floats] = Pool::both(&packed.textures);
        let pools = [
            bytes.upload(gpu, wgpu::TextureFormat::Rgba8Unorm, previous.map(|it| &it.pools[0]))?,
            floats.upload(gpu, wgpu::TextureFormat::Rgba32Float, previous.map(|it| &it.pools[1]))?,
        ];
        let pages: [Vec<_>; 4] = std::array::from_fn(|array| {
            let (bytes, page_bytes) = (arrays[array], usize::try_from(paging.page_bytes).unwrap_or(usize::MAX));
            let earlier = |page| previous?.page(array, page, page_bytes);
            let pages = bytes.chunks(page_bytes).chain(bytes.is_empty().then_some(bytes)).enumerate();
            pages.map(|(page, bytes)| gpu.upload_after(earlier(page), "scene", bytes, BufferUsages::STORAGE)).collect()
        });

        let pool = BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: false },
            view_dimension: wgpu::TextureViewDimension::D2Array,
            multisampled: false,
        };
        let mut types = vec![buffer_type(BufferBindingType::Uniform), pool, pool];
        types.extend(pages.iter().flatten().map(|_| buffer_type(BufferBindingType::Storage { read_only: true })));
        let fixed = [
            header.as_entire_binding(),
            BindingResource::TextureView(&pools[0].view),
            BindingResource::TextureView(&pools[1].view),
        ];
        let layout = gpu.bind_group_layout(&types);
        let bind_group = gpu
            .bind_group(&layout, fixed.into_iter().chain(pages.iter().flatten().map(wgpu::Buffer::as_entire_binding)));
        gpu.queue.submit([]);
        gpu.check()?;
        let memory = Memory {
            geometry: pages.iter().flatten().map(wgpu::Buffer::size).sum(),
            textures: pools[0].bytes + pools[1].bytes,
        };
        let native = (traversal == Traversal::Native).then(|| native::build(gpu, &scene.geometry)).transpose()?;
        let source_for = |features: Features, is_general: bool| {
            let records = record_modules(&packed, features.surface_kinds, is_general);
            let features = Features { has_compressed_nodes: compressed.is_some(), ..features };
            SceneSource { features, storage: paging.wgsl(), records, bsdfs: bsdfs.clone(), traversal }
        };
        let mut source = source_for(packed.features, false);
        if packed.has_definitions && (is_edited || earlier_source.is_some_and(|it| *it != source)) {
            source = source_for(with_any_definition(packed.features), true);
        }
        let contents = Contents { geometry: scene.geometry.clone(), compressed, packed, pages, pools }.into();
        Ok(Self { source, layout, bind_group, native, memory, has_spare_binding, origin: scene.origin, contents })
    }

    /// The same scene, for the native traversal.
    pub(crate) fn with_ray_queries(&self, gpu: &Gpu) -> Result<Self> {
        let source = SceneSource { traversal: Traversal::Native, ..self.source.clone() };
        Ok(Self { source, native: Some(native::build(gpu, &self.contents.geometry)?), ..self.clone() })
    }

    /// A scene whose ray queries would be built over other triangles, as if the driver were faulty.
    #[cfg(test)]
    pub(crate) fn with_geometry_of(&self, other: &RayScene) -> Self {
        let Contents { packed, pages, pools, .. } = &*self.contents;
        let contents = Contents {
            geometry: other.geometry.clone(),
            compressed: None,
            packed: packed.clone(),
            pages: pages.clone(),
            pools: pools.clone(),
        };
        Self { contents: contents.into(), ..self.clone() }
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
