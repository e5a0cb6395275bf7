//! A network's tensors for pictures of one size, and the passes that fill them.

use super::tiling::{Tiling, margin_of};
use super::{GpuFilter, INPUT_PLANES, input_planes, output_planes};
use crate::cpu::pixels::BIN_SIDE;
use crate::network::{LEVELS, Layer};
use glam::Vec3;
use ludus_core::{Error, ErrorCode, Result};
use ludus_gpu::Readback;
use ludus_gpu::wgpu::{self, BindingResource, BufferUsages, TextureUsages};
use ludus_scene::{Guide, RgbImage};
use rayon::prelude::*;

pub const CLEAN_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Float;
/// One pixel of one plane.
const TEXEL_BYTES: u64 = 8;
/// The pixels of a workgroup of `convolution.wgsl`.
const GROUP_SIZE: [u32; 2] = [32, 16];
/// A graphics card takes 1920 x 1080 pixels as one tile. Other adapters are slower, and share the host's memory.
const MAX_TILE_PIXELS: [u64; 2] = [2_200_000, 700_000];

/// Each level's input has a buffer of its own, and the other tensors take turns in two more.
const BUFFERS: usize = LEVELS + 2;

/// A layer, with the buffers that it reads and writes.
struct Step<'a> {
    layer: &'a Layer,
    level: usize,
    pools: bool,
    coarse: usize,
    fine: usize,
    result: usize,
}

#[derive(Debug)]
pub struct Workspace {
    filter: GpuFilter,
    /// It has the filtered picture, with an alpha of one. Until then, it is all zeros.
    pub clean: wgpu::TextureView,
    /// A [`Guide`] for each pixel, which the caller fills.
    pub guides: wgpu::Buffer,
    meter: wgpu::Buffer,
    /// The network's first tensor, and its last.
    ends: [wgpu::Buffer; 2],
    tile_size: [u32; 2],
    /// The `Tile` of each.
    tiles: Vec<wgpu::Buffer>,
    /// With the workgroups of each.
    layers: Vec<(wgpu::BindGroup, [u32; 3])>,
}

impl GpuFilter {
    fn steps(&self) -> Vec<Step<'_>> {
        let (mut steps, mut last) = (Vec::new(), 0);
        for stage in &self.network.stages {
            for (place, layer) in stage.layers.iter().enumerate() {
                let (level, pools) = (stage.level, stage.pools && place + 1 == stage.layers.len());
                let result = if pools { level + 1 } else { LEVELS + usize::from(last == LEVELS) };
                steps.push(Step {
                    layer,
                    level,
                    pools,
                    coarse: last,
                    fine: if place == 0 { level } else { last },
                    result,
                });
                last = result;
            }
        }
        steps
    }

    /// Fails if the picture is too large for one texture, or its guides for one buffer.
    pub fn workspace(&self, size: [u32; 2]) -> Result<Workspace> {
        let is_card = self.gpu.info.device_type == wgpu::DeviceType::DiscreteGpu;
        self.workspace_in_tiles(size, MAX_TILE_PIXELS[usize::from(!is_card)])
    }

    pub fn workspace_in_tiles(&self, size: [u32; 2], most_pixels: u64) -> Result<Workspace> {
        let (gpu, steps, [width, height]) = (&self.gpu, self.steps(), size);
        // For each 16 x 16 pixels of a tile.
        let mut bytes = [0; BUFFERS];
        bytes[0] = 256 * TEXEL_BYTES * INPUT_PLANES as u64;
        for &Step { layer, level, pools, result, .. } in &steps {
            let texels = (256 >> (2 * (level + usize::from(pools)))) * output_planes(layer) as u64;
            bytes[result] = bytes[result].max(texels * TEXEL_BYTES);
        }
        let bindable = 256 * gpu.max_binding_bytes() / bytes.into_iter().fold(1, u64::max);
        let guide_bytes = u64::from(width) * u64::from(height) * size_of::<Guide>() as u64;
        let fits =
            guide_bytes <= gpu.max_binding_bytes() && width.max(height) <= gpu.device.limits().max_texture_dimension_2d;
        let tiling = Tiling::new(size, margin_of(&self.network), most_pixels.min(bindable)).filter(|_| fits);
        let Tiling { size: tile_size, spans: [across, down] } = tiling.ok_or_else(|| {
            let message = format!("this GPU cannot denoise a picture of {width} x {height}");
            Error::new(ErrorCode::Capacity, message, "make it smaller, or render it to a file")
        })?;
        let bytes = bytes.map(|it| it * u64::from(tile_size[0] / 16) * u64::from(tile_size[1] / 16));
        gpu.check_memory("denoising", bytes.iter().sum::<u64>() + 3 * guide_bytes, 0)?;

        let buffers = bytes.map(|it| gpu.buffer("a denoiser's tensor", it, BufferUsages::STORAGE));
        let uniform = |words: &[u32]| gpu.upload("denoising", bytemuck::cast_slice(words), BufferUsages::UNIFORM);
        let layer = |(place, (step, weights)): (usize, (&Step, &wgpu::Buffer))| {
            let ([width, height], [coarse, fine]) = (tile_size.map(|it| it >> step.level), input_planes(step.layer));
            let least: f32 = if place + 1 == steps.len() { -65504.0 } else { 0.0 };
            let work = uniform(&[width, height, coarse as u32, fine as u32, step.pools.into(), least.to_bits(), 0, 0]);
            let resources = [&work, weights, &buffers[step.coarse], &buffers[step.fine], &buffers[step.result]];
            let group =
                gpu.bind_group(&self.convolve.get_bind_group_layout(0), resources.map(wgpu::Buffer::as_entire_binding));
            (
                group,
                [output_planes(step.layer) as u32 / 2, width.div_ceil(GROUP_SIZE[0]), height.div_ceil(GROUP_SIZE[1])],
            )
        };
        let tiles = down.iter().flat_map(|y| across.iter().map(move |x| (x, y))).map(|(x, y)| {
            let [kept_from, kept_to] = [0, 1].map(|end| [x.kept[end], y.kept[end]]);
            uniform(
                [[x.origin, y.origin], tile_size, kept_from, kept_to, [self.network.blends().into(), 0], [0; 2]]
                    .as_flattened(),
            )
        });
        let bins = u64::from(width.div_ceil(BIN_SIDE)) * u64::from(height.div_ceil(BIN_SIDE));
        let workspace = Workspace {
            filter: self.clone(),
            clean: self.texture("denoised picture", size, TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC),
            guides: gpu.buffer("guides", guide_bytes, BufferUsages::STORAGE | BufferUsages::COPY_DST),
            meter: gpu.buffer("meter", 8 * (1 + bins), BufferUsages::STORAGE),
            ends: [0, steps[steps.len() - 1].result].map(|it| buffers[it].clone()),
            tile_size,
            tiles: tiles.collect(),
            layers: steps.iter().zip(&self.weights).enumerate().map(layer).collect(),
        };
        gpu.check().map(|()| workspace)
    }

    fn texture(&self, label: &str, [width, height]: [u32; 2], usage: TextureUsages) -> wgpu::TextureView {
        let texture = self.gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: CLEAN_FORMAT,
            usage: usage | TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        });
        texture.create_view(&Default::default())
    }
}

