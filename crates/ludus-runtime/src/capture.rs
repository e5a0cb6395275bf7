//! Running a graph with no host: the mean of jittered frames, as the raster renderer takes it.

use crate::runner::{Frame, GraphSettings, Host, Runner};
use crate::{Coverage, coverage};
use glam::{Vec3, Vec4};
use ludus_gpu::TextureReadback;
use ludus_graph::document::Format;
use ludus_graph::link::link_picture;
use ludus_graph::package::Package;
use ludus_graph::step::Picture;
use ludus_raster::{FrameMean, Jitter, Stage, Viewport};
use ludus_scene::{Camera, Error, ErrorCode, Integral, Result};
use std::sync::Arc;

const FRAMES_A_SECOND: f32 = 60.0;

#[derive(Debug)]
pub struct Capture {
    pub stage: Stage,
    pub runner: Runner,
    pub picture: Picture,
    pub mean: FrameMean,
    host: Host,
    integral: Integral,
    cameras: Vec<Camera>,
    /// `None` within for a frame that only drew shadows.
    running: Option<Option<TextureReadback>>,
}

impl Capture {
    pub fn new(
        stage: Stage,
        package: &Arc<Package>,
        (export, is_raw): (Option<&str>, bool),
        settings: GraphSettings,
        integral: &Integral,
    ) -> Result<Self> {
        let (linked, picture) = link_picture(package, export, is_raw)?;
        let host = Host::new(&stage.context, settings)?;
        coverage::check(&linked, &stage, &host)?;
        // After the first, a camera node looks through the scene's camera of its own name, if there is one.
        let named = |id: &str| stage.scene.cameras.values().find(|camera| id.rsplit('/').next() == Some(&camera.name));
        let further = linked.plan.cameras.iter().skip(1).map(|camera| named(&camera.id).unwrap_or(&integral.camera));
        let cameras = [&integral.camera].into_iter().chain(further).cloned().collect();
        let size = linked.plan.resources[picture.resource].size.resolve([integral.width, integral.height]);
        let runner = Runner::new(&stage.context, package.clone(), linked, || false)?;
        Ok(Self {
            stage,
            runner,
            picture,
            mean: FrameMean::new(size),
            host,
            integral: integral.clone(),
            cameras,
            running: None,
        })
    }

    pub fn format(&self) -> Format {
        self.runner.linked.plan.resources[self.picture.resource].format
    }

    /// Whether its pixels are ids or depths, which no filter may blend.
    pub fn is_exact(&self) -> bool {
        self.format().is_integer() || self.format() == Format::Depth32Float
    }

    /// Starts the next frame towards `target`, unless one is running.
    pub fn submit(&mut self, target: u32) -> Result<()> {
        let Some(mapping) = Viewport::new(self.integral.width, self.integral.height).mapping()? else { return Ok(()) };
        if self.running.is_some() || self.mean.count >= target {
            return Ok(());
        }
        let (number, gpu) = (self.integral.first_sample + self.mean.count, &self.stage.context.gpu);
        // Without a history, a last frame that is jittered would only be shifted.
        let has_memory = self.runner.linked.plan.resources.iter().any(|it| it.history || it.persistent);
        let is_still = self.is_exact() || (self.picture.is_resolved && !has_memory);
        let jitter = if is_still { Jitter::default() } else { Jitter::of_frame(&self.integral, number) };
        let camera = |index: usize| &self.cameras[index];
        let frame = Frame {
            stage: &self.stage,
            cameras: (self.cameras.len(), &camera),
            mapping,
            jitter,
            number,
            seconds: number as f32 / FRAMES_A_SECOND,
        };
        self.runner.plan(&mut self.host, &frame)?;
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let copy = self.runner.record(&mut encoder, &mut self.host, &frame, &[self.picture.resource]).pop();
        self.host.uploads.finish(&encoder);
        gpu.queue.submit([encoder.finish()]);
        if self.runner.lit_views().any(|view| view.report().shadow_faces_pending > 0) {
            // No history may remember a frame that lacked shadows.
            (self.running, self.runner.resources) = (Some(None), None);
        } else {
            let lacks =
                || Error::new(ErrorCode::RenderGraphInitialization, "no pass writes the graph's result", "add one");
            self.running = Some(Some(copy.ok_or_else(lacks)?));
        }
        gpu.check()
    }

    /// Takes in the running frame if it has ended. Never blocks.
    pub fn poll(&mut self) -> Result<()> {
        self.stage.context.gpu.poll()?;
        let ended = self.running.take_if(|running| running.as_ref().is_none_or(TextureReadback::is_ready));
        let Some(texels) = ended.flatten().map(TextureReadback::read).transpose()? else { return Ok(()) };
        let is_grey = matches!(self.format(), Format::Depth32Float | Format::R32Float | Format::R32Uint);
        let color = |texel: [f32; 4]| if is_grey { Vec3::splat(texel[0]) } else { Vec4::from(texel).truncate() };
        let frame = Vec::from_iter(texels.floats().into_iter().map(color));
        self.mean.add(&frame, self.picture.is_resolved || self.is_exact()).map_err(|[x, y]| {
            let name = &self.runner.linked.plan.resources[self.picture.resource].id;
            let message = format!(
                "pixel ({x}, {y}) of {name} is not finite in frame {}",
                self.integral.first_sample + self.mean.count
            );
            Error::new(
                ErrorCode::NonFinite,
                message,
                "look for a division by zero in the graph's shaders, or a value too great for the format",
            )
        })
    }

    /// Blocks until the running frame has ended, and takes it in.
    pub fn wait(&mut self) -> Result<()> {
        while self.running.is_some() {
            self.stage.context.gpu.wait()?;
            self.poll()?;
        }
        Ok(())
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
        let [width, height] = self.mean.size;
        if [width, height] != [self.integral.width, self.integral.height] {
            notes.push(format!("the graph makes its picture {width} x {height}, so that is the size written"));
        }
        if self.runner.linked.plan.operations.len() < self.runner.package.plan.operations.len() {
            notes.push(
                "raw radiance is taken before the ToneMap, so the passes after it are left out; a PNG has them".into(),
            );
        }
        notes
    }
}
