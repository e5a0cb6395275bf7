//! Surfaces that only reflect. Twin of `opaque.wgsl`.

use crate::fresnel::{fresnel_conductor, fresnel_schlick};
use crate::lobe::{BsdfSample, BsdfValue, flip, weigh};
use crate::microfacet::{
    SMOOTH_ALPHA, ggx_distribution, ggx_reflection_pdf, ggx_visibility, sample_ggx_visible_normal,
};
use crate::multiple_scattering::{
    GlossLayer, albedo_terms, gloss_layer, paint_lobe, passed_share, recovered_lobe, single_albedo,
};
use glam::{Vec2, Vec3A};
use ludus_math::color::luminance;
use ludus_math::warp::{cosine_hemisphere_pdf, sample_cosine_hemisphere};

#[derive(Clone, Copy, Debug)]
pub struct Conductor {
    pub eta: Vec3A,
    pub k: Vec3A,
    pub alpha: Vec2,
}

#[derive(Clone, Copy, Debug)]
pub enum Opaque {
    Diffuse {
        albedo: Vec3A,
    },
    Conductor(Conductor),
    /// The conductor has `weight`, and must be rough.
    DiffuseConductorMix {
        albedo: Vec3A,
        conductor: Conductor,
        weight: f32,
    },
    /// Paint of that albedo under a round gloss, with all the light that bounces between and within them.
    MetallicRoughness {
        albedo: Vec3A,
        normal_reflectance: Vec3A,
        alpha: Vec2,
    },
}

#[inline(always)]
pub fn is_mirror(opaque: &Opaque) -> bool {
    matches!(opaque, Opaque::Conductor(conductor) if conductor.alpha.max_element() < SMOOTH_ALPHA)
}

#[inline(always)]
pub fn evaluate_opaque(opaque: &Opaque, view: Vec3A, light: Vec3A) -> BsdfValue {
    if light.z <= 0.0 || is_mirror(opaque) {
        return BsdfValue::default();
    }
    let cosine_pdf = cosine_hemisphere_pdf(light.z);
    match *opaque {
        Opaque::Diffuse { albedo } => BsdfValue { value: albedo * cosine_pdf, pdf_solid_angle: cosine_pdf },
        Opaque::Conductor(conductor) => conductor_reflection(&conductor, view, light),
        // Pharr, Jakob and Humphreys 2023, "Physically Based Rendering", fourth edition, section 2.2.3.
        Opaque::DiffuseConductorMix { albedo, conductor, weight } => {
            let glossy = conductor_reflection(&conductor, view, light);
            BsdfValue {
                value: (albedo * cosine_pdf).lerp(glossy.value, weight),
                pdf_solid_angle: weight * glossy.pdf_solid_angle + (1.0 - weight) * cosine_pdf,
            }
        }
        Opaque::MetallicRoughness { albedo, normal_reflectance, alpha } => {
            let half = (view + light).normalize();
            let glossy = ggx_reflection(view, light, half, alpha, fresnel_schlick(view.dot(half), normal_reflectance));
            let layer = gloss_layer(normal_reflectance, 1.0, alpha.x);
            let (of_view, of_light) = (albedo_terms(view.z, alpha.x), albedo_terms(light.z, alpha.x));
            let broad = recovered_lobe(&layer, of_view, of_light) + albedo * paint_lobe(&layer, of_view, of_light);
            let chance = glossy_chance(albedo, &layer, of_view, 0.0);
            BsdfValue {
                value: glossy.value + broad * cosine_pdf,
                pdf_solid_angle: chance * glossy.pdf_solid_angle + (1.0 - chance) * cosine_pdf,
            }
        }
    }
}

#[inline(always)]
pub fn sample_opaque(opaque: &Opaque, view: Vec3A, u: Vec2, u_lobe: impl FnOnce() -> f32) -> Option<BsdfSample> {
    let glossy_alpha = match *opaque {
        Opaque::Diffuse { .. } => None,
        Opaque::Conductor(Conductor { eta, k, .. }) if is_mirror(opaque) => {
            let weight = fresnel_conductor(view.z, eta, k);
            return Some(BsdfSample { light: flip(-view), weight, pdf_solid_angle: 0.0, eta: 1.0 });
        }
        Opaque::Conductor(conductor) => Some(conductor.alpha),
        Opaque::DiffuseConductorMix { conductor, weight, .. } => (u_lobe() < weight).then_some(conductor.alpha),
        Opaque::MetallicRoughness { albedo, normal_reflectance, alpha } => {
            let layer = gloss_layer(normal_reflectance, 1.0, alpha.x);
            (u_lobe() < glossy_chance(albedo, &layer, albedo_terms(view.z, alpha.x), 0.0)).then_some(alpha)
        }
    };
    let light = match glossy_alpha {
        Some(alpha) => (-view).reflect(sample_ggx_visible_normal(view, alpha, u)),
        None => sample_cosine_hemisphere(u).into(),
    };
    weigh(light, evaluate_opaque(opaque, view, light))
}

#[inline(always)]
fn conductor_reflection(conductor: &Conductor, view: Vec3A, light: Vec3A) -> BsdfValue {
    let half = (view + light).normalize();
    ggx_reflection(view, light, half, conductor.alpha, fresnel_conductor(view.dot(half), conductor.eta, conductor.k))
}

/// Torrance and Sparrow 1967, "Theory for Off-Specular Reflection from Roughened Surfaces". Light that would bounce
/// between microfacets is lost.
#[inline(always)]
pub fn ggx_reflection(view: Vec3A, light: Vec3A, half: Vec3A, alpha: Vec2, fresnel: Vec3A) -> BsdfValue {
    BsdfValue {
        value: fresnel * (ggx_distribution(half, alpha) * ggx_visibility(view, light, alpha) * light.z),
        pdf_solid_angle: ggx_reflection_pdf(view, half, alpha),
    }
}

/// How often to sample the glossy lobe: its share of the albedo, but often enough to find small highlights.
/// `other_albedo` is that of any further lobe that the cosine serves.
#[inline(always)]
pub fn glossy_chance(albedo: Vec3A, layer: &GlossLayer, of_view: Vec2, other_albedo: f32) -> f32 {
    let broad = luminance(albedo * passed_share(layer, of_view) + layer.recovered * of_view.x) + other_albedo;
    (1.0 - broad / (broad + luminance(single_albedo(layer, of_view)) + 1e-9)).max(0.25)
}
