//! One graph on a device. As in the raster renderer, [`Runner::plan`] does all that can fail and records nothing, and
//! [`Runner::record`] then cannot fail.

mod record;

use crate::host::frame::Frame;
use crate::host::sampling::Sampling;
use crate::host::{Host, coverage};
use crate::pass::pipelines::{self, Work};
use crate::pass::ray::progress::Progress;
use crate::pass::ray::scene::{check_device, check_materials, traced_scene};
use crate::pass::ray::status::{self, RayFailure};
use crate::pass::times::{Times, timed};
use crate::pass::{Pass, frame_record};
use crate::resources::Resources;
use crate::resources::contents::find_buffer;
use crate::resources::preparers::{Preparation, Prepared, Preparers};
use ludus_core::{Error, ErrorCode, Result};
use ludus_gpu::{Gpu, Readback, TextureReadback};
use ludus_graph::document::Format;
use ludus_graph::link::step::{Linked, Step};
use ludus_graph::lower::plan::is_named;
use ludus_graph::package::Package;
use ludus_raster::{Buffer, Category, Context, FrameTime, Timers};
use ludus_scene::Scene;
use ludus_trace_gpu::GraphScene;
#[cfg(not(target_family = "wasm"))]
use rayon::prelude::*;
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// Filled with a texture's copy once a frame has made it.
pub type TextureRequest = Arc<Mutex<Option<Result<TextureReadback>>>>;

#[derive(Debug)]
pub struct Runner {
    pub package: Arc<Package>,
    pub linked: Linked,
    pub preparers: Preparers,
    pub(crate) prepared: Option<Prepared>,
    pub(crate) passes: Vec<Pass>,
    pub(crate) resources: Option<Resources>,
    /// Grows whenever the resources are replaced, so that bind groups know to be made again.
    pub(crate) epoch: u64,
    pub(crate) records: Buffer,
    pub(crate) record_bytes: Vec<u8>,
    pub(crate) timers: Timers<usize>,
    /// The last frame's scene, if any pass traces rays.
    pub traced: Option<Arc<GraphScene>>,
    pub(crate) progress: Progress,
    pub frame_time: FrameTime,
    /// Into how many pieces the planned frame's passes are cut, unless it stays whole.
    pieces: Option<u32>,
    pub times: Times,
}

impl Runner {
    /// Compiles every pipeline; those of ray passes only if there is a scene, which another graph may have traced. It
    /// gives up between two steps once `is_superseded` says so.
    pub fn new(
        context: &Arc<Context>,
        (package, linked, preparers): (Arc<Package>, Linked, Preparers),
        (sampling, scene, last): (&Sampling, Option<&Scene>, Option<&Arc<GraphScene>>),
        is_superseded: impl Fn() -> bool + wgpu::WasmNotSync,
    ) -> Result<Self> {
        check_device(context, &linked)?;
        scene.map_or(Ok(()), |scene| check_materials(&linked, scene))?;
        let traced = scene.map(|scene| traced_scene(context, &linked, scene, last)).transpose()?.flatten();
        let rays = traced.as_ref().map(|it| &*it.rays);
        let asked = scene.map(|scene| Preparation { gpu: &context.gpu, scene, rays, package: &package, file: None });
        let prepared = asked.map_or(Ok(None), |asked| preparers.prepare(&linked.plan, asked, None))?;
        let pass = |step| {
            let mut times = Times::default();
            if is_superseded() {
                return Err(Error::new(ErrorCode::Cancelled, "a newer graph has come", "wait for that"));
            }
            let (layout, mut work) = pipelines::compile(context, &linked.plan, step, sampling)?;
            if let (Work::Ray(pass), Some(ray), Some(traced)) = (&mut work, step.ray(), &traced) {
                pass.compile(context, (step, ray), &layout, traced, &mut times)?;
            }
            Ok((Pass::new(layout, work), times.driver))
        };
        // A driver takes a second or more for each ray pass, on one thread. In a browser, wgpu's types stay on theirs.
        #[cfg(not(target_family = "wasm"))]
        let steps = linked.steps.par_iter().with_max_len(1);
        #[cfg(target_family = "wasm")]
        let steps = linked.steps.iter();
        let mut times = Times::default();
        let compiled: Vec<_> = timed(&mut times.total, || steps.map(pass).collect());
        let (passes, in_driver): (Vec<_>, Vec<_>) = compiled.into_iter().collect::<Result<_>>()?;
        times.driver = in_driver.into_iter().max().unwrap_or_default();
        let records = context.buffer(
            "frame records",
            Category::Views,
            (passes.len() * frame_record::STRIDE) as u64,
            wgpu::BufferUsages::UNIFORM,
        )?;
        let timers = Timers::new(context, passes.len().clamp(1, 2048));
        let (record_bytes, progress, frame_time, pieces) = Default::default();
        Ok(Self {
            package,
            linked,
            preparers,
            prepared,
            passes,
            resources: None,
            epoch: 0,
            records,
            record_bytes,
            timers,
            traced,
            progress,
            frame_time,
            pieces,
            times,
        })
    }

