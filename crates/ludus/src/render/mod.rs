//! A render in progress, and what can be asked of it: images, AOVs, checkpoints and denoising.

mod aov;
mod cryptomatte;
mod denoising;
mod images;
pub mod memory;
mod motion;
mod rescue;
mod resuming;
mod saving;
mod seer;
pub mod sources;

use crate::engine::backend::Backend;
use crate::{
    Component, Error, ErrorCode, Image, Look, Note, PathStep, Progress, Renderer, Result, Scene, Settings, Statistics,
};
use ludus_scene::{Guide, Integral, Provenance};
use ludus_trace_cpu::path_log::log_path;
use rescue::Rescue;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// A render in progress. It works in batches of about a tenth of a second, and its image can be read between any two.
#[derive(Debug)]
pub struct Render {
    renderer: Renderer,
    backend: Backend,
    integral: Integral,
    provenance: Provenance,
    rescue: Rescue,
    /// Whether its samples come from a checkpoint that was made before a correction changed this scene's picture.
    is_outdated: bool,
    canceller: Canceller,
    /// Once [`Self::develop`] has ended the render, these are all that is left of its light.
    developed: Vec<(Component, Image)>,
    guides: Option<Arc<Vec<Guide>>>,
    look: Look,
    centers_aovs: bool,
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

impl Renderer {
    /// Renders a whole image, and blocks until it is done.
    pub fn render(&self, scene: &Scene, settings: &Settings) -> Result<Image> {
        self.start(scene, settings)?.finish()
    }

    /// Prepares a render, which takes no samples until it is advanced.
    pub fn start(&self, scene: &Scene, settings: &Settings) -> Result<Render> {
        Render::new(self, scene, settings)
    }
}

impl Render {
    fn new(renderer: &Renderer, scene: &Scene, settings: &Settings) -> Result<Self> {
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
            developed: Vec::new(),
            guides: None,
            look: settings.look.clone(),
            centers_aovs: settings.centers_aovs,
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
        self.check_is_undeveloped()?;
        if self.is_outdated && !self.progress().is_done() {
            return Err(outdated_error());
        }
        let outcome = self.backend.engine_mut().step(self.provenance.target, wait).and_then(|()| {
            let is_at_risk = wait && self.backend.engine().has_film_on_gpu() && !self.progress().is_done();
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
        let own = self.backend.engine().progress(self.provenance.target);
        self.rescue.progress_after_failure().map_or(own, |kept| Progress { total_paths: own.total_paths, ..kept })
    }

    /// With adaptive sampling, the share of the picture that is not yet known to be as clean as its settings' `noise`. Once the
    /// render is done, that part has taken the most samples.
    pub fn unconverged_share(&self) -> Option<f32> {
        self.backend.engine().schedule()?.unconverged_share()
    }

    /// Changes the number of samples to reach. Those already taken are kept, so the result is the same as if this
    /// had been the target from the start. A target below the samples already begun ends the render evenly there.
    pub fn set_samples(&mut self, samples: u32) {
        self.provenance.target = samples.clamp(1, u32::MAX - self.integral.first_sample);
    }

    /// Goes on with another scene or other settings. Unless only the samples or the look differ, the image starts over.
    ///
    /// If this fails, the render and its image stay as they were.
    pub fn update(&mut self, scene: &Scene, settings: &Settings) -> Result<()> {
        self.check_is_undeveloped()?;
        let integral = settings.integral(scene)?;
        if integral != self.integral || !self.backend.scene.0.is(&scene.0) || !self.backend.engine().serves(settings) {
            if !self.backend.restart(scene, settings, [&self.integral, &integral]) {
                self.backend = Backend::new(&self.renderer, scene, settings, Some(&self.backend))?;
            }
            let revision = self.provenance.revision + 1;
            self.provenance = Provenance { revision, ..self.backend.provenance(&integral) };
            (self.integral, self.rescue, self.is_outdated, self.guides) = (integral, Rescue::default(), false, None);
        }
        self.set_samples(settings.samples);
        (self.look, self.centers_aovs) = (settings.look.clone(), settings.centers_aovs);
        Ok(())
    }

    /// Changes how its images are shown on a screen. The samples are kept.
    pub fn set_look(&mut self, look: Look) -> Result<()> {
        look.check().map(|()| self.look = look)
    }

    /// Traces one sample of one pixel again on the CPU, and returns each step of its path. The pixel counts from the
    /// top left. A GPU takes the same path, up to rounding. It is the path that the sample takes with [`Guiding::Off`](crate::Guiding::Off).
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

    /// What it took to set the render up, and how much of it is guided.
    pub fn statistics(&self) -> Statistics {
        let compile_time = self.backend.statistics.compile_time + self.backend.engine().later_compile_time();
        let guided_paths = self.backend.engine().schedule().map_or(0, |it| it.guided_paths);
        Statistics { compile_time, guided_paths, ..self.backend.statistics }
    }

    /// What the renderer has left out of the scene, or approximated, so far.
    pub fn notes(&self) -> Vec<Note> {
        let own = [
            self.backend.engine().overflows().note(),
            self.rescue.note(),
            self.is_outdated.then(|| OUTDATED_NOTE.into()),
        ];
        self.backend.notes(&self.integral).into_iter().chain(own.into_iter().flatten().map(Note::new)).collect()
    }

    /// For a graph's render: the path and the GPU's time of each pass of a recent frame, if the device has timestamps.
    #[cfg(feature = "graph")]
    pub fn pass_times(&self) -> Vec<(String, std::time::Duration)> {
        self.backend.graph().map_or(Vec::new(), |graph| graph.pass_times())
    }

    /// For a raster render: what its stage holds, and what its last frame did.
    #[cfg(feature = "raster")]
    pub fn raster_report(&self) -> Option<(crate::StageReport, crate::FrameReport)> {
        self.backend.raster().map(|raster| raster.report())
    }
}

const OUTDATED_NOTE: &str =
    "Ludus has corrected this scene's picture since the checkpoint was made, and this image is from before that";

fn outdated_error() -> Error {
    let message = "no samples can be added to the checkpoint, since Ludus has corrected this scene's picture";
    Error::new(ErrorCode::InvalidSettings, message, "render the corrected picture with another checkpoint")
}
