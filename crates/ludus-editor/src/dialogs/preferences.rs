//! The Preferences dialog.

use crate::preferences::Preferences;
use crate::session::Session;
use crate::{modal, widgets};
use eframe::egui::{self, Ui};

pub fn open(session: &mut Session) {
    modal::open_fields(session, "Preferences", |ui, Session { preferences, .. }| {
        let programs = [
            ("Outside editor", &mut preferences.outside_editor, "Such as: code --goto {file}:{line}"),
            ("Formatter", &mut preferences.formatter, "It reads WGSL from its input, and prints it. Such as: wgslfmt"),
        ];
        for (name, line, help) in programs {
            widgets::row(ui, name, "", |ui| {
                widgets::named(ui.add(egui::TextEdit::singleline(line).desired_width(f32::INFINITY)), name)
            });
            widgets::row(ui, "", "", |ui| widgets::hint(ui, help));
        }
        let mut frames = [f64::from(preferences.viewport_samples)];
        widgets::row(ui, "Viewport frames", "A ray graph stops after this many frames of one view", |ui| {
            widgets::numbers(ui, "Viewport frames", &mut frames, 1.0, 1.0..=1e6)
        });
        preferences.viewport_samples = frames[0] as u32;
        text_preferences(ui, preferences);
    });
}

/// The Source panel's Show menu has these checkboxes too.
pub fn text_preferences(ui: &mut Ui, preferences: &mut Preferences) {
    ui.checkbox(&mut preferences.wraps_text, "Wrap Long Lines");
    ui.checkbox(&mut preferences.shows_guides, "Indentation Guides");
    ui.checkbox(&mut preferences.closes_brackets, "Close Brackets");
}
