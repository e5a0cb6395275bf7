//! Every pipeline that a view can need. They are made when the view gets its settings, so that no frame waits for a
//! compiler.

use crate::context::Context;
use crate::pipeline_cache::{Job, PipelineCache};
use crate::settings::RasterSettings;
use crate::shaders::Hooks;
use ludus_core::Result;
use wgpu::{Face, RenderPipeline};

/// Which side is culled, in the order that [`BySide`] is indexed.
pub const CULLING: [Option<Face>; 3] = [None, Some(Face::Back), Some(Face::Front)];

/// Pipelines indexed first by whether the material has holes, and then by [`CULLING`].
pub type BySide = [[RenderPipeline; 3]; 2];

#[derive(Debug)]
pub struct Pipelines {
    pub opaque: BySide,
    pub prepass: Option<BySide>,
    /// The pipelines for tinting and then for blending. Each pair culls back faces and then front faces.
    pub transparent: [[RenderPipeline; 2]; 2],
    /// The resolve if the view is deferred, or else the background.
    pub screen: RenderPipeline,
    pub shadow: [RenderPipeline; 2],
    pub clear_depth: RenderPipeline,
    pub silhouette: RenderPipeline,
    pub marks: RenderPipeline,
    pub assign_lights: Option<wgpu::ComputePipeline>,
}

impl Pipelines {
    pub fn new(context: &Context, hooks: &Hooks, settings: &RasterSettings) -> Result<Self> {
        let own = PipelineCache::with_hooks(hooks);
        let (shared, cache) = (&context.pipelines, if hooks.is_empty() { &context.pipelines } else { &own });
        let samples = settings.samples();
        let (single, sampled) =
            (|job| cache.get(context, (job, None, 1)), |job, side| cache.get(context, (job, side, samples)));
        let sides =
            |job| Result::<_>::Ok([sampled(job, CULLING[0])?, sampled(job, CULLING[1])?, sampled(job, CULLING[2])?]);
        let by_side = |job: &dyn Fn(bool) -> Job| -> Result<BySide> { Ok([sides(job(false))?, sides(job(true))?]) };
        let culled = |job| Result::<_>::Ok([sampled(job, CULLING[1])?, sampled(job, CULLING[2])?]);
        let assign_lights = settings.uses_clusters().then(|| shared.assign_lights(context)).transpose()?;
        let opaque = |masked| match settings {
            _ if settings.is_wireframe() => Job::Wire,
            _ if settings.is_deferred() => Job::GBuffer { masked },
            _ => Job::Forward { masked },
        };
        let pipelines = Self {
            opaque: by_side(&opaque)?,
            prepass: settings.uses_prepass().then(|| by_side(&|masked| Job::Depth { masked })).transpose()?,
            transparent: [culled(Job::Tint)?, culled(Job::Blend)?],
            screen: sampled(if settings.is_deferred() { Job::Resolve } else { Job::Background }, None)?,
            shadow: [single(Job::Depth { masked: false })?, single(Job::MaskedShadow)?],
            clear_depth: single(Job::ClearDepth)?,
            silhouette: single(Job::Silhouette)?,
            marks: shared.get(context, (Job::Marks, None, 1))?,
            assign_lights,
        };
        context.gpu.check().map(|()| pipelines)
    }
}
