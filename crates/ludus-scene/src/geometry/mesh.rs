//! Indexed triangle meshes.

use glam::{DAffine3, DVec3, Vec2, Vec3, Vec3A, Vec4};
use ludus_core::{Error, Result};
use rayon::prelude::*;
use std::sync::OnceLock;
use xxhash_rust::xxh3::Xxh3;

/// The items of an array that one thread takes at a time. A small mesh thus stays on the caller's thread.
const BLOCK: usize = 1 << 16;

/// The arrays of a mesh, before they are checked. An empty array is an attribute that the mesh lacks.
#[derive(Clone, Debug, Default)]
pub struct MeshData {
    pub positions: Vec<Vec3>,
    /// Corners run counter-clockwise when seen from the front, unless normals say otherwise.
    pub triangles: Vec<[u32; 3]>,
    /// One for each vertex. Where they are zero or cancel, shading uses the triangle's geometric normal.
    pub normals: Vec<Vec3>,
    /// One for each vertex.
    pub uvs: Vec<Vec2>,
    /// One for each vertex.
    pub second_uvs: Vec<Vec2>,
    /// Linear RGBA, one for each vertex.
    pub colors: Vec<Vec4>,
    /// One for each vertex. The bitangent is W times the normal cross the tangent. Where W is zero, the frame follows
    /// the triangle's texture coordinates.
    pub tangents: Vec<Vec4>,
    /// The material slot of each triangle. Without them, every triangle is in slot 0.
    pub slots: Vec<u32>,
    /// The offset that an importer subtracted from positions in map coordinates, and moved into the instances'
    /// transforms. Renderers ignore it. A World's transforms apply to the file's own coordinates, so a World adds this
    /// offset to its objects.
    pub local_origin: DVec3,
}

impl MeshData {
    /// Adds the triangles of `part`, all in one material slot.
    pub fn append(&mut self, part: &MeshData, slot: u32) {
        fn extend<T: Copy>(all: &mut Vec<T>, part: &[T], [before, added]: [usize; 2], absent: T) {
            if !all.is_empty() || !part.is_empty() {
                all.resize(before, absent);
                all.extend_from_slice(part);
                all.resize(before + added, absent);
            }
        }
        let counts @ [before, _] = [self.positions.len(), part.positions.len()];
        extend(&mut self.normals, &part.normals, counts, Vec3::ZERO);
        extend(&mut self.uvs, &part.uvs, counts, Vec2::ZERO);
        extend(&mut self.second_uvs, &part.second_uvs, counts, Vec2::ZERO);
        extend(&mut self.colors, &part.colors, counts, Vec4::ONE);
        extend(&mut self.tangents, &part.tangents, counts, Vec4::ZERO);
        self.positions.extend_from_slice(&part.positions);
        self.slots.resize(self.triangles.len(), 0);
        self.triangles.extend(part.triangles.iter().map(|corners| corners.map(|index| index + before as u32)));
        self.slots.resize(self.triangles.len(), slot);
    }

    /// Like [`Self::append`], but the first part's arrays are taken as they are, since a copy would double their memory.
    pub fn absorb(&mut self, part: MeshData, slot: u32) {
        if self.positions.is_empty() && self.triangles.is_empty() {
            *self = Self { slots: vec![slot; part.triangles.len()], local_origin: self.local_origin, ..part };
        } else {
            self.append(&part, slot);
        }
    }

    /// Turns every triangle to face the other way.
    pub fn reverse(&mut self) {
        self.triangles.iter_mut().for_each(|corners| corners.swap(1, 2));
        self.normals.iter_mut().for_each(|normal| *normal = -*normal);
        self.tangents.iter_mut().for_each(|tangent| tangent.w = -tangent.w);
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
        let handedness = new_from_old.matrix3.determinant().signum() as f32;
        for tangent in &mut self.tangents {
            let moved = new_from_old.transform_vector3(tangent.truncate().as_dvec3());
            *tangent = moved.normalize_or_zero().as_vec3().extend(tangent.w * handedness);
        }
        if handedness < 0.0 {
            self.triangles.iter_mut().for_each(|corners| corners.swap(1, 2));
        }
    }

