//! A graph's textures, buffers and uniforms, and what fills them.
//!
//! [`Resources`] holds the textures and buffers for one size of view. A new set is made beside the old one, so that a
//! failure loses nothing.

pub mod contents;
pub mod pool;
pub mod preparers;
pub mod uniforms;

use crate::resources::pool::{Lease, Pool};
use ludus_core::{Error, ErrorCode, Result};
use ludus_graph::document::Format;
use ludus_graph::link::step::{Input, Linked, Step};
use ludus_graph::package::Package;
use ludus_raster::{Buffer, Category, Context, ImageShape};
use std::sync::Arc;
use wgpu::{BindingResource, BufferUsages, TextureFormat, TextureUsages, TextureView};

#[derive(Debug)]
enum Storage {
    /// For even frames and for odd ones, which differ only with a history.
    Texture([TextureView; 2]),
    Buffer(Arc<Buffer>),
}

#[derive(Debug)]
pub struct Resources {
    pub view_size: [u32; 2],
    /// The scene's number of triangles if any buffer's size depends on it, and otherwise zero.
    pub triangles: u32,
    pub sizes: Vec<[u32; 2]>,
    /// The frames that have been drawn into them.
    pub age: u32,
    storage: Vec<Storage>,
    /// Each with the last step that needs it, if another resource may have it after that.
    leases: Vec<(Lease, Option<usize>)>,
}

pub fn texture_format(format: Format) -> TextureFormat {
    match format {
        Format::RGBA8Unorm | Format::Bytes => TextureFormat::Rgba8Unorm,
        Format::RGBA16Float => TextureFormat::Rgba16Float,
        Format::R32Float => TextureFormat::R32Float,
        Format::RG32Float => TextureFormat::Rg32Float,
        Format::RGBA32Float => TextureFormat::Rgba32Float,
        Format::R32Uint => TextureFormat::R32Uint,
        Format::RG32Uint => TextureFormat::Rg32Uint,
        Format::RGBA32Uint => TextureFormat::Rgba32Uint,
        Format::Depth32Float => TextureFormat::Depth32Float,
    }
}

pub fn writes(step: &Step, resource: usize) -> bool {
    step.outputs.iter().any(|output| output.resource == resource)
}

impl Resources {
    /// A buffer whose size is the same as in `earlier` is shared with it, and so keeps its contents.
    pub fn new(
        context: &Context,
        (pool, is_pooled): (&Pool, bool),
        (package, linked): (&Package, &Linked),
        (view_size, triangles): ([u32; 2], u32),
        earlier: Option<&Self>,
    ) -> Result<Self> {
        let (Linked { plan, steps, .. }, mut storage) = (linked, Vec::new());
        let sizes = Vec::from_iter(
            plan.resources.iter().map(|it| if it.per_triangle { [triangles, 1] } else { it.size.resolve(view_size) }),
        );
        let mut made = Self { view_size, triangles, sizes, age: 0, storage: Vec::new(), leases: Vec::new() };
        let life = |index: usize| {
            let uses = |step: &Step| writes(step, index) || step.inputs.contains(&Input::Resource(index));
            steps.iter().position(uses).zip(steps.iter().rposition(uses))
        };
        let mut order = Vec::from_iter((0..plan.resources.len()).map(|index| (life(index), index)));
        order.sort_unstable();
        for (life, index) in order {
            let (resource, [width, height]) = (&plan.resources[index], made.sizes[index]);
            if resource.format == Format::Bytes {
                let bytes =
                    (u64::from(width) * u64::from(height)).saturating_mul(resource.stride.into()).next_multiple_of(16);
                let kept = earlier
                    .and_then(|it| if let Storage::Buffer(buffer) = &it.storage[index] { Some(buffer) } else { None });
                let kept = kept.filter(|_| earlier.is_some_and(|it| it.sizes[index] == [width, height])).cloned();
                let start = resource.file.as_ref().map_or(&[][..], |file| &package.contents[file]);
                storage.push((
                    index,
                    Storage::Buffer(kept.map_or_else(|| buffer(context, &resource.id, bytes, start), Ok)?),
                ));
                continue;
            }
            let mut shape = ImageShape::target([width, height].into(), texture_format(resource.format));
            shape.usage |= TextureUsages::COPY_SRC;
            shape.usage.set(TextureUsages::COPY_DST, resource.format != Format::Depth32Float);
            shape
                .usage
                .set(TextureUsages::STORAGE_BINDING, steps.iter().any(|it| it.is_compute() && writes(it, index)));
            let outlives =
                resource.persistent || resource.history || plan.roots.iter().any(|root| root.resource == index);
            let (name, life) = (format!("texture {}", resource.id), life.filter(|_| is_pooled && !outlives));
            let first = made.texture(context, pool, (&name, shape), life)?;
            let second =
                if resource.history { made.texture(context, pool, (&name, shape), None)? } else { first.clone() };
            storage.push((index, Storage::Texture([first, second])));
        }
        storage.sort_by_key(|(index, _)| *index);
        Ok(Self { storage: storage.into_iter().map(|(_, storage)| storage).collect(), ..made })
    }

    /// `life` is the first and the last step that use the texture. If it is given, the texture may be one that an
    /// earlier step is done with.
    fn texture(
        &mut self,
        context: &Context,
        pool: &Pool,
        (name, shape): (&str, ImageShape),
        life: Option<(usize, usize)>,
    ) -> Result<TextureView> {
        let (first, last) = life.unzip();
        if let Some((lease, until)) =
            self.leases.iter_mut().find(|(lease, until)| lease.shape == shape && until.is_some() && *until < first)
        {
            *until = last;
            pool.count_reuse();
            return Ok(lease.view.clone());
        }
        let lease = pool.lease(context, name, shape, life.is_some())?;
        let view = lease.view.clone();
        self.leases.push((lease, last));
        Ok(view)
    }

    /// The texture of the frame that is being drawn, or of the one before.
    pub fn view(&self, resource: usize, is_previous: bool) -> Option<&TextureView> {
        let Storage::Texture(views) = &self.storage[resource] else { return None };
        Some(&views[(self.age as usize + usize::from(is_previous)) % 2])
    }

    pub fn buffer(&self, resource: usize) -> Option<&Buffer> {
        if let Storage::Buffer(buffer) = &self.storage[resource] { Some(buffer) } else { None }
    }

    pub fn binding(&self, resource: usize, is_previous: bool) -> Option<BindingResource<'_>> {
        self.view(resource, is_previous)
            .map(BindingResource::TextureView)
            .or_else(|| Some(self.buffer(resource)?.raw.as_entire_binding()))
    }
}

fn buffer(context: &Context, id: &str, bytes: u64, start: &[u8]) -> Result<Arc<Buffer>> {
    let allowed = context.gpu.max_binding_bytes();
    if bytes > allowed {
        let message = format!("the buffer {id} needs {bytes} bytes, and this device binds at most {allowed}");
        return Err(Error::new(ErrorCode::RenderGraphCapacity, message, "make it smaller, or split it in two"));
    }
    let buffer = context.buffer(id, Category::Views, bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC)?;
    if !start.is_empty() {
        context.gpu.queue.write_buffer(&buffer.raw, 0, &[start, &[0; 3][..start.len().wrapping_neg() % 4]].concat());
    }
    Ok(buffer.into())
}
