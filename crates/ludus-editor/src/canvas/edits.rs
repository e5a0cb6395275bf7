//! The edits that the canvas's gestures, menus and keys share.

use super::sheet::whole;
use crate::session::Session;
use eframe::egui::Pos2;
use glam::IVec2;
use ludus_graph::document::{Edge, Frame};
use ludus_project::graph::{Graphs, Site};

pub fn connect(session: &mut Session, wire: &Edge) {
    session.edit_graph("Connect", |graphs, site| graphs.connect(site, wire));
}

/// Changes a copy of a wire's points.
pub fn reroute(
    graphs: &mut Graphs,
    site: &Site,
    wire: &Edge,
    change: impl FnOnce(&mut Vec<IVec2>),
) -> ludus_core::Result<()> {
    let mut points = graphs.configuration(site).map(|it| Graphs::route(it, wire)).unwrap_or_default();
    change(&mut points);
    graphs.set_route(site, wire, &points)
}

pub fn add_point(session: &mut Session, wire: &Edge, piece: usize, at: Pos2) {
    session.edit_graph("Add Reroute Point", |graphs, site| {
        reroute(graphs, site, wire, |points| points.insert(piece.min(points.len()), whole(at.to_vec2())))
    });
}

pub fn set_collapsed(session: &mut Session, frame: &Frame, collapsed: bool) {
    session.place.revealed = None;
    session.edit_graph(if collapsed { "Collapse Stage" } else { "Expand Stage" }, |graphs, site| {
        graphs.set_frame(site, Frame { collapsed, ..frame.clone() })
    });
}

pub fn paste(session: &mut Session, text: &str, at: Pos2) {
    if let Some(nodes) = session.edit_graph("Paste Nodes", |graphs, site| graphs.paste(site, text, whole(at.to_vec2())))
    {
        session.select_nodes(nodes);
    }
}
