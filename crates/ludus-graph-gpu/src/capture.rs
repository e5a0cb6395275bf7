//! Running a graph with no host: the mean of its frames, or the last of them where it resolves its own estimate.
//!
//! A mean that the host takes needs every frame read back. A resolved picture stays on the device, so its frames are
//! submitted in batches of about a tenth of a second, and it is read only when asked for.

use crate::host::coverage::Coverage;
use crate::host::frame::Frame;
use crate::host::sampling::Sampling;
use crate::host::{GraphSettings, Host, coverage};
use crate::pass::denoising;
use crate::pass::ray::status::{RayPaths, WATCHED_SAMPLES};
use crate::resources::preparers::Preparers;
use crate::runner::Runner;
use glam::{Vec3, Vec4};
use ludus_core::{Error, ErrorCode, Result};
use ludus_gpu::{Readback, Texels, TextureReadback};
use ludus_graph::document::Format;
use ludus_graph::link::PictureRequest;
use ludus_graph::link::step::{Action, Linked, Picture};
use ludus_graph::package::Package;
use ludus_raster::{Context, FrameMean, Jitter, Stage, Viewport};
use ludus_scene::{Camera, Integral, RgbImage, Scene};
use std::sync::Arc;
use web_time::Instant;

const FRAMES_A_SECOND: f32 = 60.0;
const BATCH_SECONDS: f64 = 0.1;
const MAX_BATCH_FRAMES: u32 = 256;

#[derive(Debug)]
struct Running {
    frames: u32,
    started: Instant,
    picture: Option<TextureReadback>,
    /// This readback also tells when the batch has ended.
    marker: Readback,
    statuses: Vec<(usize, Readback)>,
}

#[derive(Debug)]
pub struct Capture {
    /// If no pass draws meshes, this is the stage of an empty scene.
    pub stage: Stage,
    pub runner: Runner,
    pub picture: Picture,
    pub mean: FrameMean,
    pub host: Host,
    scene: Scene,
    integral: Integral,
    cameras: Vec<Camera>,
    /// The main camera of each frame that comes before the warm-up.
    approach: Vec<Camera>,
    /// The frames drawn so far, including those that are left out of the mean.
    drawn: u32,
    batch_frames: u32,
    running: Option<Running>,
}

/// After the first, a camera node looks through the scene's camera of its own name, if there is one.
fn cameras(linked: &Linked, scene: &Scene, integral: &Integral) -> Vec<Camera> {
    let named = |id: &str| scene.cameras.values().find(|camera| id.rsplit('/').next() == Some(&camera.name));
    let further = linked.plan.cameras.iter().skip(1).map(|camera| named(&camera.id).unwrap_or(&integral.camera));
    [&integral.camera].into_iter().chain(further).cloned().collect()
}

impl Capture {
    /// `watched` is a pixel whose rays are recorded, for [`Self::ray_paths`].
    pub fn new(
        context: &Arc<Context>,
        scene: &Scene,
        (package, preparers): (&Arc<Package>, &Preparers),
        (request, settings): (PictureRequest, GraphSettings),
        integral: &Integral,
        watched: Option<[u32; 2]>,
    ) -> Result<Self> {
        let (mut linked, picture) = package.link_picture(request)?;
        if watched.is_none() {
            linked.drop_rays_not_feeding(picture.resource);
        }
        let draws_meshes =
            linked.steps.iter().any(|step| matches!(step.action, Action::Meshes { .. } | Action::Lit { .. }));
        let (stage, mut host) = (
            Stage::new(context, &if draws_meshes { scene.clone() } else { Scene::default() }, None)?,
            Host::new(context, settings)?,
        );
        let Integral { seed, first_sample, filter, depth, .. } = *integral;
        let warm_up = linked.steps.iter().filter_map(|step| Some(step.ray()?.warm_up)).max();
        host.sampling = Sampling { seed, first_sample, filter, depth, warm_up: warm_up.or(Some(0)), watched };
        coverage::check(&linked, &stage, &host)?;
        let cameras = cameras(&linked, scene, integral);
        let mean =
            FrameMean::new(linked.plan.resources[picture.resource].size.resolve([integral.width, integral.height]));
        let runner = Runner::new(
            context,
            (package.clone(), linked, preparers.clone()),
            (&host.sampling, Some(scene), None),
            || false,
        )?;
        Ok(Self {
            stage,
            runner,
            picture,
            mean,
            host,
            scene: scene.clone(),
            integral: integral.clone(),
            cameras,
            approach: Vec::new(),
            drawn: 0,
            batch_frames: 1,
            running: None,
        })
    }