    /// Gives every corner a vertex of its own. The mesh must have passed [`Self::check`].
    pub fn unshare_vertices(&mut self) {
        let corners = std::mem::take(&mut self.triangles);
        self.gather_vertices(corners.as_flattened());
        self.triangles = (0..corners.len() as u32).map(|index| [0, 1, 2].map(|k| 3 * index + k)).collect();
    }

    /// Replaces the vertices with copies of those listed. The caller renumbers the triangles.
    pub(crate) fn gather_vertices(&mut self, sources: &[u32]) {
        fn gather<T: Copy>(values: &mut Vec<T>, sources: &[u32]) {
            if !values.is_empty() {
                *values = sources.iter().map(|&index| values[index as usize]).collect();
            }
        }
        gather(&mut self.positions, sources);
        gather(&mut self.normals, sources);
        gather(&mut self.uvs, sources);
        gather(&mut self.second_uvs, sources);
        gather(&mut self.colors, sources);
        gather(&mut self.tangents, sources);
    }

    #[inline]
    fn corners_at(&self, &[a, b, c]: &[u32; 3]) -> [Vec3; 3] {
        [self.positions[a as usize], self.positions[b as usize], self.positions[c as usize]]
    }

    /// The least and greatest corner of some triangles, and how many of them have no area.
    fn measure(&self, triangles: &[[u32; 3]]) -> ([Vec3; 2], usize) {
        let (mut min, mut max, mut zero_area_count) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY, 0);
        for corners in triangles.iter().map(|indices| self.corners_at(indices)) {
            let [a, b, c] = [Vec3A::from(corners[0]), corners[1].into(), corners[2].into()];
            (min, max) = (min.min(a.min(b).min(c)), max.max(a.max(b).max(c)));
            zero_area_count += usize::from(area_vector(corners) == DVec3::ZERO);
        }
        ([min.into(), max.into()], zero_area_count)
    }

    /// The second set of texture coordinates, or the first.
    #[inline]
    pub fn uv_set(&self, second: bool) -> &[Vec2] {
        if second { &self.second_uvs } else { &self.uvs }
    }

    /// Each vertex attribute's name, its floats, and how many floats it has per vertex.
    fn attributes(&self) -> [(&'static str, &[f32], usize); 6] {
        [
            ("position", bytemuck::cast_slice(&self.positions), 3),
            ("normal", bytemuck::cast_slice(&self.normals), 3),
            ("texture coordinate", bytemuck::cast_slice(&self.uvs), 2),
            ("second texture coordinate", bytemuck::cast_slice(&self.second_uvs), 2),
            ("colour", bytemuck::cast_slice(&self.colors), 4),
            ("tangent", bytemuck::cast_slice(&self.tangents), 4),
        ]
    }

    fn check_lengths(&self) -> Result<()> {
        let vertices = self.positions.len();
        let lengths = self.attributes().map(|(name, numbers, each)| (name, numbers.len() / each, vertices, "vertices"));
        let slots = ("material slot", self.slots.len(), self.triangles.len(), "triangles");
        for (name, length, expected, each) in lengths.into_iter().chain([slots]) {
            if length != 0 && length != expected {
                let message = format!("the mesh has {length} {name}s for {expected} {each}");
                return Err(Error::invalid_scene(message, format!("give {expected} {name}s, or none")));
            }
        }
        Ok(())
    }

    /// Removes everything that [`Self::check`] refuses, except arrays of unequal length. A triangle with a bad index or
    /// position is removed. Any other attribute that is not finite gets the value that a missing attribute would have.
    pub fn repair(&mut self) -> Result<Flaws> {
        self.check_lengths()?;
        let mut flaws = Flaws::default();
        if self.check().is_ok() {
            return Ok(flaws);
        }
        let is_kept = Vec::from_iter(self.triangles.iter().map(|corners| {
            flaws.admit(corners.iter().map(|&index| self.positions.get(index as usize).map(|it| it.is_finite())))
        }));
        let mut verdicts = is_kept.iter().chain(&is_kept);
        self.triangles.retain(|_| verdicts.next() == Some(&true));
        self.slots.retain(|_| verdicts.next() == Some(&true));
        let mut is_used = vec![false; self.positions.len()];
        self.triangles.as_flattened().iter().for_each(|&index| is_used[index as usize] = true);
        let names = self.attributes().map(|(name, ..)| name);
        let arrays: [(&mut [f32], &[f32]); 6] = [
            (bytemuck::cast_slice_mut(&mut self.positions), &[0.0; 3]),
            (bytemuck::cast_slice_mut(&mut self.normals), &[0.0; 3]),
            (bytemuck::cast_slice_mut(&mut self.uvs), &[0.0; 2]),
            (bytemuck::cast_slice_mut(&mut self.second_uvs), &[0.0; 2]),
            (bytemuck::cast_slice_mut(&mut self.colors), &[1.0; 4]),
            (bytemuck::cast_slice_mut(&mut self.tangents), &[0.0; 4]),
        ];
        for (name, (numbers, absent)) in names.into_iter().zip(arrays) {
            let mut count = 0;
            for (value, &is_used) in numbers.chunks_mut(absent.len()).zip(&is_used) {
                if !value.iter().all(|number| number.is_finite()) {
                    value.copy_from_slice(absent);
                    count += u64::from(is_used);
                }
            }
            flaws.absent.extend((count > 0).then_some((name, count)));
        }
        Ok(flaws)
    }

    /// Refuses arrays of unequal length, indices out of range, and numbers that are not finite.
    pub fn check(&self) -> Result<()> {
        self.check_lengths()?;
        let vertices = self.positions.len();
        let end = u32::try_from(vertices).unwrap_or(u32::MAX);
        if let Some(place) = first_flaw(self.triangles.as_flattened(), |index| index >= end) {
            let index = self.triangles.as_flattened()[place];
            return Err(Error::invalid_scene(
                format!("triangle {} uses vertex {index}, but the mesh has {vertices} vertices", place / 3),
                "indices count from zero; correct the index, or export the mesh again",
            ));
        }
        for (name, numbers, each) in self.attributes() {
            if let Some(place) = first_flaw(numbers, |number| !number.is_finite()) {
                let message = format!("the {name} of vertex {} is not finite", place / each);
                return Err(Error::invalid_scene(message, "replace the number, or export the mesh again"));
            }
        }
        Ok(())
    }
}

