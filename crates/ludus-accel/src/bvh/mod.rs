//! Four-wide bounding volume hierarchies (BVHs), in the layout that both tracers traverse.
//!
//! obvhs builds a binary tree (Meister and Bittner 2018, "Parallel Locally-Ordered Clustering for Bounding Volume
//! Hierarchy Construction", then reinsertion), and we widen it.

pub mod geometry;
pub(crate) mod refit;
pub mod triangle;
pub mod wide_tree;

use crate::bvh::triangle::Triangle;
use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, Vec3A, Vec4};
use ludus_scene::Bounds;
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::bvh2::leaf_collapser::collapse;
use obvhs::bvh2::reinsertion::ReinsertionOptimizer;
use obvhs::ploc::{PlocBuilder, PlocSearchDistance, SortPrecision};
use rayon::prelude::*;

// A link is a node's index, a leaf, an instance, or one of two markers.
/// Bits 28 and 29 hold the triangle count less one, and the bits below them the first triangle.
pub const LEAF: u32 = 0b10 << 30;
pub const INSTANCE: u32 = 0b11 << 30;
pub const INDEX_MASK: u32 = (1 << 28) - 1;
/// On the stack, marks the return from an instance to world space.
pub const LEAVE_INSTANCE: u32 = u32::MAX - 1;
/// The bottom of the stack, and the link of an unused child.
pub const DONE: u32 = u32::MAX;

const MAX_LEAF_TRIANGLES: u32 = 4;
/// The cost of a binary node, in triangle tests.
const NODE_COST: f32 = 0.7;
/// Scales the size above which obvhs tries to split a triangle. That threshold follows the mean size, and a few large
/// walls raise the mean so far that long, thin triangles would otherwise stay whole.
const SPLIT_SIZE: f32 = 0.15;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Node {
    /// Least X, greatest X, least Y, and so on. Each lane is one child.
    pub planes: [Vec4; 6],
    pub links: [u32; 4],
}

impl Node {
    /// A node whose boxes are inside out, so that no ray enters them. They are finite so that no product with them is
    /// undefined.
    const EMPTY: Self = {
        let (least, greatest) = (Vec4::splat(1e18), Vec4::splat(-1e18));
        Self { planes: [least, greatest, least, greatest, least, greatest], links: [DONE; 4] }
    };

    pub fn child_bounds(&self, lane: usize) -> Aabb {
        let corner =
            |side: usize| Vec3A::new(self.planes[side][lane], self.planes[2 + side][lane], self.planes[4 + side][lane]);
        Aabb::new(corner(0), corner(1))
    }

    pub fn set_child_bounds(&mut self, lane: usize, bounds: &Aabb) {
        for axis in 0..3 {
            (self.planes[2 * axis][lane], self.planes[2 * axis + 1][lane]) = (bounds.min[axis], bounds.max[axis]);
        }
    }

    /// The link and the box of each child that is in use.
    pub fn children(&self) -> impl Iterator<Item = (u32, Aabb)> {
        (0..4).filter(|&lane| self.links[lane] != DONE).map(|lane| (self.links[lane], self.child_bounds(lane)))
    }

    pub fn bounds(&self) -> Aabb {
        self.children().fold(Aabb::INVALID, |all, (_, bounds)| all.union(&bounds))
    }
}

/// The sum of the areas of the nodes' boxes, to which the cost of a traversal is proportional.
pub fn total_area(nodes: &[Node]) -> f32 {
    let areas = |Node { planes, .. }: &Node| {
        let [x, y, z] = [0, 2, 4].map(|least| (planes[least + 1] - planes[least]).max(Vec4::ZERO));
        f64::from((x * y + y * z + z * x).element_sum())
    };
    // Summed in fixed runs, so that the result does not depend on the threads.
    let runs: Vec<f64> = nodes.par_chunks(4096).map(|run| run.iter().map(areas).sum()).collect();
    runs.iter().sum::<f64>() as f32
}

pub fn transformed(bounds: Aabb, transform: &DAffine3) -> Aabb {
    let Bounds { min, max } = Bounds::of_transformed([bounds.min.into(), bounds.max.into()], transform);
    Aabb::new(min.as_vec3a(), max.as_vec3a())
}

/// The stored triangles that a link to a leaf names.
#[inline]
pub fn leaf_triangles(link: u32) -> std::ops::Range<u32> {
    link & INDEX_MASK..(link & INDEX_MASK) + (link >> 28 & 3) + 1
}

/// A tree, or anything else that a link can lead to.
#[derive(Clone, Copy, Debug)]
pub struct Subtree {
    pub link: u32,
    pub bounds: Aabb,
    /// The most stack entries that a traversal of this subtree needs.
    pub stack_size: u32,
}

/// Grows a box by the largest rounding error that the slab test and the triangle test can make within `around`.
pub fn pad(bounds: Aabb, around: Aabb) -> Aabb {
    let margin = 2.0 * f32::EPSILON * (around.min.abs().max(around.max.abs()) + around.diagonal().max_element());
    Aabb::new(bounds.min - margin, bounds.max + margin)
}

