//! Scattering at one point. Twin of `bsdf.wgsl`.
//!
//! Directions are unit vectors in the shading frame that point away from the surface, and the view is always above it.
//! Values include the cosine at the light. Paths carry radiance, so refraction divides by the squared index.

use crate::fresnel::{cos_refracted, fresnel_conductor, fresnel_dielectric, fresnel_schlick};
use crate::microfacet::{
    SMOOTH_ALPHA, ggx_distribution, ggx_reflection_pdf, ggx_visibility, sample_ggx_visible_normal,
};
use glam::{Vec2, Vec3};
use ludus_math::color::luminance;
use ludus_math::warp::{cosine_hemisphere_pdf, sample_cosine_hemisphere};

#[derive(Clone, Copy, Debug)]
pub enum Bsdf {
    Diffuse {
        albedo: Vec3,
    },
    Conductor {
        eta: Vec3,
        k: Vec3,
        alpha: Vec2,
    },
    /// `eta` is the index on the far side over the index on the view's side.
    Dielectric {
        eta: f32,
    },
    ThinDielectric {
        eta: f32,
    },
    MetallicRoughness {
        albedo: Vec3,
        normal_reflectance: Vec3,
        alpha: Vec2,
    },
}

/// A BSDF for one pair of directions, leaving out its smooth lobes.
#[derive(Clone, Copy, Debug, Default)]
pub struct BsdfValue {
    /// The BSDF times the cosine at the light.
    pub value: Vec3,
    pub pdf_solid_angle: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct BsdfSample {
    pub light: Vec3,
    /// The value over its density.
    pub weight: Vec3,
    /// Zero for a smooth lobe, which no light sample can find.
    pub pdf_solid_angle: f32,
    /// The relative index that the path crossed, or one.
    pub eta: f32,
}

/// Whether all of the scattering is smooth, so that sampling a light is pointless.
#[inline]
pub fn is_specular(bsdf: &Bsdf) -> bool {
    match bsdf {
        Bsdf::Diffuse { .. } | Bsdf::MetallicRoughness { .. } => false,
        Bsdf::Conductor { alpha, .. } => alpha.max_element() < SMOOTH_ALPHA,
        Bsdf::Dielectric { .. } | Bsdf::ThinDielectric { .. } => true,
    }
}

#[inline]
pub fn evaluate_bsdf(bsdf: &Bsdf, view: Vec3, light: Vec3) -> BsdfValue {
    if light.z <= 0.0 || is_specular(bsdf) {
        return BsdfValue::default();
    }
    let cosine_pdf = cosine_hemisphere_pdf(light.z);
    match *bsdf {
        Bsdf::Diffuse { albedo } => BsdfValue { value: albedo * cosine_pdf, pdf_solid_angle: cosine_pdf },
        Bsdf::Conductor { eta, k, alpha } => {
            let half = (view + light).normalize();
            ggx_reflection(view, light, half, alpha, fresnel_conductor(view.dot(half), eta, k))
        }
        // The diffuse lobe gets what the coat lets in and out. Weighting it by the half vector, as glTF's sample
        // implementation does, would gain energy at grazing angles.
        Bsdf::MetallicRoughness { albedo, normal_reflectance, alpha } => {
            let half = (view + light).normalize();
            let glossy = ggx_reflection(view, light, half, alpha, fresnel_schlick(view.dot(half), normal_reflectance));
            let passed = |cos: f32| 1.0 - fresnel_schlick(cos, normal_reflectance);
            let chance = glossy_chance(albedo, normal_reflectance, view);
            BsdfValue {
                value: glossy.value + albedo * passed(view.z) * passed(light.z) * cosine_pdf,
                pdf_solid_angle: chance * glossy.pdf_solid_angle + (1.0 - chance) * cosine_pdf,
            }
        }
        Bsdf::Dielectric { .. } | Bsdf::ThinDielectric { .. } => BsdfValue::default(),
    }
}

/// Draws a direction, or `None` when the draw carries no light. `u_lobe` is called only if there is a lobe to choose.
#[inline]
pub fn sample_bsdf(bsdf: &Bsdf, view: Vec3, u: Vec2, u_lobe: impl FnOnce() -> f32) -> Option<BsdfSample> {
    let mirrored = Vec3::new(-view.x, -view.y, view.z);
    let smooth = |light, weight, eta| Some(BsdfSample { light, weight, pdf_solid_angle: 0.0, eta });
    let glossy = |alpha| (-view).reflect(sample_ggx_visible_normal(view, alpha, u));
    let light = match *bsdf {
        Bsdf::Diffuse { .. } => sample_cosine_hemisphere(u),
        Bsdf::Conductor { eta, k, .. } if is_specular(bsdf) => {
            return smooth(mirrored, fresnel_conductor(view.z, eta, k), 1.0);
        }
        Bsdf::Conductor { alpha, .. } => glossy(alpha),
        Bsdf::Dielectric { eta } if u.x < fresnel_dielectric(view.z, eta) => return smooth(mirrored, Vec3::ONE, 1.0),
        Bsdf::Dielectric { eta } => {
            let refracted = (-view / eta).with_z(-cos_refracted(view.z, eta));
            return smooth(refracted, Vec3::splat(1.0 / (eta * eta)), eta);
        }
        Bsdf::ThinDielectric { eta } => {
            return smooth(if u.x < sheet_reflectance(view.z, eta) { mirrored } else { -view }, Vec3::ONE, 1.0);
        }
        Bsdf::MetallicRoughness { albedo, normal_reflectance, alpha } => {
            let chance = glossy_chance(albedo, normal_reflectance, view);
            if u_lobe() < chance { glossy(alpha) } else { sample_cosine_hemisphere(u) }
        }
    };
    let BsdfValue { value, pdf_solid_angle } = evaluate_bsdf(bsdf, view, light);
    (pdf_solid_angle != 0.0).then(|| BsdfSample { light, weight: value / pdf_solid_angle, pdf_solid_angle, eta: 1.0 })
}

/// Torrance and Sparrow 1967, "Theory for Off-Specular Reflection from Roughened Surfaces". Light that would bounce
/// between microfacets is lost.
#[inline]
fn ggx_reflection(view: Vec3, light: Vec3, half: Vec3, alpha: Vec2, fresnel: Vec3) -> BsdfValue {
    BsdfValue {
        value: fresnel * (ggx_distribution(half, alpha) * ggx_visibility(view, light, alpha) * light.z),
        pdf_solid_angle: ggx_reflection_pdf(view, half, alpha),
    }
}

/// How often to sample the glossy lobe: its share of the albedo, but often enough to find small highlights.
#[inline]
fn glossy_chance(albedo: Vec3, normal_reflectance: Vec3, view: Vec3) -> f32 {
    let fresnel = fresnel_schlick(view.z, normal_reflectance);
    let diffuse = luminance(albedo * (1.0 - fresnel));
    (1.0 - diffuse / (diffuse + luminance(fresnel) + 1e-9)).max(0.25)
}

/// The reflectance of both faces of a sheet, summed over every bounce between them.
///
/// Pharr, Jakob and Humphreys 2023, "Physically Based Rendering", fourth edition, section 9.5.1.
#[inline]
fn sheet_reflectance(cos_view: f32, eta: f32) -> f32 {
    let single = fresnel_dielectric(cos_view, eta);
    2.0 * single / (1.0 + single)
}
