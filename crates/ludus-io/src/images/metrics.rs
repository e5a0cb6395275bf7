//! How far an image is from a reference, in raw linear values.

use glam::{DVec3, Vec3};
use ludus_core::{Error, ErrorCode, Result};
use ludus_math::color::linear_from_srgb;
use ludus_scene::RgbImage;
use rayon::prelude::*;

/// Keeps the relative errors finite where the reference is black.
pub const DARK: f64 = 0.01;
/// Pixels are summed in runs of this many, and the runs in order, so that any number of threads gives the same bits.
const RUN_PIXELS: usize = 1 << 14;

/// Each figure is taken over every channel of every pixel. `a` is the image, and `b` the reference.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// The mean of `a` over the mean of `b`. One, if both are black.
    pub mean_ratio: f64,
    /// The root of the mean of `(a - b)^2`.
    pub rmse: f64,
    /// The mean of `(a - b)^2 / (b^2 + 0.01)`.
    pub relative_mse: f64,
    /// The mean of `|a - b| / (|b| + 0.01)`.
    pub mape: f64,
}

pub fn compare(image: &RgbImage, reference: &RgbImage) -> Result<Comparison> {
    check_sizes(image, reference)?;
    let add = |sums: [DVec3; 5], terms: [DVec3; 5]| std::array::from_fn(|k| sums[k] + terms[k]);
    let terms = |(a, b): (&Vec3, &Vec3)| {
        let (a, b) = (a.as_dvec3(), b.as_dvec3());
        [a, b, (a - b) * (a - b), (a - b) * (a - b) / (b * b + DARK), (a - b).abs() / (b.abs() + DARK)]
    };
    let runs = image.pixels.par_chunks(RUN_PIXELS).zip(reference.pixels.par_chunks(RUN_PIXELS));
    let sums: Vec<_> = runs.map(|(a, b)| a.iter().zip(b).map(terms).fold([DVec3::ZERO; 5], add)).collect();
    let [image_mean, reference_mean, mse, relative_mse, mape] =
        sums.into_iter().fold([DVec3::ZERO; 5], add).map(|sum| sum.element_sum() / (3 * image.pixels.len()) as f64);
    Ok(Comparison {
        mean_ratio: if image_mean == reference_mean { 1.0 } else { image_mean / reference_mean },
        rmse: mse.sqrt(),
        relative_mse,
        mape,
    })
}

/// Each pixel's relative error in false colour: red where the image is brighter, blue where it is darker, and black
/// where they agree. The colour is full at an error of a quarter, and turns white towards an error of one.
pub fn difference(image: &RgbImage, reference: &RgbImage) -> Result<RgbImage> {
    check_sizes(image, reference)?;
    let color = |(a, b): (&Vec3, &Vec3)| {
        let error = ((*a - *b).abs() / (b.abs() + DARK as f32)).element_sum() / 3.0;
        let hue = if (*a - *b).element_sum() >= 0.0 { Vec3::new(1.0, 0.3, 0.1) } else { Vec3::new(0.1, 0.5, 1.0) };
        let whiteness = ((error - 0.25) / 0.75).clamp(0.0, 1.0);
        (hue * (4.0 * error).min(1.0)).lerp(Vec3::ONE, whiteness).map(linear_from_srgb)
    };
    let pixels = image.pixels.par_iter().zip(&reference.pixels).with_min_len(RUN_PIXELS).map(color).collect();
    Ok(RgbImage { width: image.width, height: image.height, pixels })
}

pub fn check_sizes(a: &RgbImage, b: &RgbImage) -> Result<()> {
    if (a.width, a.height) == (b.width, b.height) {
        return Ok(());
    }
    Err(Error::new(
        ErrorCode::InvalidSettings,
        format!("cannot compare an image of {} x {} with one of {} x {}", a.width, a.height, b.width, b.height),
        format!("render the first again with --size {}x{}", b.width, b.height),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_match_hand_arithmetic() {
        let raster = |values: [f32; 2]| RgbImage { width: 2, height: 1, pixels: values.map(Vec3::splat).into() };
        let (image, reference) = (raster([2.0, 0.25]), raster([1.0, 0.5]));
        let result = compare(&image, &reference).unwrap();
        assert_eq!(result.mean_ratio, 1.5);
        assert!((result.rmse - (1.0625f64 / 2.0).sqrt()).abs() < 1e-12);
        assert!((result.relative_mse - (1.0 / 1.01 + 0.0625 / 0.26) / 2.0).abs() < 1e-12);
        assert!((result.mape - (1.0 / 1.01 + 0.25 / 0.51) / 2.0).abs() < 1e-12);
        let [brighter, darker] = difference(&image, &reference).unwrap().pixels[..] else { panic!() };
        assert!(brighter.x > brighter.z && darker.z > darker.x);
        assert_eq!(difference(&image, &image).unwrap().pixels, [Vec3::ZERO; 2]);
    }
}
