//! Stokes vectors and Mueller matrices. The oracle of `polarization.wgsl`, which states the conventions.
//!
//! Each matrix is derived here from its Jones matrix. A complex number is a `DVec2`, whose `rotate` is their product.

use glam::{DMat4, DVec2, DVec4};
use ludus_math::diffraction::conjugate;

/// Of a wave with these complex amplitudes along x and y.
fn stokes_of([x, y]: [DVec2; 2]) -> DVec4 {
    let (crossed, [along_x, along_y]) = (2.0 * conjugate(x).rotate(y), [x, y].map(DVec2::length_squared));
    DVec4::new(along_x + along_y, along_x - along_y, crossed.x, crossed.y)
}

/// The matrix that does to Stokes vectors what a linear map does to amplitudes.
fn mueller_of(jones: impl Fn([DVec2; 2]) -> [DVec2; 2]) -> DMat4 {
    let waves = [[DVec2::X, DVec2::ZERO], [DVec2::ZERO, DVec2::X], [DVec2::X, DVec2::X], [DVec2::X, DVec2::Y]];
    let matrix = |[a, b, c, d]: [DVec4; 4]| DMat4::from_cols(a, b, c, d);
    matrix(waves.map(|wave| stokes_of(jones(wave)))) * matrix(waves.map(stokes_of)).inverse()
}

/// Reflection by a medium whose relative index is `eta + i k`.
///
/// Born and Wolf 1999, "Principles of Optics", seventh edition, sections 1.5.2 and 14.2.
pub fn fresnel_mueller(cos_incident: f64, eta: f64, k: f64) -> DMat4 {
    let permittivity = DVec2::new(eta, k).rotate(DVec2::new(eta, k));
    let squared = permittivity - DVec2::X * (1.0 - cos_incident * cos_incident);
    let refracted = squared.length().sqrt() * DVec2::from_angle(0.5 * squared.to_angle());
    let amplitude = |it: DVec2| (it - refracted).rotate(conjugate(it + refracted)) / (it + refracted).length_squared();
    let [p, s] = [permittivity, DVec2::X].map(|it| amplitude(cos_incident * it));
    mueller_of(|[x, y]| [p.rotate(x), s.rotate(y)])
}

/// To the frame whose x axis is the unit vector `axis`.
pub fn rotation_mueller(axis: DVec2) -> DMat4 {
    mueller_of(|[x, y]| [axis.x * x + axis.y * y, axis.x * y - axis.y * x])
}

pub fn polarizer_mueller(axis: DVec2) -> DMat4 {
    mueller_of(|[x, y]| [axis.x, axis.y].map(|it| it * (axis.x * x + axis.y * y)))
}

#[test]
fn brewsters_angle_reflects_only_s_and_polarizers_obey_malus() {
    let reflected = fresnel_mueller(1.5f64.atan().cos(), 1.5, 0.0) * DVec4::X;
    assert!((reflected.y / reflected.x + 1.0).abs() < 1e-12 && (reflected.x - 0.073_964_5).abs() < 1e-6);
    assert!((fresnel_mueller(1.0, 0.2, 3.0).x_axis.x - 9.64 / 10.44).abs() < 1e-12);
    let axis = DVec2::from_angle(0.4);
    let passed = polarizer_mueller(axis) * polarizer_mueller(DVec2::X) * DVec4::X;
    assert!((passed.x - 0.5 * axis.x * axis.x).abs() < 1e-12);
    assert!((rotation_mueller(axis) * passed).abs_diff_eq(DVec4::new(passed.x, passed.x, 0.0, 0.0), 1e-12));
}
