//! Runs a network on a wgpu device, from one texture to another. It needs no optional feature, and never blocks.

mod tiling;
mod workspace;

pub use workspace::{CLEAN_FORMAT, Workspace};

use crate::Network;
use crate::network::{INPUT_CHANNELS, Layer};
use ludus_core::Result;
use ludus_gpu::wgpu::BufferBindingType::{Storage, Uniform};
use ludus_gpu::{Gpu, buffer_type, texture_type, wgpu};
use std::sync::Arc;

/// A plane of a tensor has four channels, and a lane sums two planes.
const PLANE_CHANNELS: usize = 4;
const LANE_CHANNELS: usize = 8;
const INPUT_PLANES: usize = INPUT_CHANNELS / PLANE_CHANNELS;

const CONVOLUTION: &str = include_str!("../../wgsl/convolution.wgsl");
const TILES: &str = concat!(include_str!("../../wgsl/pixels.wgsl"), include_str!("../../wgsl/tiles.wgsl"));

/// A network's pipelines and weights. Cloning it shares them.
#[derive(Clone, Debug)]
pub struct GpuFilter {
    gpu: Gpu,
    network: Arc<Network>,
    convolve: wgpu::ComputePipeline,
    /// The entry points of `tiles.wgsl`, in its order.
    meter_bins: wgpu::ComputePipeline,
    meter_picture: wgpu::ComputePipeline,
    encode: wgpu::ComputePipeline,
    decode: wgpu::ComputePipeline,
    /// For each layer.
    weights: Vec<wgpu::Buffer>,
}

impl GpuFilter {
    pub fn new(gpu: &Gpu, network: Arc<Network>) -> Result<Self> {
        let [uniform, read, write] =
            [Uniform, Storage { read_only: true }, Storage { read_only: false }].map(buffer_type);
        let (access, view_dimension) = (wgpu::StorageTextureAccess::WriteOnly, wgpu::TextureViewDimension::D2);
        let clean = wgpu::BindingType::StorageTexture { access, format: CLEAN_FORMAT, view_dimension };
        let noisy = texture_type(wgpu::TextureSampleType::Float { filterable: false });
        let (layout, module) =
            (gpu.bind_group_layout(&[uniform, noisy, read, write, write, read, clean]), parsed(TILES));
        let [meter_bins, meter_picture, encode, decode] =
            ["meter_bins", "meter_picture", "encode", "decode"].map(|name| {
                let mut module = module.clone();
                module.entry_points.retain(|it| it.name == name);
                gpu.compute_pipeline(name, module, &[&layout])
            });
        // SAFETY: each of its loops counts up to a limit.
        #[allow(unsafe_code)]
        let shader = unsafe { gpu.shader_that_ends("convolution", parsed(CONVOLUTION)) };
        let convolve =
            gpu.pipeline_of("convolution", &shader, &[&gpu.bind_group_layout(&[uniform, read, read, read, write])]);
        let upload = |layer| gpu.upload("weights", bytemuck::cast_slice(&packed(layer)), wgpu::BufferUsages::STORAGE);
        let weights = network.stages.iter().flat_map(|it| &it.layers).map(upload).collect();
        gpu.check()?;
        Ok(Self { gpu: gpu.clone(), network, convolve, meter_bins, meter_picture, encode, decode, weights })
    }

    pub fn is_on(&self, gpu: &Gpu) -> bool {
        self.gpu.device == gpu.device
    }
}

fn parsed(text: &str) -> naga::Module {
    naga::front::wgsl::parse_str(text).expect("the denoiser's shaders are valid")
}

fn input_planes(layer: &Layer) -> [usize; 2] {
    layer.inputs.map(|channels| channels.div_ceil(PLANE_CHANNELS))
}

fn output_planes(layer: &Layer) -> usize {
    layer.outputs.next_multiple_of(LANE_CHANNELS) / PLANE_CHANNELS
}

/// As `weights` in `convolution.wgsl`.
fn packed(layer: &Layer) -> Vec<[f32; 16]> {
    let mut matrices = Vec::new();
    for first in (0..layer.outputs).step_by(LANE_CHANNELS) {
        matrices.push(std::array::from_fn(|at| layer.bias(first + at)));
        let planes = (0..2).flat_map(|source| (0..input_planes(layer)[source]).map(move |plane| (source, plane)));
        for ((source, plane), place) in planes.flat_map(|plane| (0..18).map(move |place| (plane, place))) {
            let (tap, output) = ([place / 6, place / 2 % 3], first + place % 2 * PLANE_CHANNELS);
            matrices.push(std::array::from_fn(|at| layer.weight(output + at % 4, (source, 4 * plane + at / 4), tap)));
        }
    }
    matrices
}
