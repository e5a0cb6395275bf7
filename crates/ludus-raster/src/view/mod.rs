//! One picture, from frame to frame.
//!
//! A frame has two halves. [`View::plan`] does everything that can fail, and records nothing, so a refused frame leaves
//! the host's target and command stream as they were. [`View::record`] then cannot fail.

pub mod frames;
pub mod passes;
pub mod pipelines;
pub mod targets;

use crate::camera::eye::{Eye, Jitter};
use crate::camera::viewport::{Mapping, Viewport};
use crate::context::Context;
use crate::device::formats::COLOR_FORMAT;
use crate::device::handle::SamplerKey;
use crate::device::memory::Category::Views;
use crate::device::resources::Buffer;
use crate::device::timers::Timers;
use crate::device::uploads::{Bound, Uploads};
use crate::draw::list::{CameraDraws, DrawLists, Selection};
use crate::overlay::{Overlay, Painter};
use crate::post::present::Presenter;
use crate::records::{self, ViewLight};
use crate::report::{FrameReport, Visibility};
use crate::settings::{DebugView, Output, RasterSettings, ToneCurve, refuse};
use crate::shadow::Atlas;
use crate::stage::Stage;
use crate::view::passes::{EYE_STRIDE, Passes};
use crate::view::pipelines::Pipelines;
use crate::view::targets::{CLUSTERS, ClusterLists, Targets};
use bytemuck::{bytes_of, cast_slice};
use ludus_core::Result;
use ludus_scene::{Camera, InstanceId};
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;
use wgpu::{BindingResource, BufferUsages, CommandEncoder, TextureView};

const MAX_PASSES: usize = 12;

/// What a frame shows.
#[derive(Clone, Copy, Debug)]
pub struct Shot<'a> {
    pub stage: &'a Stage,
    pub camera: &'a Camera,
    pub viewport: Viewport,
    pub jitter: Jitter,
}

/// What a graph changes in a view.
#[derive(Clone, Debug, Default)]
pub struct Tailoring {
    /// WGSL modules, each in place of one in `wgsl/hooks`.
    pub hooks: Vec<String>,
    /// Ends a frame after the prepass.
    pub is_depth_only: bool,
    /// Whether the view's depth will be converted from reversed depth to conventional depth, with the near plane at
    /// zero.
    pub is_conventional: bool,
}

#[derive(Debug)]
pub struct View {
    context: Arc<Context>,
    tailoring: Tailoring,
    /// Instances that the camera does not draw, sorted.
    pub excluded: Vec<InstanceId>,
    settings: RasterSettings,
    pub output: Output,
    pub overlay: Overlay,
    /// A finished picture to show under the overlay, in place of the view's own. The view's own picture is then used
    /// only to hide lines behind surfaces.
    pub backdrop: Option<TextureView>,
    pipelines: Pipelines,
    /// One presenter writes the host's format, and the other writes the format that overlays blend in.
    presenters: [Presenter; 2],
    painter: Painter,
    targets: Option<Targets>,
    atlas: Option<Atlas>,
    clusters: Option<ClusterLists>,
    buffers: FrameBuffers,
    lists: DrawLists,
    seen: Vec<Visibility>,
    timers: Timers,
    report: FrameReport,
}

#[derive(Debug)]
struct FrameBuffers {
    uploads: Uploads,
    light: Buffer,
    placements: Buffer,
    eyes: Buffer,
    eye_bytes: Vec<u8>,
    bound_eyes: Bound<wgpu::Buffer>,
    bound_light: Bound<[TextureView; 3]>,
}

/// A frame that can no longer fail.
#[derive(Debug)]
pub struct Plan {
    mapping: Mapping,
    /// The camera's eye, with jitter.
    eye: Eye,
    draws: CameraDraws,
    selection: Range<usize>,
    has_shadows: bool,
}

impl View {
    pub fn new(context: &Arc<Context>, format: wgpu::TextureFormat, settings: RasterSettings) -> Result<Self> {
        Self::tailored(context, format, settings, Tailoring::default())
    }

