//! How different two pictures look to someone who flips between them, from 0 to 1.
//!
//! Andersson, Nilsson, Akenine-Möller, Oskarsson, Åström and Fairchild 2020, "FLIP: A Difference Evaluator for
//! Alternating Images", for low dynamic range and the paper's default viewer.

use glam::{Mat3, Vec3};
use rayon::prelude::*;
use std::f32::consts::{FRAC_1_SQRT_2, PI};

/// A 4K monitor 0.7 m wide, seen from 0.7 m.
const PIXELS_PER_DEGREE: f32 = 67.020_64;
const XYZ_FROM_RGB: Mat3 = Mat3::from_cols_array(&[
    0.412_391, 0.212_639, 0.019_331, 0.357_584, 0.715_169, 0.119_195, 0.180_481, 0.072_192, 0.950_532,
]);

/// One channel of a picture.
struct Plane {
    width: usize,
    values: Vec<f32>,
}

impl Plane {
    /// Filters along both axes. Past an edge, the last pixel repeats.
    fn convolved(&self, along_x: &[f32], along_y: &[f32]) -> Vec<f32> {
        let (width, height) = (self.width, self.values.len() / self.width);
        let pass = |values: &[f32], kernel: &[f32], stride: usize, length: usize| -> Vec<f32> {
            let filtered = |index: usize| {
                let place = index / stride % length;
                let neighbour = |tap: usize| (place + tap).saturating_sub(kernel.len() / 2).min(length - 1);
                kernel
                    .iter()
                    .enumerate()
                    .map(|(tap, weight)| weight * values[index - place * stride + neighbour(tap) * stride])
                    .sum()
            };
            (0..values.len()).into_par_iter().map(filtered).collect()
        };
        pass(&pass(&self.values, along_x, 1, width), along_y, width, height)
    }
}

/// Taps from `-radius` to `radius`, scaled so that the positive ones sum to one, and the negative ones to minus one.
fn kernel(radius: f32, weight: impl Fn(f32) -> f32) -> Vec<f32> {
    let taps: Vec<f32> = (-radius.ceil() as i32..=radius.ceil() as i32).map(|x| weight(x as f32)).collect();
    let total = |sign: f32| taps.iter().map(|tap| (sign * tap).max(0.0)).sum::<f32>().max(1e-30);
    taps.iter().map(|tap| tap / total(tap.signum())).collect()
}

/// What the eye makes of a picture: for each pixel, its colour in Hunt-adjusted L*a*b*, its edge, and its point.
fn perceive(width: usize, rgb: &[Vec3]) -> Vec<(Vec3, f32, f32)> {
    let white = XYZ_FROM_RGB * Vec3::ONE;
    let plane = |axis: Vec3| Plane {
        width,
        values: rgb.iter().map(|&pixel| (XYZ_FROM_RGB * pixel / white).dot(axis)).collect(),
    };
    let [luminance, red_green, blue_yellow] = [Vec3::Y, Vec3::X - Vec3::Y, Vec3::Y - Vec3::Z].map(plane);

    // Section 4.1.1: contrast sensitivity, as Gaussians with the parameters of table 1.
    let blurred = |plane: &Plane, b: f32| {
        let radius = 3.0 * (0.04 / (2.0 * PI * PI)).sqrt() * PIXELS_PER_DEGREE;
        let taps = kernel(radius, |x| (-(PI * x / PIXELS_PER_DEGREE).powi(2) / b).exp());
        // The middle tap is one over the sum of the taps before they were scaled.
        (plane.convolved(&taps, &taps), (PI / b).sqrt() / taps[taps.len() / 2].powi(2))
    };
    let (y, cx) = (blurred(&luminance, 0.0047).0, blurred(&red_green, 0.0053).0);
    let ((wide, wide_volume), (narrow, narrow_volume)) = (blurred(&blue_yellow, 0.04), blurred(&blue_yellow, 0.025));
    let wide_share = 34.1 * wide_volume / (34.1 * wide_volume + 13.5 * narrow_volume);

    // Section 4.2.1: a Gaussian's first and second derivatives.
    let sigma = 0.5 * 0.082 * PIXELS_PER_DEGREE;
    let shaped = |factor: &dyn Fn(f32) -> f32| kernel(3.0 * sigma, |x| factor(x) * (-0.5 * (x / sigma).powi(2)).exp());
    let smooth = shaped(&|_| 1.0);
    let [edges, points] = [shaped(&|x| -x), shaped(&|x| (x / sigma).powi(2) - 1.0)]
        .map(|taps| [luminance.convolved(&taps, &smooth), luminance.convolved(&smooth, &taps)]);

    let rgb_from_xyz = XYZ_FROM_RGB.inverse();
    let pixel = |k: usize| {
        let cz = wide_share * wide[k] + (1.0 - wide_share) * narrow[k];
        let rgb = (rgb_from_xyz * (white * Vec3::new(y[k] + cx[k], y[k], y[k] - cz))).clamp(Vec3::ZERO, Vec3::ONE);
        (hunt_lab(rgb), edges[0][k].hypot(edges[1][k]), points[0][k].hypot(points[1][k]))
    };
    (0..rgb.len()).into_par_iter().map(pixel).collect()
}

fn hunt_lab(rgb: Vec3) -> Vec3 {
    const KNEE: f32 = 6.0 / 29.0;
    let relative = XYZ_FROM_RGB * rgb / (XYZ_FROM_RGB * Vec3::ONE);
    let f = relative.map(|t| if t > KNEE.powi(3) { t.cbrt() } else { t / (3.0 * KNEE * KNEE) + 4.0 / 29.0 });
    let lightness = 116.0 * f.y - 16.0;
    Vec3::new(lightness, 5.0 * lightness * (f.x - f.y), 2.0 * lightness * (f.y - f.z))
}

/// The mean error of two pictures of equal size, in linear RGB from 0 to 1.
pub fn mean_flip(width: u32, image: &[Vec3], reference: &[Vec3]) -> f64 {
    // Section 4.1.3: the HyAB distance, compressed so that large differences take the last twentieth of the range.
    let distance = |a: Vec3, b: Vec3| ((a.x - b.x).abs() + (a.y - b.y).hypot(a.z - b.z)).powf(0.7);
    let greatest = distance(hunt_lab(Vec3::Y), hunt_lab(Vec3::Z));
    let error = |(a, b): ((Vec3, f32, f32), (Vec3, f32, f32))| {
        let share = distance(a.0, b.0) / greatest;
        let color = if share < 0.4 { 0.95 * share / 0.4 } else { 0.95 + 0.05 * (share - 0.4) / 0.6 };
        let feature = (FRAC_1_SQRT_2 * (a.1 - b.1).abs().max((a.2 - b.2).abs())).sqrt();
        f64::from(color.powf(1.0 - feature))
    };
    let [image, reference] = [image, reference].map(|rgb| perceive(width as usize, rgb));
    let count = image.len() as f64;
    image.into_iter().zip(reference).map(error).sum::<f64>() / count
}
