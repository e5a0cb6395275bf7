//! Scales all gains so that a guided sample traces a chosen number of rays.

use crate::cells::{Node, Place};
use crate::picture::Picture;
use crate::survey::{SHADING_COST, SHADOW_COST, Survey};
use glam::Vec3;
use ludus_shading::{LEAST_CHANCE, MAX_BRANCHES, MAX_FIRST_BRANCHES, NONE};

/// A visit, with what another guide would make of it.
struct Replayed {
    parent: u32,
    /// How many such visits the survey's own splits and roulettes made for each path, on average.
    copies: f32,
    /// The rays that the guide would ask for with a scale of one, if the path had met no split and no roulette.
    wishes: Vec3,
    has_shadow_ray: bool,
    /// One over its chance, if a ray went on.
    rays: f32,
}

fn replay(survey: &Survey, tree: &Node, sharpness: &[f32], picture: &Picture) -> Vec<Replayed> {
    let key =
        |parent: u32, path: u32| if parent == NONE { survey.visits.len() + path as usize } else { parent as usize };
    let mut branches = vec![0u8; survey.visits.len() + survey.paths.len()];
    survey.visits.iter().for_each(|it| branches[key(it.parent, it.path)] += 1);
    let mut all: Vec<Replayed> = Vec::with_capacity(survey.visits.len());
    for visit in &survey.visits {
        let before = all.get(visit.parent as usize).zip(survey.visits.get(visit.parent as usize));
        let copies = before.map_or(1.0, |it| it.0.copies * it.1.survival.max(1e-3))
            * f32::from(branches[key(visit.parent, visit.path)]);
        let gains = tree
            .cell_at(&Place::of(visit, sharpness))
            .map_or(Vec3::ONE, |it| it.gains[usize::from(visit.parent != NONE)]);
        let importance = picture.importance_of(&survey.paths[visit.path as usize]);
        let wishes = gains * Vec3::new(visit.weight, visit.weight, visit.unshadowed) * (copies * importance);
        let rays = if visit.distance > 0.0 { visit.survival.max(1e-3).recip() } else { 0.0 };
        all.push(Replayed { parent: visit.parent, copies, wishes, has_shadow_ray: visit.unshadowed > 0.0, rays });
    }
    all
}

/// The expected cost of the visits under `take_advice` in `effort.wgsl`.
fn cost_with(visits: &[Replayed], scale: f32) -> f32 {
    // For each visit: how many rays would leave it, and each one's allowance.
    let (mut leaving, mut cost) = (Vec::<(f32, u32)>::with_capacity(visits.len()), 0.0);
    for visit in visits {
        let (arriving, allowance) = leaving.get(visit.parent as usize).copied().unwrap_or((1.0, MAX_BRANCHES));
        let (wishes, most) =
            (visit.wishes * (scale / arriving), if visit.parent == NONE { MAX_FIRST_BRANCHES } else { allowance });
        let branches = (wishes.x as u32).clamp(1, most) as f32;
        let [survival, shadow_rays] = [wishes.y, wishes.z].map(|it| (it / branches).clamp(LEAST_CHANCE, 1.0));
        let shadow_rays = if visit.has_shadow_ray { shadow_rays } else { 0.0 };
        cost += arriving * branches / visit.copies
            * (SHADING_COST + SHADOW_COST * shadow_rays + (1.0 - SHADING_COST) * survival * visit.rays);
        leaving.push((arriving * branches * survival, allowance / branches as u32));
    }
    cost
}

/// The scale with which a path of the survey would have this cost.
pub fn scale_for(cost: f32, survey: &Survey, tree: &Node, sharpness: &[f32], picture: &Picture) -> f32 {
    let (visits, wanted) =
        (replay(survey, tree, sharpness, picture), (cost - (1.0 - SHADING_COST)) * survey.paths.len() as f32);
    let halve = |(low, high): (f32, f32), _| {
        let middle = (low * high).sqrt();
        if cost_with(&visits, middle) < wanted { (middle, high) } else { (low, middle) }
    };
    (0..8).fold((1.0 / 64.0, 64.0), halve).1
}