    pub fn tailored(
        context: &Arc<Context>,
        format: wgpu::TextureFormat,
        settings: RasterSettings,
        tailoring: Tailoring,
    ) -> Result<Self> {
        settings.check()?;
        let buffer = |usage| context.buffer("frame data", Views, EYE_STRIDE.into(), usage);
        Ok(Self {
            context: context.clone(),
            settings,
            output: Output::default(),
            overlay: Overlay::new(context),
            backdrop: None,
            presenters: [Presenter::new(context, format)?, Presenter::new(context, COLOR_FORMAT)?],
            pipelines: Pipelines::new(context, &tailoring.hooks, &settings)?,
            tailoring,
            excluded: Vec::new(),
            painter: Painter::new(context)?,
            targets: None,
            atlas: None,
            clusters: None,
            buffers: FrameBuffers {
                uploads: Uploads::new(context),
                light: buffer(BufferUsages::UNIFORM)?,
                placements: buffer(BufferUsages::VERTEX)?,
                eyes: buffer(BufferUsages::UNIFORM)?,
                eye_bytes: Vec::new(),
                bound_eyes: Bound::default(),
                bound_light: Bound::default(),
            },
            lists: DrawLists::default(),
            seen: Vec::new(),
            timers: Timers::new(context, MAX_PASSES),
            report: FrameReport::default(),
        })
    }

    pub fn settings(&self) -> RasterSettings {
        self.settings
    }

    pub fn set_settings(&mut self, settings: RasterSettings) -> Result<()> {
        settings.check()?;
        (self.pipelines, self.settings) = (Pipelines::new(&self.context, &self.tailoring.hooks, &settings)?, settings);
        Ok(())
    }

    pub fn add_font(&mut self, bytes: Vec<u8>) -> Result<()> {
        self.painter.text.add_font(bytes)
    }

    pub fn report(&self) -> FrameReport {
        self.report
    }

    pub fn pass_times(&self) -> impl Iterator<Item = (&'static str, Duration)> {
        self.timers.times.iter().copied()
    }

    /// `stage` is the one that was last drawn.
    pub fn visibility(&self, stage: &Stage, id: InstanceId) -> Visibility {
        stage.object(id).and(self.seen.get(id.0 as usize)).copied().unwrap_or(Visibility::Absent)
    }

    /// The colour and the reversed depth that the planned frame is drawn into.
    pub fn images(&self) -> Option<[&TextureView; 2]> {
        self.targets.as_ref().map(|targets| [&targets.color.view, &targets.depth.view])
    }

    /// Call this if a frame will not be recorded after all, whether or not planning it succeeded.
    pub fn abandon(&mut self) {
        self.atlas.iter_mut().for_each(Atlas::forget);
    }

    /// Without a target, the frame ends at [`Self::images`].
    pub fn draw(&mut self, encoder: &mut CommandEncoder, target: Option<&TextureView>, shot: &Shot) -> Result<()> {
        if !Arc::ptr_eq(&self.context, &shot.stage.context) {
            return refuse("the stage and the view belong to different contexts".into(), "make both with one");
        }
        let Some(mapping) = shot.viewport.mapping()? else {
            self.report = FrameReport::default();
            return Ok(());
        };
        target.map_or(Ok(()), |target| self.presenters[0].check(target, &mapping))?;
        shot.camera.check().map_err(|error| error.about("camera"))?;
        self.output.check()?;
        let plan = self.plan(shot, mapping).inspect_err(|_| self.abandon())?;
        self.record(encoder, target, shot, &plan);
        Ok(())
    }

