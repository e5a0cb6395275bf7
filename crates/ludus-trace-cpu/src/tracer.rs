//! Renders an image on every core. Each pixel is summed in order by one thread, so any number gives the same bits.

use crate::film::{FailedSample, FilmPixel, Overflows, SampleAddress};
use crate::schedule::{BAND_ROWS, Schedule};
use crate::single_path::{PathTracer, key_of};
use crate::wavefront::{Plan, Queue, WAVEFRONT_PATHS, Wavefront};
use glam::{UVec2, Vec3, Vec3A};
use ludus_accel::RayScene;
use ludus_accel::pack::camera::camera_rays;
use ludus_accel::traversal::check_on_cpu;
use ludus_accel::traversal::stream::tree_for_streams;
use ludus_core::{Result, memory};
use ludus_lanes::InstructionSet;
use ludus_math::random::PixelSampler;
use ludus_scene::{Component, Integral};
use ludus_shading::{CameraRays, SampleName, pixel_sampler};
use rayon::prelude::*;
use std::sync::{Arc, Mutex, PoisonError};
use web_time::Instant;

/// Fewer paths would leave many lanes empty.
const SHORTEST_RUN_PATHS: usize = 512;

#[derive(Debug)]
pub struct CpuTracer {
    scene: Arc<RayScene>,
    integral: Integral,
    /// Without one, paths are traced one at a time.
    plan: Option<Plan>,
    /// For each thread. Each is made at its first use, and then serves every batch.
    queues: Vec<Option<Queue>>,
    film: Vec<FilmPixel>,
    schedule: Schedule,
    pub overflows: Overflows,
}

impl CpuTracer {
    pub fn new(scene: Arc<RayScene>, integral: &Integral) -> Result<Self> {
        Self::with_instructions(scene, integral, InstructionSet::available().first().copied())
    }

