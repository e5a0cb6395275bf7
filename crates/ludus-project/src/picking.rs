//! Between the viewport's points and the world's. A point of the picture runs from 0 to 1, from its top left.

use glam::{DVec2, DVec3, Vec2};
use ludus_scene::{Camera, Instance, InstanceId, Projection, Scene};

/// A camera, and the shape of its picture.
#[derive(Clone, Debug, PartialEq)]
pub struct Sight {
    pub camera: Camera,
    pub size: Vec2,
}

#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub origin: DVec3,
    pub direction: DVec3,
}

impl Sight {
    /// Its top left corner, and the step from there to the opposite one.
    fn window(&self) -> (DVec2, DVec2) {
        let [min, max] = self.camera.window_for(self.size).map(|corner| corner.as_dvec2());
        (DVec2::new(min.x, max.y), DVec2::new(max.x - min.x, min.y - max.y))
    }

    fn is_orthographic(&self) -> bool {
        matches!(self.camera.projection, Projection::Orthographic { .. })
    }

    /// Its direction has length one.
    pub fn ray(&self, point: DVec2) -> Ray {
        let ((corner, step), transform) = (self.window(), self.camera.world_from_camera);
        let across = corner + point * step;
        let (origin, direction) = if self.is_orthographic() {
            (across.extend(0.0), DVec3::NEG_Z)
        } else {
            (DVec3::ZERO, across.extend(-1.0))
        };
        Ray {
            origin: transform.transform_point3(origin),
            direction: transform.transform_vector3(direction).normalize(),
        }
    }

    /// `None` behind the camera.
    pub fn project(&self, world: DVec3) -> Option<DVec2> {
        let ((corner, step), local) = (self.window(), self.camera.world_from_camera.inverse().transform_point3(world));
        (local.z < 0.0)
            .then(|| (local.truncate() / if self.is_orthographic() { 1.0 } else { -local.z } - corner) / step)
    }

    /// The length that would span the picture's height, at a point's distance.
    pub fn height_at(&self, world: DVec3) -> f64 {
        let transform = self.camera.world_from_camera;
        let depth = if self.is_orthographic() { 1.0 } else { transform.inverse().transform_point3(world).z.abs() };
        depth * self.window().1.y.abs() * transform.matrix3.y_axis.length()
    }
}

impl Ray {
    pub fn at(&self, distance: f64) -> DVec3 {
        self.origin + distance * self.direction
    }

    /// `None` if it runs along the plane, or away from it.
    pub fn meet_plane(&self, point: DVec3, normal: DVec3) -> Option<DVec3> {
        let slope = self.direction.dot(normal);
        Some((point - self.origin).dot(normal) / slope)
            .filter(|distance| slope.abs() > 1e-3 && *distance > 0.0)
            .map(|it| self.at(it))
    }

    /// How far along a line, from `point` in units of `axis`, it comes nearest. `None` if the two are parallel.
    pub fn pass_line(&self, point: DVec3, axis: DVec3) -> Option<f64> {
        let across = axis.reject_from_normalized(self.direction);
        (across.length_squared() > 1e-4 * axis.length_squared())
            .then(|| (self.origin - point).dot(across) / across.length_squared())
    }
}

/// The nearest instance that raster would show along a ray, and its distance. Masks' holes count as solid.
pub fn pick(scene: &Scene, ray: Ray) -> Option<(InstanceId, f64)> {
    let hits = scene.instances.iter().filter_map(|(id, instance)| Some((id, distance_to(scene, instance, ray)?)));
    hits.min_by(|a, b| a.1.total_cmp(&b.1))
}

/// Möller and Trumbore 1997, "Fast, Minimum Storage Ray-Triangle Intersection". A BVH would cost more to build
/// than it saves on one ray.
fn distance_to(scene: &Scene, instance: &Instance, ray: Ray) -> Option<f64> {
    let (mesh, object_from_world) = (scene.mesh_of(instance), instance.world_from_object.inverse());
    let (origin, direction) =
        (object_from_world.transform_point3(ray.origin), object_from_world.transform_vector3(ray.direction));
    let [near, far] = mesh.bounds()?.map(|corner| (corner.as_dvec3() - origin) / direction);
    if near.min(far).max_element().max(0.0) > near.max(far).min_element() * (1.0 + 1e-9) {
        return None;
    }
    let culls = Vec::from_iter(scene.materials_of(instance).map(|id| scene.materials[id].culls_back));
    let meet = |primitive: u32| {
        let [a, b, c] = mesh.corners(primitive).map(|corner| corner.as_dvec3());
        let (across, along) = (direction.cross(c - a), (origin - a).cross(b - a));
        let facing = (b - a).dot(across);
        let found = DVec3::new((c - a).dot(along), (origin - a).dot(across), direction.dot(along)) / facing;
        let is_seen = facing > 0.0 || !culls[mesh.slot(primitive) as usize];
        (is_seen && found.cmpge(DVec3::ZERO).all() && found.y + found.z <= 1.0).then_some(found.x)
    };
    (0..mesh.triangle_count()).filter_map(meet).min_by(f64::total_cmp)
}
