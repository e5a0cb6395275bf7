//! The WGSL modules that a scene generates, and the composition of a kernel with them.

use ludus_accel::pack::features::with_estimator;
use ludus_core::Result;
use ludus_gpu::Gpu;
use ludus_scene::{Estimator, Traversal};
use ludus_shader::{Source, compose, naga, resampling_module, shadow_module, traversal_module, walk_module};
use ludus_shading::Features;

pub(crate) const PLACES: Source = Source { file: "places.wgsl", text: include_str!("../wgsl/places.wgsl") };
const FORKS: Source = Source { file: "forks.wgsl", text: include_str!("../wgsl/forks.wgsl") };
const GUIDE_STORAGE: Source = Source { file: "guide_storage.wgsl", text: include_str!("../wgsl/guide_storage.wgsl") };

/// The modules that a scene generates. Scenes whose modules are equal share their kernels.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SceneSource {
    pub features: Features,
    pub storage: String,
    /// `ludus::tables` and `ludus::kinds`.
    pub records: [String; 2],
    /// The modules of users' BSDFs.
    pub bsdfs: Vec<String>,
    pub traversal: Traversal,
}

impl SceneSource {
    pub fn features_module(&self, estimator: Estimator, has_masks: bool) -> String {
        let features = Features { has_masks, ..with_estimator(self.features, estimator) };
        format!("#define_import_path ludus::features\n{}", features.as_constants())
    }

    /// For one of this crate's kernels, composed with this scene.
    pub fn shader(&self, gpu: &Gpu, label: &str, module: naga::Module) -> wgpu::ShaderModule {
        match self.bsdfs.is_empty() {
            // SAFETY: the kernel holds no code of users. Each loop of the library counts up to a limit, or walks a finite
            // tree or table that Ludus has built.
            #[allow(unsafe_code)]
            true => unsafe { gpu.shader_that_ends(label, module) },
            false => gpu.shader(label, module),
        }
    }

    pub fn compose(&self, kernel: Source, estimator: Estimator, has_masks: bool) -> Result<naga::Module> {
        let features = self.features_module(estimator, has_masks);
        let [features, storage, tables, kinds] = [
            ("features", &features),
            ("storage", &self.storage),
            ("tables", &self.records[0]),
            ("kinds", &self.records[1]),
        ]
        .map(|(file, text)| Source { file, text });
        let (resampling, shadow) =
            (resampling_module(estimator.1.resamples()), shadow_module(estimator.2.wavelength_nanometers.is_some()));
        let bsdfs = self.bsdfs.iter().map(|text| Source { file: "a BSDF", text });
        let others = [
            features,
            storage,
            tables,
            kinds,
            traversal_module(self.traversal),
            walk_module(self.traversal),
            resampling,
            shadow,
            PLACES,
            FORKS,
        ];
        compose(kernel, &Vec::from_iter(bsdfs.chain(others).chain(self.features.guides.then_some(GUIDE_STORAGE))))
    }
}
