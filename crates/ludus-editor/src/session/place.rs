//! Where the user is in the graph, and where they have been.

use crate::widgets::Lens;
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

    /// Drops whatever an edit has deleted. While a graph's file cannot be parsed nothing is dropped, so that a typing
    /// mistake does not lose the user's place.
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

impl Visits {
    /// Records a place that the user has left for a new one.
    pub fn leave(&mut self, place: Place) {
        self.back.push(place);
        self.back.drain(..self.back.len().saturating_sub(MAX_VISITS));
        self.forward.clear();
    }

    pub fn last_at(&self, trail: &Trail) -> Option<&Place> {
        self.back.iter().rfind(|it| it.trail == *trail)
    }

    /// Whether there is somewhere to go back to, and forward.
    pub fn can_travel(&self) -> [bool; 2] {
        [!self.back.is_empty(), !self.forward.is_empty()]
    }

    /// Moves `current` one step through the history, skipping places whose graphs are gone.
    pub fn travel(&mut self, current: &mut Place, graphs: &Graphs, is_back: bool) {
        let Self { back, forward } = self;
        let (from, to) = if is_back { (back, forward) } else { (forward, back) };
        from.retain(|place| !place.trail.sites(graphs).is_empty());
        to.extend(from.pop().map(|place| std::mem::replace(current, place)));
    }
}
