//! A point of a mesh, and the vertex attributes and material inputs there. The tracers read packed copies of these
//! instead.

use crate::{InstanceId, Material, MeshData, Paint, Scalar, Scene, TextureMap};
use glam::{Vec2, Vec3, Vec4};
use std::ops::{Add, Mul};

/// A point on an authored triangle.
#[derive(Clone, Copy, Debug)]
pub struct MeshPoint {
    pub instance: InstanceId,
    pub primitive: u32,
    /// The weights of the second and third corners.
    pub barycentric: Vec2,
}

impl MeshPoint {
    pub fn mesh<'a>(&self, scene: &'a Scene) -> &'a MeshData {
        scene.mesh_of(&scene.instances[self.instance]).data()
    }

    /// An attribute at the triangle's corners, unless the mesh lacks it.
    pub fn corners<T: Copy>(&self, mesh: &MeshData, values: &[T]) -> Option<[T; 3]> {
        (!values.is_empty()).then(|| mesh.triangles[self.primitive as usize].map(|index| values[index as usize]))
    }

    pub fn interpolate<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(
        &self,
        mesh: &MeshData,
        values: &[T],
    ) -> Option<T> {
        let ([a, b, c], weights) = (self.corners(mesh, values)?, self.barycentric);
        Some(a * (1.0 - weights.x - weights.y) + b * weights.x + c * weights.y)
    }

    pub fn uv(&self, scene: &Scene, second: bool) -> Vec2 {
        let mesh = self.mesh(scene);
        self.interpolate(mesh, mesh.uv_set(second)).unwrap_or_default()
    }

    pub fn color(&self, scene: &Scene) -> Vec4 {
        let mesh = self.mesh(scene);
        self.interpolate(mesh, &mesh.colors).unwrap_or(Vec4::ONE)
    }

    /// The map's value at this point, or all ones if there is no map.
    fn texel(&self, scene: &Scene, map: &Option<TextureMap>) -> Vec4 {
        let Some(map) = map else { return Vec4::ONE };
        let point = map.image_from_uv.transform_point2(self.uv(scene, map.second_uvs));
        map.sample(&scene.textures[map.texture], point).max(Vec4::ZERO)
    }

    pub fn paint(&self, scene: &Scene, paint: &Paint) -> Vec3 {
        paint.factor * self.texel(scene, &paint.map).truncate()
    }

    pub fn scalar(&self, scene: &Scene, scalar: &Scalar) -> f32 {
        scalar.factor * self.texel(scene, &scalar.map)[usize::from(scalar.channel)]
    }

    /// The chance that a ray meets the surface here.
    pub fn coverage(&self, scene: &Scene, material: &Material) -> f32 {
        let Some(opacity) = &material.opacity else { return 1.0 };
        let alpha = self.scalar(scene, &opacity.alpha) * self.color(scene).w;
        opacity.cutoff.map_or(alpha.min(1.0), |cutoff| f32::from(alpha >= cutoff))
    }
}
