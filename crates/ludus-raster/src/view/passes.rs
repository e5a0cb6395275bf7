//! The passes of a frame. Each only records commands, from what it is given.

use crate::assets::material::{Class, GpuMaterial};
use crate::device::cutting::{Commands, Load, Share};
use crate::device::render_pass::{attachment, describe};
use crate::device::resources::Image;
use crate::device::timers::Timers;
use crate::draw::batching::{Batch, Draw};
use crate::draw::list::CameraDraws;
use crate::shadow::FaceJob;
use crate::stage::Stage;
use crate::view::pipelines::{BySide, Pipelines};
use crate::view::targets::{CLUSTERS, ClusterLists, Targets};
use std::ops::Range;
use wgpu::{BindGroup, Color, LoadOp, RenderPass, RenderPassColorAttachment, RenderPipeline};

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
    /// The load of a pass that shades the picture.
    pub load: Load,
}

const CLEAR: LoadOp<Color> = LoadOp::Clear(Color::TRANSPARENT);

/// Sets only the state that differs from one draw to the next.
struct Recorder<'a, 'b> {
    passes: &'a Passes<'a>,
    pass: &'a mut RenderPass<'b>,
    share: &'a mut Share,
    pipeline: Option<&'a RenderPipeline>,
    last: Option<Batch>,
    draws_edges: bool,
}

impl<'a> Recorder<'a, '_> {
    fn draw(&mut self, pipeline: &'a RenderPipeline, Draw { batch, instances }: &Draw) {
        let mesh = batch.mesh(self.passes.stage);
        let mut parts = self.share.take(&mesh.body.parts[batch.part as usize].triangles, instances.clone()).peekable();
        if parts.peek().is_none() {
            return;
        }
        if self.passes.is_reference {
            (self.last, self.pipeline) = (None, None);
        }
        let last = self.last.replace(*batch);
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
        let each = if wires.is_some() { 6 } else { 3 };
        parts.for_each(|[triangles, instances]| {
            self.pass.draw_indexed(each * triangles.start..each * triangles.end, 0, instances)
        });
    }
}

impl<'a> Passes<'a> {
    fn material(&self, batch: &Batch) -> &GpuMaterial {
        &self.stage.materials.by_id[batch.material as usize]
    }

    fn recorder<'b, 'c>(&'b self, pass: &'b mut RenderPass<'c>, share: &'b mut Share, eye: u32) -> Recorder<'b, 'c> {
        pass.set_bind_group(0, self.eyes, &[eye * EYE_STRIDE]);
        pass.set_vertex_buffer(2, self.placements.slice(..));
        Recorder { passes: self, pass, share, pipeline: None, last: None, draws_edges: false }
    }

    fn bind_light(&self, pass: &mut RenderPass) {
        pass.set_bind_group(0, self.eyes, &[0]);
        pass.set_bind_group(2, self.view, &[]);
        pass.set_bind_group(3, &self.stage.bindings.lighting, &[]);
    }

    fn draw_opaque(&self, pass: &mut RenderPass, share: &mut Share, pipelines: &BySide, draws: &Range<usize>) {
        let mut recorder = Recorder { draws_edges: self.is_wireframe, ..self.recorder(pass, share, 0) };
        for draw @ Draw { batch, .. } in &self.draws[draws.clone()] {
            let culling = if self.material(batch).culls_back { 1 + usize::from(batch.is_mirrored) } else { 0 };
            recorder.draw(&pipelines[usize::from(batch.has_holes)][culling], draw);
        }
    }

    /// An object's back faces are drawn before its front faces, which is the right order for any convex object.
    fn draw_transparent(&self, pass: &mut RenderPass, share: &mut Share, draws: &Range<usize>) {
        let (mut recorder, [tint, blend]) = (self.recorder(pass, share, 0), &self.pipelines.transparent);
        for draw @ Draw { batch, .. } in &self.draws[draws.clone()] {
            let (material, front) = (self.material(batch), usize::from(batch.is_mirrored));
            for &side in &[1 - front, front][usize::from(material.culls_back)..] {
                if material.class == Class::Glass {
                    recorder.draw(&tint[side], draw);
                }
                recorder.draw(&blend[side], draw);
            }
        }
    }

    fn depth_load(&self) -> Load {
        Load { shaded: None, ..self.load }
    }

