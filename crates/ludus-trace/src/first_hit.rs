//! Images of what the camera sees, instead of its light. They take few rays, so the CPU makes them for every device.

use crate::RayScene;
use crate::bsdf::{Bsdf, is_specular};
use crate::camera::CameraRays;
use crate::fresnel::fresnel_conductor;
use crate::opaque::Opaque;
use crate::path::Path;
use crate::path_log::Step;
use crate::traversal::Tracer;
use crate::vertices::uv_at;
use glam::{UVec2, Vec3};
use ludus_math::random::PixelSampler;
use ludus_scene::{Filter, Integral, Lens, Traversal};
use rayon::prelude::*;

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

pub fn center_hits(scene: &RayScene, integral: &Integral) -> Vec<Option<CenterHit>> {
    let camera = CameraRays::new(integral, scene.origin);
    let camera = CameraRays { filter: Filter::Center, lens: Lens { radius: 0.0, ..camera.lens }, ..camera };
    each_pixel(scene, integral, |tracer, pixel, sampler| {
        let mut found = None;
        let mut path = Path::start(integral, &camera, pixel, sampler, integral.first_sample);
        let mut log = |step: Step| {
            if let Step::Hit { surface, .. } = step {
                found = Some(CenterHit {
                    depth: (surface.position - camera.origin).dot(camera.forward.normalize()),
                    position: scene.in_world(surface.position),
                    uv: uv_at(&scene.scene, &surface.at, false),
                    ids: [surface.at.instance.0, surface.at.primitive, surface.material.0],
                });
            }
        };
        path.extend(scene, tracer, 0, &mut log);
        found
    })
}

/// Follows the render's own first `samples`. For a denoiser, `sees_through` goes on past mirrors and glass, and gives
/// the albedo of what is only seen to shine, such as the sky, so that the detail there is kept.
pub fn appearance(scene: &RayScene, integral: &Integral, samples: u32, sees_through: bool) -> Vec<Appearance> {
    let (camera, samples) = (CameraRays::new(integral, scene.origin), samples.clamp(1, MAX_SAMPLES));
    let depth = if sees_through { MAX_SPECULAR_EVENTS } else { 1 };
    each_pixel(scene, integral, |tracer, pixel, sampler| {
        let mut mean = Appearance::default();
        for sample in 0..samples {
            let mut path = Path::start(integral, &camera, pixel, sampler, integral.first_sample.wrapping_add(sample));
            let (mut seen, mut tint, mut glow, mut is_settled) = (Appearance::default(), Vec3::ONE, Vec3::ZERO, false);
            loop {
                let goes_on = path.extend(scene, tracer, depth, &mut |step| match step {
                    Step::FoundLight { radiance, .. } if sees_through => glow += tint * radiance.to_vec3(),
                    Step::Shaded(vertex) => {
                        tint *= albedo(&vertex.bsdf);
                        (seen.shading_normal, seen.geometric_normal) =
                            (vertex.frame.normal.into(), vertex.geometric_normal.into());
                        is_settled = !(sees_through && is_specular(&vertex.bsdf));
                    }
                    _ => {}
                });
                if is_settled || !goes_on || !path.is_finite() {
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
    work: impl Fn(&mut Tracer, UVec2, PixelSampler) -> T + Sync,
) -> Vec<T> {
    let at = |tracer: &mut Tracer, index: u32| {
        let pixel = UVec2::new(index % integral.width, index / integral.width);
        work(tracer, pixel, PixelSampler::new(integral.sampler, integral.seed, index))
    };
    (0..integral.pixel_count() as u32).into_par_iter().map_init(|| Tracer::new(scene, Traversal::Bvh), at).collect()
}

/// The surface's authored colour: for a metal, its reflectance head on. A coat is left out.
pub(crate) fn albedo(bsdf: &Bsdf) -> Vec3 {
    let of_opaque = |opaque: &Opaque| match *opaque {
        Opaque::Diffuse { albedo } => albedo,
        Opaque::Conductor(metal) => fresnel_conductor(1.0, metal.eta, metal.k),
        Opaque::DiffuseConductorMix { albedo, conductor, weight } => {
            albedo.lerp(fresnel_conductor(1.0, conductor.eta, conductor.k), weight)
        }
        Opaque::MetallicRoughness { albedo, normal_reflectance, .. } => {
            normal_reflectance + albedo * (1.0 - normal_reflectance)
        }
    };
    match bsdf {
        Bsdf::Opaque(opaque) => of_opaque(opaque).into(),
        Bsdf::Layered(layered) => of_opaque(&layered.base).into(),
        Bsdf::Dielectric { tint, .. } | Bsdf::RoughSolid { tint, .. } | Bsdf::Sheet { tint, .. } => (*tint).into(),
        Bsdf::ThinDielectric { .. } => Vec3::ONE,
        Bsdf::DiffuseTransmission { albedo, transmittance } => (*albedo + *transmittance).min(Vec3::ONE.into()).into(),
        Bsdf::Finished(it) => it.normal_reflectance + it.albedo * (1.0 - it.normal_reflectance),
        Bsdf::CosinePower(lobes) => lobes.color.into(),
        Bsdf::Custom(custom) => custom.color,
    }
}
