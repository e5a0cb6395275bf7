//! A tiny picture on the CPU, from which a scene's default light and a live view's exposure are chosen. It is the same on
//! every device, and for any settings, so all parts of a render choose alike.

use crate::first_hit::each_pixel;
use glam::Vec3;
use ludus_accel::RayScene;
use ludus_accel::pack::camera::camera_rays;
use ludus_math::random::Sampler;
use ludus_scene::{Camera, Filter, Integral};
use ludus_shading::{Step, albedo_of};

const SIDE: u32 = 32;
const SAMPLES: u32 = 12;
const DEPTH: u32 = 5;

#[derive(Clone, Copy, Debug, Default)]
pub struct GlimpsedPixel {
    pub traced: Vec3,
    /// About what raster shows: no bounces, and an environment that casts no shadow.
    pub rastered: Vec3,
    /// The share of the pixel that surfaces cover.
    pub coverage: f32,
}

pub fn glimpse(scene: &RayScene, camera: &Camera) -> Vec<GlimpsedPixel> {
    let (traversal, light_sampling, rules) = Default::default();
    let integral = Integral {
        camera: camera.clone(),
        width: SIDE,
        height: SIDE,
        depth: DEPTH,
        filter: Filter::BOX,
        sampler: Sampler::Sobol,
        seed: 0,
        first_sample: 0,
        traversal,
        light_sampling,
        rules,
    };
    let (rays, environment) = (camera_rays(&integral, scene.origin), &scene.scene.environment);
    let ambient = environment.radiance * environment.map.as_ref().map_or(Vec3::ONE, |it| it.texture.mean().truncate());
    each_pixel(scene, &integral, |tracer, pixel, sampler| {
        let mut mean = GlimpsedPixel::default();
        for sample in 0..SAMPLES {
            let (mut path, mut first_albedo) = (tracer.start(&rays, pixel, sampler, sample), None);
            let mut log = |step: Step| {
                if let Step::Shaded(vertex) = step {
                    first_albedo.get_or_insert(albedo_of(vertex.bsdf));
                }
            };
            if let Some(radiance) = tracer.finish(&mut path, DEPTH, &mut log) {
                let [emitted, direct, indirect] = radiance.map(|it| it / SAMPLES as f32);
                mean.traced += emitted + direct + indirect;
                mean.rastered += emitted + direct.max(first_albedo.unwrap_or_default() * ambient / SAMPLES as f32);
                mean.coverage += f32::from(first_albedo.is_some()) / SAMPLES as f32;
            }
        }
        mean
    })
}
