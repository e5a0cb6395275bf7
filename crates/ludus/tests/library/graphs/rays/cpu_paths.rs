//! The path tracer's parts, for oracles of other estimators.

use glam::{UVec2, Vec2, Vec3A};
use ludus::Import;
use ludus_scene::Traversal;
use ludus_trace::RayScene;
use ludus_trace::bsdf::{evaluate_bsdf, sample_bsdf};
use ludus_trace::camera::{CameraRays, make_camera_ray};
use ludus_trace::candidate::RayFilter;
use ludus_trace::material::emission_at;
use ludus_trace::path::{Vertex, sides_agree, vertex_at};
use ludus_trace::surface::{spawn_ray, surface_at};
use ludus_trace::traversal::{Ray, Tracer};

const SOLID: RayFilter = RayFilter { seed: 0, mask: None, sight: None };

pub struct CpuScene {
    pub rays: RayScene,
    camera: CameraRays,
    pub width: u32,
    pub pixels: u32,
}

impl CpuScene {
    /// As the chains' and the photons' templates draw it.
    pub fn at_half_size(import: &Import) -> Self {
        let mut settings = import.settings.clone();
        (settings.width, settings.height) = (settings.width / 2, settings.height / 2);
        let integral = ludus::internal::integral(&settings, &import.scene).unwrap();
        let rays = RayScene::new(ludus::internal::contents(&import.scene)).unwrap();
        let (width, pixels) = (integral.width, integral.width * integral.height);
        Self { camera: CameraRays::new(&integral, rays.origin), rays, width, pixels }
    }

    pub fn tracer(&self) -> Tracer<'_> {
        Tracer::new(&self.rays, Traversal::default())
    }

    pub fn camera_ray(&self, pixel: u32, u: Vec2) -> Ray {
        make_camera_ray(&self.camera, UVec2::new(pixel % self.width, pixel / self.width), u, || Vec2::ZERO)
    }

    /// The surface along a ray, and what it emits back.
    pub fn find(&self, tracer: &mut Tracer, ray: &Ray) -> Option<(Vertex, Vec3A)> {
        let surface = surface_at(&self.rays, &tracer.trace_closest(ray, SOLID)?);
        let emitted = emission_at(&self.rays, &surface, -ray.direction);
        Some((vertex_at(&self.rays, surface, -ray.direction, false, || 0.5), emitted))
    }
}

/// The next ray, its weight, and the relative index that it has crossed.
pub fn scatter(rays: &RayScene, vertex: &Vertex, u: Vec3A) -> Option<(Ray, Vec3A, f32)> {
    let sample = sample_bsdf(&vertex.bsdf, vertex.view, u.truncate(), || u.z, || 0)?;
    let direction = vertex.frame.to_world(sample.light).normalize();
    sides_agree(vertex, sample.light, direction)
        .then(|| (spawn_ray(rays, &vertex.surface, direction), sample.weight, sample.eta))
}

/// The BSDF times the cosine.
pub fn reflect(vertex: &Vertex, direction: Vec3A) -> Vec3A {
    let light = vertex.frame.to_local(direction);
    evaluate_bsdf(&vertex.bsdf, vertex.view, light, || 0).value * f32::from(sides_agree(vertex, light, direction))
}
