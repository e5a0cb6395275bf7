//! Bessel functions of the first kind. The oracle of `bessel.wgsl`, by another method.

use std::f64::consts::TAU;

/// From Bessel's integral, on which the trapezoidal rule converges exponentially.
///
/// Trefethen and Weideman 2014, "The Exponentially Convergent Trapezoidal Rule", section 3.
pub fn bessel_j(order: i32, x: f64) -> f64 {
    let steps = order.unsigned_abs() + 2 * x.abs() as u32 + 40;
    let angles = (0..steps).map(|step| TAU * f64::from(step) / f64::from(steps));
    angles.map(|angle| (f64::from(order) * angle - x * angle.sin()).cos()).sum::<f64>() / f64::from(steps)
}

#[test]
fn it_has_the_tabulated_values_and_its_squares_sum_to_one() {
    // Abramowitz and Stegun 1964, "Handbook of Mathematical Functions", tables 9.1 and 9.5.
    for (order, x, value) in [(0, 1.0, 0.765_197_686_6), (1, 2.0, 0.576_724_807_8), (0, 2.404_825_557_7, 0.0)] {
        assert!((bessel_j(order, x) - value).abs() < 1e-9);
    }
    for x in [0.0, 0.3, 5.0, 16.5] {
        assert!(((-50..=50).map(|order| bessel_j(order, x).powi(2)).sum::<f64>() - 1.0).abs() < 1e-12);
    }
}
