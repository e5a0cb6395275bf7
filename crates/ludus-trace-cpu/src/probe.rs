//! Questions to one material's BSDF, at the middle of the first instance's first triangle. A GPU answers them in `probe.wgsl`.

use glam::{Vec2, Vec3};
use ludus_accel::RayScene;
use ludus_math::random::mix_bits;
use ludus_shading::{MeshPoint, bsdf_at, evaluate_bsdf, material_point, sample_bsdf};
use rayon::prelude::*;

#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Probe {
    pub view: Vec3,
    /// It is no mix.
    pub material: u32,
    /// A light to evaluate, or three numbers that a sample replaces by its light.
    pub light: Vec3,
    pub is_sample: u32,
    /// The BSDF times the cosine, or the sample's weight without the change of radiance in a refraction.
    pub value: Vec3,
    pub pdf_solid_angle: f32,
}

pub fn answer(rays: &RayScene, probes: &mut [Probe]) {
    let at = MeshPoint { instance: 0, primitive: 0, barycentric: Vec2::splat(1.0 / 3.0) };
    probes.par_iter_mut().enumerate().for_each(|(index, probe)| {
        let (scene, Probe { view, light, .. }, seed) = (&rays.bindings(), *probe, mix_bits(index as u32));
        let bsdf = bsdf_at(scene, material_point(scene, probe.material, at, 0.5), Vec3::Z);
        if probe.is_sample != 0 {
            let it = sample_bsdf(scene, bsdf, view, light.truncate(), light.z, seed);
            (probe.light, probe.value, probe.pdf_solid_angle) =
                (it.light, it.weight * it.eta * it.eta, it.pdf_solid_angle);
        } else {
            let scattered = evaluate_bsdf(scene, bsdf, view, light, seed);
            (probe.value, probe.pdf_solid_angle) = (scattered.value, scattered.pdf_solid_angle);
        }
    });
}
