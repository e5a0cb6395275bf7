//! Whether a triangle that a ray touches counts as a hit. Every traversal asks this. Twin of `candidate.wgsl`.

use crate::RayScene;
use crate::geometry::NO_INSTANCE;
use crate::texture::coverage_at;
use crate::traversal::Hit;
use crate::triangle::MIRRORED;
use crate::vertices::MeshPoint;
use glam::{Vec3, Vec3A};
use ludus_math::random::{mix_bits, unit_float};
use ludus_scene::InstanceId;

/// What a ray may pass through.
#[derive(Clone, Copy, Debug, Default)]
pub struct RayFilter {
    /// Decides where a surface is only partly there.
    pub seed: u32,
    /// With a mask, the ray sees only the instances whose own shares a bit with it.
    pub mask: Option<u8>,
    /// The ray's direction, if it comes from a camera and so passes the backs of single-sided materials.
    pub sight: Option<Vec3>,
}

impl RayFilter {
    /// Whether it may refuse a triangle that has no holes.
    #[inline(always)]
    pub fn is_selective(&self) -> bool {
        self.mask.is_some() | self.sight.is_some()
    }
}

/// Whether a hit is on the back of a single-sided material. The back is the side from which the mesh's corners run
/// clockwise, whatever its normals say.
pub fn is_hidden_back(scene: &RayScene, hit: &Hit, direction: Vec3A) -> bool {
    let triangle = &scene.geometry.triangles[hit.triangle as usize];
    scene.materials[scene.geometry.material_of(triangle, hit.instance)].hides_back() && {
        let stored = match hit.instance {
            NO_INSTANCE if triangle.tag() & MIRRORED != 0 => -direction,
            NO_INSTANCE => direction,
            instance => scene.geometry.placements[instance as usize].object_from_world.matrix3 * direction,
        };
        stored.dot(Vec3A::from_vec4(scene.geometry.planes[hit.triangle as usize])) > 0.0
    }
}

/// The number that decides partial coverage depends on the authored triangle, so its split copies all agree.
///
/// Enderton, Sintorn, Shirley and Luebke 2010, "Stochastic Transparency".
#[inline(never)]
pub fn accepts(scene: &RayScene, hit: &Hit, filter: RayFilter) -> bool {
    let triangle = &scene.geometry.triangles[hit.triangle as usize];
    let instance = if hit.instance == NO_INSTANCE { triangle.instance() } else { hit.instance };
    let material = scene.geometry.material_of(triangle, hit.instance);
    if filter.mask.is_some_and(|mask| mask & scene.geometry.placements[instance as usize].mask == 0)
        || filter.sight.is_some_and(|direction| is_hidden_back(scene, hit, direction.into()))
    {
        return false;
    }
    let at =
        MeshPoint { instance: InstanceId(instance), primitive: triangle.primitive(), barycentric: hit.barycentric };
    let u = unit_float(mix_bits(mix_bits(filter.seed ^ instance).wrapping_add(at.primitive)));
    u < coverage_at(&scene.scene, &scene.scene.materials[material], &at)
}
