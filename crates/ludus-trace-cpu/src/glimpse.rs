//! A tiny picture on the CPU, from which a scene's default light and a live view's exposure are chosen. It is the same on
//! every device, and for any settings, so all parts of a render choose alike.

use crate::single_path::{PathTracer, key_of, radiance_of};
use glam::{UVec2, Vec3};
use ludus_accel::RayScene;
use ludus_accel::pack::camera::camera_rays;
use ludus_scene::{Camera, Filter, Integral};
use ludus_shading::{Step, albedo_of, path_is_sound, pixel_sampler};
use rayon::prelude::*;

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
    let integral = Integral::new(camera.clone(), [SIDE; 2], DEPTH, Filter::BOX);
    let (rays, environment) = (camera_rays(&integral, scene.origin), &scene.scene.environment);
    let ambient = environment.radiance * environment.map.as_ref().map_or(Vec3::ONE, |it| it.texture.mean().truncate());
    let glimpsed = |tracer: &mut PathTracer, index: u32| {
        let (pixel, sampler) = (UVec2::new(index % SIDE, index / SIDE), pixel_sampler(key_of(integral.seed), index));
        let mut mean = GlimpsedPixel::default();
        for sample in 0..SAMPLES {
            let (mut path, mut first_albedo) = (tracer.start(&rays, pixel, sampler, sample), None);
            let mut log = |step: Step| {
                if let Step::Shaded(vertex) = step {
                    first_albedo.get_or_insert(albedo_of(&scene.bindings(), vertex.bsdf));
                }
            };
            let goes_on = tracer.extend(&mut path, DEPTH, &mut log);
            if goes_on {
                tracer.finish(&mut path, DEPTH);
            }
            if path_is_sound(path) {
                let [emitted, direct, indirect] = radiance_of(&path).map(|it| it / SAMPLES as f32);
                mean.traced += emitted + direct + indirect;
                mean.rastered += emitted + direct.max(first_albedo.unwrap_or_default() * ambient / SAMPLES as f32);
                mean.coverage += f32::from(first_albedo.is_some()) / SAMPLES as f32;
            }
        }
        mean
    };
    (0..SIDE * SIDE).into_par_iter().map_init(|| PathTracer::of_integral(scene, &integral), glimpsed).collect()
}
