//! Whether a triangle that a ray touches counts as a hit. Every traversal asks this. Twin of `candidate.wgsl`.

use crate::RayScene;
use crate::geometry::NO_INSTANCE;
use crate::texture::coverage_at;
use crate::traversal::Hit;
use crate::vertices::MeshPoint;
use ludus_math::random::{mix_bits, unit_float};
use ludus_scene::InstanceId;

/// What a ray may pass through.
#[derive(Clone, Copy, Debug, Default)]
pub struct RayFilter {
    /// Decides where a surface is only partly there.
    pub seed: u32,
    /// With a mask, the ray sees only the instances whose own shares a bit with it.
    pub mask: Option<u8>,
}

/// The number that decides partial coverage depends on the authored triangle, so its split copies all agree.
///
/// Enderton, Sintorn, Shirley and Luebke 2010, "Stochastic Transparency".
#[inline(never)]
pub fn accepts(scene: &RayScene, hit: &Hit, filter: RayFilter) -> bool {
    let triangle = &scene.geometry.triangles[hit.triangle as usize];
    let instance = if hit.instance == NO_INSTANCE { triangle.instance() } else { hit.instance };
    let material = scene.geometry.material_of(triangle, hit.instance);
    if filter.mask.is_some_and(|mask| mask & scene.geometry.placements[instance as usize].mask == 0) {
        return false;
    }
    let at =
        MeshPoint { instance: InstanceId(instance), primitive: triangle.primitive(), barycentric: hit.barycentric };
    let u = unit_float(mix_bits(mix_bits(filter.seed ^ instance).wrapping_add(at.primitive)));
    u < coverage_at(&scene.scene, &scene.scene.materials[material], &at)
}
