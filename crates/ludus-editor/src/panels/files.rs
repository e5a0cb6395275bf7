//! The Graph Files panel, which lists the graph's files and their configurations.

use crate::dialogs::configurations::configuration_menu;
use crate::modal::ask_name;
use crate::session::{Request, Session};
use crate::{dialogs, theme, widgets};
use eframe::egui::{self, RichText, Ui};
use ludus_project::graph::Site;
use ludus_project::graph::tracing::Trail;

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
    widgets::list().show(ui, |ui| {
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
