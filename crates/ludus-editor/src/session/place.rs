//! Where the user is in the graph, and where they have been.

use super::{Request, Session};
use crate::widgets::Lens;
use crate::workspace::Tab;
use ludus_project::graph::tracing::{Direction, Trail};
use ludus_project::graph::{Graphs, Site};
use std::collections::BTreeSet;

const MAX_VISITS: usize = 64;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Place {
    pub trail: Trail,
    pub nodes: BTreeSet<String>,
    /// With `None`, the canvas fits the selection, or else everything.
    pub lens: Option<Lens>,
    pub trace: Option<Direction>,
    /// A node whose frame is drawn open, though it is saved as collapsed.
    pub revealed: Option<String>,
    /// The end of a wire that a problem has named, and whether it is an input.
    pub ringed: Option<(String, bool)>,
}

#[derive(Debug, Default)]
pub struct Visits {
    back: Vec<Place>,
    forward: Vec<Place>,
}

impl Place {
    pub fn at(trail: Trail) -> Self {
        Self { trail, ..Self::default() }
    }

    pub fn at_root(graphs: &Graphs) -> Self {
        Self::at(Trail::at(graphs.default_site(graphs.root())))
    }

    pub fn site(&self, graphs: &Graphs) -> Site {
        self.trail.sites(graphs).pop().unwrap_or(self.trail.start.clone())
    }

    /// After an edit. A file that cannot be read for the moment keeps its place.
    pub(super) fn repair(&mut self, graphs: &Graphs) {
        if graphs
            .texts()
            .keys()
            .any(|name| name.ends_with(ludus_graph::package::GRAPH_ENDING) && !graphs.assets().contains_key(name))
        {
            return;
        }
        match self.trail.sites(graphs).len() {
            0 => *self = Self::at_root(graphs),
            levels if levels <= self.trail.nodes.len() => {
                *self =
                    Self::at(Trail { start: self.trail.start.clone(), nodes: self.trail.nodes[..levels - 1].into() })
            }
            _ => {}
        }
        let site = self.site(graphs);
        self.nodes.retain(|node| graphs.node(&site, node).is_some());
        self.trace.take_if(|_| self.nodes.is_empty());
    }
}

impl Session {
    pub fn site(&self) -> Site {
        self.place.site(self.graphs())
    }

    pub fn select_nodes(&mut self, nodes: impl IntoIterator<Item = String>) {
        (self.place.nodes, self.place.ringed, self.is_world_in_hand) = (nodes.into_iter().collect(), None, false);
        self.context.request_repaint();
    }

    pub fn visit(&mut self, place: Place) {
        self.visits.back.push(std::mem::replace(&mut self.place, place));
        self.visits.back.drain(..self.visits.back.len().saturating_sub(MAX_VISITS));
        self.visits.forward.clear();
        self.is_world_in_hand = false;
        self.requests.push(Request::Show(Tab::Canvas));
    }

    /// Returns to a level of the breadcrumbs, as it was last seen.
    pub fn visit_trail(&mut self, trail: Trail) {
        self.visit(self.visits.back.iter().rfind(|it| it.trail == trail).cloned().unwrap_or(Place::at(trail)));
    }

    pub fn enter(&mut self, node: &str) {
        let mut trail = self.place.trail.clone();
        trail.nodes.push(node.into());
        if trail.sites(self.graphs()).len() > trail.nodes.len() {
            self.visit_trail(trail);
        } else {
            self.tell(format!("The graph that {node} names is missing, or cannot be read"));
        }
    }

    pub fn reveal_node(&mut self, trail: Trail, node: &str) {
        self.visit(Place { nodes: [node.to_owned()].into(), revealed: Some(node.into()), ..Place::at(trail) });
    }

    /// Whether there is somewhere to go back to, and forward.
    pub fn can_travel(&self) -> [bool; 2] {
        [!self.visits.back.is_empty(), !self.visits.forward.is_empty()]
    }

    pub fn travel(&mut self, is_back: bool) {
        let Visits { back, forward } = &mut self.visits;
        let (from, to) = if is_back { (back, forward) } else { (forward, back) };
        from.retain(|place| !place.trail.sites(&self.project.draft().graphs).is_empty());
        to.extend(from.pop().map(|place| std::mem::replace(&mut self.place, place)));
    }

    /// After an undo or a redo, selects any nodes that it has brought back.
    pub fn follow_step(&mut self, before: &Graphs) {
        let site = self.site();
        let nodes = self.graphs().configuration(&site).into_iter().flat_map(|it| &it.nodes);
        let new =
            Vec::from_iter(nodes.filter(|node| before.node(&site, &node.id).is_none()).map(|node| node.id.clone()));
        if !new.is_empty() && before.configuration(&site).is_some() {
            self.select_nodes(new);
        }
    }
}
