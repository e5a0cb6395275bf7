//! Batches of a user's rays, traced on the device.

use crate::GpuScene;
use crate::kernel::QUERY;
use crate::records::{Answer, Query};
use ludus_gpu::{Gpu, Readback, buffer_type};
use ludus_shading::NONE;

use ludus_accel::traversal::candidate::RayFilter;
use ludus_accel::traversal::{Hit, Ray};
use ludus_core::{Error, ErrorCode, Result};
use ludus_scene::Traversal;
use wgpu::BufferBindingType::Storage;
use wgpu::BufferUsages;

const GROUP_SIZE: usize = 64;

#[derive(Debug)]
pub struct GpuQueries {
    gpu: Gpu,
    scene: GpuScene,
    pipeline: wgpu::ComputePipeline,
}

impl GpuQueries {
    pub fn new(gpu: &Gpu, scene: GpuScene) -> Result<Self> {
        let layout = gpu.bind_group_layout(&[true, false].map(|read_only| buffer_type(Storage { read_only })));
        let module = scene.source.compose(QUERY, Default::default(), true)?;
        let pipeline = gpu.compute_pipeline("query", module, &scene.layouts(&layout));
        gpu.check().map(|()| Self { gpu: gpu.clone(), scene, pipeline })
    }

    /// Blocks until every ray is traced. With `wants_any`, a hit says only that the ray hit something.
    pub fn trace(&self, rays: &[(Ray, RayFilter)], wants_any: bool) -> Result<Vec<Option<Hit>>> {
        let batch_size = if self.scene.traversal() == Traversal::Loop { 1 << 12 } else { 1 << 20 };
        let mut answers: Vec<Answer> = Vec::with_capacity(rays.len());
        for batch in rays.chunks(batch_size) {
            let pending = self.submit(batch, wants_any);
            self.gpu.wait_until(|| pending.is_ready())?;
            pending.read(|bytes| answers.extend_from_slice(bytemuck::cast_slice(bytes)))?;
        }
        if let Some(index) = answers.iter().position(|answer| answer.is_finished == 0) {
            let help = "use the bvh traversal, update the driver, or query on the CPU";
            return Err(Error::new(ErrorCode::Device, format!("the GPU did not finish ray {index}"), help));
        }
        let hit = |Answer { barycentric, t, triangle, instance, .. }| {
            (triangle != NONE).then(|| Hit { t, triangle, instance, barycentric: glam::Vec2::from(barycentric) })
        };
        Ok(answers.into_iter().map(hit).collect())
    }

    fn submit(&self, rays: &[(Ray, RayFilter)], wants_any: bool) -> Readback {
        let query = |(ray, filter): &(Ray, RayFilter)| Query {
            origin: ray.origin.into(),
            t_max: ray.t_max,
            direction: ray.direction.into(),
            mask: filter.mask.unwrap_or(u8::MAX).into(),
            seed: filter.seed,
            wants_any: wants_any.into(),
            padding: [0; _],
        };
        let queries: Vec<Query> = rays.iter().map(query).collect();
        let queries = self.gpu.upload("queries", bytemuck::cast_slice(&queries), BufferUsages::STORAGE);
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
        let answers = self.gpu.buffer("answers", (rays.len() * size_of::<Answer>()) as u64, usage);
        let resources = [&queries, &answers].map(wgpu::Buffer::as_entire_binding);
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        self.scene.bind(&mut pass);
        pass.set_bind_group(1, &self.gpu.bind_group(&self.pipeline.get_bind_group_layout(1), resources), &[]);
        pass.dispatch_workgroups(rays.len().div_ceil(GROUP_SIZE) as u32, 1, 1);
        drop(pass);
        let pending = Readback::start(&self.gpu, &mut encoder, &answers);
        self.gpu.queue.submit([encoder.finish()]);
        pending
    }
}
