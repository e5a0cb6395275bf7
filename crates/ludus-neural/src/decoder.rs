//! Decoding a batch of queries, with a workgroup for each. The template decodes the same packet with a thread for each.

use glam::Vec3;
use ludus_core::{Error, ErrorCode, Result};
use ludus_gpu::{Gpu, buffer_type};
use ludus_shader::{Source, compose};
use wgpu::BufferBindingType::Storage;
use wgpu::BufferUsages;

/// The queries of one submission, which are also within the least limit on a dispatch.
const BATCH: usize = 1 << 15;
const BINDINGS: &str = "
@group(0) @binding(0) var<storage> embedding: array<vec4u>;
@group(0) @binding(1) var<storage> queries: array<mat3x4f>;
@group(0) @binding(2) var<storage, read_write> answers: array<vec4f>;
";

#[derive(Debug)]
pub struct Decoder {
    gpu: Gpu,
    pipeline: wgpu::ComputePipeline,
}

impl Decoder {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Self::with_kernel(gpu, &[], include_str!("../wgsl/decode.wgsl"))
    }

    /// With another entry point, which may call the template's packet, its search, and more of its files.
    pub fn with_kernel(gpu: &Gpu, further: &[&str], kernel: &str) -> Result<Self> {
        let template =
            ludus_templates::templates().filter(|it| it.name() == "light-transformer").flat_map(|it| it.files());
        let is_wanted =
            |path: &str| ["packet.wgsl", "point_search.wgsl"].iter().chain(further).any(|it| path.ends_with(it));
        let lines = template.filter(|(path, _)| is_wanted(path)).flat_map(|(_, text)| text.split_inclusive('\n'));
        let text = String::from_iter(lines.filter(|line| !line.starts_with("#import")).chain([BINDINGS, kernel]));
        let layout = gpu.bind_group_layout(&[true, true, false].map(|read_only| buffer_type(Storage { read_only })));
        let module = compose(Source { file: "decode.wgsl", text: &text }, &[])?;
        Ok(Self { gpu: gpu.clone(), pipeline: gpu.compute_pipeline("decode", module, &[&layout]) })
    }

    /// Submits positions in the world, unit normals and albedos. The buffer will hold four floats for each: its
    /// irradiance, and zero.
    pub fn decode(&self, packet: &wgpu::Buffer, queries: &[[Vec3; 3]]) -> Result<wgpu::Buffer> {
        let Self { gpu, pipeline } = self;
        let bytes = 16 * queries.len().max(1) as u64;
        if bytes > gpu.max_binding_bytes() || !queries.as_flattened().iter().all(|it| it.is_finite()) {
            let help = format!("give at most {} at a time, with finite numbers", gpu.max_binding_bytes() / 16);
            return Err(Error::new(
                ErrorCode::InvalidSettings,
                format!("cannot decode these {} queries", queries.len()),
                help,
            ));
        }
        let answers = gpu.buffer("irradiance", bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        for (place, batch) in queries.chunks(BATCH).enumerate() {
            let rows = Vec::from_iter(batch.as_flattened().iter().map(|it| it.extend(0.0)));
            let asked = gpu.upload("queries", bytemuck::cast_slice(&rows), BufferUsages::STORAGE);
            let own = wgpu::BufferBinding { buffer: &answers, offset: (16 * place * BATCH) as u64, size: None };
            let bound = [packet.as_entire_binding(), asked.as_entire_binding(), wgpu::BindingResource::Buffer(own)];
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &gpu.bind_group(&pipeline.get_bind_group_layout(0), bound), &[]);
            pass.dispatch_workgroups(batch.len() as u32, 1, 1);
            drop(pass);
            gpu.queue.submit([encoder.finish()]);
        }
        gpu.check().map(|()| answers)
    }
}