    pub fn plan(&mut self, &Shot { stage, camera, jitter, .. }: &Shot, mapping: Mapping) -> Result<Plan> {
        let (context, settings) = (&*self.context, &self.settings);
        let steady_eye = Eye::of_camera(camera, &mapping, settings, stage, self.tailoring.is_conventional);
        let eye = steady_eye.shifted(jitter.pixels);
        if !self.targets.as_ref().is_some_and(|targets| targets.serve(eye.size, settings)) {
            self.targets = Some(Targets::new(context, eye.size, settings)?);
        }
        if let Some([layout, _]) =
            context.layouts.clusters.as_ref().filter(|_| settings.uses_clusters() && self.clusters.is_none())
        {
            self.clusters = Some(ClusterLists::new(context, layout, &self.buffers.light)?);
        }
        if settings.is_wireframe() {
            stage.meshes.iter().try_for_each(|mesh| mesh.add_wires(context))?;
        }

        let mut report = FrameReport::default();
        self.lists.clear();
        let selection = Selection { excluded: &self.excluded, ..Selection::ALL };
        let draws = self.lists.add_camera(stage, &eye, (settings, &selection), &mut self.seen, &mut report);
        let is_lit = settings.debug_view.is_none_or(|view| view == DebugView::LightCount);
        let has_shadows = settings.shadows && is_lit && stage.casters().next().is_some();
        if has_shadows {
            let side = Atlas::side(context, settings);
            self.atlas.take_if(|atlas| atlas.depths.size().x != side);
            let atlas = self.atlas.take().map_or_else(|| Atlas::new(context, side), Ok)?;
            self.atlas.insert(atlas).plan(stage, &steady_eye, settings, &mut self.lists, &mut report);
        }
        let selection = self.lists.add_silhouettes(stage, &eye, self.overlay.selected());
        self.painter.plan(&self.overlay, stage, &steady_eye, &mapping, &mut report)?;
        context.reserve(&mut self.buffers.placements, "instances", size_of_val(&self.lists.placements[..]))?;
        context.reserve(
            &mut self.buffers.eyes,
            "shadow faces",
            (1 + report.shadow_faces_drawn as usize) * EYE_STRIDE as usize,
        )?;
        self.timers.begin_frame(context);
        self.report = FrameReport { cluster_overflows: self.timers.overflows, ..report };
        Ok(Plan { mapping, eye, draws, selection, has_shadows })
    }

