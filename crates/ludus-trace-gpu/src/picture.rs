//! A tracer's image as a texture, which never leaves the device.

use crate::GpuTracer;
use crate::kernel::PICTURE_FORMAT;
use ludus_core::{Error, ErrorCode, Result};
use ludus_gpu::Gpu;
use wgpu::{BindingResource, TextureUsages};

#[derive(Debug)]
pub struct Picture {
    pub view: wgpu::TextureView,
    pipeline: wgpu::ComputePipeline,
    /// A bind group for each page of the film, with the number of rows in that page.
    pages: Vec<(wgpu::BindGroup, u32)>,
}

impl Picture {
    pub fn new(gpu: &Gpu, tracer: &GpuTracer) -> Result<Self> {
        let (width, height) = (tracer.integral().width, tracer.integral().height);
        let allowed = gpu.device.limits().max_texture_dimension_2d;
        if width.max(height) > allowed {
            let message = format!("the picture is {width} x {height}, and this device allows {allowed} a side");
            return Err(Error::new(ErrorCode::Capacity, message, "make it smaller, or raise the device's limit"));
        }
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("traced picture"),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: PICTURE_FORMAT,
            usage: TextureUsages::STORAGE_BINDING | TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        });
        let (view, pipeline) = (texture.create_view(&Default::default()), tracer.kernel.show.clone());
        let pages = tracer.pages().map(|page| {
            let rows = gpu.upload("rows", bytemuck::bytes_of(&page.rows), wgpu::BufferUsages::UNIFORM);
            let resources =
                [rows.as_entire_binding(), page.sums.as_entire_binding(), BindingResource::TextureView(&view)];
            (gpu.bind_group(&pipeline.get_bind_group_layout(0), resources), page.rows[1] - page.rows[0])
        });
        Ok(Self { pages: pages.collect(), view, pipeline })
    }

    /// Brings the texture up to date with the work that has been submitted.
    pub fn refresh(&self, encoder: &mut wgpu::CommandEncoder) {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        for (bind_group, rows) in &self.pages {
            pass.set_bind_group(0, bind_group, &[]);
            pass.dispatch_workgroups(self.view.texture().width().div_ceil(8), rows.div_ceil(8), 1);
        }
    }
}
