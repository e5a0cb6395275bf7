//! Sorts a wavefront's paths so that those which run the same code, and read the same records, share their lanes.

use crate::wavefront::WAVEFRONT_PATHS;
use ludus_accel::RayScene;
use ludus_shading::{Features, NONE, Shading};

const RANKS: usize = 256;
/// Neighbouring slots often have one material. So the list is counted in this many parts at once, each with counters of
/// its own, and no count has to wait for the one before it.
const PARTS: usize = 4;

#[derive(Debug)]
pub struct ShadingOrder {
    /// For each material, its place in the order, from one on. A miss has zero.
    ranks: Vec<u8>,
    /// For each [`Shading`], the rank after its last.
    ends: [usize; 3],
}

impl ShadingOrder {
    pub fn new(scene: &RayScene, features: &Features) -> Self {
        let materials = scene.packed.materials();
        let mut order = Vec::from_iter(materials.iter().zip(scene.scene.materials.values()).enumerate());
        order.sort_by_cached_key(|(_, (it, authored))| {
            let parts = (it.coat == NONE, it.kind, it.layers == NONE, it.tangents == NONE);
            (Shading::of(features, Some(it)), parts, authored.maps().count())
        });
        // If there are many materials, neighbours share a rank.
        let rank_at = |place: usize| 1 + place * (RANKS - 1) / order.len().max(RANKS - 1);
        let mut ranks = vec![0; materials.len()];
        order.iter().enumerate().for_each(|(place, (material, _))| ranks[*material] = rank_at(place) as u8);
        // A shared rank goes to the more general of its materials' kernels.
        let ends = Shading::ALL.map(|shading| match shading < Shading::of(features, None) {
            true => 0,
            false => rank_at(order.partition_point(|(_, (it, _))| Shading::of(features, Some(it)) <= shading)),
        });
        Self { ranks, ends }
    }

    /// Fills `sorted` with the slots, and returns where those of each [`Shading`] end. The sort is stable, so the
    /// slots of one material stay in the order of their memory.
    #[inline(always)]
    pub fn sort(&self, slots: &[u32], material_in: impl Fn(u32) -> Option<usize>, sorted: &mut Vec<u32>) -> [usize; 3] {
        // The last part is padded with a rank that comes after all the others.
        let (length, mut keys) = (slots.len().div_ceil(PARTS), [self.ends[2] as u16; WAVEFRONT_PATHS]);
        for (key, &slot) in keys.iter_mut().zip(slots) {
            *key = material_in(slot).map_or(0, |material| self.ranks[material].into());
        }
        let mut starts = [[0u16; PARTS]; RANKS + 1];
        for place in 0..length {
            (0..PARTS).for_each(|part| starts[usize::from(keys[part * length + place])][part] += 1);
        }
        let used = starts[..=self.ends[2]].as_flattened_mut();
        used.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        let ends = self.ends.map(|rank| starts[rank][0].into());
        sorted.resize(PARTS * length, 0);
        let room = sorted.as_mut_slice();
        for place in 0..length {
            for (part, index) in (0..PARTS).map(|part| (part, part * length + place)) {
                let start = &mut starts[usize::from(keys[index])][part];
                room[usize::from(*start)] = slots.get(index).copied().unwrap_or(0);
                *start += 1;
            }
        }
        sorted.truncate(slots.len());
        ends
    }
}