    /// After an error, the textures hold what they held.
    pub fn plan(&mut self, host: &mut Host, frame: &Frame) -> Result<()> {
        let count = self.linked.plan.cameras.len();
        if frame.cameras.0 != count && frame.cameras.0 != 1 {
            let message = format!("the graph has {count} cameras, and was given {}", frame.cameras.0);
            return Err(Error::new(ErrorCode::InvalidSettings, message, "give one for each, or one for all"));
        } else if !Arc::ptr_eq(&host.context, &frame.stage.context) {
            return Err(Error::new(
                ErrorCode::InvalidSettings,
                "the stage and the view belong to different contexts",
                "make both with one",
            ));
        }
        (0..frame.cameras.0)
            .try_for_each(|index| frame.cameras.1(index).check())
            .map_err(|error| error.about("camera"))?;
        coverage::check(&self.linked, frame.stage, host)?;
        host.uniforms.plan(&host.context, &self.package.interface)?;
        let (size, pool) = (frame.mapping.render_size.into(), (&host.pool, !host.settings.serial_control));
        let follows_scene = self.linked.plan.resources.iter().any(|it| it.per_triangle);
        let size =
            (size, if follows_scene { frame.scene.triangle_count().clamp(1, u32::MAX.into()) as u32 } else { 0 });
        let resized = self.resources.as_ref().is_none_or(|it| (it.view_size, it.triangles) != size);
        let fresh = resized
            .then(|| Resources::new(&host.context, pool, (&self.package, &self.linked), size, self.resources.as_ref()))
            .transpose()?;
        let resources = fresh.as_ref().or(self.resources.as_ref()).expect("the resources serve, or have been made");
        host.contents.check(&self.linked.plan, resources)?;
        let traced = traced_scene(&host.context, &self.linked, frame.scene, self.traced.as_ref())?;
        let rays = traced.as_ref().map(|it| &*it.rays);
        let asked =
            Preparation { gpu: &host.context.gpu, scene: frame.scene, rays, package: &self.package, file: None };
        let prepared = self.preparers.prepare(&self.linked.plan, asked, self.prepared.as_ref())?;
        self.progress.plan(host, frame, resized);
        for (index, step) in self.linked.steps.iter().enumerate().filter(|(_, step)| !host.settings.skips(step)) {
            let (pass, state) = (&mut self.passes[index], (&mut self.progress, &mut self.times));
            let planned = traced.as_ref().map_or(Ok(()), |traced| {
                pass.plan_rays(host, frame, (&self.linked.plan, step, resources, traced), state)
            });
            if let Err(error) =
                planned.and_then(|()| pass.plan(host, frame, (&self.linked, step, index), &resources.sizes))
            {
                self.passes.iter_mut().for_each(|pass| {
                    if let Work::Lit(view, _) = &mut pass.work {
                        view.abandon()
                    }
                });
                return Err(error);
            }
        }
        // Moving things about changes a frame's cost little, and an animation must not lose its timing in every frame.
        let triangles = |traced: &Option<Arc<GraphScene>>| traced.as_ref().map(|it| it.rays.geometry.unique_count);
        if resized || triangles(&traced) != triangles(&self.traced) {
            self.frame_time = FrameTime::default();
        }
        self.epoch += u64::from(resized);
        self.prepared = prepared.or(self.prepared.take());
        (self.resources, self.traced) = (fresh.or(self.resources.take()), traced);
        let bands = self.frame_time.pieces();
        let mut rays = self.passes.iter().zip(&self.linked.steps).filter_map(|(pass, step)| pass.ray().zip(step.ray()));
        let is_banded = rays.any(|(pass, ray)| pass.band_rows(&host.context, ray, bands) < pass.work.launch.size[1]);
        let pieces = self.frame_time.pieces_or_guess(&host.context.gpu, size.0, || frame.stage.scene.triangle_count());
        self.pieces = (is_banded || pieces > 1).then_some(pieces);
        Ok(())
    }

