//! Recording a planned frame.

use crate::host::Host;
use crate::host::frame::Frame;
use crate::pass::Pass;
use crate::pass::frame_record::{self, STRIDE};
use crate::pass::pipelines::Work;
use crate::pass::ray::ray_pass::RayPass;
use crate::resources::uniforms::Uniforms;
use crate::resources::{Resources, writes};
use crate::runner::Runner;
use ludus_gpu::TextureReadback;
use ludus_graph::codegen::interface::BLOCK_BYTES;
use ludus_graph::codegen::wrapper::{FIRST_RESOURCE_BINDING, FRAME_BINDING};
use ludus_graph::document::Format;
use ludus_graph::link::step::{Action, Input, Output, Step};
use ludus_graph::lower::plan::Plan;
use ludus_raster::{Commands, Context, Load, SamplerKey, Share, Timers};
use wgpu::{BindingResource, BufferBinding, BufferSize, CommandEncoder, LoadOp, Operations, StoreOp};

const MAX_COLORS: usize = 8;
const MAX_UNIFORMS: usize = 8;

struct Recorder<'a> {
    context: &'a Context,
    uniforms: &'a Uniforms,
    /// The bands of each ray pass, once a frame has been timed.
    bands: Option<u32>,
    /// The samples that the last ray pass has averaged.
    samples: u32,
    plan: &'a Plan,
    resources: &'a Resources,
    records: &'a wgpu::Buffer,
    block_count: usize,
    epoch: u64,
}

impl Runner {
    /// Each of `wanted` is copied for the host after its last write, before another target can have its texture.
    /// If the frame [is cut](Self::is_cut), the encoder is submitted and replaced on the way.
    pub fn record(
        &mut self,
        encoder: &mut CommandEncoder,
        host: &mut Host,
        frame: &Frame,
        wanted: &[usize],
    ) -> Vec<TextureReadback> {
        let Some(resources) = &self.resources else { return Vec::new() };
        let (plan, steps) = (&self.linked.plan, &self.linked.steps);
        self.record_bytes.clear();
        let (launch, restarts) = (self.progress.begin(host, frame), self.progress.must_restart);
        for (pass, step) in self.passes.iter_mut().zip(steps) {
            let previous = std::mem::replace(&mut pass.last_sight, pass.sight);
            let camera = pass
                .sight
                .map(|sight| sight.record(&previous.unwrap_or(sight), frame.jitter.pixels))
                .unwrap_or_default();
            let texture = step.outputs.iter().find(|it| plan.resources[it.resource].format != Format::Bytes);
            let size = texture.map_or(resources.view_size, |it| resources.sizes[it.resource]);
            let record = frame_record::Frame {
                camera,
                size,
                number: frame.number,
                ludus_gain: host.gain(frame),
                padding: [0; 3],
                age: resources.age,
                threads: pass.threads,
                seconds: frame.seconds,
            };
            self.record_bytes.extend(bytemuck::bytes_of(&record));
            self.record_bytes.resize(self.record_bytes.len().next_multiple_of(STRIDE), 0);
            match (&mut pass.work, step.ray(), pass.sight) {
                (Work::Meshes(_, draws), ..) => draws.upload(encoder, &mut host.uploads),
                (Work::Ray(pass), Some(ray), Some(sight)) => {
                    pass.begin(ray, launch, [sight, previous.unwrap_or(sight)], host.sampling.warm_up.unwrap_or(0));
                    pass.forget(encoder, ray, &host.sampling, restarts);
                }
                _ => {}
            }
        }
        host.uploads.write(encoder, &self.records, &self.record_bytes);
        host.uniforms.upload(encoder, &mut host.uploads);
        host.contents.upload((encoder, &mut host.uploads), plan, resources, restarts);
        self.prepared.iter_mut().for_each(|it| it.copy(encoder, resources));
        self.timers.begin_frame(&host.context);

        let mut recorder = Recorder {
            context: &host.context,
            uniforms: &host.uniforms,
            bands: self.frame_time.pieces(),
            samples: 0,
            plan,
            resources,
            records: &self.records.raw,
            block_count: self.package.interface.blocks.len(),
            epoch: self.epoch,
        };
        let mut copies = Vec::from_iter(wanted.iter().map(|_| None));
        for (index, (pass, step)) in self.passes.iter_mut().zip(steps).enumerate() {
            let is_wiped =
                resources.age == 0 || step.outputs.iter().any(|it| restarts && plan.resources[it.resource].restarts);
            let rests =
                step.ray().is_some_and(|ray| ray.only_on_scene_change) && !self.progress.has_new_scene && !is_wiped;
            if !host.settings.skips(step) && !rests {
                let commands =
                    &mut Commands { gpu: &host.context.gpu, encoder, uploads: &mut host.uploads, pieces: self.pieces };
                recorder.step(commands, &mut self.timers, (index, step), pass, frame);
            }
            let is_done = |resource: usize| !steps[index + 1..].iter().any(|later| writes(later, resource));
            for (copy, &resource) in
                copies.iter_mut().zip(wanted).filter(|(copy, resource)| copy.is_none() && is_done(**resource))
            {
                *copy = resources
                    .view(resource, false)
                    .map(|view| TextureReadback::start(&host.context.gpu, encoder, view.texture()));
            }
        }
        self.timers.end_frame(encoder, None);
        self.progress.end();
        // The parity must go on changing, and an age of zero means that there is no history.
        self.resources.iter_mut().for_each(|it| it.age = it.age.checked_add(1).unwrap_or(2));
        copies.into_iter().flatten().collect()
    }
}

