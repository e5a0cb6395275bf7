//! Pearson's chi-square test of a sampler against the density that it claims.

use crate::random::Stream;
use glam::{Vec2, Vec3};
use std::f32::consts::{PI, TAU};

const SAMPLES: usize = 200_000;
/// Cells along each side of the histogram.
const CELLS: usize = 24;
/// Jittered quadrature points along each side of a cell.
const POINTS: usize = 41;

/// How far a histogram lies from its expectation.
#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    /// The statistic as a standard normal deviate. Large values reject the sampler.
    pub deviate: f64,
    /// How many samples the density leads one to expect.
    pub expected: f64,
    /// The deviate with the quadrature's own error allowed for, which a density with a pole or a spike needs.
    pub lenient_deviate: f64,
    /// The standard error of `expected` that comes from the quadrature.
    pub quadrature_error: f64,
}

impl Verdict {
    /// A correct sampler fails about three times in 100,000.
    pub fn passes(&self) -> bool {
        self.deviate < 4.0
    }
}

/// Compares counts with their exact expectations.
pub fn compare_counts(observed: &[f64], expected: &[f64]) -> Verdict {
    let deviate = deviate(observed, expected, &vec![0.0; expected.len()]);
    Verdict { deviate, expected: expected.iter().sum(), lenient_deviate: deviate, quadrature_error: 0.0 }
}

/// Pools the cells that expect fewer than five. `variances` are those of the expectations themselves.
///
/// Wilson and Hilferty 1931, "The Distribution of Chi-Square".
fn deviate(observed: &[f64], expected: &[f64], variances: &[f64]) -> f64 {
    let (mut statistic, mut cells) = (0.0, 0.0);
    let (mut pooled_observed, mut pooled_expected) = (0.0, 0.0);
    for ((&observed, &expected), variance) in observed.iter().zip(expected).zip(variances) {
        if expected < 5.0 {
            pooled_observed += observed;
            pooled_expected += expected;
        } else {
            statistic += (observed - expected).powi(2) / (expected + variance);
            cells += 1.0;
        }
    }
    statistic += (pooled_observed - pooled_expected).powi(2) / pooled_expected.max(5.0);
    let freedom = f64::max(cells, 1.0);
    let variance = 2.0 / (9.0 * freedom);
    ((statistic / freedom).cbrt() - (1.0 - variance)) / variance.sqrt()
}

/// Tests points of the unit square. `None` is a null sample, which the density must leave out.
pub fn test_square(mut sample: impl FnMut(&mut Stream) -> Option<Vec2>, pdf: impl Fn(Vec2) -> f32) -> Verdict {
    let cell_of = |point: Vec2| {
        let cell = (point * CELLS as f32).as_uvec2().min(glam::UVec2::splat(CELLS as u32 - 1));
        cell.y as usize * CELLS + cell.x as usize
    };
    let mut stream = Stream::new(0x5eed);
    let mut observed = vec![0.0; CELLS * CELLS];
    for point in (0..SAMPLES).filter_map(|_| sample(&mut stream)) {
        observed[cell_of(point)] += 1.0;
    }
    let side = CELLS * POINTS;
    let terms = Vec::from_iter((0..side * side).map(|index| {
        let point = (Vec2::new((index % side) as f32, (index / side) as f32) + stream.pair()) / side as f32;
        f64::from(pdf(point)) * SAMPLES as f64 / (side * side) as f64
    }));
    let (expected, variances): (Vec<f64>, Vec<f64>) = (0..CELLS * CELLS)
        .map(|cell| integrate(|x, y| terms[(cell / CELLS * POINTS + y) * side + cell % CELLS * POINTS + x]))
        .unzip();
    Verdict {
        lenient_deviate: deviate(&observed, &expected, &variances),
        quadrature_error: variances.iter().sum::<f64>().sqrt(),
        ..compare_counts(&observed, &expected)
    }
}

/// The sum of a cell's terms, and its variance. Neighbours differ by their jitter and by the density's slope, so the
/// axis along which they differ less tells the jitter best.
fn integrate(term: impl Fn(usize, usize) -> f64) -> (f64, f64) {
    let places = (0..POINTS).flat_map(|along| (0..POINTS).map(move |across| (along, across)));
    let [in_rows, in_columns] =
        places.clone().filter(|&(along, _)| along > 0).fold([0.0; 2], |[rows, columns], (a, b)| {
            [rows + (term(a, b) - term(a - 1, b)).powi(2), columns + (term(b, a) - term(b, a - 1)).powi(2)]
        });
    (places.map(|(x, y)| term(x, y)).sum(), in_rows.min(in_columns) / 2.0)
}

/// Tests unit directions against a density over solid angle.
pub fn test_directions(mut sample: impl FnMut(&mut Stream) -> Option<Vec3>, pdf: impl Fn(Vec3) -> f32) -> Verdict {
    test_square(
        |stream| sample(stream).map(|w| Vec2::new(w.z.clamp(-1.0, 1.0).acos() / PI, w.y.atan2(w.x) / TAU + 0.5)),
        |point| {
            let (sin_theta, cos_theta) = (point.x * PI).sin_cos();
            let direction = (sin_theta * Vec2::from_angle((point.y - 0.5) * TAU)).extend(cos_theta);
            pdf(direction) * sin_theta * PI * TAU
        },
    )
}
