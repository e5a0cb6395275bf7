//! Builds a BVH from the top down, on all threads. The result does not depend on how many there are.
//!
//! Each list of references is divided in two, by an [object split](object_split) or, where that is cheaper, by a
//! [spatial split](spatial_split). The binary tree is then [improved](reinsertion) and [collapsed](collapse). Small parts of a large scene are
//! collapsed as soon as they are built, so that the whole binary tree is never in memory.

mod bins;
mod collapse;
mod object_split;
mod reference;
mod reinsertion;
mod spatial_split;

use crate::bvh::{Aabb, Subtree};
use collapse::Binary;
use glam::Vec3A;
use object_split::ObjectSplit;
use reference::{bounds_of, partition};
use spatial_split::SpatialSplit;

pub use collapse::Tree;
pub use reference::Reference;

/// A part has at most this many references, and this share of the area of the whole tree's box.
const PART_REFERENCES: usize = 4096;
const PART_AREA: f32 = 1.0 / 256.0;
/// A spatial split is slow to find. It is sought only if the object split's boxes overlap by these shares of the area of
/// their parent's box, and of the whole tree's.
const LEAST_OVERLAP: f32 = 0.3;
const LEAST_OVERLAP_OF_ALL: f32 = 3e-5;
/// Shorter lists stay on one thread.
const SHARED_REFERENCES: usize = 256;
/// Beyond this depth, lists are simply halved. That bounds the depth, whatever the geometry.
const MAX_UNEVEN_DEPTH: u32 = 64;

/// The corners of the quad that has a number.
pub type Corners<'a> = &'a (dyn Fn(u32) -> [Vec3A; 4] + Sync);

#[derive(Clone, Copy)]
enum Items<'a> {
    Quads(Corners<'a>),
    Subtrees(&'a [Subtree]),
}

#[derive(Clone, Copy)]
struct Builder<'a> {
    items: Items<'a>,
    /// A subtree whose box has no more area than this may be a part.
    part_area: f32,
    least_overlap: f32,
    /// What a node costs besides its area. It fills up the small nodes, which few rays visit.
    memory_cost: f32,
}

/// A list of references that is to become a subtree.
struct Job<'a> {
    references: &'a mut [Reference],
    bounds: Aabb,
    /// How many more references spatial splits may add.
    spare: u32,
    depth: u32,
}

/// Builds a tree over quads. Large, slanted ones are cut, so that several leaves hold them. That at most doubles
/// their number.
///
/// The surface area heuristic takes rays to be spread evenly. On a vast ground they are not: nearly all stay within
/// `core_reach` of the origin. So what lies beyond that in each direction gets a subtree of its own, which they pass by.
pub fn over_quads(mut references: Vec<Reference>, corners: Corners, core_reach: Option<f32>) -> Tree {
    let (mut rest, mut binary) = (&mut references[..], Binary::default());
    let mut add = |references: &mut [Reference]| {
        let (middle, spare) = (binary.len(), references.len() as u32);
        binary.append(build(references, Items::Quads(corners), spare));
        if 0 < middle && middle < binary.len() {
            binary.join(middle, 0.0);
        }
    };
    for (reach, side) in core_reach.into_iter().flat_map(|reach| (0..6).map(move |side| (reach, side))) {
        let count = partition(rest, |it| [it.bounds().min, -it.bounds().max][side % 2][side / 2] > reach);
        add(rest.split_off_mut(..count).unwrap_or_default());
    }
    add(rest);
    binary.collapse(0)
}

/// Builds a tree whose leaves are other trees. The links to its own nodes count from `first_node`.
pub fn over_subtrees(subtrees: &[Subtree], first_node: u32) -> Tree {
    let mut references = Vec::from_iter((0..).zip(subtrees).map(|(item, it)| Reference::new(it.bounds, item)));
    build(&mut references, Items::Subtrees(subtrees), 0).collapse(first_node)
}

fn build(references: &mut [Reference], items: Items, spare: u32) -> Binary {
    let (bounds, mut binary) = (bounds_of(references), Binary::default());
    if !references.is_empty() {
        let area = bounds.half_area();
        let part_area = if let Items::Quads(_) = items { PART_AREA * area } else { -1.0 };
        let builder = Builder {
            items,
            part_area,
            least_overlap: LEAST_OVERLAP_OF_ALL * area,
            memory_cost: area / references.len() as f32,
        };
        builder.add(Job { references, bounds, spare, depth: 0 }, &mut binary);
        binary = binary.optimized(builder.memory_cost);
    }
    binary
}

