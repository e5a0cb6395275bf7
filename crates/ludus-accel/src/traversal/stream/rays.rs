//! A stream's rays, prepared for the tests of boxes and triangles, and the best hit of each so far.
//!
//! The order in which a ray meets the leaves depends on the other rays in its stream, and its hit must not. So the hit
//! is the candidate with the least *rank*, and ties go to the lowest triangle and instance. A rank is the candidate's
//! distance, raised if need be to the *coarse* distance at which the ray enters its leaf. No leaf is entered before its
//! ancestors, so a box whose coarse distance is beyond the best rank cannot hold a better candidate, whatever the rounding.

use crate::bvh::quad::Quad;
use crate::traversal::GREATEST_INVERSE;
use bytemuck::{Pod, Zeroable, must_cast_ref, must_cast_slice_mut};
use fearless_simd::prelude::*;
use glam::{Vec2, Vec3, Vec3A, Vec4};
use ludus_lanes::Rows;
use ludus_shading::{FAR, NONE, QueuedHit, QueuedRay};

/// The most rays that are traced together.
pub const STREAM_RAYS: usize = 4096;
/// A *coarse* distance is a distance with these bits cleared. That leaves room in the same word for a ray's number.
pub const FINE_BITS: u32 = STREAM_RAYS as u32 - 1;
/// The bound of a shadow ray that is blocked. Such a ray enters no box.
pub const BLOCKED: f32 = -1.0;

/// Four rows of four words, so that the same row of several rays can be transposed.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct PreparedRay {
    pub inverse: Vec3,
    /// The best rank so far, as a float. Before any hit, it is the greatest distance that the ray reaches.
    pub bound: f32,
    pub scaled_origin: Vec3,
    pub slot: u32,
    /// This and the next two are the parts of a `ShearedRay`.
    pub origin: Vec3,
    /// An index of `AXES`.
    pub axes: u32,
    pub shear: Vec3,
    /// The bound before any hit.
    pub reach: f32,
}

/// A triangle that a ray crosses.
#[derive(Clone, Copy, Debug, Default)]
pub struct Candidate {
    /// The weights of the three corners in the quad's order, times a common factor, and the ray parameter.
    pub crossing: Vec4,
    pub triangle: u32,
    pub instance: u32,
}

/// The bits of the coarse distance in a key, or in a member of a group.
#[inline(always)]
pub fn coarse<T: std::ops::BitAnd<u32, Output = T>>(bits: T) -> T {
    bits & (i32::MAX as u32 - FINE_BITS)
}

/// The rank of a hit at `t`, in a leaf that the ray enters at the coarse distance of `entry`.
#[inline(always)]
pub fn rank_of(t: f32, entry: u32) -> u32 {
    t.to_bits().max(coarse(entry))
}

/// How far a ray looks for boxes, given its bound. If any hit will do, ranks do not matter.
#[inline(always)]
pub fn sight<S: Simd, V: SimdFloat<S, Element = f32>, const ANY: bool>(bound: V) -> V
where
    V::Bits: SimdInt<S, Element = u32>,
{
    if ANY { bound } else { V::from_bits(bound.to_bits() | FINE_BITS) }
}

/// Whether a candidate of a rank is better than the best so far.
#[inline(always)]
pub fn is_better(rank: u32, [triangle, instance]: [u32; 2], bound: f32, best: &Candidate) -> bool {
    let key = |rank: u32, triangle: u32, instance: u32| {
        u128::from(rank) << 64 | u128::from(triangle) << 32 | u128::from(instance)
    };
    key(rank, triangle, instance) < key(bound.to_bits(), best.triangle, best.instance)
}

/// A ray's *number* is its place here.
#[derive(Debug)]
pub struct Rays {
    pub prepared: Box<[PreparedRay; STREAM_RAYS]>,
    /// One more than there are rays. A candidate that is no better is written to the last, which spares a branch.
    best: Box<[Candidate; STREAM_RAYS + 1]>,
}

impl Rays {
    pub fn new() -> Self {
        let best = vec![Candidate::default(); STREAM_RAYS + 1].try_into().expect("the length is right");
        Self { prepared: bytemuck::zeroed_box(), best }
    }