    /// Leaves out more frames, for the history that they make: one for each camera of `approach`, and then at least
    /// `warm_up` with its own. Call it before the first frame.
    pub fn lead_in(&mut self, approach: Vec<Camera>, warm_up: u32) {
        (self.approach, self.host.sampling.warm_up) = (approach, self.host.sampling.warm_up.max(Some(warm_up)));
    }

    fn left_out(&self) -> u32 {
        self.host.sampling.warm_up.unwrap_or(0).saturating_add(self.approach.len() as u32)
    }

    /// Starts over with another view of the same size, or other numbers, and compiles nothing.
    pub fn restart(&mut self, integral: &Integral) {
        let Integral { seed, first_sample, filter, depth, .. } = *integral;
        self.host.sampling = Sampling { seed, first_sample, filter, depth, ..self.host.sampling };
        (self.cameras, self.integral, self.runner.resources) =
            (cameras(&self.runner.linked, &self.scene, integral), integral.clone(), None);
        (self.mean, self.drawn, self.running) = (FrameMean::new(self.mean.size), 0, None);
    }

    pub fn format(&self) -> Format {
        self.runner.linked.plan.resources[self.picture.resource].format
    }

    /// Whether its pixels are ids or depths, which no filter may blend.
    pub fn is_exact(&self) -> bool {
        self.format().is_integer() || self.format() == Format::Depth32Float
    }

    fn takes_last(&self) -> bool {
        self.picture.is_resolved || self.is_exact()
    }

    /// Starts the next frames towards `target`, unless some are running.
    pub fn submit(&mut self, target: u32) -> Result<()> {
        let Some(mapping) = Viewport::new(self.integral.width, self.integral.height).mapping()? else { return Ok(()) };
        if self.running.is_some() || self.mean.count >= target {
            return Ok(());
        }
        let (gpu, started) = (self.stage.context.gpu.clone(), Instant::now());
        let is_batched = self.takes_last() && self.runner.lit_views().next().is_none();
        let frames =
            if is_batched { self.batch_frames.min(target.saturating_add(self.left_out()) - self.drawn) } else { 1 };
        // If nothing accumulates the frames, jitter would only shift the last one.
        let has_memory = self.runner.traced.is_some()
            || self.runner.package.plan.resources.iter().any(|it| it.history || it.persistent);
        let (is_still, wanted) = (
            self.is_exact() || (self.picture.is_resolved && !has_memory),
            Vec::from_iter((!self.takes_last()).then_some(self.picture.resource)),
        );
        let (mut encoder, mut picture) = (gpu.device.create_command_encoder(&Default::default()), None);
        for place in self.drawn..self.drawn + frames {
            let (number, approaching) =
                (self.integral.first_sample.wrapping_add(place), self.approach.get(place as usize));
            // Two of its cameras may be equal, and none of their frames may stay in the mean.
            self.runner.progress.must_restart |= place as usize <= self.approach.len();
            let (jitter, camera) = (
                if is_still { Jitter::default() } else { Jitter::of_frame(&self.integral, number) },
                |index: usize| approaching.filter(|_| index == 0).unwrap_or(&self.cameras[index]),
            );
            let frame = Frame {
                stage: &self.stage,
                scene: &self.scene,
                cameras: (self.cameras.len(), &camera),
                mapping,
                jitter,
                number,
                seconds: number as f32 / FRAMES_A_SECOND,
            };
            self.runner.plan(&mut self.host, &frame)?;
            picture = self.runner.record(&mut encoder, &mut self.host, &frame, &wanted).pop();
        }
        let (statuses, marker) = (
            self.runner.read_statuses(&gpu, &mut encoder),
            Readback::filled_by(&gpu, &mut encoder, 4, |encoder, it| encoder.clear_buffer(it, 0, None)),
        );
        self.host.uploads.finish(&encoder);
        gpu.queue.submit([encoder.finish()]);
        let lacks_shadows = self.runner.lit_views().any(|view| view.report().shadow_faces_pending > 0);
        // No history may remember a frame that lacked shadows.
        self.runner.resources.take_if(|_| lacks_shadows);
        self.running =
            Some(Running { frames: if lacks_shadows { 0 } else { frames }, started, picture, marker, statuses });
        gpu.check()
    }

