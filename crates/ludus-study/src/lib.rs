//! Which of several estimators is best on one scene, at equal samples and at equal time. `docs/study.md` has the method.
//!
//! Internal to Ludus: only the `ludus` crate is a stable library.

mod entry;
mod integral;
mod lead_in;
mod page;
mod plot;
mod reference;
mod report;
mod trial;

pub use entry::{Entry, LIGHT_SAMPLING_NAMES};
pub use lead_in::LeadIn;
pub use report::{Figure, Findings, Report};

use entry::about;
use ludus::{Renderer, Result, Scene, Settings};
use reference::Reference;
use std::path::PathBuf;
use trial::Trial;

pub struct Study<'a> {
    pub renderer: &'a Renderer,
    pub scene_name: String,
    pub scene: &'a Scene,
    /// With the samples at which all entries are compared, and the first seed.
    pub settings: Settings,
    pub seeds: u32,
    pub lead_in: LeadIn,
    /// For each seed, at equal time. Without it, that is the slowest entry's time for the samples.
    pub seconds: Option<f64>,
    pub reference_samples: u32,
    pub cache: PathBuf,
    /// The least corner of the pixels that count, and the one past the last.
    pub region: Option<[u32; 4]>,
    /// Whether pixels that show a light count.
    pub keeps_lights: bool,
}

impl Study<'_> {
    /// `tell` hears of each step as it begins.
    pub fn run(&self, entries: &[Entry], tell: &dyn Fn(&str)) -> Result<Report> {
        // Whatever can be refused is, before any long render.
        let mut trials = Vec::new();
        for entry in entries {
            tell(&format!("preparing {}", entry.name));
            trials.push(Trial::new(self, entry).map_err(|error| about(&entry.name, error))?);
        }
        let counted = reference::counted_pixels(self)?;
        let mut references: Vec<Reference> = Vec::new();
        let mut places = Vec::new();
        for trial in &trials {
            let known = references.iter().position(|it| it.wanted.digest == trial.wanted.digest);
            places.push(known.unwrap_or(references.len()));
            if known.is_none() {
                references.push(Reference::find_or_render(self, &trial.wanted, &counted, tell)?);
            }
        }
        let slowest = trials.iter().map(|it| it.seconds_per_sample).fold(0.0, f64::max);
        let seconds = self.seconds.unwrap_or(slowest * f64::from(self.settings.samples));
        let mut findings = Vec::new();
        for ((trial, entry), &place) in trials.into_iter().zip(entries).zip(&places) {
            tell(&format!("measuring {}", entry.name));
            findings.push(
                trial
                    .measure(self, (place, &references[place]), &counted, seconds)
                    .map_err(|error| about(&entry.name, error))?,
            );
        }
        Ok(Report::new(self, findings, references, &counted, seconds))
    }
}
