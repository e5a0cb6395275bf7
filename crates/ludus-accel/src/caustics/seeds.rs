//! Writes photons as the rows that `caustic_seeds.wgsl` reads.

use super::photons::Photon;
use crate::bvh::aabb::Aabb;
use crate::pack::Packed;
use ludus_shading::IS_LEAF;

/// A leaf has at most this many seeds. With fewer, it would miss some of the chains that reach it.
const LEAF_SEEDS: usize = 128;
/// A district has at most this many photons, and keeps this many seeds of each family.
const DISTRICT_PHOTONS: usize = 3072;
const DISTRICT_SEEDS: usize = 64;
/// That of the whole scene keeps this many.
const WHOLE_DISTRICT_SEEDS: usize = 8;

/// How far the third nearest of a family's other bends lies. One that is nearly alone gets a share of its way to the receiver.
fn reach_of(photon: &Photon, family: &[Photon]) -> f32 {
    let mut nearest = [f32::INFINITY; 4];
    for other in family {
        let mut squared = other.last_bend.distance_squared(photon.last_bend);
        nearest.iter_mut().for_each(|it| (*it, squared) = (it.min(squared), it.max(squared)));
    }
    let way = photon.landing.distance(photon.last_bend);
    if nearest[3].is_finite() { nearest[3].sqrt().min(way) } else { 0.02 * way }.min(photon.greatest_reach).max(1e-20)
}

/// Returns the row of a leaf that has them.
fn add_seeds(rows: &mut Vec<[u32; 4]>, sorted: &[Photon], last_word: u32) -> [u32; 4] {
    let first = rows.len();
    for family in families(sorted) {
        for photon in family {
            let [x, y, z] = photon.last_bend.to_array().map(f32::to_bits);
            rows.extend([[x, y, z, photon.family], [reach_of(photon, family).to_bits(), 0, 0, 0]]);
        }
    }
    [first as u32, IS_LEAF, sorted.len() as u32, last_word]
}

fn families(sorted: &[Photon]) -> impl Iterator<Item = &[Photon]> {
    sorted.chunk_by(|a, b| a.family == b.family)
}

/// About how much of the light there comes from families that none of these has. It is the share of those that are alone in theirs.
///
/// Good 1953, "The Population Frequencies of Species and the Estimation of Population Parameters".
fn unseen_share(sorted: &[Photon]) -> f32 {
    (families(sorted).filter(|it| it.len() == 1).count() as f32 / sorted.len() as f32).clamp(0.125, 0.875)
}

/// Keeps the searches for a family within the glass that its photons have left, which may be as small as a bulb.
fn limit_reaches(photons: &mut [Photon]) {
    photons.sort_by_key(|it| it.family);
    for family in photons.chunk_by_mut(|a, b| a.family == b.family).filter(|it| it.len() >= 4) {
        let width = Aabb::around(family.iter().map(|it| it.last_bend)).diagonal().max_element();
        family.iter_mut().for_each(|it| it.greatest_reach = 0.35 * width);
    }
}

/// Returns its row. It keeps at most `most` seeds of each family.
fn add_district(rows: &mut Vec<[u32; 4]>, photons: &mut [Photon], most: usize) -> u32 {
    photons.sort_by_key(|it| it.family);
    let seeds = families(photons).flat_map(|it| it.iter().step_by(it.len().div_ceil(most)));
    let district = add_seeds(rows, &Vec::from_iter(seeds.copied()), unseen_share(photons).to_bits());
    rows.push(district);
    rows.len() as u32 - 1
}

/// Returns the node's row. It is cut at the mean, since the median often lies in a wall, whose points rounding would then divide.
fn add_node(rows: &mut Vec<[u32; 4]>, photons: &mut [Photon], district: Option<u32>) -> u32 {
    let Aabb { min: least, max: most } = Aabb::around(photons.iter().map(|it| it.landing));
    let axis = (most - least).max_position();
    let threshold = (photons.iter().map(|it| f64::from(it.landing[axis])).sum::<f64>() / photons.len() as f64) as f32;
    let is_leaf = photons.len() <= LEAF_SEEDS || threshold <= least[axis];
    let district = district.or_else(|| {
        (is_leaf || photons.len() <= DISTRICT_PHOTONS).then(|| add_district(rows, photons, DISTRICT_SEEDS))
    });
    let place = rows.len();
    rows.push([0; 4]);
    rows[place] = if let Some(district) = district.filter(|_| is_leaf) {
        let strength = photons.iter().map(|it| it.strength).sum();
        let kept = photons.len().min(LEAF_SEEDS);
        photons[..kept].sort_by_key(|it| it.family);
        let corners = [least.extend(strength), most.extend(unseen_share(&photons[..kept]))];
        rows.extend(corners.map(|it| it.to_array().map(f32::to_bits)));
        add_seeds(rows, &photons[..kept], district)
    } else {
        let middle = itertools::partition(&mut *photons, |it| it.landing[axis] < threshold);
        let (below, above) = photons.split_at_mut(middle);
        [threshold.to_bits(), axis as u32, add_node(rows, below, district), add_node(rows, above, district)]
    };
    place as u32
}

pub fn pack_seeds(mut photons: Vec<Photon>, packed: &mut Packed) {
    if !photons.is_empty() {
        limit_reaches(&mut photons);
        packed.header.whole_district = add_district(&mut packed.rows, &mut photons, WHOLE_DISTRICT_SEEDS);
        packed.header.seed_root = add_node(&mut packed.rows, &mut photons, None);
        packed.features.has_caustics = true;
    }
}
