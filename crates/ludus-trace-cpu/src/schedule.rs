//! Divides a render into batches of about equal duration.
//!
//! Short batches keep a render responsive, and keep a GPU far from its driver's watchdog. A pass adds the same number
//! of samples to every pixel. When even one sample a pixel is too much for a batch, a pass is split into bands of
//! rows. Each batch takes its bands from all over the picture, so that its time predicts the next one's.

use ludus_core::{Error, Result};
use std::time::Duration;

pub const BAND_ROWS: u32 = 8;
const BATCH_SECONDS: f64 = 0.1;
/// How fast batches may grow. The first ones mostly measure overhead.
const MAX_GROWTH: f64 = 8.0;

/// Some bands, whose pixels are all to be brought up to `sample_count` samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Batch {
    /// The first band's place in the order of [`Schedule::band`].
    pub first_place: u32,
    pub band_count: u32,
    pub sample_count: u32,
    pub paths: u64,
}

#[derive(Clone, Debug)]
pub struct Schedule {
    width: u32,
    height: u32,
    pub band_count: u32,
    /// Near the golden section of the band count, and sharing no factor with it.
    pub band_stride: u32,
    max_pass_samples: u32,
    batch_paths: f64,
    /// The samples that every pixel has.
    pub complete_samples: u32,
    pass_samples: u32,
    next_place: u32,
    pub finished_paths: u64,
}

impl Schedule {
    pub fn new(width: u32, height: u32, first_batch_paths: u32, max_pass_samples: u32) -> Self {
        let band_count = height.div_ceil(BAND_ROWS);
        let coprime = |stride: &u32| (2..=*stride).all(|d| !stride.is_multiple_of(d) || !band_count.is_multiple_of(d));
        let band_stride = (1..=band_count * 5 / 8).rev().find(coprime).unwrap_or(1);
        Self {
            width,
            height,
            band_count,
            band_stride,
            max_pass_samples,
            batch_paths: first_batch_paths.into(),
            complete_samples: 0,
            pass_samples: 0,
            next_place: 0,
            finished_paths: 0,
        }
    }

    /// Sizes the next batch, in place of the last one's time.
    pub fn set_batch_paths(&mut self, paths: u32) {
        self.batch_paths = paths.into();
    }

    pub fn restart(&mut self) {
        (self.complete_samples, self.pass_samples, self.next_place, self.finished_paths) = (0, 0, 0, 0);
    }

    /// Takes the state in which it would have left these sample counts between two batches. If there is none, nothing
    /// changes.
    pub fn resume(&mut self, counts: &[u32]) -> Result<()> {
        let bands = Vec::from_iter(counts.chunks((BAND_ROWS * self.width) as usize));
        let band = |place: u32| bands[self.band(place) as usize].iter().copied();
        let least = counts.iter().copied().min().unwrap_or(0);
        let ahead = (0..self.band_count).take_while(|&place| band(place).all(|it| it - least == 1)).count() as u32;
        if !(ahead..self.band_count).flat_map(band).all(|it| it == least) {
            let message = "the checkpoint's pixels have uneven samples, as they do after a sample has failed";
            return Err(Error::malformed(message, "remove it to start over"));
        }
        (self.complete_samples, self.pass_samples, self.next_place) = (least, 1, ahead);
        self.finished_paths = counts.iter().copied().map(u64::from).sum();
        Ok(())
    }

    /// The band at a place in the order.
    pub fn band(&self, place: u32) -> u32 {
        place * self.band_stride % self.band_count
    }

    /// Whether some pixels have more samples than others.
    fn is_mid_pass(&self) -> bool {
        self.next_place != 0
    }

    /// The samples that every pixel will have when this pass ends.
    pub fn begun_samples(&self) -> u32 {
        self.complete_samples + if self.is_mid_pass() { self.pass_samples } else { 0 }
    }

    /// The next batch on the way to `target` samples a pixel. It is the same until [`Self::finish`] is called.
    pub fn next_batch(&self, target: u32) -> Option<Batch> {
        let missing =
            target.max(self.begun_samples()).checked_sub(self.complete_samples).filter(|&missing| missing > 0)?;
        let affordable = self.batch_paths / (f64::from(self.width) * f64::from(self.height));
        let samples = if self.is_mid_pass() {
            self.pass_samples
        } else {
            (affordable as u32).clamp(1, missing.min(self.max_pass_samples))
        };
        let bands = (affordable / f64::from(samples) * f64::from(self.band_count)) as u32;
        let band_count = bands.clamp(1, self.band_count - self.next_place);
        let places = self.next_place..self.next_place + band_count;
        let rows: u32 = places.map(|place| BAND_ROWS.min(self.height - self.band(place) * BAND_ROWS)).sum();
        Some(Batch {
            first_place: self.next_place,
            band_count,
            sample_count: self.complete_samples + samples,
            paths: u64::from(rows) * u64::from(self.width) * u64::from(samples),
        })
    }

    pub fn finish(&mut self, batch: &Batch, took: Duration) {
        let fitting = batch.paths as f64 * BATCH_SECONDS / took.as_secs_f64().max(1e-6);
        self.batch_paths = fitting.min(self.batch_paths.max(MAX_GROWTH * batch.paths as f64));
        self.finished_paths += batch.paths;
        self.pass_samples = batch.sample_count - self.complete_samples;
        self.next_place = (batch.first_place + batch.band_count) % self.band_count;
        if self.next_place == 0 {
            self.complete_samples = batch.sample_count;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn batches_cover_every_sample_once_and_stay_short() {
        for (height, paths_a_second) in [(1, 1e3), (77, 1e4), (96, 1e5), (1000, 1e6), (1000, 1e9)] {
            let mut schedule = Schedule::new(10, height, 16, 64);
            let mut counts = vec![0; schedule.band_count as usize];
            while let Some(batch) = schedule.next_batch(100) {
                for place in batch.first_place..batch.first_place + batch.band_count {
                    let count = &mut counts[schedule.band(place) as usize];
                    assert_eq!(*count, schedule.complete_samples);
                    *count = batch.sample_count;
                }
                let seconds = batch.paths as f64 / paths_a_second;
                assert!(seconds < 2.0 * BATCH_SECONDS);
                schedule.finish(&batch, Duration::from_secs_f64(seconds));
            }
            assert!(counts.iter().all(|&count| count == 100));
            assert_eq!(schedule.finished_paths, u64::from(height) * 1000);
        }
    }
}
