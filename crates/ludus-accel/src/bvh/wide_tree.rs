//! An eight-wide BVH, collapsed from the four-wide one. Both use the same quads.

use crate::bvh::geometry::Geometry;
use crate::bvh::triangle::CUT_OUT;
use crate::bvh::{Aabb, DONE, INSTANCE, LEAF, leaf_quads};
use std::collections::HashMap;

pub const WIDTH: usize = 8;
/// The least link to a *pack*: two to [`WIDTH`] consecutive quads, none with holes. Bits 28 to 30 hold their count
/// less one, and the bits below them the first. A pack may include quads from outside its subtree, but they belong
/// to the same mesh or to the world, so testing them too does no harm. All other links are as in the four-wide tree.
pub const PACK: u32 = 1 << 28;
/// Two children share a pack if the area of its box is less than this many times the areas of their own boxes. A walk
/// tests a whole pack at once. A group of rays pays for each quad, and so has the lower factor.
const MERGED_AREA_FOR_WALKS: f32 = 1.3;
const MERGED_AREA_FOR_GROUPS: f32 = 0.7;
/// Few groups reach a box that has less than this share of the area of the whole scene's box.
const LEAST_AREA_FOR_GROUPS: f32 = 1e-4;
/// The span given to any link that leads to an instance. It is too long for a pack.
const EVERYTHING: [u32; 2] = [0, u32::MAX];

#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
pub struct WideNode {
    pub planes: [[f32; WIDTH]; 6],
    pub links: [u32; WIDTH],
}

#[derive(Debug, Default)]
pub struct WideTree {
    pub nodes: Vec<WideNode>,
    pub root: u32,
    /// By instance: the root of its shared mesh.
    pub mesh_roots: Vec<u32>,
    /// The most entries that any traversal puts on its stack.
    pub stack_size: usize,
}

/// A link of the four-wide tree, or a pack.
#[derive(Clone, Copy)]
struct Child {
    link: u32,
    bounds: Aabb,
    /// The first quad below it, and the one after the last.
    span: [u32; 2],
}

struct Builder<'a> {
    geometry: &'a Geometry,
    nodes: Vec<WideNode>,
    /// The span of quads below each four-wide node.
    spans: Vec<[u32; 2]>,
    /// The quads of the tree that is being converted.
    range: [u32; 2],
    /// The half area below which a box of that tree is left to walks.
    walked_area: f32,
}

impl WideTree {
    pub fn new(geometry: &Geometry) -> Self {
        let spans = vec![EVERYTHING; geometry.nodes.len()];
        let scene_area = geometry.nodes.get(geometry.root as usize).map_or(0.0, |root| root.bounds().half_area());
        let (nodes, walked_area) = (Vec::with_capacity(spans.len() / 4), LEAST_AREA_FOR_GROUPS * scene_area);
        let mut builder = Builder { geometry, nodes, spans, range: [0; 2], walked_area };
        // Outside the top tree, children are stored after their parents, so going backwards visits children first.
        for node in (0..geometry.layout.first_top_node).rev() {
            let links = geometry.nodes[node].links.into_iter().filter(|&link| link != DONE);
            builder.spans[node] = links.map(|link| builder.span_of(link)).fold([u32::MAX, 0], joined);
        }
        let (root, top_depth) = builder.add_tree(geometry.root, [0, geometry.flattened_count as u32 / 2]);
        // No group enters an instance.
        builder.walked_area = f32::INFINITY;
        let mut trees = HashMap::new();
        let mesh_roots = Vec::from_iter(geometry.placements.iter().map(|it| match it.triangles {
            [first, end] if first < end => {
                trees.entry(first).or_insert_with(|| builder.add_tree(it.root, [first / 2, end / 2])).0
            }
            _ => DONE,
        }));
        let depth = top_depth + trees.values().map(|tree| tree.1).max().unwrap_or(0);
        Self { nodes: builder.nodes, root, mesh_roots, stack_size: (WIDTH - 1) * depth + 3 }
    }
}

/// The number of quads in the pack that a link names.
#[inline(always)]
pub fn pack_size(link: u32) -> usize {
    (link / PACK) as usize % WIDTH + 1
}

