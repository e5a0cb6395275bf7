//! Divides a render into batches of about equal duration.
//!
//! Short batches keep a render responsive, and keep a GPU far from its driver's watchdog. A pass adds the same number
//! of samples to every pixel of the *group*. When even one sample a pixel is too much for a batch, a pass is split into bands,
//! each of one row of regions. Each batch takes its bands from all over the picture, so that its time predicts the next one's.
//!
//! The group is usually the whole picture. With adaptive sampling, it is those of the regions still going that have the fewest
//! samples. It goes on to its next rung, where it is judged, and then a new group is formed.

use crate::convergence::{Convergence, next_rung};
use crate::regions::Regions;
use glam::Vec3;
use ludus_core::{Error, Result};
use ludus_scene::Matte;
use std::ops::Range;
use std::time::Duration;

const BATCH_SECONDS: f64 = 0.1;
/// How fast batches may grow. The first ones mostly measure overhead.
const MAX_GROWTH: f64 = 8.0;

/// Some bands, whose pixels are all to be brought up to `sample_count` samples.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Batch {
    /// Its part of [`Schedule::group`].
    pub places: Range<usize>,
    next_band: usize,
    pub sample_count: u32,
    pub paths: u64,
}

impl Batch {
    /// It has one region, and takes no samples.
    pub const EMPTY: Self = Self { places: 0..1, next_band: 0, sample_count: 0, paths: 0 };
}

#[derive(Clone, Debug)]
struct Adaptation {
    convergence: Convergence,
    /// The samples of each region, as of when the group was formed.
    counts: Vec<u32>,
    /// Where the group ends.
    goal: u32,
    /// Whether the group is there, and waits to be judged.
    is_due: bool,
}

#[derive(Clone, Debug)]
pub struct Schedule {
    pub regions: Regions,
    /// The relative error at which a region stops, if any does.
    noise: Option<f32>,
    adaptation: Option<Adaptation>,
    /// Its regions, band by band.
    group: Vec<u32>,
    /// Before each band and after the last: how many of the group's regions there are so far, and how many pixels.
    band_starts: Vec<(usize, u64)>,
    /// This changes whenever the group does.
    pub group_number: u64,
    pub max_pass_samples: u32,
    batch_paths: f64,
    /// The samples that every pixel of the group has. Once all regions have stopped, it is the most that any has.
    pub complete_samples: u32,
    pass_samples: u32,
    next_band: usize,
    pub finished_paths: u64,
    /// How many of those that were traced since it started or resumed have followed a guide. Its tracer counts them.
    pub guided_paths: u64,
}

impl Schedule {
    pub fn new(size: [u32; 2], first_batch_paths: u32) -> Self {
        let mut schedule = Self {
            regions: Regions { size },
            noise: None,
            adaptation: None,
            group: Vec::new(),
            band_starts: Vec::new(),
            group_number: 0,
            max_pass_samples: u32::MAX,
            batch_paths: first_batch_paths.into(),
            complete_samples: 0,
            pass_samples: 0,
            next_band: 0,
            finished_paths: 0,
            guided_paths: 0,
        };
        schedule.choose(|_| true);
        schedule
    }

    fn choose(&mut self, is_chosen: impl Fn(usize) -> bool) {
        let (regions, bands) = (self.regions, self.regions.down());
        // It is near the golden section of their count, and shares no factor with that.
        let coprime = |stride: &u32| (2..=*stride).all(|d| !stride.is_multiple_of(d) || !bands.is_multiple_of(d));
        let stride = (1..=bands * 5 / 8).rev().find(coprime).unwrap_or(1);
        (self.group, self.band_starts, self.group_number) = (Vec::new(), vec![(0, 0)], self.group_number + 1);
        for first in (0..bands).map(|place| place * stride % bands * regions.across()) {
            let (start, pixels) = self.band_starts[self.band_starts.len() - 1];
            self.group.extend((first..first + regions.across()).filter(|&it| is_chosen(it as usize)));
            let added: u64 = self.group[start..].iter().map(|&it| regions.pixel_count(it as usize)).sum();
            self.band_starts.extend((added > 0).then_some((self.group.len(), pixels + added)));
        }
    }

    pub fn group(&self) -> &[u32] {
        &self.group
    }

    fn group_pixels(&self) -> u64 {
        self.band_starts[self.band_starts.len() - 1].1
    }

    /// Sizes the next batch, in place of the last one's time.
    pub fn set_batch_paths(&mut self, paths: u32) {
        self.batch_paths = paths.into();
    }

    pub fn noise(&self) -> Option<f32> {
        self.noise
    }

    /// Whether it has a noise, or goes on from a render that had one.
    pub fn is_adaptive(&self) -> bool {
        self.adaptation.is_some()
    }

    /// Starts over, and stops each region at this relative error.
    pub fn set_noise(&mut self, noise: Option<f32>) {
        self.noise = noise;
        self.restart();
    }

