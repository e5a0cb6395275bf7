//! Emitting triangles, as one-sided convex polygons of uniform radiance in world space.

use super::merge::{area_vector, merge};
use glam::{DVec3, Vec2, Vec3};
use ludus_scene::{EmissionKind, InstanceId, Material, MeshPoint, Scene};
use std::collections::BTreeMap;

/// A textured slot is cut into about this many patches, unless it has more triangles.
const PATCHES: usize = 512;
/// A large polygon is halved at most this often.
const MAX_CUTS: u32 = 4;

#[derive(Clone, Debug)]
pub struct Polygon {
    /// Counter-clockwise, seen from the side that emits.
    pub corners: Vec<DVec3>,
    pub normal: DVec3,
    pub area: f64,
    pub centroid: DVec3,
    pub radius: f64,
    pub radiance: Vec3,
}

impl Polygon {
    fn new(corners: Vec<DVec3>, radiance: Vec3) -> Option<Self> {
        let (normal, twice_area) = area_vector(&corners).normalize_and_length();
        let moment = |pair: &[DVec3]| {
            area_vector(&[corners[0], pair[0], pair[1]]).length() * (pair[0] + pair[1] - 2.0 * corners[0])
        };
        let centroid = corners.first()? + corners.windows(2).map(moment).sum::<DVec3>() / (3.0 * twice_area);
        let radius = corners.iter().map(|corner| corner.distance(centroid)).fold(0.0, f64::max);
        let polygon = Self { corners, normal, area: 0.5 * twice_area, centroid, radius, radiance };
        (polygon.area > 1e-30 && radiance.max_element() > 0.0).then_some(polygon)
    }

    fn reversed(&self) -> Self {
        Self { corners: self.corners.iter().rev().copied().collect(), normal: -self.normal, ..self.clone() }
    }

    /// Halves the polygon until its pieces are small enough for one shadow each.
    fn cut(self, max_radius: f64, cuts: u32, pieces: &mut Vec<Self>) {
        if self.radius <= max_radius || cuts == MAX_CUTS {
            return pieces.push(self);
        }
        let offsets = || self.corners.iter().map(|corner| corner - self.centroid);
        let axis = offsets().fold(DVec3::ZERO, |reach, offset| reach.max(offset.abs())).max_position();
        for side in [1.0, -1.0] {
            let mut kept = Vec::new();
            for (start, end) in offsets().zip(offsets().cycle().skip(1)) {
                let (from, to) = (side * start[axis], side * end[axis]);
                kept.extend((from >= 0.0).then_some(self.centroid + start));
                kept.extend((from * to < 0.0).then(|| self.centroid + start.lerp(end, from / (from - to))));
            }
            Self::new(kept, self.radiance).into_iter().for_each(|half| half.cut(max_radius, cuts + 1, pieces));
        }
    }
}

/// Adds an instance's polygons. A polygon that emits on both sides is added twice.
pub fn add_polygons(scene: &Scene, id: InstanceId, max_radius: f64, polygons: &mut Vec<Polygon>) {
    let instance = &scene.instances[id];
    let (mesh, materials) = (scene.mesh_of(instance), Vec::from_iter(scene.materials_of(instance)));
    let mut by_material: BTreeMap<_, Vec<u32>> = BTreeMap::new();
    for primitive in (0..mesh.triangle_count()).filter(|&primitive| mesh.has_area(primitive)) {
        let material = materials[mesh.slot(primitive) as usize];
        if scene.materials[material].emits() {
            by_material.entry(material).or_default().push(primitive);
        }
    }
    let is_mirrored = instance.world_from_object.matrix3.determinant() < 0.0;
    let placed = |primitive: u32, mut corners: [DVec3; 3]| {
        let indices = mesh.data().triangles[primitive as usize];
        let normal: Vec3 = indices.iter().filter_map(|&index| mesh.data().normals.get(index as usize)).sum();
        if (area_vector(&corners).dot(normal.as_dvec3()) < 0.0) != is_mirrored {
            corners.reverse();
        }
        corners.map(|corner| instance.world_from_object.transform_point3(corner))
    };
    for (material, primitives) in by_material {
        let (material, first) = (&scene.materials[material], polygons.len());
        let radiance = material.emission.radiance;
        let mut add = |corners, radiance| {
            Polygon::new(corners, radiance).into_iter().for_each(|it| it.cut(max_radius, 0, polygons))
        };
        let corners = |primitive| mesh.corners(primitive).map(|corner| corner.as_dvec3());
        if radiance.map.is_none() && !has_holes(material) {
            let triangles = Vec::from_iter(primitives.iter().map(|&primitive| placed(primitive, corners(primitive))));
            merge(&triangles).into_iter().for_each(|corners| add(corners, radiance.factor));
        } else {
            let divisions = (PATCHES / primitives.len()).isqrt().max(1) as u8;
            for (primitive, patch) in primitives.iter().flat_map(|&at| patches(divisions).map(move |patch| (at, patch)))
            {
                let [a, b, c] = corners(primitive);
                let points = patch.map(|at| a + f64::from(at.x) * (b - a) + f64::from(at.y) * (c - a));
                add(placed(primitive, points).to_vec(), mean_radiance(scene, material, id, primitive, patch));
            }
        }
        if material.emission.two_sided {
            polygons.extend(Vec::from_iter(polygons[first..].iter().map(Polygon::reversed)));
        }
    }
}

fn has_holes(material: &Material) -> bool {
    material.opacity.is_some() && material.emission.kind != EmissionKind::Hidden
}

/// The equal triangles that a triangle is cut into, in barycentric coordinates.
fn patches(divisions: u8) -> impl Iterator<Item = [Vec2; 3]> {
    let cells = (0..divisions).flat_map(move |v| (0..divisions - v).map(move |u| (u, v)));
    cells.flat_map(move |(u, v)| {
        let at = |step: Vec2| (Vec2::new(u.into(), v.into()) + step) / f32::from(divisions);
        let upper = (u + v + 1 < divisions).then(|| [Vec2::ONE, Vec2::Y, Vec2::X].map(at));
        [[Vec2::ZERO, Vec2::X, Vec2::Y].map(at)].into_iter().chain(upper)
    })
}

fn mean_radiance(
    scene: &Scene,
    material: &Material,
    instance: InstanceId,
    primitive: u32,
    [a, b, c]: [Vec2; 3],
) -> Vec3 {
    let radiance = |corners: [Vec2; 3]| {
        let within = corners.iter().sum::<Vec2>() / 3.0;
        let at = MeshPoint { instance, primitive, barycentric: a + within.x * (b - a) + within.y * (c - a) };
        at.paint(scene, &material.emission.radiance)
            * if has_holes(material) { at.coverage(scene, material) } else { 1.0 }
    };
    patches(4).map(radiance).sum::<Vec3>() / 16.0
}
