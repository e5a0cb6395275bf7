use crate::backend::Backend;
use crate::checkpoint::{OUTDATED_NOTE, outdated_error};
use crate::memory::IMAGE_BYTES;
use crate::rescue::Rescue;
use crate::{Component, Error, ErrorCode, Image, Note, PathStep, Renderer, Result, Scene, Settings};

use ludus_scene::{Integral, Provenance, RgbImage};
use ludus_trace_cpu::path_log::log_path;
use ludus_trace_cpu::schedule::Schedule;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// A render in progress. It works in batches of about a tenth of a second, and its image can be read between any two.
#[derive(Debug)]
pub struct Render {
    pub(crate) renderer: Renderer,
    pub(crate) backend: Backend,
    pub(crate) integral: Integral,
    pub(crate) provenance: Provenance,
    pub(crate) rescue: Rescue,
    /// Whether its samples are a checkpoint's of an earlier edition.
    pub(crate) is_outdated: bool,
    canceller: Canceller,
}

/// How far a render has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The samples that every pixel has.
    pub samples: u32,
    /// The paths that have been traced.
    pub paths: u64,
    /// The paths in the finished image.
    pub total_paths: u64,
}

impl Progress {
    pub(crate) fn of(schedule: &Schedule, integral: &Integral, target: u32) -> Self {
        let total_paths = integral.pixel_count() * u64::from(target.max(schedule.begun_samples()));
        Self { samples: schedule.complete_samples, paths: schedule.finished_paths, total_paths }
    }

    #[cfg(feature = "raster")]
    pub(crate) fn of_frames(mean: &ludus_raster::FrameMean, target: u32) -> Self {
        let [paths, total_paths] = [mean.count, target.max(mean.count)]
            .map(|it| u64::from(it) * u64::from(mean.size[0]) * u64::from(mean.size[1]));
        Self { samples: mean.count, paths, total_paths }
    }

    /// Whether every pixel has all of its samples.
    pub fn is_done(&self) -> bool {
        self.paths >= self.total_paths
    }
}

/// What it took to set a render up.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Statistics {
    /// Building the hierarchy and the light catalog, and uploading the scene.
    pub prepare_time: Duration,
    /// Compiling the GPU's kernels.
    pub compile_time: Duration,
    /// The triangles in memory. A mesh that instances share counts once.
    pub stored_triangles: u64,
    /// The GPU's copy of the hierarchy, triangles, vertices, instances, materials and lights.
    pub gpu_geometry_bytes: u64,
    /// The GPU's copy of the textures.
    pub gpu_texture_bytes: u64,
}

/// Stops a render from any thread.
#[derive(Clone, Debug, Default)]
pub struct Canceller(Arc<AtomicBool>);

impl Canceller {
    /// Makes the render's next step fail with [`ErrorCode::Cancelled`]. Its samples stay, and it may be advanced again.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Render {
    pub(crate) fn new(renderer: &Renderer, scene: &Scene, settings: &Settings) -> Result<Self> {
        let integral = settings.integral(scene)?;
        let backend = Backend::new(renderer, scene, settings, None)?;
        let provenance = Provenance { target: settings.samples, ..backend.provenance(&integral) };
        let mut render = Self {
            renderer: renderer.clone(),
            backend,
            integral,
            provenance,
            rescue: Rescue::default(),
            is_outdated: false,
            canceller: Canceller::default(),
        };
        render.check_plans(Default::default()).map(|()| render)
    }

    /// Renders one batch, and blocks until it is done.
    ///
    /// A sample that is not finite counts as black, and [`Self::notes`] says so. After an error, the image keeps the
    /// samples so far.
    pub fn advance(&mut self) -> Result<Progress> {
        self.step(true)
    }

    /// Keeps a GPU busy without waiting for it: call this once a frame. On the CPU, it renders one batch.
    pub fn poll(&mut self) -> Result<Progress> {
        self.step(false)
    }

    fn step(&mut self, wait: bool) -> Result<Progress> {
        if self.canceller.0.swap(false, Ordering::Relaxed) {
            return Err(Error::new(ErrorCode::Cancelled, "the render was cancelled", "advance it again to go on"));
        }
        if self.is_outdated && !self.progress().is_done() {
            return Err(outdated_error());
        }
        let outcome = self.backend.step(self.provenance.target, wait).and_then(|()| {
            let is_at_risk = wait && self.backend.traces_on_gpu() && !self.progress().is_done();
            (is_at_risk && self.rescue.is_due()).then(|| self.copy_film()).transpose()
        });
        self.rescue.has_device_failed = self.renderer.has_failed();
        outcome.map(|_| self.progress())
    }

    /// Whether the GPU has been lost, or has run out of memory. Then [`Self::image`] and [`Self::checkpoint`] have the
    /// samples of the last copy, which [`Self::advance`] makes about every ten seconds. To go on, open a new
    /// [`Renderer`], and [resume](Self::resume) a render of it.
    pub fn has_device_failed(&self) -> bool {
        self.rescue.has_device_failed
    }