    pub fn shadows(&self, commands: &mut Commands, timers: &mut Timers, atlas: &Image, jobs: &[FaceJob]) {
        commands.render(
            &describe(Some(timers), "shadows", &[], Some((atlas, LoadOp::Load))),
            self.depth_load(),
            |pass, share| {
                for (eye, job) in (1..).zip(jobs) {
                    let (corner, side) = (job.corner, job.eye.size.x);
                    pass.set_viewport(corner.x as f32, corner.y as f32, side as f32, side as f32, 0.0, 1.0);
                    pass.set_scissor_rect(corner.x, corner.y, side, side);
                    share.draw_screen(pass, &self.pipelines.clear_depth);
                    let mut recorder = self.recorder(pass, share, eye);
                    for draw in &self.draws[job.draws.clone()] {
                        recorder.draw(&self.pipelines.shadow[usize::from(draw.batch.has_holes)], draw);
                    }
                }
            },
        );
    }

    pub fn assign_lights(&self, encoder: &mut wgpu::CommandEncoder, timers: &mut Timers, lists: &ClusterLists) {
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
        commands: &mut Commands,
        timers: &mut Timers,
        depth: &Image,
        draws: &Range<usize>,
    ) -> LoadOp<f32> {
        let Some(pipelines) = &self.pipelines.prepass else { return LoadOp::Clear(0.0) };
        let descriptor = describe(Some(timers), "prepass", &[], Some((depth, LoadOp::Clear(0.0))));
        commands.render(&descriptor, self.depth_load(), |pass, share| self.draw_opaque(pass, share, pipelines, draws));
        LoadOp::Load
    }

    pub fn forward(
        &self,
        commands: &mut Commands,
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
        commands.render(
            &describe(Some(timers), "forward", &[color], Some((&targets.depth, depth))),
            self.load,
            |pass, share| {
                self.bind_light(pass);
                self.draw_opaque(pass, share, &self.pipelines.opaque, &draws.opaque);
                if has_sky {
                    pass.set_bind_group(1, self.view, &[]);
                    share.draw_screen(pass, &self.pipelines.screen);
                }
                self.draw_transparent(pass, share, &draws.transparent);
            },
        );
    }

    pub fn gbuffer(
        &self,
        commands: &mut Commands,
        timers: &mut Timers,
        images: &[Image; 4],
        depth: (&Image, LoadOp<f32>),
        draws: &Range<usize>,
    ) {
        let colors = images.each_ref().map(|image| attachment(&image.view, CLEAR));
        commands.render(&describe(Some(timers), "gbuffer", &colors, Some(depth)), self.load, |pass, share| {
            self.bind_light(pass);
            self.draw_opaque(pass, share, &self.pipelines.opaque, draws);
        });
    }

    pub fn resolve(&self, commands: &mut Commands, timers: &mut Timers, gbuffer: &BindGroup, color: &Image) {
        let (colors, load) = ([attachment(&color.view, CLEAR)], Load { triangles: 1, ..self.load });
        commands.render(&describe(Some(timers), "lighting", &colors, None), load, |pass, share| {
            self.bind_light(pass);
            pass.set_bind_group(1, gbuffer, &[]);
            share.draw_screen(pass, &self.pipelines.screen);
        });
    }

    pub fn transparent(&self, commands: &mut Commands, timers: &mut Timers, targets: &Targets, draws: &Range<usize>) {
        let (colors, depth) = ([attachment(&targets.color.view, LoadOp::Load)], Some((&targets.depth, LoadOp::Load)));
        commands.render(&describe(Some(timers), "transparent", &colors, depth), self.load, |pass, share| {
            self.bind_light(pass);
            self.draw_transparent(pass, share, draws);
        });
    }

    /// Draws with no depth test, so that nothing hides an outline.
    pub fn silhouettes(&self, commands: &mut Commands, timers: &mut Timers, mask: &Image, draws: &Range<usize>) {
        let colors = [attachment(&mask.view, CLEAR)];
        commands.render(&describe(Some(timers), "selection", &colors, None), self.depth_load(), |pass, share| {
            let mut recorder = self.recorder(pass, share, 0);
            self.draws[draws.clone()].iter().for_each(|draw| recorder.draw(&self.pipelines.silhouette, draw));
        });
    }
}
