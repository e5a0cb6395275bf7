//! The compiled kernels of a render.

use crate::GpuScene;
use crate::scene_source::{PLACES, SceneSource};
use ludus_core::{Error, ErrorCode, Result};
use ludus_gpu::{ErrorScope, Gpu, buffer_type};
use ludus_scene::Estimator;
use ludus_shader::{Source, compose};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use web_time::{Duration, Instant};
use wgpu::BufferBindingType::{Storage, Uniform};

const RENDER: Source = Source { file: "render.wgsl", text: include_str!("../wgsl/render.wgsl") };
const RESOLVE: Source = Source { file: "resolve.wgsl", text: include_str!("../wgsl/resolve.wgsl") };
const GATHER: Source = Source { file: "gather.wgsl", text: include_str!("../wgsl/gather.wgsl") };
const SHOW: Source = Source { file: "show.wgsl", text: include_str!("../wgsl/show.wgsl") };
pub(crate) const QUERY: Source = Source { file: "query.wgsl", text: include_str!("../wgsl/query.wgsl") };

/// The format of the texture that `show.wgsl` writes.
pub(crate) const PICTURE_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Float;

#[derive(Clone, Debug)]
pub struct Kernel {
    pub(crate) render: wgpu::ComputePipeline,
    pub(crate) resolve: wgpu::ComputePipeline,
    pub(crate) gather: wgpu::ComputePipeline,
    pub(crate) show: wgpu::ComputePipeline,
    pub(crate) compile_time: Duration,
    source: SceneSource,
    pub(crate) estimator: Estimator,
    /// Only AOVs need these, so they are compiled on demand.
    pub(crate) sight: Arc<crate::sight::Pipelines>,
    /// The render kernel that follows a guide. It needs more registers, so other samples would be a fifth slower with it.
    guided: Arc<OnDemand>,
}

#[derive(Debug, Default)]
struct OnDemand {
    is_begun: AtomicBool,
    pipeline: OnceLock<Result<wgpu::ComputePipeline>>,
}

fn render_pipeline(gpu: &Gpu, scene: &GpuScene, estimator: Estimator, guides: bool) -> Result<wgpu::ComputePipeline> {
    let (read, write) = (Storage { read_only: true }, Storage { read_only: false });
    let layout =
        gpu.bind_group_layout(&[Uniform, Uniform, write, write, read].map(buffer_type)[..4 + usize::from(guides)]);
    let mut source = scene.source.clone();
    source.features.guides = guides;
    let shader = source.shader(gpu, "render", source.compose(RENDER, estimator, false)?);
    Ok(gpu.pipeline_of("render", &shader, &scene.layouts(&layout)))
}

impl Kernel {
    pub fn new(gpu: &Gpu, scene: &GpuScene, estimator: Estimator) -> Result<Self> {
        let start = Instant::now();
        let (read, write) = (Storage { read_only: true }, Storage { read_only: false });
        let resolve_layout = gpu.bind_group_layout(&[Uniform, read, write].map(buffer_type));
        let render = render_pipeline(gpu, scene, estimator, false)?;
        let resolve = gpu.compute_pipeline("resolve", compose(RESOLVE, &[])?, &[&resolve_layout]);
        let gather_layout = gpu.bind_group_layout(&[Uniform, read, write, read].map(buffer_type));
        let gather = gpu.compute_pipeline("gather", compose(GATHER, &[PLACES])?, &[&gather_layout]);
        let (access, view_dimension) = (wgpu::StorageTextureAccess::WriteOnly, wgpu::TextureViewDimension::D2);
        let picture = wgpu::BindingType::StorageTexture { access, format: PICTURE_FORMAT, view_dimension };
        let show_layout = gpu.bind_group_layout(&[buffer_type(Uniform), buffer_type(read), picture]);
        let show = gpu.compute_pipeline("show", compose(SHOW, &[])?, &[&show_layout]);
        gpu.check()?;
        Ok(Self {
            render,
            resolve,
            gather,
            show,
            compile_time: start.elapsed(),
            source: scene.source.clone(),
            estimator,
            sight: Arc::default(),
            guided: Arc::default(),
        })
    }

