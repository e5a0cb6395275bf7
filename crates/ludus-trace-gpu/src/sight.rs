//! What the camera sees, traced on the device for AOVs and for a denoiser's guides.

use crate::records::Seeing;
use crate::scene_source::SceneSource;
use crate::{GpuScene, Kernel};
use glam::{Vec3, Vec4};
use ludus_accel::pack::camera::camera_rays;
use ludus_core::Result;
use ludus_gpu::{Gpu, Readback, buffer_type};
use ludus_scene::{Estimator, Guide, Integral, Rules};
use ludus_shader::{Source, naga};
use ludus_shading::{CameraRays, Sighting};
use ludus_trace_cpu::appearance::{self, Appearance};
use ludus_trace_cpu::coverage;
use ludus_trace_cpu::first_hit::CenterHit;
use ludus_trace_cpu::sight::Sight;
use ludus_trace_cpu::single_path::key_of;
use rayon::prelude::*;
use std::ops::Range;
use std::sync::{Arc, OnceLock};
use wgpu::BufferBindingType::{Storage, Uniform};
use wgpu::BufferUsages;

const GROUP_SIZE: usize = 64;
/// A dispatch with no more rays than this ends long before a system would reset the device.
const PIECE_RAYS: usize = 1 << 21;

/// A pixel as `sight.wgsl` writes it.
type Seen = [[u32; 4]; 3];

/// One that does not see through mirrors and glass, and one that does. The first compiles far sooner.
pub(crate) type Pipelines = [OnceLock<Result<wgpu::ComputePipeline>>; 2];

pub(crate) fn compose(scene: &SceneSource, estimator: Estimator, sees_through: bool) -> Result<naga::Module> {
    let text = format!("{}const SEES_THROUGH: bool = {sees_through};\n", include_str!("../wgsl/sight.wgsl"));
    scene.compose(Source { file: "sight.wgsl", text: &text }, estimator, false)
}

/// The numbers are those of `sight.wgsl`.
#[derive(Clone, Copy)]
enum Subject {
    Appearance,
    Centers,
    Instances,
    Materials,
}

/// Each method takes the camera from the CPU's [`Sight`], and gives what the CPU would, up to rounding. Pixels are counted in
/// rows from the top.
#[derive(Clone, Debug)]
pub struct GpuSight {
    gpu: Gpu,
    scene: GpuScene,
    estimator: Estimator,
    pipelines: Arc<Pipelines>,
}

impl GpuSight {
    /// It shares its pipelines with all that are made from this kernel.
    pub fn new(gpu: &Gpu, scene: &GpuScene, kernel: &Kernel) -> Self {
        let (sampler, light_sampling, rules) = kernel.estimator;
        let estimator = (sampler, light_sampling, Rules { passes: Default::default(), ..rules });
        Self { gpu: gpu.clone(), scene: scene.clone(), estimator, pipelines: kernel.sight.clone() }
    }

    /// For a scene that has no such kernel. It shares the pipelines of `previous` if they fit.
    pub fn after(previous: Option<&Self>, gpu: &Gpu, scene: &GpuScene, estimator: Estimator) -> Self {
        let same = previous.filter(|it| it.scene.source == scene.source && it.estimator == estimator);
        let pipelines = same.map(|it| it.pipelines.clone()).unwrap_or_default();
        Self { gpu: gpu.clone(), scene: scene.clone(), estimator, pipelines }
    }

    /// It is compiled at the first call, which may be made early and on another thread.
    pub fn pipeline(&self, sees_through: bool) -> Result<wgpu::ComputePipeline> {
        let compile = || {
            let types = [Uniform, Uniform, Storage { read_only: true }, Storage { read_only: false }].map(buffer_type);
            let (layout, module) =
                (self.gpu.bind_group_layout(&types), compose(&self.scene.source, self.estimator, sees_through)?);
            let shader = self.scene.source.shader(&self.gpu, "sight", module);
            Ok(self.gpu.pipeline_of("sight", &shader, &self.scene.layouts(&layout)))
        };
        self.pipelines[usize::from(sees_through)].get_or_init(compile).clone()
    }

    /// Submits the work that fills a buffer with a [`Guide`] for each pixel. It does not block.
    pub fn trace_guides(&self, integral: &Integral, samples: u32, guides: &wgpu::Buffer) -> Result<()> {
        let (work, camera) = (guiding(integral, samples), camera_rays(integral, self.scene.origin));
        for piece in pieces(0..integral.pixel_count() as usize, samples) {
            let (offset, mut encoder) = ((piece.start * size_of::<Guide>()) as u64, self.new_encoder());
            let seen = self.record(&mut encoder, (work, camera, &[0.0]), piece, size_of::<Guide>())?;
            encoder.copy_buffer_to_buffer(&seen, 0, guides, offset, seen.size());
            self.gpu.queue.submit([encoder.finish()]);
        }
        Ok(())
    }

    pub fn guides(&self, integral: &Integral, samples: u32) -> Result<Vec<Guide>> {
        let (camera, pixels) = (camera_rays(integral, self.scene.origin), 0..integral.pixel_count() as usize);
        self.see(guiding(integral, samples), camera, &[0.0], pixels, |guide: Guide| guide)
    }

