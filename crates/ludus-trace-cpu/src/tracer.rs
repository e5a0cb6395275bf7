//! Renders an image on every core. Each pixel is summed in order by one thread, so any number gives the same bits.

use crate::film::{FailedSample, Overflows, SampleAddress};
use crate::film_planes::{Film, FilmShape, Span};
use crate::guiding::Tutor;
use crate::regions::Regions;
use crate::schedule::Schedule;
use crate::single_path::PathTracer;
use crate::wavefront::{Plan, Queue, WAVEFRONT_PATHS, Wavefront, sample_names};
use glam::{Vec3, Vec3A, Vec4};
use ludus_accel::RayScene;
use ludus_accel::pack::camera::camera_rays;
use ludus_accel::traversal::check_on_cpu;
use ludus_accel::traversal::stream::tree_for_streams;
use ludus_core::{Result, memory};
use ludus_lanes::InstructionSet;
use ludus_scene::{Component, Integral, Matte};
use ludus_shading::{CameraRays, SampleName};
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
    /// It is allocated for the first batch, since a checkpoint's may take its place. Checkpoints share it, and it is
    /// copied only if one is still held at the next batch.
    film: Option<Arc<Film>>,
    schedule: Schedule,
    pub overflows: Overflows,
    tutor: Option<Tutor>,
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
        memory::check("the film", film_bytes(integral))?;
        let first_batch_paths = WAVEFRONT_PATHS * rayon::current_num_threads();
        Ok(Self {
            plan: instructions.map(|it| Plan::new(&scene, integral, it)),
            queues: Vec::new(),
            tutor: None,
            scene,
            integral: integral.clone(),
            film: None,
            schedule: Schedule::new([integral.width, integral.height], first_batch_paths as u32),
            overflows: Overflows::default(),
        })
    }

    pub fn schedule(&self) -> &Schedule {
        &self.schedule
    }

    /// See [`Schedule::set_noise`]. It must have no samples yet.
    pub fn set_noise(&mut self, noise: Option<f32>) {
        self.schedule.set_noise(noise);
    }

    /// It must have no samples yet.
    pub fn set_tutor(&mut self, tutor: Option<Tutor>) {
        self.tutor = tutor;
    }

    /// Renders one batch towards `target` samples a pixel. After an error, every other sample so far is kept.
    pub fn advance(&mut self, target: u32) -> Result<()> {
        self.render_batch(target)?;
        if let Some(film) = self.film.as_ref().filter(|_| self.schedule.needs_judging()) {
            self.schedule.judge(&film.means(Component::Total), film.mattes().as_deref());
        }
        Ok(())
    }

    fn render_batch(&mut self, target: u32) -> Result<()> {
        let (first_sample, mut target, mut guide) = (self.integral.first_sample, target, None);
        if let Some(tutor) = self.tutor.as_mut().filter(|_| self.schedule.next_batch(target).is_some()) {
            let term = tutor.learn(first_sample + self.schedule.complete_samples);
            (guide, target) = (term.0, target.min(term.1 - first_sample));
        }
        let Some(batch) = self.schedule.next_batch(target) else { return Ok(()) };
        let film = match &mut self.film {
            Some(film) => film,
            none => none.insert(Film::new("the film", FilmShape::of(&self.integral))?.into()),
        };
        if Arc::strong_count(film) > 1 {
            memory::check("a copy of the film", film_bytes(&self.integral))?;
        }
        self.schedule.guided_paths += guide.as_ref().map_or(0, |_| batch.paths);
        let (film, start) = (Arc::make_mut(film), Instant::now());
        let (scene, integral) = (&*self.scene, &self.integral);
        let layers = integral.rules.passes.layers();
        let runs = Mutex::new(Runs {
            spans: spans_of(film.whole(), layers, self.schedule.regions, &self.schedule.group()[batch.places.clone()]),
            samples: (batch.sample_count - self.schedule.complete_samples) as usize,
            paths_left: batch.paths as usize,
            layers,
        });
        let next_run = || runs.lock().unwrap_or_else(PoisonError::into_inner).next();
        self.queues.resize_with(rayon::current_num_threads(), || None);
        let outcomes = self.queues.par_iter_mut().map(|queue| {
            let wavefront = self.plan.as_ref().map(|plan| {
                let queue = queue.get_or_insert_with(|| Queue::new(integral, plan));
                queue.set_guide(guide.as_ref());
                Wavefront { scene, plan, queue }
            });
            let mut worker = Worker {
                integral,
                camera: camera_rays(integral, scene.origin),
                single: PathTracer::of_integral(scene, integral),
                wavefront,
                overflows: Overflows::default(),
                failure: None,
            };
            while let Some(run) = next_run() {
                worker.render_run(run, batch.sample_count);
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

    /// The memory that the first batch will allocate.
    pub fn unallocated_bytes(&self) -> u64 {
        if self.film.is_some() { 0 } else { film_bytes(&self.integral) }
    }

    pub fn film(&self) -> Result<Arc<Film>> {
        let empty = || Film::new("a checkpoint", FilmShape::of(&self.integral));
        self.film.clone().map_or_else(|| empty().map(Arc::new), Ok)
    }

    /// Gives up the film, unless a checkpoint shares it. The tracer must then neither advance nor be read.
    pub fn take_film(&mut self) -> Option<Film> {
        self.film.take_if(|film| Arc::strong_count(film) == 1).and_then(Arc::into_inner)
    }

    /// `film` is of this integral.
    pub fn resume(&mut self, film: &Arc<Film>, schedule_words: &[u32]) -> Result<()> {
        self.schedule.resume(&film.counts(), schedule_words)?;
        (self.film, self.overflows) = (Some(film.clone()), film.overflows());
        Ok(())
    }

    /// Each pixel's mean and sample count.
    pub fn read(&self, component: Component) -> (Vec<Vec3>, Vec<u32>) {
        let length = self.integral.pixel_count() as usize;
        match &self.film {
            Some(film) => (film.means(component), film.counts().to_vec()),
            None => (vec![Vec3::ZERO; length], vec![0; length]),
        }
    }

    /// Each pixel's matte, if the picture has alpha.
    pub fn read_mattes(&self) -> Option<Vec<Matte>> {
        let blank = || vec![Matte::default(); self.integral.pixel_count() as usize];
        self.film.as_ref().map_or_else(|| self.integral.rules.has_alpha.then(blank), |film| film.mattes())
    }

    /// Starts over with another integral, which must have the same size, estimator and traversal. The queues and the pace
    /// of the batches are kept.
    pub fn restart(&mut self, integral: &Integral) {
        self.plan.iter_mut().for_each(|plan| plan.camera = camera_rays(integral, self.scene.origin));
        self.queues.iter_mut().flatten().for_each(|queue| queue.aim(integral, self.scene.origin));
        self.schedule.restart();
        self.tutor.iter_mut().for_each(|tutor| tutor.restart(integral));
        (self.integral, self.film, self.overflows) = (integral.clone(), None, Overflows::default());
    }
}

pub fn film_bytes(integral: &Integral) -> u64 {
    FilmShape::of(integral).bytes()
}

/// The film's pixels in some regions, which come band by band. Pixels that follow each other share a span.
fn spans_of<'a>(whole: Span<'a>, layers: usize, regions: Regions, chosen: &[u32]) -> Vec<Span<'a>> {
    let mut ranges = Vec::new();
    for neighbors in chosen.chunk_by(|a, b| a + 1 == *b && !b.is_multiple_of(regions.across())) {
        let ([left, rows], [right, _]) =
            (regions.bounds(neighbors[0] as usize), regions.bounds(neighbors[neighbors.len() - 1] as usize));
        ranges.extend(rows.map(|y| [left.start, right.end].map(|x| (y * regions.size[0] + x) as usize * layers)));
    }
    ranges.sort_unstable();
    ranges.dedup_by(|next, last| (last[1] == next[0]).then(|| last[1] = next[1]).is_some());
    let (mut spans, mut rest) = (Vec::with_capacity(ranges.len()), whole);
    for [start, end] in ranges.into_iter().rev() {
        let (before, span) = rest.split_at(end).0.split_at(start);
        spans.push(span);
        rest = before;
    }
    spans
}

/// Hands out a batch's pixels in runs that fill a wavefront. The last runs are shorter, so that the threads end together.
struct Runs<'a> {
    /// What is left, from the film's end to its start.
    spans: Vec<Span<'a>>,
    /// For each pixel.
    samples: usize,
    paths_left: usize,
    layers: usize,
}