impl Workspace {
    pub fn size(&self) -> [u32; 2] {
        [self.clean.texture().width(), self.clean.texture().height()]
    }

    /// Filters a texture of this size into [`Self::clean`].
    pub fn record(&self, encoder: &mut wgpu::CommandEncoder, noisy: &wgpu::TextureView) {
        (0..self.tiles.len()).for_each(|tile| self.record_tile(encoder, noisy, tile));
    }

    /// The first tile also meters the picture.
    fn record_tile(&self, encoder: &mut wgpu::CommandEncoder, noisy: &wgpu::TextureView, tile: usize) {
        let GpuFilter { gpu, convolve, meter_bins, meter_picture, encode, decode, .. } = &self.filter;
        let [work, guides, meter, inputs, outputs] =
            [&self.tiles[tile], &self.guides, &self.meter, &self.ends[0], &self.ends[1]]
                .map(wgpu::Buffer::as_entire_binding);
        let [noisy, clean] = [noisy, &self.clean].map(BindingResource::TextureView);
        let own =
            gpu.bind_group(&encode.get_bind_group_layout(0), [work, noisy, guides, meter, inputs, outputs, clean]);
        let mut pass =
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("denoise"), timestamp_writes: None });
        let mut run = |pipeline, group: &wgpu::BindGroup, [x, y, z]: [u32; 3]| {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, group, &[]);
            pass.dispatch_workgroups(x, y, z);
        };
        if tile == 0 {
            let [x, y] = self.size().map(|side| side.div_ceil(8 * BIN_SIDE));
            run(meter_bins, &own, [x, y, 1]);
            run(meter_picture, &own, [1; 3]);
        }
        let groups = [self.tile_size[0] / 16, self.tile_size[1] / 16, 1];
        run(encode, &own, groups);
        self.layers.iter().for_each(|(group, count)| run(convolve, group, *count));
        run(decode, &own, groups);
    }

    /// Sends a picture of this size and its guides to the device, and returns the picture's texture.
    pub fn upload(&self, noisy: &RgbImage, guides: &[Guide]) -> wgpu::TextureView {
        let (queue, view) =
            (&self.filter.gpu.queue, self.filter.texture("noisy picture", self.size(), TextureUsages::COPY_DST));
        let texels: Vec<_> = noisy.pixels.par_iter().with_min_len(1 << 15).map(|it| it.extend(1.0)).collect();
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(16 * noisy.width), ..Default::default() };
        queue.write_texture(
            view.texture().as_image_copy(),
            bytemuck::cast_slice(&texels),
            layout,
            view.texture().size(),
        );
        queue.write_buffer(&self.guides, 0, bytemuck::cast_slice(guides));
        view
    }

    /// Filters a picture in the host's memory, and blocks until it is back. Each tile is a submission of its own, so that a
    /// slow GPU stays clear of its driver's watchdog.
    pub fn filter(&self, noisy: &RgbImage, guides: &[Guide]) -> Result<RgbImage> {
        let (gpu, view, RgbImage { width, height, .. }) = (&self.filter.gpu, self.upload(noisy, guides), noisy);
        let new_encoder = || gpu.device.create_command_encoder(&Default::default());
        for tile in 0..self.tiles.len() {
            let mut encoder = new_encoder();
            self.record_tile(&mut encoder, &view, tile);
            gpu.queue.submit([encoder.finish()]);
        }
        let (mut encoder, stride) = (new_encoder(), (16 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT));
        let copy = Readback::of_texture(gpu, &mut encoder, self.clean.texture());
        gpu.queue.submit([encoder.finish()]);
        let mut pixels: Vec<Vec3> = bytemuck::zeroed_vec(noisy.pixels.len());
        gpu.wait_until(|| copy.is_ready())?;
        copy.read(|bytes| {
            pixels.par_chunks_mut(*width as usize).zip(bytes.par_chunks(stride as usize)).for_each(|(row, texels)| {
                row.iter_mut()
                    .zip(texels.chunks(16))
                    .for_each(|(pixel, texel)| *pixel = bytemuck::pod_read_unaligned(&texel[..12]));
            })
        })?;
        Ok(RgbImage { width: *width, height: *height, pixels })
    }
}
