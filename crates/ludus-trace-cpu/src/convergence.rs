//! Adaptive sampling: each region's estimated error, and whether it has stopped.
//!
//! Regions are judged only at a fixed ladder of sample counts, and only from the film. So where a region stops depends on
//! neither the device's pace nor on checkpoints. How far a pixel's mean has moved since the last rung estimates its variance,
//! which counts what stratified samples gain, and needs no sums of squares.
//!
//! Dammertz et al. 2010, "A Hierarchical Automatic Stopping Condition for Monte Carlo Global Illumination", compare two such
//! means too. A region that has not yet met a rare, bright path may stop early, which darkens it slightly. Pooling 64 pixels,
//! and heeding the neighbours, keeps that bias small.

use crate::regions::{REGION_SIDE, Regions};
use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use ludus_guide::{DARK_SHARE, white_of};
use ludus_scene::Matte;
use rayon::prelude::*;

/// The means are first noted here, and first compared at twice as many samples.
const FIRST_RUNG: u32 = 16;

/// The next count on the ladder 16, 32, 48, 64, 96, 128, 192, 256, 320 and so on, which has four rungs an octave from there.
pub fn next_rung(samples: u32) -> u32 {
    let step = (1 << samples.max(1).ilog2() >> if samples < 256 { 1 } else { 2 }).max(FIRST_RUNG);
    (samples - samples % step).saturating_add(step)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Estimate {
    /// The rung at which the region was last judged, or zero.
    samples: u32,
    /// How many of those samples lie behind the variance.
    weight: u32,
    /// That of one sample, relative to the brightness, as a mean over the region's pixels.
    variance: f32,
    has_stopped: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Convergence {
    regions: Regions,
    /// The relative error at which a region stops. With zero, none does.
    noise: f32,
    /// It is zero until the first rung.
    white: f32,
    estimates: Vec<Estimate>,
    /// Each pixel's brightness at its region's last rung.
    earlier: Vec<f32>,
}

impl Convergence {
    pub fn new(regions: Regions, noise: f32) -> Self {
        let pixels = regions.size[0] as usize * regions.size[1] as usize;
        Self {
            regions,
            noise,
            white: 0.0,
            estimates: vec![Estimate::default(); regions.count()],
            earlier: vec![0.0; pixels],
        }
    }

    /// As a checkpoint holds it.
    pub fn to_words(&self) -> Vec<u32> {
        [
            bytemuck::cast_slice(&[self.noise, self.white]),
            bytemuck::cast_slice(&self.estimates),
            bytemuck::cast_slice::<_, u32>(&self.earlier),
        ]
        .concat()
    }

    /// Under another `noise` than it was saved with, each region is judged again by what is known of it.
    pub fn from_words(regions: Regions, noise: f32, words: &[u32]) -> Option<Self> {
        let (&[saved_noise, white], rest) = words.split_first_chunk()?;
        let (estimates, earlier) = rest.split_at_checked(4 * regions.count())?;
        let (estimates, earlier) = (bytemuck::cast_slice(estimates).into(), bytemuck::cast_slice(earlier).into());
        let mut own = Self { regions, noise, white: f32::from_bits(white), estimates, earlier };
        if saved_noise != noise.to_bits() {
            own.decide(&Vec::from_iter(0..regions.count()));
        }
        (own.earlier.len() == regions.size[0] as usize * regions.size[1] as usize).then_some(own)
    }

    pub fn has_stopped(&self, region: usize) -> bool {
        self.estimates[region].has_stopped != 0
    }

    /// Whether a region that has these samples must be judged before it takes more.
    pub fn is_due(&self, region: usize, samples: u32) -> bool {
        self.noise > 0.0 && samples > self.estimates[region].samples && next_rung(samples - 1) == samples
    }

    /// About how many samples the region will end with, if that can be told yet.
    pub fn needed_samples(&self, region: usize) -> Option<u32> {
        let Estimate { weight, variance, .. } = self.estimates[region];
        (weight > 0 && self.noise > 0.0).then(|| next_rung((variance / (self.noise * self.noise)) as u32))
    }

    /// `judged` lists the regions that have come to the rung `samples`, in order.
    pub fn judge(&mut self, judged: &[usize], samples: u32, means: &[Vec3], mattes: Option<&[Matte]>) {
        let regions = self.regions;
        if self.white == 0.0 {
            let brightness = |region| {
                regions.pixels(region).map(|it| brightness_of(means[it])).sum::<f32>()
                    / regions.pixel_count(region) as f32
            };
            self.white = white_of((0..regions.count()).into_par_iter().map(brightness).collect());
        }
        // A transparent picture is judged as it looks on white, so that its edges and its shadows count.
        let (white, width) = (self.white, regions.size[0] as usize);
        let brightness =
            |pixel: usize| brightness_of(means[pixel]) / white + mattes.map_or(0.0, |it| 1.0 - it[pixel].alpha());
        let rows = self
            .earlier
            .par_chunks_mut(width * REGION_SIDE as usize)
            .zip(self.estimates.par_chunks_mut(regions.across() as usize));
        rows.enumerate().for_each(|(row, (earlier, estimates))| {
            let (first_region, first_pixel) = (row * estimates.len(), row * width * REGION_SIDE as usize);
            let own = &judged[judged.partition_point(|&it| it < first_region)
                ..judged.partition_point(|&it| it < first_region + estimates.len())];
            for &region in own {
                let mut moved = 0.0;
                let mean = regions.pixels(region).map(brightness).sum::<f32>() / regions.pixel_count(region) as f32;
                for pixel in regions.pixels(region) {
                    // A lamp must not hide the noise beside it, nor a firefly its own.
                    let (now, before) = (brightness(pixel), &mut earlier[pixel - first_pixel]);
                    moved += (now - std::mem::replace(before, now)).powi(2)
                        / (now.min(2.0 * mean).powi(2) + DARK_SHARE * DARK_SHARE);
                }
                estimates[region - first_region].add(samples, moved / regions.pixel_count(region) as f32);
            }
        });
        self.decide(judged);
    }

    /// A region stops if both its own error and the mean of those around it would be small enough with its samples.
    fn decide(&mut self, judged: &[usize]) {
        for &region in judged {
            let (own, around) = (self.estimates[region], self.regions.around(region));
            let mean = around.clone().map(|it| self.estimates[it].variance).sum::<f32>() / around.count() as f32;
            let is_clean = own.weight > 0 && own.variance.max(mean) < self.noise * self.noise * own.samples as f32;
            self.estimates[region].has_stopped = is_clean.into();
        }
    }
}

fn brightness_of(mean: Vec3) -> f32 {
    mean.element_sum() / 3.0
}

impl Estimate {
    /// `moved` is the mean square of how far the pixels have moved since the last rung, relative to their brightness. From `m`
    /// samples to `n`, that is the variance of one sample times `1 / m - 1 / n`.
    fn add(&mut self, samples: u32, moved: f32) {
        if self.samples > 0 {
            let (added, weight) = (samples - self.samples, self.weight.saturating_add(samples - self.samples));
            let variance = (moved * self.samples as f32 * (samples as f32 / added as f32)).min(1e30);
            (self.variance, self.weight) =
                (self.variance + (variance - self.variance) * (added as f32 / weight as f32), weight);
        }
        self.samples = samples;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ludus_math::random::Stream;

    #[test]
    fn the_ladder_rises_and_ends() {
        let rungs = Vec::from_iter(std::iter::successors(Some(0), |&it| (it < u32::MAX).then(|| next_rung(it))));
        assert_eq!(rungs[..10], [0, 16, 32, 48, 64, 96, 128, 192, 256, 320]);
        assert_eq!([next_rung(1), next_rung(95), next_rung(100)], [16, 96, 128]);
    }

    #[test]
    fn a_region_stops_near_the_samples_that_its_variance_asks_for() {
        // Samples are uniform about one. The right half's have a variance of 1/3, and the left half's a hundredth of that.
        let (regions, noise, mut stream) = (Regions { size: [93, 20] }, 0.026, Stream::new(1));
        let (mut convergence, mut sums, mut counts, mut samples) =
            (Convergence::new(regions, noise), vec![0.0; 93 * 20], [0; 36], 0);
        while let going @ [_, ..] = &Vec::from_iter((0..36).filter(|&it| !convergence.has_stopped(it)))[..] {
            let added = next_rung(samples) - samples;
            for pixel in going.iter().flat_map(|&it| regions.pixels(it)) {
                sums[pixel] += (0..added)
                    .map(|_| 1.0 + if pixel % 93 < 48 { 0.1 } else { 1.0 } * (2.0 * stream.float() - 1.0))
                    .sum::<f32>();
            }
            samples += added;
            going.iter().for_each(|&it| counts[it] = samples);
            convergence.judge(
                going,
                samples,
                &Vec::from_iter(sums.iter().map(|it| Vec3::splat(it / samples as f32))),
                None,
            );
        }
        // A third over 0.026 squared is 493.
        assert!(
            counts.chunks(12).all(|row| row[..5] == [32; 5] && row[7..].iter().all(|it| [448, 512, 640].contains(it))),
            "{counts:?}"
        );
        assert_eq!(Convergence::from_words(regions, noise, &convergence.to_words()).as_ref(), Some(&convergence));
        let stricter = Convergence::from_words(regions, noise / 2.0, &convergence.to_words()).unwrap();
        assert!(stricter.has_stopped(0) && !stricter.has_stopped(11));
        assert_eq!(Convergence::from_words(regions, noise, &convergence.to_words()[1..]), None);
    }
}
