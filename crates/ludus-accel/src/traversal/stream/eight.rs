//! One ray against eight boxes or eight triangles, in AVX2.

use crate::bvh::triangle::{ShearedRay, Triangle};
use crate::bvh::wide_tree::WIDTH;
use crate::traversal::EXIT_MARGIN;
use bytemuck::must_cast as cast;
use glam::{Vec3, Vec3A};
use std::arch::x86_64::*;

/// A ray, as the slab test takes it.
#[derive(Clone, Copy, Debug, Default)]
pub struct BoxRay {
    inverse: Vec3,
    scaled_origin: Vec3,
    /// For each axis: whether the ray meets a box's greater plane first.
    is_backwards: [bool; 3],
}

impl BoxRay {
    #[inline(always)]
    pub fn new(origin: Vec3, direction: Vec3) -> Self {
        let inverse = direction.to_vec3a().recip().clamp(Vec3A::splat(-1e18), Vec3A::splat(1e18));
        let is_backwards = inverse.to_array().map(f32::is_sign_negative);
        Self { inverse: inverse.into(), scaled_origin: (origin.to_vec3a() * inverse).into(), is_backwards }
    }
}

/// For each box, a key that sorts by the distance at which the ray enters it, and a bit that is set if the ray does
/// enter. A key's lowest bits are its lane, and the key of a miss is negative.
#[inline]
#[target_feature(enable = "avx2,fma")]
pub fn intersect_boxes(planes: &[[f32; WIDTH]; 6], ray: &BoxRay, t_max: f32) -> (__m256i, u8) {
    let crossings = |axis: usize| {
        let (inverse, origin) = (_mm256_set1_ps(ray.inverse[axis]), _mm256_set1_ps(ray.scaled_origin[axis]));
        let crossing =
            |is_greater: bool| _mm256_fmsub_ps(cast(planes[2 * axis + usize::from(is_greater)]), inverse, origin);
        (crossing(ray.is_backwards[axis]), crossing(!ray.is_backwards[axis]))
    };
    let (x, y, z) = (crossings(0), crossings(1), crossings(2));
    let entry = _mm256_max_ps(_mm256_max_ps(x.0, y.0), _mm256_max_ps(z.0, _mm256_setzero_ps()));
    let exit = _mm256_min_ps(_mm256_min_ps(x.1, y.1), _mm256_min_ps(z.1, _mm256_set1_ps(t_max)));
    let is_missed = _mm256_cmp_ps::<_CMP_NLE_UQ>(entry, _mm256_mul_ps(exit, _mm256_set1_ps(EXIT_MARGIN)));
    // Floats that are not negative sort as their bits do.
    let distances = _mm256_and_si256(cast(entry), _mm256_set1_epi32(i32::MAX - 7));
    let keys = _mm256_or_si256(_mm256_or_si256(distances, cast([0, 1, 2, 3, 4, 5, 6, 7])), cast(is_missed));
    (keys, !(_mm256_movemask_ps(is_missed) as u8))
}

/// Batcher 1968, "Sorting Networks and Their Applications": a bitonic sort. Each of its steps waits for the one before,
/// so four vectors take them together.
#[inline]
#[target_feature(enable = "avx2")]
pub fn sorted_down(mut vectors: [__m256i; 4]) -> [__m256i; 4] {
    /// Lanes whose bit is set take the lesser of themselves and their partners.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn exchange<const LESSER: i32>(vectors: &mut [__m256i; 4], partners_of: impl Fn(__m256i) -> __m256i) {
        for keys in vectors {
            let partners = partners_of(*keys);
            *keys = _mm256_blend_epi32::<LESSER>(_mm256_max_epi32(*keys, partners), _mm256_min_epi32(*keys, partners));
        }
    }
    let (neighbours, reversed) =
        (|keys| _mm256_shuffle_epi32::<0b10_11_00_01>(keys), |keys| _mm256_shuffle_epi32::<0b00_01_10_11>(keys));
    exchange::<0b1010_1010>(&mut vectors, neighbours);
    exchange::<0b1100_1100>(&mut vectors, reversed);
    exchange::<0b1010_1010>(&mut vectors, neighbours);
    exchange::<0b1111_0000>(&mut vectors, |keys| _mm256_permute2x128_si256::<1>(reversed(keys), keys));
    exchange::<0b1100_1100>(&mut vectors, |keys| _mm256_shuffle_epi32::<0b01_00_11_10>(keys));
    exchange::<0b1010_1010>(&mut vectors, neighbours);
    vectors
}

