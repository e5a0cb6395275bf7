//! One ray against eight boxes or eight quads, with one of them on each lane.

use super::intersect::{Crossing, enter_box};
use super::keys::{first_lanes, keys_of};
use crate::bvh::quad::Quad;
use crate::bvh::wide_tree::WIDTH;
use crate::traversal::sheared_ray::ShearedRay;
use bytemuck::must_cast as cast;
use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8};
use glam::{Vec3A, Vec4};
use ludus_lanes::Rows;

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

/// Where a ray meets each quad of a pack. A miss is infinitely far away.
#[derive(Clone, Copy, Debug, bytemuck::Zeroable)]
#[repr(align(32))]
pub struct PackHits {
    pub distances: [f32; WIDTH],
    weights: [[f32; WIDTH]; 3],
    halves: [f32; WIDTH],
}

impl PackHits {
    /// The nearest triangle, counted from the first of the pack, and its weights followed by that distance.
    #[inline(always)]
    pub fn nearest<S: Simd>(&self, simd: S) -> (u32, Vec4) {
        let bits = f32x8::load_array(simd, self.distances).to_bits();
        let lane = bits.simd_eq(bits.reduce_min()).to_bitmask().trailing_zeros();
        let ([a, b, c], place) = (&self.weights, lane as usize % WIDTH);
        (2 * lane + self.halves[place].to_bits(), Vec4::new(a[place], b[place], c[place], self.distances[place]))
    }
}

/// Tests the first `count` quads.
#[inline(always)]
pub fn intersect_quads<S: Rows>(simd: S, pack: &[Quad; WIDTH], count: usize, ray: &ShearedRay) -> PackHits {
    let unset = f32x8::splat(simd, f32::INFINITY);
    let (mut corners, mut origin, mut shear) = ([[unset; 4]; 3], [unset; 3], [unset; 3]);
    for axis in 0..3 {
        let [a, b, c, d] = simd.eight_columns_of(
            #[inline(always)]
            |lane| cast(pack[lane].rows[ray.axes[axis] as usize]),
        );
        corners[axis] = [a.bitcast(), b.bitcast(), c.bitcast(), d.bitcast()];
        (origin[axis], shear[axis]) = (f32x8::splat(simd, ray.origin[axis]), f32x8::splat(simd, ray.shear[axis]));
    }
    let crossing @ Crossing { weights: [a, b, c], half, .. } = Crossing::new(corners, origin, shear);
    let ((t, is_hit), is_used) = (crossing.hit(), first_lanes::<S, i32x8<S>>(simd, count));
    let distances = (is_hit & is_used).select(t, unset).into();
    PackHits { distances, weights: [a.into(), b.into(), c.into()], halves: half.into() }
}
