//! The names of the panels, and their arrangement as the preferences store it.

use egui_dock::{DockState, Node, NodeIndex, Split, Tree};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Tab {
    World,
    Graph,
    Viewport,
    Canvas,
    Source,
    Plan,
    Textures,
    Reference,
    Properties,
    Errors,
    Rays,
    Api,
    Material,
}

impl Tab {
    pub const ALL: [(Self, &str); 13] = [
        (Self::World, "World"),
        (Self::Graph, "Graph Files"),
        (Self::Viewport, "Viewport"),
        (Self::Canvas, "Canvas"),
        (Self::Source, "Source"),
        (Self::Plan, "Plan"),
        (Self::Textures, "Textures"),
        (Self::Reference, "Reference"),
        (Self::Properties, "Properties"),
        (Self::Errors, "Error List"),
        (Self::Rays, "Ray Paths"),
        (Self::Api, "API"),
        (Self::Material, "Material"),
    ];

    pub fn title(self) -> &'static str {
        Self::ALL[self as usize].1
    }
}

/// An arrangement as it is stored, which owes nothing to the docking library's version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Layout {
    /// Tabs that share an area, and the index of the one in front.
    Tabs(Vec<Tab>, usize),
    /// Two areas side by side, and the fraction of the width that the first takes.
    Across(f32, Box<[Layout; 2]>),
    /// Two areas one above the other, and the fraction of the height that the first takes.
    Down(f32, Box<[Layout; 2]>),
}

impl Default for Layout {
    fn default() -> Self {
        use Tab::*;
        let column = |share, top: &[Tab], bottom: &[Tab]| {
            Self::Down(share, [top, bottom].map(|tabs| Self::Tabs(tabs.into(), 0)).into())
        };
        let middle = column(0.52, &[Viewport], &[Canvas, Source, Plan, Textures, Reference, Material]);
        let right = Self::Across(0.725, [middle, column(0.62, &[Properties], &[Errors, Rays, Api])].into());
        Self::Across(0.155, [column(0.52, &[World], &[Graph]), right].into())
    }
}

impl Layout {
    pub fn of(tree: &Tree<Tab>, node: NodeIndex) -> Option<Self> {
        let halves = || Some(Box::new([Self::of(tree, node.left())?, Self::of(tree, node.right())?]));
        match tree.iter().nth(node.0)? {
            Node::Empty => None,
            Node::Leaf(leaf) => Some(Self::Tabs(leaf.tabs.clone(), leaf.active.0)),
            Node::Horizontal(split) => Some(Self::Across(split.fraction, halves()?)),
            Node::Vertical(split) => Some(Self::Down(split.fraction, halves()?)),
        }
    }

    /// Builds this arrangement in place of `node`, which must be a leaf.
    fn build(&self, tree: &mut Tree<Tab>, node: NodeIndex) {
        let (split, share, halves) = match self {
            Self::Tabs(tabs, front) => {
                tree[node] = Node::leaf_with(if tabs.is_empty() { vec![Tab::Viewport] } else { tabs.clone() });
                return drop(tree.set_active_tab(node, *front));
            }
            Self::Across(share, halves) => (Split::Right, share, halves),
            Self::Down(share, halves) => (Split::Below, share, halves),
        };
        let nodes = tree.split_tabs(node, split, share.clamp(0.05, 0.95), vec![Tab::Viewport]);
        halves.iter().zip(nodes).for_each(|(half, node)| half.build(tree, node));
    }

    pub fn dock(&self) -> DockState<Tab> {
        let mut dock = DockState::new(vec![Tab::Viewport]);
        self.build(dock.main_surface_mut(), NodeIndex::root());
        dock
    }
}
