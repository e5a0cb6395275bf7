//! The surface at a hit, and rays that leave it without hitting it again. Twin of `surface.wgsl`.

use crate::RayScene;
use crate::geometry::{Geometry, NO_INSTANCE};
use crate::traversal::{FAR, Hit, Ray};
use crate::triangle::{FLIPPED, MATERIAL_MASK, SMOOTH, Triangle};
use crate::vertices::MeshPoint;
use glam::{Affine3A, Vec2, Vec3A, Vec4};
use ludus_math::UNIT_ROUNDOFF;
use ludus_scene::{InstanceId, MaterialId, Scene};

/// A ray is lifted once its cosine with its triangle's normal is below this.
const LIFTED_COSINE: f32 = 0.1;
/// Below this cosine with the triangle's normal, a vertex normal rounds off a sharp edge, and stands for no curved surface.
const SHARP_COSINE: f32 = 0.71;

#[derive(Clone, Copy, Debug)]
pub struct SurfacePoint {
    pub position: Vec3A,
    /// Points to the front, which is the shading normal's side.
    pub geometric_normal: Vec3A,
    pub shading_normal: Vec3A,
    /// How far along the geometric normal a point is surely off the triangle, as the intersection test sees it.
    pub clearance: f32,
    pub material: MaterialId,
    /// An index into the geometry's triangles.
    pub triangle: u32,
    pub at: MeshPoint,
}

/// A triangle's unit normal, and the part of its clearance that comes from its shape, in unit roundoffs. That has a
/// factor for slivers, whose edge functions lose accuracy in proportion to their length over their width.
pub fn plane_of(triangle: &Triangle) -> Vec4 {
    let [a, b, c] = triangle.wide_corners();
    let extent = (b - a).abs().max((c - a).abs()).max((c - b).abs()).max_element();
    // Scaled to a unit extent, so that the cross product's square can neither overflow nor vanish.
    let cross = ((b - a) / extent).cross((c - a) / extent);
    let width = cross.length();
    if width > 0.0 { cross / width } else { Vec3A::Z }.extend(6.0 * extent / width.clamp(1.0 / 1024.0, 1.0))
}

/// The surface at a hit.
///
/// The clearance follows van Antwerpen 2023, "Solving Self-Intersection Artifacts in DirectX Raytracing".
#[inline(always)]
pub fn surface_at(scene: &RayScene, hit: &Hit) -> SurfacePoint {
    let triangle = &scene.geometry.triangles[hit.triangle as usize];
    let ([a, b, c], tag) = (triangle.wide_corners(), triangle.tag());
    let mut position = a + (hit.barycentric.x * (b - a) + hit.barycentric.y * (c - a));
    let plane = scene.geometry.planes[hit.triangle as usize];
    let mut normal = Vec3A::from_vec4(plane);
    // The position rounds twice here, and once more when it is moved.
    let mut clearance = 3.0 * position.abs().dot(normal.abs()) + plane.w;
    let (mut instance, mut material) = (triangle.instance(), MaterialId(tag & MATERIAL_MASK));

    if hit.instance != NO_INSTANCE {
        let placement = &scene.geometry.placements[hit.instance as usize];
        instance = hit.instance;
        material = scene.geometry.slot_materials[(placement.first_slot + material.0) as usize];
        let world_position = placement.world_from_object.transform_point3a(position);
        let world_normal = placement.object_from_world.matrix3.transpose() * normal;
        clearance += transform_error(&placement.object_from_world, world_position).dot(normal.abs());
        clearance += transform_error(&placement.world_from_object, position).dot(world_normal.abs());
        clearance /= world_normal.length();
        (position, normal) = (world_position, world_normal.normalize());
    }

    let geometric_normal = normal * if tag & FLIPPED != 0 { -1.0 } else { 1.0 };
    let mut surface = SurfacePoint {
        position,
        geometric_normal,
        shading_normal: geometric_normal,
        clearance: clearance * UNIT_ROUNDOFF,
        material,
        triangle: hit.triangle,
        at: MeshPoint { instance: InstanceId(instance), primitive: triangle.primitive(), barycentric: hit.barycentric },
    };
    if tag & SMOOTH != 0 {
        interpolate_normal(scene, &mut surface);
    }
    surface
}

/// A bound on the rounding of a transformed point, in unit roundoffs: the matrix's own, a product's, three sums',
/// and that of moving the point afterwards.
fn transform_error(transform: &Affine3A, point: Vec3A) -> Vec3A {
    6.0 * (transform.matrix3.abs() * point.abs() + transform.translation.abs())
}

#[inline(always)]
fn interpolate_normal(scene: &RayScene, surface: &mut SurfacePoint) {
    let mesh = surface.at.mesh(&scene.scene);
    let normal = surface.at.interpolate(mesh, &mesh.normals).unwrap_or_default();
    if normal.length_squared() > 1e-12 {
        let placement = &scene.geometry.placements[surface.at.instance.0 as usize];
        surface.shading_normal = (placement.object_from_world.matrix3.transpose() * normal).normalize().into();
        if surface.shading_normal.dot(surface.geometric_normal) < 0.0 {
            surface.geometric_normal = -surface.geometric_normal;
        }
    }
}

