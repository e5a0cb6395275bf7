//! The compiled kernels of a render.

use crate::features::Features;
use crate::layout::loader;
use crate::storage::Paging;
use crate::{GpuScene, records};
use ludus_gpu::{Gpu, buffer_type};
use ludus_math::random::Sampler;
use ludus_scene::Result;
use ludus_shader::{Source, compose, naga};
use wgpu::BufferBindingType::{Storage, Uniform};

const RENDER: Source = Source { file: "render.wgsl", text: include_str!("../wgsl/render.wgsl") };
const RESOLVE: Source = Source { file: "resolve.wgsl", text: include_str!("../wgsl/resolve.wgsl") };

#[derive(Clone, Debug)]
pub struct Kernel {
    pub(crate) render: wgpu::ComputePipeline,
    pub(crate) resolve: wgpu::ComputePipeline,
    specialization: (Features, Paging, Sampler),
}

impl Kernel {
    pub fn new(gpu: &Gpu, scene: &GpuScene, sampler: Sampler) -> Result<Self> {
        let (read, write) = (Storage { read_only: true }, Storage { read_only: false });
        let render_layout = gpu.bind_group_layout(&[Uniform, Uniform, write, write].map(buffer_type));
        let resolve_layout = gpu.bind_group_layout(&[Uniform, read, write].map(buffer_type));
        let module = render_module(&scene.features, &scene.paging, sampler)?;
        let render = gpu.compute_pipeline("render", module, &[&scene.layout, &render_layout]);
        let resolve = gpu.compute_pipeline("resolve", compose(RESOLVE, &[])?, &[&resolve_layout]);
        gpu.check()?;
        Ok(Self { render, resolve, specialization: (scene.features.clone(), scene.paging.clone(), sampler) })
    }

    /// Whether this kernel serves another scene too.
    pub fn fits(&self, scene: &GpuScene, sampler: Sampler) -> bool {
        self.specialization == (scene.features.clone(), scene.paging.clone(), sampler)
    }
}

fn render_module(features: &Features, paging: &Paging, sampler: Sampler) -> Result<naga::Module> {
    let tables = [
        "#define_import_path ludus::tables\n#import ludus::storage::{header, record_row}\n".into(),
        "#import ludus::records::{Light, Map, Material, Placement}\n".into(),
        loader::<records::Material>(),
        loader::<records::Map>(),
        loader::<records::Placement>(),
        loader::<records::Light>(),
    ];
    let generated = [("features", features.wgsl(sampler)), ("storage", paging.wgsl()), ("tables", tables.concat())];
    compose(RENDER, &generated.each_ref().map(|(file, text)| Source { file, text }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::layout::Record;
    use crate::packing::Packed;
    use ludus_shader::struct_layout;

    fn assert_twins<R: Record>(module: &naga::Module) {
        let (fields, size) = struct_layout(module, R::NAME).unwrap();
        let host: Vec<_> = R::FIELDS.iter().map(|field| (field.name.to_owned(), field.offset as u32)).collect();
        assert_eq!((host, size_of::<R>()), (fields, size.next_multiple_of(16) as usize), "{}", R::NAME);
    }

    #[test]
    fn kernels_validate_without_a_gpu_and_host_structs_match_their_twins() {
        let scene = ludus_trace::RayScene::new(&Default::default()).unwrap();
        let features = Features::of(&scene, &Packed::new(&scene));
        let module = render_module(&features, &Paging::new([100; 4], 64), Sampler::Sobol).unwrap();
        assert_twins::<records::SceneHeader>(&module);
        assert_twins::<records::Material>(&module);
        assert_twins::<records::Map>(&module);
        assert_twins::<records::Placement>(&module);
        assert_twins::<records::Light>(&module);
        assert_twins::<records::CameraRays>(&module);
        assert_twins::<records::Dispatch>(&module);
        assert_twins::<records::Status>(&module);
        assert_twins::<records::Resolved>(&compose(RESOLVE, &[]).unwrap());
        assert_eq!(u64::from(struct_layout(&module, "FilmPixel").unwrap().1), crate::film::PIXEL_BYTES);
    }
}
