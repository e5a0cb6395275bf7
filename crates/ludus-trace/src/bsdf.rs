//! Scattering at one point, for every kind of surface. [`crate::lobe`] gives the conventions. Twin of `bsdf.wgsl`.

use crate::cosine_power::{CosinePower, evaluate_cosine_power, sample_cosine_power};
use crate::custom::{Custom, evaluate_custom, sample_custom};
use crate::dielectric::{
    Interface, evaluate_dielectric, evaluate_sheet, is_smooth, pane_reflectance, sample_dielectric, sample_sheet,
};
use crate::finish::{Finished, evaluate_finished, sample_finished};
use crate::layered::{Layered, evaluate_layered, sample_layered};
use crate::lobe::{BsdfSample, BsdfValue, flip, weigh};
use crate::opaque::{Opaque, evaluate_opaque, is_mirror, sample_opaque};
use crate::rough_solid::{evaluate_rough_solid, sample_rough_solid};
use glam::{Vec2, Vec3A};
use ludus_math::warp::{cosine_hemisphere_pdf, sample_cosine_hemisphere};

/// A `tint` multiplies the light that passes through.
#[derive(Clone, Copy, Debug)]
pub enum Bsdf {
    Opaque(Opaque),
    Layered(Layered),
    Dielectric { interface: Interface, tint: Vec3A },
    RoughSolid { interface: Interface, tint: Vec3A },
    Sheet { interface: Interface, tint: Vec3A },
    ThinDielectric { eta: f32 },
    DiffuseTransmission { albedo: Vec3A, transmittance: Vec3A },
    Finished(Finished),
    CosinePower(CosinePower),
    Custom(Custom),
}

/// Whether all of the scattering is smooth, so that sampling a light is pointless.
#[inline(always)]
pub fn is_specular(bsdf: &Bsdf) -> bool {
    match bsdf {
        Bsdf::Opaque(opaque) => is_mirror(opaque),
        Bsdf::Layered(layered) => is_smooth(layered.coat) && is_mirror(&layered.base),
        Bsdf::Dielectric { interface, .. } | Bsdf::Sheet { interface, .. } => is_smooth(*interface),
        Bsdf::ThinDielectric { .. } => true,
        Bsdf::RoughSolid { .. }
        | Bsdf::DiffuseTransmission { .. }
        | Bsdf::Finished(_)
        | Bsdf::CosinePower(_)
        | Bsdf::Custom(_) => false,
    }
}

/// Whether light from behind the surface may come through.
#[inline(always)]
pub fn transmits(bsdf: &Bsdf) -> bool {
    match bsdf {
        Bsdf::Opaque(_) | Bsdf::Layered(_) | Bsdf::Finished(_) | Bsdf::CosinePower(_) => false,
        Bsdf::Custom(custom) => custom.transmits,
        _ => true,
    }
}

/// `seed` is called only for a coat, whose value is an estimate.
#[inline(always)]
pub fn evaluate_bsdf(bsdf: &Bsdf, view: Vec3A, light: Vec3A, seed: impl FnOnce() -> u32) -> BsdfValue {
    let tinted = |scattered: BsdfValue, tint| BsdfValue { value: scattered.value * tint_of(tint, light), ..scattered };
    match *bsdf {
        Bsdf::Opaque(ref opaque) => evaluate_opaque(opaque, view, light),
        Bsdf::Layered(ref layered) => evaluate_layered(layered, view, light, seed()),
        Bsdf::Dielectric { interface, tint } => tinted(evaluate_dielectric(interface, view, light), tint),
        Bsdf::RoughSolid { interface, tint } => tinted(evaluate_rough_solid(interface, view, light), tint),
        Bsdf::Sheet { interface, tint } => tinted(evaluate_sheet(interface, view, light), tint),
        Bsdf::ThinDielectric { .. } => BsdfValue::default(),
        Bsdf::DiffuseTransmission { albedo, transmittance } => evaluate_translucent(albedo, transmittance, light),
        Bsdf::Finished(ref finished) => evaluate_finished(finished, view, light),
        Bsdf::CosinePower(ref lobes) => evaluate_cosine_power(lobes, view, light),
        Bsdf::Custom(ref custom) => evaluate_custom(custom, view, light),
    }
}

/// Draws a direction, or `None` when the draw carries no light. `u_lobe` and `seed` are called only when needed.
#[inline(always)]
pub fn sample_bsdf(
    bsdf: &Bsdf,
    view: Vec3A,
    u: Vec2,
    u_lobe: impl FnOnce() -> f32,
    seed: impl FnOnce() -> u32,
) -> Option<BsdfSample> {
    let tinted =
        |sample: BsdfSample, tint| BsdfSample { weight: sample.weight * tint_of(tint, sample.light), ..sample };
    match *bsdf {
        Bsdf::Opaque(ref opaque) => sample_opaque(opaque, view, u, u_lobe),
        Bsdf::Layered(ref layered) => sample_layered(layered, view, u, u_lobe(), seed()),
        Bsdf::Dielectric { interface, tint } => {
            let u_lobe = if is_smooth(interface) { u.x } else { u_lobe() };
            Some(tinted(sample_dielectric(interface, view, u, u_lobe)?, tint))
        }
        Bsdf::RoughSolid { interface, tint } => Some(tinted(sample_rough_solid(interface, view, u, u_lobe())?, tint)),
        Bsdf::Sheet { interface, tint } => Some(tinted(sample_sheet(interface, view, u, u_lobe())?, tint)),
        Bsdf::ThinDielectric { eta } => {
            let light = if u.x < pane_reflectance(view.z, eta) { flip(-view) } else { -view };
            Some(BsdfSample { light, weight: Vec3A::ONE, pdf_solid_angle: 0.0, eta: 1.0 })
        }
        Bsdf::DiffuseTransmission { albedo, transmittance } => {
            let above = sample_cosine_hemisphere(u).to_vec3a();
            let light = if u_lobe() < reflection_chance(albedo, transmittance) { above } else { flip(above) };
            weigh(light, evaluate_translucent(albedo, transmittance, light))
        }
        Bsdf::Finished(ref finished) => sample_finished(finished, view, u, u_lobe()),
        Bsdf::CosinePower(ref lobes) => sample_cosine_power(lobes, view, u, u_lobe()),
        Bsdf::Custom(ref custom) => sample_custom(custom, view, u.extend(u_lobe())),
    }
}

#[inline(always)]
fn tint_of(tint: Vec3A, light: Vec3A) -> Vec3A {
    if light.z < 0.0 { tint } else { Vec3A::ONE }
}

fn reflection_chance(albedo: Vec3A, transmittance: Vec3A) -> f32 {
    albedo.max_element() / (albedo.max_element() + transmittance.max_element()).max(1e-20)
}

fn evaluate_translucent(albedo: Vec3A, transmittance: Vec3A, light: Vec3A) -> BsdfValue {
    let (cosine_pdf, reflecting) = (cosine_hemisphere_pdf(light.z.abs()), reflection_chance(albedo, transmittance));
    let (color, chance) = if light.z > 0.0 { (albedo, reflecting) } else { (transmittance, 1.0 - reflecting) };
    BsdfValue { value: color * cosine_pdf, pdf_solid_angle: chance * cosine_pdf }
}
