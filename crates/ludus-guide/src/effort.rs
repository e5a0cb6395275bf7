//! How much noise a cell's rays add for their cost. `effort.wgsl` has the method.

use crate::evidence::Sample;
use crate::survey::{SEARCH_COST, SHADING_COST, SHADOW_COST};
use glam::Vec3;

/// A cell with this many samples trusts them as much as its parent.
const PRIOR_SAMPLES: f32 = 32.0;
/// A cell where no light was seen may still get some. It counts as getting this share of the whole scene's.
const LEAST_SHARE: f32 = 0.05;
/// The theory is for independent samples. With Sobol's, splitting gains less than it says, and a dropped shadow ray loses more.
const CORRECTIONS: Vec3 = Vec3::new(0.6, 1.0, 1.5);

/// Means over a cell's visits, for a path whose weight is one, and as if roulette had spared every ray.
#[derive(Clone, Copy, Debug)]
pub struct Moments {
    scattered_mean: f32,
    scattered_square: f32,
    scattered_cost: f32,
    connected_mean: f32,
    connected_square: f32,
    /// That of the light which searches for caustics bring.
    caustic_variance: f32,
    /// The share of the light samples' second moment that is not blocked.
    visible: f32,
}

impl Moments {
    /// A guess for a scene of which nothing is known.
    pub const UNKNOWN: Self = Self {
        scattered_mean: 0.5,
        scattered_square: 1.0,
        scattered_cost: 3.0,
        connected_mean: 0.5,
        connected_square: 1.0,
        caustic_variance: 0.0,
        visible: 0.5,
    };

    /// Those of a part of the cell, which lean on the whole's where it has few samples.
    pub fn of_part<'a>(&self, samples: impl Iterator<Item = &'a Sample>) -> Self {
        let (mut sums, mut squares, mut visits, mut unshadowed, mut samples_seen) = ([0.0; 7], 0.0, 0.0, 0.0, 0.0);
        for &Sample { visit: it, count } in samples {
            let terms = [
                it.scattered * it.weight,
                it.scattered * it.scattered * it.survival,
                it.scattered_cost / it.survival.max(1e-3),
                it.connected * it.weight,
                it.connected * it.connected * it.shadow_chance,
                it.caustic * it.weight,
                it.caustic * it.caustic,
            ];
            sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += count * term);
            squares += count * it.weight * it.weight;
            unshadowed += count * it.unshadowed * it.unshadowed;
            (visits, samples_seen) = (visits + count, samples_seen + 1.0);
        }
        let trust = samples_seen / (samples_seen + PRIOR_SAMPLES);
        let blend = |whole: f32, own: f32| if own.is_finite() { whole + trust * (own - whole) } else { whole };
        Self {
            scattered_mean: blend(self.scattered_mean, sums[0] / squares),
            scattered_square: blend(self.scattered_square, sums[1] / squares),
            scattered_cost: blend(self.scattered_cost, sums[2] / visits),
            connected_mean: blend(self.connected_mean, sums[3] / squares),
            connected_square: blend(self.connected_square, sums[4] / squares),
            caustic_variance: blend(self.caustic_variance, sums[6] / squares - (sums[5] / squares).powi(2)),
            visible: blend(self.visible, (sums[4] / unshadowed).min(1.0)),
        }
    }

    /// For splitting, scattering and connecting, up to a common factor. At a path's first event, a pixel's samples are so well
    /// stratified that the light samples have little noise left.
    pub fn gains(&self, whole: &Self, is_first: bool) -> Vec3 {
        let variance = |square: f32, mean: f32| (square - mean * mean).max(0.0);
        let direct = variance(self.connected_square, self.connected_mean) * if is_first { 0.1 } else { 1.0 };
        let noise = variance(self.scattered_square, self.scattered_mean)
            + direct
            + self.caustic_variance.max(0.0) / SEARCH_COST;
        let cost = self.scattered_cost.max(1.0 - SHADING_COST);
        let squares = Vec3::new(
            noise / (SHADING_COST + SHADOW_COST + cost),
            self.scattered_square.max(LEAST_SHARE * whole.scattered_square) / cost,
            self.visible.max(LEAST_SHARE) / SHADOW_COST,
        );
        squares.sqrt() * CORRECTIONS
    }
}