    /// Takes the rays that `slots` lists, of which there are at most [`STREAM_RAYS`].
    #[inline(always)]
    pub fn prepare<S: Rows, const ANY: bool>(&mut self, simd: S, rays: &[QueuedRay], slots: &[u32]) {
        for (slots, prepared) in slots.chunks(S::u32s::LEN).zip(self.prepared.chunks_exact_mut(S::u32s::LEN)) {
            let mut padded = [slots[0]; ludus_lanes::MAX_LANES];
            let slots = if slots.len() == S::u32s::LEN {
                slots
            } else {
                padded[..slots.len()].copy_from_slice(slots);
                &padded[..S::u32s::LEN]
            };
            let [ox, oy, oz, t_max] = floats::<S>(simd.columns_of(
                #[inline(always)]
                |lane| must_cast_ref::<_, [[u32; 4]; 2]>(&rays[slots[lane] as usize])[0],
            ));
            let [x, y, z, _] = floats::<S>(simd.columns_of(
                #[inline(always)]
                |lane| must_cast_ref::<_, [[u32; 4]; 2]>(&rays[slots[lane] as usize])[1],
            ));
            let (one, zero) = (S::f32s::splat(simd, 1.0), S::f32s::splat(simd, 0.0));
            let exact = [one / x, one / y, one / z];
            let mut inverse = exact;
            for it in &mut inverse {
                *it = it.max(-GREATEST_INVERSE).min(GREATEST_INVERSE);
            }
            // A hit at `t_max` itself does not count.
            let reach = t_max.simd_gt(0.0).select(S::f32s::from_bits(t_max.min(FAR).to_bits() - 1), zero);
            let longest = [x.abs().simd_gt(y.abs()) & x.abs().simd_gt(z.abs()), y.abs().simd_gt(z.abs())];
            let axes = longest[0].select(S::u32s::splat(simd, 2), S::u32s::splat(simd, 0))
                + longest[1].select(S::u32s::splat(simd, 1), S::u32s::splat(simd, 0));
            let (origin, direction) = (permuted::<S>(longest, [ox, oy, oz]), permuted::<S>(longest, [x, y, z]));
            let scale = permuted::<S>(longest, exact)[2];
            let slots = S::f32s::from_bits(S::u32s::from_slice(simd, slots));
            let rows: &mut [[[u32; 4]; 4]] = must_cast_slice_mut(prepared);
            store_row::<S>(rows, 0, [inverse[0], inverse[1], inverse[2], reach]);
            store_row::<S>(rows, 1, [ox * inverse[0], oy * inverse[1], oz * inverse[2], slots]);
            store_row::<S>(rows, 2, [origin[0], origin[1], origin[2], S::f32s::from_bits(axes)]);
            store_row::<S>(rows, 3, [direction[0] * scale, direction[1] * scale, scale, reach]);
        }
        if !ANY {
            self.best[..slots.len()].fill(MISS);
        }
    }

    /// One row of the rays that have these numbers, with a ray on each lane. Here and below, only the [`FINE_BITS`] of a
    /// number count.
    #[inline(always)]
    pub fn row<S: Rows>(&self, simd: S, numbers: &[u32], row: usize) -> [S::f32s; 4] {
        floats::<S>(simd.columns_of(
            #[inline(always)]
            |lane| must_cast_ref::<_, [[u32; 4]; 4]>(&self.prepared[numbers[lane] as usize % STREAM_RAYS])[row],
        ))
    }

    #[inline(always)]
    pub fn ray(&mut self, number: u32) -> &mut PreparedRay {
        &mut self.prepared[number as usize % STREAM_RAYS]
    }

    /// Keeps a candidate if it is the ray's best.
    #[inline(always)]
    pub fn offer(&mut self, number: u32, rank: u32, candidate: Candidate) {
        let number = number as usize % STREAM_RAYS;
        let bound = &mut self.prepared[number].bound;
        let is_best = is_better(rank, [candidate.triangle, candidate.instance], *bound, &self.best[number]);
        *bound = f32::from_bits(rank.min(bound.to_bits()));
        self.best[std::hint::select_unpredictable(is_best, number, STREAM_RAYS)] = candidate;
    }

    /// Puts each ray's best candidate in its slot of `hits`. A miss is at the ray's end.
    pub fn report(&self, quads: &[Quad], rays: &[QueuedRay], slots: &[u32], hits: &mut [QueuedHit]) {
        // A miss reads the last quad, which spares a branch.
        let last = quads.len().saturating_sub(1);
        for (&slot, &Candidate { crossing, triangle, instance }) in slots.iter().zip(&self.best[..]) {
            let barycentric = quads
                .get((triangle as usize / 2).min(last))
                .map_or(Vec2::ZERO, |it| it.barycentric(triangle as usize % 2, Vec3A::from_vec4(crossing)));
            let t = crossing.w.min(rays[slot as usize].t_max);
            hits[slot as usize] = QueuedHit { barycentric, triangle, instance, t, ..Default::default() };
        }
    }
}

pub const MISS: Candidate = Candidate { crossing: Vec4::new(1.0, 0.0, 0.0, FAR), triangle: NONE, instance: NONE };

/// The coordinates in the order of `AXES`, given whether X is the longest, and whether Y is longer than Z.
#[inline(always)]
fn permuted<S: Simd>([is_x, is_y]: [S::mask32s; 2], [x, y, z]: [S::f32s; 3]) -> [S::f32s; 3] {
    [is_x.select(y, is_y.select(z, x)), is_x.select(z, is_y.select(x, y)), is_x.select(x, is_y.select(y, z))]
}

#[inline(always)]
fn floats<S: Simd>([a, b, c, d]: [S::u32s; 4]) -> [S::f32s; 4] {
    [S::f32s::from_bits(a), S::f32s::from_bits(b), S::f32s::from_bits(c), S::f32s::from_bits(d)]
}

#[inline(always)]
fn store_row<S: Rows>(rays: &mut [[[u32; 4]; 4]], row: usize, [a, b, c, d]: [S::f32s; 4]) {
    let rows = a.token().rows_of([a.to_bits(), b.to_bits(), c.to_bits(), d.to_bits()]);
    for lane in 0..S::u32s::LEN {
        rays[lane][row] = rows[lane];
    }
}
