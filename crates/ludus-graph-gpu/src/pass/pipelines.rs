//! Compiling a step for a device. This is the slow part of a graph, and may run on any thread.

use crate::host::sampling::Sampling;
use crate::pass::denoising::Denoising;
use crate::pass::limits::guarded;
use crate::pass::ray::ray_pass::RayPass;
use crate::resources::texture_format;
use ludus_core::{ErrorCode, Result};
use ludus_gpu::{buffer_type, texture_type};
use ludus_graph::codegen::unit::Unit;
use ludus_graph::codegen::wrapper::{FIRST_RESOURCE_BINDING, FRAME_BINDING};
use ludus_graph::document::manifest::Lighting;
use ludus_graph::document::{Blend, Compare, Cull, Format, Front, State};
use ludus_graph::link::step::{Action, Input, Step};
use ludus_graph::lower::plan::Plan;
use ludus_raster::{Context, MeshDraws, MeshPipelines, RasterSettings, Shading, Tailoring, VERTEX_LAYOUTS, View};
use std::sync::Arc;
use wgpu::{
    BindingType, BlendComponent, BlendFactor, BlendState, BufferBindingType, CompareFunction, ShaderStages,
    TextureSampleType,
};

#[derive(Debug)]
pub enum Work {
    Meshes(MeshPipelines, Box<MeshDraws>),
    Lit(Box<View>, wgpu::RenderPipeline),
    Screen(wgpu::RenderPipeline),
    Compute(wgpu::ComputePipeline),
    Ray(Box<RayPass>),
    Denoise(Box<Denoising>, wgpu::RenderPipeline),
    Copy,
}

struct Compiler<'a> {
    context: &'a Arc<Context>,
    plan: &'a Plan,
    step: &'a Step,
    layout: &'a wgpu::BindGroupLayout,
    sampling: &'a Sampling,
}

pub fn compile(
    context: &Arc<Context>,
    plan: &Plan,
    step: &Step,
    sampling: &Sampling,
) -> Result<(wgpu::BindGroupLayout, Work)> {
    guarded(context, step, || {
        let layout = layout(context, plan, step);
        Compiler { context, plan, step, layout: &layout, sampling }.work().map(|work| (layout, work))
    })
}

/// This must match the bindings that `ludus_graph::codegen::wrapper` declares.
fn layout(context: &Context, plan: &Plan, step: &Step) -> wgpu::BindGroupLayout {
    let read = step.inputs.iter().map(|input| match *input {
        Input::Own(_) => texture_type(TextureSampleType::Float { filterable: false }),
        Input::Resource(index) | Input::Previous(index) => match plan.resources[index].format {
            Format::Bytes => buffer_type(BufferBindingType::Storage { read_only: true }),
            format if format.is_integer() => texture_type(TextureSampleType::Uint),
            format => texture_type(TextureSampleType::Float { filterable: format.blends() }),
        },
    });

    let written =
        step.outputs.iter().filter(|_| step.is_compute()).map(|output| match plan.resources[output.resource].format {
            Format::Bytes => buffer_type(BufferBindingType::Storage { read_only: false }),
            format => BindingType::StorageTexture {
                access: wgpu::StorageTextureAccess::WriteOnly,
                format: texture_format(format),
                view_dimension: wgpu::TextureViewDimension::D2,
            },
        });
    let moving =
        BindingType::Buffer { ty: BufferBindingType::Uniform, has_dynamic_offset: true, min_binding_size: None };
    let samplers =
        [wgpu::SamplerBindingType::Filtering, wgpu::SamplerBindingType::NonFiltering].map(BindingType::Sampler);
    let shared = buffer_type(BufferBindingType::Storage { read_only: false });
    let [second, third] = if step.ray().is_some() { [shared; 2] } else { samplers };
    let fixed = (FRAME_BINDING..).zip([buffer_type(BufferBindingType::Uniform), second, third]);
    let types = step
        .uniforms
        .iter()
        .map(|&(slot, _)| (slot, moving))
        .chain(fixed)
        .chain((FIRST_RESOURCE_BINDING..).zip(read.chain(written)));
    let visibility = match step.action {
        Action::Compute { .. } | Action::Ray(_) => ShaderStages::COMPUTE,
        Action::Meshes { .. } => ShaderStages::VERTEX_FRAGMENT,
        _ => ShaderStages::FRAGMENT,
    };
    let entries =
        Vec::from_iter(types.map(|(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }));
    context
        .gpu
        .device
        .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(&step.name), entries: &entries })
}

fn depth_test(compare: Option<Compare>, is_reversed: bool) -> CompareFunction {
    match (compare.unwrap_or(Compare::LessEqual), is_reversed) {
        (Compare::Equal, _) => CompareFunction::Equal,
        (Compare::Always, _) => CompareFunction::Always,
        (Compare::Less, false) | (Compare::Greater, true) => CompareFunction::Less,
        (Compare::Less, true) | (Compare::Greater, false) => CompareFunction::Greater,
        (Compare::LessEqual, false) | (Compare::GreaterEqual, true) => CompareFunction::LessEqual,
        (Compare::LessEqual, true) | (Compare::GreaterEqual, false) => CompareFunction::GreaterEqual,
    }
}

