//! The principled lobes that glTF's extensions add to its metallic-roughness surface: clear coat, sheen, anisotropy and
//! specular tint.

use crate::{Paint, Scalar, TextureMap};
use glam::Vec3;

/// With the default values, the surface is plain metallic-roughness.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Principled {
    /// The strength of the non-metallic part's specular reflection, and its tint at normal incidence.
    pub specular: Scalar,
    pub specular_color: Paint,
    /// How far highlights are stretched. The red and green of its map give the direction in tangent space.
    pub anisotropy: Scalar,
    /// Turns that direction from the tangent towards the bitangent.
    pub anisotropy_radians: f32,
    pub sheen_color: Paint,
    pub sheen_roughness: Scalar,
    pub clearcoat: Scalar,
    pub clearcoat_roughness: Scalar,
    /// The clear coat's normal map. Without one, the coat follows the mesh's own normals, and not the normal or bump
    /// map of the surface under it.
    pub clearcoat_normals: Option<TextureMap>,
    pub clearcoat_normal_scale: f32,
}

impl Default for Principled {
    fn default() -> Self {
        Self {
            specular: 1.0.into(),
            specular_color: Vec3::ONE.into(),
            anisotropy: Scalar::default(),
            anisotropy_radians: 0.0,
            sheen_color: Paint::default(),
            sheen_roughness: Scalar::default(),
            clearcoat: Scalar::default(),
            clearcoat_roughness: Scalar::default(),
            clearcoat_normals: None,
            clearcoat_normal_scale: 1.0,
        }
    }
}

impl Principled {
    pub fn maps_mut(&mut self) -> [&mut Option<TextureMap>; 8] {
        [
            &mut self.specular.map,
            &mut self.specular_color.map,
            &mut self.anisotropy.map,
            &mut self.sheen_color.map,
            &mut self.sheen_roughness.map,
            &mut self.clearcoat.map,
            &mut self.clearcoat_roughness.map,
            &mut self.clearcoat_normals,
        ]
    }

    /// The numbers that run from zero to one, with their names.
    pub(crate) fn shares(&self) -> [(&'static str, Scalar); 6] {
        [
            ("specular factor", self.specular),
            ("anisotropy", self.anisotropy),
            ("sheen's colour", self.sheen_color.factor.max_element().into()),
            ("sheen's roughness", self.sheen_roughness),
            ("clear coat", self.clearcoat),
            ("clear coat's roughness", self.clearcoat_roughness),
        ]
    }
}
