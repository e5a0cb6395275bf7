//! Indexed triangle meshes.

use crate::{Error, Result};
use glam::{DAffine3, Vec2, Vec3};
use serde::{Serialize, Serializer};
use std::sync::OnceLock;
use xxhash_rust::xxh3::Xxh3;

/// The arrays of a mesh, before they are checked. An empty array is an attribute that the mesh lacks.
#[derive(Clone, Debug, Default)]
pub struct MeshData {
    pub positions: Vec<Vec3>,
    /// Corners run counter-clockwise when seen from the front, unless normals say otherwise.
    pub triangles: Vec<[u32; 3]>,
    /// One for each vertex. Where they are zero or cancel, the triangle's own normal shades.
    pub normals: Vec<Vec3>,
    /// One for each vertex.
    pub uvs: Vec<Vec2>,
    /// The material slot of each triangle. Without them, every triangle is in slot 0.
    pub slots: Vec<u32>,
}

impl MeshData {
    /// Adds the triangles of `part`, all in one material slot.
    pub fn append(&mut self, part: &MeshData, slot: u32) {
        fn extend<T: Copy + Default>(all: &mut Vec<T>, before: usize, part: &[T], added: usize) {
            if !all.is_empty() || !part.is_empty() {
                all.resize(before, T::default());
                all.extend_from_slice(part);
                all.resize(before + added, T::default());
            }
        }
        let (before, added) = (self.positions.len(), part.positions.len());
        extend(&mut self.normals, before, &part.normals, added);
        extend(&mut self.uvs, before, &part.uvs, added);
        self.positions.extend_from_slice(&part.positions);
        self.slots.resize(self.triangles.len(), 0);
        self.triangles.extend(part.triangles.iter().map(|corners| corners.map(|index| index + before as u32)));
        self.slots.resize(self.triangles.len(), slot);
    }

    /// Turns every triangle to face the other way.
    pub fn reverse(&mut self) {
        self.triangles.iter_mut().for_each(|corners| corners.swap(1, 2));
        self.normals.iter_mut().for_each(|normal| *normal = -*normal);
    }

    /// Moves the vertices. The same side of each triangle stays its front, even through a mirror.
    pub fn transform(&mut self, new_from_old: &DAffine3) {
        let for_normals = new_from_old.matrix3.inverse().transpose();
        for position in &mut self.positions {
            *position = new_from_old.transform_point3(position.as_dvec3()).as_vec3();
        }
        for normal in &mut self.normals {
            *normal = (for_normals * normal.as_dvec3()).normalize_or_zero().as_vec3();
        }
        if new_from_old.matrix3.determinant() < 0.0 {
            self.triangles.iter_mut().for_each(|corners| corners.swap(1, 2));
        }
    }

    /// Gives every corner a vertex of its own. The mesh must have passed [`Self::check`].
    pub fn unshare_vertices(&mut self) {
        fn per_corner<T: Copy>(values: &mut Vec<T>, triangles: &[[u32; 3]]) {
            if !values.is_empty() {
                *values = triangles.as_flattened().iter().map(|&index| values[index as usize]).collect();
            }
        }
        per_corner(&mut self.positions, &self.triangles);
        per_corner(&mut self.normals, &self.triangles);
        per_corner(&mut self.uvs, &self.triangles);
        self.triangles = (0..self.triangles.len() as u32).map(|index| [0, 1, 2].map(|k| 3 * index + k)).collect();
    }