    /// The guided kernel, if it has been compiled. The first call starts that on another thread.
    pub(crate) fn guided(&self, gpu: &Gpu, scene: &GpuScene) -> Option<Result<wgpu::ComputePipeline>> {
        if !self.guided.is_begun.swap(true, Ordering::Relaxed) {
            let (kernel, gpu, scene) = (self.clone(), gpu.clone(), scene.clone());
            let work = move || drop(kernel.wait_for_guided(&gpu, &scene));
            // No page is guided.
            #[cfg(target_family = "wasm")]
            drop(work);
            #[cfg(not(target_family = "wasm"))]
            std::thread::spawn(work);
        }
        self.guided.pipeline.get().cloned()
    }

    pub(crate) fn wait_for_guided(&self, gpu: &Gpu, scene: &GpuScene) -> Result<wgpu::ComputePipeline> {
        let compile = || {
            let scope = ErrorScope::new(&gpu.device);
            let pipeline = render_pipeline(&Gpu::borrowed(&gpu.device, &gpu.queue), scene, self.estimator, true);
            let failure = |error| {
                let help = "this is a fault in Ludus or the driver; set guiding to off, and please report it";
                Err(Error::new(ErrorCode::Device, format!("cannot compile the guided kernel: {error}"), help))
            };
            pollster::block_on(scope.end()).map_or(pipeline, failure)
        };
        self.guided.pipeline.get_or_init(compile).clone()
    }

    pub(crate) fn has_begun_guided(&self) -> bool {
        self.guided.is_begun.load(Ordering::Relaxed)
    }

    /// Whether this kernel can render another scene too.
    pub fn fits(&self, scene: &GpuScene, estimator: Estimator) -> bool {
        self.source == scene.source && self.estimator == estimator
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::constant_fields::record_modules;
    use crate::records;
    use crate::storage::Paging;
    use ludus_scene::Traversal;
    use ludus_shader::layout::assert_twins;
    use ludus_shader::struct_layout;

    #[test]
    fn kernels_validate_without_a_gpu_and_host_structs_match_their_twins() {
        let scene = ludus_accel::RayScene::new(&Default::default()).unwrap();
        let (features, storage) = (scene.packed.features, Paging::new([100; 4], 64).wgsl());
        let mut source = SceneSource {
            features,
            storage,
            records: record_modules(&scene.packed, features.surface_kinds, false),
            bsdfs: Vec::new(),
            traversal: Traversal::Bvh,
        };
        let module = source.compose(RENDER, Default::default(), false).unwrap();
        let guided = SceneSource { features: ludus_shading::Features { guides: true, ..features }, ..source.clone() };
        guided.compose(RENDER, Default::default(), false).unwrap();
        let probe = source.compose(crate::probe::PROBE, Default::default(), false).unwrap();
        assert_eq!(struct_layout(&probe, "Probe").unwrap().1 as usize, size_of::<ludus_trace_cpu::probe::Probe>());
        for traversal in [Traversal::Loop, Traversal::Native] {
            source.traversal = traversal;
            let query = source.compose(QUERY, Default::default(), true).unwrap();
            assert_twins::<records::Query>(&query);
            assert_twins::<records::Answer>(&query);
        }
        assert_twins::<records::Seeing>(&crate::sight::compose(&source, Default::default(), true).unwrap());
        assert_twins::<records::Dispatch>(&module);
        assert_twins::<records::Gathering>(&compose(GATHER, &[PLACES]).unwrap());
        let offsets = Vec::from_iter(struct_layout(&module, "Status").unwrap().0.into_iter().map(|it| it.1 as usize));
        assert_eq!(
            offsets[5..],
            [
                std::mem::offset_of!(records::Status, fault),
                std::mem::offset_of!(records::Status, taken),
                std::mem::offset_of!(records::Status, padding),
                size_of::<records::Status>()
            ]
        );
        compose(RESOLVE, &[]).unwrap();
        assert_eq!(u64::from(struct_layout(&module, "FilmPixel").unwrap().1), crate::film::PIXEL_BYTES);
    }
}
