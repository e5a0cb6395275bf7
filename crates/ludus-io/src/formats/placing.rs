//! Placing a mesh by any transform that a file can hold. A scene's instances need one that has an inverse.

use crate::report::{Locate, Report};
use crate::source::Folder;
use glam::DAffine3;
use ludus_core::Result;
use ludus_scene::{Extent, Instance, MeshId, SceneBuilder};
use std::collections::HashMap;

pub(crate) const SCALED_TO_NOTHING: &str = "something that is scaled to nothing is hidden";

/// Holds the flattened copies of meshes, by their mesh and the bits of the matrix that flattens it.
#[derive(Default)]
pub(crate) struct Placer(HashMap<(MeshId, [u64; 9]), MeshId>);

impl Placer {
    /// Adds an instance. If its transform leaves a plane, the instance gets a flattened copy of its mesh. If that leaves
    /// less, nothing is added.
    pub fn place(
        &mut self,
        instance: Instance,
        (scene, report): (&mut SceneBuilder, &mut Report),
        folder: Folder,
        place: &impl Locate,
    ) -> Result<()> {
        let instance = match Extent::of(&instance.world_from_object)? {
            Extent::Space => instance,
            Extent::Plane => self.flattened(instance, scene, folder)?,
            Extent::Line | Extent::Point => {
                report.note(place, SCALED_TO_NOTHING);
                return Ok(());
            }
        };
        scene.add_instance(instance).map(drop)
    }

    /// The translation stays in the instance, where it keeps its precision.
    fn flattened(&mut self, instance: Instance, scene: &mut SceneBuilder, folder: Folder) -> Result<Instance> {
        let DAffine3 { matrix3, translation } = instance.world_from_object;
        let key = (instance.mesh, matrix3.to_cols_array().map(f64::to_bits));
        let mesh = match self.0.get(&key) {
            Some(&mesh) => mesh,
            None => {
                let model = &scene.meshes[instance.mesh];
                folder.draw_triangles(model.mesh.triangle_count().into())?;
                let flat = model.flattened(matrix3)?;
                scene.add_named_mesh(&flat.name, flat.mesh, flat.materials)?
            }
        };
        self.0.insert(key, mesh);
        Ok(Instance { mesh, world_from_object: DAffine3::from_translation(translation), ..instance })
    }
}
