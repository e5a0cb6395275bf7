//! The layered walk has no closed form and no exact density, so it is held to its limits and to itself.

use crate::bsdfs::{Tested, views};
use crate::materials::{self, glass, matte, perfect_conductor, rough_coats};
use glam::Vec3;
use ludus_math::random::Stream;
use ludus_scene::Material;
use ludus_shading::{cos_refracted, fresnel_dielectric, sample_cosine_hemisphere};
use std::f32::consts::PI;

const COUNT: u32 = 32_768;
const VIEW: Vec3 = Vec3::new(0.6, 0.0, 0.8);
const LIGHT: Vec3 = Vec3::new(-0.4, 0.0, 0.916_515_1);

fn coated(eta: f32, widths: [f32; 2], thickness: f32, base: Material) -> Tested {
    Tested::new(&materials::coated(eta, widths, thickness, base))
}

/// A mean and its standard error.
fn estimate(mut term: impl FnMut(&mut Stream) -> f32) -> (f64, f64) {
    let mut stream = Stream::new(11);
    let terms: Vec<f64> = (0..COUNT).map(|_| f64::from(term(&mut stream))).collect();
    let mean = terms.iter().sum::<f64>() / f64::from(COUNT);
    (mean, terms.iter().map(|term| (term - mean).powi(2)).sum::<f64>().sqrt() / f64::from(COUNT))
}

fn agree((a, a_error): (f64, f64), (b, b_error): (f64, f64)) -> bool {
    (a - b).abs() <= 4.5 * a_error.hypot(b_error) + 1e-5
}

fn value(bsdf: &Tested, view: Vec3, light: Vec3) -> (f64, f64) {
    estimate(|stream| bsdf.evaluate(view, light, stream.bits()[0]).value.x / light.z)
}

#[test]
fn a_black_base_leaves_the_coats_own_reflection() {
    let expected = Tested::new(&glass(1.5, [0.1; 2])).evaluate(VIEW, LIGHT, 0).value.x / LIGHT.z;
    assert!(agree(value(&coated(1.5, [0.1; 2], 0.01, matte(0.0)), VIEW, LIGHT), (expected.into(), 0.0)));
    for view in views() {
        assert!((coated(1.5, [0.0; 2], 0.01, matte(0.0)).albedo(view) - fresnel_dielectric(view.z, 1.5)).abs() < 4e-3);
    }
}

#[test]
fn a_coat_without_contrast_only_absorbs() {
    let expected = 0.6 / PI * (-0.3 / VIEW.z - 0.3 / LIGHT.z).exp();
    assert!(agree(value(&coated(1.0, [0.1; 2], 0.3, matte(0.6)), VIEW, LIGHT), (expected.into(), 0.0)));
}

/// Saunderson's series, cut after five bounces on the base.
#[test]
fn a_smooth_clear_coat_sums_its_inner_reflections() {
    let steps = (0..10_000).map(|k| (k as f32 + 0.5) / 1e4);
    let kept: f32 = steps.map(|cos| 2.0 * cos * fresnel_dielectric(cos, 1.0 / 1.5) / 1e4).sum();
    let passed = |w: Vec3| 1.0 - fresnel_dielectric(w.z, 1.5);
    for base in [0.2, 0.9f32] {
        let series: f32 = (0..5).map(|k| (base * kept).powi(k)).sum();
        let expected = passed(VIEW) * passed(LIGHT) * base * series / (PI * 1.5 * 1.5);
        assert!(agree(value(&coated(1.5, [0.0; 2], 0.0, matte(base)), VIEW, LIGHT), (expected.into(), 0.0)));
    }
}

#[test]
fn a_coated_mirror_loses_only_what_its_coat_absorbs() {
    for view in views() {
        let (fresnel, trip) = (fresnel_dielectric(view.z, 1.5), (-0.2 / cos_refracted(view.z, 1.5)).exp());
        let returned: f32 = (0..5).map(|k| (1.0 - fresnel).powi(2) * trip * (fresnel * trip).powi(k)).sum();
        let bsdf = coated(1.5, [0.0; 2], 0.1, perfect_conductor([0.0; 2]));
        assert!((bsdf.albedo(view) - fresnel - returned).abs() < 3e-3);
    }
}

/// The coat's counterpart of a chi-square test: in each quarter of the hemisphere, samples carry what values sum to.
#[test]
fn samples_and_values_scatter_the_same_light_the_same_way() {
    for bsdf in rough_coats().iter().map(Tested::new) {
        for quarter in 0..4 {
            let is_inside = |w: Vec3| u32::from(w.x > 0.0) + 2 * u32::from(w.z > 0.7) == quarter;
            let sampled = estimate(|s| {
                bsdf.draw(VIEW, s).filter(|drawn| is_inside(drawn.light)).map_or(0.0, |drawn| drawn.weight.x)
            });
            let summed = estimate(|s| {
                let light = sample_cosine_hemisphere(s.pair());
                let value = bsdf.evaluate(VIEW, light, s.bits()[0]).value.x;
                if is_inside(light) { value * PI / light.z } else { 0.0 }
            });
            assert!(agree(sampled, summed), "{bsdf:?}, quarter {quarter}: {sampled:?} against {summed:?}");
        }
    }
}

#[test]
fn coats_are_reciprocal_and_gain_no_energy() {
    let grazing = Vec3::new(-0.6, 0.7, 0.387_298_3);
    for bsdf in rough_coats().iter().map(Tested::new).chain([coated(1.5, [0.01; 2], 0.0, matte(1.0))]) {
        let (forth, back) = (value(&bsdf, VIEW, grazing), value(&bsdf, grazing, VIEW));
        assert!(agree(forth, back), "{bsdf:?}: {forth:?} against {back:?}");
        assert!(views().into_iter().all(|view| bsdf.albedo(view) <= 1.0));
    }
}

#[test]
fn both_techniques_see_one_density_and_a_seed_replays_its_walk() {
    let mut stream = Stream::new(12);
    for bsdf in rough_coats().iter().map(Tested::new) {
        for drawn in (0..100).filter_map(|_| bsdf.draw(VIEW, &mut stream)) {
            let [first, again, other] = [7, 7, 8].map(|seed| bsdf.evaluate(VIEW, drawn.light, seed));
            assert_eq!((first.value, first.pdf_solid_angle), (again.value, other.pdf_solid_angle));
            assert!(first.pdf_solid_angle == drawn.pdf_solid_angle && drawn.pdf_solid_angle > 0.0);
        }
    }
}
