//! Rendering one entry with several seeds, and measuring its error as its samples grow.

use crate::integral::Wanted;
use crate::reference::{Reference, mean, relative_mse};
use crate::report::{Figure, Findings, Point};
use crate::{Entry, Study};
use ludus::{Error, ErrorCode, Image, Render, Result, Settings};
use std::time::Instant;

/// How long a run must take before it tells a sample's time, and the most samples to try for that.
const CALIBRATION_SECONDS: f64 = 0.15;
const MAX_SAMPLES: u32 = 1 << 20;

pub struct Trial {
    name: String,
    pub wanted: Wanted,
    pub seconds_per_sample: f64,
    settings: Settings,
    render: Render,
}

/// Returns the seconds that the further samples took. Reading the picture is not among them.
fn advance_to(render: &mut Render, samples: u32) -> Result<f64> {
    let start = Instant::now();
    render.set_samples(samples);
    while !render.advance()?.is_done() {}
    Ok(start.elapsed().as_secs_f64())
}

fn first_size(render: &mut Render) -> Result<[u32; 2]> {
    advance_to(render, 1)?;
    render.image().map(|image| [image.width(), image.height()])
}

impl Trial {
    /// Compiles the entry, and times it.
    pub fn new(study: &Study, entry: &Entry) -> Result<Self> {
        let mut settings = entry.settings(&study.settings);
        study.lead_in.apply(&mut settings, study.scene)?;
        let (wanted, size) = (Wanted::of(&settings, study.scene)?, [settings.width, settings.height]);
        let mut render = study.renderer.start(study.scene, &settings)?;
        // The first samples also wait for the driver, and for the lead-in.
        let mut own_size = first_size(&mut render)?;
        if own_size != size {
            // A graph that draws a fraction of its view gets a larger view.
            let factor = (f64::from(size[0]) / f64::from(own_size[0])).round().max(1.0) as u32;
            [settings.width, settings.height] = size.map(|side| side.saturating_mul(factor));
            render.update(study.scene, &settings)?;
            own_size = first_size(&mut render)?;
        }
        if own_size != size {
            let message = format!("its picture is {} x {}, and not the study's size", own_size[0], own_size[1]);
            let help = "give that as --size, or let its target follow the view";
            return Err(Error::new(ErrorCode::InvalidSettings, message, help));
        }
        let (mut done, mut seconds) = (1, 0.0);
        while seconds < CALIBRATION_SECONDS && done < MAX_SAMPLES {
            (seconds, done) = (advance_to(&mut render, 2 * done)?, 2 * done);
        }
        Ok(Self {
            name: entry.name.clone(),
            wanted,
            seconds_per_sample: seconds / f64::from(done / 2),
            settings,
            render,
        })
    }

    /// Renders from the start, with the seed of one run.
    fn restart(&mut self, study: &Study, run: u32) -> Result<()> {
        self.settings.seed = study.settings.seed.wrapping_add(u64::from(run) + 1);
        self.render.update(study.scene, &self.settings)
    }

    pub fn measure(
        mut self,
        study: &Study,
        (place, reference): (usize, &Reference),
        counted: &[usize],
        seconds: f64,
    ) -> Result<Findings> {
        let (samples, in_time) =
            (study.settings.samples, (seconds / self.seconds_per_sample).round().clamp(1.0, MAX_SAMPLES.into()) as u32);
        let mut counts = Vec::from_iter(
            (0..32).map(|power| 1 << power).take_while(|&it| it < samples.max(in_time)).chain([samples, in_time]),
        );
        counts.sort_unstable();
        counts.dedup();
        let (mut errors, mut ratios, mut pictures) = (vec![Vec::new(); counts.len()], Vec::new(), Vec::<Image>::new());
        for run in 0..study.seeds {
            self.restart(study, run)?;
            for (&count, errors) in counts.iter().zip(&mut errors) {
                advance_to(&mut self.render, count)?;
                let image = self.render.image()?;
                errors.push(relative_mse(image.pixels(), &reference.pixels, counted));
                if Some(&count) == counts.last() {
                    let [own, wanted] = [image.pixels(), &reference.pixels].map(|it| mean(it, counted));
                    ratios.push(if own == wanted { 1.0 } else { own / wanted.max(1e-30) });
                }
                for wanted in [samples, in_time] {
                    pictures.extend((run == 0 && count == wanted).then(|| image.clone()));
                }
            }
        }
        let point = |(&samples, errors): (&u32, &Vec<f64>)| Point {
            samples,
            seconds: f64::from(samples) * self.seconds_per_sample,
            relative_mse: Figure::of(errors),
        };
        let curve = Vec::from_iter(counts.iter().zip(&errors).map(point));
        let at = |count: u32| curve[counts.partition_point(|&it| it < count)];
        pictures.rotate_left(usize::from(in_time < samples));
        let notes = self.render.notes().into_iter().map(|it| it.to_string().replace("--luminaires", "path:luminaires"));
        Ok(Findings {
            name: self.name,
            reference: place,
            is_declared_biased: self.settings.graph.as_ref().is_some_and(ludus::internal::declares_bias),
            seconds_per_sample: self.seconds_per_sample,
            equal_samples: at(samples),
            equal_time: at(in_time),
            mean_ratio: Figure::of(&ratios),
            notes: notes.collect(),
            pictures: pictures.iter().map(|it| it.pixels().to_vec()).collect(),
            curve,
        })
    }
}
