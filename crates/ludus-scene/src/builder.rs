//! Making and editing snapshots. Each step is checked as it is taken, and a refused step changes nothing.

use crate::scene::Contents;
use crate::{
    Camera, CameraId, Environment, Error, Instance, InstanceId, Light, LightId, MAX_COORDINATE, Material, MaterialId,
    Mesh, MeshId, Model, Result, Scene, Texture, TextureId, check_transform,
};
use std::{ops::Deref, sync::Arc};

#[derive(Clone, Debug, Default)]
pub struct SceneBuilder(pub(crate) Contents);

impl Deref for SceneBuilder {
    type Target = Contents;

    fn deref(&self) -> &Contents {
        &self.0
    }
}

impl SceneBuilder {
    pub fn build(self) -> Scene {
        Scene(Arc::new(self.0))
    }

    pub fn add_texture(&mut self, texture: Arc<Texture>) -> TextureId {
        self.0.textures.add(texture)
    }

    pub fn add_material(&mut self, material: Material) -> Result<MaterialId> {
        self.check_material(&material, MaterialId(self.materials.rows().len() as u32))?;
        Ok(self.0.materials.add(material))
    }

    pub fn set_material(&mut self, id: MaterialId, material: Material) -> Result<()> {
        self.check_material(&material, id)?;
        self.0.materials.set(id, Some(material))
    }

    /// Adds all of another scene's materials, with their textures. Returns their ids here, in order.
    pub fn adopt_materials(&mut self, other: &Scene) -> Vec<MaterialId> {
        let (first_texture, first_material) = (self.textures.rows().len() as u32, self.materials.rows().len() as u32);
        for texture in other.textures.values() {
            self.add_texture(texture.clone());
        }
        other
            .materials
            .values()
            .map(|material| self.0.materials.add(material.renumbered(first_texture, first_material)))
            .collect()
    }

    /// Adds a mesh, with a default material for each slot.
    pub fn add_mesh(&mut self, mesh: Arc<Mesh>, materials: Vec<MaterialId>) -> Result<MeshId> {
        if materials.len() < mesh.slot_count() as usize {
            return Err(Error::invalid_scene(
                format!("the mesh has {} material slots, but {} materials", mesh.slot_count(), materials.len()),
                "give one material for each slot",
            ));
        }
        materials.iter().try_for_each(|&id| self.materials.get(id).map(drop))?;
        Ok(self.0.meshes.add(Model { name: String::new(), mesh, materials }))
    }

    pub fn add_named_mesh(&mut self, name: &str, mesh: Arc<Mesh>, materials: Vec<MaterialId>) -> Result<MeshId> {
        let id = self.add_mesh(mesh, materials)?;
        self.0.meshes.set(id, Some(Model { name: name.into(), ..self.meshes[id].clone() })).map(|()| id)
    }

    pub fn add_instance(&mut self, instance: Instance) -> Result<InstanceId> {
        self.check_instance(&instance)?;
        Ok(self.0.instances.add(instance))
    }

    pub fn set_instance(&mut self, id: InstanceId, instance: Instance) -> Result<()> {
        self.check_instance(&instance)?;
        self.0.instances.set(id, Some(instance))
    }

    pub fn remove_instance(&mut self, id: InstanceId) -> Result<()> {
        self.0.instances.set(id, None)
    }

    pub fn add_light(&mut self, light: Light) -> Result<LightId> {
        Ok(self.0.lights.add(light.checked()?))
    }

    pub fn set_light(&mut self, id: LightId, light: Light) -> Result<()> {
        self.0.lights.set(id, Some(light.checked()?))
    }

    pub fn remove_light(&mut self, id: LightId) -> Result<()> {
        self.0.lights.set(id, None)
    }

    pub fn add_camera(&mut self, camera: Camera) -> Result<CameraId> {
        camera.check()?;
        Ok(self.0.cameras.add(camera))
    }