    pub fn restart(&mut self) {
        (self.complete_samples, self.pass_samples, self.next_band, self.finished_paths, self.adaptation) =
            (0, 0, 0, 0, None);
        self.guided_paths = 0;
        match self.noise {
            Some(noise) => self.adapt(Convergence::new(self.regions, noise), vec![0; self.regions.count()]),
            None if self.group.len() < self.regions.count() => self.choose(|_| true),
            None => {}
        }
    }

    fn adapt(&mut self, convergence: Convergence, counts: Vec<u32>) {
        self.adaptation = Some(Adaptation { convergence, counts, goal: 0, is_due: false });
        self.regroup();
    }

    fn regroup(&mut self) {
        let Some(mut it) = self.adaptation.take() else { return };
        let going = || (0..it.counts.len()).filter(|&region| !it.convergence.has_stopped(region));
        let least = going().map(|region| it.counts[region]).min();
        let is_chosen = |region: usize| Some(it.counts[region]) == least && !it.convergence.has_stopped(region);
        self.choose(is_chosen);
        let samples = least.or(it.counts.iter().copied().max()).unwrap_or_default();
        let goal =
            going().map(|region| it.counts[region]).filter(|&count| count > samples).fold(next_rung(samples), u32::min);
        (it.goal, it.is_due) = (goal, self.group.iter().any(|&region| it.convergence.is_due(region as usize, samples)));
        (self.complete_samples, self.next_band, self.adaptation) = (samples, 0, Some(it));
    }

    /// Whether there will be no batch until [`Self::judge`] is called.
    pub fn needs_judging(&self) -> bool {
        self.adaptation.as_ref().is_some_and(|it| it.is_due)
    }

    /// Takes the film's means, and stops the regions that are clean enough.
    pub fn judge(&mut self, means: &[Vec3], mattes: Option<&[Matte]>) {
        if let Some(Adaptation { convergence, .. }) = &mut self.adaptation {
            let mut due = Vec::from_iter(
                self.group.iter().map(|&it| it as usize).filter(|&it| convergence.is_due(it, self.complete_samples)),
            );
            due.sort_unstable();
            convergence.judge(&due, self.complete_samples, means, mattes);
        }
        self.regroup();
    }

    /// What a checkpoint holds of it. That is nothing unless it is adaptive.
    pub fn to_words(&self) -> Vec<u32> {
        self.adaptation.as_ref().map_or(Vec::new(), |it| it.convergence.to_words())
    }

    /// Takes the state in which it would have left these sample counts and words between two batches. If there is none, nothing
    /// changes.
    pub fn resume(&mut self, counts: &[u32], words: &[u32]) -> Result<()> {
        let uneven = || {
            let message = "the checkpoint's pixels have uneven samples, as they do after a sample has failed";
            Error::malformed(message, "remove it to start over")
        };
        let of_region = |region| {
            let mut own = self.regions.pixels(region).map(|pixel| counts[pixel]);
            own.next().filter(|&first| own.all(|it| it == first))
        };
        let of_regions: Vec<u32> =
            (0..self.regions.count()).map(of_region).collect::<Option<_>>().ok_or_else(uneven)?;
        let (mut resumed, noise) = (self.clone(), self.noise.unwrap_or_default());
        resumed.restart();
        if !words.is_empty() {
            resumed.adapt(Convergence::from_words(self.regions, noise, words).ok_or_else(uneven)?, of_regions);
        } else if self.noise.is_some() {
            resumed.adapt(Convergence::new(self.regions, noise), of_regions);
        } else {
            let least = of_regions.iter().copied().min().unwrap_or_default();
            let ahead = resumed.group.iter().take_while(|&&it| of_regions[it as usize] - least == 1).count();
            let band = resumed.band_starts.iter().position(|it| it.0 == ahead);
            let are_even = resumed.group[ahead..].iter().all(|&it| of_regions[it as usize] == least);
            (resumed.complete_samples, resumed.pass_samples, resumed.next_band) =
                (least, 1, band.filter(|_| are_even).ok_or_else(uneven)?);
        }
        *self = Self { finished_paths: counts.iter().copied().map(u64::from).sum(), ..resumed };
        Ok(())
    }

    /// Whether some pixels of the group have more samples than others.
    fn is_mid_pass(&self) -> bool {
        self.next_band != 0
    }

    /// The samples that every pixel of the group will have when this pass ends.
    fn begun_samples(&self) -> u32 {
        self.complete_samples + if self.is_mid_pass() { self.pass_samples } else { 0 }
    }

    /// The paths of the finished render. With adaptive sampling that is a guess, which exceeds the finished paths until the end.
    pub fn total_paths(&self, target: u32) -> u64 {
        let Some(Adaptation { convergence, counts, goal, is_due }) = &self.adaptation else {
            return self.group_pixels() * u64::from(target.max(self.begun_samples()));
        };
        let least = self.group.first().map(|&it| counts[it as usize]);
        let left = |region: usize| {
            let wanted = convergence.needed_samples(region).map_or(target, |it| it.max(*goal).min(target));
            let own = if Some(counts[region]) == least { self.begun_samples() } else { counts[region] };
            self.regions.pixel_count(region) * u64::from(wanted.saturating_sub(own))
        };
        let of_pass = (self.group_pixels() - self.band_starts[self.next_band].1)
            * u64::from(self.begun_samples() - self.complete_samples);
        let of_regions: u64 = (0..counts.len()).filter(|&region| !convergence.has_stopped(region)).map(left).sum();
        self.finished_paths + of_pass + of_regions + u64::from(*is_due)
    }

