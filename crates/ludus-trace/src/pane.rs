//! Light through panes: thin, smooth sheets of glass, which do not bend it. Twin of `pane.wgsl`.
//!
//! A shadow ray goes on through them. So does a scattered ray, which keeps the density that it was drawn with. The two are
//! then weighed against each other as if the panes were not there, and each light counts once.

use crate::RayScene;
use crate::bsdf::Bsdf;
use crate::candidate::RayFilter;
use crate::dielectric::{is_smooth, pane_reflectance};
use crate::fresnel::fresnel_dielectric;
use crate::material::{bsdf_at, choose_part};
use crate::surface::{SurfacePoint, offset_position, surface_at};
use crate::traversal::{FAR, Hit, Ray, Tracer};
use glam::Vec3A;
use ludus_math::UNIT_ROUNDOFF;
use ludus_math::random::{mix_bits, unit_float};

/// The most panes that a light sample passes. Only scattered rays find the light behind more.
pub const MAX_PANES: u32 = 16;

#[inline(always)]
pub fn is_pane(bsdf: &Bsdf) -> bool {
    match bsdf {
        Bsdf::Sheet { interface, .. } => is_smooth(*interface),
        Bsdf::ThinDielectric { .. } => true,
        _ => false,
    }
}

/// The share of light that goes straight through a point. Where only a part of its material is a pane, `seed` decides
/// whether this ray meets that part.
fn pane_transmittance(scene: &RayScene, surface: &SurfacePoint, direction: Vec3A, seed: u32) -> Vec3A {
    let u = || unit_float(mix_bits(mix_bits(!seed ^ surface.at.instance.0).wrapping_add(surface.at.primitive)));
    let (material, u) = choose_part(scene, surface, u);
    if !material.may_be_pane() {
        return Vec3A::ZERO;
    }
    let cos = direction.normalize().dot(surface.shading_normal).abs();
    match bsdf_at(scene, material, &surface.at, true, u) {
        Bsdf::Sheet { interface, tint } if is_smooth(interface) => {
            tint * (1.0 - fresnel_dielectric(cos, interface.eta))
        }
        Bsdf::ThinDielectric { eta } => Vec3A::splat(1.0 - pane_reflectance(cos, eta)),
        _ => Vec3A::ZERO,
    }
}

/// The rest of a shadow ray, from the far side of a surface to the same end.
fn ray_beyond(surface: &SurfacePoint, ray: &Ray) -> Ray {
    let origin = offset_position(surface, ray.direction, surface.clearance);
    if ray.t_max >= FAR {
        return Ray { origin, ..*ray };
    }
    let (direction, length) = (ray.origin + ray.t_max * ray.direction - origin).normalize_and_length();
    Ray { origin, direction, t_max: length * (1.0 - 16.0 * UNIT_ROUNDOFF) }
}

/// The share of light that gets along a shadow ray.
#[inline]
pub fn trace_transmittance(scene: &RayScene, tracer: &mut Tracer, ray: &Ray, filter: RayFilter) -> Vec3A {
    if !scene.materials.has_panes {
        return Vec3A::splat(f32::from(!tracer.trace_any(ray, filter)));
    }
    let hit = tracer.trace_closest(ray, filter);
    transmittance_from(scene, tracer, hit, *ray, filter)
}

/// The same, for a ray whose closest hit is known.
pub fn transmittance_from(
    scene: &RayScene,
    tracer: &mut Tracer,
    mut hit: Option<Hit>,
    mut ray: Ray,
    filter: RayFilter,
) -> Vec3A {
    let mut share = Vec3A::ONE;
    for _ in 0..MAX_PANES {
        let Some(found) = hit else { break };
        let surface = surface_at(scene, &found);
        share *= pane_transmittance(scene, &surface, ray.direction, filter.seed);
        if share == Vec3A::ZERO {
            break;
        }
        ray = ray_beyond(&surface, &ray);
        hit = tracer.trace_closest(&ray, filter);
    }
    if hit.is_none() { share } else { Vec3A::ZERO }
}
