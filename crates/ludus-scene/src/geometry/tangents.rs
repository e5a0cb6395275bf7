//! Tangents for meshes that have a normal map and none of their own.

use crate::MeshData;
use bevy_mikktspace::{Geometry, TangentSpace};
use glam::Vec4;
use std::collections::HashMap;

struct Corners<'a> {
    mesh: &'a MeshData,
    second_uvs: bool,
    tangents: Vec<[f32; 4]>,
}

impl Geometry for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.mesh.triangles.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.positions[self.mesh.triangles[face][corner] as usize].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.normals[self.mesh.triangles[face][corner] as usize].normalize_or_zero().into()
    }

    /// Tools that bake normal maps count the second coordinate up the image.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let uv = self.mesh.uv_set(self.second_uvs)[self.mesh.triangles[face][corner] as usize];
        [uv.x, 1.0 - uv.y]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        let tangent = space.map(|space| space.tangent_encoded()).filter(|&tangent| Vec4::from(tangent).is_finite());
        self.tangents[3 * face + corner] = tangent.unwrap_or_default();
    }
}

impl MeshData {
    /// Adds the tangents that normal maps are baked against, unless the mesh has its own. A vertex whose corners
    /// disagree is split. Flat meshes need none. The mesh must have passed [`Self::check`].
    ///
    /// Mikkelsen 2008, "Simulation of Wrinkled Surfaces Revisited".
    pub fn generate_tangents(&mut self, second_uvs: bool) {
        if !self.tangents.is_empty() || self.normals.is_empty() || self.uv_set(second_uvs).is_empty() {
            return;
        }
        let mut corners = Corners { mesh: self, second_uvs, tangents: vec![[0.0; 4]; 3 * self.triangles.len()] };
        if bevy_mikktspace::generate_tangents(&mut corners).is_err() {
            return;
        }
        let (per_corner, mut numbers) = (corners.tangents, HashMap::new());
        let (mut sources, mut tangents) = (Vec::new(), Vec::new());
        for (vertex, tangent) in self.triangles.as_flattened_mut().iter_mut().zip(per_corner) {
            *vertex = *numbers.entry((*vertex, tangent.map(f32::to_bits))).or_insert_with(|| {
                sources.push(*vertex);
                tangents.push(tangent.into());
                sources.len() as u32 - 1
            });
        }
        self.gather_vertices(&sources);
        self.tangents = tangents;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::{Vec2, Vec3};

    #[test]
    fn a_mirrored_seam_splits_its_vertices_and_both_bitangents_point_up_the_image() {
        let mut mesh = MeshData {
            positions: vec![Vec3::ZERO, Vec3::Y, Vec3::X, -Vec3::X],
            triangles: vec![[0, 2, 1], [0, 1, 3]],
            normals: vec![Vec3::Z; 4],
            uvs: vec![Vec2::Y, Vec2::ZERO, Vec2::ONE, Vec2::ONE],
            ..MeshData::default()
        };
        mesh.generate_tangents(false);
        assert_eq!(mesh.positions.len(), 6);
        for (corners, along) in mesh.triangles.iter().zip([Vec3::X, -Vec3::X]) {
            for tangent in corners.map(|vertex| mesh.tangents[vertex as usize]) {
                assert_eq!((tangent.truncate(), tangent.w * Vec3::Z.cross(along)), (along, Vec3::Y));
            }
        }
    }
}
