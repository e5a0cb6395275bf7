//! The boundary between two clear media, smooth or rough. Twin of `dielectric.wgsl`.
//!
//! Walter, Marschner, Li and Torrance 2007, "Microfacet Models for Refraction through Rough Surfaces", with
//! height-correlated masking and visible normals. As in pbrt, a solid loses the light that would bounce between
//! microfacets, unless `rough_solid` gives that back. A sheet loses none.

use crate::fresnel::{cos_refracted, fresnel_dielectric};
use crate::lobe::{BsdfSample, BsdfValue, flip, weigh};
use crate::microfacet::{SMOOTH_ALPHA, ggx_reflection_pdf, ggx_unshadowed, sample_ggx_visible_normal};
use crate::multiple_scattering::{albedo_terms, mean_albedo_terms};
use glam::{Vec2, Vec3A};
use ludus_math::warp::{cosine_hemisphere_pdf, sample_cosine_hemisphere};

#[derive(Clone, Copy, Debug)]
pub struct Interface {
    /// The index on the far side over the index on the view's side.
    pub eta: f32,
    pub alpha: Vec2,
}

/// Reflection alone, or refraction alone, between two directions.
#[derive(Clone, Copy, Debug, Default)]
pub struct Crossing {
    pub light: Vec3A,
    /// Fresnel's share for this side.
    pub chance: f32,
    /// The value over the density, without the chance.
    pub weight: f32,
    /// Given the side. Zero where the interface is smooth.
    pub pdf_solid_angle: f32,
}

/// Between equal indices, microfacets bend nothing.
#[inline]
pub fn is_smooth(interface: Interface) -> bool {
    interface.alpha.max_element() < SMOOTH_ALPHA || (interface.eta - 1.0).abs() < 1e-3
}

#[inline]
pub fn sample_microfacet(interface: Interface, view: Vec3A, u: Vec2) -> Vec3A {
    if is_smooth(interface) { Vec3A::Z } else { sample_ggx_visible_normal(view, interface.alpha, u) }
}

/// Reflects or refracts the view at a microfacet. The weight is zero if that leads to the wrong side.
#[inline]
pub fn cross_microfacet(interface: Interface, view: Vec3A, half: Vec3A, refracts: bool) -> Crossing {
    let (cos_view, eta) = (view.dot(half), interface.eta);
    let light = match refracts {
        true => (cos_view / eta - cos_refracted(cos_view, eta)) * half - view / eta,
        false => 2.0 * cos_view * half - view,
    };
    let is_on_its_side = if refracts { light.z < 0.0 } else { light.z > 0.0 };
    if is_on_its_side { crossing(interface, view, light, half) } else { Crossing::default() }
}

/// The crossing between two given directions. A smooth interface has none.
#[inline]
pub fn evaluate_crossing(interface: Interface, view: Vec3A, light: Vec3A) -> Crossing {
    let sum = view + light * if light.z < 0.0 { interface.eta } else { 1.0 };
    let half = sum.normalize_or_zero() * sum.z.signum();
    if is_smooth(interface) || view.dot(half) <= 0.0 || light.dot(half) * light.z <= 0.0 {
        return Crossing::default();
    }
    crossing(interface, view, light, half)
}

#[inline]
fn crossing(interface: Interface, view: Vec3A, light: Vec3A, half: Vec3A) -> Crossing {
    let Interface { eta, alpha } = interface;
    let (cos_view, cos_light) = (view.dot(half), light.dot(half));
    let mut result = Crossing { light, chance: fresnel_dielectric(cos_view, eta), weight: 1.0, pdf_solid_angle: 0.0 };
    if !is_smooth(interface) {
        result.weight = ggx_unshadowed(view, light, alpha);
        result.pdf_solid_angle = ggx_reflection_pdf(view, half, alpha);
    }
    if light.z < 0.0 {
        // Eq. 17, over the Jacobian of reflection that the density already holds.
        let spread = cos_light + cos_view / eta;
        result.pdf_solid_angle *= 4.0 * (cos_view * cos_light).abs() / (spread * spread).max(1e-12);
        result.weight /= eta * eta;
        result.chance = 1.0 - result.chance;
    }
    result
}