    /// Refuses arrays of unequal length, indices out of range, and numbers that are not finite.
    pub fn check(&self) -> Result<()> {
        let vertices = self.positions.len();
        for (name, length, expected, each) in [
            ("normals", self.normals.len(), vertices, "vertices"),
            ("texture coordinates", self.uvs.len(), vertices, "vertices"),
            ("material slots", self.slots.len(), self.triangles.len(), "triangles"),
        ] {
            if length != 0 && length != expected {
                let message = format!("the mesh has {length} {name} for {expected} {each}");
                return Err(Error::invalid_scene(message, format!("give {expected} {name}, or none")));
            }
        }
        if let Some(place) = self.triangles.as_flattened().iter().position(|&index| index as usize >= vertices) {
            let index = self.triangles.as_flattened()[place];
            return Err(Error::invalid_scene(
                format!("triangle {} uses vertex {index}, but the mesh has {vertices} vertices", place / 3),
                "indices count from zero; correct the index, or export the mesh again",
            ));
        }
        for (name, bad) in [
            ("position", self.positions.iter().position(|value| !value.is_finite())),
            ("normal", self.normals.iter().position(|value| !value.is_finite())),
            ("texture coordinate", self.uvs.iter().position(|value| !value.is_finite())),
        ] {
            if let Some(vertex) = bad {
                let message = format!("the {name} of vertex {vertex} is not finite");
                return Err(Error::invalid_scene(message, "replace the number, or export the mesh again"));
            }
        }
        Ok(())
    }
}

/// A checked, immutable mesh. Triangles keep their authored order, which is their identity.
#[derive(Debug)]
pub struct Mesh {
    data: MeshData,
    slot_count: u32,
    zero_area_count: usize,
    bounds: [Vec3; 2],
    digest: OnceLock<u128>,
}

impl Mesh {
    pub fn new(mut data: MeshData) -> Result<Self> {
        data.check()?;
        data.normals.iter_mut().for_each(|normal| *normal = normal.as_dvec3().normalize_or_zero().as_vec3());
        let slot_count = data.slots.iter().max().map_or(1, |last| last.saturating_add(1));
        let corners = data.triangles.as_flattened().iter().map(|&index| data.positions[index as usize]);
        let bounds = corners.fold([Vec3::INFINITY, Vec3::NEG_INFINITY], |[min, max], p| [min.min(p), max.max(p)]);
        let mut mesh = Self { data, slot_count, zero_area_count: 0, bounds, digest: OnceLock::new() };
        mesh.zero_area_count = (0..mesh.triangle_count()).filter(|&primitive| !mesh.has_area(primitive)).count();
        Ok(mesh)
    }

    #[inline]
    pub fn data(&self) -> &MeshData {
        &self.data
    }

    pub fn triangle_count(&self) -> u32 {
        self.data.triangles.len() as u32
    }

    pub fn slot_count(&self) -> u32 {
        self.slot_count
    }

    /// How many triangles every renderer skips.
    pub fn zero_area_count(&self) -> usize {
        self.zero_area_count
    }

    /// The least and greatest corner, or `None` without triangles.
    pub fn bounds(&self) -> Option<[Vec3; 2]> {
        (!self.data.triangles.is_empty()).then_some(self.bounds)
    }

    #[inline]
    pub fn corners(&self, primitive: u32) -> [Vec3; 3] {
        self.data.triangles[primitive as usize].map(|index| self.data.positions[index as usize])
    }

    #[inline]
    pub fn slot(&self, primitive: u32) -> u32 {
        self.data.slots.get(primitive as usize).copied().unwrap_or(0)
    }

    pub fn has_area(&self, primitive: u32) -> bool {
        let [a, b, c] = self.corners(primitive).map(|corner| corner.as_dvec3());
        (b - a).cross(c - a).length_squared() > 0.0
    }
}

/// Writes a digest of the content, which is what a scene's own digest needs.
impl Serialize for Mesh {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u128(*self.digest.get_or_init(|| {
            let MeshData { positions, triangles, normals, uvs, slots } = &self.data;
            let mut hasher = Xxh3::new();
            let arrays: [&[u8]; _] = [
                bytemuck::cast_slice(positions),
                bytemuck::cast_slice(triangles),
                bytemuck::cast_slice(normals),
                bytemuck::cast_slice(uvs),
                bytemuck::cast_slice(slots),
            ];
            for (tag, bytes) in arrays.into_iter().enumerate().filter(|(_, bytes)| !bytes.is_empty()) {
                hasher.update(bytemuck::bytes_of(&[tag as u64, bytes.len() as u64]));
                hasher.update(bytes);
            }
            hasher.digest128()
        }))
    }
}
