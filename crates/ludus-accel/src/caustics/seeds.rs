//! Writes photons as the rows that `caustic_seeds.wgsl` reads.

use super::photons::Photon;
use crate::pack::Packed;
use glam::Vec3;
use ludus_shading::{IS_LEAF, MAX_BENDS};

/// A leaf has at most this many seeds. With fewer, it would miss some of the chains that reach it.
const LEAF_SEEDS: usize = 128;
/// A district has at most this many photons, and keeps this many seeds of each family.
const DISTRICT_PHOTONS: usize = 3072;
const DISTRICT_SEEDS: usize = 64;
/// It also keeps one seed for each of this many families that have landed only elsewhere.
const FOREIGN_FAMILIES: usize = 256;

/// How far the third nearest of a family's other bends lies. One that is nearly alone gets a share of its way to the receiver.
fn reach_of(photon: &Photon, family: &[Photon]) -> f32 {
    let mut nearest = [f32::INFINITY; 4];
    for other in family {
        let mut squared = other.last_bend.distance_squared(photon.last_bend);
        nearest.iter_mut().for_each(|it| (*it, squared) = (it.min(squared), it.max(squared)));
    }
    let way = photon.landing.distance(photon.last_bend);
    if nearest[3].is_finite() { nearest[3].sqrt().min(way) } else { 0.02 * way }.max(1e-20)
}

/// Returns the row of a leaf that has them.
fn add_seeds(rows: &mut Vec<[u32; 4]>, sorted: &[Photon], district: u32) -> [u32; 4] {
    let first = rows.len();
    for family in families(sorted) {
        for photon in family {
            let [x, y, z] = photon.last_bend.to_array().map(f32::to_bits);
            rows.extend([[x, y, z, photon.family], [reach_of(photon, family).to_bits(), 0, 0, 0]]);
        }
    }
    [first as u32, IS_LEAF, sorted.len() as u32, district]
}

fn families(sorted: &[Photon]) -> impl Iterator<Item = &[Photon]> {
    sorted.chunk_by(|a, b| a.family == b.family)
}

/// Returns its row. `examples` has a photon of each of the scene's commonest families.
fn add_district(rows: &mut Vec<[u32; 4]>, photons: &mut [Photon], examples: &[Photon]) -> u32 {
    photons.sort_by_key(|it| it.family);
    let foreign =
        examples.iter().filter(|example| photons.binary_search_by_key(&example.family, |it| it.family).is_err());
    let own = families(photons).flat_map(|it| it.iter().step_by(it.len().div_ceil(DISTRICT_SEEDS)));
    let mut seeds = Vec::from_iter(own.chain(foreign).copied());
    seeds.sort_by_key(|it| it.family);
    let district = add_seeds(rows, &seeds, 0);
    rows.push(district);
    rows.len() as u32 - 1
}

/// Returns the node's row. It is cut at the mean, since the median often lies in a wall, whose points rounding would then divide.
fn add_node(rows: &mut Vec<[u32; 4]>, photons: &mut [Photon], examples: &[Photon], district: Option<u32>) -> u32 {
    let (least, most) =
        photons.iter().fold((Vec3::MAX, Vec3::MIN), |(least, most), it| (least.min(it.landing), most.max(it.landing)));
    let axis = (most - least).max_position();
    let threshold = (photons.iter().map(|it| f64::from(it.landing[axis])).sum::<f64>() / photons.len() as f64) as f32;
    let is_leaf = photons.len() <= LEAF_SEEDS || threshold <= least[axis];
    let district = district
        .or_else(|| (is_leaf || photons.len() <= DISTRICT_PHOTONS).then(|| add_district(rows, photons, examples)));
    let place = rows.len();
    rows.push([0; 4]);
    rows[place] = if let Some(district) = district.filter(|_| is_leaf) {
        let strength = photons.iter().map(|it| it.strength).sum();
        rows.extend([least.extend(strength), most.extend(0.0)].map(|it| it.to_array().map(f32::to_bits)));
        let kept = photons.len().min(LEAF_SEEDS);
        photons[..kept].sort_by_key(|it| it.family);
        add_seeds(rows, &photons[..kept], district)
    } else {
        let mut middle = 0;
        for index in 0..photons.len() {
            photons.swap(middle, index);
            middle += usize::from(photons[middle].landing[axis] < threshold);
        }
        let (below, above) = photons.split_at_mut(middle);
        [
            threshold.to_bits(),
            axis as u32,
            add_node(rows, below, examples, district),
            add_node(rows, above, examples, district),
        ]
    };
    place as u32
}

pub fn pack_seeds(mut photons: Vec<Photon>, source_count: usize, packed: &mut Packed) {
    if photons.is_empty() {
        return;
    }
    photons.sort_by_key(|it| it.family);
    // The CPU is slow to load the last few words, so some more follow.
    let mut are_sought = vec![0u32; source_count + 8];
    photons.iter().for_each(|it| are_sought[(it.family >> (MAX_BENDS + 1)) as usize] = 1);
    let mut commonest = Vec::from_iter(families(&photons));
    commonest.sort_by_key(|it| std::cmp::Reverse(it.len()));
    let examples = Vec::from_iter(commonest.iter().take(FOREIGN_FAMILIES).map(|it| it[0]));
    packed.header.seed_root = add_node(&mut packed.rows, &mut photons, &examples, None);
    (packed.header.sought_sources, packed.features.has_caustics) = (packed.array(&are_sought), true);
}