impl<'a> Iterator for Runs<'a> {
    type Item = Vec<Span<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        let paths = (self.paths_left / (2 * rayon::current_num_threads())).clamp(SHORTEST_RUN_PATHS, WAVEFRONT_PATHS);
        let (mut run, mut room) = (Vec::new(), (paths / self.samples).max(1));
        while let Some(span) = self.spans.pop_if(|_| room > 0) {
            let length = room.min(span.len() / self.layers);
            let (taken, rest) = span.split_at(length * self.layers);
            (room, self.paths_left) = (room - length, self.paths_left - length * self.samples);
            self.spans.extend((rest.len() > 0).then_some(rest));
            run.push(taken);
        }
        (!run.is_empty()).then_some(run)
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
    /// Brings a run of pixels up to `sample_count`.
    fn render_run(&mut self, mut spans: Vec<Span>, sample_count: u32) {
        let (integral, layers) = (self.integral, self.integral.rules.passes.layers());
        let counts = Vec::from_iter(
            spans.iter().flat_map(|it| ((it.first / layers) as u32..).zip(it.counts().iter().copied().step_by(layers))),
        );
        let mut all = counts.into_iter().flat_map(|(pixel, count)| sample_names(integral, pixel, count..sample_count));
        let (mut wavefront, mut names) = (self.wavefront.take(), Vec::with_capacity(WAVEFRONT_PATHS));
        // The light passes of the samples that a pixel has taken.
        let mut passes = Vec::<[Vec4; 3]>::new();
        loop {
            names.clear();
            names.extend(all.by_ref().take(WAVEFRONT_PATHS));
            if names.is_empty() {
                break;
            }
            let queued = wavefront.as_mut().map(|it| it.trace(&names));
            let mut slot = 0;
            for of_pixel in names.chunk_by(|a, b| a.pixel == b.pixel) {
                let entry = of_pixel[0].pixel as usize * layers;
                let place = spans.partition_point(|it| it.first <= entry) - 1;
                let (entry, run) = (entry - spans[place].first, &mut spans[place]);
                run.update(entry, |pixel| {
                    for (slot, name) in (slot..).zip(of_pixel) {
                        // A pixel takes no sample after one that has failed.
                        if pixel.count == name.number.wrapping_sub(integral.first_sample) {
                            let (radiance, matte) = match &queued {
                                Some(it) => (
                                    it.sums[slot].map(Vec3A::from_vec4),
                                    it.mattes.get(slot).copied().unwrap_or_default(),
                                ),
                                None => self.trace_alone(name).0,
                            };
                            if pixel.add_sample(radiance, matte) {
                                if layers > 1 {
                                    match &queued {
                                        Some(it) => {
                                            passes.extend_from_slice(&it.passes[slot * (layers - 1)..][..layers - 1])
                                        }
                                        None => passes.extend(self.single.passes()),
                                    }
                                }
                            } else if self.record_failure(name) {
                                pixel.add_overflow();
                                passes.resize(passes.len() + layers - 1, [Vec4::ZERO; 3]);
                            }
                        }
                    }
                });
                for layer in 1..layers {
                    let sums = passes.iter().skip(layer - 1).step_by(layers - 1);
                    run.update(entry + layer, |pixel| {
                        sums.for_each(|it| _ = pixel.add_sample(it.map(Vec3A::from_vec4), Vec4::ZERO))
                    });
                }
                passes.clear();
                slot += of_pixel.len();
            }
        }
        self.wavefront = wavefront;
    }

    /// A sample's light, which is not finite if it fails, with its matte; and how far its path came.
    fn trace_alone(&self, name: &SampleName) -> (([Vec3A; 3], Vec4), SampleAddress) {
        let (&Integral { width, depth, .. }, sample) = (self.integral, name.number);
        let (x, y) = (name.pixel % width, name.row);
        let mut path = self.single.start_named(&self.camera, self.integral, name);
        let radiance = self.single.finish(&mut path, depth).unwrap_or([Vec3::NAN; 3]);
        ((radiance.map(Vec3A::from), path.matte), SampleAddress { x, y, sample, depth: path.events })
    }

    /// Records a sample that is not finite, and returns whether it overflowed, or else had a fault. A wavefront does not
    /// keep where a sample went wrong, so the sample is traced again, alone.
    #[cold]
    fn record_failure(&mut self, name: &SampleName) -> bool {
        let (_, address) = self.trace_alone(name);
        let fault = self.single.take_fault();
        match fault {
            Some(fault) => self.failure = self.failure.into_iter().chain([FailedSample(address, fault)]).min(),
            None => self.overflows.add(1, Some(address)),
        }
        fault.is_none()
    }
}
