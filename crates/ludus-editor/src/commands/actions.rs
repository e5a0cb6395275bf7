//! The commands that work in every panel, with their names and keys.

use crate::widgets::{ALT, CONTROL, CONTROL_SHIFT, Command, PLAIN, SHIFT, keys};
use eframe::egui::Key;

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

pub const EDIT: [Command<Action>; 2] = [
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

pub const HELP: Command<Action> = Command("Shortcuts…", keys(PLAIN, Key::F1), Action::Shortcuts);
