//! The passes of a frame. Each only records commands, from what it is given.

use crate::assets::material::{Class, GpuMaterial};
use crate::device::render_pass::{attachment, begin};
use crate::device::resources::Image;
use crate::device::timers::Timers;
use crate::draw::batching::{Batch, Draw};
use crate::draw::list::CameraDraws;
use crate::shadow::FaceJob;
use crate::stage::Stage;
use crate::view::pipelines::{BySide, Pipelines};
use crate::view::targets::{CLUSTERS, ClusterLists, Targets};
use std::ops::Range;
use wgpu::{BindGroup, Color, CommandEncoder, LoadOp, RenderPass, RenderPassColorAttachment, RenderPipeline};

/// The stride in bytes from one eye to the next. It is a multiple of every device's required alignment.
pub const EYE_STRIDE: u32 = 256;

/// The inputs that the passes share.
pub struct Passes<'a> {
    pub stage: &'a Stage,
    pub pipelines: &'a Pipelines,
    pub draws: &'a [Draw],
    pub placements: &'a wgpu::Buffer,
    /// The camera, and then the eye of each shadow job.
    pub eyes: &'a BindGroup,
    pub view: &'a BindGroup,
    pub is_wireframe: bool,
    /// Whether every draw sets all of its state.
    pub is_reference: bool,
}

const CLEAR: LoadOp<Color> = LoadOp::Clear(Color::TRANSPARENT);

/// Sets only the state that differs from one draw to the next.
struct Recorder<'a, 'b> {
    passes: &'a Passes<'a>,
    pass: &'a mut RenderPass<'b>,
    pipeline: Option<&'a RenderPipeline>,
    last: Option<Batch>,
    draws_edges: bool,
}

impl<'a> Recorder<'a, '_> {
    fn draw(&mut self, pipeline: &'a RenderPipeline, Draw { batch, instances }: &Draw) {
        if self.passes.is_reference {
            (self.last, self.pipeline) = (None, None);
        }
        let (last, mesh) = (self.last.replace(*batch), batch.mesh(self.passes.stage));
        if !self.pipeline.replace(pipeline).is_some_and(|last| std::ptr::eq(last, pipeline)) {
            self.pass.set_pipeline(pipeline);
        }
        if batch.material != Batch::NO_MATERIAL && last.is_none_or(|last| last.material != batch.material) {
            self.pass.set_bind_group(1, &self.passes.material(batch).bind_group, &[]);
        }
        let wires = mesh.body.wires.get().filter(|_| self.draws_edges);
        if last.is_none_or(|last| (last.mesh, last.is_baked) != (batch.mesh, batch.is_baked)) {
            self.pass.set_vertex_buffer(0, mesh.shape.0.raw.slice(..));
            self.pass.set_vertex_buffer(1, mesh.body.texture_vertices.raw.slice(..));
            self.pass.set_index_buffer(wires.unwrap_or(&mesh.body.indices).raw.slice(..), wgpu::IndexFormat::Uint32);
        }
        let (triangles, each) = (&mesh.body.parts[batch.part as usize].triangles, if wires.is_some() { 6 } else { 3 });
        self.pass.draw_indexed(each * triangles.start..each * triangles.end, 0, instances.clone());
    }
}

impl<'a> Passes<'a> {
    fn material(&self, batch: &Batch) -> &GpuMaterial {
        &self.stage.materials.by_id[batch.material as usize]
    }

    fn recorder<'b, 'c>(&'b self, pass: &'b mut RenderPass<'c>, eye: u32) -> Recorder<'b, 'c> {
        pass.set_bind_group(0, self.eyes, &[eye * EYE_STRIDE]);
        pass.set_vertex_buffer(2, self.placements.slice(..));
        Recorder { passes: self, pass, pipeline: None, last: None, draws_edges: false }
    }

    fn bind_light(&self, pass: &mut RenderPass) {
        pass.set_bind_group(0, self.eyes, &[0]);
        pass.set_bind_group(2, self.view, &[]);
        pass.set_bind_group(3, &self.stage.bindings.lighting, &[]);
    }

    fn draw_opaque(&self, pass: &mut RenderPass, pipelines: &BySide, draws: Range<usize>) {
        let mut recorder = Recorder { draws_edges: self.is_wireframe, ..self.recorder(pass, 0) };
        for draw @ Draw { batch, .. } in &self.draws[draws] {
            let culling = if self.material(batch).culls_back { 1 + usize::from(batch.is_mirrored) } else { 0 };
            recorder.draw(&pipelines[usize::from(batch.has_holes)][culling], draw);
        }
    }

    /// An object's back faces are drawn before its front faces, which is the right order for any convex object.
    fn draw_transparent(&self, pass: &mut RenderPass, draws: Range<usize>) {
        let (mut recorder, [tint, blend]) = (self.recorder(pass, 0), &self.pipelines.transparent);
        for draw @ Draw { batch, .. } in &self.draws[draws] {
            let (material, front) = (self.material(batch), usize::from(batch.is_mirrored));
            for &side in &[1 - front, front][usize::from(material.culls_back)..] {
                if material.class == Class::Glass {
                    recorder.draw(&tint[side], draw);
                }
                recorder.draw(&blend[side], draw);
            }
        }
    }

