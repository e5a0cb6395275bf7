//! Packs the meshes' indices and attributes into words, as `vertices.wgsl` reads them.

use bytemuck::{cast_slice, cast_slice_mut, zeroed_vec};
use glam::{Vec2, Vec2Swizzles, Vec3, Vec3Swizzles};
use ludus_scene::{MeshData, Scene};
use ludus_shading::NONE;
use rayon::prelude::*;

/// How many values one thread packs at a time.
const RUN: usize = 1 << 14;

pub fn has_long_indices(mesh: &MeshData) -> bool {
    mesh.positions.len() > 1 << 16
}

/// The attributes that are stored as they are.
fn plain_attributes(mesh: &MeshData) -> [&[u32]; 4] {
    [cast_slice(&mesh.uvs), cast_slice(&mesh.second_uvs), cast_slice(&mesh.colors), cast_slice(&mesh.tangents)]
}

/// The words of a mesh's indices, its normals and its plain attributes. Indices serve only to find the others.
fn sizes(mesh: &MeshData) -> [usize; 6] {
    let ([a, b, c, d], count) = (plain_attributes(mesh).map(<[u32]>::len), 3 * mesh.triangles.len());
    let indices = if has_long_indices(mesh) { count } else { count.div_ceil(2) };
    [if mesh.normals.len() + a + b + c + d > 0 { indices } else { 0 }, mesh.normals.len(), a, b, c, d]
}

/// The words of all meshes, and for each mesh where its six arrays begin, or [`NONE`].
pub fn pack(scene: &Scene) -> (Vec<u32>, Vec<[u32; 6]>) {
    let meshes = Vec::from_iter(scene.meshes.values().map(|model| model.mesh.data()));
    // The scene's tables follow. Without room for them, one thread would copy all of this. Unused pages are never touched.
    let count: usize = meshes.iter().flat_map(|mesh| sizes(mesh)).sum();
    let mut words = zeroed_vec(count + count / 4);
    words.truncate(count);
    let (mut rest, mut used, mut firsts) = (&mut words[..], 0, Vec::new());
    let places = Vec::from_iter(meshes.iter().map(|mesh| {
        firsts.push(sizes(mesh).map(|size| {
            used += size;
            if size == 0 { NONE } else { (used - size) as u32 }
        }));
        sizes(mesh).map(|size| rest.split_off_mut(..size).unwrap_or_default())
    }));
    places.into_par_iter().zip(meshes).for_each(|([indices, normals, plain @ ..], mesh)| {
        match has_long_indices(mesh) {
            true => fill(indices, mesh.triangles.as_flattened(), |index| index),
            false => fill(cast_slice_mut(indices), mesh.triangles.as_flattened(), |index| index as u16),
        }
        fill(normals, &mesh.normals, pack_normal);
        plain.into_iter().zip(plain_attributes(mesh)).for_each(|(place, words)| fill(place, words, |word| word));
    });
    (words, firsts)
}

fn fill<T: Copy + Sync, P: Send>(places: &mut [P], values: &[T], pack: impl Fn(T) -> P + Sync) {
    let runs = places.par_chunks_mut(RUN).zip(values.par_chunks(RUN));
    runs.for_each(|(places, values)| places.iter_mut().zip(values).for_each(|(place, &value)| *place = pack(value)));
}

/// The inverse of `unpack_normal`. It turns a normal by at most 0.004 degrees, and one along an axis not at all.
fn pack_normal(normal: Vec3) -> u32 {
    if normal == Vec3::ZERO {
        return 0x8000_8000;
    }
    let flat = normal.xy() / normal.abs().element_sum();
    let unfolded = if normal.z < 0.0 { (Vec2::ONE - flat.yx().abs()).copysign(flat) } else { flat };
    let [x, y] = (32767.0 * unfolded + Vec2::splat(0.5).copysign(unfolded)).as_ivec2().to_array();
    x as u32 & 0xffff | (y as u32) << 16
}
