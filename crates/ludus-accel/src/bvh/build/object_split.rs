//! Divides references in two by one of their keys, leaving each of them whole.
//!
//! Wald 2007, "On Fast Construction of SAH-Based Bounding Volume Hierarchies".

use super::bins::{Bins, Division};
use super::reference::{Reference, partition, reduce};
use glam::Vec4;

#[derive(Clone, Copy, Debug)]
pub struct ObjectSplit {
    pub division: Division,
    key: usize,
    /// These two take the keys to their bins.
    least: Vec4,
    scale: Vec4,
}

impl ObjectSplit {
    /// `None` if no key tells the references apart.
    pub fn cheapest(references: &[Reference]) -> Option<Self> {
        match references.len() {
            ..=12 => Self::with_bins::<4>(references),
            13..=64 => Self::with_bins::<8>(references),
            65..=512 => Self::with_bins::<16>(references),
            _ => Self::with_bins::<32>(references),
        }
    }

    fn with_bins<const N: usize>(references: &[Reference]) -> Option<Self> {
        let joined = |[least, most]: [Vec4; 2], [low, high]: [Vec4; 2]| [least.min(low), most.max(high)];
        let range = |run: &[Reference]| run.iter().map(|it| [it.keys(); 2]).fold([Vec4::MAX, Vec4::MIN], joined);
        let [least, most] = reduce(references, range, joined);
        let scale = 0.99 * N as f32 / (most - least).max(Vec4::splat(1e-30));
        let fill = |run: &[Reference]| {
            let mut all = [Bins::<N>::EMPTY; 4];
            for reference in run {
                for (bins, bin) in all.iter_mut().zip(bins_of(reference, least, scale)) {
                    bins.bounds[bin as usize % N] = bins.bounds[bin as usize % N].union(&reference.bounds());
                    bins.begun[bin as usize % N] += 1;
                }
            }
            all
        };
        let all = reduce(references, fill, |mut all, more| {
            all.iter_mut().zip(&more).for_each(|(bins, more)| bins.add_all(more));
            all
        });
        let mut best: Option<Self> = None;
        for (key, bins) in all.iter().enumerate() {
            let division = bins.cheapest(&bins.begun, best.map_or(f32::MAX, |it| it.division.cost), u32::MAX);
            best = division.map(|division| Self { division, key, least, scale }).or(best);
        }
        best
    }

    /// Moves the first side's references to the front, and returns their count.
    pub fn apply(&self, references: &mut [Reference]) -> usize {
        let (key, place) = (self.key % 4, self.division.place as u32);
        partition(references, |it| u32::from(bins_of(it, self.least, self.scale)[key]) < place)
    }
}

/// A reference's bin for each key.
#[inline]
fn bins_of(reference: &Reference, least: Vec4, scale: Vec4) -> [u8; 4] {
    // Adding 2¹⁵ leaves the whole part in the second byte. A cast would take several instructions for each lane.
    let shifted = (reference.keys() - least) * scale + 32768.0;
    shifted.to_array().map(|it| (it.to_bits() >> 8) as u8)
}