impl Recorder<'_> {
    fn bind_group(
        &self,
        layout: &wgpu::BindGroupLayout,
        (index, step): (usize, &Step),
        (images, rays): (Option<&[wgpu::TextureView; 2]>, Option<&RayPass>),
    ) -> wgpu::BindGroup {
        let part = |buffer, offset: usize, size: usize| {
            BindingResource::Buffer(BufferBinding { buffer, offset: offset as u64, size: BufferSize::new(size as u64) })
        };
        let uniforms = step.uniforms.iter().map(|&(slot, _)| (slot, part(&self.uniforms.buffer.raw, 0, BLOCK_BYTES)));
        let samplers = [true, false].map(|blends| self.context.sampler(SamplerKey { blends, ..SamplerKey::CLAMPED }));
        let fixed = match rays {
            Some(pass) => [&pass.uniform, &pass.status, &pass.film].map(|it| it.raw.as_entire_binding()),
            None => [
                part(self.records, index * STRIDE, STRIDE),
                BindingResource::Sampler(&samplers[0]),
                BindingResource::Sampler(&samplers[1]),
            ],
        };
        let read = step.inputs.iter().filter_map(|input| match *input {
            Input::Resource(resource) => self.resources.binding(resource, false),
            Input::Previous(resource) => self.resources.binding(resource, true),
            Input::Own(image) => Some(BindingResource::TextureView(&images?[image])),
        });
        let written = step
            .outputs
            .iter()
            .filter(|_| step.is_compute())
            .filter_map(|it| self.resources.binding(it.resource, false));
        let all =
            uniforms.chain((FRAME_BINDING..).zip(fixed)).chain((FIRST_RESOURCE_BINDING..).zip(read.chain(written)));
        let entries = Vec::from_iter(all.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }));
        self.context.gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(&step.name),
            layout,
            entries: &entries,
        })
    }

    /// What a plan may discard is cleared and stored, so that no pixel ever depends on the pool.
    fn render(
        &self,
        commands: &mut Commands,
        (name, outputs): (&str, &[Output]),
        (timestamp_writes, triangles): (Option<wgpu::RenderPassTimestampWrites>, u64),
        draw: impl FnMut(&mut wgpu::RenderPass, &mut Share),
    ) {
        let (mut colors, mut count, mut depth_stencil_attachment) = ([const { None }; MAX_COLORS], 0, None);
        for &Output { resource, clears, .. } in outputs {
            let Some(view) = self.resources.view(resource, false) else { continue };
            if self.plan.resources[resource].format == Format::Depth32Float {
                let load = if clears {
                    LoadOp::Clear(f32::from(!self.plan.resources[resource].reverse_z))
                } else {
                    LoadOp::Load
                };
                let depth_ops = Some(Operations { load, store: StoreOp::Store });
                depth_stencil_attachment =
                    Some(wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None });
            } else {
                let ops = Operations {
                    load: if clears { LoadOp::Clear(wgpu::Color::TRANSPARENT) } else { LoadOp::Load },
                    store: StoreOp::Store,
                };
                colors[count] =
                    Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops });
                count += 1;
            }
        }
        let color_attachments = &colors[..count];
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some(name),
            color_attachments,
            depth_stencil_attachment,
            timestamp_writes,
            ..Default::default()
        };
        let shaded = outputs.first().filter(|_| triangles > 0).map(|it| self.resources.sizes[it.resource]);
        commands.render(&descriptor, Load { shaded, triangles }, draw);
    }

    /// `filled` is one that the pass writes whole.
    fn clear(&self, commands: &mut Commands, step: &Step, filled: Option<usize>) {
        for output in step.outputs.iter().filter(|output| output.clears && Some(output.resource) != filled) {
            match self.resources.buffer(output.resource) {
                Some(buffer) => commands.encoder.clear_buffer(&buffer.raw, 0, None),
                None => self.render(commands, (&step.name, &[*output]), (None, 0), |_, _| {}),
            }
        }
    }

    fn step(
        &mut self,
        commands: &mut Commands,
        timers: &mut Timers<usize>,
        (index, step): (usize, &Step),
        pass: &mut Pass,
        frame: &Frame,
    ) {
        if let (Action::Copy, &[Input::Resource(from)], [to]) = (&step.action, &step.inputs[..], &step.outputs[..]) {
            if let [Some(from), Some(to)] =
                [from, to.resource].map(|it| self.resources.view(it, false).map(wgpu::TextureView::texture))
            {
                commands.encoder.copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), from.size());
            }
            return;
        }
        let mut images = None;
        if let (Work::Lit(view, _), Some(plan), Some(camera)) = (&mut pass.work, pass.lit_plan.take(), step.camera) {
            commands.end_piece();
            view.record(commands.encoder, commands.pieces, &frame.shot(camera), &plan);
            view.end_frame(commands.encoder, &plan);
            images = view.images().map(|images| images.map(Clone::clone));
        }
        if let (Work::Denoise(denoising, _), &[Input::Resource(noisy), _]) = (&mut pass.work, &step.inputs[..]) {
            if let Some(noisy) = self.resources.view(noisy, false) {
                denoising.offer(commands.encoder, noisy, self.samples);
            }
            images = Some([0, 1].map(|_| denoising.shown().clone()));
        }
        let rays = if let Work::Ray(rays) = &pass.work { Some(&**rays) } else { None };
        let key = (self.epoch, self.uniforms.buffer.raw.clone(), images, rays.map(|it| it.film.raw.clone()));
        let group = pass.bound[self.resources.age as usize % 2]
            .get(key, |(_, _, images, _)| self.bind_group(&pass.layout, (index, step), (images.as_ref(), rays)));
        let offsets = |set: u32| -> [u32; MAX_UNIFORMS] {
            std::array::from_fn(|place| {
                step.uniforms
                    .get(place)
                    .map_or(0, |(_, block)| ((set as usize * self.block_count + block) * BLOCK_BYTES) as u32)
            })
        };
        let bind =
            |pass: &mut wgpu::RenderPass, set| pass.set_bind_group(0, group, &offsets(set)[..step.uniforms.len()]);
        match (&pass.work, &step.action) {
            (Work::Meshes(pipelines, draws), _) => {
                let set_of = |id| if step.uniforms.is_empty() { 0 } else { self.uniforms.set_of(id) };
                let timed = (timers.render(index), draws.report.triangles);
                self.render(commands, (&step.name, &step.outputs), timed, |pass, share| {
                    draws.record((pass, share), frame.stage, pipelines, set_of, bind);
                });
            }
            (Work::Lit(_, pipeline) | Work::Screen(pipeline) | Work::Denoise(_, pipeline), _) => {
                self.render(commands, (&step.name, &step.outputs), (timers.render(index), 1), |pass, share| {
                    bind(pass, 0);
                    share.draw_screen(pass, pipeline);
                });
            }
            (Work::Compute(pipeline), Action::Compute { group_size, .. }) => {
                self.clear(commands, step, None);
                let [x, y, z] = [0, 1, 2].map(|axis| pass.threads[axis].div_ceil(group_size[axis]));
                let mut pass = commands.encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
                    label: Some(&step.name),
                    timestamp_writes: timers.compute(index),
                });
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, group, &offsets(0)[..step.uniforms.len()]);
                pass.dispatch_workgroups(x, y, z);
                drop(pass);
                commands.end_piece();
            }
            (Work::Ray(rays), Action::Ray(ray)) => {
                self.clear(commands, step, ray.color.filter(|_| ray.threads.is_none()));
                let bound = (group, &offsets(0)[..step.uniforms.len()]);
                let rows = commands.pieces.map(|_| rays.band_rows(self.context, ray, self.bands));
                rays.dispatch(commands, (step, rows), bound, timers.compute(index));
                self.samples = rays.work.launch.age.saturating_add(1).min(ray.sample_limit.unwrap_or(u32::MAX));
            }
            _ => unreachable!("a pass is compiled from its step, and copies have been made"),
        }
    }
}
