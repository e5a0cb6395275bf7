//! Classifies a triangle's vertex normals. Most meshes of flat things carry normals that only repeat the face's normal.

use crate::Mesh;
use glam::Vec3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Normals {
    /// There are no vertex normals, or they equal the face's normal.
    Flat,
    /// The vertex normals are opposite to the face's normal, so they only swap its front and back.
    Reversed,
    /// Shading must interpolate them.
    Smooth,
}

impl Mesh {
    pub fn normals_of(&self, primitive: u32) -> Normals {
        let data = self.data();
        if data.normals.is_empty() {
            return Normals::Flat;
        }
        let normals = data.triangles[primitive as usize].map(|index| data.normals[index as usize]);
        let [a, b, c] = self.corners(primitive).map(|corner| corner.as_dvec3());
        let face = (b - a).cross(c - a).normalize().as_vec3();
        let all_near = |target: Vec3| normals.iter().all(|normal| normal.abs_diff_eq(target, 2e-5));
        if all_near(face) || all_near(Vec3::ZERO) {
            Normals::Flat
        } else if all_near(-face) {
            Normals::Reversed
        } else {
            Normals::Smooth
        }
    }

    pub fn has_smooth_normals(&self) -> bool {
        let is_smooth = |primitive| self.normals_of(primitive) == Normals::Smooth && self.has_area(primitive);
        !self.data().normals.is_empty() && (0..self.triangle_count()).any(is_smooth)
    }
}
