//! glTF's metallic-roughness surface with its specular tint, anisotropy, sheen and clear coat. Twin of `finish.wgsl`.
//!
//! A sheen or a coat dims the gloss under it by what it reflects itself, towards the view or the light, whichever is
//! more. glTF's own formulas take the view alone, and are not reciprocal. Paint under either sends out all that gets in.

use crate::lobe::{BsdfSample, BsdfValue, weigh};
use crate::microfacet::sample_ggx_visible_normal;
use crate::multiple_scattering::{
    GlossLayer, albedo_terms, gloss_layer, masked_albedo_terms, paint_lobe, passed_share, recovered_lobe,
};
use crate::opaque::{ggx_reflection, glossy_chance};
use glam::{Vec2, Vec3, Vec3A};
use ludus_math::frame::Frame;
use ludus_math::warp::{cosine_hemisphere_pdf, sample_cosine_hemisphere};
use std::f32::consts::{PI, TAU};
use std::sync::LazyLock;

/// A smoother sheen is a rim too thin to sample.
const MIN_SHEEN_ROUGHNESS: f32 = 0.07;
/// Of a coat whose index is 1.5.
const COAT_REFLECTANCE: f32 = 0.04;
/// The cosine-weighted variance of Schlick's fifth power, over the square of its mean.
const GRAZING_COVARIANCE: f32 = 441.0 / 66.0 - 1.0;
const SHEEN_SIDE: usize = 32;

#[derive(Clone, Copy, Debug)]
pub struct Finished {
    pub albedo: Vec3,
    pub normal_reflectance: Vec3,
    /// The same with the gloss's tint made grey, so that the diffuse lobe does not take on the opposite colour.
    pub untinted_reflectance: Vec3,
    pub grazing_reflectance: f32,
    pub alpha: Vec2,
    pub sheen_color: Vec3,
    pub sheen_roughness: f32,
    pub clearcoat: f32,
    pub clearcoat_alpha: f32,
    /// In the shading frame.
    pub clearcoat_normal: Vec3,
}

/// Estevez and Kulla 2017, "Production Friendly Microfacet Sheen BRDF", eq. 2, with the visibility of Neubelt and
/// Pettineo 2013, "Crafting a Next-Gen Material Pipeline for The Order: 1886". It includes the light's cosine.
fn sheen_lobe(view: Vec3A, light: Vec3A, roughness: f32) -> f32 {
    let (power, half) = (roughness.max(MIN_SHEEN_ROUGHNESS).powi(-2), (view + light).normalize());
    let distribution = (2.0 + power) * (1.0 - half.z * half.z).max(1e-12).powf(0.5 * power) / TAU;
    distribution * light.z / (4.0 * (light.z + view.z - light.z * view.z))
}

/// What a white sheen reflects, in rows by roughness and columns by the root of the cosine. Some values pass one.
/// A last row has the cosine-weighted mean of each other row, with no value counted above one.
pub static SHEEN_ALBEDOS: LazyLock<Vec<f32>> = LazyLock::new(|| {
    const STEPS: u8 = 32;
    let direction =
        |cos: f32, azimuth: f32| ((1.0 - cos * cos).sqrt() * Vec2::from_angle(azimuth)).extend(cos).to_vec3a();
    let middles = || (0..STEPS).map(|step| (f32::from(step) + 0.5) / f32::from(STEPS));
    let entry = |index: usize| {
        let [root, roughness] = [index % SHEEN_SIDE, index / SHEEN_SIDE].map(|it| it as f32 / (SHEEN_SIDE - 1) as f32);
        let view = direction((root * root).max(1e-6), 0.0);
        let ring =
            |t: f32| middles().map(move |turn| 2.0 * t * sheen_lobe(view, direction(t * t, PI * turn), roughness));
        middles().flat_map(ring).sum::<f32>() * TAU / f32::from(STEPS).powi(2)
    };
    let rows = Vec::from_iter((0..SHEEN_SIDE * SHEEN_SIDE).map(entry));
    let weighted = |(column, albedo): (usize, &f32)| column.pow(3) as f32 * albedo.min(1.0);
    let mean = |row: &[f32]| {
        let sum = |row: &[f32]| {
            row.iter().enumerate().map(weighted).sum::<f32>() - 0.5 * weighted((SHEEN_SIDE - 1, &row[SHEEN_SIDE - 1]))
        };
        sum(row) / sum(&[1.0; SHEEN_SIDE])
    };
    rows.iter().copied().chain(rows.chunks(SHEEN_SIDE).map(mean)).collect()
});

