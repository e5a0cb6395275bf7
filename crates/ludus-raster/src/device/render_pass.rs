//! Begins a render pass, and times it.

use crate::device::resources::Image;
use crate::device::timers::Timers;
use wgpu::{Color, CommandEncoder, LoadOp, RenderPass, RenderPassColorAttachment, TextureView};

pub fn attachment(view: &TextureView, load: LoadOp<Color>) -> Option<RenderPassColorAttachment<'_>> {
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    Some(RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
}

pub fn begin<'a>(
    encoder: &'a mut CommandEncoder,
    timers: Option<&mut Timers>,
    name: &'static str,
    color_attachments: &[Option<RenderPassColorAttachment>],
) -> RenderPass<'a> {
    encoder.begin_render_pass(&describe(timers, name, color_attachments, None))
}

pub fn describe<'a>(
    timers: Option<&'a mut Timers>,
    name: &'static str,
    color_attachments: &'a [Option<RenderPassColorAttachment<'a>>],
    depth: Option<(&'a Image, LoadOp<f32>)>,
) -> wgpu::RenderPassDescriptor<'a> {
    wgpu::RenderPassDescriptor {
        label: Some(name),
        color_attachments,
        depth_stencil_attachment: depth.map(|(image, load)| wgpu::RenderPassDepthStencilAttachment {
            view: &image.view,
            depth_ops: Some(wgpu::Operations { load, store: wgpu::StoreOp::Store }),
            stencil_ops: None,
        }),
        timestamp_writes: timers.and_then(|timers| timers.render(name)),
        ..Default::default()
    }
}