    pub fn set_camera(&mut self, id: CameraId, camera: Camera) -> Result<()> {
        camera.check()?;
        self.0.cameras.set(id, Some(camera))
    }

    pub fn set_environment(&mut self, environment: Environment) -> Result<()> {
        environment.check()?;
        self.0.environment = environment;
        Ok(())
    }

    fn check_material(&self, material: &Material, id: MaterialId) -> Result<()> {
        material.check()?;
        // This also rules out cycles, and so bounds the search for a mix's part.
        if material.parts().iter().any(|&part| part >= id) {
            return Err(Error::invalid_scene("a mix holds itself, or a later material", "add its parts before it"));
        }
        material.maps().try_for_each(|map| self.textures.get(map.texture).map(drop))
    }

    fn check_instance(&self, instance: &Instance) -> Result<()> {
        let slots = self.meshes.get(instance.mesh)?.materials.len();
        check_transform(&instance.world_from_object)?;
        for (&slot, &material) in &instance.overrides {
            self.materials.get(material)?;
            if slot as usize >= slots {
                let message = format!("the instance overrides slot {slot}, but its mesh has {slots} slots");
                return Err(Error::invalid_scene(message, "slots count from zero"));
            }
        }
        let reach = self.bounds_of(instance).map_or(0.0, |bounds| bounds.max.max(-bounds.min).max_element());
        if reach > MAX_COORDINATE {
            return Err(Error::invalid_scene(
                format!("the geometry reaches {reach:.1e} units from the origin, past the limit of {MAX_COORDINATE:e}"),
                "scale the scene down, or move it towards the origin",
            ));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shapes;
    use glam::{DAffine3, DVec3, Vec3};

    fn two_quads() -> (Scene, [InstanceId; 2], MaterialId) {
        let mut builder = SceneBuilder::default();
        let grey = builder.add_material(Material::diffuse(Vec3::splat(0.5))).unwrap();
        let red = builder.add_material(Material::diffuse(Vec3::X)).unwrap();
        let quad = Mesh::new(shapes::quad(Vec3::ZERO, Vec3::X, Vec3::Y)).unwrap();
        let mesh = builder.add_mesh(quad.into(), vec![grey]).unwrap();
        let plain = Instance::new(mesh, DAffine3::IDENTITY);
        let painted = Instance { overrides: [(0, red)].into(), ..plain.clone() };
        let ids = [plain, painted].map(|instance| builder.add_instance(instance).unwrap());
        (builder.build(), ids, red)
    }

    #[test]
    fn ids_survive_edits_and_old_snapshots_do_not_change() {
        let (before, [plain, painted], red) = two_quads();
        let mut builder = before.edit();
        builder.remove_instance(plain).unwrap();
        let added = builder.add_instance(before.instances[plain].clone()).unwrap();
        let after = builder.build();
        assert!(added != plain && after.instances.get(plain).is_err() && before.instances.get(plain).is_ok());
        assert_eq!(after.materials_of(&after.instances[painted]).collect::<Vec<_>>(), [red]);
        assert_eq!(before.digest(), two_quads().0.digest());
        assert_ne!(before.digest(), after.digest());
    }

    #[test]
    fn a_refused_step_changes_nothing() {
        let (scene, [plain, _], red) = two_quads();
        let instance = scene.instances[plain].clone();
        let mut builder = scene.edit();
        for bad in [
            Instance { overrides: [(1, red)].into(), ..instance.clone() },
            Instance { overrides: [(0, MaterialId(9))].into(), ..instance.clone() },
            Instance::new(instance.mesh, DAffine3::from_scale(DVec3::ZERO)),
            Instance::new(instance.mesh, DAffine3::from_scale(DVec3::splat(1e12))),
            Instance::new(MeshId(4), DAffine3::IDENTITY),
        ] {
            assert!(builder.set_instance(plain, bad).is_err());
        }
        assert!(builder.set_material(red, Material::diffuse(Vec3::NAN)).is_err());
        assert_eq!(builder.build().digest(), scene.digest());
    }
}