fn sheen_albedo(finished: &Finished, cos: f32) -> f32 {
    if finished.sheen_color == Vec3::ZERO {
        return 0.0;
    }
    let place = Vec2::new(cos.sqrt(), finished.sheen_roughness).min(Vec2::splat(0.9999)) * (SHEEN_SIDE - 1) as f32;
    let (first, blend) = (place.y as usize * SHEEN_SIDE + place.x as usize, place.fract());
    let row = |first: usize| SHEEN_ALBEDOS[first] * (1.0 - blend.x) + SHEEN_ALBEDOS[first + 1] * blend.x;
    row(first) * (1.0 - blend.y) + row(first + SHEEN_SIDE) * blend.y
}

fn mean_sheen_albedo(finished: &Finished) -> f32 {
    let place = finished.sheen_roughness.min(0.9999) * (SHEEN_SIDE - 1) as f32;
    let first = SHEEN_SIDE * SHEEN_SIDE + place as usize;
    SHEEN_ALBEDOS[first] * (1.0 - place.fract()) + SHEEN_ALBEDOS[first + 1] * place.fract()
}

fn schlick_between(cos: f32, head_on: Vec3, grazing: f32) -> Vec3A {
    head_on.lerp(Vec3::splat(grazing), (1.0 - cos).clamp(0.0, 1.0).powi(5)).into()
}

fn coat_reflectance(cos: f32) -> f32 {
    schlick_between(cos, Vec3::splat(COAT_REFLECTANCE), 1.0).x
}

/// The width of the round lobe that loses about as much as an anisotropic one.
fn round_alpha(alpha: Vec2) -> f32 {
    (0.5 * alpha.length_squared()).sqrt() - 0.03 * (alpha.x - alpha.y).abs()
}

/// Along an anisotropic lobe's wider axis, microfacets mask each other as a round lobe's do at a lower angle.
fn terms_towards(alpha: Vec2, direction: Vec3A) -> Vec2 {
    let round = round_alpha(alpha);
    let stretched = (direction.truncate() * alpha / round).extend(direction.z);
    masked_albedo_terms(direction.z, direction.z / stretched.length(), round)
}

fn layer_of(finished: &Finished, normal_reflectance: Vec3) -> GlossLayer {
    gloss_layer(normal_reflectance.into(), finished.grazing_reflectance, round_alpha(finished.alpha))
}

/// The chances of sampling the coat, and then the gloss. The rest goes to the cosine, which serves the sheen too.
fn lobe_chances(finished: &Finished, view: Vec3A) -> Vec2 {
    let cos_coat = view.dot(finished.clearcoat_normal.into());
    let coat = if cos_coat > 0.0 { finished.clearcoat * coat_reflectance(cos_coat).clamp(0.25, 0.9) } else { 0.0 };
    let sheen = finished.sheen_color.max_element() * sheen_albedo(finished, view.z).max(0.1);
    let (layer, of_view) = (layer_of(finished, finished.normal_reflectance), terms_towards(finished.alpha, view));
    Vec2::new(coat, (1.0 - coat) * glossy_chance(finished.albedo.into(), &layer, of_view, sheen))
}