impl Compiler<'_> {
    fn module(&self, unit: &Unit) -> Result<wgpu::ShaderModule> {
        Ok(self.context.gpu.shader(&unit.program, unit.compile()?.0))
    }

    fn work(&self) -> Result<Work> {
        let screen = |unit, state: &State| self.module(unit).map(|module| self.render([&module; 2], state, None));
        Ok(match &self.step.action {
            Action::Meshes { vertex, fragment, state, .. } => {
                let (vertex, fragment) = (self.module(vertex)?, self.module(fragment)?);
                Work::Meshes(
                    [false, true].map(|it| self.render([&vertex, &fragment], state, Some(it))),
                    MeshDraws::new(self.context)?.into(),
                )
            }
            Action::Lit { lighting, has_prepass, hooks, transfer } => {
                let mut settings = RasterSettings::default();
                settings.shading = match lighting {
                    Some(Lighting::ClusteredDeferred) => Shading::Deferred,
                    Some(Lighting::ClusteredForward) => Shading::Clustered,
                    _ => Shading::Forward,
                };
                (settings.depth_prepass, settings.shadows) = (*has_prepass || lighting.is_none(), lighting.is_some());
                let is_conventional = !self.step.outputs.iter().any(|it| self.plan.resources[it.resource].reverse_z);
                let tailoring = Tailoring {
                    hooks: hooks.iter().map(|it| it.text.clone()).collect(),
                    is_depth_only: lighting.is_none(),
                    is_conventional,
                };
                let view = View::tailored(self.context, wgpu::TextureFormat::Rgba16Float, settings, tailoring)
                    .map_err(|error| match error.code() {
                        ErrorCode::Unsupported => self.step.error(
                            ErrorCode::RenderGraphCapability,
                            error.message(),
                            "use the profile ForwardLit",
                        ),
                        _ => error,
                    })?;
                Work::Lit(
                    view.into(),
                    screen(transfer, &State { depth_compare: Some(Compare::Always), ..State::default() })?,
                )
            }
            Action::Screen { unit, state } => Work::Screen(screen(unit, state)?),
            Action::Compute { unit, .. } => {
                Work::Compute(self.context.gpu.compute_pipeline(&self.step.name, unit.compile()?.0, &[self.layout]))
            }
            Action::Ray(_) => Work::Ray(RayPass::new(self.context, self.sampling)?.into()),
            Action::Denoise { quality, unit } => {
                Work::Denoise(Denoising::new(self.context, *quality)?.into(), screen(unit, &State::default())?)
            }
            Action::Copy => Work::Copy,
        })
    }

    /// `is_mirrored` is `None` for a pass that draws no meshes.
    fn render(
        &self,
        [vertex, fragment]: [&wgpu::ShaderModule; 2],
        state: &State,
        is_mirrored: Option<bool>,
    ) -> wgpu::RenderPipeline {
        let outputs = self.step.outputs.iter().map(|output| &self.plan.resources[output.resource]);
        let add =
            BlendComponent { src_factor: BlendFactor::One, dst_factor: BlendFactor::One, ..BlendComponent::REPLACE };
        let blend = match state.blend {
            Some(Blend::Additive) => Some(BlendState { color: add, alpha: add }),
            Some(Blend::Premultiplied) => Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
            _ => None,
        };
        let colors = outputs.clone().filter(|it| it.format != Format::Depth32Float);
        let targets =
            Vec::from_iter(colors.map(|it| Some(wgpu::ColorTargetState { blend, ..texture_format(it.format).into() })));
        let groups = [self.layout, self.context.material_layout()];
        let is_clockwise = (state.front == Some(Front::Clockwise)) != (is_mirrored == Some(true));
        let cull_mode = match state.cull {
            Some(Cull::Back) => Some(wgpu::Face::Back),
            Some(Cull::Front) => Some(wgpu::Face::Front),
            _ => None,
        };
        self.context.gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(&self.step.name),
            layout: Some(&self.context.gpu.pipeline_layout(&groups[..1 + usize::from(is_mirrored.is_some())])),
            vertex: wgpu::VertexState {
                module: vertex,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: if is_mirrored.is_some() { &VERTEX_LAYOUTS } else { &[] },
            },
            primitive: wgpu::PrimitiveState {
                cull_mode,
                front_face: if is_clockwise { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
                ..Default::default()
            },
            depth_stencil: outputs.clone().find(|it| it.format == Format::Depth32Float).map(|depth| {
                wgpu::DepthStencilState {
                    format: wgpu::TextureFormat::Depth32Float,
                    depth_write_enabled: Some(state.depth_write.unwrap_or(true)),
                    depth_compare: Some(depth_test(state.depth_compare, depth.reverse_z)),
                    stencil: Default::default(),
                    bias: Default::default(),
                }
            }),
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module: fragment,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &targets,
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}
