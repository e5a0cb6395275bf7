//! Fresnel's terms and the fits of multiple scattering, against closed forms and quadrature.

use glam::{Vec2, Vec3};
use ludus_shading::{
    albedo_terms, fresnel_conductor, fresnel_dielectric, ggx_unshadowed, mean_albedo_terms, sample_ggx_visible_normal,
};

#[test]
fn fresnels_closed_forms_hold() {
    assert!((fresnel_dielectric(1.0, 1.5) - 0.04).abs() < 1e-7);
    assert_eq!(fresnel_dielectric(0.5, 1.0 / 1.5), 1.0);
    // At Brewster's angle only the perpendicular half reflects.
    let brewster = 0.5 * (1.25f32 / 3.25).powi(2);
    assert!((fresnel_dielectric(1.5f32.atan().cos(), 1.5) - brewster).abs() < 1e-6);
    let (eta, k) = (0.2f32, 3.9f32);
    let head_on = ((eta - 1.0).powi(2) + k * k) / ((eta + 1.0).powi(2) + k * k);
    assert!((fresnel_conductor(1.0, Vec3::splat(eta), Vec3::splat(k)).x - head_on).abs() < 1e-5);
    for cos in [0.05, 0.4, 0.9] {
        assert!((fresnel_conductor(cos, Vec3::splat(1.5), Vec3::ZERO).x - fresnel_dielectric(cos, 1.5)).abs() < 1e-5);
    }
    assert!(fresnel_conductor(1.0, Vec3::ZERO, Vec3::ZERO).abs_diff_eq(Vec3::ONE, 1e-6));
}

#[test]
fn the_fits_are_within_half_a_percent_of_the_integrals() {
    let middles = |count: u16| (0..count).map(move |step| (f32::from(step) + 0.5) / f32::from(count));
    for alpha in [0.002, 0.01, 0.04, 0.1, 0.25, 0.5, 0.8, 1.0] {
        for cos in [0.07f32, 0.15, 0.3, 0.6, 1.0] {
            let (view, widths) = (Vec3::new((1.0 - cos * cos).sqrt(), 0.0, cos), Vec2::splat(alpha));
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