    /// With adaptive sampling, the share of the pixels that have not reached its noise.
    pub fn unconverged_share(&self) -> Option<f32> {
        let (it, [width, height]) = (self.adaptation.as_ref().filter(|_| self.noise.is_some())?, self.regions.size);
        let going = (0..it.counts.len()).filter(|&region| !it.convergence.has_stopped(region));
        Some(going.map(|region| self.regions.pixel_count(region)).sum::<u64>() as f32 / (width as f32 * height as f32))
    }

    /// The next batch on the way to `target` samples a pixel. It is the same until [`Self::finish`] is called.
    pub fn next_batch(&self, target: u32) -> Option<Batch> {
        let target = self
            .adaptation
            .as_ref()
            .map_or(target, |it| if it.is_due || self.group.is_empty() { 0 } else { it.goal.min(target) });
        let missing =
            target.max(self.begun_samples()).checked_sub(self.complete_samples).filter(|&missing| missing > 0)?;
        let (affordable, bands) = (self.batch_paths / self.group_pixels() as f64, self.band_starts.len() - 1);
        let samples = if self.is_mid_pass() {
            self.pass_samples
        } else {
            (affordable as u32).clamp(1, missing.min(self.max_pass_samples))
        };
        let band_count = ((affordable / f64::from(samples) * bands as f64) as usize).clamp(1, bands - self.next_band);
        let [start, end] = [0, band_count].map(|it| self.band_starts[self.next_band + it]);
        Some(Batch {
            places: start.0..end.0,
            next_band: (self.next_band + band_count) % bands,
            sample_count: self.complete_samples + samples,
            paths: (end.1 - start.1) * u64::from(samples),
        })
    }

    pub fn finish(&mut self, batch: &Batch, took: Duration) {
        let fitting = batch.paths as f64 * BATCH_SECONDS / took.as_secs_f64().max(1e-6);
        self.batch_paths = fitting.min(self.batch_paths.max(MAX_GROWTH * batch.paths as f64));
        self.finished_paths += batch.paths;
        (self.pass_samples, self.next_band) = (batch.sample_count - self.complete_samples, batch.next_band);
        if self.next_band == 0 {
            self.complete_samples = batch.sample_count;
        }
        if let Some(it) = self.adaptation.as_mut().filter(|it| it.goal == self.complete_samples) {
            self.group.iter().for_each(|&region| it.counts[region as usize] = it.goal);
            self.regroup();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs it to its end, and returns each pixel's samples. Only the pixels of the first column ever move.
    fn run(schedule: &mut Schedule, paths_a_second: f64) -> Vec<u32> {
        let (regions, width) = (schedule.regions, schedule.regions.size[0]);
        let mut counts = vec![0; (width * regions.size[1]) as usize];
        while schedule.finished_paths < schedule.total_paths(100) {
            let Some(batch) = schedule.next_batch(100) else {
                assert!(schedule.needs_judging());
                let mean =
                    |(pixel, &count): (u32, &u32)| Vec3::splat(if pixel % width == 0 { count as f32 } else { 1.0 });
                schedule.judge(&Vec::from_iter((0..).zip(&counts).map(mean)), None);
                continue;
            };
            for pixel in schedule.group()[batch.places.clone()].iter().flat_map(|&it| regions.pixels(it as usize)) {
                assert_eq!(std::mem::replace(&mut counts[pixel], batch.sample_count), schedule.complete_samples);
            }
            let seconds = batch.paths as f64 / paths_a_second;
            assert!(seconds < 2.0 * BATCH_SECONDS);
            schedule.finish(&batch, Duration::from_secs_f64(seconds));
        }
        assert_eq!(schedule.finished_paths, counts.iter().copied().map(u64::from).sum::<u64>());
        counts
    }

    #[test]
    fn batches_cover_every_sample_once_and_stay_short() {
        for (height, paths_a_second) in [(1, 1e3), (77, 1e4), (96, 1e5), (1000, 1e6), (1000, 1e9)] {
            assert!(run(&mut Schedule::new([10, height], 16), paths_a_second).iter().all(|&count| count == 100));
        }
    }

    #[test]
    fn noisy_regions_and_their_neighbours_go_on_at_any_pace() {
        for paths_a_second in [1e4, 1e9] {
            let mut schedule = Schedule::new([37, 77], 16);
            schedule.set_noise(Some(0.01));
            let counts = run(&mut schedule, paths_a_second);
            assert!(counts.chunks(37).all(|row| row[..16] == [100; 16] && row[16..] == [32; 21]));
            assert_eq!(schedule.unconverged_share(), Some(16.0 / 37.0));
        }
    }
}