impl Builder<'_> {
    /// Appends a job's binary tree.
    fn add(&self, job: Job, binary: &mut Binary) {
        let count = job.references.len();
        if let [first, rest @ ..] = &*job.references
            && count <= 2
        {
            self.add_leaf(first, binary);
            if let [second] = rest {
                self.add_leaf(second, binary);
                binary.join(binary.len() - 1, self.memory_cost);
            }
        } else if (SHARED_REFERENCES..=PART_REFERENCES).contains(&count) && job.bounds.half_area() <= self.part_area {
            let mut own = Binary::with_room_for(count);
            Self { part_area: -1.0, ..*self }.add(job, &mut own);
            binary.push_part(own.collapse(0));
        } else {
            let mut copied = Vec::new();
            let [first, second] = self.divide(job, &mut copied);
            let middle;
            if first.references.len().min(second.references.len()) >= SHARED_REFERENCES
                && (self.part_area >= 0.0 || count > PART_REFERENCES)
            {
                let mut other = Binary::default();
                rayon::join(|| self.add(first, binary), || self.add(second, &mut other));
                middle = binary.len();
                binary.append(other);
            } else {
                self.add(first, binary);
                middle = binary.len();
                self.add(second, binary);
            }
            binary.join(middle, self.memory_cost);
        }
    }

    #[inline]
    fn add_leaf(&self, reference: &Reference, binary: &mut Binary) {
        match self.items {
            Items::Quads(_) => binary.push_quad(reference.bounds(), reference.item()),
            Items::Subtrees(subtrees) => binary.push_linked(subtrees[reference.item() as usize]),
        }
    }

    /// The spatial split that is cheaper than a job's object split, if there is one.
    fn spatial_split(&self, job: &Job, object: &ObjectSplit) -> Option<(SpatialSplit, Corners<'_>)> {
        let Items::Quads(corners) = self.items else { return None };
        let overlap = object.division.bounds[0].intersection(&object.division.bounds[1]);
        if job.spare == 0
            || overlap.is_empty()
            || overlap.half_area() < (LEAST_OVERLAP * job.bounds.half_area()).max(self.least_overlap)
        {
            return None;
        }
        let split = SpatialSplit::cheapest(job.references, &job.bounds, corners, object.division.cost, job.spare)?;
        Some((split, corners))
    }

    /// Divides a job in two. If references are cut, the shorter list moves to `copied`.
    #[inline(never)]
    fn divide<'a>(&self, job: Job<'a>, copied: &'a mut Vec<Reference>) -> [Job<'a>; 2] {
        let object = (job.depth < MAX_UNEVEN_DEPTH).then(|| ObjectSplit::cheapest(job.references)).flatten();
        let spatial = object.and_then(|object| self.spatial_split(&job, &object));
        let Job { references, mut spare, depth, .. } = job;
        let (mut lists, mut known_bounds): ([&mut [Reference]; 2], _);
        if let Some((split, corners)) = spatial {
            let shorter = usize::from(split.division.counts[1] < split.division.counts[0]);
            *copied = split.cut_all(references, corners, shorter);
            spare = spare.saturating_sub(copied.len() as u32);
            let staying = partition(references, |it| split.side_of(it) != shorter);
            copied.extend_from_slice(&references[staying..]);
            (lists, known_bounds) = ([&mut references[..staying], copied], None);
        } else {
            let count = object.map_or(0, |split| split.apply(references));
            (lists, known_bounds) = (references.split_at_mut(count).into(), object.map(|it| it.division.bounds));
        }
        if lists.iter().any(|it| it.is_empty()) {
            let all = lists.into_iter().find(|it| !it.is_empty()).expect("no job is empty");
            (lists, known_bounds) = (all.split_at_mut(all.len() / 2).into(), None);
        }
        let bounds = known_bounds.unwrap_or_else(|| lists.each_ref().map(|list| bounds_of(list)));
        // Each side's share of the spare references is its share of the cost.
        let costs = [0, 1].map(|side| bounds[side].half_area() * lists[side].len() as f32);
        let first_spare = ((spare as f32 * costs[0] / (costs[0] + costs[1]) + 0.5) as u32).min(spare);
        let [first, second] = lists;
        [(first, bounds[0], first_spare), (second, bounds[1], spare - first_spare)]
            .map(|(references, bounds, spare)| Job { references, bounds, spare, depth: depth + 1 })
    }
}
