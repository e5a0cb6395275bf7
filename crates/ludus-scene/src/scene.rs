//! Immutable snapshots of a scene.

use crate::animation::Rig;
use crate::light::bake::Bake;
use crate::{
    Bounds, Camera, CameraId, Emitter, Environment, Instance, InstanceId, Light, LightId, Luminaire, Material,
    MaterialId, Mesh, MeshId, Model, Table, Texture, TextureId,
};
use glam::Vec3;
use std::collections::BTreeSet;
use std::ops::Deref;
use std::sync::Arc;

/// The objects of a snapshot. Every id in them names an object that is there.
#[derive(Clone, Debug, Default)]
pub struct Contents {
    pub meshes: Table<MeshId, Model>,
    pub textures: Table<TextureId, Arc<Texture>>,
    pub materials: Table<MaterialId, Material>,
    pub instances: Table<InstanceId, Instance>,
    pub lights: Table<LightId, Light>,
    pub luminaires: Vec<Luminaire>,
    pub cameras: Table<CameraId, Camera>,
    pub environment: Environment,
    /// The row of `lights` that holds the environment's sun, once there has been one.
    pub sun: Option<LightId>,
    /// Whether the environment is the default studio light, and not the author's.
    pub is_in_studio: bool,
    /// Baked light, which only raster uses. It may be stale.
    pub bake: Option<Arc<Bake>>,
    /// How the objects move. A scene in which nothing can move has no rig.
    pub rigs: Vec<Arc<Rig>>,
}

/// A snapshot. Cloning it copies a pointer, and editing it shares its meshes and textures.
#[derive(Clone, Debug, Default)]
pub struct Scene(pub(crate) Arc<Contents>);

impl Deref for Scene {
    type Target = Contents;

    #[inline]
    fn deref(&self) -> &Contents {
        &self.0
    }
}

impl Scene {
    /// Whether both are the very same snapshot.
    pub fn is(&self, other: &Scene) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Contents {
    #[inline]
    pub fn mesh_of(&self, instance: &Instance) -> &Mesh {
        &self.meshes[instance.mesh].mesh
    }

    /// The material in each of an instance's slots.
    pub fn materials_of<'a>(&'a self, instance: &'a Instance) -> impl Iterator<Item = MaterialId> + 'a {
        let defaults = self.meshes[instance.mesh].materials.iter();
        defaults.zip(0..).map(|(default, slot)| *instance.overrides.get(&slot).unwrap_or(default))
    }

    pub fn emits(&self, instance: &Instance) -> bool {
        self.materials_of(instance).any(|material| self.materials[material].emits())
    }

    /// A material and every material that it mixes, each listed once.
    pub fn with_parts(&self, id: MaterialId) -> impl Iterator<Item = MaterialId> {
        let mut pending = BTreeSet::from([id]);
        std::iter::from_fn(move || pending.pop_last().inspect(|&id| pending.extend(self.materials[id].parts())))
    }

    /// Whether a material, or anything that it mixes, passes a test.
    pub fn any_part(&self, id: MaterialId, test: impl Fn(&Material) -> bool) -> bool {
        self.with_parts(id).any(|part| test(&self.materials[part]))
    }

    /// Whether it has glass or a mirror, and a light with no size. Only a search finds the caustics of such a light.
    pub fn may_have_sharp_caustics(&self) -> bool {
        let has_size =
            |light: &Light| matches!(light.emitter, Emitter::Directional { angle_radians, .. } if angle_radians > 1e-4);
        !self.lights.values().all(has_size) && self.materials.values().any(Material::may_bend_light)
    }

    /// The materials that instances have in their slots.
    pub fn used_materials(&self) -> BTreeSet<MaterialId> {
        self.instances.values().flat_map(|instance| self.materials_of(instance)).collect()
    }

    /// Triangles, counted once for each instance.
    pub fn triangle_count(&self) -> u64 {
        self.instances.values().map(|instance| u64::from(self.mesh_of(instance).triangle_count())).sum()
    }

    /// Analytic lights, emitting slots of instances, and the environment, where they are not black.
    pub fn light_count(&self) -> usize {
        let slots = self.instances.values().flat_map(|instance| self.materials_of(instance));
        slots.filter(|&material| self.materials[material].emits()).count()
            + self.lights.values().filter(|light| light.strength != Vec3::ZERO).count()
            + usize::from(self.environment.radiance != Vec3::ZERO)
    }

    pub fn bounds_of(&self, instance: &Instance) -> Option<Bounds> {
        Some(Bounds::of_transformed(self.mesh_of(instance).bounds()?, &instance.world_from_object))
    }

    /// The box around all geometry, or `None` if there is none.
    pub fn bounds(&self) -> Option<Bounds> {
        self.instances.values().filter_map(|instance| self.bounds_of(instance)).reduce(Bounds::union)
    }
}
