//! Renders an image on every core. Each pixel is summed in order by one thread, so any number gives the same bits.

use crate::RayScene;
use crate::camera::CameraRays;
use crate::film::{FailedSample, FilmPixel, Overflows, SampleAddress};
use crate::path::Path;
use crate::schedule::{BAND_ROWS, Schedule};
use crate::stream::with_best_instructions;
use crate::traversal::check_on_cpu;
use crate::wavefront::Wavefront;
use glam::{UVec2, Vec3};
use ludus_math::random::PixelSampler;
use ludus_scene::{Component, Integral, Result, memory};
use rayon::prelude::*;
use std::sync::{Arc, Mutex, PoisonError};
use web_time::Instant;

/// The paths that are traced together, and those in one piece of parallel work.
const WAVEFRONT_PATHS: usize = 256;
const RUN_PATHS: usize = 4 * WAVEFRONT_PATHS;

#[derive(Debug)]
pub struct Oracle {
    scene: Arc<RayScene>,
    integral: Integral,
    film: Vec<FilmPixel>,
    schedule: Schedule,
    pub overflows: Overflows,
}

impl Oracle {
    pub fn new(scene: Arc<RayScene>, integral: &Integral) -> Result<Self> {
        integral.check()?;
        check_on_cpu(integral.traversal)?;
        crate::custom::check_twins(&scene.scene)?;
        scene.geometry.stream_tree();
        memory::check("the film", integral.pixel_count() * size_of::<FilmPixel>() as u64)?;
        Ok(Self {
            scene,
            integral: integral.clone(),
            film: vec![FilmPixel::default(); integral.pixel_count() as usize],
            schedule: Schedule::new(integral.width, integral.height, 1 << 13, u32::MAX),
            overflows: Overflows::default(),
        })
    }

    pub fn schedule(&self) -> &Schedule {
        &self.schedule
    }

    /// Renders one batch towards `target` samples a pixel. After an error, every other sample so far is kept.
    pub fn advance(&mut self, target: u32) -> Result<()> {
        let Some(batch) = self.schedule.next_batch(target) else { return Ok(()) };
        let start = Instant::now();
        let mut in_batch = vec![false; self.schedule.band_count as usize];
        for place in batch.first_place..batch.first_place + batch.band_count {
            in_batch[self.schedule.band(place) as usize] = true;
        }
        let (scene, integral) = (&*self.scene, &self.integral);
        let run_pixels = RUN_PATHS.div_ceil((batch.sample_count - self.schedule.complete_samples) as usize);
        let band_pixels = (BAND_ROWS * integral.width) as usize;
        let bands = self.film.chunks_mut(band_pixels).enumerate().filter(|(band, _)| in_batch[*band]);
        let runs =
            Mutex::new(bands.flat_map(|(band, pixels)| {
                (band * band_pixels..).step_by(run_pixels).zip(pixels.chunks_mut(run_pixels))
            }));
        let next_run = || runs.lock().unwrap_or_else(PoisonError::into_inner).next();
        let outcomes = (0..rayon::current_num_threads()).into_par_iter().map(|_| {
            let (mut wavefront, mut overflows) = (Wavefront::new(scene, integral.traversal), Overflows::default());
            let render = |(first, pixels)| {
                with_best_instructions(
                    #[inline(always)]
                    || render_run(&mut wavefront, integral, first as u32, pixels, batch.sample_count, &mut overflows),
                )
            };
            (std::iter::from_fn(next_run).filter_map(render).min(), overflows)
        });
        let outcomes: Vec<_> = outcomes.collect();
        outcomes.iter().for_each(|(_, overflows)| self.overflows.add(overflows.count, overflows.example));
        if let Some(first) = outcomes.iter().filter_map(|(failure, _)| *failure).min() {
            return Err(first.into());
        }
        self.schedule.finish(&batch, start.elapsed());
        Ok(())
    }

    pub fn film(&self) -> Vec<[u32; 24]> {
        self.film.iter().map(FilmPixel::to_words).collect()
    }

    /// `film` is of this integral.
    pub fn resume(&mut self, film: &[[u32; 24]]) -> Result<()> {
        self.schedule.resume(film)?;
        self.film.iter_mut().zip(film).for_each(|(pixel, words)| *pixel = FilmPixel::from_words(words));
        self.overflows = Overflows::in_film(film);
        Ok(())
    }

    /// Each pixel's mean and sample count.
    pub fn read(&self, component: Component) -> (Vec<Vec3>, Vec<u32>) {
        self.film.iter().map(|pixel| (pixel.mean(component).to_vec3(), pixel.count)).unzip()
    }
}

/// Brings a run of pixels, which begins with the one at `first`, up to `sample_count`. Returns the first failure.
#[inline(always)]
fn render_run(
    wavefront: &mut Wavefront,
    integral: &Integral,
    first: u32,
    film: &mut [FilmPixel],
    sample_count: u32,
    overflows: &mut Overflows,
) -> Option<FailedSample> {
    let (camera, counts) =
        (CameraRays::new(integral, wavefront.scene.origin), Vec::from_iter(film.iter().map(|pixel| pixel.count)));
    let pixel_at = |index: u32| UVec2::new(index % integral.width, index / integral.width);
    let mut samples = (first..).zip(counts).flat_map(|(index, count)| {
        let sampler = PixelSampler::new(integral.sampler, integral.seed, index);
        (count..sample_count).map(move |count| (index, sampler, count))
    });
    let (mut addresses, mut paths, mut failure) = (Vec::new(), Vec::with_capacity(WAVEFRONT_PATHS), None);
    loop {
        for (index, sampler, count) in samples.by_ref().take(WAVEFRONT_PATHS) {
            paths.push(Path::start(
                integral,
                &camera,
                pixel_at(index),
                sampler,
                integral.first_sample.wrapping_add(count),
            ));
            addresses.push((index, count));
        }
        if paths.is_empty() {
            return failure;
        }
        wavefront.finish(&mut paths, integral.depth);
        for ((index, count), path) in addresses.drain(..).zip(&paths) {
            let sums = &mut film[(index - first) as usize];
            // A pixel takes no sample after one that has failed.
            if sums.count == count && !(path.is_finite() && sums.add_sample(path.radiance)) {
                let (UVec2 { x, y }, sample) = (pixel_at(index), integral.first_sample.wrapping_add(count));
                let address = SampleAddress { x, y, sample, depth: path.events };
                if let Some(fault) = path.fault {
                    failure.get_or_insert(FailedSample(address, fault));
                } else {
                    sums.add_overflow();
                    overflows.add(1, Some(address));
                }
            }
        }
        paths.clear();
    }
}
