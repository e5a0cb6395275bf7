//! The versions of the digests.

use crate::{Integral, Material, Scene, Surface};
use glam::{DVec3, Mat3};

/// The version of the digests, and of the picture that a scene gives.
///
/// A correction that changes the picture of some scenes starts a new edition. Every other scene stays in the edition
/// that it had, so its stored samples go on matching. Samples of two editions are never mixed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Edition {
    First,
    Second,
}

impl Edition {
    pub const ALL: [Self; 2] = [Self::First, Self::Second];
    pub const LATEST: Self = Self::Second;

    /// The earliest edition that renders this scene as the current one does.
    ///
    /// The second edition corrects the energy of the metallic-roughness model, shading normals, panes, what a camera
    /// clips, its sensor, the default light, caustics, and the precision of scenes that lie far from the origin or have vast
    /// triangles.
    pub fn of(scene: &Scene, integral: &Integral) -> Self {
        let is_corrected = |it: &Material| {
            matches!(it.surface, Surface::MetallicRoughness { .. })
                || it.may_be_pane()
                || it.bump.is_some()
                || it.culls_back
        };
        let is_second = scene.materials.values().any(is_corrected)
            || scene.meshes.values().any(|model| model.mesh.has_smooth_normals())
            || integral.camera.clips()
            || integral.camera.sensor_from_scene != Mat3::IDENTITY
            || scene.is_in_studio
            || (integral.rules.has_caustics() && scene.may_have_sharp_caustics())
            || scene.render_origin() != DVec3::ZERO
            || scene.has_vast_triangles();
        if is_second { Self::Second } else { Self::First }
    }
}