/// The geometric normal of a flattened triangle, unless its vertex normals turn the front over somewhere on it.
pub fn front_normal(scene: &Scene, geometry: &Geometry, triangle: u32) -> Option<Vec3A> {
    let stored = &geometry.triangles[triangle as usize];
    let normal =
        Vec3A::from_vec4(geometry.planes[triangle as usize]) * if stored.tag() & FLIPPED != 0 { -1.0 } else { 1.0 };
    if stored.tag() & SMOOTH == 0 {
        return Some(normal);
    }
    let at =
        MeshPoint { instance: InstanceId(stored.instance()), primitive: stored.primitive(), barycentric: Vec2::ZERO };
    let (mesh, turn) = (at.mesh(scene), geometry.placements[at.instance.0 as usize].object_from_world.matrix3);
    let sides =
        at.corners(mesh, &mesh.normals)?.map(|corner| (turn.transpose() * corner.to_vec3a()).dot(normal) >= 0.0);
    (sides == [sides[0]; 3]).then_some(if sides[0] { normal } else { -normal })
}

/// The surface's position, moved by `distance` to the side that `direction` points to.
#[inline(always)]
pub fn offset_position(surface: &SurfacePoint, direction: Vec3A, distance: f32) -> Vec3A {
    surface.position + distance.copysign(direction.dot(surface.geometric_normal)) * surface.geometric_normal
}

/// The triangle's edges from its first corner, in world space.
pub fn world_edges(scene: &RayScene, surface: &SurfacePoint) -> [Vec3A; 2] {
    let triangle = &scene.geometry.triangles[surface.triangle as usize];
    let [a, b, c] = triangle.wide_corners();
    if triangle.instance() != NO_INSTANCE {
        return [b - a, c - a];
    }
    let placement = &scene.geometry.placements[surface.at.instance.0 as usize];
    [b - a, c - a].map(|edge| placement.world_from_object.transform_vector3a(edge))
}

/// How far the curved surface that the vertex normals stand for bulges out of the triangle, on the side whose sign is
/// given. A low ray that starts up there clears the neighbouring triangles, so the edge of a shadow has no steps.
///
/// Hanika 2021, "Hacking the Shadow Terminator", with the offset taken along the geometric normal.
#[inline(never)]
fn bulge(scene: &RayScene, surface: &SurfacePoint, side: f32) -> f32 {
    let (at, [second, third]) = (&surface.at, world_edges(scene, surface));
    let mesh = at.mesh(&scene.scene);
    let turn = scene.geometry.placements[at.instance.0 as usize].object_from_world.matrix3.transpose();
    let point = at.barycentric.x * second + at.barycentric.y * third;
    let weights = [1.0 - at.barycentric.x - at.barycentric.y, at.barycentric.x, at.barycentric.y];
    let normals = at.corners(mesh, &mesh.normals).unwrap_or_default();
    let height = |corner: usize| {
        let normal = (turn * normals[corner].to_vec3a()).normalize_or_zero();
        let curved = (16.0 * (normal.dot(surface.geometric_normal) - SHARP_COSINE)).clamp(0.0, 1.0);
        weights[corner] * curved * (side * ([Vec3A::ZERO, second, third][corner] - point).dot(normal)).max(0.0)
    };
    height(0) + height(1) + height(2)
}

/// The interpolated normal says on which side the ray starts, so no light leaks where that normal and the triangle
/// disagree: the ray then clears the triangle, or meets it again.
#[inline(always)]
pub fn spawn_ray(scene: &RayScene, surface: &SurfacePoint, direction: Vec3A) -> Ray {
    let (side, mut height) = (1f32.copysign(direction.dot(surface.shading_normal)), surface.clearance);
    let lowness = 1.0 - side * direction.dot(surface.geometric_normal) / LIFTED_COSINE;
    if (lowness > 0.0) & (surface.shading_normal != surface.geometric_normal) {
        height += lowness.min(1.0) * bulge(scene, surface, side);
    }
    Ray { origin: surface.position + side * height * surface.geometric_normal, direction, t_max: FAR }
}

/// A ray from [`spawn_ray`], ended at a point. It stops short by its own rounding.
#[inline(always)]
pub fn ended_at(ray: Ray, endpoint: Vec3A) -> Ray {
    Ray { origin: ray.origin, direction: endpoint - ray.origin, t_max: 1.0 - 16.0 * UNIT_ROUNDOFF }
}

/// The same line again, from the far side of a surface that it has met.
#[inline(always)]
pub fn spawn_ray_through(surface: &SurfacePoint, direction: Vec3A) -> Ray {
    Ray { origin: offset_position(surface, direction, surface.clearance), direction, t_max: FAR }
}
