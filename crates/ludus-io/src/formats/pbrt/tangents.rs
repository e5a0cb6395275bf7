//! The frame of a normal map.
//!
//! Ludus's bitangent points up the image, unless a mesh's tangents say otherwise. pbrt's is always the normal cross the
//! tangent, in world space. The two differ wherever the coordinates are mirrored, the shape is, or its normals are reversed.

use glam::{Vec3, Vec4};
use ludus_scene::MeshData;

/// Gives a mesh the tangents that it needs to have pbrt's frame. Returns whether it needed any.
///
/// `is_mirrored` is whether the mesh is placed by a mirror, which turns a stored bitangent over.
pub fn use_pbrt_frame(mesh: &mut MeshData, is_mirrored: bool) -> bool {
    let handedness = if is_mirrored { -1.0 } else { 1.0 };
    let mut is_changed = false;
    for tangent in mesh.tangents.iter_mut().filter(|tangent| tangent.w == -handedness) {
        (tangent.w, is_changed) = (handedness, true);
    }
    if mesh.uvs.is_empty() || mesh.triangles.iter().all(|corners| missing_tangent(mesh, corners, handedness).is_none())
    {
        return is_changed;
    }
    let missing = Vec::from_iter(mesh.triangles.iter().map(|corners| missing_tangent(mesh, corners, handedness)));
    mesh.unshare_vertices();
    mesh.tangents.resize(mesh.positions.len(), Vec4::ZERO);
    for (corners, tangent) in mesh.tangents.chunks_mut(3).zip(missing) {
        tangent.into_iter().for_each(|tangent| corners.fill(tangent.extend(handedness)));
    }
    true
}

/// The direction in which a triangle's first coordinate grows, if it has no tangents and its own frame is not pbrt's.
fn missing_tangent(mesh: &MeshData, corners: &[u32; 3], handedness: f32) -> Option<Vec3> {
    let corners = corners.map(|index| index as usize);
    if !mesh.tangents.is_empty() && corners.iter().any(|&corner| mesh.tangents[corner].w != 0.0) {
        return None;
    }
    let ([a, b, c], [uv_a, uv_b, uv_c]) =
        (corners.map(|it| mesh.positions[it].as_dvec3()), corners.map(|it| mesh.uvs[it].as_dvec2()));
    let (first, second) = (uv_b - uv_a, uv_c - uv_a);
    let normal: Vec3 = corners.iter().filter_map(|&corner| mesh.normals.get(corner)).sum();
    let side = if normal.as_dvec3().dot((b - a).cross(c - a)) < 0.0 { -handedness } else { handedness };
    let area = first.perp_dot(second);
    let along_u = (((b - a) * second.y - (c - a) * first.y) / area).try_normalize()?;
    (area * f64::from(side) < 0.0).then_some(along_u.as_vec3())
}
