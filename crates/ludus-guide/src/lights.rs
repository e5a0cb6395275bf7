//! Which of a cell's lights are worth choosing. `guide_lights.wgsl` has the format.
//!
//! A child's best factor is the root of the second moment of the light that its samples bring.

use crate::evidence::Sample;
use ludus_accel::lights::light_tree::LightTree;

/// The choices that lead to each leaf of a light tree, two bits for each below a leading one. The first are the lowest.
#[derive(Debug)]
pub struct Routes(Vec<u32>);

/// No cell has the samples to learn about deeper nodes.
const MAX_LEVELS: usize = 6;
/// A node with fewer samples that have brought light gets no entry.
const LEAST_LIT_TRIALS: usize = 16;
/// For the product of the factors on the way to a light. One that no sample has seen may still shine on a small part of the cell.
const LEAST_FACTOR: f32 = 1.0 / 12.0;

impl Routes {
    pub fn new(tree: &LightTree, has_distant_leaves: bool) -> Self {
        let route = |(leaf, &place): (u32, &u32)| {
            let distant = has_distant_leaves.then(|| (leaf + 3).saturating_sub(tree.distant_count).min(3));
            let lanes = Vec::from_iter(tree.lanes_above(place).chain(distant));
            lanes[lanes.len().saturating_sub(MAX_LEVELS)..].iter().fold(1, |route, lane| route << 2 | lane)
        };
        Self((0..).zip(&tree.places).map(route).collect())
    }
}

/// What a cell knows about a node.
#[derive(Clone, Debug)]
pub struct Entry {
    pub factors: [u8; 4],
    pub children: [Option<Box<Entry>>; 4],
}

#[derive(Clone, Copy)]
struct Trial {
    route: u32,
    count: f32,
    /// The squared light that it would have brought without a guide, times its count.
    moment: f32,
}

/// `None` if the tree chooses well enough by itself.
pub fn learn<'a>(samples: impl Iterator<Item = &'a Sample>, routes: &Routes) -> Option<Entry> {
    let trial = |&Sample { visit: it, count }: &Sample| {
        let route = *routes.0.get(it.leaf as usize).filter(|&&route| route > 1 && it.shadow_chance > 0.0)?;
        Some(Trial { route, count, moment: count * (it.connected * it.leaf_boost).powi(2) * it.shadow_chance })
    };
    entry_of(samples.filter_map(trial).collect(), LEAST_FACTOR)
}

fn entry_of(trials: Vec<Trial>, least: f32) -> Option<Entry> {
    if trials.iter().filter(|it| it.moment > 0.0).count() < LEAST_LIT_TRIALS {
        return None;
    }
    let mut parts: [Vec<Trial>; 4] = Default::default();
    for trial in trials.iter().filter(|it| it.route > 1) {
        parts[trial.route as usize & 3].push(Trial { route: trial.route >> 2, ..*trial });
    }
    let sums = |part: &Vec<Trial>| part.iter().fold((0.0, 0.0), |sums, it| (sums.0 + it.count, sums.1 + it.moment));
    let (count, moment) = sums(&trials);
    let roots = parts.each_ref().map(|part| {
        let ((own_count, own_moment), trust) = (sums(part), part.len() as f32 / (part.len() as f32 + 2.0));
        (1.0 + trust * (own_moment / own_count.max(1e-9) * count / moment - 1.0)).sqrt()
    });
    let most = roots.into_iter().fold(0.0, f32::max);
    let pays = parts.iter().zip(roots).any(|(part, root)| !part.is_empty() && root < 0.7 * most);
    let factors = roots.map(|it| if pays { (it / most).max(least) } else { 1.0 });
    let children =
        [0, 1, 2, 3].map(|lane| entry_of(std::mem::take(&mut parts[lane]), least / factors[lane]).map(Box::new));
    (pays || children.iter().any(Option::is_some))
        .then_some(Entry { factors: factors.map(|it| (255.0 * it) as u8), children })
}
