//! The menu that adds, copies and deletes configurations and graphs.

use crate::modal::ask_name;
use crate::session::Session;
use eframe::egui::Ui;
use ludus_core::Result;
use ludus_project::free_name;
use ludus_project::graph::tracing::Trail;
use ludus_project::graph::{Graphs, Site};

/// Asks for a name, makes a configuration with it, and shows that.
fn create(
    session: &mut Session,
    title: &'static str,
    name: String,
    make: impl Fn(&mut Graphs, &str) -> Result<Site> + 'static,
) {
    ask_name(session, title, name, move |session, name| {
        session
            .edit_graph(title, |graphs, _| make(graphs, name))
            .map(|site| session.visit_trail(Trail::at(site)))
            .is_some()
    });
}

pub fn configuration_menu(ui: &mut Ui, session: &mut Session, site: &Site) {
    let (graphs, own) = (session.graphs().clone(), site.clone());
    let free = |stem: &str| {
        free_name(stem, |id| graphs.configuration(&Site { configuration: id.into(), ..site.clone() }).is_some())
    };
    if ui.button("Add Configuration…").clicked() {
        let file = site.file.clone();
        create(session, "Add Configuration", free("Configuration"), move |graphs, name| {
            graphs.add_configuration(&file, name)
        });
    }
    if ui.button("Duplicate Configuration…").clicked() {
        create(
            session,
            "Duplicate Configuration",
            free(&format!("{}Copy", site.configuration)),
            move |graphs, name| graphs.duplicate_configuration(&own, name),
        );
    }
    if ui.button("Make It the Default").clicked() {
        session.edit_graph("Set Default", |graphs, _| graphs.set_default(site));
    }
    if ui.button("Delete Configuration").clicked() {
        session.edit_graph("Delete Configuration", |graphs, _| graphs.delete_configuration(site));
    }
    ui.separator();
    if ui.button("Duplicate Graph…").clicked() {
        let (file, id) =
            (site.file.clone(), graphs.assets().get(&site.file).map(|it| it.id.clone()).unwrap_or_default());
        create(
            session,
            "Duplicate Graph",
            free_name(&format!("{id}Copy"), |name| graphs.has_graph(name)),
            move |graphs, name| graphs.duplicate_graph(&file, name),
        );
    }
    if ui.button("Delete Graph").clicked() {
        session.edit_graph("Delete Graph", |graphs, _| graphs.delete_graph(&site.file));
    }
}
