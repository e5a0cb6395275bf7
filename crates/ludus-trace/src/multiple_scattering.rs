//! The light that bounces more than once between microfacets, or between a gloss and the paint under it. With it, a white
//! metallic-roughness surface absorbs nothing. Twin of `multiple_scattering.wgsl`.
//!
//! Kulla and Conty 2017, "Revisiting Physically Based Shading at Imageworks". Their tables of GGX's albedo are polynomials
//! here, so that no renderer needs a texture for them. The polynomials are least-squares fits to numerical integrals,
//! reweighted to lower the greatest error, and the test below bounds that error.

use glam::{Mat4, Vec2, Vec3A, Vec4};

/// The narrowest lobe that the fits cover.
const LEAST_ALPHA: f32 = 0.002;

fn cubic(x: f32) -> Vec4 {
    Vec4::new(1.0, x, x * x, x * x * x)
}

/// Two terms of a GGX lobe's albedo: the share that one bounce loses, and the share that Schlick's fifth power weighs.
#[inline(always)]
pub fn albedo_terms(cos: f32, alpha: f32) -> Vec2 {
    masked_albedo_terms(cos, cos, alpha)
}

/// The same, where the microfacets mask each other as they would at another angle.
#[inline(always)]
pub fn masked_albedo_terms(cos: f32, cos_masking: f32, alpha: f32) -> Vec2 {
    const LOST: Mat4 = Mat4::from_cols_array_2d(&[
        [-0.2553, 6.1571, 46.9769, -51.1549],
        [10.1049, -44.2615, -87.1469, 153.1193],
        [-21.6245, 80.848, 28.968, -154.9859],
        [12.4659, -44.1551, 17.7266, 51.5853],
    ]);
    const GRAZING: Mat4 = Mat4::from_cols_array_2d(&[
        [0.1921, -1.2477, -16.0447, 20.2115],
        [-2.5409, -0.2772, 34.934, -45.8702],
        [5.2074, -7.9428, -8.7685, 25.6897],
        [-2.7073, 5.9304, -6.0936, -1.5864],
    ]);
    let alpha = alpha.max(LEAST_ALPHA);
    let (masking, roughness, rest) = (alpha / (alpha + cos_masking), alpha.sqrt(), (1.0 - cos).max(0.0));
    let lost = masking * masking * (1.0 - masking) * (LOST * cubic(masking)).dot(cubic(alpha))
        + alpha * alpha * cos_masking * (-0.6063 + 0.7063 * cos_masking + alpha * (0.2166 - 0.3242 * cos_masking));
    let grazing = rest * rest * rest * rest * rest * (1.0 + masking * (GRAZING * cubic(masking)).dot(cubic(roughness)))
        + rest * alpha * (0.2605 - 0.3538 * masking + roughness * (-0.2432 + 0.3056 * masking));
    Vec2::new(lost, grazing).max(Vec2::ZERO)
}

/// The cosine-weighted means of [`albedo_terms`]. The first is above zero.
#[inline(always)]
pub fn mean_albedo_terms(alpha: f32) -> Vec2 {
    let alpha = alpha.max(LEAST_ALPHA);
    let (low, squared) = (cubic(alpha.sqrt()), alpha * alpha);
    let septic = |first: [f32; 4], last: [f32; 4]| low.dot(Vec4::from(first) + squared * Vec4::from(last));
    Vec2::new(
        squared / septic([0.4443, -0.0028, -8.0579, 50.2696], [-124.5255, 161.5177, -106.0064, 28.051]),
        septic([0.0467, 0.0307, -0.112, -1.2257], [4.4075, -6.0009, 3.7611, -0.9049]),
    )
}

/// A GGX lobe with Schlick's Fresnel term, as a whole.
#[derive(Clone, Copy, Debug)]
pub struct GlossLayer {
    pub normal_reflectance: Vec3A,
    pub grazing_reflectance: f32,
    /// The share of the light that one bounce loses, which later bounces send out after all.
    pub recovered: Vec3A,
    pub mean_terms: Vec2,
}

