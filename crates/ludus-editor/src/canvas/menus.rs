//! The canvas's context menus.

use super::sheet::{Hit, Sheet, whole};
use super::{Action, COMMANDS, Canvas, edits, quick_add};
use crate::modal::ask_name;
use crate::session::{Request, Session};
use crate::{dialogs, fields};
use eframe::egui::{self, Pos2, Ui};
use ludus_graph::document::{Edge, Kind, PortType};
use ludus_project::free_name;
use ludus_project::graph::arrange::Arrangement;
use ludus_project::graph::presets::presets;
use ludus_project::graph::{Graphs, split};

const ARRANGEMENTS: [(&str, Arrangement); 9] = [
    ("Auto-arrange Selection", Arrangement::Columns),
    ("Align Left", Arrangement::Align(0, 0)),
    ("Align Horizontal Centres", Arrangement::Align(0, 1)),
    ("Align Right", Arrangement::Align(0, 2)),
    ("Align Top", Arrangement::Align(1, 0)),
    ("Align Vertical Centres", Arrangement::Align(1, 1)),
    ("Align Bottom", Arrangement::Align(1, 2)),
    ("Distribute Horizontally", Arrangement::Distribute(0)),
    ("Distribute Vertically", Arrangement::Distribute(1)),
];

fn layout(ui: &mut Ui, session: &mut Session, at: Pos2) {
    let nodes = session.place.nodes.clone();
    ui.menu_button("Layout", |ui| {
        if ui.button("Auto-arrange All").clicked() {
            let all = session
                .graphs()
                .configuration(&session.site())
                .into_iter()
                .flat_map(|it| &it.nodes)
                .map(|it| it.id.clone())
                .collect();
            session.edit_graph("Arrange", |graphs, site| graphs.arrange(site, &all, Arrangement::Columns));
            (session.place.lens, session.place.nodes) = Default::default();
        }
        for (title, arrangement) in ARRANGEMENTS {
            if ui.add_enabled(nodes.len() >= arrangement.fewest_nodes(), egui::Button::new(title)).clicked() {
                session.edit_graph("Arrange", |graphs, site| graphs.arrange(site, &nodes, arrangement));
            }
        }
    });
    if ui.button("Add Comment Frame…").clicked() {
        dialogs::graph::frame(session, session.graphs().new_frame(&session.site(), &nodes, whole(at.to_vec2())));
    }
}

/// If `node` names a Subgraph node, that node is made to call the new graph.
fn create_subgraph(ui: &mut Ui, session: &mut Session, node: Option<String>, at: Pos2) {
    if ui.button("Create Subgraph…").clicked() {
        ask_name(
            session,
            "Create Subgraph",
            free_name("Library", |name| session.graphs().has_graph(name)),
            move |session, name| {
                let made = session.edit_graph("Create Subgraph", |graphs, site| {
                    graphs.create_subgraph(site, name, node.as_deref(), whole(at.to_vec2()))
                });
                made.map(|id| session.enter(&id)).is_some()
            },
        );
    }
}

impl Canvas {
    fn commands(&mut self, ui: &mut Ui, session: &mut Session, actions: &[Action]) {
        for command in actions.iter().filter_map(|action| COMMANDS.iter().find(|it| it.2 == *action)) {
            command.button(ui, true).into_iter().for_each(|action| self.run(action, session, self.menu.1));
        }
    }

    pub(super) fn context_menu(&mut self, ui: &mut Ui, session: &mut Session, sheet: &Sheet) {
        let (hit, at) = self.menu.clone();
        match &hit {
            Hit::Card(id) if session.graphs().node(&session.site(), id).is_some() => {
                self.node_menu(ui, session, id, at)
            }
            Hit::Port(end, is_input) => self.port_menu(ui, session, end, *is_input),
            Hit::Wire(wire, number) | Hit::Point(wire, number) => {
                if matches!(hit, Hit::Point(..)) && ui.button("Remove Reroute Point").clicked() {
                    self.chosen = hit.clone();
                    self.run(Action::Delete, session, at);
                }
                if matches!(hit, Hit::Wire(..))
                    && sheet.wires.iter().any(|it| it.edge == *wire && it.can_route)
                    && ui.button("Add Reroute Point").clicked()
                {
                    edits::add_point(session, wire, *number, at);
                }
                self.wire_commands(ui, session, &wire.to, true);
            }
            Hit::Frame(id) | Hit::FrameCorner(id) => {
                let Some(frame) = session.graphs().frames(&session.site()).iter().find(|it| it.id == *id).cloned()
                else {
                    return;
                };
                let is_open = sheet.frames.contains(&frame);
                if ui.button("Edit Comment Frame…").clicked() {
                    dialogs::graph::frame(session, frame.clone());
                }
                if ui.button(if is_open { "Collapse Stage" } else { "Expand Stage" }).clicked() {
                    edits::set_collapsed(session, &frame, is_open);
                }
                if ui.button("Remove Comment Frame").clicked() {
                    session.edit_graph("Remove Frame", |graphs, site| graphs.remove_frame(site, id));
                }
            }
            _ => self.background_menu(ui, session, at),
        }
    }