/// Nearly every array has no flaw, so each block is first tested whole, by a loop that has no exit and so is vectorised.
fn first_flaw<T: Copy + Sync>(values: &[T], is_flawed: impl Fn(T) -> bool + Sync) -> Option<usize> {
    let has_flaw = values.par_chunks(BLOCK).any(|block| block.iter().fold(false, |any, &it| any | is_flawed(it)));
    has_flaw.then(|| values.iter().position(|&it| is_flawed(it)))?
}

/// Perpendicular to a triangle, and twice as long as its area.
#[inline]
pub(crate) fn area_vector([a, b, c]: [Vec3; 3]) -> DVec3 {
    (b.as_dvec3() - a.as_dvec3()).cross(c.as_dvec3() - a.as_dvec3())
}

/// What [`MeshData::repair`] took out. A vertex that no face uses does not count.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Flaws {
    /// Faces that use a vertex which is not there.
    pub bad_indices: u64,
    /// Faces with a position that is not finite.
    pub bad_positions: u64,
    /// The name of each attribute that is not finite somewhere, and at how many vertices.
    pub absent: Vec<(&'static str, u64)>,
}

impl Flaws {
    /// Whether a face is usable. Each corner is given as whether its position is finite, or as `None` if its index is
    /// out of range. A face that is not usable is counted.
    pub fn admit(&mut self, corners: impl Iterator<Item = Option<bool>>) -> bool {
        match corners.min() {
            Some(None) => self.bad_indices += 1,
            Some(Some(false)) => self.bad_positions += 1,
            _ => return true,
        }
        false
    }
}

/// A checked, immutable mesh. Triangles keep their authored order, which is their identity.
#[derive(Debug)]
pub struct Mesh {
    data: MeshData,
    slot_count: u32,
    zero_area_count: usize,
    bounds: [Vec3; 2],
    digests: OnceLock<[u128; 2]>,
}

impl Mesh {
    pub fn new(data: MeshData) -> Result<Self> {
        data.check().map(|()| Self::of_checked(data))
    }

