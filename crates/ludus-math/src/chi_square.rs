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
}

impl Verdict {
    /// A correct sampler fails about three times in 100,000.
    pub fn passes(&self) -> bool {
        self.deviate < 4.0
    }
}

/// Compares counts, pooling the cells that expect fewer than five.
///
/// The deviate is from Wilson and Hilferty 1931, "The Distribution of Chi-Square".
pub fn compare_counts(observed: &[f64], expected: &[f64]) -> Verdict {
    let (mut statistic, mut cells) = (0.0, 0.0);
    let (mut pooled_observed, mut pooled_expected) = (0.0, 0.0);
    for (&observed, &expected) in observed.iter().zip(expected) {
        if expected < 5.0 {
            pooled_observed += observed;
            pooled_expected += expected;
        } else {
            statistic += (observed - expected).powi(2) / expected;
            cells += 1.0;
        }
    }
    statistic += (pooled_observed - pooled_expected).powi(2) / pooled_expected.max(5.0);
    let freedom = f64::max(cells, 1.0);
    let variance = 2.0 / (9.0 * freedom);
    Verdict {
        deviate: ((statistic / freedom).cbrt() - (1.0 - variance)) / variance.sqrt(),
        expected: expected.iter().sum(),
    }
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
    let mut expected = vec![0.0; CELLS * CELLS];
    for index in 0..side * side {
        let (x, y) = (index % side, index / side);
        let point = (Vec2::new(x as f32, y as f32) + stream.pair()) / side as f32;
        expected[y / POINTS * CELLS + x / POINTS] += f64::from(pdf(point)) * SAMPLES as f64 / (side * side) as f64;
    }
    compare_counts(&observed, &expected)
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
