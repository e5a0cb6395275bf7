//! Spreading the samples of a few pixels over all of a GPU's lanes.
//!
//! A lane usually takes a pixel's samples one after the other. So a small picture leaves most lanes idle, and so do the last
//! regions of an adaptive render. Here each sample has a lane and a film entry of its own. A second kernel then adds them in
//! order, so the sums have the same bits.

use crate::Kernel;
use crate::film::{PIXEL_BYTES, Page};
use crate::records::{Dispatch, Gathering, Status};
use ludus_gpu::Gpu;
use ludus_scene::Integral;
use ludus_trace_cpu::regions::{REGION_SIDE, Regions};
use wgpu::BufferUsages;

pub const REGION_PLACES: u32 = REGION_SIDE * REGION_SIDE;
/// More regions keep the lanes busy by themselves.
const MAX_REGIONS: usize = 1100;
/// This many fit a binding of WebGPU's default size.
const MAX_ENTRIES: u64 = 1 << 20;
const MAX_SAMPLES: u64 = 256;
const GROUP_SIZE: u32 = 64;

#[derive(Debug)]
pub(crate) struct Spread {
    /// The render kernel takes this for its film. It is allocated when it is first needed.
    samples: Option<wgpu::Buffer>,
    bytes: u64,
    layers: u32,
}

impl Spread {
    /// A sample with a wavelength may fail, and its pixel must then take no later one, so those are never spread.
    pub fn new(gpu: &Gpu, integral: &Integral) -> Option<Self> {
        let (layers, regions) =
            (integral.rules.passes.layers() as u32, Regions { size: [integral.width, integral.height] });
        let entries = regions.count() as u64 * u64::from(REGION_PLACES * layers) * MAX_SAMPLES;
        let bytes = (entries.min(MAX_ENTRIES) * PIXEL_BYTES).min(gpu.max_binding_bytes());
        integral.rules.wavelength_nanometers.is_none().then_some(Self { samples: None, bytes, layers })
    }

    fn bytes_for(&self, places: u64) -> u64 {
        places * u64::from(self.layers) * PIXEL_BYTES
    }

    /// The buffer, and the most samples for each pixel of so many regions that it has room for. `None` if spreading them would
    /// not pay, or if there is no room.
    pub fn room_for(&mut self, gpu: &Gpu, regions: usize) -> Option<(wgpu::Buffer, u32)> {
        let room = self.bytes.checked_div(self.bytes_for(regions as u64 * u64::from(REGION_PLACES)))?;
        if regions > MAX_REGIONS || room < 4 {
            return None;
        } else if self.samples.is_none() {
            gpu.check_memory("the samples of a few pixels", self.bytes, 0).ok()?;
            self.samples = Some(gpu.buffer("samples", self.bytes, BufferUsages::STORAGE | BufferUsages::COPY_DST));
        }
        self.samples.clone().zip(Some(1 << room.min(MAX_SAMPLES).ilog2()))
    }

    /// Empties the entries that a dispatch will use.
    pub fn clear(&self, encoder: &mut wgpu::CommandEncoder, work: &Dispatch) {
        let bytes = self.bytes_for(u64::from(work.place_count) << work.spread);
        self.samples.iter().for_each(|samples| encoder.clear_buffer(samples, 0, Some(bytes)));
    }

    /// Adds the samples that a dispatch has traced to its page.
    pub fn gather(
        &self,
        (gpu, kernel): (&Gpu, &Kernel),
        encoder: &mut wgpu::CommandEncoder,
        work: &Dispatch,
        page: &Page,
        status: &wgpu::Buffer,
    ) {
        let (Dispatch { rows, size: [width, _], place_count, spread, .. }, Some(samples)) = (*work, &self.samples)
        else {
            return;
        };
        let first_region = work.first_region + size_of::<Status>() as u32 / 4;
        let work =
            Gathering { rows, width, first_region, place_count, spread, layers: self.layers, ..Gathering::default() };
        let work = gpu.upload("gathering", bytemuck::bytes_of(&work), BufferUsages::UNIFORM);
        let resources = [&work, samples, &page.sums, status].map(wgpu::Buffer::as_entire_binding);
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&kernel.gather);
        pass.set_bind_group(0, &gpu.bind_group(&kernel.gather.get_bind_group_layout(0), resources), &[]);
        pass.dispatch_workgroups((place_count * self.layers).div_ceil(GROUP_SIZE), 1, 1);
    }
}
