//! When a render learns, and whether its samples follow what it has learned.
//!
//! The lessons are the same for every render of a view, and each is due at a fixed sample number, which is a power of two. So
//! a sample's guide depends neither on how many samples are asked for nor on the machine's speed, and a render of a power of
//! two never pays for a lesson that it does not use. The noise that the lessons measure decides how soon the next is due.

use super::teacher::Teacher;
use super::{Guiding, Pace};
use ludus_guide::{Guide, Measure};
use std::sync::Arc;

#[derive(Clone, Copy, Debug)]
struct Lesson {
    paths: u32,
    /// How many of their visits the guide is fitted to.
    samples: u32,
}

/// The first only measures the noise, and its paths count towards the second. From the third on, each follows the last guide.
const LESSONS: [Lesson; 5] = [
    Lesson { paths: 8 << 10, samples: 12_000 },
    Lesson { paths: 24 << 10, samples: 36_000 },
    Lesson { paths: 96 << 10, samples: 100_000 },
    Lesson { paths: 384 << 10, samples: 300_000 },
    Lesson { paths: 1536 << 10, samples: 600_000 },
];
/// A view is hard if one sample's relative variance is above this. Guiding then nearly always gains much, so it starts early.
const HARD_VARIANCE: f32 = 2.2;
/// A guided sample traces about this many times the rays of another. With fewer, roulette undoes too much of the stratification.
const COST: f32 = 1.1;

/// From a sample number on, samples follow a guide, or none.
#[derive(Clone, Debug)]
pub struct Stage {
    pub first_sample: u32,
    pub guide: Option<Arc<Guide>>,
}

#[derive(Debug)]
pub struct Course {
    teacher: Teacher,
    guiding: Guiding,
    pace: Pace,
    pixels: u64,
    /// How many lessons are done, and the sample at which the next is due.
    done: usize,
    pub due: Option<u32>,
    latest: Option<Arc<Guide>>,
    unguided: Measure,
}

/// The first power of two at which a picture has taken as long as the processor takes for so many paths.
fn sample_with(paths: u64, pixels: u64, pace: Pace) -> Option<u32> {
    u32::try_from((paths * pace.speed()).div_ceil(pixels).max(pace.least_samples().into()).next_power_of_two()).ok()
}

pub fn first_due(guiding: Guiding, pace: Pace, pixels: u64) -> Option<u32> {
    match guiding {
        Guiding::On => Some(0),
        _ => sample_with(8 * u64::from(LESSONS[0].paths), pixels, pace),
    }
}

impl Course {
    pub fn new(teacher: Teacher, guiding: Guiding, pace: Pace, pixels: u64) -> Self {
        let due = first_due(guiding, pace, pixels);
        Self { teacher, guiding, pace, pixels, done: 0, due, latest: None, unguided: Measure::default() }
    }

    /// Whether a guide will probably be used soon.
    pub fn is_promising(&self) -> bool {
        self.due.is_some() && (self.guiding == Guiding::On || self.is_hard())
    }

    /// Where searches for caustics take most of the time, the noise is theirs, and no guide lowers it.
    fn is_hard(&self) -> bool {
        let Measure { wild_variance, cost, whole_cost, .. } = self.unguided;
        wild_variance > HARD_VARIANCE && whole_cost < 4.0 * cost
    }

    /// Takes the lesson that is due next, and returns the stage that it begins. The one after it may be due at the same sample.
    pub fn take_lesson(&mut self) -> Option<Stage> {
        let (now, Lesson { paths, samples }, is_forced) =
            (self.due?, *LESSONS.get(self.done)?, self.guiding == Guiding::On);
        let [unguided, measure] = self.teacher.teach(self.latest.as_ref(), paths, samples);
        (self.unguided, self.done) = (unguided, self.done + 1);
        // This is the gain of the last guide, and the new one is better. In a hard view, much of the gain is from rare paths, which
        // the measure leaves out.
        let gain =
            unguided.variance * unguided.whole_cost / (measure.variance * measure.whole_cost) / self.pace.overhead();
        let gain = gain * if self.is_hard() { 1.5 } else { 1.0 };
        let pays = is_forced || (self.done > 2 && gain > 1.0);
        let goes_on = pays || self.done <= 2 || (self.done == 3 && gain > 0.85);
        if self.done > 1 && goes_on {
            self.latest = self.teacher.conclude(COST * unguided.cost);
        }
        // How many of the picture's paths there must be for each of the next lesson's. The second is taken with the third.
        let patience = match self.done {
            ..=3 if is_forced => 0,
            1 if self.is_hard() => 0,
            2 => 0,
            3 if self.is_hard() && pays => 1,
            4 if self.is_hard() => 8,
            _ => 64,
        };
        self.due = LESSONS.get(self.done.max(2)).filter(|_| goes_on).and_then(|next| match patience {
            0 => Some(now),
            _ => sample_with(patience * u64::from(next.paths), self.pixels, self.pace).map(|it| it.max(now)),
        });
        Some(Stage { first_sample: now, guide: self.latest.clone().filter(|_| pays) })
    }
}
