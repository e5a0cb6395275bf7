//! The dialog that lists every keyboard shortcut.

use super::actions::{BUILD, FILE, HISTORY, VIEW};
use crate::modal;
use crate::session::Session;
use crate::widgets::{self, Command};
use eframe::egui::Ui;

pub fn open(session: &mut Session) {
    fn list<'a, A: 'a>(
        ui: &mut Ui,
        title: &str,
        gestures: &[(&str, &str)],
        all: impl IntoIterator<Item = &'a Command<A>>,
    ) {
        widgets::section(ui, title, true, |ui| {
            let keyed = Vec::from_iter(
                all.into_iter().filter_map(|it| Some((it.0.trim_end_matches('…'), ui.ctx().format_shortcut(&it.1?)))),
            );
            for (what, how) in gestures.iter().map(|(what, how)| (*what, (*how).to_owned())).chain(keyed) {
                widgets::row(ui, what, "", |ui| ui.label(how));
            }
        });
    }
    modal::open_fields(session, "Shortcuts", |ui, _| {
        list(ui, "Everywhere", &[], FILE.into_iter().flatten().chain(&HISTORY).chain(&VIEW).chain([&BUILD]));
        let steering = [
            ("Orbit", "Drag"),
            ("Pan", "Shift+drag, or the middle button"),
            ("Zoom", "Wheel"),
            ("Fly", "Right button, with W A S D Q E"),
        ];
        list(ui, "Viewport", &steering, &crate::viewport::COMMANDS);
        list(ui, "World", &[], &crate::panels::outliner::COMMANDS);
        let wiring =
            [("Pan", "Space+drag, or the middle button"), ("Zoom", "Wheel"), ("Copy and paste", "Ctrl+C, Ctrl+V")];
        list(ui, "Canvas", &wiring, &crate::canvas::COMMANDS);
        list(ui, "Source", &[], crate::source::COMMANDS.into_iter().flatten());
    });
}