    /// Renders every remaining sample, and returns the image.
    pub fn finish(&mut self) -> Result<Image> {
        while !self.advance()?.is_done() {}
        self.image()
    }

    /// How far the render has come.
    pub fn progress(&self) -> Progress {
        let own = self.backend.progress(&self.integral, self.provenance.target);
        self.rescue.progress_after_failure().map_or(own, |kept| Progress { total_paths: own.total_paths, ..kept })
    }

    /// Changes the number of samples to reach. Those already taken are kept, so the result is the same as if this
    /// had been the target from the start. A target below the samples already begun ends the render evenly there.
    pub fn set_samples(&mut self, samples: u32) {
        self.provenance.target = samples.clamp(1, u32::MAX - self.integral.first_sample);
    }

    /// Goes on with another scene or other settings. Unless only the number of samples differs, the image starts over.
    ///
    /// If this fails, the render and its image stay as they were.
    pub fn update(&mut self, scene: &Scene, settings: &Settings) -> Result<()> {
        let integral = settings.integral(scene)?;
        if integral != self.integral || !self.backend.scene.0.is(&scene.0) || !self.backend.serves(settings) {
            if !self.backend.restart(scene, settings, [&self.integral, &integral]) {
                self.backend = Backend::new(&self.renderer, scene, settings, Some(&self.backend))?;
            }
            let revision = self.provenance.revision + 1;
            self.provenance = Provenance { revision, ..self.backend.provenance(&integral) };
            (self.integral, self.rescue, self.is_outdated) = (integral, Rescue::default(), false);
        }
        self.set_samples(settings.samples);
        Ok(())
    }

    /// The mean of the samples so far. On a GPU, this waits for the batch that is running.
    pub fn image(&self) -> Result<Image> {
        self.component(Component::Total)
    }

    /// One share of the light in [`Self::image`].
    pub fn component(&self, component: Component) -> Result<Image> {
        self.check_memory("the image", IMAGE_BYTES)?;
        let (mut pixels, counts): (Vec<_>, _) = match self.rescue.after_failure() {
            Some(kept) => kept.pixels().map(|it| (it.mean(component).to_vec3(), it.count)).unzip(),
            None => self.backend.read(component)?,
        };
        let (least, most) =
            counts.iter().fold((u32::MAX, 0), |(least, most), &count| (least.min(count), most.max(count)));
        let (([width, height], view), first_sample) =
            (self.backend.shape(&self.integral, &pixels), self.integral.first_sample);
        // The first edition had no sensor.
        if view.is_light() && !self.is_outdated {
            self.integral.camera.sense(&mut pixels);
        }
        let provenance = Provenance {
            target: self.provenance.target.max(most),
            ranges: Vec::from_iter((least > 0).then_some(first_sample..first_sample + least)),
            // A share of the light is another integral than all of it.
            integral_digest: self.provenance.integral_digest ^ component as u128,
            ..self.provenance.clone()
        };
        let mut image = Image::new(RgbImage { width, height, pixels }, Some((counts, provenance)), view);
        image.is_in_studio = self.backend.scene.0.is_in_studio;
        Ok(image)
    }

    /// Traces one sample of one pixel again on the CPU, and returns each step of its path. The pixel counts from the
    /// top left. A GPU takes the same path, up to rounding.
    pub fn log_path(&self, [x, y]: [u32; 2], sample: u32) -> Result<Vec<PathStep>> {
        let Integral { width, height, .. } = self.integral;
        if x >= width || y >= height {
            let message = format!("pixel ({x}, {y}) lies outside the image of {width} x {height}");
            return Err(Error::new(ErrorCode::InvalidSettings, message, "pixels count from 0, from the top left"));
        }
        ludus_trace_cpu::custom::check_twins(&self.backend.scene.0)?;
        Ok(log_path(self.backend.rays()?, &self.integral, [x, y].into(), sample))
    }

    /// A handle that stops this render.
    pub fn canceller(&self) -> Canceller {
        self.canceller.clone()
    }

    /// What it took to set the render up.
    pub fn statistics(&self) -> Statistics {
        self.backend.statistics
    }

    /// What the renderer has left out of the scene, or approximated, so far.
    pub fn notes(&self) -> Vec<Note> {
        let own = [self.backend.overflows().note(), self.rescue.note(), self.is_outdated.then(|| OUTDATED_NOTE.into())];
        self.backend.notes(&self.integral).into_iter().chain(own.into_iter().flatten().map(Note::new)).collect()
    }

    /// For a graph's render: the path and the GPU's time of each pass of a recent frame, if the device has timestamps.
    #[cfg(feature = "graph")]
    pub fn pass_times(&self) -> Vec<(String, Duration)> {
        self.backend.graph().map_or(Vec::new(), |graph| graph.capture.runner.pass_times())
    }

    /// For a raster render: what its stage holds, and what its last frame did.
    #[cfg(feature = "raster")]
    pub fn raster_report(&self) -> Option<(crate::StageReport, crate::FrameReport)> {
        self.backend.frames().map(|frames| (frames.stage.report(), frames.view.report()))
    }
}
