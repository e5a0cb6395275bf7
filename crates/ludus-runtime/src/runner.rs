//! One graph on a device. As in the raster renderer, [`Runner::plan`] does all that can fail and records nothing, and
//! [`Runner::record`] then cannot fail.

use crate::frame_record::{self, Sight};
use crate::pipelines::{self, Work};
use crate::pool::Pool;
use crate::resources::Resources;
use crate::uniforms::Uniforms;
use crate::{CoveragePolicy, coverage};
use ludus_gpu::TextureReadback;
use ludus_graph::document::Format;
use ludus_graph::package::Package;
use ludus_graph::plan::{Size, is_named};
use ludus_graph::step::{Action, Linked, Step};
use ludus_raster::{
    Bound, Buffer, Category, Context, Eye, Jitter, Mapping, RasterSettings, Selection, Shot, Stage, Timers, Uploads,
    ViewPlan, Viewport,
};
use ludus_scene::{Camera, Error, ErrorCode, InstanceId, Result};
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// How a graph is run. Start from [`GraphSettings::default`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct GraphSettings {
    /// What happens to surfaces that no pass draws.
    pub coverage: CoveragePolicy,
    /// Gives every target a texture of its own and keeps none for later, to check the pool.
    pub serial_control: bool,
}

/// Filled with a texture's copy once a frame has made it.
pub type TextureRequest = Arc<Mutex<Option<Result<TextureReadback>>>>;

/// What outlives any one graph.
#[derive(Debug)]
pub struct Host {
    pub context: Arc<Context>,
    pub settings: GraphSettings,
    pub pool: Pool,
    pub uniforms: Uniforms,
    /// Sorted.
    pub excluded: Vec<InstanceId>,
    pub uploads: Uploads,
}

#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub stage: &'a Stage,
    /// How many there are, and each by its number: one for each of the graph's, or one for all.
    pub cameras: (usize, &'a dyn Fn(usize) -> &'a Camera),
    pub mapping: Mapping,
    pub jitter: Jitter,
    pub number: u32,
    pub seconds: f32,
}

/// A set of resources, the uniforms' buffer, and a lit pass's images.
type Bindings = (u64, wgpu::Buffer, Option<[wgpu::TextureView; 2]>);

#[derive(Debug)]
pub struct Pass {
    pub layout: wgpu::BindGroupLayout,
    pub work: Work,
    /// For even frames and for odd ones.
    pub bound: [Bound<Bindings>; 2],
    pub sight: Option<Sight>,
    pub last_sight: Option<Sight>,
    pub lit_plan: Option<ViewPlan>,
    pub threads: [u32; 3],
}

#[derive(Debug)]
pub struct Runner {
    pub package: Arc<Package>,
    pub linked: Linked,
    pub(crate) passes: Vec<Pass>,
    pub(crate) resources: Option<Resources>,
    /// Counts the sets of resources.
    pub(crate) epoch: u64,
    pub(crate) records: Buffer,
    pub(crate) record_bytes: Vec<u8>,
    pub(crate) timers: Timers<usize>,
}

impl Host {
    pub fn new(context: &Arc<Context>, settings: GraphSettings) -> Result<Self> {
        let (uniforms, uploads) = (Uniforms::new(context)?, Uploads::new(context));
        Ok(Self { context: context.clone(), settings, pool: Pool::default(), uniforms, excluded: Vec::new(), uploads })
    }

    pub(crate) fn skips(&self, step: &Step) -> bool {
        matches!(step.action, Action::Meshes { is_diagnostic: true, .. })
            && self.settings.coverage != CoveragePolicy::DiagnosticColor
    }
}

impl<'a> Frame<'a> {
    pub(crate) fn shot(&self, camera: usize) -> Shot<'a> {
        Shot {
            stage: self.stage,
            camera: self.cameras.1(camera.min(self.cameras.0 - 1)),
            viewport: Viewport::new(0, 0),
            jitter: self.jitter,
        }
    }
}

