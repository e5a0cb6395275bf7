//! Path guiding: which guide each sample of a render follows.
//!
//! The CPU learns for both tracers, so a GPU needs no kernel for that, and can render while the next guide is learned.

mod course;
mod teacher;

use crate::custom::check_twins;
use course::{Course, Stage, first_due};
use ludus_accel::RayScene;
use ludus_core::{Error, ErrorCode, Result};
use ludus_lanes::InstructionSet;
use ludus_scene::{Estimator, Integral, LightSampling, Rules};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex, PoisonError};
use teacher::Teacher;

pub use ludus_guide::Guide;

/// Whether the path tracers learn where a scene's light comes from, and spend their rays there. It changes the noise, and not the
/// image that they converge to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Guiding {
    /// Measures the scene's noise, and guides only where that is expected to save time.
    #[default]
    Auto,
    /// Learns before the first sample, and guides every one.
    On,
    /// Never learns.
    Off,
}

impl Guiding {
    /// As the command line and Python name them.
    #[doc(hidden)]
    pub const NAMES: [(&'static str, Self); 3] = [("auto", Self::Auto), ("on", Self::On), ("off", Self::Off)];
}

/// What keeps this estimator from being guided, if anything does. A page has no thread to learn on.
fn obstacle((_, light_sampling, rules): Estimator, instructions: Option<InstructionSet>) -> Option<&'static str> {
    let is_usual =
        Rules { has_alpha: false, skips_caustics: false, passes: Default::default(), ..rules } == Rules::default();
    let obstacles = [
        (light_sampling != LightSampling::Tree, "guiding needs the light tree for its light sampling"),
        (rules.luminaires, "guiding does not work with luminaires"),
        (rules.wavelength_nanometers.is_some(), "guiding does not work with a wavelength"),
        (!is_usual, "guiding does not work with the integral that a graph declares"),
        (cfg!(target_family = "wasm"), "guiding does not work in a browser"),
        (instructions.is_none(), "guiding learns with SIMD instructions, which this processor lacks"),
    ];
    obstacles.into_iter().find(|it| it.0).map(|it| it.1)
}

/// How a render's speed compares with that of learning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pace {
    /// Whether it runs on a graphics card, and not on the processor that learns.
    pub is_fast: bool,
    /// Whether its camera may move at any time.
    pub is_live: bool,
}

impl Pace {
    pub const CPU: Self = Self { is_fast: false, is_live: false };

    /// About how many of its paths take as long as one of the processor's.
    fn speed(self) -> u64 {
        if self.is_fast { 32 } else { 1 }
    }

    /// About how much longer a guided ray takes than another, with the guide's lookups and the lanes' disagreement.
    fn overhead(self) -> f32 {
        if self.is_fast { 1.6 } else { 1.3 }
    }

    /// Nothing is learned for fewer samples, so a first picture never waits.
    fn least_samples(self) -> u32 {
        if self.is_live { 32 } else { 1 }
    }
}

#[derive(Debug)]
enum Learning {
    Unbegun,
    Idle(Box<Course>),
    /// The mutex only makes this `Sync`.
    Running(Mutex<Receiver<(Box<Course>, Option<Stage>)>>),
}

/// Learns the guides of one render as its samples come to need them.
#[derive(Debug)]
pub struct Tutor {
    scene: Arc<RayScene>,
    integral: Integral,
    instructions: InstructionSet,
    guiding: Guiding,
    pace: Pace,
    stages: Vec<Stage>,
    /// The first sample whose stage is not known yet.
    due: Option<u32>,
    learning: Learning,
    is_promising: bool,
    is_dismissed: Arc<AtomicBool>,
    threads: Option<rayon::ThreadPool>,
}

/// The guide of some samples, if they have one, and the number of the first sample after them.
pub type Term = (Option<Arc<Guide>>, u32);

impl Tutor {
    /// `None` if no sample will be guided, which is an error if guiding is forced.
    pub fn new(scene: &Arc<RayScene>, integral: &Integral, guiding: Guiding, pace: Pace) -> Result<Option<Self>> {
        Self::with_instructions(scene, integral, guiding, pace, InstructionSet::available().first().copied())
    }

