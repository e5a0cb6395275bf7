//! A binary tree, and its collapse into the four-wide tree of least cost.
//!
//! Ylitie, Karras and Laine 2017, "Efficient Incoherent Ray Traversal on GPUs Through Compressed Wide BVHs", section 3.1.

use super::reinsertion::{self, Joint};
use crate::bvh::{Aabb, LEAF, Node, Subtree, TWO_QUADS, moved_link};
use rayon::prelude::*;

/// The cost of testing a quad, over that of testing a node's four boxes.
const QUAD_COST: f32 = 0.8;

/// A four-wide tree whose links count from its own first node and quad.
#[derive(Debug, Default)]
pub struct Tree {
    pub root: Option<Subtree>,
    /// Children are stored after their parents.
    pub nodes: Vec<Node>,
    /// The item of each quad that the leaves name. An item that was cut is listed more than once.
    pub items: Vec<u32>,
    /// Trees whose nodes and quads follow this tree's own, in this order.
    pub parts: Vec<Tree>,
}

impl Tree {
    /// The numbers of nodes and of quads, with those of the parts.
    pub fn size(&self) -> [u32; 2] {
        let own = [self.nodes.len() as u32, self.items.len() as u32];
        self.parts.iter().map(Self::size).fold(own, |[nodes, quads], [more, others]| [nodes + more, quads + others])
    }

    /// Fills arrays of the tree's [size](Self::size), which begin at these indices of the whole scene's arrays.
    pub fn write<Q: Send>(
        self,
        (mut nodes, mut quads): (&mut [Node], &mut [Q]),
        mut first: [u32; 2],
        quad_of: &(impl Fn(u32) -> Q + Sync),
    ) {
        let own = Self { parts: Vec::new(), ..self };
        let places = std::iter::once(own).chain(self.parts).map(|tree| {
            let (start, size @ [node_count, quad_count]) = (first, tree.size());
            first = [0, 1].map(|it| first[it] + size[it]);
            let place = nodes.split_off_mut(..node_count as usize).zip(quads.split_off_mut(..quad_count as usize));
            (tree, start, place.expect("the arrays have the tree's size"))
        });
        Vec::from_iter(places).into_par_iter().for_each(|(tree, first, (nodes, quads))| {
            let moved = |node: Node| Node { links: node.links.map(|link| moved_link(link, first)), ..node };
            nodes.iter_mut().zip(tree.nodes).for_each(|(place, node)| *place = moved(node));
            quads.iter_mut().zip(tree.items).for_each(|(place, item)| *place = quad_of(item));
        });
    }
}

#[derive(Debug)]
enum Content {
    /// The second child is the entry before, and the first is this many entries before that.
    Children(u32),
    Quad(u32),
    /// A tree that has its final link.
    Linked {
        link: u32,
        stack_size: u32,
    },
    Part(Box<Tree>),
}

#[derive(Debug)]
struct Entry {
    bounds: Aabb,
    /// The least cost of the subtree as at most one, two and three children of a wide node.
    costs: [f32; 3],
    /// Whether it is cheaper as a leaf of two quads than as a node.
    is_pair: bool,
    content: Content,
}

/// Binary trees, one after another. Children are stored before their parents.
#[derive(Debug, Default)]
pub struct Binary(Vec<Entry>);

