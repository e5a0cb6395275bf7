//! The tests of boxes and quads, on vectors of any width.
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

/// Where a ray's line crosses a quad: on the triangle that it passes through, or the nearer if it passes through both.
#[derive(Clone, Copy, Debug)]
pub struct Crossing<V> {
    /// The weights of that triangle's three corners in the quad's order, times a common factor.
    pub weights: [V; 3],
    /// The ray parameter, times the sum of the weights. Zero stands for a miss.
    scaled_t: V,
    /// One for the quad's second triangle, and zero for its first, as an integer's bits.
    pub half: V,
}

impl<V: Copy> Crossing<V> {
    pub fn unset(any: V) -> Self {
        Self { weights: [any; 3], scaled_t: any, half: any }
    }

    /// `corners` holds the four corners' coordinates on each of the ray's permuted axes. The arithmetic is that of
    /// `ShearedRay::intersect`, step for step, so both agree on every hit.
    #[inline(always)]
    pub fn new<S: Simd>(corners: [[V; 4]; 3], origin: [V; 3], shear: [V; 3]) -> Self
    where
        V: SimdFloat<S, Element = f32>,
    {
        let [mut x, mut y, mut z] = corners;
        for corner in 0..4 {
            z[corner] -= origin[2];
            x[corner] = (x[corner] - origin[0]) - shear[0] * z[corner];
            y[corner] = (y[corner] - origin[1]) - shear[1] * z[corner];
        }
        let diagonal = x[2] * y[0] - y[2] * x[0];
        let first = [x[1] * y[2] - y[1] * x[2], diagonal, x[0] * y[1] - y[0] * x[1]];
        let second = [x[2] * y[3] - y[2] * x[3], x[3] * y[0] - y[3] * x[0], -diagonal];
        let (is_in_first, is_in_second) = (is_inside(first), is_inside(second));
        let mut takes_second = !is_in_first;
        // A quad that is not flat may be seen folded over. That is rare, so the other lines need only one triangle's depth.
        if (is_in_first & is_in_second).any_true() {
            let t_first = scaled_t(first, [z[0], z[1], z[2]], shear[2]) / (first[0] + first[1] + first[2]);
            let t_second = scaled_t(second, [z[0], z[2], z[3]], shear[2]) / (second[0] + second[1] + second[2]);
            takes_second |= is_in_second & t_second.simd_gt(0.0) & !(t_first.simd_gt(0.0) & t_first.simd_le(t_second));
        }
        let mut weights = first;
        for corner in 0..3 {
            weights[corner] = takes_second.select(second[corner], first[corner]);
        }
        let depths = [z[0], takes_second.select(z[2], z[1]), takes_second.select(z[3], z[2])];
        let (zero, one) = (V::splat(z[0].token(), 0.0), V::splat(z[0].token(), f32::from_bits(1)));
        let scaled_t = (is_in_first | is_in_second).select(scaled_t(weights, depths, shear[2]), zero);
        Self { weights, scaled_t, half: takes_second.select(one, zero) }
    }

    /// The ray parameter, and whether the ray hits the quad there.
    #[inline(always)]
    pub fn hit<S: Simd>(&self) -> (V, V::Mask)
    where
        V: SimdFloat<S, Element = f32>,
    {
        let [a, b, c] = self.weights;
        let t = self.scaled_t / (a + b + c);
        (t, t.simd_gt(0.0))
    }
}

/// Whether a triangle's weights have one sign, and are not all zero.
#[inline(always)]
fn is_inside<S: Simd, V: SimdFloat<S, Element = f32>>([a, b, c]: [V; 3]) -> V::Mask {
    a.min(b).min(c).simd_lt(0.0) ^ a.max(b).max(c).simd_gt(0.0)
}

#[inline(always)]
fn scaled_t<S: Simd, V: SimdFloat<S, Element = f32>>([a, b, c]: [V; 3], z: [V; 3], scale: V) -> V {
    (a * z[0] + b * z[1] + c * z[2]) * scale
}
