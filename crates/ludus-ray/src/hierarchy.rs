//! A plain binary hierarchy in world space, for shaders to walk. No ray of Ludus's own uses it.

use crate::records::NONE;
use glam::Vec3;

const LEAF_TRIANGLES: usize = 4;

/// A triangle's index, and the corners of its box.
pub type Item = (u32, [Vec3; 2]);

/// The corners of its box, its second child or [`NONE`], its first place among the items, and their number.
pub type Node = [u32; 9];

/// Appends the nodes over some items in preorder, and sorts those into the leaves' order. Each split is at the median
/// along the widest axis, so the depth is the logarithm of the count.
pub fn build(items: &mut [Item], first: u32, nodes: &mut Vec<Node>) {
    let Some([min, max]) = items.iter().map(|item| item.1).reduce(|[a, b], [c, d]| [a.min(c), b.max(d)]) else {
        return;
    };
    let ([a, b, c], [x, y, z], own) = (min.to_array().map(f32::to_bits), max.to_array().map(f32::to_bits), nodes.len());
    nodes.push([a, b, c, x, y, z, NONE, first, items.len() as u32]);
    if items.len() > LEAF_TRIANGLES {
        let (axis, half) = ((max - min).max_position(), items.len() / 2);
        let center = |item: &Item| item.1[0][axis] + item.1[1][axis];
        items.select_nth_unstable_by(half, |a, b| center(a).total_cmp(&center(b)).then(a.0.cmp(&b.0)));
        build(&mut items[..half], first, nodes);
        nodes[own][6] = nodes.len() as u32;
        build(&mut items[half..], first + half as u32, nodes);
    }
}
