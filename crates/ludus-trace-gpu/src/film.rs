//! The film on the device, in pages of whole rows, and reading it back.

use crate::Kernel;
use glam::Vec3;
use ludus_core::{Error, ErrorCode, Result};
use ludus_gpu::{Gpu, Readback};
use ludus_scene::{Component, Integral, Matte, Passes};
use ludus_trace_cpu::{Film, FilmShape, Zeros};
use rayon::prelude::*;
use wgpu::BufferUsages;

/// The size of `FilmPixel` in `film.wgsl`.
pub const PIXEL_BYTES: u64 = 96;
const RESOLVE_GROUP: u64 = 256;
/// Means and sums cross between the device and the host in pieces of these many pixels, so that the buffers on their way
/// stay small. Each is a multiple of what a binding's offset must be aligned to.
const MEANS_PIECE_PIXELS: u64 = 1 << 20;
const SUMS_PIECE_PIXELS: u64 = 1 << 18;
/// Enough work to be worth handing to another thread.
const TASK_PIXELS: usize = 1 << 15;

/// A pixel as `resolve.wgsl` writes it: a mean and a count, or a matte.
type Resolved = [u32; 4];

/// Each pixel's mean and sample count.
type Means = (Vec<Vec3>, Vec<u32>);

#[derive(Debug)]
pub struct Page {
    /// The first row, and the one after the last.
    pub rows: [u32; 2],
    pub sums: wgpu::Buffer,
    /// A pixel has an entry for each layer of these.
    pub passes: Passes,
}

pub fn allocate(gpu: &Gpu, integral: &Integral) -> Result<Vec<Page>> {
    let passes = integral.rules.passes;
    let row_bytes = u64::from(integral.width) * PIXEL_BYTES * passes.layers() as u64;
    let resolvable = u64::from(gpu.device.limits().max_compute_workgroups_per_dimension) * RESOLVE_GROUP;
    let page_bytes = gpu.max_binding_bytes().min(resolvable * PIXEL_BYTES);
    if row_bytes > page_bytes {
        let message = format!("a row of the film takes {row_bytes} bytes, and this GPU binds {page_bytes}");
        return Err(Error::new(ErrorCode::Capacity, message, "render a narrower image, or use --device cpu"));
    }
    gpu.check_memory("the film", row_bytes * u64::from(integral.height), 0)?;
    let page_rows = (page_bytes / row_bytes) as u32;
    let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
    let page = |first: u32| {
        let count = page_rows.min(integral.height - first);
        Page { rows: [first, first + count], sums: gpu.buffer("film", u64::from(count) * row_bytes, usage), passes }
    };
    Ok((0..integral.height).step_by(page_rows as usize).map(page).collect())
}

/// Consecutive pixels of one page.
#[derive(Clone, Copy)]
struct Piece<'a> {
    sums: &'a wgpu::Buffer,
    offset_bytes: u64,
    pixels: u64,
    passes: Passes,
}

impl Piece<'_> {
    fn entries(&self) -> u64 {
        self.pixels * self.passes.layers() as u64
    }
}

/// All of the film, in order.
fn pieces<'a>(pages: impl Iterator<Item = &'a Page>, most_pixels: u64) -> impl Iterator<Item = Piece<'a>> {
    pages.flat_map(move |&Page { ref sums, passes, .. }| {
        let pixel_bytes = PIXEL_BYTES * passes.layers() as u64;
        let length = sums.size() / pixel_bytes;
        let piece = move |first| Piece {
            sums,
            offset_bytes: first * pixel_bytes,
            pixels: most_pixels.min(length - first),
            passes,
        };
        (0..length).step_by(most_pixels as usize).map(piece)
    })
}

/// Reads the means, and blocks until they arrive.
pub fn read_means<'a>(
    gpu: &Gpu,
    kernel: &Kernel,
    pages: impl Iterator<Item = &'a Page>,
    pixel_count: u64,
    component: Component,
) -> Result<Means> {
    let mut image = Means::default();
    for piece in pieces(pages, MEANS_PIECE_PIXELS) {
        let pending = PendingImage::of_pieces(gpu, kernel, [piece].into_iter(), Some(component));
        // The host asks for its memory while the device works. A piece has its means, and a copy that can be mapped.
        if image.0.is_empty() {
            let bytes = |pixels: u64| pixels * size_of::<Resolved>() as u64;
            gpu.check_memory("the image", 2 * bytes(pixel_count.min(MEANS_PIECE_PIXELS)), bytes(pixel_count))?;
            image = with_room_for(pixel_count as usize);
        }
        gpu.wait_until(|| pending.is_ready())?;
        pending.append_to(&mut image)?;
    }
    Ok(image)
}

/// Reads the means of the mattes, and blocks until they arrive.
pub fn read_mattes<'a>(
    gpu: &Gpu,
    kernel: &Kernel,
    pages: impl Iterator<Item = &'a Page>,
    pixel_count: u64,
) -> Result<Vec<Matte>> {
    let bytes = |pixels: u64| pixels * size_of::<Resolved>() as u64;
    gpu.check_memory("the image's alpha", 2 * bytes(pixel_count.min(MEANS_PIECE_PIXELS)), bytes(pixel_count))?;
    let mut mattes = Vec::with_capacity(pixel_count as usize);
    for piece in pieces(pages, MEANS_PIECE_PIXELS) {
        let pending = PendingImage::of_pieces(gpu, kernel, [piece].into_iter(), None);
        gpu.wait_until(|| pending.is_ready())?;
        mattes.extend(pending.read_mattes()?);
    }
    Ok(mattes)
}

