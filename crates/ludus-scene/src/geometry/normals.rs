//! Classifies a triangle's vertex normals. Most meshes of flat things carry normals that only repeat the face's normal.

use super::mesh::area_vector;
use crate::Mesh;
use glam::Vec3;

/// How far a component of a vertex normal may be from that of the face's normal, and still count as equal.
const TOLERANCE: f32 = 2e-5;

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
    #[inline]
    pub fn normals_of(&self, primitive: u32) -> Normals {
        let data = self.data();
        if data.normals.is_empty() {
            return Normals::Flat;
        }
        let [a, b, c] = data.triangles[primitive as usize];
        let normals = [data.normals[a as usize], data.normals[b as usize], data.normals[c as usize]];
        // Normals that are this far apart cannot all be near one target, so a curved mesh seldom needs its faces' normals.
        if normals[1..].iter().any(|normal| !normal.abs_diff_eq(normals[0], 3.0 * TOLERANCE)) {
            return Normals::Smooth;
        }
        let face = area_vector(self.corners(primitive)).normalize().as_vec3();
        let all_near = |target: Vec3| normals.iter().all(|normal| normal.abs_diff_eq(target, TOLERANCE));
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
