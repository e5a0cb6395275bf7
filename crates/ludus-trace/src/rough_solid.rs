//! The boundary of a metallic-roughness solid, which gives back the light that bounces between its microfacets.
//! Twin of `rough_solid.wgsl`.
//!
//! This is the lobe of Kulla and Conty 2017, "Revisiting Physically Based Shading at Imageworks", spread over both sides.
//! Each direction takes a share by what one bounce loses there and by its squared index, which keeps it reciprocal.

use crate::dielectric::{Interface, cross_microfacet, evaluate_dielectric, sample_dielectric, sample_microfacet};
use crate::lobe::{BsdfSample, BsdfValue, flip, weigh};
use glam::{Vec2, Vec3, Vec3A};
use ludus_math::warp::{cosine_hemisphere_pdf, sample_cosine_hemisphere};
use std::sync::LazyLock;

const SIDE: usize = 16;
/// The last column of a row is its cosine-weighted mean.
const MEAN_COLUMN: f32 = (SIDE - 1) as f32;
/// The table reaches indices of 4 and 1/4, whose contrast `(eta - 1) / (eta + 1)` is this.
const GREATEST_CONTRAST: f32 = 0.6;

/// The share of light that one bounce loses: in layers by the signed root of the contrast, in rows by roughness, and in
/// columns by the root of the cosine.
pub static LOST_SHARES: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let row = |index: usize| {
        let [roughness, layer] = [index % SIDE, index / SIDE].map(|it| it as f32 / (SIDE - 1) as f32);
        let contrast = GREATEST_CONTRAST * (2.0 * layer - 1.0) * (2.0 * layer - 1.0).abs();
        let interface = Interface { eta: (1.0 + contrast) / (1.0 - contrast), alpha: Vec2::splat(roughness.powi(2)) };
        let root_of = |column: usize| column as f32 / (SIDE - 2) as f32;
        let mut row: [f32; SIDE] = std::array::from_fn(|it| integrate_lost(interface, root_of(it).powi(2).min(1.0)));
        let weighted = |step: u16| {
            let root = (f32::from(step) + 0.5) / 256.0;
            4.0 * root.powi(3) * between(&row, column_at(root * root)) / 256.0
        };
        row[SIDE - 1] = (0..256).map(weighted).sum();
        row
    };
    (0..SIDE * SIDE).flat_map(row).collect()
});

fn integrate_lost(interface: Interface, cos: f32) -> f32 {
    const COUNT: u16 = 377;
    let view = Vec3A::new((1.0 - cos * cos).sqrt(), 0.0, cos.max(1e-3));
    let lost = |step: u16| {
        // The points crowd towards the steep microfacets, which lose the most.
        let rest = 1.0 - (f32::from(step) + 0.5) / f32::from(COUNT);
        let half =
            sample_microfacet(interface, view, Vec2::new(1.0 - rest * rest, (0.618_034 * f32::from(step)).fract()));
        let [reflected, refracted] = [false, true].map(|refracts| cross_microfacet(interface, view, half, refracts));
        2.0 * rest
            * (1.0 - reflected.chance * reflected.weight - refracted.chance * refracted.weight * interface.eta.powi(2))
    };
    ((0..COUNT).map(lost).sum::<f32>() / f32::from(COUNT)).max(0.0)
}

fn column_at(cos: f32) -> f32 {
    cos.abs().sqrt().min(0.9999) * (SIDE - 2) as f32
}

fn between(row: &[f32], column: f32) -> f32 {
    row[column as usize] * (1.0 - column.fract()) + row[column.ceil() as usize] * column.fract()
}

fn lost_share(eta: f32, alpha: f32, column: f32) -> f32 {
    let contrast = (eta - 1.0) / (eta + 1.0) / GREATEST_CONTRAST;
    let place = Vec2::new(alpha.sqrt(), 0.5 + 0.5 * contrast.abs().sqrt().copysign(contrast));
    let place = place.clamp(Vec2::ZERO, Vec2::splat(0.9999)) * (SIDE - 1) as f32;
    let (first, mut blend) = ((place.y as usize * SIDE + place.x as usize) * SIDE, place.fract());
    // A narrow lobe's loss grows at least as the cube of its roughness, and a straight line would lie above that.
    let below = place.x.floor();
    blend.x = (place.x.powi(3) - below.powi(3)) / (3.0 * below * (below + 1.0) + 1.0);
    let row = |first: usize| between(&LOST_SHARES[first..], column);
    let layer = |first: usize| row(first) * (1.0 - blend.x) + row(first + SIDE) * blend.x;
    layer(first) * (1.0 - blend.y) + layer(first + SIDE * SIDE) * blend.y
}

/// What is lost from the view, and the cosine-weighted means of that share on its side and on the other. The last has
/// the squared index in it.
fn lost_terms(Interface { eta, alpha }: Interface, view: Vec3A) -> Vec3 {
    let means =
        Vec2::new(lost_share(eta, alpha.x, MEAN_COLUMN), eta * eta * lost_share(1.0 / eta, alpha.x, MEAN_COLUMN));
    Vec3::new(lost_share(eta, alpha.x, column_at(view.z)), means.x.max(1e-9), means.y.max(1e-9))
}

fn evaluate_with(interface: Interface, terms: Vec3, view: Vec3A, light: Vec3A) -> BsdfValue {
    let (eta, mean) = if light.z > 0.0 { (interface.eta, terms.y) } else { (1.0 / interface.eta, terms.z) };
    let spread = terms.x * cosine_hemisphere_pdf(light.z.abs()) / (terms.y + terms.z);
    let single = evaluate_dielectric(interface, view, light);
    BsdfValue {
        value: single.value + spread * lost_share(eta, interface.alpha.x, column_at(light.z)),
        pdf_solid_angle: (1.0 - terms.x) * single.pdf_solid_angle + spread * mean,
    }
}

/// The interface is rough, and equally so in every direction.
pub fn evaluate_rough_solid(interface: Interface, view: Vec3A, light: Vec3A) -> BsdfValue {
    evaluate_with(interface, lost_terms(interface, view), view, light)
}

pub fn sample_rough_solid(interface: Interface, view: Vec3A, u: Vec2, u_lobe: f32) -> Option<BsdfSample> {
    let terms = lost_terms(interface, view);
    let light = if u_lobe < terms.x {
        let above = sample_cosine_hemisphere(u).into();
        if u_lobe * (terms.y + terms.z) < terms.x * terms.y { above } else { flip(above) }
    } else {
        sample_dielectric(interface, view, u, (u_lobe - terms.x) / (1.0 - terms.x))?.light
    };
    let sample = weigh(light, evaluate_with(interface, terms, view, light))?;
    Some(BsdfSample { eta: if light.z < 0.0 { interface.eta } else { 1.0 }, ..sample })
}
