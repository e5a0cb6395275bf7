//! The Properties panel, which shows the fields of whatever was selected last, in the World or in the graph.

use super::inspector;
use crate::session::Session;
use crate::{fields, widgets};
use eframe::egui::Ui;

pub fn show(ui: &mut Ui, session: &mut Session) {
    widgets::list().show(ui, |ui| {
        if session.is_world_in_hand {
            return inspector::show(ui, session);
        }
        match &Vec::from_iter(session.place.nodes.clone())[..] {
            // The same fields twice would be edited twice.
            _ if session.dialogs.iter().any(|it| it.is_live) => return widgets::hint(ui, "A dialog is open."),
            [] => widgets::hint(ui, format!("{}: no node is selected.", session.site())),
            [id] => fields::graph::node(ui, session, id),
            many => widgets::hint(ui, format!("{} nodes are selected.", many.len())),
        }
        ui.separator();
        widgets::section(ui, "Graph Settings", true, |ui| fields::graph::settings(ui, session));
    });
}
