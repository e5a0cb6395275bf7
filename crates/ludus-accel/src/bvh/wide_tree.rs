//! An eight-wide BVH, collapsed from the four-wide one. Both use the same quads.

use crate::bvh::geometry::Geometry;
use crate::bvh::triangle::CUT_OUT;
use crate::bvh::{Aabb, DONE, INSTANCE, LEAF, leaf_quads};
use rayon::prelude::*;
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
/// For the same reason, a node that groups reach becomes a pack only if it has no more quads than this.
const MOST_QUADS_FOR_GROUPS: u32 = 2;
/// Few groups reach a box that has less than this share of the area of the whole scene's box.
const LEAST_AREA_FOR_GROUPS: f32 = 1e-4;
/// The subtrees of a larger tree that span at most this many quads are converted side by side.
const PART_QUADS: u32 = 8192;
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

/// Converts one tree.
struct Builder<'a> {
    geometry: &'a Geometry,
    /// The span of quads below each four-wide node.
    spans: &'a [[u32; 2]],
    /// The quads of the tree.
    range: [u32; 2],
    /// The half area below which a box is left to walks.
    walked_area: f32,
}

/// A converted tree, whose links count from its own first node.
struct Part {
    nodes: Vec<WideNode>,
    root: u32,
    depth: usize,
}

/// Puts parts after some nodes, on all threads. Returns the link to each part's root.
fn append(nodes: &mut Vec<WideNode>, parts: Vec<Part>) -> Vec<u32> {
    let mut firsts = vec![nodes.len()];
    parts.iter().for_each(|part| firsts.push(firsts[firsts.len() - 1] + part.nodes.len()));
    let moved = |part: usize, link: u32| if link < PACK { link + firsts[part] as u32 } else { link };
    let node = |index: usize| {
        let part = firsts.partition_point(|&first| first <= index) - 1;
        let node = parts[part].nodes[index - firsts[part]];
        WideNode { links: node.links.map(|link| moved(part, link)), ..node }
    };
    nodes.reserve_exact(firsts[parts.len()] - firsts[0]);
    nodes.par_extend((firsts[0]..firsts[parts.len()]).into_par_iter().with_min_len(1024).map(node));
    parts.iter().enumerate().map(|(place, part)| moved(place, part.root)).collect()
}

/// The span of quads below each four-wide node.
fn spans(geometry: &Geometry) -> Vec<[u32; 2]> {
    // A node is large, so its links are gathered on all threads before one thread walks them.
    let links: Vec<_> =
        geometry.nodes[..geometry.layout.first_top_node].par_iter().with_min_len(4096).map(|it| it.links).collect();
    let mut spans = vec![EVERYTHING; geometry.nodes.len()];
    // Outside the top tree, children are stored after their parents, so going backwards visits children first.
    for (node, links) in links.into_iter().enumerate().rev() {
        let links = links.into_iter().filter(|&link| link != DONE);
        spans[node] = links.map(|link| span_of(link, &spans)).fold([u32::MAX, 0], joined);
    }
    spans
}

impl WideTree {
    pub fn new(geometry: &Geometry) -> Self {
        let spans = spans(geometry);
        let convert = |root: u32, triangles: [u32; 2], walked_area: f32| {
            Builder { geometry, spans: &spans, range: triangles.map(|it| it / 2), walked_area }.convert(root)
        };
        let scene_area = geometry.nodes.get(geometry.root as usize).map_or(0.0, |root| root.bounds().half_area());
        let Part { mut nodes, root, depth } =
            convert(geometry.root, [0, geometry.flattened_count as u32], LEAST_AREA_FOR_GROUPS * scene_area);
        let shared = Vec::from_iter(
            geometry.layout.shared.values().filter_map(|&(tree, triangles)| Some((tree?.link, triangles))),
        );
        // No group enters an instance.
        let parts: Vec<Part> =
            shared.par_iter().map(|&(root, triangles)| convert(root, triangles, f32::INFINITY)).collect();
        let depth = depth + parts.iter().map(|it| it.depth).max().unwrap_or(0);
        let roots: HashMap<_, _> = shared.iter().map(|it| it.1).zip(append(&mut nodes, parts)).collect();
        let mesh_roots =
            geometry.placements.iter().map(|it| roots.get(&it.triangles).copied().unwrap_or(DONE)).collect();
        Self { nodes, root, mesh_roots, stack_size: (WIDTH - 1) * depth + 3 }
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

fn span_of(link: u32, spans: &[[u32; 2]]) -> [u32; 2] {
    match link {
        ..LEAF => spans[link as usize],
        LEAF..INSTANCE => [leaf_quads(link).start, leaf_quads(link).end],
        _ => EVERYTHING,
    }
}

impl Builder<'_> {
    fn convert(&self, root: u32) -> Part {
        match self.pack(span_of(root, self.spans)) {
            None if root < LEAF => self.convert_nodes(root),
            pack => Part { nodes: Vec::new(), root: pack.unwrap_or(root), depth: 0 },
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
            let span = span_of(link, self.spans);
            let merge = |other: &Child| {
                let (span, all) = (joined(span, other.span), bounds.union(&other.bounds));
                let factor =
                    if all.half_area() < self.walked_area { MERGED_AREA_FOR_WALKS } else { MERGED_AREA_FOR_GROUPS };
                let pays = all.half_area() < factor * (bounds.half_area() + other.bounds.half_area());
                Some(Child { link: self.pack(span).filter(|_| pays)?, bounds: all, span })
            };
            let is_cheap_pack = span[1] - span[0] <= MOST_QUADS_FOR_GROUPS || bounds.half_area() < self.walked_area;
            match (first..children.len()).find_map(|place| Some((place, merge(&children[place])?))) {
                Some((place, merged)) => children[place] = merged,
                None => children.push(Child {
                    link: self.pack(span).filter(|_| is_cheap_pack).unwrap_or(link),
                    bounds,
                    span,
                }),
            }
        }
    }

    /// Makes each wide node by replacing its largest children with their own children, for as long as those fit.
    fn convert_nodes(&self, root: u32) -> Part {
        const EMPTY: WideNode = {
            let (least, greatest) = ([1e18; WIDTH], [-1e18; WIDTH]);
            WideNode { planes: [least, greatest, least, greatest, least, greatest], links: [DONE; WIDTH] }
        };
        let is_short = |link: u32| self.spans[link as usize][1] - self.spans[link as usize][0] <= PART_QUADS;
        let (mut nodes, mut deepest, mut put_off) = (vec![EMPTY], 0, Vec::new());
        let (mut pending, mut children, mut closed) = (vec![(0, root, 1)], Vec::new(), Vec::new());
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
                if link < PACK && is_short(link) && !is_short(root) {
                    put_off.push((link, wide, lane, depth));
                } else if link < PACK {
                    pending.push((nodes.len(), link, depth + 1));
                    link = nodes.len() as u32;
                    nodes.push(EMPTY);
                }
                let node = &mut nodes[wide];
                node.links[lane] = link;
                for axis in 0..3 {
                    (node.planes[2 * axis][lane], node.planes[2 * axis + 1][lane]) =
                        (bounds.min[axis], bounds.max[axis]);
                }
            }
        }
        let parts: Vec<Part> = put_off.par_iter().map(|it| self.convert_nodes(it.0)).collect();
        deepest = parts.iter().zip(&put_off).map(|(part, it)| it.3 + part.depth).fold(deepest, usize::max);
        for (root, (_, wide, lane, _)) in append(&mut nodes, parts).into_iter().zip(put_off) {
            nodes[wide].links[lane] = root;
        }
        Part { nodes, root: 0, depth: deepest }
    }
}