    /// Every instruction set gives the same bits, and so does none.
    pub fn with_instructions(
        scene: Arc<RayScene>,
        integral: &Integral,
        instructions: Option<InstructionSet>,
    ) -> Result<Self> {
        integral.check()?;
        check_on_cpu(integral.traversal)?;
        crate::custom::check_twins(&scene.scene)?;
        // Building this tree belongs to the preparation.
        instructions.and_then(|_| tree_for_streams(&scene, integral.traversal));
        memory::check("the film", integral.pixel_count() * size_of::<FilmPixel>() as u64)?;
        let first_batch_paths = WAVEFRONT_PATHS * rayon::current_num_threads();
        Ok(Self {
            plan: instructions.map(|it| Plan::new(&scene, integral, it)),
            queues: Vec::new(),
            scene,
            integral: integral.clone(),
            film: vec![FilmPixel::default(); integral.pixel_count() as usize],
            schedule: Schedule::new(integral.width, integral.height, first_batch_paths as u32, u32::MAX),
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
        let band_pixels = (BAND_ROWS * integral.width) as usize;
        let bands = (0..).step_by(band_pixels).zip(self.film.chunks_mut(band_pixels)).zip(in_batch);
        let runs = Mutex::new(Runs {
            bands: bands.filter_map(|(band, is_in_batch)| is_in_batch.then_some(band)).collect(),
            samples: (batch.sample_count - self.schedule.complete_samples) as usize,
            paths_left: batch.paths as usize,
        });
        let next_run = || runs.lock().unwrap_or_else(PoisonError::into_inner).next();
        self.queues.resize_with(rayon::current_num_threads(), || None);
        let outcomes = self.queues.par_iter_mut().map(|queue| {
            let wavefront = self.plan.as_ref().map(|plan| Wavefront {
                scene,
                plan,
                queue: queue.get_or_insert_with(|| Queue::new(integral, plan)),
            });
            let mut worker = Worker {
                integral,
                camera: camera_rays(integral, scene.origin),
                single: PathTracer::of_integral(scene, integral),
                wavefront,
                overflows: Overflows::default(),
                failure: None,
            };
            while let Some((first, pixels)) = next_run() {
                worker.render_run(first as u32, pixels, batch.sample_count);
            }
            (worker.failure, worker.overflows)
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

/// Hands out a batch's pixels in runs that fill a wavefront. The last runs are shorter, so that the threads end together.
struct Runs<'a> {
    /// What is left of each band, with the number of its first pixel.
    bands: Vec<(usize, &'a mut [FilmPixel])>,
    /// For each pixel.
    samples: usize,
    paths_left: usize,
}

impl<'a> Iterator for Runs<'a> {
    type Item = (usize, &'a mut [FilmPixel]);

    fn next(&mut self) -> Option<Self::Item> {
        let (first, band) = self.bands.pop()?;
        let paths = (self.paths_left / (2 * rayon::current_num_threads())).clamp(SHORTEST_RUN_PATHS, WAVEFRONT_PATHS);
        let (run, rest) = band.split_at_mut((paths / self.samples).clamp(1, band.len()));
        self.paths_left -= run.len() * self.samples;
        self.bands.extend((!rest.is_empty()).then_some((first + run.len(), rest)));
        Some((first, run))
    }
}

/// One thread's part in a batch.
struct Worker<'a> {
    integral: &'a Integral,
    camera: CameraRays,
    single: PathTracer<'a>,
    wavefront: Option<Wavefront<'a>>,
    overflows: Overflows,
    failure: Option<FailedSample>,
}

impl Worker<'_> {
    /// Brings a run of pixels, which begins with the one at `first`, up to `sample_count`.
    fn render_run(&mut self, first: u32, film: &mut [FilmPixel], sample_count: u32) {
        let (integral, counts) = (self.integral, Vec::from_iter(film.iter().map(|pixel| pixel.count)));
        let mut all = (first..).zip(counts).flat_map(|(pixel, count)| {
            let (row, scramble) =
                (pixel / integral.width, PixelSampler::new(integral.sampler, integral.seed, pixel).scramble);
            (count..sample_count).map(move |it| SampleName {
                pixel,
                row,
                scramble,
                number: integral.first_sample.wrapping_add(it),
            })
        });
        let (mut wavefront, mut names) = (self.wavefront.take(), Vec::with_capacity(WAVEFRONT_PATHS));
        loop {
            names.clear();
            names.extend(all.by_ref().take(WAVEFRONT_PATHS));
            if names.is_empty() {
                break;
            }
            let queued = wavefront.as_mut().map(|it| it.trace(&names));
            for (slot, name) in names.iter().enumerate() {
                let pixel = &mut film[(name.pixel - first) as usize];
                // A pixel takes no sample after one that has failed.
                if pixel.count == name.number.wrapping_sub(integral.first_sample) {
                    let radiance = queued.map_or_else(|| self.trace_alone(name).0, |it| it[slot].map(Vec3A::from_vec4));
                    if !pixel.add_sample(radiance) {
                        self.add_failure(pixel, name);
                    }
                }
            }
        }
        self.wavefront = wavefront;
    }

    /// A sample's light, which is not finite if it fails, and how far its path came.
    fn trace_alone(&self, name: &SampleName) -> ([Vec3A; 3], SampleAddress) {
        let (&Integral { width, seed, depth, .. }, sample) = (self.integral, name.number);
        let (pixel @ UVec2 { x, y }, numbers) =
            (UVec2::new(name.pixel % width, name.row), pixel_sampler(key_of(seed), name.pixel));
        let mut path = self.single.start(&self.camera, pixel, numbers, sample);
        let radiance = self.single.finish(&mut path, depth).unwrap_or([Vec3::NAN; 3]);
        (radiance.map(Vec3A::from), SampleAddress { x, y, sample, depth: path.events })
    }

    /// A wavefront does not keep where a sample went wrong, so the sample is traced again, alone.
    #[cold]
    fn add_failure(&mut self, pixel: &mut FilmPixel, name: &SampleName) {
        let (_, address) = self.trace_alone(name);
        if let Some(fault) = self.single.take_fault() {
            self.failure = self.failure.into_iter().chain([FailedSample(address, fault)]).min();
        } else {
            pixel.add_overflow();
            self.overflows.add(1, Some(address));
        }
    }
}