/// The indices of the lanes whose bits are set, packed from the first lane on.
#[inline]
#[target_feature(enable = "avx2")]
pub fn set_lanes(bits: u8) -> __m256i {
    static LANES: [i64; 256] = {
        let (mut table, mut bits) = ([0; 256], 1_usize);
        while bits < 256 {
            table[bits] = table[bits & (bits - 1)] << 8 | bits.trailing_zeros() as i64;
            bits += 1;
        }
        table
    };
    _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(LANES[usize::from(bits)]))
}

/// Where a ray meets each of eight triangles.
#[derive(Clone, Copy, Debug, bytemuck::Zeroable)]
pub struct PackHits {
    /// The ray parameters. A miss has every bit set.
    pub distances: __m256,
    /// The weights of the second and third corners, and the sum of all three. They have a common sign.
    weights: [[f32; WIDTH]; 3],
}

impl PackHits {
    #[inline(always)]
    pub fn weights_in(&self, lane: u32) -> Vec3A {
        Vec3A::from(self.weights.each_ref().map(|it| it[lane as usize % WIDTH]))
    }
}

/// The arithmetic is that of [`crate::bvh::triangle::intersect_triangle`], step for step, so both agree on every hit.
#[inline]
#[target_feature(enable = "avx2")]
pub fn intersect_triangles(pack: &[Triangle; WIDTH], ray: &ShearedRay) -> PackHits {
    let (add, sub, mul) = (|a, b| _mm256_add_ps(a, b), |a, b| _mm256_sub_ps(a, b), |a, b| _mm256_mul_ps(a, b));
    // One coordinate of each of the three corners, relative to the ray's origin.
    let corners = |axis: usize| {
        let row = |lane: usize| pack[lane].rows[ray.axes[axis] as usize].into();
        let pair = |lane: usize| _mm256_set_m128(row(lane + 4), row(lane));
        let (low, high) = (_mm256_unpacklo_ps(pair(0), pair(1)), _mm256_unpacklo_ps(pair(2), pair(3)));
        let c = _mm256_shuffle_ps::<0x44>(_mm256_unpackhi_ps(pair(0), pair(1)), _mm256_unpackhi_ps(pair(2), pair(3)));
        let (a, b) = (_mm256_shuffle_ps::<0x44>(low, high), _mm256_shuffle_ps::<0xee>(low, high));
        let origin = _mm256_set1_ps(ray.origin[axis]);
        [sub(a, origin), sub(b, origin), sub(c, origin)]
    };
    let z = corners(2);
    let sheared = |axis: usize| {
        let ([a, b, c], shear) = (corners(axis), _mm256_set1_ps(ray.shear[axis]));
        [sub(a, mul(shear, z[0])), sub(b, mul(shear, z[1])), sub(c, mul(shear, z[2]))]
    };
    let (x, y, zero) = (sheared(0), sheared(1), _mm256_setzero_ps());
    let edge = |from: usize, to: usize| sub(mul(x[from], y[to]), mul(y[from], x[to]));
    let (a, b, c) = (edge(1, 2), edge(2, 0), edge(0, 1));
    let is_outside = _mm256_and_ps(
        _mm256_cmp_ps::<_CMP_LT_OQ>(_mm256_min_ps(_mm256_min_ps(a, b), c), zero),
        _mm256_cmp_ps::<_CMP_GT_OQ>(_mm256_max_ps(_mm256_max_ps(a, b), c), zero),
    );
    // For a ray inside the triangle, the three weights have the same sign, which cancels in the division.
    let depth = add(add(mul(a, z[0]), mul(b, z[1])), mul(c, z[2]));
    let total = add(add(a, b), c);
    let t = _mm256_div_ps(mul(depth, _mm256_set1_ps(ray.shear.z)), total);
    let distances = _mm256_or_ps(t, _mm256_or_ps(is_outside, _mm256_cmp_ps::<_CMP_NGT_UQ>(t, zero)));
    PackHits { distances, weights: cast([b, c, total]) }
}

/// The bits of the least distance, and its lane. As unsigned integers, misses are the greatest.
#[inline]
#[target_feature(enable = "avx2")]
pub fn nearest(distances: __m256) -> (u32, u32) {
    let bits: __m256i = cast(distances);
    let least = _mm256_min_epu32(bits, _mm256_permute2x128_si256::<1>(bits, bits));
    let least = _mm256_min_epu32(least, _mm256_shuffle_epi32::<0b01_00_11_10>(least));
    let least = _mm256_min_epu32(least, _mm256_shuffle_epi32::<0b10_11_00_01>(least));
    (_mm256_cvtsi256_si32(least) as u32, _mm256_movemask_ps(cast(_mm256_cmpeq_epi32(bits, least))).trailing_zeros())
}
