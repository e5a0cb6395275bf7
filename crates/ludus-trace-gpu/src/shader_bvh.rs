//! A plain binary BVH in world space, for users' shaders to traverse. Ludus's own rays do not use it.

use glam::{Vec3, Vec3Swizzles, Vec4};
use ludus_shading::NONE;

/// With at least two triangles on each side of a split, there are fewer nodes than triangles.
const LEAST_TRIANGLES: usize = 2;
const BINS: usize = 12;
/// Beyond this depth, each split is at the median, so that no leaf is deeper than 48.
const MAX_UNEVEN_DEPTH: u32 = 24;

/// A triangle's index, and the corners of its box.
pub type Item = (u32, [Vec3; 2]);

/// The corners of the node's box, its second child or [`NONE`], the index of its first item, and its number of items.
pub type Node = [u32; 9];

/// A box and a number of items.
type Bin = ([Vec3; 2], usize);
const EMPTY: Bin = ([Vec3::MAX, Vec3::MIN], 0);

fn joined(([a, b], count): Bin, ([c, d], more): Bin) -> Bin {
    ([a.min(c), b.max(d)], count + more)
}

/// The keys by which items can be split: the box's centre along each axis, and its size. The size separates a large
/// wall from the small objects in front of it.
fn keys(&(_, [min, max]): &Item) -> Vec4 {
    (min + max).extend((max - min).max_element())
}

/// The split with the least surface area cost: the key to sort by, and the number of items in the first half.
///
/// Wald 2007, "On Fast Construction of SAH-Based Bounding Volume Hierarchies".
fn best_split(items: &[Item]) -> Option<(usize, usize)> {
    let [least, most] =
        items.iter().map(keys).fold([Vec4::MAX, Vec4::MIN], |[least, most], it| [least.min(it), most.max(it)]);
    let mut bins = [[EMPTY; BINS]; 4];
    for item in items {
        let places = (keys(item) - least) / (most - least) * BINS as f32;
        for (bins, place) in bins.iter_mut().zip(places.to_array().map(|it| (it as usize).min(BINS - 1))) {
            bins[place] = joined(bins[place], (item.1, 1));
        }
    }
    let cost = |([min, max], count): Bin| (max - min).dot((max - min).yzx()) * count as f32;
    let splits = (0..4).flat_map(|key| (1..BINS).map(move |end| (key, end))).filter_map(|(key, end)| {
        let [first, second] =
            [&bins[key][..end], &bins[key][end..]].map(|side| side.iter().copied().fold(EMPTY, joined));
        (first.1.min(second.1) >= LEAST_TRIANGLES).then(|| (cost(first) + cost(second), (key, first.1)))
    });
    splits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, split)| split)
}

/// Appends the nodes over some items in preorder, and sorts the items into the order of the leaves.
pub fn build(items: &mut [Item], first: u32, depth: u32, nodes: &mut Vec<Node>) {
    let ([min, max], 1..) = items.iter().map(|item| (item.1, 1)).fold(EMPTY, joined) else { return };
    let ([a, b, c], [x, y, z], own) = (min.to_array().map(f32::to_bits), max.to_array().map(f32::to_bits), nodes.len());
    nodes.push([a, b, c, x, y, z, NONE, first, items.len() as u32]);
    if items.len() >= 2 * LEAST_TRIANGLES {
        let uneven = (depth < MAX_UNEVEN_DEPTH).then(|| best_split(items)).flatten();
        let (key, count) = uneven.unwrap_or(((max - min).max_position(), items.len() / 2));
        items.select_nth_unstable_by(count, |a, b| keys(a)[key].total_cmp(&keys(b)[key]).then(a.0.cmp(&b.0)));
        build(&mut items[..count], first, depth + 1, nodes);
        nodes[own][6] = nodes.len() as u32;
        build(&mut items[count..], first + count as u32, depth + 1, nodes);
    }
}