impl Runner {
    /// Compiles every pipeline. It gives up between two steps once `is_superseded` says so.
    pub fn new(
        context: &Arc<Context>,
        package: Arc<Package>,
        linked: Linked,
        is_superseded: impl Fn() -> bool,
    ) -> Result<Self> {
        let pass = |step| {
            if is_superseded() {
                return Err(Error::new(ErrorCode::Cancelled, "a newer graph has come", "wait for that"));
            }
            let (layout, work) = pipelines::compile(context, &linked.plan, step)?;
            Ok(Pass {
                layout,
                work,
                bound: Default::default(),
                sight: None,
                last_sight: None,
                lit_plan: None,
                threads: [0; 3],
            })
        };
        let passes = linked.steps.iter().map(pass).collect::<Result<Vec<_>>>()?;
        let records = context.buffer(
            "frame records",
            Category::Views,
            (passes.len() * frame_record::STRIDE) as u64,
            wgpu::BufferUsages::UNIFORM,
        )?;
        let timers = Timers::new(context, passes.len().clamp(1, 2048));
        Ok(Self { package, linked, passes, resources: None, epoch: 0, records, record_bytes: Vec::new(), timers })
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
        let resized = self.resources.as_ref().is_none_or(|it| it.view_size != size);
        let fresh = resized
            .then(|| Resources::new(&host.context, pool, &self.linked, size, self.resources.as_ref()))
            .transpose()?;
        let sizes = &fresh.as_ref().or(self.resources.as_ref()).expect("the resources serve, or have been made").sizes;
        for (index, step) in self.linked.steps.iter().enumerate().filter(|(_, step)| !host.skips(step)) {
            if let Err(error) = self.passes[index].plan(host, frame, (&self.linked, step, index), sizes) {
                self.passes.iter_mut().for_each(|pass| {
                    if let Work::Lit(view, _) = &mut pass.work {
                        view.abandon()
                    }
                });
                return Err(error);
            }
        }
        self.epoch += u64::from(resized);
        self.resources = fresh.or(self.resources.take());
        Ok(())
    }

    /// By its node's id, or by as much of its path as tells it from others.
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

    /// A lit pass's own come before it, under its name.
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

impl Pass {
    fn plan(
        &mut self,
        host: &Host,
        frame: &Frame,
        (linked, step, index): (&Linked, &Step, usize),
        sizes: &[[u32; 2]],
    ) -> Result<()> {
        let resources = &linked.plan.resources;
        if let Action::Compute { threads, group_size, .. } = step.action {
            let [width, height] = step
                .outputs
                .iter()
                .find(|it| resources[it.resource].format != Format::Bytes)
                .map_or([0; 2], |it| sizes[it.resource]);
            let allowed = host.context.gpu.device.limits().max_compute_workgroups_per_dimension;
            self.threads = threads.unwrap_or([width, height, 1]);
            if (0..3).any(|axis| self.threads[axis].div_ceil(group_size[axis]) > allowed) {
                let message =
                    format!("{:?} threads make more than this device's {allowed} groups along an axis", self.threads);
                return Err(step.error(ErrorCode::RenderGraphCapacity, message, "use larger groups, or more axes"));
            }
        }
        let Some(camera) = step.camera else { return Ok(()) };
        // A pass that draws no meshes looks as the last one that did, so that it can read that one's depth.
        let earlier =
            linked.steps[..=index].iter().rev().filter(|it| it.camera == step.camera).flat_map(|it| &it.outputs);
        let depth = earlier.map(|it| it.resource).find(|&it| resources[it].format == Format::Depth32Float);
        let target = depth.unwrap_or(linked.plan.cameras[camera].target);
        let ([width, height], shot, is_reversed) = (sizes[target], frame.shot(camera), resources[target].reverse_z);
        let own = Viewport::new(width, height).mapping()?.filter(|_| matches!(resources[target].size, Size::Fixed(_)));
        let mapping = own.unwrap_or(Mapping { render_size: [width, height].into(), ..frame.mapping });
        let eye = Eye::of_camera(shot.camera, &mapping, &RasterSettings::default(), frame.stage, !is_reversed);
        self.sight = Some(Sight { eye, is_reversed });
        match (&mut self.work, &step.action) {
            (Work::Lit(view, _), _) => {
                view.excluded.clone_from(&host.excluded);
                self.lit_plan = Some(view.plan(&shot, mapping)?);
            }
            (Work::Meshes(_, draws), &Action::Meshes { families, numbers_triangles, .. }) => {
                let selection = Selection { families, excluded: &host.excluded, is_authored: true };
                draws.plan(frame.stage, &eye.shifted(frame.jitter.pixels), &selection, numbers_triangles)?;
            }
            _ => {}
        }
        Ok(())
    }
}
