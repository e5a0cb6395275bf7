use crate::{Camera, CameraId, Environment, InstanceId, Light, LightId, Material, MaterialId, Mesh, MeshId};
use crate::{Result, Scene, Texture, TextureId, Transform};
use ludus_scene::Instance;

/// Makes a [`Scene`]. Each step is checked as it is taken, and a refused step changes nothing.
#[derive(Clone, Debug, Default)]
pub struct SceneBuilder(pub(crate) ludus_scene::SceneBuilder);

impl SceneBuilder {
    /// An empty scene, with no light and no camera.
    pub fn new() -> Self {
        Self::default()
    }

    /// The finished snapshot.
    pub fn build(self) -> Scene {
        Scene(self.0.build())
    }

    /// Adds a texture for materials to use.
    pub fn add_texture(&mut self, texture: Texture) -> TextureId {
        self.0.add_texture(texture.0)
    }

    /// Adds a material for meshes and instances to use.
    pub fn add_material(&mut self, material: Material) -> Result<MaterialId> {
        self.0.add_material(material.0)
    }

    /// Changes a material everywhere that it is used. It keeps its name.
    pub fn set_material(&mut self, id: MaterialId, material: Material) -> Result<()> {
        let name = self.0.materials.get(id)?.name.clone();
        self.0.set_material(id, ludus_scene::Material { name, ..material.0 })
    }

    /// Adds a mesh, with a material for each of its slots. Only its instances are rendered.
    ///
    /// If a material has a normal map and the mesh has no tangents, it gets those of MikkTSpace.
    pub fn add_mesh(&mut self, mesh: Mesh, materials: &[MaterialId]) -> Result<MeshId> {
        let mut data = mesh.0;
        let relief = materials.iter().find_map(|&id| self.0.materials.get(id).ok()?.relief);
        if let Some(relief) = relief {
            data.check()?;
            data.generate_tangents(relief.map().second_uvs);
        }
        self.0.add_mesh(ludus_scene::Mesh::new(data)?.into(), materials.into())
    }

    /// Places a mesh with any transform that has an inverse.
    pub fn add_instance(&mut self, mesh: MeshId, world_from_object: Transform) -> Result<InstanceId> {
        self.0.add_instance(Instance::new(mesh, world_from_object.0))
    }

    /// Moves an instance.
    pub fn set_transform(&mut self, id: InstanceId, world_from_object: Transform) -> Result<()> {
        let instance = Instance { world_from_object: world_from_object.0, ..self.0.instances.get(id)?.clone() };
        self.0.set_instance(id, instance)
    }

    /// Gives one slot of one instance its own material. `None` restores the mesh's.
    pub fn set_override(&mut self, id: InstanceId, slot: u32, material: Option<MaterialId>) -> Result<()> {
        let mut instance = self.0.instances.get(id)?.clone();
        instance.overrides.remove(&slot);
        instance.overrides.extend(material.map(|material| (slot, material)));
        self.0.set_instance(id, instance)
    }

    /// Chooses which [ray queries](crate::RayQueries) see an instance: those whose mask shares a bit with this one. An
    /// instance starts with every bit. Renders see every instance.
    pub fn set_mask(&mut self, id: InstanceId, mask: u8) -> Result<()> {
        let instance = Instance { mask, ..self.0.instances.get(id)?.clone() };
        self.0.set_instance(id, instance)
    }

    /// Removes an instance. Its id is never used again.
    pub fn remove_instance(&mut self, id: InstanceId) -> Result<()> {
        self.0.remove_instance(id)
    }

    /// Adds an analytic light.
    pub fn add_light(&mut self, light: Light) -> Result<LightId> {
        self.0.add_light(light.0)
    }

    /// Changes an analytic light. It keeps its name.
    pub fn set_light(&mut self, id: LightId, light: Light) -> Result<()> {
        let name = self.0.lights.get(id)?.name.clone();
        self.0.set_light(id, ludus_scene::Light { name, ..light.0 })
    }

    /// Removes an analytic light. Its id is never used again.
    pub fn remove_light(&mut self, id: LightId) -> Result<()> {
        self.0.remove_light(id)
    }

    /// Adds a camera. A render uses the first, unless its settings hold another.
    pub fn add_camera(&mut self, camera: Camera) -> Result<CameraId> {
        self.0.add_camera(camera.0)
    }

    /// Surrounds the scene with one radiance, or with an image. Black removes the environment.
    pub fn set_environment(&mut self, environment: impl Into<Environment>) -> Result<()> {
        self.0.set_environment(environment.into().0)
    }
}