fn with_room_for(pixels: usize) -> Means {
    (Vec::with_capacity(pixels), Vec::with_capacity(pixels))
}

/// Copies the raw sums to the host, and blocks until they arrive.
pub fn download<'a>(gpu: &Gpu, pages: impl Iterator<Item = &'a Page>, integral: &Integral) -> Result<Film> {
    let (mut film, mut first) = (Film::new("a copy of the film", FilmShape::of(integral))?, 0);
    for piece @ Piece { sums, offset_bytes, .. } in pieces(pages, SUMS_PIECE_PIXELS) {
        let (mut encoder, size) =
            (gpu.device.create_command_encoder(&Default::default()), piece.entries() * PIXEL_BYTES);
        let copy = Readback::filled_by(gpu, &mut encoder, size, |encoder, staging| {
            encoder.copy_buffer_to_buffer(sums, offset_bytes, staging, 0, size)
        });
        gpu.queue.submit([encoder.finish()]);
        gpu.wait_until(|| copy.is_ready())?;
        copy.read(|bytes| film.fill(first, bytemuck::cast_slice(bytes), Zeros::Skipped))?;
        first += piece.entries() as usize;
    }
    Ok(film)
}

/// Replaces the sums with those of a film of the same size.
pub fn upload<'a>(gpu: &Gpu, pages: impl Iterator<Item = &'a Page>, film: &Film) -> Result<()> {
    let (mut words, mut first) = (Vec::new(), 0);
    // wgpu stages each piece until it has been submitted and copied, so two are in memory at once.
    for piece @ Piece { sums, offset_bytes, .. } in pieces(pages, SUMS_PIECE_PIXELS / 2) {
        let indices = (first..first + piece.entries() as usize).into_par_iter().with_min_len(TASK_PIXELS);
        indices.map(|index| film.pixel(index).to_words()).collect_into_vec(&mut words);
        gpu.queue.write_buffer(sums, offset_bytes, bytemuck::cast_slice(&words));
        gpu.queue.submit([]);
        gpu.wait()?;
        first += piece.entries() as usize;
    }
    Ok(())
}

/// An image that is being copied to the host.
#[derive(Debug)]
pub struct PendingImage {
    pieces: Vec<Readback>,
    pixels: usize,
}

impl PendingImage {
    /// With no component, it reads the mattes.
    pub(crate) fn start<'a>(
        gpu: &Gpu,
        kernel: &Kernel,
        pages: impl Iterator<Item = &'a Page>,
        component: Option<Component>,
    ) -> Self {
        Self::of_pieces(gpu, kernel, pieces(pages, MEANS_PIECE_PIXELS), component)
    }

    fn of_pieces<'a>(
        gpu: &Gpu,
        kernel: &Kernel,
        pieces: impl Iterator<Item = Piece<'a>>,
        component: Option<Component>,
    ) -> Self {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut all_pixels = 0;
        let readbacks = pieces.map(|piece @ Piece { sums, offset_bytes, pixels, passes }| {
            let (layer, weights) = component.and_then(|it| passes.place_of(it)).unwrap_or_default();
            let reading = [&weights.map(f32::to_bits)[..], &[layer as u32]].concat();
            let reading = gpu.upload("reading", bytemuck::cast_slice(&reading), BufferUsages::UNIFORM);
            all_pixels += pixels as usize;
            let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
            let resolved = gpu.buffer("resolved", pixels * size_of::<Resolved>() as u64, usage);
            let size = wgpu::BufferSize::new(piece.entries() * PIXEL_BYTES);
            let sums = wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: sums, offset: offset_bytes, size });
            let resources = [reading.as_entire_binding(), sums, resolved.as_entire_binding()];
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&kernel.resolve);
            pass.set_bind_group(0, &gpu.bind_group(&kernel.resolve.get_bind_group_layout(0), resources), &[]);
            pass.dispatch_workgroups(pixels.div_ceil(RESOLVE_GROUP) as u32, 1, 1);
            drop(pass);
            Readback::start(gpu, &mut encoder, &resolved)
        });
        let pending = Self { pieces: readbacks.collect(), pixels: all_pixels };
        gpu.queue.submit([encoder.finish()]);
        pending
    }

    /// Whether the image has arrived, as of the last [`Gpu::poll`].
    pub fn is_ready(&self) -> bool {
        self.pieces.iter().all(Readback::is_ready)
    }

    /// Each pixel's mean and sample count, once the image has arrived.
    pub fn read(self) -> Result<Means> {
        let mut image = with_room_for(self.pixels);
        self.append_to(&mut image).map(|()| image)
    }

    pub(crate) fn read_mattes(self) -> Result<Vec<Matte>> {
        let mut mattes = Vec::with_capacity(self.pixels);
        self.pieces
            .into_iter()
            .try_for_each(|piece| piece.read(|bytes| mattes.extend_from_slice(bytemuck::cast_slice(bytes))))?;
        Ok(mattes)
    }

    /// Most of this time goes to the first touch of the image's pages, which the threads share.
    fn append_to(self, image: &mut Means) -> Result<()> {
        self.pieces.into_iter().try_for_each(|piece| {
            piece.read(|bytes| {
                let pixels = bytemuck::cast_slice::<_, Resolved>(bytes).par_iter().with_min_len(TASK_PIXELS);
                image.par_extend(
                    pixels.map(|pixel| (bytemuck::cast::<_, Vec3>([pixel[0], pixel[1], pixel[2]]), pixel[3])),
                );
            })
        })
    }
}