pub fn evaluate_finished(finished: &Finished, view: Vec3A, light: Vec3A) -> BsdfValue {
    if light.z <= 0.0 {
        return BsdfValue::default();
    }
    let (half, cosine_pdf, chances) =
        ((view + light).normalize(), cosine_hemisphere_pdf(light.z), lobe_chances(finished, view));
    let fresnel = schlick_between(view.dot(half), finished.normal_reflectance, finished.grazing_reflectance);
    let glossy = ggx_reflection(view, light, half, finished.alpha, fresnel);
    let [of_view, of_light] = [view, light].map(|direction| terms_towards(finished.alpha, direction));
    let [layer, untinted] =
        [finished.normal_reflectance, finished.untinted_reflectance].map(|it| layer_of(finished, it));
    let paint = finished.albedo.to_vec3a() * paint_lobe(&untinted, of_view, of_light);
    let (mut sharp, mut broad) = (glossy.value, (recovered_lobe(&layer, of_view, of_light) + paint) * cosine_pdf);
    let mut pdf_solid_angle = chances.y * glossy.pdf_solid_angle + (1.0 - chances.x - chances.y) * cosine_pdf;

    if finished.sheen_color != Vec3::ZERO {
        let albedos =
            Vec3::new(sheen_albedo(finished, view.z), sheen_albedo(finished, light.z), mean_sheen_albedo(finished));
        let passed = 1.0 - finished.sheen_color.max_element() * albedos.min(Vec3::ONE);
        let sheen = sheen_lobe(view, light, finished.sheen_roughness) / albedos.max_element().max(1.0);
        sharp *= passed.x.min(passed.y);
        broad = broad * (passed.x * passed.y / passed.z) + finished.sheen_color.to_vec3a() * sheen;
    }
    if finished.clearcoat > 0.0 {
        let frame = Frame::from_normal(finished.clearcoat_normal);
        let [view, light, half] = [view, light, half].map(|it| frame.to_local(it));
        let coat = gloss_layer(Vec3A::splat(COAT_REFLECTANCE), 1.0, finished.clearcoat_alpha);
        let passed = |terms: Vec2| 1.0 - finished.clearcoat * (1.0 - passed_share(&coat, terms).x);
        let [to_view, to_light] = [view, light].map(|it| passed(albedo_terms(it.z.abs(), finished.clearcoat_alpha)));
        // The coat and the gloss both reflect most at low angles, so the mean of their product has a covariance.
        let covariance = GRAZING_COVARIANCE * finished.clearcoat * coat.mean_terms.y * layer.mean_terms.y;
        sharp *= to_view.min(to_light);
        broad *= to_view * to_light / (passed(coat.mean_terms) + covariance);
        if view.z > 0.0 && half.z > 0.0 {
            let fresnel = Vec3A::splat(coat_reflectance(view.dot(half)));
            let coat = ggx_reflection(view, light, half, Vec2::splat(finished.clearcoat_alpha), fresnel);
            sharp += finished.clearcoat * coat.value.max(Vec3A::ZERO);
            pdf_solid_angle += chances.x * coat.pdf_solid_angle;
        }
    }
    BsdfValue { value: sharp + broad, pdf_solid_angle }
}

pub fn sample_finished(finished: &Finished, view: Vec3A, u: Vec2, u_lobe: f32) -> Option<BsdfSample> {
    let chances = lobe_chances(finished, view);
    let light = if u_lobe < chances.x {
        let (frame, alpha) = (Frame::from_normal(finished.clearcoat_normal), Vec2::splat(finished.clearcoat_alpha));
        (-view).reflect(frame.to_world(sample_ggx_visible_normal(frame.to_local(view), alpha, u)))
    } else if u_lobe < chances.x + chances.y {
        (-view).reflect(sample_ggx_visible_normal(view, finished.alpha, u))
    } else {
        sample_cosine_hemisphere(u).into()
    };
    weigh(light, evaluate_finished(finished, view, light))
}
