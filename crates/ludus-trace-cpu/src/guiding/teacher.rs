//! Traces the paths that a guide learns from. They have random numbers of their own, so the guide is independent of the picture's noise.

use crate::wavefront::{Plan, Queue, Wavefront, sample_names};
use ludus_accel::RayScene;
use ludus_accel::traversal::stream::tree_for_streams;
use ludus_guide::{GROUP_PATHS, Guide, Learner, Measure, Survey};
use ludus_lanes::InstructionSet;
use ludus_scene::Integral;
use rayon::prelude::*;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

const SURVEY_PATHS: u32 = 1024;

#[derive(Debug)]
pub struct Teacher {
    scene: Arc<RayScene>,
    integral: Integral,
    plan: Plan,
    /// The working memory of the threads that are not using theirs.
    idle: Mutex<Vec<(Queue, Survey)>>,
    surveys_made: u32,
    learner: Option<Learner>,
    /// Once this is set, nobody wants the result, and a lesson ends early.
    is_dismissed: Arc<AtomicBool>,
}

impl Teacher {
    pub fn new(
        scene: Arc<RayScene>,
        integral: &Integral,
        instructions: InstructionSet,
        is_dismissed: Arc<AtomicBool>,
    ) -> Self {
        let integral = Integral { seed: !integral.seed, first_sample: 0, ..integral.clone() };
        let plan = Plan::new(&scene, &integral, instructions);
        Self { scene, integral, plan, idle: Mutex::default(), surveys_made: 0, learner: None, is_dismissed }
    }

    /// Traces the survey of this number, and shows it to `read`.
    fn survey<T>(&self, number: u32, guide: Option<&Arc<Guide>>, read: impl FnOnce(&Survey) -> T) -> T {
        let (integral, groups) = (&self.integral, SURVEY_PATHS / GROUP_PATHS as u32);
        let samples = |group: u32| group * GROUP_PATHS as u32..(group + 1) * GROUP_PATHS as u32;
        let names = (number * groups..(number + 1) * groups)
            .flat_map(|it| sample_names(integral, pixel_of(integral, it), samples(it)));
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = idle().pop();
        let (mut queue, mut survey) = kept.unwrap_or_else(|| (Queue::new(integral, &self.plan), Survey::default()));
        queue.set_guide(guide);
        Wavefront { scene: &self.scene, plan: &self.plan, queue: &mut queue }
            .survey(&Vec::from_iter(names), &mut survey);
        let result = read(&survey);
        idle().push((queue, survey));
        result
    }

    /// Traces so many paths, of whose visits the learner keeps about `samples`. Returns its [`Learner::measures`].
    pub fn teach(&mut self, guide: Option<&Arc<Guide>>, paths: u32, samples: u32) -> [Measure; 2] {
        // Its threads must not wait for each other to build this.
        tree_for_streams(&self.scene, self.integral.traversal);
        let (first, count) = (self.surveys_made, paths / SURVEY_PATHS);
        let (numbers, samples) =
            ((first..first + count).into_par_iter().with_max_len(1), samples as f32 / count as f32);
        let (learner, findings) = match self.learner.take() {
            Some(learner) => {
                let wanted = numbers.filter(|&it| it == first || !self.is_dismissed.load(Ordering::Relaxed));
                let findings = wanted
                    .map(|it| self.survey(it, guide, |survey| learner.digest(survey, samples, it, it == first)))
                    .collect();
                (learner, findings)
            }
            None => {
                let surveys: Vec<_> = numbers.map(|it| self.survey(it, guide, Survey::clone)).collect();
                let learner = Learner::new(&self.scene, [self.integral.width, self.integral.height], &surveys);
                let findings = surveys
                    .par_iter()
                    .enumerate()
                    .map(|(it, survey)| learner.digest(survey, samples, it as u32, it == 0))
                    .collect();
                (learner, findings)
            }
        };
        self.surveys_made += count;
        let learner = self.learner.insert(learner);
        learner.add(findings);
        learner.measures()
    }

    /// See [`Learner::conclude`].
    pub fn conclude(&mut self, cost: f32) -> Option<Arc<Guide>> {
        self.learner.as_mut()?.conclude(cost).map(Arc::new)
    }
}

/// Any run of groups covers the picture evenly.
///
/// Roberts 2018, "The Unreasonable Effectiveness of Quasirandom Sequences".
fn pixel_of(integral: &Integral, group: u32) -> u32 {
    let along = |step: u32, side: u32| ((u64::from(group.wrapping_mul(step)) * u64::from(side)) >> 32) as u32;
    along(0x91e1_0da5, integral.height) * integral.width + along(0xc13f_a9a9, integral.width)
}
