//! A frame's data. It travels in the host's own command stream, so a view may be drawn twice before one submission.

use crate::device::Device;
use crate::device::memory::Category::Views;
use crate::device::resources::{Buffer, Image, TABLE_WIDTH, extent};
use ludus_core::Result;
use wgpu::util::StagingBelt;
use wgpu::{BindGroup, BufferSize, BufferUsages, CommandEncoder, TextureView};

/// No single upload is larger than this, so any chunk of the staging belt can be reused for any upload.
const CHUNK_BYTES: usize = 1 << 18;

#[derive(Debug)]
pub struct Uploads(StagingBelt);

impl Uploads {
    pub fn new(device: &Device) -> Self {
        Self(StagingBelt::new(device.gpu.device.clone(), CHUNK_BYTES as u64))
    }

    pub fn write(&mut self, encoder: &mut CommandEncoder, target: &Buffer, bytes: &[u8]) {
        for (offset, piece) in (0..).step_by(CHUNK_BYTES).zip(bytes.chunks(CHUNK_BYTES)) {
            let size = BufferSize::new(piece.len() as u64).expect("a chunk is not empty");
            self.0.write_buffer(encoder, &target.raw, offset, size).copy_from_slice(piece);
        }
    }

    /// Replaces the first rows of a table.
    pub(crate) fn write_rows(&mut self, encoder: &mut CommandEncoder, table: &Image, bytes: &[u8]) {
        for (y, line) in (0..).zip(bytes.chunks(16 * TABLE_WIDTH as usize)) {
            let [size, alignment] =
                [line.len() as u64, 512].map(|it| BufferSize::new(it).expect("a chunk is not empty"));
            let slice = self.0.allocate(size, alignment);
            slice.get_mapped_range_mut().expect("the belt's open chunks are mapped").copy_from_slice(line);
            let layout = wgpu::TexelCopyBufferLayout { offset: slice.offset(), ..Default::default() };
            let origin = wgpu::Origin3d { y, ..Default::default() };
            encoder.copy_buffer_to_texture(
                wgpu::TexelCopyBufferInfo { buffer: slice.buffer(), layout },
                wgpu::TexelCopyTextureInfo { origin, ..table.view.texture().as_image_copy() },
                extent([line.len() as u32 / 16, 1].into()),
            );
        }
    }

    /// Ends a frame's uploads.
    pub fn finish(&mut self, encoder: &CommandEncoder) {
        self.0.finish_and_recall_on_submit(encoder);
    }
}

impl Device {
    /// Makes a buffer at least this large. It only grows, by doubling.
    pub fn reserve(&self, buffer: &mut Buffer, label: &str, bytes: usize) -> Result<()> {
        if buffer.raw.size() < bytes as u64 {
            let size = (bytes.next_power_of_two() as u64).min(self.limits.max_buffer_size).max(bytes as u64);
            *buffer = self.buffer(label, Views, size, buffer.raw.usage())?;
        }
        Ok(())
    }
}

/// A bind group that is made again only when what it binds has changed.
#[derive(Debug)]
pub struct Bound<K>(Option<(K, BindGroup)>);

impl<K> Default for Bound<K> {
    fn default() -> Self {
        Self(None)
    }
}

impl<K: PartialEq> Bound<K> {
    pub fn last(&self) -> Option<&BindGroup> {
        self.0.as_ref().map(|(_, bind_group)| bind_group)
    }

    pub fn get(&mut self, key: K, make: impl FnOnce(&K) -> BindGroup) -> &BindGroup {
        self.0.take_if(|(bound, _)| *bound != key);
        let (_, bind_group) = self.0.get_or_insert_with(|| {
            let bind_group = make(&key);
            (key, bind_group)
        });
        bind_group
    }
}

/// A small uniform, and the texture that a pass reads with it.
#[derive(Debug)]
pub struct PictureInput {
    uniform: Buffer,
    bound: Bound<TextureView>,
}

impl PictureInput {
    pub fn new<Record>(device: &Device) -> Result<Self> {
        let uniform = device.buffer("picture", Views, size_of::<Record>() as u64, BufferUsages::UNIFORM)?;
        Ok(Self { uniform, bound: Bound::default() })
    }

    pub fn set(
        &mut self,
        device: &Device,
        uploads: &mut Uploads,
        encoder: &mut CommandEncoder,
        record: &[u8],
        source: &TextureView,
    ) -> &BindGroup {
        uploads.write(encoder, &self.uniform, record);
        self.bound.get(source.clone(), |source| {
            let resources = [self.uniform.raw.as_entire_binding(), wgpu::BindingResource::TextureView(source)];
            device.gpu.bind_group(&device.layouts.picture, resources)
        })
    }
}
