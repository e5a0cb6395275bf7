//! What the builder sorts: the box of one item, or of a piece of it.

use crate::bvh::Aabb;
use bytemuck::{Pod, Zeroable};
use glam::{Vec3A, Vec4};
use rayon::prelude::*;

/// Longer lists are worked on by several threads, in runs of this length.
pub const RUN: usize = 8192;
/// With this bit set, an item's number reads as an ordinary float. A subnormal one would slow arithmetic down.
const ORDINARY: u32 = 1 << 30;

/// The fourth lanes hold the item's number and a measure of the box's size.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Reference([Vec4; 2]);

impl Reference {
    #[inline]
    pub fn new(bounds: Aabb, item: u32) -> Self {
        // A float's bits grow as its logarithm does.
        let size = bounds.half_area().to_bits() as f32;
        Self([bounds.min.extend(f32::from_bits(item | ORDINARY)), bounds.max.extend(size)])
    }

    #[inline]
    pub fn item(&self) -> u32 {
        self.0[0].w.to_bits() - ORDINARY
    }

    #[inline]
    pub fn bounds(&self) -> Aabb {
        Aabb::new(Vec3A::from_vec4(self.0[0]), Vec3A::from_vec4(self.0[1]))
    }

    /// The keys by which references can be divided: twice the box's centre along each axis, and its size. The size parts
    /// a large wall from the small objects in front of it.
    #[inline]
    pub fn keys(&self) -> Vec4 {
        self.0[0] * Vec4::new(1.0, 1.0, 1.0, 0.0) + self.0[1]
    }
}

/// Joins what `of_run` makes of each run of a list. The result must not depend on how the joins are nested.
#[inline]
pub fn reduce<T: Send>(
    references: &[Reference],
    of_run: impl Fn(&[Reference]) -> T + Sync + Send,
    join: impl Fn(T, T) -> T + Sync + Send,
) -> T {
    if references.len() <= 2 * RUN {
        return of_run(references);
    }
    references.par_chunks(RUN).map(of_run).reduce_with(join).expect("a long list has runs")
}

pub fn bounds_of(references: &[Reference]) -> Aabb {
    reduce(references, |run| run.iter().fold(Aabb::EMPTY, |all, it| all.union(&it.bounds())), |a, b| a.union(&b))
}

/// Moves the references that pass a test to the front, and returns their count.
#[inline]
pub fn partition(references: &mut [Reference], goes_first: impl Fn(&Reference) -> bool + Sync) -> usize {
    // Lomuto's scheme, which needs no branch.
    let of_run = |run: &mut [Reference]| {
        (0..run.len()).fold(0, |count, place| {
            let passes = goes_first(&run[place]);
            run.swap(count, place);
            count + usize::from(passes)
        })
    };
    if references.len() <= 2 * RUN {
        return of_run(references);
    }
    let counts: Vec<usize> = references.par_chunks_mut(RUN).map(of_run).collect();
    let total = counts.iter().sum::<usize>();
    // What failed but lies before `total` changes places with what passed but lies after it.
    let (mut early, mut late) = (Vec::new(), Vec::new());
    for (index, (run, count)) in references.chunks_mut(RUN).zip(counts).enumerate() {
        let boundary = total.saturating_sub(index * RUN).min(run.len());
        if boundary > count { early.push(&mut run[count..boundary]) } else { late.push(&mut run[boundary..count]) }
    }
    let mut swaps = Vec::new();
    while let Some((a, b)) = early.pop().zip(late.pop()) {
        let length = a.len().min(b.len());
        let ((a, rest_of_a), (b, rest_of_b)) = (a.split_at_mut(length), b.split_at_mut(length));
        early.extend((!rest_of_a.is_empty()).then_some(rest_of_a));
        late.extend((!rest_of_b.is_empty()).then_some(rest_of_b));
        swaps.push((a, b));
    }
    swaps.into_par_iter().for_each(|(a, b)| a.swap_with_slice(b));
    total
}
