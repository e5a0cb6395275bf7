//! Finds the cheapest way to divide a row of bins in two, by the surface area heuristic.

use crate::bvh::Aabb;

/// Some boxes in order, and how many items begin in each. An item may end in a later bin.
#[derive(Clone, Copy)]
pub struct Bins<const N: usize> {
    pub bounds: [Aabb; N],
    pub begun: [u32; N],
}

#[derive(Clone, Copy, Debug)]
pub struct Division {
    /// The sum, over both sides, of the area of the box times the number of items.
    pub cost: f32,
    /// The number of bins on the first side.
    pub place: usize,
    pub bounds: [Aabb; 2],
    pub counts: [u32; 2],
}

impl<const N: usize> Bins<N> {
    pub const EMPTY: Self = Self { bounds: [Aabb::EMPTY; N], begun: [0; N] };

    pub fn add_all(&mut self, other: &Self) {
        for bin in 0..N {
            self.bounds[bin] = self.bounds[bin].union(&other.bounds[bin]);
            self.begun[bin] += other.begun[bin];
        }
    }

    /// The cheapest division that costs less than `limit`, and that has at most `most` items on both sides together.
    #[inline]
    pub fn cheapest(&self, ended: &[u32; N], limit: f32, most: u32) -> Option<Division> {
        let mut afters = [(Aabb::EMPTY, 0); N];
        let mut after = (Aabb::EMPTY, 0);
        for bin in (1..N).rev() {
            after = (after.0.union(&self.bounds[bin]), after.1 + ended[bin]);
            afters[bin] = after;
        }
        let (mut befores, mut before, mut best) = ([(Aabb::EMPTY, 0); N], (Aabb::EMPTY, 0), (limit, 0));
        for place in 1..N {
            before = (before.0.union(&self.bounds[place - 1]), before.1 + self.begun[place - 1]);
            befores[place] = before;
            // An empty side has an infinite area and no items. Their product is no number, and so is never the least.
            let cost = before.0.half_area() * before.1 as f32 + afters[place].0.half_area() * afters[place].1 as f32;
            let is_best = (cost < best.0) & (before.1 + afters[place].1 <= most);
            best = std::hint::select_unpredictable(is_best, (cost, place), best);
        }
        let (cost, place) = best;
        let ((first, first_count), (second, second_count)) = (befores[place], afters[place]);
        (place > 0).then_some(Division { cost, place, bounds: [first, second], counts: [first_count, second_count] })
    }
}
