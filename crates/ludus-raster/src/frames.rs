//! Rendering with no host: the mean of jittered frames, which applies a pixel filter as a tracer's samples do.

use crate::resources::extent;
use crate::targets::COLOR_FORMAT;
use crate::{Jitter, RasterSettings, Shot, Stage, View, Viewport};
use glam::{DVec3, UVec2, Vec2, Vec3};
use half::f16;
use ludus_gpu::Readback;
use ludus_math::random::PixelSampler;
use ludus_scene::{Filter, Integral, Result};
use ludus_trace::camera::sample_filter;
use ludus_trace::film::BadSample;

const TEXEL_BYTES: u32 = 8;

#[derive(Debug)]
pub struct Frames {
    pub stage: Stage,
    pub view: View,
    integral: Integral,
    sums: Vec<DVec3>,
    pub count: u32,
    /// Whether some radiance was too great for a half float.
    pub has_clipped: bool,
    /// `None` within for a frame that only drew shadows.
    running: Option<Option<Readback>>,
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

impl Frames {
    pub fn new(stage: Stage, settings: RasterSettings, integral: &Integral) -> Result<Self> {
        let view = View::new(&stage.context, COLOR_FORMAT, settings)?;
        Ok(Self {
            stage,
            view,
            integral: integral.clone(),
            sums: Vec::new(),
            count: 0,
            has_clipped: false,
            running: None,
        })
    }

    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    fn row_bytes(&self) -> u32 {
        (self.integral.width * TEXEL_BYTES).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
    }

    /// Starts the next frame towards `target`, unless one is running.
    pub fn submit(&mut self, target: u32) -> Result<()> {
        if self.is_running() || self.count >= target {
            return Ok(());
        }
        let (Integral { width, height, first_sample, .. }, gpu) = (self.integral.clone(), &self.stage.context.gpu);
        let (viewport, jitter) =
            (Viewport::new(width, height), Jitter::of_frame(&self.integral, first_sample + self.count));
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        self.view.draw(
            &mut encoder,
            None,
            &Shot { stage: &self.stage, camera: &self.integral.camera, viewport, jitter },
        )?;
        let finished = self.view.radiance().filter(|_| self.view.report().shadow_faces_pending == 0);
        self.running = Some(finished.map(|texture| {
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(self.row_bytes()), ..Default::default() };
            Readback::filled_by(
                gpu,
                &mut encoder,
                u64::from(self.row_bytes()) * u64::from(height),
                |encoder, buffer| {
                    let target = wgpu::TexelCopyBufferInfo { buffer, layout };
                    encoder.copy_texture_to_buffer(texture.as_image_copy(), target, extent(UVec2::new(width, height)));
                },
            )
        }));
        gpu.queue.submit([encoder.finish()]);
        gpu.check()
    }

    /// Takes in the running frame if it has ended. Never blocks.
    pub fn poll(&mut self) -> Result<()> {
        self.stage.context.gpu.poll()?;
        let ended = self.running.take_if(|running| running.as_ref().is_none_or(Readback::is_ready));
        let Some(readback) = ended.flatten() else { return Ok(()) };
        let (width, row_bytes) = (self.integral.width, self.row_bytes() as usize);
        let frame: Vec<Vec3> = readback.read(|bytes| {
            let texels =
                bytes.chunks(row_bytes).flat_map(|row| &bytemuck::cast_slice::<_, [f16; 4]>(row)[..width as usize]);
            texels.map(|[red, green, blue, _]| Vec3::new(red.to_f32(), green.to_f32(), blue.to_f32())).collect()
        })?;
        if let Some(index) = frame.iter().position(|pixel| !pixel.is_finite()).map(|index| index as u32) {
            return Err(BadSample {
                x: index % width,
                y: index / width,
                sample: self.integral.first_sample + self.count,
                depth: 1,
            }
            .into());
        }
        self.has_clipped |= frame.iter().any(|pixel| pixel.max_element() >= f16::MAX.to_f32());
        self.sums.resize(frame.len(), DVec3::ZERO);
        self.sums.iter_mut().zip(frame).for_each(|(sum, pixel)| *sum += pixel.as_dvec3());
        self.count += 1;
        Ok(())
    }

    /// Blocks until the running frame has ended, and takes it in.
    pub fn wait(&mut self) -> Result<()> {
        while self.is_running() {
            self.stage.context.gpu.wait()?;
            self.poll()?;
        }
        Ok(())
    }

    /// Each pixel's mean and count.
    pub fn read(&self) -> (Vec<Vec3>, Vec<u32>) {
        let mean =
            |index| self.sums.get(index).map_or(Vec3::ZERO, |sum: &DVec3| (sum / f64::from(self.count)).as_vec3());
        (0..self.integral.pixel_count() as usize).map(|index| (mean(index), self.count)).unzip()
    }
}