impl Binary {
    pub fn with_room_for(leaves: usize) -> Self {
        Self(Vec::with_capacity(2 * leaves))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn append(&mut self, mut other: Self) {
        if self.0.is_empty() { *self = other } else { self.0.append(&mut other.0) }
    }

    fn push_leaf(&mut self, bounds: Aabb, cost: f32, content: Content) {
        self.0.push(Entry { bounds, costs: [cost * bounds.half_area(); 3], is_pair: false, content });
    }

    pub fn push_quad(&mut self, bounds: Aabb, item: u32) {
        self.push_leaf(bounds, QUAD_COST, Content::Quad(item));
    }

    pub fn push_linked(&mut self, Subtree { link, bounds, stack_size }: Subtree) {
        self.push_leaf(bounds, 1.0, Content::Linked { link, stack_size });
    }

    pub fn push_part(&mut self, part: Tree) {
        self.push_leaf(part.root.map_or(Aabb::EMPTY, |it| it.bounds), 1.0, Content::Part(part.into()));
    }

    /// Gives the last two trees a parent. The second of them starts at `middle`. A wide node costs its area, and
    /// `memory_cost` besides.
    #[inline]
    pub fn join(&mut self, middle: usize, memory_cost: f32) {
        let (first, second) = (&self.0[middle - 1], &self.0[self.len() - 1]);
        let (bounds, [a, b]) = (first.bounds.union(&second.bounds), [first.costs, second.costs]);
        let as_node = bounds.half_area() + memory_cost + (a[0] + b[2]).min(a[1] + b[1]).min(a[2] + b[0]);
        let as_pair = 2.0 * QUAD_COST * bounds.half_area();
        let is_pair =
            matches!((&first.content, &second.content), (Content::Quad(_), Content::Quad(_))) && as_pair <= as_node;
        let as_one = if is_pair { as_pair } else { as_node };
        let as_two = as_one.min(a[0] + b[0]);
        let costs = [as_one, as_two, as_two.min(a[0] + b[1]).min(a[1] + b[0])];
        self.0.push(Entry { bounds, costs, is_pair, content: Content::Children((self.len() - middle) as u32) });
    }

    /// The same tree, with its largest subtrees [reinserted](reinsertion). A very large one, as over a forest of
    /// instances, is left as it is: copying it would double a build's memory, and moving so few subtrees gains little.
    pub fn optimized(self, memory_cost: f32) -> Self {
        if self.len() > 1 << 17 {
            return self;
        }
        let joint = |entry: usize| Joint { bounds: self.0[entry].bounds, children: self.children(entry) };
        let mut joints = Vec::from_iter((0..self.len()).map(joint));
        let Some(root) = reinsertion::optimize(&mut joints) else { return self };
        let (mut new, mut old) = (Self(Vec::with_capacity(self.len())), Vec::from_iter(self.0.into_iter().map(Some)));
        // `None` stands for joining the last two trees. `ends` holds where each tree that has no parent yet ends.
        let (mut pending, mut ends) = (vec![Some(root)], Vec::new());
        while let Some(next) = pending.pop() {
            match next.map(|index| (index, joints[index].children)) {
                Some((_, Some([first, second]))) => {
                    pending.extend([None, Some(second), Some(first)]);
                    continue;
                }
                Some((index, None)) => new.0.extend(old[index].take()),
                None => {
                    new.join(ends[ends.len() - 2], memory_cost);
                    ends.truncate(ends.len() - 2);
                }
            }
            ends.push(new.len());
        }
        new
    }

    fn children(&self, entry: usize) -> Option<[usize; 2]> {
        let Content::Children(apart) = self.0[entry].content else { return None };
        Some([entry - 1 - apart as usize, entry - 1])
    }

    /// Lists the cheapest choice of at most `room` entries that cover the subtrees of two siblings.
    fn choose(&self, siblings @ [first, second]: [usize; 2], room: usize, chosen: &mut Vec<usize>) {
        let cost = |share: &usize| self.0[first].costs[share - 1] + self.0[second].costs[room - share - 1];
        let share = (1..room).min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or(1);
        for (entry, room) in siblings.into_iter().zip([share, room - share]) {
            let costs = &self.0[entry].costs;
            // Costs that have overflowed or vanished are all equal. Opening such entries keeps the tree shallow.
            let opens = room > 1 && (costs[room - 1] < costs[0] || !costs[0].is_normal());
            match self.children(entry).filter(|_| opens) {
                Some(children) => self.choose(children, room, chosen),
                None => chosen.push(entry),
            }
        }
    }

    /// Collapses the last tree. The links to its nodes count from `first_node`.
    pub fn collapse(mut self, first_node: u32) -> Tree {
        let Some(top) = self.len().checked_sub(1) else { return Tree::default() };
        let mut tree = Tree {
            nodes: Vec::with_capacity(self.len() / 4),
            items: Vec::with_capacity(self.len() / 2 + 1),
            ..Tree::default()
        };
        // The root is the only child of a node that is not kept. Each pending node comes with its binary children, and
        // with the number of links that may wait on the stack when it is entered.
        let (mut above, mut pending, mut parts) = (Node::EMPTY, vec![(None, None, 0)], Vec::new());
        let (mut chosen, mut stack_size) = (vec![top], 0);
        while let Some((place, children, waiting)) = pending.pop() {
            if let Some(children) = children {
                self.choose(children, 4, &mut chosen);
            }
            let mut node = Node::EMPTY;
            for (lane, entry) in chosen.drain(..).enumerate() {
                node.set_child_bounds(lane, &self.0[entry].bounds);
                let (link, below) = match self.children(entry).filter(|_| !self.0[entry].is_pair) {
                    Some(children) => {
                        // Unused children count too: a ray that has overflowed enters every box.
                        pending.push((Some(tree.nodes.len()), Some(children), waiting + 3));
                        tree.nodes.push(Node::EMPTY);
                        (first_node + tree.nodes.len() as u32 - 1, 0)
                    }
                    None => self.take_leaf(entry, &mut tree, || parts.push((place, lane))),
                };
                (node.links[lane], stack_size) = (link, stack_size.max(waiting + below));
            }
            *place.map_or(&mut above, |place| &mut tree.nodes[place]) = node;
        }
        let mut first = [tree.nodes.len() as u32, tree.items.len() as u32];
        for ((place, lane), part) in parts.into_iter().zip(&tree.parts) {
            let link = &mut place.map_or(&mut above, |place| &mut tree.nodes[place]).links[lane];
            (*link, first) = (moved_link(*link, first), [0, 1].map(|it| first[it] + part.size()[it]));
        }
        Tree { root: Some(Subtree { link: above.links[0], bounds: self.0[top].bounds, stack_size }), ..tree }
    }

    /// Moves what an entry holds into the tree. Returns the link to it, and the stack that it needs.
    fn take_leaf(&mut self, entry: usize, tree: &mut Tree, on_part: impl FnOnce()) -> (u32, u32) {
        let link = LEAF + 2 * tree.items.len() as u32;
        match &mut self.0[entry].content {
            Content::Linked { link, stack_size } => (*link, *stack_size),
            Content::Part(part) => {
                on_part();
                let root = part.root.expect("no part is empty");
                tree.parts.push(std::mem::take(part));
                (root.link, root.stack_size)
            }
            Content::Quad(item) => {
                tree.items.push(*item);
                (link, 0)
            }
            Content::Children(_) => {
                let quad = |it: &Entry| if let Content::Quad(item) = it.content { Some(item) } else { None };
                tree.items.extend(self.0[entry - 2..entry].iter().filter_map(quad));
                (link | TWO_QUADS, 0)
            }
        }
    }
}
