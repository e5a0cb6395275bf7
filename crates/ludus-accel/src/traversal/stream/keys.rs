//! Sorts the eight children of a node by distance, in one vector.

use crate::bvh::wide_tree::WIDTH;
use fearless_simd::prelude::*;
use fearless_simd::{i32x8, mask32x8, u32x8};
use ludus_lanes::{MAX_LANES, bytes_of_words};

const LANES: [u32; WIDTH] = [0, 1, 2, 3, 4, 5, 6, 7];

/// Keys that sort by some distances, given their bits. A key's lowest bits are its lane, and that of an unused lane is
/// negative.
#[inline(always)]
pub fn keys_of<S: Simd>(distances: u32x8<S>, is_used: mask32x8<S>) -> i32x8<S> {
    // Floats that are not negative sort as their bits do.
    let keys = distances & (i32::MAX as u32 - 7) | u32x8::load_array(distances.token(), LANES);
    is_used.select(keys.cast_signed(), i32x8::splat(distances.token(), -1))
}

/// The mask of the first `count` lanes, in a vector of any width.
#[inline(always)]
pub fn first_lanes<S: Simd, V: SimdInt<S, Element = i32>>(simd: S, count: usize) -> V::Mask {
    const NUMBERS: [i32; MAX_LANES] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
    V::from_slice(simd, &NUMBERS[..V::LEN]).simd_lt(count as i32)
}

/// Batcher 1968, "Sorting Networks and Their Applications": a bitonic sort. Each of its steps waits for the one before,
/// so several vectors can take them together.
#[inline(always)]
pub fn sorted_down<S: Simd, const N: usize>(mut vectors: [i32x8<S>; N]) -> [i32x8<S>; N] {
    /// A lane's partner differs from it in the bits of `APART`, and the later of the two takes the lesser key.
    #[inline(always)]
    fn exchange<S: Simd, const APART: u32>(vectors: &mut [i32x8<S>]) {
        for keys in vectors {
            let lanes = u32x8::load_array(keys.token(), LANES);
            let source = if APART < 4 { *keys } else { keys.slide::<4>(*keys) };
            let partners = source.swizzle_dyn_within_blocks(bytes_of_words((lanes ^ APART) & 3));
            *keys = (lanes ^ APART).simd_lt(lanes).select(keys.min(partners), keys.max(partners));
        }
    }
    exchange::<S, 1>(&mut vectors);
    exchange::<S, 3>(&mut vectors);
    exchange::<S, 1>(&mut vectors);
    exchange::<S, 7>(&mut vectors);
    exchange::<S, 2>(&mut vectors);
    exchange::<S, 1>(&mut vectors);
    vectors
}
