//! The film on the device, in pages of whole rows, and reading it back.

use crate::Kernel;
use crate::records::Resolved;
use glam::Vec3;
use ludus_core::{Error, ErrorCode, Result};
use ludus_gpu::{Gpu, Readback};
use ludus_scene::{Component, Integral};
use ludus_trace_cpu::film::component_weights;
use wgpu::BufferUsages;

/// The size of `FilmPixel` in `film.wgsl`.
pub const PIXEL_BYTES: u64 = 96;
const RESOLVE_GROUP: u64 = 256;

#[derive(Debug)]
pub struct Page {
    /// The first row, and the one after the last.
    pub rows: [u32; 2],
    pub sums: wgpu::Buffer,
}

pub fn allocate(gpu: &Gpu, integral: &Integral) -> Result<Vec<Page>> {
    let row_bytes = u64::from(integral.width) * PIXEL_BYTES;
    let resolvable = u64::from(gpu.device.limits().max_compute_workgroups_per_dimension) * RESOLVE_GROUP;
    let page_bytes = gpu.max_binding_bytes().min(resolvable * PIXEL_BYTES);
    if row_bytes > page_bytes {
        let message = format!("a row of the film takes {row_bytes} bytes, and this GPU binds {page_bytes}");
        return Err(Error::new(ErrorCode::Capacity, message, "render a narrower image, or use --device cpu"));
    }
    gpu.check_memory("the film", PIXEL_BYTES * integral.pixel_count(), 0)?;
    let page_rows = (page_bytes / row_bytes) as u32;
    let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
    let page = |first: u32| {
        let count = page_rows.min(integral.height - first);
        Page { rows: [first, first + count], sums: gpu.buffer("film", u64::from(count) * row_bytes, usage) }
    };
    Ok((0..integral.height).step_by(page_rows as usize).map(page).collect())
}

/// An image that is being copied to the host.
#[derive(Debug)]
pub struct PendingImage {
    pages: Vec<Readback>,
    pixels: usize,
}

impl PendingImage {
    pub(crate) fn start<'a>(
        gpu: &Gpu,
        kernel: &Kernel,
        pages: impl Iterator<Item = &'a Page>,
        component: Component,
    ) -> Self {
        let weights = gpu.upload("weights", bytemuck::bytes_of(&component_weights(component)), BufferUsages::UNIFORM);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut all_pixels = 0;
        let readbacks = pages.map(|page| {
            let pixels = page.sums.size() / PIXEL_BYTES;
            all_pixels += pixels as usize;
            let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
            let resolved = gpu.buffer("resolved", pixels * size_of::<Resolved>() as u64, usage);
            let resources = [&weights, &page.sums, &resolved].map(wgpu::Buffer::as_entire_binding);
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&kernel.resolve);
            pass.set_bind_group(0, &gpu.bind_group(&kernel.resolve.get_bind_group_layout(0), resources), &[]);
            pass.dispatch_workgroups(pixels.div_ceil(RESOLVE_GROUP) as u32, 1, 1);
            drop(pass);
            Readback::start(gpu, &mut encoder, &resolved)
        });
        let pending = Self { pages: readbacks.collect(), pixels: all_pixels };
        gpu.queue.submit([encoder.finish()]);
        pending
    }

    /// Whether the image has arrived, as of the last [`Gpu::poll`].
    pub fn is_ready(&self) -> bool {
        self.pages.iter().all(Readback::is_ready)
    }

    /// Each pixel's mean and sample count, once the image has arrived.
    pub fn read(self) -> Result<(Vec<Vec3>, Vec<u32>)> {
        let mut image = (Vec::with_capacity(self.pixels), Vec::with_capacity(self.pixels));
        for page in self.pages {
            let unpack = |pixel: &Resolved| (Vec3::from(pixel.mean), pixel.count);
            page.read(|bytes| image.extend(bytemuck::cast_slice(bytes).iter().map(unpack)))?;
        }
        Ok(image)
    }
}
