//! The tests of boxes and triangles, on vectors of any width.
//!
//! The lanes may be many rays against one shape, or one ray against many shapes. Both give the same bits.

use crate::traversal::EXIT_MARGIN;
use fearless_simd::prelude::*;

/// The distance at which a ray enters a box, and whether it does so within its bound, given the distances at which it
/// crosses the box's nearer and farther plane on each axis.
#[inline(always)]
pub fn enter_box<S: Simd, V: SimdFloat<S, Element = f32>>(near: [V; 3], far: [V; 3], bound: V) -> (V, V::Mask) {
    let entry = near[0].max(near[1]).max(near[2].max(0.0));
    let exit = far[0].min(far[1]).min(far[2].min(bound));
    (entry, entry.simd_le(exit * EXIT_MARGIN))
}

/// Where a ray's line crosses the plane of a triangle.
#[derive(Clone, Copy, Debug)]
pub struct Crossing<V> {
    /// The weights of the three corners, times a common factor. They have one sign if the line is inside the triangle.
    pub weights: [V; 3],
    /// The ray parameter, times the sum of the weights.
    pub scaled_t: V,
}

impl<V: Copy> Crossing<V> {
    /// `corners` holds the three corners' coordinates on each of the ray's permuted axes. The arithmetic is that of
    /// [`crate::bvh::triangle::intersect_triangle`], step for step, so both agree on every hit.
    #[inline(always)]
    pub fn new<S: Simd>(corners: [[V; 3]; 3], origin: [V; 3], shear: [V; 3]) -> Self
    where
        V: SimdFloat<S, Element = f32>,
    {
        let [mut x, mut y, mut z] = corners;
        for corner in 0..3 {
            z[corner] -= origin[2];
            x[corner] = (x[corner] - origin[0]) - shear[0] * z[corner];
            y[corner] = (y[corner] - origin[1]) - shear[1] * z[corner];
        }
        let (a, b, c) = (x[1] * y[2] - y[1] * x[2], x[2] * y[0] - y[2] * x[0], x[0] * y[1] - y[0] * x[1]);
        Self { weights: [a, b, c], scaled_t: (a * z[0] + b * z[1] + c * z[2]) * shear[2] }
    }

    /// The ray parameter, and whether the ray hits the triangle there.
    #[inline(always)]
    pub fn hit<S: Simd>(&self) -> (V, V::Mask)
    where
        V: SimdFloat<S, Element = f32>,
    {
        let [a, b, c] = self.weights;
        let is_outside = a.min(b).min(c).simd_lt(0.0) & a.max(b).max(c).simd_gt(0.0);
        let t = self.scaled_t / (a + b + c);
        (t, t.simd_gt(0.0) & !is_outside)
    }
}
