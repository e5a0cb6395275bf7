//! What every stage and view on a device shares: the device itself, and the caches of assets and pipelines.

use crate::assets::look::Recipe;
use crate::assets::material::{GpuMaterial, MaterialCache};
use crate::assets::mesh::{GpuMesh, MeshCache};
use crate::assets::texture::{Role, TextureCache};
use crate::device::Device;
use crate::device::memory::Budgets;
use crate::device::resources::Image;
use crate::lighting::sky::{SkyCache, SkyImage};
use crate::pipeline_cache::PipelineCache;
use ludus_core::Result;
use ludus_gpu::Gpu;
use ludus_scene::{EnvironmentMap, Material, Mesh, Scene, Texture};
use std::ops::Deref;
use std::sync::Arc;

/// A [`Device`] with its caches. It dereferences to the device, so that it serves wherever one is wanted.
#[derive(Debug)]
pub struct Context {
    device: Device,
    pub(crate) meshes: MeshCache,
    textures: TextureCache,
    materials: MaterialCache,
    skies: SkyCache,
    pub(crate) pipelines: PipelineCache,
}

impl Deref for Context {
    type Target = Device;

    fn deref(&self) -> &Device {
        &self.device
    }
}

impl Context {
    pub fn new(gpu: Gpu, budgets: Budgets) -> Result<Arc<Self>> {
        let (meshes, textures, materials, skies, pipelines) = Default::default();
        Ok(Arc::new(Self { device: Device::new(gpu, budgets)?, meshes, textures, materials, skies, pipelines }))
    }

    /// How many pipelines have been made.
    pub fn pipeline_count(&self) -> usize {
        self.pipelines.count()
    }

    pub(crate) fn mesh(&self, mesh: &Arc<Mesh>, is_unshared: bool) -> Result<GpuMesh> {
        self.meshes.get(&self.device, mesh, is_unshared)
    }

    pub(crate) fn texture(&self, texture: &Texture, role: Role) -> Result<Arc<Image>> {
        self.textures.get(&self.device, texture, role)
    }

    pub(crate) fn material(&self, scene: &Scene, material: &Material, recipe: &Recipe) -> Result<Arc<GpuMaterial>> {
        self.materials.get(&self.device, &self.textures, scene, material, recipe)
    }

    pub(crate) fn sky(&self, map: &EnvironmentMap) -> Result<Arc<SkyImage>> {
        self.skies.get(&self.device, map)
    }
}