    fn background_menu(&mut self, ui: &mut Ui, session: &mut Session, at: Pos2) {
        self.commands(ui, session, &[Action::QuickAdd]);
        ui.menu_button("Create Node", |ui| {
            for members in presets().chunk_by(|a, b| a.category == b.category) {
                ui.menu_button(members[0].category, |ui| {
                    members
                        .iter()
                        .filter(|it| ui.button(&it.name).on_hover_text(&it.purpose).clicked())
                        .for_each(|it| quick_add::add(session, it, at, None));
                });
            }
        });
        if ui.button("Apply Configuration Template…").clicked() {
            dialogs::templates::apply_template(session, None, whole(at.to_vec2()));
        }
        create_subgraph(ui, session, None, at);
        self.commands(ui, session, &[Action::Paste]);
        ui.separator();
        layout(ui, session, at);
        ui.separator();
        let editors = [
            ("Edit Inputs and Outputs…", dialogs::graph::interface as fn(&mut Session)),
            ("Edit Exposed Options…", |session| fields::options::open(session, None)),
            ("Edit Graph Settings…", dialogs::graph::settings),
            ("Capture Ray Paths", |session| session.requests.push(Request::PickRays(None))),
        ];
        editors.into_iter().filter(|(title, _)| ui.button(*title).clicked()).for_each(|(_, open)| open(session));
        ui.menu_button("Configurations", |ui| {
            dialogs::configurations::configuration_menu(ui, session, &session.site())
        });
        if ui.button("Remove Unused Shaders").clicked() {
            session.edit_and_tell("Remove Unused Shaders", |draft| draft.graphs.remove_unused_shaders());
        }
    }

    fn node_menu(&mut self, ui: &mut Ui, session: &mut Session, id: &str, at: Pos2) {
        let (graphs, site) = (session.graphs().clone(), session.site());
        let Some(kind) = graphs.node(&site, id) else { return };
        if ui.button("Edit Node…").clicked() {
            session.select_nodes([id.into()]);
            dialogs::graph::details(session, None);
        }
        self.commands(ui, session, &[Action::Rename, Action::Copy, Action::Duplicate, Action::Delete]);
        if Graphs::can_disable(kind)
            && ui.button(if kind.is_enabled() { "Disable Node" } else { "Enable Node" }).clicked()
        {
            session.edit_graph("Disable Node", |graphs, site| graphs.set_enabled(site, id, !kind.is_enabled()));
        }
        let programs = graphs.programs_of(kind);
        if !programs.is_empty() {
            ui.menu_button("View Shaders", |ui| {
                let chosen = programs
                    .iter()
                    .filter(|it| ui.button(&it.source).clicked())
                    .filter_map(|it| ludus_graph::package::files::inside(&it.source));
                session.requests.extend(chosen.map(|file| Request::Source { file, range: None }));
            });
        }
        let path = session.place.trail.path_to(&graphs, id);
        let traces = |path: &String| {
            session.screen.built().is_some_and(|it| {
                it.package
                    .linked
                    .steps
                    .iter()
                    .any(|step| step.ray().is_some() && format!("{}/", step.name).starts_with(&format!("{path}/")))
            })
        };
        if let Some(path) = path.filter(traces).filter(|_| ui.button("Capture Ray Paths").clicked()) {
            session.requests.push(Request::PickRays(Some(path)));
        }
        if matches!(kind, Kind::Subgraph(_)) {
            ui.separator();
            if ui.button("Open Subgraph").clicked() {
                session.enter(id);
            }
            create_subgraph(ui, session, Some(id.into()), at);
            if ui.button("Delete Subgraph and Library").clicked() {
                session.edit_and_tell("Delete Subgraph and Library", |draft| {
                    draft.graphs.delete_subgraph_and_library(&site, id)
                });
            }
        }
        ui.separator();
        layout(ui, session, at);
    }

    fn port_menu(&mut self, ui: &mut Ui, session: &mut Session, end: &str, is_input: bool) {
        let graphs = session.graphs().clone();
        let Some(configuration) = graphs.configuration(&session.site()) else { return };
        let wire = |other: String| {
            if is_input { Edge { from: other, to: end.into() } } else { Edge { from: end.into(), to: other } }
        };
        ui.menu_button(if is_input { "Connect From" } else { "Connect To" }, |ui| {
            egui::ScrollArea::vertical().max_height(360.0).show(ui, |ui| {
                let mut wires = Vec::from_iter(graphs.ends(configuration, !is_input).into_iter().map(wire));
                // A scene's members have no input on the card until they are wired, so the scene's own input offers them.
                let is_scene =
                    is_input && graphs.port(configuration, end, true).is_ok_and(|it| it.r#type == PortType::Scene);
                let members = wires
                    .iter()
                    .filter(|_| is_scene)
                    .map(|it| Edge { from: it.from.clone(), to: format!("{end}_{}", split(&it.from).1) });
                wires.extend(Vec::from_iter(members));
                for wire in wires.iter().filter(|it| graphs.check_link(configuration, it).is_ok()) {
                    if ui.button(if is_input { &wire.from } else { &wire.to }).clicked() {
                        edits::connect(session, wire);
                    }
                }
            });
        });
        self.wire_commands(ui, session, end, is_input);
    }

    fn wire_commands(&mut self, ui: &mut Ui, session: &mut Session, end: &str, is_input: bool) {
        if ui.button("Disconnect").clicked() {
            session.edit_graph("Disconnect", |graphs, site| graphs.disconnect(site, end, is_input));
        }
        if ui.button("Inspect Resource").clicked() {
            self.inspector = Some(super::resource::Inspector::new(session, end, is_input));
        }
    }
}
