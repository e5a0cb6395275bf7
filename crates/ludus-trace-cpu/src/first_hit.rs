//! What lies at the centre of each pixel. That takes one ray, so the CPU finds it for every device.

use crate::single_path::{PathTracer, key_of};
use glam::{UVec2, Vec3};
use ludus_accel::RayScene;
use ludus_accel::pack::camera::camera_rays;
use ludus_scene::{Integral, Traversal};
use ludus_shading::{CameraRays, PixelSampler, Step, Vertex, pixel_sampler, uv_at};
use rayon::prelude::*;
use std::ops::Range;

/// What the ray through a pixel's centre hits. A mean of these over a pixel would describe no surface.
#[derive(Clone, Copy, Debug)]
pub struct CenterHit {
    /// Along the camera's axis.
    pub depth: f32,
    pub position: Vec3,
    pub uv: glam::Vec2,
    /// The instance, the primitive and the material.
    pub ids: [u32; 3],
}

/// `pixels` are counted in rows from the top.
pub fn center_hits(scene: &RayScene, integral: &Integral, pixels: Range<usize>) -> Vec<Option<CenterHit>> {
    let camera = CameraRays {
        filter_kind: ludus_scene::Filter::Center.code(),
        lens_radius: 0.0,
        ..camera_rays(integral, scene.origin)
    };
    each_pixel(scene, integral, pixels, |tracer, pixel, sampler| {
        let mut found = None;
        let mut path = tracer.start(&camera, pixel, sampler, integral.first_sample);
        let mut log = |step: Step| {
            if let Step::Hit { surface, .. } = step {
                found = Some(CenterHit {
                    depth: (surface.position - camera.origin).dot(camera.forward.normalize()),
                    position: scene.in_world(surface.position),
                    uv: uv_at(&scene.bindings(), surface.at, false),
                    ids: [surface.at.instance, surface.at.primitive, surface.material],
                });
            }
        };
        tracer.extend(&mut path, 0, &mut log);
        found
    })
}

pub(crate) fn each_pixel<T: Send>(
    scene: &RayScene,
    integral: &Integral,
    pixels: Range<usize>,
    work: impl Fn(&PathTracer, UVec2, PixelSampler) -> T + Sync,
) -> Vec<T> {
    let at = |tracer: &mut PathTracer, index: u32| {
        let pixel = UVec2::new(index % integral.width, index / integral.width);
        work(tracer, pixel, pixel_sampler(key_of(integral.seed), index))
    };
    (pixels.start as u32..pixels.end as u32)
        .into_par_iter()
        .map_init(|| PathTracer::new(scene, integral.estimator(), Traversal::Bvh), at)
        .collect()
}

/// A vertex's geometric normal, on the side from which its path came.
pub(crate) fn facing_normal(vertex: &Vertex) -> Vec3 {
    vertex.surface.geometric_normal * vertex.smooth_normal.dot(vertex.surface.shading_normal).signum()
}
