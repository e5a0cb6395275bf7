//! The steps of a study: prepare each entry, find the references, and measure.

use crate::entry::{Entry, about};
use crate::reference::{self, Reference};
use crate::report::Report;
use crate::study::Study;
use crate::trial::Trial;
use ludus::Result;

impl Study<'_> {
    /// Calls `tell` with the name of each step as it begins.
    pub fn run(&self, entries: &[Entry], tell: &dyn Fn(&str)) -> Result<Report> {
        // Every entry is prepared first, so that a bad one is refused before any long render.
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
