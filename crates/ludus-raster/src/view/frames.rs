//! Rendering to an image, with no host application. The image is the mean of jittered frames, which applies a pixel
//! filter as a tracer's samples do.

use crate::camera::eye::Jitter;
use crate::camera::viewport::Viewport;
use crate::device::formats::COLOR_FORMAT;
use crate::settings::RasterSettings;
use crate::stage::Stage;
use crate::view::{Shot, View};
use glam::{DVec3, Vec2, Vec3};
use half::f16;
use ludus_accel::pack::camera::sample_filter;
use ludus_core::Result;
use ludus_gpu::TextureReadback;
use ludus_math::random::PixelSampler;
use ludus_scene::{Filter, Integral};
use ludus_trace_cpu::film::{Overflows, SampleAddress};

#[derive(Debug)]
pub struct Frames {
    pub stage: Stage,
    pub view: View,
    integral: Integral,
    pub mean: FrameMean,
    /// Whether some radiance was too great for a half float.
    pub has_clipped: bool,
    pub overflows: Overflows,
    /// The frame in flight. The inner value is `None` for a frame that only drew shadows.
    running: Option<Option<TextureReadback>>,
}

#[derive(Debug)]
pub struct FrameMean {
    pub size: [u32; 2],
    pub count: u32,
    sums: Vec<DVec3>,
}

impl Jitter {
    /// Frame zero is taken at the pixels' centres, so that one frame alone is not shifted.
    pub fn of_frame(integral: &Integral, number: u32) -> Self {
        let sampler = PixelSampler::new(integral.sampler, integral.seed, 0);
        let center = if matches!(integral.filter, Filter::Gaussian { .. }) { Vec2::ZERO } else { Vec2::splat(0.5) };
        let u = (sampler.pair(number, 0) - sampler.pair(0, 0) + center).rem_euclid(Vec2::ONE);
        let mip_bias = if integral.filter == Filter::Center { 0.0 } else { -1.0 };
        Self { pixels: sample_filter(&integral.filter, u), noise: sampler.pair(number, 1).x, mip_bias }
    }
}

impl FrameMean {
    pub fn new(size: [u32; 2]) -> Self {
        Self { size, count: 0, sums: Vec::new() }
    }

    /// Fails with a frame's first pixel that is not finite.
    pub fn check(&self, frame: &[Vec3]) -> Result<(), [u32; 2]> {
        let bad = frame.iter().position(|pixel| !pixel.is_finite());
        bad.map_or(Ok(()), |index| Err([index as u32 % self.size[0], index as u32 / self.size[0]]))
    }

    /// Every pixel of `frame` must be finite.
    pub fn add(&mut self, frame: &[Vec3]) {
        self.sums.resize(frame.len(), DVec3::ZERO);
        self.sums.iter_mut().zip(frame).for_each(|(sum, pixel)| *sum += pixel.as_dvec3());
        self.count += 1;
    }

    /// Each pixel's mean and count.
    pub fn read(&self) -> (Vec<Vec3>, Vec<u32>) {
        let mean =
            |index| self.sums.get(index).map_or(Vec3::ZERO, |sum: &DVec3| (sum / f64::from(self.count)).as_vec3());
        (0..self.size[0] as usize * self.size[1] as usize).map(|index| (mean(index), self.count)).unzip()
    }
}

impl Frames {
    pub fn new(stage: Stage, settings: RasterSettings, integral: &Integral) -> Result<Self> {
        let (view, mean) =
            (View::new(&stage.context, COLOR_FORMAT, settings)?, FrameMean::new([integral.width, integral.height]));
        Ok(Self {
            stage,
            view,
            integral: integral.clone(),
            mean,
            has_clipped: false,
            overflows: Overflows::default(),
            running: None,
        })
    }

    /// Starts the next frame towards `target`, unless one is running.
    pub fn submit(&mut self, target: u32) -> Result<()> {
        if self.running.is_some() || self.mean.count >= target {
            return Ok(());
        }
        let (Integral { width, height, first_sample, camera, .. }, gpu) = (&self.integral, &self.stage.context.gpu);
        let (viewport, jitter) =
            (Viewport::new(*width, *height), Jitter::of_frame(&self.integral, first_sample + self.mean.count));
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        self.view.draw(&mut encoder, None, &Shot { stage: &self.stage, camera, viewport, jitter })?;
        let finished = self.view.images().filter(|_| self.view.report().shadow_faces_pending == 0);
        self.running = Some(finished.map(|[color, _]| TextureReadback::start(gpu, &mut encoder, color.texture())));
        gpu.queue.submit([encoder.finish()]);
        gpu.check()
    }

    /// Collects the running frame if it has ended. Never blocks.
    pub fn poll(&mut self) -> Result<()> {
        self.stage.context.gpu.poll()?;
        let ended = self.running.take_if(|running| running.as_ref().is_none_or(TextureReadback::is_ready));
        let Some(texels) = ended.flatten().map(TextureReadback::read).transpose()? else { return Ok(()) };
        let mut frame = Vec::from_iter(texels.floats().iter().map(|texel| Vec3::from_slice(texel)));
        let (sample, width) = (self.integral.first_sample + self.mean.count, self.integral.width);
        for (index, pixel) in (0..).zip(&mut frame).filter(|(_, pixel)| !pixel.is_finite()) {
            *pixel = Vec3::ZERO;
            self.overflows.add(1, Some(SampleAddress { x: index % width, y: index / width, sample, depth: 1 }));
        }
        self.mean.add(&frame);
        self.has_clipped |= frame.iter().any(|pixel| pixel.max_element() >= f16::MAX.to_f32());
        Ok(())
    }

    /// Blocks until the running frame has ended, and collects it.
    pub fn wait(&mut self) -> Result<()> {
        while self.running.is_some() {
            self.stage.context.gpu.wait()?;
            self.poll()?;
        }
        Ok(())
    }
}
