//! Images of what the camera sees, instead of its light. They take few rays, so the CPU makes them for every device.

use crate::single_path::{PathTracer, key_of};
use glam::{UVec2, Vec3};
use ludus_accel::RayScene;
use ludus_accel::pack::camera::camera_rays;
use ludus_scene::{Integral, Traversal};
use ludus_shading::{CameraRays, PixelSampler, Step, Vertex, albedo_of, is_specular, pixel_sampler, uv_at};
use rayon::prelude::*;
use std::ops::Range;

/// More samples would barely smooth the edges further.
const MAX_SAMPLES: u32 = 16;
/// The most mirrors and panes that a guide looks through.
const MAX_SPECULAR_EVENTS: u32 = 6;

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

/// Means over a pixel's samples. The normals are in world space, on the camera's side. A miss counts as zero.
#[derive(Clone, Copy, Debug, Default)]
pub struct Appearance {
    pub albedo: Vec3,
    pub shading_normal: Vec3,
    pub geometric_normal: Vec3,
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

/// Follows the render's own first `samples`. For a denoiser, `sees_through` goes on past mirrors and glass, and gives
/// the albedo of what is only seen to shine, such as the sky, so that the detail there is kept.
pub fn appearance(scene: &RayScene, integral: &Integral, samples: u32, sees_through: bool) -> Vec<Appearance> {
    appearance_of(scene, integral, 0..integral.pixel_count() as usize, samples, sees_through)
}

/// The [`appearance`] of some pixels.
pub fn appearance_of(
    scene: &RayScene,
    integral: &Integral,
    pixels: Range<usize>,
    samples: u32,
    sees_through: bool,
) -> Vec<Appearance> {
    let (camera, samples) = (camera_rays(integral, scene.origin), samples.clamp(1, MAX_SAMPLES));
    let depth = if sees_through { MAX_SPECULAR_EVENTS } else { 1 };
    each_pixel(scene, integral, pixels, |tracer, pixel, sampler| {
        let mut mean = Appearance::default();
        for sample in 0..samples {
            let mut path = tracer.start(&camera, pixel, sampler, integral.first_sample.wrapping_add(sample));
            let (mut seen, mut tint, mut glow, mut is_settled) = (Appearance::default(), Vec3::ONE, Vec3::ZERO, false);
            loop {
                let goes_on = tracer.extend(&mut path, depth, &mut |step| match step {
                    Step::FoundLight { radiance, .. } if sees_through => glow += tint * radiance,
                    Step::Shaded(vertex) => {
                        tint *= albedo_of(&scene.bindings(), vertex.bsdf);
                        (seen.shading_normal, seen.geometric_normal) = (vertex.frame.z_axis, facing_normal(vertex));
                        is_settled = !(sees_through && is_specular(&scene.bindings(), vertex.bsdf));
                    }
                    _ => {}
                });
                if is_settled || !goes_on {
                    break;
                }
            }
            let share = 1.0 / samples as f32;
            mean.albedo += share * (glow + if is_settled { tint } else { Vec3::ZERO }).min(Vec3::ONE);
            mean.shading_normal += share * seen.shading_normal;
            mean.geometric_normal += share * seen.geometric_normal;
        }
        mean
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
