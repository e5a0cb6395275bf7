//! The standard normal distribution. Twin of `normal.wgsl`.

const CENTER: [f32; 9] = [
    2.810_226_4e-8,
    3.432_739_4e-7,
    -3.523_387_7e-6,
    -4.391_506_5e-6,
    2.185_808_7e-4,
    -1.253_725e-3,
    -4.177_681_6e-3,
    0.246_640_73,
    1.501_409_4,
];
const TAIL: [f32; 9] = [
    -2.002_142_6e-4,
    1.009_505_6e-4,
    1.349_343_2e-3,
    -3.673_428_4e-3,
    5.739_507_7e-3,
    -7.622_461e-3,
    9.438_870_5e-3,
    1.001_674,
    2.832_976_8,
];

/// The value that the distribution stays below with the chance `u`. That is kept 2^-24 from its ends, so the result
/// lies within 5.3 of zero.
///
/// Giles 2011, "Approximating the erfinv Function".
pub fn standard_normal_quantile(u: f32) -> f32 {
    let u = u.clamp(crate::UNIT_ROUNDOFF, 1.0 - crate::UNIT_ROUNDOFF);
    let w = -(4.0 * u * (1.0 - u)).ln();
    let (x, coefficients) = if w < 5.0 { (w - 2.5, CENTER) } else { (w.sqrt() - 3.0, TAIL) };
    std::f32::consts::SQRT_2 * (2.0 * u - 1.0) * coefficients.into_iter().fold(0.0, |sum, next| sum * x + next)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quantile_inverts_the_integrated_density() {
        for u in [1e-7, 1e-5, 1e-3, 0.01, 0.1, 0.3, 0.5, 0.8, 0.999] {
            let end = f64::from(standard_normal_quantile(u));
            let density = |step: u32| (-0.5 * (end - (f64::from(step) + 0.5) * 1e-3).powi(2)).exp();
            let chance = (0..14_000).map(density).sum::<f64>() * 1e-3 / std::f64::consts::TAU.sqrt();
            assert!((chance / f64::from(u) - 1.0).abs() < 3e-5, "{u}: {chance}");
        }
        assert_eq!(standard_normal_quantile(0.0), -standard_normal_quantile(1.0));
    }
}
