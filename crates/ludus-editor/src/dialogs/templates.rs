//! New Render Graph, and Apply Configuration Template.

use crate::modal::{self, confirm_or_cancel, first_field, question};
use crate::project::{opening, saving};
use crate::session::Session;
use crate::widgets;
use eframe::egui::{self, Ui};
use glam::IVec2;
use heck::ToUpperCamelCase;
use ludus_core::{Error, ErrorCode};
use ludus_graph::package::scaffold;
use ludus_project::free_name;
use ludus_project::graph::templates::{Template, catalog};
use ludus_project::graph::tracing::Trail;

/// Returns whether another was chosen.
fn list(ui: &mut Ui, all: &[Template], chosen: &mut usize) -> bool {
    let before = *chosen;
    egui::ScrollArea::vertical().max_height(200.0).min_scrolled_height(200.0).auto_shrink([false, true]).show(
        ui,
        |ui| {
            for (index, template) in all.iter().enumerate() {
                if widgets::item(ui, index == *chosen, template.name).clicked() {
                    *chosen = index;
                }
            }
        },
    );
    ui.separator();
    ui.allocate_ui(egui::vec2(ui.available_width(), 36.0), |ui| {
        ui.set_min_height(36.0);
        widgets::hint(ui, all[*chosen].summary);
    });
    *chosen != before
}

fn create_graph(session: &mut Session, template: &str, name: &str) {
    let Some(folder) = session.project.home().map(|home| home.folder.join("graphs").join(name)) else { return };
    if session.report(scaffold::new_graph(&folder, template, None, &Default::default())).is_some() {
        opening::open_graph(session, &folder);
        session.tell(format!("Created graphs/{name}"));
    }
}

pub fn new_graph(session: &mut Session, template: Option<&str>) {
    let (all, graphs) = (catalog(), session.project.home().map(|home| home.folder.join("graphs")));
    let is_taken = move |name: &str| graphs.as_ref().is_some_and(|it| it.join(name).symlink_metadata().is_ok());
    let mut chosen = all.iter().position(|it| it.name == template.unwrap_or(scaffold::DEFAULT_TEMPLATE)).unwrap_or(0);
    let mut name = free_name("Main", &is_taken);
    modal::open(session, "New Render Graph", 460.0, move |ui, session| {
        list(ui, &all, &mut chosen);
        let is_entered = widgets::row(ui, "Folder in graphs/", "", |ui| first_field(ui, "New name", &mut name));
        confirm_or_cancel(ui, "Create", is_entered, || {
            let (template, name) = (all[chosen].name, name.trim().to_owned());
            if !ludus_graph::is_identity(&name) || is_taken(&name) {
                let help = "use a new one of ASCII letters, digits, _ and -, which begins with a letter";
                return session
                    .report::<()>(Err(Error::new(
                        ErrorCode::Io,
                        format!("\"{name}\" cannot be the graph's name"),
                        help,
                    )))
                    .is_some();
            }
            // Saving an edited default graph may take the folder, and then nothing is created.
            let create = move |session: &mut Session| create_graph(session, template, &name);
            if session.project.home().is_some() {
                saving::after_saving(session, create)
            } else {
                saving::save_as_then(session, create)
            }
            true
        })
    });
}

fn apply(session: &mut Session, template: &'static str, name: &str, at: IVec2) {
    let Some(applied) =
        session.edit_graph("Apply Template", |graphs, site| graphs.apply_template(site, template, name, at))
    else {
        return;
    };
    match applied.node {
        Some(node) => session.select_nodes([node]),
        None => session.visit_trail(Trail::at(applied.site)),
    }
    session.tell([format!("Applied {template}")].into_iter().chain(applied.notes).collect::<Vec<_>>().join("; "));
}

pub fn apply_template(session: &mut Session, template: Option<&str>, at: IVec2) {
    let all = Vec::from_iter(catalog().into_iter().filter(|it| it.configuration.is_some()));
    let (mut chosen, mut name) = (all.iter().position(|it| Some(it.name) == template).unwrap_or(0), None);
    modal::open(session, "Apply Configuration Template", 460.0, move |ui, session| {
        if list(ui, &all, &mut chosen) {
            name = None;
        }
        let Template { name: template, configuration, .. } = &all[chosen];
        let stem = configuration.clone().unwrap_or(template.to_upper_camel_case());
        let name = name.get_or_insert_with(|| session.graphs().free_template_name(&session.site(), &stem));
        let is_entered = widgets::row(ui, "Configuration", "", |ui| first_field(ui, "New name", name));
        confirm_or_cancel(ui, "Apply", is_entered, || {
            let (template, name) = (*template, name.trim().to_owned());
            let trial = session.graphs().clone().apply_template(&session.site(), template, &name, at);
            match session.report(trial).map(|it| it.raised_budget) {
                Some(Some([allowed, needed])) => {
                    let text = format!(
                        "The manifest's budget allows {allowed} programs. With {template}, there are {needed}."
                    );
                    question(session, "Program Budget", text, ["Increase and Apply"], move |session, _| {
                        apply(session, template, &name, at)
                    });
                }
                Some(None) => apply(session, template, &name, at),
                None => return false,
            }
            true
        })
    });
}
