//! Improves the top of a binary tree by taking out large subtrees, and putting each back where it adds the least area.
//! A top-down build cannot see what a split does to the levels below, and this repairs its worst guesses.
//!
//! Bittner, Hapala and Havran 2013, "Fast Insertion-Based Optimization of Bounding Volume Hierarchies".

use crate::bvh::Aabb;

/// How many subtrees each round moves. Ten times as many gain under 1%.
const MOST_MOVES: usize = 2048;
const ROUNDS: u32 = 2;
const MOST_ADDED_DEPTH: usize = 16;
/// A search gives up after this many steps. Only boxes that all overlap make it that long.
const MAX_STEPS: usize = 256;

#[derive(Clone, Copy, Debug)]
pub struct Joint {
    pub bounds: Aabb,
    pub children: Option<[usize; 2]>,
}

struct Optimizer<'a> {
    joints: &'a mut [Joint],
    parents: Vec<Option<usize>>,
    root: usize,
    /// A search's joints that are still to be tried, each with what its ancestors' areas would grow by.
    pending: Vec<(usize, f32)>,
}

/// The last joint must be the root. Returns the new root, or `None` if the tree has grown too deep, as one over boxes that
/// lie inside each other can.
pub fn optimize(joints: &mut [Joint]) -> Option<usize> {
    let (count, allowed_depth) =
        (MOST_MOVES.min(joints.len() / 4), depth_of(joints, joints.len() - 1) + MOST_ADDED_DEPTH);
    let mut parents = vec![None; joints.len()];
    for (parent, joint) in joints.iter().enumerate() {
        joint.children.into_iter().flatten().for_each(|child| parents[child] = Some(parent));
    }
    let mut optimizer = Optimizer { root: joints.len() - 1, joints, parents, pending: Vec::new() };
    for _ in 0..ROUNDS {
        let sized = |(index, joint): (usize, &Joint)| (!joint.bounds.half_area().to_bits(), index);
        let mut largest = Vec::from_iter(optimizer.joints.iter().enumerate().map(sized));
        largest.select_nth_unstable(count);
        largest.truncate(count);
        largest.sort_unstable();
        largest.into_iter().for_each(|(_, joint)| optimizer.reinsert(joint));
    }
    Some(optimizer.root).filter(|&root| depth_of(optimizer.joints, root) <= allowed_depth)
}

fn depth_of(joints: &[Joint], root: usize) -> usize {
    let below = |level: &Vec<usize>| Vec::from_iter(level.iter().filter_map(|&it| joints[it].children).flatten());
    std::iter::successors(Some(vec![root]), |level| Some(below(level)).filter(|it| !it.is_empty())).count()
}

impl Optimizer<'_> {
    fn reinsert(&mut self, joint: usize) {
        let Some((parent, [first, second])) = self.parents[joint].and_then(|it| Some((it, self.joints[it].children?)))
        else {
            return;
        };
        let (sibling, bounds) = (first + second - joint, self.joints[joint].bounds);
        self.replace(parent, sibling);
        // It stays where it was, unless another place is clearly better. Ties would let equal boxes pile up in a chain.
        let growth = |it: usize| self.joints[it].bounds.union(&bounds).half_area() - self.joints[it].bounds.half_area();
        let ancestors = std::iter::successors(self.parents[sibling], |&it| self.parents[it]);
        let old_cost = self.joints[sibling].bounds.union(&bounds).half_area() + ancestors.map(growth).sum::<f32>();
        let partner = self.cheapest_partner(&bounds, 0.99 * old_cost).unwrap_or(sibling);
        self.joints[parent] =
            Joint { bounds: bounds.union(&self.joints[partner].bounds), children: Some([joint, partner]) };
        self.replace(partner, parent);
        self.parents[partner] = Some(parent);
    }

    /// The joint beside which a box adds the least area to the tree, if that is less than `limit`.
    fn cheapest_partner(&mut self, bounds: &Aabb, mut limit: f32) -> Option<usize> {
        let (area, mut best) = (bounds.half_area(), None);
        self.pending.clear();
        self.pending.push((self.root, 0.0));
        for _ in 0..MAX_STEPS {
            let Some((index, growth)) = self.pending.pop() else { break };
            let joint = &self.joints[index];
            let cost = growth + joint.bounds.union(bounds).half_area();
            if cost < limit {
                (limit, best) = (cost, Some(index));
            }
            let growth = cost - joint.bounds.half_area();
            self.pending.extend(
                joint.children.filter(|_| growth + area < limit).into_iter().flatten().map(|child| (child, growth)),
            );
        }
        best
    }

    /// Links a joint where another was, and refits the boxes above it.
    fn replace(&mut self, old: usize, new: usize) {
        self.parents[new] = self.parents[old];
        let Some(parent) = self.parents[new] else { return self.root = new };
        self.joints[parent].children =
            self.joints[parent].children.map(|both| both.map(|it| if it == old { new } else { it }));
        let mut next = Some(parent);
        while let Some((index, [first, second])) = next.and_then(|it| Some((it, self.joints[it].children?))) {
            let bounds = self.joints[first].bounds.union(&self.joints[second].bounds);
            let before = std::mem::replace(&mut self.joints[index].bounds, bounds);
            next = self.parents[index].filter(|_| (before.min, before.max) != (bounds.min, bounds.max));
        }
    }
}