    pub fn record(&mut self, encoder: &mut CommandEncoder, target: Option<&TextureView>, shot: &Shot, plan: &Plan) {
        let Some(targets) = &self.targets else { return };
        let (context, settings, timers, buffers) =
            (&*self.context, &self.settings, &mut self.timers, &mut self.buffers);
        let atlas = self.atlas.as_ref().filter(|_| plan.has_shadows);
        let clusters = self.clusters.as_ref().filter(|_| settings.uses_clusters() && shot.stage.report().lights > 0);
        // Exposure is applied before half floats are stored, so that their limited range is centred on the values that
        // are shown.
        let (exposure, output) = match settings.debug_view {
            Some(_) => (1.0, Output { exposure: 0.0, curve: ToneCurve::Linear, ..self.output }),
            None => (self.output.exposure.exp2(), Output { exposure: 0.0, ..self.output }),
        };

        let faces =
            atlas.iter().flat_map(|atlas| &atlas.jobs).map(|job| job.eye.record(1.0, Jitter::default(), shot.stage));
        buffers.eye_bytes.clear();
        for eye in [plan.eye.record(exposure, shot.jitter, shot.stage)].into_iter().chain(faces) {
            buffers.eye_bytes.extend(bytes_of(&eye));
            buffers.eye_bytes.resize(buffers.eye_bytes.len().next_multiple_of(EYE_STRIDE as usize), 0);
        }
        let (uploads, light) = (&mut buffers.uploads, view_light(shot.stage, plan, settings, clusters.is_some()));
        uploads.write(encoder, &buffers.eyes, &buffers.eye_bytes);
        uploads.write(encoder, &buffers.light, bytes_of(&light));
        uploads.write(encoder, &buffers.placements, cast_slice(&self.lists.placements));
        atlas.inspect(|atlas| uploads.write_rows(encoder, &atlas.table, cast_slice(&atlas.rows)));
        let eyes = buffers.bound_eyes.get(buffers.eyes.raw.clone(), |buffer| {
            let size = wgpu::BufferSize::new(size_of::<records::Eye>() as u64);
            context.gpu.bind_group(
                &context.layouts.eye,
                [BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: 0, size })],
            )
        });
        let lists = clusters.map_or(&context.zero, |clusters| &clusters.lists.view);
        let (table, depths) =
            atlas.map_or((&context.zero, &context.white), |atlas| (&atlas.table.view, &atlas.depths.view));
        let view = buffers.bound_light.get([lists, table, depths].map(TextureView::clone), |views| {
            let nearest = context.sampler(SamplerKey { blends: false, ..SamplerKey::CLAMPED });
            let resources = [buffers.light.raw.as_entire_binding()]
                .into_iter()
                .chain(views.iter().map(BindingResource::TextureView))
                .chain([BindingResource::Sampler(&nearest)]);
            context.gpu.bind_group(&context.layouts.view, resources)
        });

        let (draws, placements, is_wireframe) =
            (&self.lists.draws[..], &buffers.placements.raw, settings.is_wireframe());
        let passes = Passes {
            stage: shot.stage,
            pipelines: &self.pipelines,
            draws,
            placements,
            eyes,
            view,
            is_wireframe,
            is_reference: settings.reference,
        };
        atlas
            .filter(|it| !it.jobs.is_empty())
            .inspect(|atlas| passes.shadows(encoder, timers, &atlas.depths, &atlas.jobs));
        clusters.inspect(|clusters| passes.assign_lights(encoder, timers, clusters));
        let depth = passes.prepass(encoder, timers, &targets.depth, plan.draws.opaque.clone());
        if self.tailoring.is_depth_only {
            debug_assert!(settings.depth_prepass);
        } else if let Some((images, gbuffer)) = &targets.gbuffer {
            passes.gbuffer(encoder, timers, images, (&targets.depth, depth), plan.draws.opaque.clone());
            passes.resolve(encoder, timers, gbuffer, &targets.color);
            if !plan.draws.transparent.is_empty() {
                passes.transparent(encoder, timers, targets, plan.draws.transparent.clone());
            }
        } else {
            passes.forward(encoder, timers, targets, depth, &plan.draws, settings.debug_view.is_none());
        }

        let ([to_host, to_canvas], color) = (&mut self.presenters, &targets.color.view);
        let sensor = if settings.debug_view.is_none() { shot.camera.sensor_from_scene } else { glam::Mat3::IDENTITY };
        to_canvas.sensor_from_scene = sensor;
        to_host.sensor_from_scene = if self.painter.canvas().is_some() { glam::Mat3::IDENTITY } else { sensor };
        let picture = self.backdrop.as_ref().unwrap_or(color);
        match (target, self.painter.canvas().cloned()) {
            (Some(target), Some(canvas)) => {
                self.painter.mask().inspect(|mask| passes.silhouettes(encoder, timers, mask, plan.selection.clone()));
                to_canvas.present(
                    (encoder, uploads, Some((timers, "output"))),
                    picture,
                    &canvas,
                    &plan.mapping.at_origin(),
                    &output,
                );
                self.painter.paint((encoder, uploads, timers), &self.pipelines.marks, &self.overlay, color);
                let (whole, as_it_is) = (Mapping { visible: plan.mapping.region, ..plan.mapping }, Output::AS_IT_IS);
                to_host.present((encoder, uploads, Some((timers, "encoding"))), &canvas, target, &whole, &as_it_is);
            }
            (Some(target), None) => {
                to_host.present((encoder, uploads, Some((timers, "output"))), picture, target, &plan.mapping, &output)
            }
            (None, _) => {}
        }
        timers.end_frame(encoder, clusters.map(|clusters| &clusters.overflows.raw));
        uploads.finish(encoder);
    }
}

fn view_light(stage: &Stage, plan: &Plan, settings: &RasterSettings, uses_clusters: bool) -> ViewLight {
    let eye = &plan.eye;
    let depths = stage.extent.map_or([0.0, 1.0], |extent| eye.depths_of(&extent).map(|depth| depth.max(0.0)));
    let distances =
        stage.extent.filter(|_| !eye.is_orthographic).map_or(depths, |extent| extent.distances_from(eye.origin));
    let far = depths[1].min(eye.far).max(1e-6);
    let near = depths[0].clamp(far / 256.0, 0.99 * far);
    let slices_an_octave = CLUSTERS.z as f32 / (far / near).log2();
    ViewLight {
        slicing: [slices_an_octave, -slices_an_octave * near.log2()],
        depth_range: [distances[0], distances[1].max(1.001 * distances[0] + 1e-9)],
        uses_clusters: uses_clusters.into(),
        uses_grid: (!settings.reference).into(),
        has_shadows: plan.has_shadows.into(),
        debug_view: settings.debug_view.map_or(0, |view| view as u32),
        padding: [],
    }
}