/// Reflects with Fresnel's chance, and otherwise refracts.
#[inline]
pub fn sample_dielectric(interface: Interface, view: Vec3A, u: Vec2, u_lobe: f32) -> Option<BsdfSample> {
    let half = sample_microfacet(interface, view, u);
    let refracts = u_lobe >= fresnel_dielectric(view.dot(half), interface.eta);
    let crossed = cross_microfacet(interface, view, half, refracts);
    (crossed.weight > 0.0).then(|| BsdfSample {
        light: crossed.light,
        weight: Vec3A::splat(crossed.weight),
        pdf_solid_angle: crossed.chance * crossed.pdf_solid_angle,
        eta: if refracts { interface.eta } else { 1.0 },
    })
}

pub fn evaluate_dielectric(interface: Interface, view: Vec3A, light: Vec3A) -> BsdfValue {
    let crossed = evaluate_crossing(interface, view, light);
    let pdf_solid_angle = crossed.chance * crossed.pdf_solid_angle;
    BsdfValue { value: Vec3A::splat(crossed.weight * pdf_solid_angle), pdf_solid_angle }
}

/// A wall with no thickness, as in glTF's `KHR_materials_transmission`: what it does not reflect goes on as the
/// reflection's mirror image.
pub fn sample_sheet(interface: Interface, view: Vec3A, u: Vec2, u_lobe: f32) -> Option<BsdfSample> {
    let lost = if is_smooth(interface) { 0.0 } else { albedo_terms(view.z, interface.alpha.x).x };
    let (above, reflects) = if u_lobe < lost {
        (sample_cosine_hemisphere(u).into(), u_lobe < lost * recovered_reflectance(interface))
    } else {
        let half = sample_microfacet(interface, view, u);
        let above = (-view).reflect(half);
        (above, u_lobe - lost < (1.0 - lost) * fresnel_dielectric(view.dot(half), interface.eta))
    };
    let light = if reflects { above } else { flip(above) };
    if is_smooth(interface) {
        return Some(BsdfSample { light, weight: Vec3A::ONE, pdf_solid_angle: 0.0, eta: 1.0 });
    }
    weigh(light, evaluate_sheet(interface, view, light)).filter(|_| above.z > 0.0)
}

pub fn evaluate_sheet(interface: Interface, view: Vec3A, light: Vec3A) -> BsdfValue {
    if is_smooth(interface) {
        return BsdfValue::default();
    }
    let (above, alpha) = (light.with_z(light.z.abs()), interface.alpha.x);
    let on_this_side = |reflectance: f32| if light.z > 0.0 { reflectance } else { 1.0 - reflectance };
    let (crossed, lost) = (evaluate_crossing(interface, view, above), albedo_terms(view.z, alpha).x);
    let single = on_this_side(crossed.chance) * crossed.pdf_solid_angle;
    let recovered = lost * on_this_side(recovered_reflectance(interface)) * cosine_hemisphere_pdf(above.z);
    let value = single * crossed.weight + recovered * albedo_terms(above.z, alpha).x / mean_albedo_terms(alpha).x;
    BsdfValue { value: Vec3A::splat(value), pdf_solid_angle: (1.0 - lost) * single + recovered }
}

/// How much of the light that bounces between a sheet's microfacets comes back: Fresnel's term at the mean angle.
fn recovered_reflectance(interface: Interface) -> f32 {
    fresnel_dielectric(0.5, interface.eta)
}

/// The reflectance of both faces of a smooth pane, summed over every bounce between them.
///
/// Pharr, Jakob and Humphreys 2023, "Physically Based Rendering", fourth edition, section 9.5.1.
#[inline]
pub fn pane_reflectance(cos_view: f32, eta: f32) -> f32 {
    let single = fresnel_dielectric(cos_view, eta);
    2.0 * single / (1.0 + single)
}
