//! One ray against eight boxes or eight triangles, with one of them on each lane.

use super::intersect::{Crossing, enter_box};
use crate::bvh::triangle::{ShearedRay, Triangle};
use crate::bvh::wide_tree::WIDTH;
use bytemuck::must_cast as cast;
use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, mask32x8, u32x8};
use glam::{Vec3A, Vec4};
use ludus_lanes::{MAX_LANES, Rows, bytes_of_words};

const LANES: [u32; WIDTH] = [0, 1, 2, 3, 4, 5, 6, 7];

/// A ray, as the slab test takes it.
#[derive(Clone, Copy, Debug, Default)]
pub struct BoxRay {
    inverse: Vec3A,
    scaled_origin: Vec3A,
    /// For each axis: whether the ray meets a box's greater plane first.
    is_backwards: [bool; 3],
}

impl BoxRay {
    #[inline(always)]
    pub fn new(inverse: Vec3A, scaled_origin: Vec3A) -> Self {
        let signs = inverse.is_negative_bitmask();
        Self { inverse, scaled_origin, is_backwards: [1, 2, 4].map(|bit| signs & bit != 0) }
    }
}

/// For each box, the key of the distance at which the ray enters it, and a bit that is set if the ray does enter.
#[inline(always)]
pub fn intersect_boxes<S: Simd>(planes: &[[f32; WIDTH]; 6], ray: &BoxRay, bound: f32x8<S>) -> (i32x8<S>, u8) {
    let simd = bound.token();
    let (mut near, mut far) = ([bound; 3], [bound; 3]);
    for axis in 0..3 {
        let (side, inverse, origin) = (usize::from(ray.is_backwards[axis]), ray.inverse[axis], ray.scaled_origin[axis]);
        near[axis] = f32x8::load_array(simd, planes[2 * axis + side]).mul_sub(inverse, origin);
        far[axis] = f32x8::load_array(simd, planes[2 * axis + 1 - side]).mul_sub(inverse, origin);
    }
    let (entry, enters) = enter_box(near, far, bound);
    (keys_of(entry.to_bits(), enters), enters.to_bitmask() as u8)
}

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

/// The indices of the lanes whose bits are set, packed from the first lane on.
#[inline(always)]
pub fn set_lanes<S: Simd>(simd: S, bits: u8) -> u32x8<S> {
    static TABLE: [[u8; WIDTH]; 256] = {
        let (mut table, mut bits) = ([[0; WIDTH]; 256], 1_usize);
        while bits < 256 {
            table[bits] =
                (u64::from_le_bytes(table[bits & (bits - 1)]) << 8 | bits.trailing_zeros() as u64).to_le_bytes();
            bits += 1;
        }
        table
    };
    let [a, b, c, d, e, f, g, h] = TABLE[usize::from(bits)];
    u32x8::load_array(simd, [a.into(), b.into(), c.into(), d.into(), e.into(), f.into(), g.into(), h.into()])
}

/// Where a ray meets each triangle of a pack. A miss is infinitely far away.
#[derive(Clone, Copy, Debug, bytemuck::Zeroable)]
#[repr(align(32))]
pub struct PackHits {
    pub distances: [f32; WIDTH],
    weights: [[f32; WIDTH]; 3],
}

impl PackHits {
    /// The lane of the least distance, and its weights followed by that distance.
    #[inline(always)]
    pub fn nearest<S: Simd>(&self, simd: S) -> (u32, Vec4) {
        let bits = f32x8::load_array(simd, self.distances).to_bits();
        let lane = bits.simd_eq(bits.reduce_min()).to_bitmask().trailing_zeros();
        let ([a, b, c], place) = (&self.weights, lane as usize % WIDTH);
        (lane, Vec4::new(a[place], b[place], c[place], self.distances[place]))
    }
}

/// Tests the first `count` triangles.
#[inline(always)]
pub fn intersect_triangles<S: Rows>(simd: S, pack: &[Triangle; WIDTH], count: usize, ray: &ShearedRay) -> PackHits {
    let unset = [f32x8::splat(simd, f32::INFINITY); 3];
    let (mut corners, mut origin, mut shear) = ([unset; 3], unset, unset);
    for axis in 0..3 {
        let [a, b, c, _] = simd.eight_columns_of(
            #[inline(always)]
            |lane| cast(pack[lane].rows[ray.axes[axis] as usize]),
        );
        corners[axis] = [a.bitcast(), b.bitcast(), c.bitcast()];
        (origin[axis], shear[axis]) = (f32x8::splat(simd, ray.origin[axis]), f32x8::splat(simd, ray.shear[axis]));
    }
    let crossing @ Crossing { weights: [a, b, c], .. } = Crossing::new(corners, origin, shear);
    let ((t, is_hit), is_used) = (crossing.hit(), first_lanes::<S, i32x8<S>>(simd, count));
    PackHits { distances: (is_hit & is_used).select(t, unset[0]).into(), weights: [a.into(), b.into(), c.into()] }
}