    pub fn appearance(&self, sight: &Sight, pixels: Range<usize>, samples: u32) -> Result<Vec<Appearance>> {
        let work = seeing(&sight.integral, Subject::Appearance, sight.samples_within(samples, appearance::MAX_SAMPLES));
        self.see(work, sight.camera, &[0.0], pixels, |seen: Seen| {
            let [albedo, shading_normal, geometric_normal] = bytemuck::cast::<_, [Vec4; 3]>(seen).map(Vec4::truncate);
            Appearance { albedo, shading_normal, geometric_normal }
        })
    }

    pub fn center_hits(&self, sight: &Sight, pixels: Range<usize>) -> Result<Vec<Option<CenterHit>>> {
        let (scene, camera) = (sight.scene, sight.central_camera());
        self.see(
            seeing(&sight.integral, Subject::Centers, 1),
            camera,
            &[0.0],
            pixels,
            |[[x, y, z, is_hit], [instance, primitive, material, _], weights]: Seen| {
                let (position, barycentric) = (Vec3::from([x, y, z].map(f32::from_bits)), bytemuck::cast(weights));
                CenterHit::of(
                    scene,
                    &camera,
                    &Sighting { position, is_hit, instance, primitive, material, barycentric, ..Default::default() },
                )
            },
        )
    }

    /// `ids` are by material if `of_materials`, and by instance if not.
    pub fn coverages(
        &self,
        sight: &Sight,
        pixels: Range<usize>,
        samples: u32,
        (ids, of_materials): (&[f32], bool),
    ) -> Result<Vec<[[f32; 2]; 6]>> {
        let subject = if of_materials { Subject::Materials } else { Subject::Instances };
        let work = seeing(&sight.integral, subject, sight.samples_within(samples, coverage::MAX_SAMPLES));
        self.see(work, sight.camera, &[ids, &[0.0]].concat(), pixels, bytemuck::cast::<Seen, _>)
    }

    fn see<S: bytemuck::Pod + Sync, T: Send>(
        &self,
        work: Seeing,
        camera: CameraRays,
        ids: &[f32],
        pixels: Range<usize>,
        read: impl Fn(S) -> T + Sync,
    ) -> Result<Vec<T>> {
        let (gpu, mut results) = (&self.gpu, Vec::with_capacity(pixels.len()));
        for piece in pieces(pixels, work.samples) {
            let mut encoder = self.new_encoder();
            let seen = self.record(&mut encoder, (work, camera, ids), piece, size_of::<S>())?;
            let pending = Readback::start(gpu, &mut encoder, &seen);
            gpu.queue.submit([encoder.finish()]);
            gpu.wait_until(|| pending.is_ready())?;
            pending.read(|bytes| {
                results.par_extend(bytemuck::cast_slice(bytes).par_iter().with_min_len(1 << 14).map(|&it| read(it)))
            })?;
        }
        Ok(results)
    }

    fn new_encoder(&self) -> wgpu::CommandEncoder {
        self.gpu.device.create_command_encoder(&Default::default())
    }

    /// Records the tracing of one piece, and returns the buffer that it fills.
    fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        (work, camera, ids): (Seeing, CameraRays, &[f32]),
        piece: Range<usize>,
        pixel_bytes: usize,
    ) -> Result<wgpu::Buffer> {
        let (gpu, pipeline) = (&self.gpu, self.pipeline(work.specular_events > 0)?);
        let work = Seeing { first_pixel: piece.start as u32, pixel_count: piece.len() as u32, ..work };
        let work = gpu.upload("seeing", bytemuck::bytes_of(&work), BufferUsages::UNIFORM);
        let camera = gpu.upload("camera", bytemuck::bytes_of(&camera), BufferUsages::UNIFORM);
        let ids = gpu.upload("ids", bytemuck::cast_slice(ids), BufferUsages::STORAGE);
        let seen =
            gpu.buffer("seen", (piece.len() * pixel_bytes) as u64, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        let resources = [&work, &camera, &ids, &seen].map(wgpu::Buffer::as_entire_binding);
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        self.scene.bind(&mut pass);
        pass.set_bind_group(1, &gpu.bind_group(&pipeline.get_bind_group_layout(1), resources), &[]);
        pass.dispatch_workgroups(piece.len().div_ceil(GROUP_SIZE) as u32, 1, 1);
        Ok(seen)
    }
}

fn pieces(pixels: Range<usize>, samples: u32) -> impl Iterator<Item = Range<usize>> {
    let (length, end) = (PIECE_RAYS / samples.max(4) as usize, pixels.end);
    pixels.step_by(length).map(move |first| first..end.min(first + length))
}

fn seeing(&Integral { seed, first_sample, width, .. }: &Integral, subject: Subject, samples: u32) -> Seeing {
    Seeing { seed: key_of(seed).into(), first_sample, samples, width, subject: subject as u32, ..Seeing::default() }
}

fn guiding(integral: &Integral, samples: u32) -> Seeing {
    Seeing { specular_events: appearance::MAX_SPECULAR_EVENTS, ..seeing(integral, Subject::Appearance, samples) }
}
