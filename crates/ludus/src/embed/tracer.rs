use super::pace::Pace;
use super::{Context, Output, Viewport, wgpu};
use crate::{Camera, DenoiseQuality, Error, ErrorCode, Note, Progress, Result, Scene, Settings};
use ludus_accel::RayScene;
use ludus_gpu::{Gpu, is_hardware};
use ludus_raster::{Mapping, Presenter, Uploads};
use ludus_scene::{Fit, Integral, Projection};
use ludus_trace_cpu::guiding::{self, Tutor};
use ludus_trace_gpu::{GpuScene, GpuTracer, Kernel, LiveDenoiser, Picture};
use std::sync::Arc;
use web_time::{Duration, Instant};

/// A snapshot that is ready for the GPU path tracer. Like a [`Stage`](super::Stage), it never changes.
#[derive(Clone, Debug)]
pub struct TracedStage(Arc<Prepared>);

#[derive(Debug)]
struct Prepared {
    gpu: Gpu,
    rays: Arc<RayScene>,
    scene: GpuScene,
    kernel: Kernel,
    settings: Settings,
}

/// A path-traced picture that gains samples from frame to frame. It stays on the device.
#[derive(Debug)]
pub struct TracedView {
    gpu: Gpu,
    presenter: Presenter,
    uploads: Uploads,
    output: Output,
    /// What the host has asked for, in place of the pace.
    paths_per_frame: Option<u32>,
    pace: Pace,
    /// When the running batch was submitted, and for how long it has been seen to run.
    running: (Instant, Duration),
    samples: Option<u32>,
    denoiser: Option<LiveDenoiser>,
    pub(crate) film: Option<(TracedStage, GpuTracer, Picture)>,
}

impl Context {
    /// Builds and uploads a scene's BVH, and compiles its kernel. This may run on another thread.
    ///
    /// The size and the camera in `settings` are not used: each frame gives its own. The budgets do not apply.
    pub fn prepare_traced(&self, scene: &Scene, settings: &Settings) -> Result<TracedStage> {
        TracedStage::new(&self.0.gpu, scene, settings, None)
    }

    /// Makes a view that path-traces into texture views of one format.
    pub fn traced_view(&self, format: wgpu::TextureFormat) -> Result<TracedView> {
        let (gpu, presenter, uploads) = (self.0.gpu.clone(), Presenter::new(&self.0, format)?, Uploads::new(&self.0));
        let pace = Pace::new(if is_hardware(&gpu.info) { 1 << 21 } else { 1 << 16 });
        Ok(TracedView {
            gpu,
            presenter,
            uploads,
            output: Output::default(),
            paths_per_frame: None,
            pace,
            running: (Instant::now(), Duration::ZERO),
            samples: None,
            denoiser: None,
            film: None,
        })
    }
}

impl TracedStage {
    fn new(gpu: &Gpu, scene: &Scene, settings: &Settings, previous: Option<&Prepared>) -> Result<Self> {
        // A view's target keeps its alpha, so the environment shows there.
        let settings = &Settings { transparent: false, ..settings.clone() };
        let rays = RayScene::after(previous.map(|it| &*it.rays).or(settings.prepared.0.as_deref()), &scene.0)?;
        let scene = GpuScene::after(previous.map(|it| &it.scene), gpu, &rays, settings.traversal, true)?;
        let kernel = previous.map(|it| &it.kernel).filter(|kernel| kernel.fits(&scene, settings.estimator())).cloned();
        let kernel = kernel.map_or_else(|| Kernel::new(gpu, &scene, settings.estimator()), Ok)?;
        Ok(Self(Arc::new(Prepared { gpu: gpu.clone(), rays: rays.into(), scene, kernel, settings: settings.clone() })))
    }

    /// Prepares another scene, or other settings, with whatever of this stage still fits. This stage stays as it is.
    pub fn update(&self, scene: &Scene, settings: &Settings) -> Result<Self> {
        Self::new(&self.0.gpu, scene, settings, Some(&self.0))
    }

    /// With a camera that spans just what is visible.
    fn integral(&self, camera: &Camera, mapping: &Mapping, samples: u32) -> Result<Integral> {
        camera.0.check().map_err(|error| error.about("camera"))?;
        let [min, max] = mapping.window(&camera.0);
        let projection = match camera.0.projection {
            Projection::Perspective { .. } => Projection::Perspective { fov_radians: std::f32::consts::FRAC_PI_2 },
            Projection::Orthographic { .. } => Projection::Orthographic { half_extent: 1.0 },
        };
        let cropped = ludus_scene::Camera {
            projection,
            fit: Fit::Window { min, max },
            shift: glam::Vec2::ZERO,
            ..camera.0.clone()
        };
        Settings { samples, ..self.0.settings.clone() }.integral_for(cropped, mapping.render_size.into())
    }
}

