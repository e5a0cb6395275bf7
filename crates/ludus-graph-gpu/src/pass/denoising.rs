//! A Denoise node. It shows its last result, or after a restart the noisy mean.

use ludus_core::Result;
use ludus_denoise::{DenoiseQuality, GpuFilter, Network};
use ludus_gpu::Gpu;
use ludus_graph::document::Quality;
use ludus_raster::{Category, Context, Image, ImageShape};
use ludus_scene::{Integral, RgbImage};
use ludus_trace_gpu::{GpuSight, GraphScene, LiveDenoiser};

fn quality_of(quality: Quality) -> DenoiseQuality {
    [DenoiseQuality::Fast, DenoiseQuality::Balanced, DenoiseQuality::High][quality as usize]
}

/// Filters a file's picture, once it is in the host's memory.
pub fn denoise(
    gpu: &Gpu,
    scene: &GraphScene,
    integral: &Integral,
    noisy: &RgbImage,
    quality: Quality,
) -> Result<RgbImage> {
    let integral = Integral { width: noisy.width, height: noisy.height, ..integral.clone() };
    let sight = GpuSight::after(None, gpu, &scene.on_device, Default::default());
    let guides = sight.guides(&integral, quality_of(quality).guide_samples())?;
    GpuFilter::new(gpu, Network::built_in()?)?.workspace([noisy.width, noisy.height])?.filter(noisy, &guides)
}

#[derive(Debug)]
pub struct Denoising {
    denoiser: LiveDenoiser,
    /// It stands in for the result until there is one. Its alpha is zero.
    blank: Image,
    /// The samples of the last frame's mean.
    offered: u32,
    /// Recording cannot fail, so this waits for the next frame's plan.
    outcome: Result<()>,
}

impl Denoising {
    pub fn new(context: &Context, quality: Quality) -> Result<Self> {
        let shape = ImageShape::sampled([1, 1].into(), ludus_denoise::CLEAN_FORMAT);
        let blank = context.image("no denoised picture", Category::Views, shape)?;
        Ok(Self { denoiser: LiveDenoiser::new(&context.gpu, quality_of(quality))?, blank, offered: 0, outcome: Ok(()) })
    }

    /// Whether another frame would give a better picture, even with no more samples.
    pub fn is_busy(&self) -> bool {
        self.denoiser.filtered_samples() < self.offered
    }

    pub fn restart(&mut self, gpu: &Gpu, scene: &GraphScene, integral: &Integral) {
        let sight = GpuSight::after(self.denoiser.sight(), gpu, &scene.on_device, Default::default());
        self.denoiser.restart(sight, integral);
        (self.offered, self.outcome) = (0, Ok(()));
    }

    pub fn check(&self) -> Result<()> {
        self.outcome.clone()
    }

    /// A mean that has gained nothing since the last frame is taken to be final.
    pub fn offer(&mut self, encoder: &mut wgpu::CommandEncoder, noisy: &wgpu::TextureView, samples: u32) {
        let is_last = std::mem::replace(&mut self.offered, samples) == samples;
        self.outcome = self.denoiser.offer(encoder, noisy, samples, is_last);
    }

    pub fn shown(&self) -> &wgpu::TextureView {
        self.denoiser.clean().unwrap_or(&self.blank.view)
    }
}