    /// Every instruction set learns the same guides.
    pub fn with_instructions(
        scene: &Arc<RayScene>,
        integral: &Integral,
        guiding: Guiding,
        pace: Pace,
        instructions: Option<InstructionSet>,
    ) -> Result<Option<Self>> {
        let refusal = obstacle(integral.estimator(), instructions)
            .map(|message| Error::new(ErrorCode::InvalidSettings, message, "set guiding to auto or off"))
            .or_else(|| check_twins(&scene.scene).err().map(|error| error.about("guiding learns on the CPU")));
        match (guiding, refusal) {
            (Guiding::On, Some(error)) => return Err(error),
            (Guiding::Off, _) | (_, Some(_)) => return Ok(None),
            _ => {}
        }
        Ok(instructions.map(|instructions| Self {
            scene: scene.clone(),
            integral: integral.clone(),
            instructions,
            guiding,
            pace,
            stages: Vec::new(),
            due: first_due(guiding, pace, integral.pixel_count()),
            learning: Learning::Unbegun,
            is_promising: false,
            is_dismissed: Arc::default(),
            threads: None,
        }))
    }

    /// Forgets what it has learned, which was for another view.
    pub fn restart(&mut self, integral: &Integral) {
        std::mem::take(&mut self.is_dismissed).store(true, Ordering::Relaxed);
        (self.due, self.is_promising) = (first_due(self.guiding, self.pace, integral.pixel_count()), false);
        (self.integral, self.stages, self.learning) = (integral.clone(), Vec::new(), Learning::Unbegun);
    }

    pub fn is_forced(&self) -> bool {
        self.guiding == Guiding::On
    }

    /// Whether it has a guide, or is likely to have one soon.
    pub fn expects_guide(&self) -> bool {
        self.stages.iter().any(|it| it.guide.is_some()) || self.is_promising
    }

    /// That of a sample, unless it has yet to be learned.
    pub fn term_of(&self, sample: u32) -> Option<Term> {
        let (end, place) = (self.due.unwrap_or(u32::MAX), self.stages.partition_point(|it| it.first_sample <= sample));
        let guide = self.stages[..place].last().and_then(|it| it.guide.clone());
        (sample < end).then(|| (guide, self.stages.get(place).map_or(end, |it| it.first_sample)))
    }

    /// Learns what a sample needs, and blocks until that is done.
    pub fn learn(&mut self, sample: u32) -> Term {
        loop {
            match self.term_of(sample) {
                Some(term) => return term,
                None => self.finish_lesson(),
            }
        }
    }

    /// Waits for the lesson that is running, or else takes the next.
    pub fn finish_lesson(&mut self) {
        match self.take_course() {
            Some(mut course) => {
                let stage = course.take_lesson();
                self.record(course, stage);
            }
            None => self.collect(true),
        }
    }

    /// Learns what the samples up to this one need on other threads, a lesson at a time. Call it again to go on.
    pub fn learn_ahead(&mut self, sample: u32) {
        self.collect(false);
        if self.term_of(sample).is_some() {
            return;
        }
        // A thread of a pool could be left waiting for a lesson that lies lower on its own stack, so it gets a second pool.
        if rayon::current_thread_index().is_some() && self.threads.is_none() {
            self.threads = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build().ok();
            if self.threads.is_none() {
                return self.finish_lesson();
            }
        }
        if let Some(mut course) = self.take_course() {
            let (sender, receiver) = channel();
            let work = move || {
                let stage = course.take_lesson();
                _ = sender.send((course, stage));
            };
            match &self.threads {
                Some(threads) => threads.spawn(work),
                None => rayon::spawn(work),
            }
            self.learning = Learning::Running(receiver.into());
        }
    }

    /// `None` while another thread has it.
    fn take_course(&mut self) -> Option<Box<Course>> {
        match std::mem::replace(&mut self.learning, Learning::Unbegun) {
            Learning::Idle(course) => Some(course),
            Learning::Unbegun => {
                let teacher =
                    Teacher::new(self.scene.clone(), &self.integral, self.instructions, self.is_dismissed.clone());
                Some(Course::new(teacher, self.guiding, self.pace, self.integral.pixel_count()).into())
            }
            running => {
                self.learning = running;
                None
            }
        }
    }

    fn collect(&mut self, waits: bool) {
        let Learning::Running(receiver) = &mut self.learning else { return };
        let receiver = receiver.get_mut().unwrap_or_else(PoisonError::into_inner);
        if let Some((course, stage)) = if waits { receiver.recv().ok() } else { receiver.try_recv().ok() } {
            self.record(course, stage);
        }
    }

    fn record(&mut self, course: Box<Course>, stage: Option<Stage>) {
        self.stages.extend(stage);
        (self.due, self.is_promising) = (course.due, course.is_promising());
        // A finished course gives its memory back.
        self.learning = if self.due.is_some() { Learning::Idle(course) } else { Learning::Unbegun };
    }
}

impl Drop for Tutor {
    fn drop(&mut self) {
        self.is_dismissed.store(true, Ordering::Relaxed);
    }
}
