//! Batches of queries to one material's BSDF, evaluated on the device.

use crate::GpuScene;
use ludus_core::Result;
use ludus_gpu::{Gpu, Readback, buffer_type};
use ludus_shader::Source;
use ludus_trace_cpu::probe::Probe;
use wgpu::BufferBindingType::Storage;
use wgpu::BufferUsages;

pub(crate) const PROBE: Source = Source { file: "probe.wgsl", text: include_str!("../wgsl/probe.wgsl") };
const GROUP_SIZE: usize = 64;
const BATCH_SIZE: usize = 1 << 20;

#[derive(Debug)]
pub struct GpuProbe {
    gpu: Gpu,
    scene: GpuScene,
    pipeline: wgpu::ComputePipeline,
}

impl GpuProbe {
    pub fn new(gpu: &Gpu, scene: GpuScene) -> Result<Self> {
        let layout = gpu.bind_group_layout(&[buffer_type(Storage { read_only: false })]);
        let module = scene.source.compose(PROBE, Default::default(), false)?;
        let pipeline = gpu.compute_pipeline("probe", module, &scene.layouts(&layout));
        gpu.check().map(|()| Self { gpu: gpu.clone(), scene, pipeline })
    }

    /// Blocks until every probe holds its answer.
    pub fn answer(&self, probes: &mut [Probe]) -> Result<()> {
        for batch in probes.chunks_mut(BATCH_SIZE) {
            let buffer =
                self.gpu.upload("probes", bytemuck::cast_slice(batch), BufferUsages::STORAGE | BufferUsages::COPY_SRC);
            let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&self.pipeline);
            self.scene.bind(&mut pass);
            pass.set_bind_group(
                1,
                &self.gpu.bind_group(&self.pipeline.get_bind_group_layout(1), [buffer.as_entire_binding()]),
                &[],
            );
            pass.dispatch_workgroups(batch.len().div_ceil(GROUP_SIZE) as u32, 1, 1);
            drop(pass);
            let pending = Readback::start(&self.gpu, &mut encoder, &buffer);
            self.gpu.queue.submit([encoder.finish()]);
            self.gpu.wait_until(|| pending.is_ready())?;
            pending.read(|bytes| bytemuck::cast_slice_mut(batch).copy_from_slice(bytes))?;
        }
        Ok(())
    }
}
