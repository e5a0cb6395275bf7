//! The graph's files and configurations, and the commands that add, copy and delete them.

use crate::dialogs::{self, ask_name};
use crate::session::{Request, Session};
use crate::{theme, widgets};
use eframe::egui::{self, RichText, Ui};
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

fn new_shader(session: &mut Session) {
    ask_name(session, "New Shader File", "main_shaders/shared.wgsl".into(), |session, name| {
        let added = session.edit_graph("New Shader File", |graphs, _| graphs.add_text(name, ""));
        added.map(|()| session.requests.push(Request::Source { file: name.into(), range: None })).is_some()
    });
}

fn heading(session: &Session) -> String {
    match session.project.home().filter(|_| session.project.has_graph_on_disk()) {
        Some(home) => home
            .package
            .strip_prefix(home.folder.parent().unwrap_or(&home.folder))
            .unwrap_or(&home.package)
            .display()
            .to_string(),
        None if *session.graphs() == session.project.saved().graphs => "The default graph".into(),
        None => "graphs/Main (new, unsaved)".into(),
    }
}

pub fn show(ui: &mut Ui, session: &mut Session) {
    ui.horizontal(|ui| {
        ui.menu_button("New", |ui| {
            if ui.button("Render Graph…").clicked() {
                dialogs::templates::new_graph(session, None);
            }
            if ui.button("Shader File…").clicked() {
                new_shader(session);
            }
        });
        ui.add(egui::Label::new(RichText::new(heading(session)).weak()).truncate());
    });
    let (graphs, shown, unsaved) =
        (session.graphs().clone(), session.site(), session.graphs().differences(&session.project.saved().graphs));
    let mut names = Vec::from_iter(graphs.texts().keys());
    names.sort_by_key(|name| {
        (name.rsplit_once('/').map(|(folder, _)| folder), *name != graphs.root(), !graphs.assets().contains_key(*name))
    });
    ui.spacing_mut().item_spacing.y = 0.0;
    super::list().show(ui, |ui| {
        let mut last_folder = "";
        for name in names {
            let (folder, own) = name.rsplit_once('/').unwrap_or(("", name));
            if std::mem::replace(&mut last_folder, folder) != folder {
                ui.add_space(4.0);
                ui.add(egui::Label::new(RichText::new(format!("{folder}/")).weak()).truncate());
            }
            let text = RichText::new(format!("{}{own}", if folder.is_empty() { "" } else { "  " }))
                .color(if unsaved.contains(name) { theme::SELECTED } else { theme::TEXT });
            let row = widgets::named(widgets::item(ui, false, text), &format!("File {name}"));
            session.requests.extend(row.clicked().then(|| Request::Source { file: name.clone(), range: None }));
            let Some(asset) = graphs.assets().get(name) else { continue };
            row.context_menu(|ui| configuration_menu(ui, session, &graphs.default_site(name)));
            for configuration in &asset.configurations {
                let site = Site { file: name.clone(), configuration: configuration.id.clone() };
                let text =
                    format!("  {} {}", if configuration.id == asset.default { "◆" } else { "◇" }, configuration.id);
                let row = widgets::named(widgets::item(ui, site == shown, text), &site.to_string());
                row.context_menu(|ui| configuration_menu(ui, session, &site));
                if row.clicked() {
                    session.visit_trail(Trail::at(site));
                }
            }
        }
    });
}