fn joined(a: [u32; 2], b: [u32; 2]) -> [u32; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}

impl Builder<'_> {
    /// Converts one tree, and returns its root and its depth.
    fn add_tree(&mut self, root: u32, range: [u32; 2]) -> (u32, usize) {
        self.range = range;
        match self.pack(self.span_of(root)) {
            None if root < LEAF => self.add_nodes(root),
            pack => (pack.unwrap_or(root), 0),
        }
    }

    fn span_of(&self, link: u32) -> [u32; 2] {
        match link {
            ..LEAF => self.spans[link as usize],
            LEAF..INSTANCE => [leaf_quads(link).start, leaf_quads(link).end],
            _ => EVERYTHING,
        }
    }

    /// The link to a pack that holds these quads, if one can. A whole [`WIDTH`] can be read from its start.
    fn pack(&self, [first, end]: [u32; 2]) -> Option<u32> {
        let last_start = self.range[1].checked_sub(WIDTH as u32).filter(|&start| start >= self.range[0])?;
        let start = Some(first.min(last_start)).filter(|_| end - first <= WIDTH as u32)?;
        let link = (end - start - 1).max(1) * PACK + start;
        let quads = &self.geometry.quads[start as usize..][..pack_size(link)];
        (!self.geometry.has_holes || quads.iter().all(|it| it.identity.tag & CUT_OUT == 0)).then_some(link)
    }

    /// Appends a node's children, merging neighbours that fit in one pack.
    fn open(&self, node: u32, children: &mut Vec<Child>) {
        let first = children.len();
        for (link, bounds) in self.geometry.nodes[node as usize].children() {
            let span = self.span_of(link);
            let merge = |other: &Child| {
                let (span, all) = (joined(span, other.span), bounds.union(&other.bounds));
                let factor =
                    if all.half_area() < self.walked_area { MERGED_AREA_FOR_WALKS } else { MERGED_AREA_FOR_GROUPS };
                let pays = all.half_area() < factor * (bounds.half_area() + other.bounds.half_area());
                Some(Child { link: self.pack(span).filter(|_| pays)?, bounds: all, span })
            };
            match (first..children.len()).find_map(|place| Some((place, merge(&children[place])?))) {
                Some((place, merged)) => children[place] = merged,
                None => children.push(Child { link: self.pack(span).unwrap_or(link), bounds, span }),
            }
        }
    }

    /// Makes each wide node by replacing its largest children with their own children, for as long as those fit.
    fn add_nodes(&mut self, root: u32) -> (u32, usize) {
        const EMPTY: WideNode = {
            let (least, greatest) = ([1e18; WIDTH], [-1e18; WIDTH]);
            WideNode { planes: [least, greatest, least, greatest, least, greatest], links: [DONE; WIDTH] }
        };
        let (first, mut deepest) = (self.nodes.len(), 0);
        let (mut pending, mut children, mut closed) = (vec![(first, root, 1)], Vec::new(), Vec::new());
        self.nodes.push(EMPTY);
        while let Some((wide, top, depth)) = pending.pop() {
            deepest = deepest.max(depth);
            self.open(top, &mut children);
            while children.len() + closed.len() < WIDTH
                && let Some(place) = (0..children.len())
                    .filter(|&place| children[place].link < PACK)
                    .max_by(|&a, &b| children[a].bounds.half_area().total_cmp(&children[b].bounds.half_area()))
            {
                let (largest, before) = (children.swap_remove(place), children.len());
                self.open(largest.link, &mut children);
                if children.len() + closed.len() > WIDTH {
                    children.truncate(before);
                    closed.push(largest);
                }
            }
            for (lane, Child { mut link, bounds, .. }) in children.drain(..).chain(closed.drain(..)).enumerate() {
                if link < PACK {
                    pending.push((self.nodes.len(), link, depth + 1));
                    link = self.nodes.len() as u32;
                    self.nodes.push(EMPTY);
                }
                let node = &mut self.nodes[wide];
                node.links[lane] = link;
                for axis in 0..3 {
                    (node.planes[2 * axis][lane], node.planes[2 * axis + 1][lane]) =
                        (bounds.min[axis], bounds.max[axis]);
                }
            }
        }
        (first as u32, deepest)
    }
}
