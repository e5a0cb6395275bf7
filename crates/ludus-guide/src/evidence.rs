//! A bounded choice of visits, which favours those that have brought light, and from which any sum over all can be estimated.
//!
//! Duffield, Lund and Thorup 2007, "Priority Sampling for Estimation of Arbitrary Subset Sums", with a threshold that is set
//! from the expected number.

use crate::picture::Picture;
use crate::survey::{Survey, Visit};
use ludus_math::random::{mix_bits, unit_float};
use ludus_shading::NONE;

/// A visit whose weight and light are relative to its pixel's brightness.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub visit: Visit,
    /// How many visits it stands for.
    pub count: f32,
}

impl Sample {
    pub fn is_first(&self) -> bool {
        self.visit.parent == NONE
    }
}

fn size_of_visit(visit: &Visit, importance: f32) -> f32 {
    1.0 + (4.0 * importance * (visit.scattered + 0.25 * (visit.connected + visit.caustic))).min(1e6)
}

/// Chooses about `wanted` of a survey's visits.
pub fn choose(survey: &Survey, picture: &Picture, wanted: f32, seed: u32) -> Vec<Sample> {
    let importances = Vec::from_iter(survey.paths.iter().map(|it| picture.importance_of(it)));
    let sizes = Vec::from_iter(survey.visits.iter().map(|it| size_of_visit(it, importances[it.path as usize])));
    let threshold = (0..4).fold(sizes.len() as f32 / wanted, |threshold: f32, _| {
        (sizes.iter().step_by(3).map(|it| it.min(threshold)).sum::<f32>() * 3.0 / wanted).max(1.0)
    });
    let sample = |(index, visit): (u32, &Visit)| {
        let importance = importances[visit.path as usize];
        let chance = (sizes[index as usize] / threshold).min(1.0);
        (unit_float(mix_bits(mix_bits(seed).wrapping_add(index))) < chance && visit.weight > 0.0).then(|| {
            let [weight, unshadowed, connected, caustic, scattered] =
                [visit.weight, visit.unshadowed, visit.connected, visit.caustic, visit.scattered]
                    .map(|it| (it * importance).min(1e9));
            Sample {
                visit: Visit { weight, unshadowed, connected, caustic, scattered, ..*visit },
                count: chance.recip(),
            }
        })
    };
    let mut chosen = Vec::with_capacity((1.25 * wanted) as usize);
    chosen.extend((0..).zip(&survey.visits).filter_map(sample));
    chosen
}
