//! Lists of walks, each with its next link. Nothing here branches on a link.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;
use ludus_lanes::{Rows, set_lanes};
use std::ops::Range;

/// The number of walks that run side by side. Their working set fits in the L1 cache.
pub const WALKS: usize = u64::BITS as usize;
/// An entry is written with the seven after it.
const ROOM: usize = WALKS + 8;

#[derive(Debug)]
pub struct List {
    walks: [u32; ROOM],
    links: [u32; ROOM],
    count: usize,
}

impl List {
    pub const EMPTY: Self = Self { walks: [0; ROOM], links: [0; ROOM], count: 0 };

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.count
    }

    #[inline(always)]
    pub fn push(&mut self, walk: usize, link: u32) {
        (self.walks[self.count], self.links[self.count]) = (walk as u32, link);
        self.count += 1;
    }

    #[inline(always)]
    pub fn walks(&self) -> impl Iterator<Item = usize> {
        self.iter().map(|it| it.0)
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (usize, u32)> {
        self.walks[..self.count].iter().zip(&self.links).map(|(&walk, &link)| (walk as usize % WALKS, link))
    }

    #[inline(always)]
    pub fn set_links(&mut self, mut link_of: impl FnMut(usize) -> u32) {
        for (&walk, link) in self.walks[..self.count].iter().zip(&mut self.links) {
            *link = link_of(walk as usize % WALKS);
        }
    }

    /// Takes the walks of some lists, and leaves their links to be set.
    #[inline(always)]
    pub fn join(&mut self, parts: [&Self; 3]) {
        self.count = 0;
        for part in parts {
            self.walks[self.count..][..part.count].copy_from_slice(&part.walks[..part.count]);
            self.count += part.count;
        }
    }

    /// Fills each part with the walks whose links lie in its range. No range holds the greatest number.
    #[inline(always)]
    pub fn split<S: Rows>(&mut self, simd: S, mut parts: [(&mut Self, Range<u32>); 3]) {
        self.links[self.count..][..8].fill(u32::MAX);
        let mut counts = [0; 3];
        let groups = self.walks.as_chunks::<8>().0.iter().zip(self.links.as_chunks::<8>().0);
        for (&walks, &links) in groups.take(self.count.div_ceil(8)) {
            let (walks, links) = (u32x8::load_array(simd, walks), u32x8::load_array(simd, links));
            for ((part, range), count) in parts.iter_mut().zip(&mut counts) {
                let inside = (links - range.start).simd_le(range.end - range.start - 1).to_bitmask() as u8;
                simd.permute_eight(walks, set_lanes(simd, inside)).store_slice(&mut part.walks[*count..][..8]);
                simd.permute_eight(links, set_lanes(simd, inside)).store_slice(&mut part.links[*count..][..8]);
                *count += inside.count_ones() as usize;
            }
        }
        parts.iter_mut().zip(counts).for_each(|((part, _), count)| part.count = count);
    }
}
