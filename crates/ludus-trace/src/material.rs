//! From a material and a surface point to a BSDF and an emission. Twin of `material.wgsl`.

use crate::bsdf::Bsdf;
use crate::surface::SurfacePoint;
use crate::texture::{paint_at, scalar_at};
use glam::{Vec2, Vec3};
use ludus_scene::{Metal, Paint, Scene, Surface};

/// The least perceptual roughness of the glTF model, which has no smooth lobe. Its square is about twice
/// [`crate::microfacet::SMOOTH_ALPHA`].
pub const MIN_ROUGHNESS: f32 = 0.045;

/// The BSDF for a path that arrives at the front of the surface, or at its back.
#[inline]
pub fn bsdf_at(scene: &Scene, surface: &SurfacePoint, at_front: bool) -> Bsdf {
    let reflectance_of = |paint: &Paint| paint_at(scene, paint, surface.uv).min(Vec3::ONE);
    match &scene.materials[surface.material].surface {
        Surface::Diffuse { reflectance } => Bsdf::Diffuse { albedo: reflectance_of(reflectance) },
        Surface::Conductor { metal, alpha } => {
            let (eta, k) = match metal {
                Metal::Index { eta, k } => (*eta, *k),
                Metal::Reflectance(reflectance) => (Vec3::ONE, extinction_for(reflectance_of(reflectance))),
            };
            Bsdf::Conductor { eta, k, alpha: Vec2::splat(*alpha) }
        }
        Surface::Dielectric { eta } => Bsdf::Dielectric { eta: if at_front { *eta } else { 1.0 / eta } },
        Surface::ThinDielectric { eta } => Bsdf::ThinDielectric { eta: *eta },
        Surface::MetallicRoughness { base_color, metallic, roughness } => {
            let base_color = reflectance_of(base_color);
            let metallic = scalar_at(scene, metallic, surface.uv).min(1.0);
            let roughness = scalar_at(scene, roughness, surface.uv).clamp(MIN_ROUGHNESS, 1.0);
            Bsdf::MetallicRoughness {
                albedo: base_color * (1.0 - metallic),
                normal_reflectance: Vec3::splat(0.04).lerp(base_color, metallic),
                alpha: Vec2::splat(roughness * roughness),
            }
        }
    }
}

/// The `k` at which a conductor with an `eta` of one has this reflectance head on.
fn extinction_for(reflectance: Vec3) -> Vec3 {
    let reflectance = reflectance.min(Vec3::splat(0.9999));
    2.0 * (reflectance / (1.0 - reflectance)).sqrt()
}

/// The radiance that leaves the surface along `direction`.
#[inline]
pub fn emission_at(scene: &Scene, surface: &SurfacePoint, direction: Vec3) -> Vec3 {
    let material = &scene.materials[surface.material];
    if material.emits() && (material.emission.two_sided || direction.dot(surface.geometric_normal) > 0.0) {
        paint_at(scene, &material.emission.radiance, surface.uv)
    } else {
        Vec3::ZERO
    }
}
