//! Gathers the surveys of a lesson, and makes a guide of them.

use crate::budget::scale_for;
use crate::cells::Builder;
use crate::evidence::{Sample, choose};
use crate::lights::Routes;
use crate::picture::Picture;
use crate::rows::Guide;
use crate::survey::{GROUP_PATHS, SEARCH_COST, Survey, SurveyedPath};
use ludus_accel::RayScene;
use ludus_shading::NONE;

/// How well the paths of a lesson have done.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Measure {
    /// That of one sample, relative to its pixel's brightness. The brightest paths are too rare to be compared with so few, so the
    /// worst two-hundredth of the groups are capped.
    pub variance: f32,
    /// The same, with only the worst thousandth capped.
    pub wild_variance: f32,
    /// That of one sample, in rays, without its searches for caustics and with them.
    pub cost: f32,
    pub whole_cost: f32,
}

/// What is kept of a survey.
#[derive(Debug)]
pub struct Findings {
    samples: Vec<Sample>,
    paths: Vec<SurveyedPath>,
    cost: f32,
    searches: u32,
    /// The whole survey, for one of each lesson.
    example: Option<Survey>,
}

#[derive(Debug)]
pub struct Learner {
    picture: Picture,
    routes: Routes,
    /// By material. No directions are guided under a coat.
    are_coated: Vec<bool>,
    /// Those of the current lesson alone, since each has followed another guide.
    findings: Vec<Findings>,
    /// Those of the first lesson, which followed no guide.
    unguided: Vec<Findings>,
}

impl Learner {
    /// The surveys give it a first picture, against whose brightness it measures noise.
    pub fn new(scene: &RayScene, size: [u32; 2], first_surveys: &[Survey]) -> Self {
        let mut picture = Picture::new(size);
        picture.add(first_surveys.iter().flat_map(|it| &it.paths));
        picture.forget_paths();
        let routes = Routes::new(&scene.light_tree, scene.packed.features.has_distant_leaves);
        let are_coated = scene.packed.materials().iter().map(|it| it.coat != NONE).collect();
        Self { picture, routes, are_coated, findings: Vec::new(), unguided: Vec::new() }
    }

    /// Keeps about `samples` of a survey's visits. Each survey needs its own `seed`, and the first of a lesson is its example.
    pub fn digest(&self, survey: &Survey, samples: f32, seed: u32, is_example: bool) -> Findings {
        Findings {
            samples: choose(survey, &self.picture, samples, seed),
            paths: survey.paths.clone(),
            cost: survey.cost,
            searches: survey.searches,
            example: is_example.then(|| survey.clone()),
        }
    }

    pub fn add(&mut self, findings: Vec<Findings>) {
        self.picture.add(findings.iter().flat_map(|it| &it.paths));
        self.findings.extend(findings);
    }

    /// Of the paths that followed no guide, and of those of the current lesson.
    pub fn measures(&self) -> [Measure; 2] {
        let unguided = if self.unguided.is_empty() { &self.findings } else { &self.unguided };
        [self.measure(unguided), self.measure(&self.findings)]
    }

    fn measure(&self, findings: &[Findings]) -> Measure {
        let variance_of = |group: &[SurveyedPath; GROUP_PATHS]| {
            let importance = group.iter().map(|it| self.picture.importance_of(it)).sum::<f32>() / GROUP_PATHS as f32;
            let mean = group.iter().map(|it| it.light).sum::<f32>() / GROUP_PATHS as f32;
            group.iter().map(|it| ((it.light - mean) * importance).powi(2)).sum::<f32>() / (GROUP_PATHS - 1) as f32
        };
        let findings = &findings[..findings.len().min(128)];
        let mut variances = Vec::from_iter(findings.iter().flat_map(|it| it.paths.as_chunks().0).map(variance_of));
        let groups = variances.len();
        let [variance, wild_variance] = [200, 1000].map(|part| {
            let cap = *variances.select_nth_unstable_by(groups - 1 - groups / part, f32::total_cmp).1;
            (variances.iter().map(|it| f64::from(it.min(cap))).sum::<f64>() / groups as f64) as f32
        });
        let mean =
            |of: fn(&Findings) -> f64| (findings.iter().map(of).sum::<f64>() / (groups * GROUP_PATHS) as f64) as f32;
        let cost = mean(|it| it.cost.into());
        Measure { variance, wild_variance, cost, whole_cost: cost + SEARCH_COST * mean(|it| it.searches.into()) }
    }

    /// For each material: zero if it is mostly matte, one if it is glossy, and two if it is nearly specular, coated or was not met.
    fn sharpness(&self, samples: &[&Sample]) -> Vec<f32> {
        let mut sums = vec![(0.0, 0.0); self.are_coated.len()];
        for Sample { visit, count } in samples.iter().take(1 << 16).filter(|it| it.visit.distance > 0.0) {
            let (sums, weight) = (&mut sums[visit.material as usize], count / visit.boost);
            *sums = (sums.0 + weight, sums.1 + if visit.density == 0.0 || visit.density > 2.0 { weight } else { 0.0 });
        }
        let rank = |(all, sharp): (f32, f32)| f32::from(u8::from(sharp >= 0.3 * all) + u8::from(sharp >= 0.8 * all));
        sums.into_iter()
            .zip(&self.are_coated)
            .map(|(sums, &is_coated)| if is_coated { 2.0 } else { rank(sums) })
            .collect()
    }

    /// Ends the lesson. A sample that follows the guide will have about this cost. `None` if no path has hit anything.
    pub fn conclude(&mut self, cost: f32) -> Option<Guide> {
        let findings = std::mem::take(&mut self.findings);
        let samples = Vec::from_iter(findings.iter().flat_map(|it| &it.samples));
        let example = findings.iter().find_map(|it| it.example.as_ref()).filter(|_| !samples.is_empty())?;
        let sharpness = self.sharpness(&samples);
        let tree = Builder { samples: &samples, routes: &self.routes, sharpness: &sharpness }.build();
        let scale = scale_for(cost, example, &tree, &sharpness, &self.picture);
        let guide = Guide::new(&tree, scale, &sharpness, &self.picture);
        if self.unguided.is_empty() {
            self.unguided =
                findings.into_iter().map(|it| Findings { samples: Vec::new(), example: None, ..it }).collect();
        }
        Some(guide)
    }
}