    /// Like [`Self::new`], after [`MeshData::repair`].
    pub fn repaired(mut data: MeshData) -> Result<(Self, Flaws)> {
        data.repair().map(|flaws| (Self::of_checked(data), flaws))
    }

    pub(crate) fn of_checked(mut data: MeshData) -> Self {
        let normals = data.normals.par_iter_mut().with_min_len(BLOCK);
        normals.for_each(|normal| *normal = normal.as_dvec3().normalize_or_zero().as_vec3());
        data.colors.iter_mut().for_each(|color| *color = color.max(Vec4::ZERO));
        let slot_count = data.slots.iter().copied().fold(0, u32::max).saturating_add(1);
        let (bounds, zero_area_count) = data.triangles.par_chunks(BLOCK).map(|block| data.measure(block)).reduce(
            || data.measure(&[]),
            |([min, max], count), ([low, high], more)| ([min.min(low), max.max(high)], count + more),
        );
        Self { data, slot_count, zero_area_count, bounds, digests: OnceLock::new() }
    }

    #[inline]
    pub fn data(&self) -> &MeshData {
        &self.data
    }

    #[inline]
    pub fn triangle_count(&self) -> u32 {
        self.data.triangles.len() as u32
    }

    pub fn slot_count(&self) -> u32 {
        self.slot_count
    }

    /// How many triangles every renderer skips.
    #[inline]
    pub fn zero_area_count(&self) -> usize {
        self.zero_area_count
    }

    /// The least and greatest corner, or `None` without triangles.
    pub fn bounds(&self) -> Option<[Vec3; 2]> {
        (!self.data.triangles.is_empty()).then_some(self.bounds)
    }

    #[inline]
    pub fn corners(&self, primitive: u32) -> [Vec3; 3] {
        self.data.corners_at(&self.data.triangles[primitive as usize])
    }

    #[inline]
    pub fn slot(&self, primitive: u32) -> u32 {
        self.data.slots.get(primitive as usize).copied().unwrap_or(0)
    }

    #[inline]
    pub fn has_area(&self, primitive: u32) -> bool {
        self.zero_area_count == 0 || area_vector(self.corners(primitive)) != DVec3::ZERO
    }

    pub(crate) fn has_digests(&self) -> bool {
        self.digests.get().is_some()
    }

    /// Two fingerprints: one of the data that changes as a mesh deforms (positions, normals and tangents), and one of
    /// the rest. Stored files hold them, so what they cover must never change.
    pub fn digests(&self) -> [u128; 2] {
        let digest = |arrays: &[&[u8]]| {
            let mut hasher = Xxh3::new();
            for bytes in arrays {
                hasher.update(&(bytes.len() as u64).to_le_bytes());
                hasher.update(bytes);
            }
            hasher.update(&(self.data.positions.len() as u64).to_le_bytes());
            hasher.digest128()
        };
        *self.digests.get_or_init(|| {
            let [positions, normals, uvs, second_uvs, colors, tangents] =
                self.data.attributes().map(|(_, numbers, _)| bytemuck::cast_slice(numbers));
            let [indices, slots] = [self.data.triangles.as_flattened(), &self.data.slots].map(bytemuck::cast_slice);
            [digest(&[positions, normals, tangents]), digest(&[indices, slots, uvs, second_uvs, colors])]
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_block_of_a_large_mesh_is_checked_and_measured() {
        let positions = vec![Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::NEG_Z, Vec3::splat(9.0)];
        let mut data = MeshData { positions, triangles: vec![[0, 1, 2]; 2 * BLOCK + 1], ..MeshData::default() };
        (data.triangles[BLOCK - 1], data.triangles[2 * BLOCK]) = ([0, 1, 1], [3, 3, 3]);
        let mesh = Mesh::new(data.clone()).unwrap();
        assert_eq!((mesh.zero_area_count(), mesh.bounds()), (2, Some([Vec3::NEG_Z, Vec3::new(1.0, 1.0, 0.0)])));
        (data.triangles[BLOCK][1], data.triangles[2 * BLOCK][0]) = (5, 6);
        assert!(data.check().unwrap_err().message().starts_with(&format!("triangle {BLOCK} uses vertex 5")));
        assert_eq!(Mesh::repaired(data).unwrap().1.bad_indices, 2);
    }
}
