//! Renders an image on every core. Each pixel is summed in order by one thread, so any number gives the same bits.

use crate::RayScene;
use crate::camera::CameraRays;
use crate::film::{BadSample, FilmPixel};
use crate::path::Path;
use crate::schedule::{BAND_ROWS, Schedule};
use crate::traversal::{Tracer, check_on_cpu};
use glam::{UVec2, Vec3};
use ludus_math::random::PixelSampler;
use ludus_scene::{Component, Integral, Result};
use rayon::prelude::*;
use std::sync::Arc;
use web_time::Instant;

/// Pixels in one piece of parallel work.
const RUN: usize = 16;

#[derive(Debug)]
pub struct Oracle {
    scene: Arc<RayScene>,
    integral: Integral,
    film: Vec<FilmPixel>,
    schedule: Schedule,
}

impl Oracle {
    pub fn new(scene: Arc<RayScene>, integral: &Integral) -> Result<Self> {
        integral.check()?;
        check_on_cpu(integral.traversal)?;
        Ok(Self {
            scene,
            integral: integral.clone(),
            film: vec![FilmPixel::default(); integral.pixel_count() as usize],
            schedule: Schedule::new(integral.width, integral.height, 1 << 13, u32::MAX),
        })
    }

    pub fn schedule(&self) -> &Schedule {
        &self.schedule
    }

    /// Renders one batch towards `target` samples a pixel. After an error, every finite sample so far is kept.
    pub fn advance(&mut self, target: u32) -> Result<()> {
        let Some(batch) = self.schedule.next_batch(target) else { return Ok(()) };
        let start = Instant::now();
        let mut in_batch = vec![false; self.schedule.band_count as usize];
        for place in batch.first_place..batch.first_place + batch.band_count {
            in_batch[self.schedule.band(place) as usize] = true;
        }
        let (scene, integral, camera) = (&*self.scene, &self.integral, CameraRays::new(&self.integral));
        let band_pixels = (BAND_ROWS * integral.width) as usize;
        let bands = self.film.par_chunks_mut(band_pixels).enumerate().filter(|(band, _)| in_batch[*band]);
        let runs = bands.flat_map(|(band, pixels)| {
            pixels.par_chunks_mut(RUN).enumerate().map(move |(run, pixels)| (band * band_pixels + run * RUN, pixels))
        });
        let failures = runs.filter_map(|(first, pixels)| {
            let mut tracer = Tracer::new(scene, integral.traversal);
            let results = pixels.iter_mut().zip(first as u32..).map(|(pixel, index)| {
                render_pixel(scene, &mut tracer, integral, &camera, index, pixel, batch.sample_count)
            });
            results.filter_map(Result::err).min()
        });
        if let Some(first) = failures.min() {
            return Err(first.into());
        }
        self.schedule.finish(&batch, start.elapsed());
        Ok(())
    }

    /// Each pixel's mean and sample count.
    pub fn read(&self, component: Component) -> (Vec<Vec3>, Vec<u32>) {
        self.film.iter().map(|pixel| (pixel.mean(component), pixel.count)).unzip()
    }
}

fn render_pixel(
    scene: &RayScene,
    tracer: &mut Tracer,
    integral: &Integral,
    camera: &CameraRays,
    index: u32,
    film: &mut FilmPixel,
    sample_count: u32,
) -> Result<(), BadSample> {
    let pixel = UVec2::new(index % integral.width, index / integral.width);
    let sampler = PixelSampler::new(integral.sampler, integral.seed, index);
    while film.count < sample_count {
        let sample = integral.first_sample.wrapping_add(film.count);
        let mut path = Path::start(integral, camera, pixel, sampler, sample);
        while path.extend(scene, tracer, integral.depth, &mut |_| {}) && path.is_finite() {}
        if !(path.is_finite() && film.add_sample(path.radiance)) {
            return Err(BadSample { x: pixel.x, y: pixel.y, sample, depth: path.events });
        }
    }
    Ok(())
}