#[inline(always)]
pub fn gloss_layer(normal_reflectance: Vec3A, grazing_reflectance: f32, alpha: f32) -> GlossLayer {
    let mean_terms = mean_albedo_terms(alpha);
    // Schlick's fifth power has a cosine-weighted mean of 1/21.
    let fresnel = normal_reflectance + (grazing_reflectance - normal_reflectance) / 21.0;
    let recovered = fresnel * fresnel * (1.0 - mean_terms.x) / (1.0 - fresnel * mean_terms.x);
    GlossLayer { normal_reflectance, grazing_reflectance, recovered, mean_terms }
}

/// What the layer reflects at the first bounce.
#[inline(always)]
pub fn single_albedo(layer: &GlossLayer, terms: Vec2) -> Vec3A {
    layer.normal_reflectance * (1.0 - terms.x - terms.y).max(0.0) + layer.grazing_reflectance * terms.y
}

/// What the layer lets through.
#[inline(always)]
pub fn passed_share(layer: &GlossLayer, terms: Vec2) -> Vec3A {
    (1.0 - single_albedo(layer, terms) - layer.recovered * terms.x).max(Vec3A::ZERO)
}

/// Pi times the lobe of the later bounces.
#[inline(always)]
pub fn recovered_lobe(layer: &GlossLayer, of_view: Vec2, of_light: Vec2) -> Vec3A {
    layer.recovered * (of_view.x * of_light.x / layer.mean_terms.x)
}

/// Pi times the lobe of white paint under the layer. It sends out all that the layer lets in.
#[inline(always)]
pub fn paint_lobe(layer: &GlossLayer, of_view: Vec2, of_light: Vec2) -> Vec3A {
    let mean = passed_share(layer, layer.mean_terms).max(Vec3A::splat(1e-4));
    passed_share(layer, of_view) * passed_share(layer, of_light) / mean
}

/// The albedo of the paint under a gloss whose reflectance is a blend of a dielectric's and a metal's. A smooth surface
/// then reflects just what glTF's blend of the two does.
#[inline(always)]
pub fn paint_albedo(color: Vec3A, metallic: f32, dielectric_reflectance: f32) -> Vec3A {
    let passed = (1.0 - metallic) * (1.0 - dielectric_reflectance);
    color * passed / (passed + metallic * (1.0 - color)).max(Vec3A::splat(1e-6))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::microfacet::{ggx_unshadowed, sample_ggx_visible_normal};

    #[test]
    fn the_fits_are_within_half_a_percent_of_the_integrals() {
        let middles = |count: u16| (0..count).map(move |step| (f32::from(step) + 0.5) / f32::from(count));
        for alpha in [0.002, 0.01, 0.04, 0.1, 0.25, 0.5, 0.8, 1.0] {
            for cos in [0.07f32, 0.15, 0.3, 0.6, 1.0] {
                let (view, widths) = (Vec3A::new((1.0 - cos * cos).sqrt(), 0.0, cos), Vec2::splat(alpha));
                let bounce = |u: Vec2| {
                    let half = sample_ggx_visible_normal(view, widths, u);
                    let light = (-view).reflect(half);
                    let kept = if light.z > 0.0 { ggx_unshadowed(view, light, widths) } else { 0.0 };
                    Vec2::new(1.0 - kept, kept * (1.0 - view.dot(half)).powi(5)) / (512.0 * 32.0)
                };
                let exact: Vec2 = middles(512).flat_map(|x| middles(32).map(move |y| bounce(Vec2::new(x, y)))).sum();
                assert!(albedo_terms(cos, alpha).abs_diff_eq(exact, 0.005), "{alpha}, {cos}: {exact}");
            }
            let mean: Vec2 = middles(2000).map(|t| albedo_terms(t * t, alpha) * t.powi(3) / 500.0).sum();
            // The first mean divides, and the second is subtracted from one.
            let fitted = mean_albedo_terms(alpha);
            assert!((fitted.x / mean.x - 1.0).abs() < 0.025 && (fitted.y - mean.y).abs() < 5e-4, "{alpha}: {fitted}");
        }
    }
}
