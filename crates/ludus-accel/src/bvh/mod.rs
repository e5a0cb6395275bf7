//! Four-wide bounding volume hierarchies (BVHs), in the layout that both tracers traverse.
//!
//! Their leaves hold [quads](quad), each of which is one triangle or two that share an edge.

pub(crate) mod aabb;
mod build;
pub mod compressed;
mod flattener;
pub mod geometry;
mod mesh_tree;
mod pairing;
pub mod quad;
pub(crate) mod refit;
pub mod triangle;
pub mod wide_tree;

use bytemuck::{Pod, Zeroable};
use glam::{Vec3A, Vec4};
use rayon::prelude::*;
use std::ops::Range;

pub use aabb::Aabb;

// A link is a node's index, a leaf, an instance, or one of two markers.
/// The bits below [`TWO_QUADS`] hold the first stored triangle, which is twice the first quad.
pub const LEAF: u32 = 0b10 << 30;
pub const INSTANCE: u32 = 0b11 << 30;
/// Marks a leaf that holds the next quad too.
const TWO_QUADS: u32 = 1 << 29;
/// The most quads that links can name.
pub const MAX_QUADS: u32 = TWO_QUADS / 2 - 1;
/// On the stack, marks the return from an instance to world space.
pub const LEAVE_INSTANCE: u32 = u32::MAX - 1;
/// The bottom of the stack, and the link of an unused child.
pub const DONE: u32 = u32::MAX;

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
        self.children().fold(Aabb::EMPTY, |all, (_, bounds)| all.union(&bounds))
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

/// The quads that a link to a leaf names.
#[inline]
pub fn leaf_quads(link: u32) -> Range<u32> {
    let first = link % TWO_QUADS / 2;
    first..first + 1 + link / TWO_QUADS % 2
}

/// Their stored triangles, some of which may be absent.
pub fn leaf_triangles(link: u32) -> Range<u32> {
    2 * leaf_quads(link).start..2 * leaf_quads(link).end
}

/// The same link, once this many nodes and quads have been put before those of its tree.
#[inline]
fn moved_link(link: u32, [nodes, quads]: [u32; 2]) -> u32 {
    match link {
        ..LEAF => link + nodes,
        LEAF..INSTANCE => link + 2 * quads,
        _ => link,
    }
}

/// A tree, or anything else that a link can lead to.
#[derive(Clone, Copy, Debug)]
pub struct Subtree {
    pub link: u32,
    pub bounds: Aabb,
    /// The most stack entries that a traversal of this subtree needs.
    pub stack_size: u32,
}