    /// Takes in the running frames if they have ended. Never blocks.
    pub fn poll(&mut self) -> Result<()> {
        self.stage.context.gpu.poll()?;
        let has_ended = |it: &mut Running| {
            it.marker.is_ready()
                && it.statuses.iter().all(|(_, it)| it.is_ready())
                && it.picture.as_ref().is_none_or(TextureReadback::is_ready)
        };
        let Some(Running { frames, started, picture, statuses, .. }) = self.running.take_if(has_ended) else {
            return Ok(());
        };
        let failures = self.runner.failures(statuses)?;
        if let Some(first) = failures.first().filter(|_| self.host.sampling.watched.is_none()) {
            // A pass that fails leaves the next one without its records, so that failure need not be reported too.
            let causes = failures.iter().filter(|it| it.pass == first.pass || !it.lacks_record());
            let (message, [x, y]) = (Vec::from_iter(causes.map(ToString::to_string)).join("\n"), first.example);
            let step =
                self.runner.linked.steps.iter().find(|step| step.name == first.pass).expect("a failure is a step's");
            if self.takes_last() {
                // The device's picture holds these frames all the same.
                self.drawn += frames;
                self.mean.count = self.drawn.saturating_sub(self.left_out());
            }
            return Err(step.error(
                ErrorCode::RenderGraphFailedPixels,
                message,
                &format!("--debug-pixel {x},{y} prints that pixel's rays"),
            ));
        }
        if self.runner.is_timed(&self.stage.context.gpu) {
            self.runner.frame_time.observe(started.elapsed() / frames.max(1));
        }
        let wanted = BATCH_SECONDS * f64::from(frames) / started.elapsed().as_secs_f64().max(1e-6);
        (self.batch_frames, self.drawn) =
            ((wanted as u32).clamp(1, (8 * self.batch_frames).min(MAX_BATCH_FRAMES)), self.drawn + frames);
        let collected = self.drawn.saturating_sub(self.left_out());
        match picture.filter(|_| collected > self.mean.count) {
            Some(picture) => {
                let frame = self.pixels(&picture.read()?);
                self.mean.check(&frame).map_err(|pixel| self.not_finite(pixel))?;
                self.mean.add(&frame);
            }
            None => self.mean.count = collected,
        }
        Ok(())
    }

    /// Blocks until the running frames have ended, and takes them in.
    pub fn wait(&mut self) -> Result<()> {
        while self.running.is_some() {
            self.stage.context.gpu.wait()?;
            self.poll()?;
        }
        Ok(())
    }

    /// Blocks until there are this many samples.
    pub fn finish(&mut self, samples: u32) -> Result<()> {
        while self.mean.count < samples {
            self.submit(samples).and_then(|()| self.wait())?;
        }
        Ok(())
    }

    fn not_finite(&self, [x, y]: [u32; 2]) -> Error {
        let message = format!(
            "pixel ({x}, {y}) of {} is not finite",
            self.runner.linked.plan.resources[self.picture.resource].id
        );
        Error::new(
            ErrorCode::NonFinite,
            message,
            "look for a division by zero in the graph's shaders, or a value too great for the format",
        )
    }

    fn pixels(&self, texels: &Texels) -> Vec<Vec3> {
        let is_grey = matches!(self.format(), Format::Depth32Float | Format::R32Float | Format::R32Uint);
        let color = |texel: [f32; 4]| if is_grey { Vec3::splat(texel[0]) } else { Vec4::from(texel).truncate() };
        texels.floats().into_iter().map(color).collect()
    }