impl TracedView {
    /// Submits the next samples, unless the last are still running, and records the picture so far into `encoder`.
    ///
    /// Another camera, stage or size starts the picture over, and only another size or stage allocates. Samples stop at
    /// the number in the stage's settings. After an error, nothing has been recorded.
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        viewport: Viewport,
        stage: &TracedStage,
        camera: &Camera,
    ) -> Result<Progress> {
        let Some(mapping) = viewport.mapping()? else { return Ok(Progress { samples: 0, paths: 0, total_paths: 0 }) };
        if stage.0.gpu.device != self.gpu.device {
            return Err(Error::new(
                ErrorCode::InvalidSettings,
                "the stage belongs to another device",
                "make both with one context",
            ));
        }
        self.presenter.check(target, &mapping)?;
        self.output.check()?;
        let samples = self.samples.unwrap_or(stage.0.settings.samples);
        let integral = stage.integral(camera, &mapping, samples)?;
        let serves = |(last, tracer, _): &(TracedStage, GpuTracer, _)| {
            Arc::ptr_eq(&last.0, &stage.0)
                && (tracer.integral().width, tracer.integral().height) == (integral.width, integral.height)
        };
        let (_, tracer, picture) = match &mut self.film {
            Some(film) if serves(film) => film,
            film => {
                let mut tracer = GpuTracer::new(&self.gpu, stage.0.scene.clone(), stage.0.kernel.clone(), &integral)?;
                tracer.set_noise(stage.0.settings.noise);
                let pace = guiding::Pace { is_fast: is_hardware(&self.gpu.info), is_live: true };
                tracer.set_tutor(Tutor::new(&stage.0.rays, &integral, stage.0.settings.guiding, pace)?)?;
                let picture = Picture::new(&self.gpu, &tracer)?;
                self.denoiser.iter_mut().for_each(LiveDenoiser::forget);
                film.insert((stage.clone(), tracer, picture))
            }
        };
        let (paths_before, (submitted, seen_running)) = (tracer.schedule().finished_paths, self.running);
        tracer.poll()?;
        if let paths @ 1.. = tracer.schedule().finished_paths - paths_before {
            self.pace.observe(paths, [seen_running, submitted.elapsed()]);
        }
        if *tracer.integral() != integral {
            tracer.restart(&integral);
            self.denoiser.iter_mut().for_each(LiveDenoiser::forget);
        }
        self.running =
            if tracer.is_running() { (submitted, submitted.elapsed()) } else { (Instant::now(), Duration::ZERO) };
        tracer.set_batch_paths(self.paths_per_frame.unwrap_or(self.pace.paths()));
        tracer.submit(samples);
        picture.refresh(encoder);
        let (progress, mut shown) = (Progress::of(tracer.schedule(), samples), &picture.view);
        if let Some(denoiser) = &mut self.denoiser {
            if denoiser.sight().is_none() {
                denoiser.restart(tracer.sight(), &integral);
            }
            denoiser.offer(encoder, shown, progress.samples, progress.is_done())?;
            shown = denoiser.clean().unwrap_or(shown);
        }
        self.presenter.sensor_from_scene = camera.0.sensor_from_scene;
        self.presenter.present((encoder, &mut self.uploads, None), shown, target, &mapping, &self.output);
        self.uploads.finish(encoder);
        Ok(progress)
    }

    /// Shows the picture through the built-in denoiser, or with `None` as it is. The samples are kept either way.
    ///
    /// The picture is filtered again whenever it has half as many samples more, and when it is done. While the camera moves,
    /// the noisy one shows. The first call compiles the denoiser.
    pub fn set_denoising(&mut self, quality: Option<DenoiseQuality>) -> Result<()> {
        match (quality, &mut self.denoiser) {
            (Some(quality), Some(denoiser)) if denoiser.quality == quality => {}
            (Some(quality), Some(denoiser)) => {
                denoiser.quality = quality;
                denoiser.forget();
            }
            (quality, denoiser) => *denoiser = quality.map(|it| LiveDenoiser::new(&self.gpu, it)).transpose()?,
        }
        Ok(())
    }

    /// What the picture so far leaves out: samples that are not finite count as black.
    pub fn notes(&self) -> Vec<Note> {
        self.film.iter().filter_map(|(_, tracer, _)| tracer.overflows.note()).map(Note::new).collect()
    }

    /// As [`View::set_look`](super::View::set_look). It keeps the samples.
    pub fn set_look(&mut self, look: &crate::Look) -> Result<()> {
        self.presenter.table = super::look::table_of(&self.presenter.context, look)?;
        super::look::apply(look, &mut self.output);
        Ok(())
    }

    /// The exposure, the tone curve and FXAA. Changing them keeps the samples.
    pub fn output(&mut self) -> &mut Output {
        &mut self.output
    }

    /// About how many paths a frame adds. By default, that is what the GPU is measured to trace in 40 ms, up to two
    /// million, or 65,536 on a software adapter. With fewer paths than pixels, each frame takes some of the rows.
    pub fn set_paths_per_frame(&mut self, paths: u32) {
        self.paths_per_frame = Some(paths);
    }

    /// Stops at this many samples, in place of the number in the stage's settings. The samples so far are kept, even
    /// if there are more of them.
    pub fn set_samples(&mut self, samples: u32) {
        self.samples = Some(samples);
    }
}
