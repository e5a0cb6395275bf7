//! Choosing an exposure for a picture that nobody has chosen one for.

use glam::Vec3;

/// Tone mapping shows everything from here up as nearly white, and everything up to the second as nearly black.
const WHITE: f32 = 2.0;
const BLACK: f32 = 0.03;
/// Nobody means a room to be dim when the default light is all that gets into it. This is just under that light's backdrop.
const STUDIO_BLACK: f32 = 0.095;
/// Where the median is put, unless that would take the brightest tenth past `HIGHLIGHT`.
const MIDDLE: f32 = 0.3;
const HIGHLIGHT: f32 = 1.5;
/// A larger picture is metered at about this many of its pixels.
const METERED_PIXELS: usize = 1 << 16;

/// Some of a picture's pixels that hold any light, from the darkest to the brightest. Empty space says nothing about how
/// bright the subject is.
#[derive(Debug)]
pub struct Meter(Vec<f32>);

impl Meter {
    pub fn new(pixels: &[Vec3]) -> Self {
        let is_lit = |value: &f32| *value > 0.0 && value.is_finite();
        let lit = || pixels.iter().map(|pixel| pixel.max_element()).filter(is_lit);
        // An odd step falls on every column of a picture whose width is a power of two.
        let mut values = Vec::from_iter(lit().step_by((lit().count() / METERED_PIXELS) | 1));
        values.sort_unstable_by(f32::total_cmp);
        Self(values)
    }

    fn percentile(&self, percent: usize) -> Option<f32> {
        self.0.get(self.0.len() * percent / 100).copied()
    }

    /// The exposure, in half stops, that makes the picture a middle grey.
    pub fn stops(&self) -> f32 {
        let Some((median, bright)) = self.percentile(50).zip(self.percentile(90)) else { return 0.0 };
        let gain = (MIDDLE / median).min((HIGHLIGHT / bright).max(1.0));
        (2.0 * gain.log2().clamp(-100.0, 100.0)).round() / 2.0
    }

    /// That exposure, if the picture is mostly white or mostly black without it.
    pub fn needed_stops(&self, is_in_studio: bool) -> Option<f32> {
        let black = if is_in_studio { STUDIO_BLACK } else { BLACK };
        let is_needed = self.percentile(50)? >= WHITE || self.percentile(75)? <= black;
        Some(self.stops()).filter(|stops| is_needed && stops.abs() >= 1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn needed(runs: &[(usize, f32)]) -> Option<f32> {
        let pixels = runs.iter().flat_map(|&(count, value)| std::iter::repeat_n(Vec3::splat(value), count));
        Meter::new(&Vec::from_iter(pixels)).needed_stops(false)
    }

    #[test]
    fn only_a_picture_that_is_mostly_white_or_black_gets_an_exposure() {
        assert_eq!(needed(&[(900, 0.0), (100, 0.3 * 64.0)]), Some(-6.0));
        assert_eq!(needed(&[(950, 0.3 / 256.0), (50, 40.0)]), Some(8.0));
        // A pool of light in a dark room is as it was meant to be.
        assert_eq!(needed(&[(800, 0.001), (200, 1.0)]), None);
        assert_eq!([needed(&[(9, 1.0)]), needed(&[(9, 0.1), (1, 500.0)]), needed(&[(9, 0.0)])], [None; 3]);
        let [room, backdrop] = [0.075, 0.1].map(|value| Meter::new(&[Vec3::splat(value)]));
        assert_eq!(
            [room.needed_stops(true), room.needed_stops(false), backdrop.needed_stops(true)],
            [Some(2.0), None, None]
        );
    }
}
