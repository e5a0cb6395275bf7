//! The menu bar, and the shortcuts that work everywhere.

use crate::app::Editor;
use crate::dialogs::{self, files};
use crate::session::{Request, Session};
use crate::widgets::{ALT, CONTROL, CONTROL_SHIFT, Command, PLAIN, SHIFT, keys};
use crate::workspace::Tab;
use eframe::egui::{self, Key, Ui};
use ludus_project::Draft;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    NewWorld,
    NewGraph,
    Open,
    Import,
    ReloadAssets,
    Save,
    SaveAs,
    Quit,
    Undo,
    Redo,
    RemoveUnusedShaders,
    Preferences,
    Build,
    QuickOpen,
    Focus,
    Properties,
    ResetLayout,
    Shortcuts,
}

pub const FILE: [&[Command<Action>]; 3] = [
    &[
        Command("New World", keys(CONTROL, Key::N), Action::NewWorld),
        Command("New Render Graph…", keys(CONTROL_SHIFT, Key::N), Action::NewGraph),
        Command("Open…", keys(CONTROL, Key::O), Action::Open),
    ],
    &[Command("Import…", keys(CONTROL, Key::I), Action::Import), Command("Reload Assets", None, Action::ReloadAssets)],
    &[
        Command("Save", keys(CONTROL, Key::S), Action::Save),
        Command("Save As…", keys(CONTROL_SHIFT, Key::S), Action::SaveAs),
        Command("Quit", keys(CONTROL, Key::Q), Action::Quit),
    ],
];
pub const HISTORY: [Command<Action>; 3] = [
    Command("Undo", keys(CONTROL, Key::Z), Action::Undo),
    Command("Redo", keys(CONTROL_SHIFT, Key::Z), Action::Redo),
    Command("Redo", keys(CONTROL, Key::Y), Action::Redo),
];
const EDIT: [Command<Action>; 2] = [
    Command("Remove Unused Shaders", None, Action::RemoveUnusedShaders),
    Command("Preferences…", keys(CONTROL, Key::Comma), Action::Preferences),
];
pub const BUILD: Command<Action> = Command("Build Draft", keys(PLAIN, Key::F7), Action::Build);
pub const VIEW: [Command<Action>; 4] = [
    Command("Quick Open…", keys(CONTROL, Key::P), Action::QuickOpen),
    Command("Focus Panel", keys(SHIFT.plus(ALT), Key::Enter), Action::Focus),
    Command("Show Properties", keys(PLAIN, Key::F4), Action::Properties),
    Command("Reset Layout", None, Action::ResetLayout),
];
const HELP: Command<Action> = Command("Shortcuts…", keys(PLAIN, Key::F1), Action::Shortcuts);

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
                        session.after_saving(move |session| {
                            if title == "Open Recent" { session.open(&path) } else { session.open_graph(&path) }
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

pub fn menu_bar(ui: &mut Ui, Editor { session, workspace, .. }: &mut Editor) -> Option<Action> {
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

fn step(Editor { session, workspace, .. }: &mut Editor, is_undo: bool) {
    let before = session.draft().graphs.clone();
    let Some(name) = (if is_undo { session.project.undo() } else { session.project.redo() }) else { return };
    session.tell(format!("{}: {name}", if is_undo { "Undone" } else { "Redone" }));
    session.follow_step(&before);
    workspace.panels.source.follow_step(session, &before);
}

pub fn run(action: Action, editor: &mut Editor) {
    let Editor { session, workspace, .. } = editor;
    match action {
        Action::NewWorld => session.after_saving(Session::open_empty),
        Action::NewGraph => dialogs::templates::new_graph(session, None),
        Action::Open => files::choose(session, files::OPEN, |session, path| {
            session.after_saving(move |session| session.open(&path))
        }),
        Action::Import => files::choose(session, files::IMPORT, |session, path| session.import(&path)),
        Action::ReloadAssets => session.reload_assets(),
        Action::Save => session.save_then(|_| {}),
        Action::SaveAs => session.save_as_then(|_| {}),
        Action::Quit => session.after_saving(Session::quit),
        Action::Undo | Action::Redo => step(editor, action == Action::Undo),
        Action::RemoveUnusedShaders => {
            session.edit_and_tell("Remove Unused Shaders", |Draft { graphs, .. }| graphs.remove_unused_shaders())
        }
        Action::Preferences => dialogs::preferences(session),
        Action::Build => session.build_draft(),
        Action::QuickOpen => dialogs::chooser::quick_open(session),
        Action::Focus => workspace.focused = workspace.focused.xor(Some(session.active)),
        Action::Properties => session.requests.push(Request::Show(Tab::Properties)),
        Action::ResetLayout => workspace.reset(),
        Action::Shortcuts => dialogs::shortcuts(session),
    }
    editor.session.context.request_repaint();
}