/// Builds a tree over `source`, appending its nodes and, in leaf order, its triangles.
///
/// Large, slanted triangles are split among several leaves, so some are stored more than once.
pub fn build_over_triangles(source: &[Triangle], nodes: &mut Vec<Node>, stored: &mut Vec<Triangle>) -> Option<Subtree> {
    let shapes: Vec<_> = (source.par_iter().map(Triangle::wide_corners))
        .map(|[v0, v1, v2]| obvhs::triangle::Triangle { v0, v1, v2 })
        .collect();
    let mut boxes: Vec<Aabb> = shapes.par_iter().map(|shape| shape.aabb()).collect();
    let mut owners: Vec<u32> = (0..source.len() as u32).collect();
    let largest = boxes.iter().map(Aabb::half_area).reduce(f32::max)?;
    let mean = boxes.iter().map(|bounds| f64::from(bounds.half_area())).sum::<f64>() / boxes.len() as f64;
    obvhs::splits::split_aabbs_preset(&mut boxes, &mut owners, &shapes, SPLIT_SIZE * mean as f32, largest);
    boxes
        .par_iter_mut()
        .zip(&owners)
        .for_each(|(bounds, &owner)| *bounds = pad(*bounds, shapes[owner as usize].aabb()));
    drop(shapes);
    let mut binary = build_binary(&boxes, owners);
    collapse(&mut binary, MAX_LEAF_TRIANGLES, NODE_COST);
    let mut members: Vec<u32> = Vec::new();
    stored.reserve(boxes.len());
    Some(widen(&binary, nodes, &mut |owners| {
        members.clear();
        members.extend(owners);
        members.sort_unstable();
        members.dedup();
        let link = LEAF | (members.len() as u32 - 1) << 28 | stored.len() as u32 & INDEX_MASK;
        stored.extend(members.iter().map(|&member| source[member as usize]));
        (link, 0)
    }))
}

/// Builds a tree whose leaves are other trees.
pub fn build_over_subtrees(subtrees: &[Subtree], nodes: &mut Vec<Node>) -> Option<Subtree> {
    if subtrees.len() < 2 {
        return subtrees.first().copied();
    }
    let boxes: Vec<Aabb> = subtrees.iter().map(|subtree| subtree.bounds).collect();
    let binary = build_binary(&boxes, (0..boxes.len() as u32).collect());
    Some(widen(&binary, nodes, &mut |members| {
        let subtree = subtrees[members[0] as usize];
        (subtree.link, subtree.stack_size)
    }))
}

fn build_binary(boxes: &[Aabb], owners: Vec<u32>) -> Bvh2 {
    let mut builder = PlocBuilder::with_capacity(boxes.len());
    let mut binary = builder.build(PlocSearchDistance::Medium, boxes, owners, SortPrecision::U64, 3);
    ReinsertionOptimizer::default().run(&mut binary, 0.1, None);
    binary
}

/// Makes each wide node by opening the largest binary child until there are four.
///
/// `make_leaf` turns a leaf's members into a link and the stack size below it.
fn widen(binary: &Bvh2, nodes: &mut Vec<Node>, make_leaf: &mut dyn FnMut(&[u32]) -> (u32, u32)) -> Subtree {
    let mut tree = Subtree { link: nodes.len() as u32, bounds: *binary.nodes[0].aabb(), stack_size: 0 };
    // Each entry: a wide node to fill, its binary node, and the siblings that may wait on the stack above it.
    let mut pending = vec![(nodes.len(), 0, 0)];
    nodes.push(Node::EMPTY);
    let mut children = Vec::new();
    while let Some((wide, top, waiting_above)) = pending.pop() {
        children.push(top);
        let area = |child: usize| binary.nodes[child].aabb().half_area();
        while children.len() < 4
            && let Some(place) = (0..children.len())
                .filter(|&place| !binary.nodes[children[place]].is_leaf())
                .max_by(|&a, &b| area(children[a]).total_cmp(&area(children[b])))
        {
            let first = binary.nodes[children.swap_remove(place)].first_index as usize;
            children.extend([first, first + 1]);
        }
        // Unused children count too: a ray that has overflowed enters every box.
        let waiting = waiting_above + 3;
        for (lane, child) in children.drain(..).enumerate() {
            let node = &binary.nodes[child];
            nodes[wide].set_child_bounds(lane, node.aabb());
            nodes[wide].links[lane] = if node.is_leaf() {
                let members = &binary.primitive_indices[node.first_index as usize..][..node.prim_count as usize];
                let (link, below) = make_leaf(members);
                tree.stack_size = tree.stack_size.max(waiting + below);
                link
            } else {
                pending.push((nodes.len(), child, waiting));
                nodes.push(Node::EMPTY);
                nodes.len() as u32 - 1
            };
        }
    }
    tree
}
