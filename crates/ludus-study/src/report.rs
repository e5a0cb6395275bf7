//! What a study found, and its warnings.

use crate::reference::Reference;
use crate::{LeadIn, Study};
use serde::Serialize;
use std::fmt;

/// Four times the samples should leave a quarter of the error. Past this share, it has stopped falling.
const STALLED: f64 = 0.6;

/// A mean over the seeds.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Figure {
    pub mean: f64,
    pub standard_error: f64,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Point {
    pub samples: u32,
    pub seconds: f64,
    pub relative_mse: Figure,
}

/// What was measured for one entry.
#[derive(Debug, Serialize)]
pub struct Findings {
    pub name: String,
    /// Its place among the references.
    pub reference: usize,
    pub is_declared_biased: bool,
    pub seconds_per_sample: f64,
    pub equal_samples: Point,
    pub equal_time: Point,
    /// Its mean radiance over the reference's, with the most samples.
    pub mean_ratio: Figure,
    pub curve: Vec<Point>,
    pub notes: Vec<String>,
    /// The first seed's pictures: at equal samples, and at equal time.
    #[serde(skip)]
    pub(crate) pictures: Vec<Vec<[f32; 3]>>,
}

#[derive(Debug, Serialize)]
pub struct ReferenceRecord {
    pub integral: String,
    pub relative_mse: f64,
    pub was_cached: bool,
    pub files: [String; 2],
    #[serde(skip)]
    pub(crate) pixels: Vec<[f32; 3]>,
}

#[derive(Debug, Serialize)]
pub struct Report {
    pub scene: String,
    pub device: String,
    pub size: [u32; 2],
    pub counted_pixels: usize,
    pub seeds: u32,
    pub lead_in: LeadIn,
    pub samples: u32,
    pub seconds: f64,
    pub reference_samples: u32,
    pub references: Vec<ReferenceRecord>,
    pub entries: Vec<Findings>,
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub(crate) counted: Vec<usize>,
}

impl Figure {
    pub fn of(values: &[f64]) -> Self {
        let (count, mean) = (values.len() as f64, values.iter().sum::<f64>() / values.len() as f64);
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        Self { mean, standard_error: (squares / (count * (count - 1.0).max(1.0))).sqrt() }
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{:.2e} ± {:.1}%", self.mean, 100.0 * self.standard_error / self.mean.max(1e-30)))
    }
}

impl Findings {
    fn brightness_warning(&self) -> Option<String> {
        let (Figure { mean: ratio, standard_error }, samples) = (self.mean_ratio, self.curve.last()?.samples);
        ((ratio - 1.0).abs() > 0.1 + 4.0 * standard_error)
            .then(|| format!("{} is {ratio:.2} times as bright as its reference, at {samples} samples", self.name))
    }

    fn warning(&self, noise: f64, has_lead_in: bool) -> Option<String> {
        let last = self.curve.last()?;
        let (error, name) = (last.relative_mse.mean, &self.name);
        let earlier = self.curve.iter().rfind(|it| it.samples <= last.samples / 4);
        if error > 0.0 && noise > 0.25 * error {
            let share = (100.0 * noise / error).min(100.0);
            return Some(format!(
                "the error of {name} stops falling at the reference's own noise, which is {share:.0}% of it; raise --reference-spp"
            ));
        }
        // Frames that share a history are not independent.
        let earlier =
            earlier.filter(|_| !has_lead_in).filter(|it| error > 1e-10 && error > STALLED * it.relative_mse.mean)?;
        let cause = if self.is_declared_biased {
            "it declares that it is biased"
        } else {
            "it is biased, or has rare bright samples; for a graph, `ludus check` tells which"
        };
        Some(format!(
            "the error of {name} stops falling between {} and {} samples: {cause}",
            earlier.samples, last.samples
        ))
    }
}

impl Report {
    pub(crate) fn new(
        study: &Study,
        entries: Vec<Findings>,
        references: Vec<Reference>,
        counted: &[usize],
        seconds: f64,
    ) -> Self {
        let (adapter, mut warnings) = (study.renderer.adapter(), Vec::new());
        if references.len() > 1 {
            let of = |(place, reference): (usize, &Reference)| {
                let names =
                    Vec::from_iter(entries.iter().filter(|it| it.reference == place).map(|it| it.name.as_str()));
                format!("{} ({})", reference.wanted.description, names.join(", "))
            };
            let all = Vec::from_iter(references.iter().enumerate().map(of)).join("; ");
            warnings
                .push(format!("the entries estimate different integrals, and each is measured against its own: {all}"));
        }
        warnings.extend(
            entries.iter().filter_map(|it| it.warning(references[it.reference].noise, study.lead_in.frames > 0)),
        );
        warnings.extend(entries.iter().filter_map(Findings::brightness_warning));
        if adapter.as_ref().is_some_and(|it| !it.is_hardware) {
            warnings.push("the adapter runs in software, so its times say nothing about a GPU".into());
        }
        let record = |it: Reference| ReferenceRecord {
            integral: it.wanted.description,
            relative_mse: it.noise,
            was_cached: it.was_cached,
            files: it.files.map(|file| file.display().to_string()),
            pixels: it.pixels,
        };
        Self {
            scene: study.scene_name.clone(),
            device: adapter.map_or("cpu".into(), |it| format!("{} ({})", it.name, it.backend)),
            size: [study.settings.width, study.settings.height],
            counted_pixels: counted.len(),
            seeds: study.seeds,
            lead_in: study.lead_in.clone(),
            samples: study.settings.samples,
            seconds,
            reference_samples: study.reference_samples,
            references: references.into_iter().map(record).collect(),
            entries,
            warnings,
            counted: counted.into(),
        }
    }

    /// The entry with the least error, unless another lies within two standard errors of it.
    pub fn winner(&self, point: fn(&Findings) -> Point) -> Option<&Findings> {
        let error = |it: &Findings| point(it).relative_mse;
        let best = self.entries.iter().min_by(|a, b| error(a).mean.total_cmp(&error(b).mean))?;
        let is_behind = |it: &&Findings| {
            error(it).mean - error(best).mean > 2.0 * error(it).standard_error.hypot(error(best).standard_error)
        };
        (self.entries.iter().filter(is_behind).count() + 1 == self.entries.len()).then_some(best)
    }

    /// One sentence for equal samples, and one for equal time.
    pub fn verdicts(&self) -> [String; 2] {
        let against = if self.references.len() > 1 { ", against its own reference" } else { "" };
        let [by_samples, by_time] = [|it: &Findings| it.equal_samples, |it: &Findings| it.equal_time].map(|point| {
            self.winner(point)
                .map_or("no entry is clearly the best".into(), |it| format!("{} has the least error{against}", it.name))
        });
        let (frames, camera) = (self.lead_in.frames, if self.lead_in.moves() { "moving" } else { "still" });
        let after =
            if frames > 0 { format!(", after a warm-up of {frames} with the camera {camera}") } else { String::new() };
        let samples = if self.samples == 1 { "one sample".into() } else { format!("{} samples", self.samples) };
        [format!("At {samples}{after}, {by_samples}."), format!("In {:.3} s, {by_time}.", self.seconds)]
    }
}
