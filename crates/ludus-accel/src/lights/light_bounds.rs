//! The bounds that a light tree keeps for a group of lights, and the cutting of emitters into parts that the tree can
//! tell apart.

use crate::bvh::Aabb;
use crate::bvh::geometry::Geometry;
use crate::bvh::triangle::{FLIPPED, SMOOTH};
use crate::lights::catalog::MeshLight;
use glam::{Vec2, Vec3A};
use ludus_math::distribution::Distribution;
use ludus_scene::{InstanceId, MeshPoint, Scene};

/// A part's normals lie within about 35 degrees of their mean.
const MAX_PART_SPREAD: f32 = 0.6;
/// The least ratio of a part's area to the square of its box's diagonal. For a square, the ratio is at most a half.
const MIN_PART_FILL: f32 = 0.15;

#[derive(Clone, Copy, Debug)]
pub struct LightBounds {
    pub positions: Aabb,
    /// Every emitting side's normal lies within `spread` of this vector, which is seldom of unit length.
    pub axis: Vec3A,
    pub spread: f32,
    /// How far the box's centre lies in front of any emitting side.
    pub thickness: f32,
    /// The luminous intensity that the group would have if all of it faced one way.
    pub intensity: f64,
}

impl LightBounds {
    /// The bounds of light that may leave a box in any direction.
    pub fn all_around(positions: Aabb, intensity: f64) -> Self {
        Self { positions, axis: Vec3A::ZERO, spread: 1.0, thickness: 0.5 * positions.diagonal().length(), intensity }
    }

    /// The bounds around one or more groups.
    pub fn union(groups: impl Iterator<Item = Self> + Clone) -> Self {
        let positions = groups.clone().fold(Aabb::EMPTY, |all, it| all.union(&it.positions));
        let normals = groups.clone().map(|it| Aabb::new(it.axis - it.spread, it.axis + it.spread));
        let axis = normals.fold(Aabb::EMPTY, |all, it| all.union(&it)).center();
        let mut all = Self { positions, axis, spread: 0.0, thickness: f32::MIN, intensity: 0.0 };
        for group in groups {
            let shift = positions.center() - group.positions.center();
            all.spread = all.spread.max(group.spread + group.axis.distance(axis));
            all.thickness = all.thickness.max(group.thickness + group.axis.dot(shift) + group.spread * shift.length());
            all.intensity += group.intensity;
        }
        if all.spread < 1.0 { all } else { Self::all_around(positions, all.intensity) }
    }
}

/// Cuts an emitter of uniform `luminance` into parts that are compact and face one way, such as a disk or a side of a
/// ball. A part that is dimmer than `least_intensity` is cut no further.
pub fn cut_emitter(
    scene: &Scene,
    geometry: &Geometry,
    light: &MeshLight,
    [luminance, least_intensity]: [f64; 2],
) -> Vec<(MeshLight, LightBounds)> {
    let is_two_sided = scene.materials[light.material].emission.two_sided;
    let bounds_of = |index: u32| {
        let triangle = geometry.triangle(index);
        let corners = triangle.corners;
        let (positions, intensity) = (Aabb::from_points(&corners), luminance * triangle.area());
        let one_sided = |axis: Vec3A| {
            let inwards = positions.center() - corners[0];
            LightBounds { positions, axis, spread: 0.0, thickness: axis.dot(inwards), intensity }
        };
        let front = front_normal(scene, geometry, index).filter(|_| !is_two_sided);
        (index, front.map_or(LightBounds::all_around(positions, intensity), one_sided))
    };
    let (mut parts, mut pending) = (Vec::new(), vec![Vec::from_iter(light.triangles.iter().copied().map(bounds_of))]);
    while let Some(mut members) = pending.pop() {
        let bounds = LightBounds::union(members.iter().map(|member| member.1));
        let area = (bounds.intensity / luminance) as f32;
        let is_tight = (is_two_sided || bounds.spread <= MAX_PART_SPREAD)
            && area >= MIN_PART_FILL * bounds.positions.diagonal().length_squared();
        if is_tight || members.len() == 1 || bounds.intensity < least_intensity {
            let triangles = Vec::from_iter(members.iter().map(|member| member.0));
            let areas = Vec::from_iter(members.iter().map(|member| member.1.intensity));
            parts.extend(
                Distribution::new(&areas).map(|by_area| (MeshLight { triangles, by_area, area, ..*light }, bounds)),
            );
            continue;
        }
        let centers = members.iter().fold(Aabb::EMPTY, |all, it| all.union(&Aabb::from_point(it.1.positions.center())));
        let axis = centers.diagonal().max_position();
        let halves: (Vec<_>, Vec<_>) =
            members.iter().partition(|it| it.1.positions.center()[axis] < centers.center()[axis]);
        if halves.0.is_empty() || halves.1.is_empty() {
            pending.extend([members.split_off(members.len() / 2), members]);
        } else {
            pending.extend([halves.1, halves.0]);
        }
    }
    parts
}

/// The geometric normal of a flattened triangle's front. `None` if its vertex normals make the other side the front
/// anywhere on it.
fn front_normal(scene: &Scene, geometry: &Geometry, triangle: u32) -> Option<Vec3A> {
    let stored = geometry.triangle(triangle);
    let normal = stored.normal().to_vec3a() * if stored.tag & FLIPPED != 0 { -1.0 } else { 1.0 };
    if stored.tag & SMOOTH == 0 {
        return Some(normal);
    }
    let at = MeshPoint { instance: InstanceId(stored.instance), primitive: stored.primitive, barycentric: Vec2::ZERO };
    let (mesh, turn) = (at.mesh(scene), geometry.placements[at.instance.0 as usize].object_from_world.matrix3);
    let sides =
        at.corners(mesh, &mesh.normals)?.map(|corner| (turn.transpose() * corner.to_vec3a()).dot(normal) >= 0.0);
    (sides == [sides[0]; 3]).then_some(if sides[0] { normal } else { -normal })
}
