//! Selecting entries of the World and nodes of the graph, and moving between graphs.

use super::{Place, Request, Session};
use crate::layout::Tab;
use ludus_project::graph::tracing::Trail;
use ludus_project::graph::{Graphs, Site};
use ludus_project::world::{self, Entry, Section};
use ludus_scene::Bounds;
use std::collections::HashSet;

impl Session {
    pub fn select(&mut self, entries: Vec<Entry>) {
        (self.selection, self.is_world_in_hand) = (entries, true);
        self.context.request_repaint();
    }

    /// Handles a click on an entry, or on nothing. With `adds`, the entry joins or leaves the selection.
    pub fn click_entry(&mut self, entry: Option<Entry>, adds: bool) {
        let mut selection = if adds { self.selection.clone() } else { Vec::new() };
        match selection.iter().position(|it| Some(it) == entry.as_ref()) {
            Some(index) => drop(selection.remove(index)),
            None => selection.extend(entry),
        }
        self.select(selection);
    }

    /// Selects a material, and shows it in the Material panel.
    pub fn open_material(&mut self, id: &str) {
        self.select(vec![Section::Material.entry(id)]);
        self.requests.push(Request::Show(Tab::Material));
    }

    /// Lists the World's own materials, and then those of its assets.
    pub fn material_ids(&self) -> Vec<&str> {
        let of_scene = self.scene.loaded.iter().flat_map(|it| it.scene().materials.values()).map(|it| it.name.as_str());
        let (world, mut seen) = (&self.draft().world, HashSet::new());
        let own = Section::Material.ids(world).into_iter().filter(|id| !world::is_of_asset(world, id));
        own.chain(of_scene.filter(|id| world::is_of_asset(world, id))).filter(|id| seen.insert(*id)).collect()
    }

    /// Gives the bounds of some entries as the draft places them, which may be ahead of the loaded scene.
    pub fn bounds_of(&self, entries: &[Entry]) -> Option<Bounds> {
        let of_entry = |entry: &Entry| {
            let placement = world::placement(&self.draft().world, entry)?;
            let loaded = self.scene.loaded.as_ref();
            let mesh =
                loaded.and_then(|it| it.scene().mesh_of(it.instances(std::slice::from_ref(entry)).next()?.1).bounds());
            Some(Bounds::of_transformed(mesh.unwrap_or_default(), &placement))
        };
        entries.iter().filter_map(of_entry).reduce(Bounds::union)
    }

    pub fn site(&self) -> Site {
        self.place.site(self.graphs())
    }

    pub fn select_nodes(&mut self, nodes: impl IntoIterator<Item = String>) {
        (self.place.nodes, self.place.ringed, self.is_world_in_hand) = (nodes.into_iter().collect(), None, false);
        self.context.request_repaint();
    }

    pub fn visit(&mut self, place: Place) {
        self.visits.leave(std::mem::replace(&mut self.place, place));
        self.is_world_in_hand = false;
        self.requests.push(Request::Show(Tab::Canvas));
    }

    /// Returns to a level of the breadcrumbs, as it was last seen.
    pub fn visit_trail(&mut self, trail: Trail) {
        self.visit(self.visits.last_at(&trail).cloned().unwrap_or(Place::at(trail)));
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

    pub fn travel(&mut self, is_back: bool) {
        self.visits.travel(&mut self.place, &self.project.draft().graphs, is_back);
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