    /// Whether the planned frame is too long for one submission.
    pub fn is_cut(&self) -> bool {
        self.pieces.is_some()
    }

    /// No watchdog stops a software adapter, so its raster frames, which bands would slow, are not timed.
    pub(crate) fn is_timed(&self, gpu: &Gpu) -> bool {
        self.traced.is_some() || ludus_gpu::is_hardware(&gpu.info)
    }

    /// Finds a texture by its node's id, or by as much of its path as tells it from others.
    pub fn find_texture(&self, name: &str) -> Result<usize> {
        let (plan, count) = (&self.linked.plan, self.package.plan.resources.len());
        let textures = plan.resources[..count].iter().enumerate().filter(|(_, it)| it.format != Format::Bytes);
        let mut named = textures.clone().filter(|(_, it)| is_named(&it.id, name));
        match (named.next(), named.next(), plan.find_root(Some(name))) {
            (Some((index, _)), None, _) => Ok(index),
            (None, _, Some(root)) => Ok(root.resource),
            (first, ..) => {
                let message = format!(
                    "the graph has {} texture named \"{name}\"",
                    if first.is_some() { "more than one" } else { "no" }
                );
                Err(Error::new(
                    ErrorCode::RenderGraphConfiguration,
                    message,
                    format!("it has {}", Vec::from_iter(textures.map(|(_, it)| it.id.as_str())).join(", ")),
                ))
            }
        }
    }

    /// What the last frame left in a resource that outlives it.
    pub fn result(&self, resource: usize) -> Option<&wgpu::TextureView> {
        self.resources.as_ref().filter(|it| it.age > 0)?.view(resource, true)
    }

    pub fn buffer(&self, name: &str) -> Option<&wgpu::Buffer> {
        Some(&self.resources.as_ref()?.buffer(find_buffer(&self.linked.plan, name).ok()?)?.raw)
    }

    /// Starts to copy each ray pass's status, which it returns with the pass's step.
    pub(crate) fn read_statuses(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder) -> Vec<(usize, Readback)> {
        let statuses =
            self.passes.iter().enumerate().filter_map(|(index, pass)| Some((index, &pass.ray()?.status.raw)));
        statuses.map(|(index, status)| (index, Readback::start(gpu, encoder, status))).collect()
    }

    pub(crate) fn failures(&self, statuses: Vec<(usize, Readback)>) -> Result<Vec<RayFailure>> {
        let mut failures = Vec::new();
        for (index, status) in statuses {
            let width = self.passes[index].ray().map_or(1, |it| it.work.launch.size[0]);
            failures.extend(status.read(|bytes| status::failures(&self.linked.steps[index], width, bytes))?);
        }
        Ok(failures)
    }

    /// Whether another frame of the same view would give a better picture, or another sample.
    pub fn has_pending_samples(&self) -> bool {
        let rays = Vec::from_iter(self.linked.steps.iter().filter_map(Step::ray).filter(|ray| ray.color.is_some()));
        let mut last_writers =
            rays.iter().enumerate().filter(|(place, ray)| rays[place + 1..].iter().all(|it| it.color != ray.color));
        last_writers.any(|(_, ray)| ray.sample_limit.is_none_or(|limit| self.progress.age < limit))
            || self.is_denoising()
    }

    pub fn is_denoising(&self) -> bool {
        self.passes.iter().any(|pass| matches!(&pass.work, Work::Denoise(denoising, _) if denoising.is_busy()))
    }

    /// The time of each pass. The raster renderer's passes within a lit pass come before it, prefixed with its name.
    pub fn pass_times(&self) -> Vec<(String, Duration)> {
        let of_step = |&(index, time): &(usize, Duration)| {
            let (name, view) = (
                &self.linked.steps[index].name,
                if let Work::Lit(view, _) = &self.passes[index].work { Some(view) } else { None },
            );
            let inner = view
                .into_iter()
                .flat_map(|view| view.pass_times())
                .map(move |(part, time)| (format!("{name}/{part}"), time));
            inner.chain([(name.clone(), time)])
        };
        self.timers.times.iter().flat_map(of_step).collect()
    }

    pub fn lit_views(&self) -> impl Iterator<Item = &ludus_raster::View> {
        self.passes.iter().filter_map(|pass| if let Work::Lit(view, _) = &pass.work { Some(&**view) } else { None })
    }
}
