//! The menu bar, and the shortcuts that work everywhere.

mod actions;
mod shortcuts;

use crate::dialogs;
use crate::layout::Tab;
use crate::modal::{self, files};
use crate::project::{opening, saving};
use crate::session::{Request, Session};
use crate::widgets::Command;
use crate::workspace::Workspace;
use actions::{Action, BUILD, EDIT, FILE, HELP, HISTORY, VIEW};
use eframe::egui::{self, Ui};
use ludus_project::Draft;

pub fn pressed(ui: &Ui, session: &Session) -> Option<Action> {
    // A field that is being typed in undoes its own typing.
    let is_in_field = ui.ctx().text_edit_focused() && !crate::source::has_focus(ui);
    let all = FILE
        .into_iter()
        .flatten()
        .chain(HISTORY.iter().filter(|_| !is_in_field))
        .chain(&EDIT)
        .chain(&VIEW)
        .chain([&BUILD, &HELP]);
    let is_allowed = |command: &&Command<Action>| {
        session.dialogs.iter().all(|it| it.is_live)
            && (session.dialogs.is_empty()
                || matches!(command.2, Action::Undo | Action::Redo | Action::Save | Action::Build))
    };
    let action = Command::pressed(all.filter(is_allowed), ui)?;
    if is_in_field {
        ui.memory_mut(|memory| memory.stop_text_input());
    }
    Some(action)
}

fn file_menu(ui: &mut Ui, session: &mut Session) -> Option<Action> {
    let opening = Command::menu(FILE[0], ui);
    let graphs = Vec::from_iter(session.project.home().into_iter().flat_map(|home| home.packages()));
    for (title, paths) in [("Open Recent", session.preferences.recent_files.clone()), ("Open Render Graph", graphs)] {
        ui.add_enabled_ui(!paths.is_empty(), |ui| {
            ui.menu_button(title, |ui| {
                for path in paths {
                    if ui.button(path.display().to_string()).clicked() {
                        saving::after_saving(session, move |session| {
                            if title == "Open Recent" {
                                opening::open(session, &path)
                            } else {
                                opening::open_graph(session, &path)
                            }
                        });
                    }
                }
            })
        });
    }
    FILE[1..].iter().fold(opening, |chosen, group| {
        ui.separator();
        Command::menu(group, ui).or(chosen)
    })
}

pub fn menu_bar(ui: &mut Ui, session: &mut Session, workspace: &Workspace) -> Option<Action> {
    let mut chosen = Vec::new();
    egui::MenuBar::new().ui(ui, |ui| {
        ui.menu_button("File", |ui| chosen.extend(file_menu(ui, session)));
        ui.menu_button("Edit", |ui| {
            for (command, step) in HISTORY.iter().zip(session.project.steps()) {
                chosen.extend(command.button(ui, step.is_some()));
            }
            ui.separator();
            chosen.extend(Command::menu(&EDIT, ui));
        });
        ui.menu_button("Build", |ui| {
            chosen.extend(BUILD.button(ui, true));
            ui.checkbox(&mut session.preferences.builds_on_save, "Build on Save");
        });
        ui.menu_button("View", |ui| {
            chosen.extend(Command::menu(&VIEW, ui));
            ui.separator();
            for (tab, title) in Tab::ALL {
                session.requests.extend(ui.button(title).clicked().then_some(Request::Show(tab)));
            }
        });
        ui.menu_button("Help", |ui| chosen.extend(HELP.button(ui, true)));
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            if workspace.focused.is_some() && ui.button("Restore Layout").clicked() {
                chosen.push(Action::Focus);
            }
            let state = if session.project.is_dirty() { " (unsaved)" } else { "" };
            ui.add(egui::Label::new(egui::RichText::new(session.title() + state).weak()).truncate());
        });
    });
    chosen.pop()
}

fn step(session: &mut Session, workspace: &mut Workspace, is_undo: bool) {
    let before = session.draft().graphs.clone();
    let Some(name) = (if is_undo { session.project.undo() } else { session.project.redo() }) else { return };
    session.tell(format!("{}: {name}", if is_undo { "Undone" } else { "Redone" }));
    session.follow_step(&before);
    workspace.panels.source.follow_step(session, &before);
}

pub fn run(action: Action, session: &mut Session, workspace: &mut Workspace) {
    match action {
        Action::NewWorld => saving::after_saving(session, opening::open_empty),
        Action::NewGraph => dialogs::templates::new_graph(session, None),
        Action::Open => files::choose(session, files::OPEN, |session, path| {
            saving::after_saving(session, move |session| opening::open(session, &path))
        }),
        Action::Import => files::choose(session, files::IMPORT, |session, path| session.import(&path)),
        Action::ReloadAssets => session.scene.reload_assets(),
        Action::Save => saving::save_then(session, |_| {}),
        Action::SaveAs => saving::save_as_then(session, |_| {}),
        Action::Quit => saving::after_saving(session, Session::quit),
        Action::Undo | Action::Redo => step(session, workspace, action == Action::Undo),
        Action::RemoveUnusedShaders => {
            session.edit_and_tell("Remove Unused Shaders", |Draft { graphs, .. }| graphs.remove_unused_shaders())
        }
        Action::Preferences => dialogs::preferences::open(session),
        Action::Build => session.build_draft(),
        Action::QuickOpen => modal::chooser::quick_open(session),
        Action::Focus => workspace.focused = workspace.focused.xor(Some(session.active)),
        Action::Properties => session.requests.push(Request::Show(Tab::Properties)),
        Action::ResetLayout => workspace.reset(),
        Action::Shortcuts => shortcuts::open(session),
    }
    session.context.request_repaint();
}