    pub fn shadows(&self, encoder: &mut CommandEncoder, timers: &mut Timers, atlas: &Image, jobs: &[FaceJob]) {
        let mut pass = begin(encoder, Some(timers), "shadows", &[], Some((atlas, LoadOp::Load)));
        for (eye, job) in (1..).zip(jobs) {
            let (corner, side) = (job.corner, job.eye.size.x);
            pass.set_viewport(corner.x as f32, corner.y as f32, side as f32, side as f32, 0.0, 1.0);
            pass.set_scissor_rect(corner.x, corner.y, side, side);
            pass.set_pipeline(&self.pipelines.clear_depth);
            pass.draw(0..3, 0..1);
            let mut recorder = self.recorder(&mut pass, eye);
            for draw in &self.draws[job.draws.clone()] {
                recorder.draw(&self.pipelines.shadow[usize::from(draw.batch.has_holes)], draw);
            }
        }
    }

    pub fn assign_lights(&self, encoder: &mut CommandEncoder, timers: &mut Timers, lists: &ClusterLists) {
        let Some(pipeline) = &self.pipelines.assign_lights else { return };
        encoder.clear_buffer(&lists.overflows.raw, 0, None);
        let descriptor =
            wgpu::ComputePassDescriptor { label: Some("clusters"), timestamp_writes: timers.compute("clusters") };
        let mut pass = encoder.begin_compute_pass(&descriptor);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, self.eyes, &[0]);
        pass.set_bind_group(1, &lists.bind_group, &[]);
        pass.set_bind_group(2, self.stage.bindings.assigning.as_ref(), &[]);
        pass.dispatch_workgroups(CLUSTERS.x, CLUSTERS.y, 1);
    }

    /// Returns how the next pass must load the depth.
    pub fn prepass(
        &self,
        encoder: &mut CommandEncoder,
        timers: &mut Timers,
        depth: &Image,
        draws: Range<usize>,
    ) -> LoadOp<f32> {
        let Some(pipelines) = &self.pipelines.prepass else { return LoadOp::Clear(0.0) };
        self.draw_opaque(
            &mut begin(encoder, Some(timers), "prepass", &[], Some((depth, LoadOp::Clear(0.0)))),
            pipelines,
            draws,
        );
        LoadOp::Load
    }

    pub fn forward(
        &self,
        encoder: &mut CommandEncoder,
        timers: &mut Timers,
        targets: &Targets,
        depth: LoadOp<f32>,
        draws: &CameraDraws,
        has_sky: bool,
    ) {
        let far = LoadOp::Clear(Color { a: half::f16::MAX.to_f64(), ..Color::BLACK });
        let color = match &targets.samples {
            Some(samples) => attachment(&samples.view, far)
                .map(|it| RenderPassColorAttachment { resolve_target: Some(&targets.color.view), ..it }),
            None => attachment(&targets.color.view, far),
        };
        let mut pass = begin(encoder, Some(timers), "forward", &[color], Some((&targets.depth, depth)));
        self.bind_light(&mut pass);
        self.draw_opaque(&mut pass, &self.pipelines.opaque, draws.opaque.clone());
        if has_sky {
            pass.set_bind_group(1, self.view, &[]);
            pass.set_pipeline(&self.pipelines.screen);
            pass.draw(0..3, 0..1);
        }
        self.draw_transparent(&mut pass, draws.transparent.clone());
    }

    pub fn gbuffer(
        &self,
        encoder: &mut CommandEncoder,
        timers: &mut Timers,
        images: &[Image; 4],
        depth: (&Image, LoadOp<f32>),
        draws: Range<usize>,
    ) {
        let colors = images.each_ref().map(|image| attachment(&image.view, CLEAR));
        let mut pass = begin(encoder, Some(timers), "gbuffer", &colors, Some(depth));
        self.bind_light(&mut pass);
        self.draw_opaque(&mut pass, &self.pipelines.opaque, draws);
    }

    pub fn resolve(&self, encoder: &mut CommandEncoder, timers: &mut Timers, gbuffer: &BindGroup, color: &Image) {
        let mut pass = begin(encoder, Some(timers), "lighting", &[attachment(&color.view, CLEAR)], None);
        self.bind_light(&mut pass);
        pass.set_bind_group(1, gbuffer, &[]);
        pass.set_pipeline(&self.pipelines.screen);
        pass.draw(0..3, 0..1);
    }

    pub fn transparent(
        &self,
        encoder: &mut CommandEncoder,
        timers: &mut Timers,
        targets: &Targets,
        draws: Range<usize>,
    ) {
        let color = attachment(&targets.color.view, LoadOp::Load);
        let mut pass = begin(encoder, Some(timers), "transparent", &[color], Some((&targets.depth, LoadOp::Load)));
        self.bind_light(&mut pass);
        self.draw_transparent(&mut pass, draws);
    }

    /// Draws with no depth test, so that nothing hides an outline.
    pub fn silhouettes(&self, encoder: &mut CommandEncoder, timers: &mut Timers, mask: &Image, draws: Range<usize>) {
        let mut pass = begin(encoder, Some(timers), "selection", &[attachment(&mask.view, CLEAR)], None);
        let mut recorder = self.recorder(&mut pass, 0);
        self.draws[draws].iter().for_each(|draw| recorder.draw(&self.pipelines.silhouette, draw));
    }
}