    /// The picture so far, and each pixel's count. This waits for the frames that are running.
    pub fn read(&self) -> Result<(Vec<Vec3>, Vec<u32>)> {
        let (gpu, [width, height]) = (&self.stage.context.gpu, self.mean.size);
        let Some(view) = self.runner.result(self.picture.resource).filter(|_| self.takes_last()) else {
            return Ok(self.mean.read());
        };
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let copy = TextureReadback::start(gpu, &mut encoder, view.texture());
        gpu.queue.submit([encoder.finish()]);
        gpu.wait_until(|| copy.is_ready())?;
        let mut raster = RgbImage { width, height, pixels: self.pixels(&copy.read()?) };
        self.mean.check(&raster.pixels).map_err(|pixel| self.not_finite(pixel))?;
        if let Some((quality, scene)) = self.picture.denoise.zip(self.runner.traced.as_ref()) {
            raster = denoising::denoise(gpu, scene, &self.integral, &raster, quality)?;
        }
        let count = (self.drawn + self.running.as_ref().map_or(0, |it| it.frames)).saturating_sub(self.left_out());
        Ok((raster.pixels, vec![count; width as usize * height as usize]))
    }

    /// Draws the first samples, and returns what the watched pixel did in them.
    pub fn ray_paths(&mut self, samples: u32) -> Result<RayPaths> {
        let (pixel, gpu) = (self.host.sampling.watched.unwrap_or_default(), self.stage.context.gpu.clone());
        let refuse = |message: String, help: &str| Err(Error::new(ErrorCode::InvalidSettings, message, help));
        if self.runner.traced.is_none() {
            return refuse("the graph traces no rays".into(), "use one that has a ray pass");
        } else if !(1..=WATCHED_SAMPLES).contains(&samples) {
            return refuse(format!("cannot record {samples} samples"), "take from 1 to 256");
        }
        self.finish(samples)?;
        let (mut encoder, mut paths) = (gpu.device.create_command_encoder(&Default::default()), RayPaths::default());
        let statuses = self.runner.read_statuses(&gpu, &mut encoder);
        gpu.queue.submit([encoder.finish()]);
        gpu.wait_until(|| statuses.iter().all(|(_, it)| it.is_ready()))?;
        paths.pixel = pixel;
        for (index, status) in statuses {
            status.read(|bytes| paths.add_pass(&self.runner.linked.steps[index].name, samples, bytes))?;
        }
        if paths.invocations.is_empty() {
            return refuse(
                format!("pixel ({}, {}) lies outside every ray pass", pixel[0], pixel[1]),
                "pixels count from 0, from the top left",
            );
        }
        Ok(paths)
    }

    pub fn notes(&self) -> Vec<String> {
        let mut notes = if self.runner.lit_views().next().is_some() { self.stage.notes() } else { Vec::new() };
        let marked = coverage::report(&self.runner.linked, &self.stage, &self.host)
            .iter()
            .filter(|it| it.coverage == Coverage::Unsupported)
            .count();
        notes.extend(
            (marked > 0)
                .then(|| format!("no pass draws {marked} of the scene's surfaces, which are marked in magenta")),
        );
        notes.extend(
            (self.integral.camera.lens.radius > 0.0 && !self.runner.linked.routes.is_empty())
                .then(|| "raster has no depth of field".into()),
        );
        let unused = "no pass of the graph reads the scene's luminaires";
        notes.extend(match self.runner.linked.uses_luminaires() {
            true => self.scene.luminaire_warning(),
            false => (!self.scene.luminaires.is_empty()).then(|| unused.into()),
        });
        let [width, height] = self.mean.size;
        if [width, height] != [self.integral.width, self.integral.height] {
            notes.push(format!("the graph makes its picture {width} x {height}, so that is the size written"));
        }
        if self.runner.linked.plan.operations.len() < self.runner.package.plan.operations.len() {
            notes.push(
                "raw radiance is taken before the ToneMap, so the passes after it are left out; a PNG has them".into(),
            );
        }
        let clipping = self.runner.linked.steps.iter().filter(|step| step.ray().is_some_and(|ray| ray.clips));
        notes.extend(clipping.map(|step| {
            format!(
                "{} clips its radiance to 1 before the next pass; give its target the format RGBA16Float",
                step.name
            )
        }));
        notes.extend(self.picture.denoise.map(|_| "the graph's Denoise node has filtered the picture".into()));
        notes
    }
}
