//! Dialogs. Each is a closure that owns its fields, and says when it is done.

pub mod chooser;
pub mod files;
pub mod graph;
pub mod templates;

use crate::session::{Request, Session};
use crate::widgets::{self, Command};
use crate::{commands, theme};
use eframe::egui::{self, Align, Key, Layout, Ui};

/// Returns whether to close.
type Body = Box<dyn FnMut(&mut Ui, &mut Session) -> bool>;

pub struct Dialog {
    title: String,
    width: f32,
    body: Body,
    /// Whether its edits go straight into the draft, so that undo and Save make sense while it is open.
    pub is_live: bool,
    can_dismiss: bool,
    is_new: bool,
}

impl Session {
    pub fn open_dialog(
        &mut self,
        title: &str,
        width: f32,
        body: impl FnMut(&mut Ui, &mut Session) -> bool + 'static,
    ) -> &mut Dialog {
        self.tell("");
        self.context.request_repaint();
        self.dialogs.push(Dialog {
            title: title.into(),
            width,
            body: Box::new(body),
            is_live: false,
            can_dismiss: true,
            is_new: true,
        });
        self.dialogs.last_mut().expect("it was just added")
    }

    /// A dialog of fields that edit the draft as they are changed.
    pub fn open_fields(&mut self, title: &str, mut body: impl FnMut(&mut Ui, &mut Session) + 'static) {
        let fields = move |ui: &mut Ui, session: &mut Session| {
            scrolled(ui, |ui| body(ui, session));
            buttons(ui, &["Close"]).is_some() || session.requests.iter().any(|it| matches!(it, Request::Source { .. }))
        };
        self.open_dialog(title, 440.0, fields).is_live = true;
    }
}

/// Only the last that was opened shows.
pub fn show(ui: &mut Ui, session: &mut Session) {
    let Some(mut dialog) = session.dialogs.pop() else { return };
    let (depth, context) = (session.dialogs.len(), ui.ctx().clone());
    let id = egui::Id::new(("dialog", &dialog.title));
    // It hangs from near the top, so that it holds still while its contents grow.
    let area =
        egui::Modal::default_area(id).anchor(egui::Align2::CENTER_TOP, [0.0, 0.08 * context.content_rect().height()]);
    let modal =
        egui::Modal::new(id).area(area).frame(egui::Frame::popup(ui.style()).inner_margin(14)).show(&context, |ui| {
            ui.set_width(dialog.width.min(context.content_rect().width() - 48.0));
            ui.heading(&dialog.title);
            ui.add_space(4.0);
            ui.data_mut(|data| data.insert_temp(egui::Id::new("is the dialog new"), dialog.is_new));
            dialog.is_new &= ui.is_sizing_pass();
            let is_done = (dialog.body)(ui, session);
            if let (theme::ERROR, text) = &session.status {
                widgets::notice(ui, theme::ERROR, text);
            }
            is_done
        });
    if modal.inner || (dialog.can_dismiss && modal.should_close()) {
        widgets::spotlight(&context, None);
        context.request_repaint();
    } else {
        session.dialogs.insert(depth.min(session.dialogs.len()), dialog);
    }
}

pub fn is_new(ui: &Ui) -> bool {
    ui.data(|data| data.get_temp(egui::Id::new("is the dialog new"))).unwrap_or(false)
}

/// As tall as its contents, while the window has room.
pub fn scrolled(ui: &mut Ui, body: impl FnOnce(&mut Ui)) {
    let most = (0.92 * ui.ctx().content_rect().height() - 170.0).max(80.0);
    ui.scope(|ui| {
        ui.set_max_height(most);
        egui::ScrollArea::vertical().max_height(most).auto_shrink([false, true]).show(ui, body)
    });
}

/// Returns the number of the one that was pressed.
pub fn buttons(ui: &mut Ui, titles: &[&str]) -> Option<usize> {
    ui.add_space(6.0);
    let line = |ui: &mut Ui| {
        let pressed = titles.iter().enumerate().rev().filter(|(index, title)| {
            ui.add(egui::Button::new(**title).selected(*index == 0).min_size(egui::vec2(72.0, 24.0))).clicked()
        });
        pressed.map(|(index, _)| index).min()
    };
    ui.horizontal(|ui| ui.with_layout(Layout::right_to_left(Align::Center), line).inner).inner
}

/// The usual pair. `confirm` returns whether it has succeeded, and this whether to close.
pub fn confirm_or_cancel(ui: &mut Ui, title: &str, is_entered: bool, confirm: impl FnOnce() -> bool) -> bool {
    match buttons(ui, &[title, "Cancel"]) {
        Some(1) => true,
        pressed => (pressed.is_some() || is_entered) && confirm(),
    }
}

/// A field that has the focus from the start, with its text selected. Returns whether Enter was pressed in it.
pub fn first_field(ui: &mut Ui, name: &str, text: &mut String) -> bool {
    let mut output = egui::TextEdit::singleline(text).desired_width(f32::INFINITY).return_key(None).show(ui);
    let response = widgets::named(output.response.response.clone(), name);
    if is_new(ui) {
        output.state.cursor.set_char_range(Some(egui::text::CCursorRange::select_all(&output.galley)));
        output.state.store(ui.ctx(), response.id);
        response.request_focus();
    }
    response.has_focus() && ui.input(|input| input.key_pressed(Key::Enter))
}

/// `accept` returns whether it has taken the name.
pub fn ask_name(
    session: &mut Session,
    title: &'static str,
    mut name: String,
    accept: impl Fn(&mut Session, &str) -> bool + 'static,
) {
    session.open_dialog(title, 360.0, move |ui, session| {
        let is_entered = first_field(ui, "New name", &mut name);
        confirm_or_cancel(ui, "OK", is_entered, || accept(session, name.trim()))
    });
}

fn ask<'a>(
    session: &'a mut Session,
    title: &str,
    text: String,
    answers: Vec<&'static str>,
    then: impl FnOnce(&mut Session, usize) + 'static,
) -> &'a mut Dialog {
    let mut then = Some(then);
    session.open_dialog(title, 420.0, move |ui, session| {
        scrolled(ui, |ui| widgets::notice(ui, theme::TEXT, &text));
        let Some(answer) = buttons(ui, &answers) else { return false };
        then.take().filter(|_| answers[answer] != "Cancel").into_iter().for_each(|then| then(session, answer));
        true
    })
}

/// `then` gets the answer's number, unless the user cancels.
pub fn question<const N: usize>(
    session: &mut Session,
    title: &str,
    text: String,
    answers: [&'static str; N],
    then: impl FnOnce(&mut Session, usize) + 'static,
) {
    ask(session, title, text, [&answers[..], &["Cancel"]].concat(), then);
}

/// As [`question`], with its title as the one answer, and Cancel as the default.
pub fn offer(session: &mut Session, title: &'static str, text: String, then: impl FnOnce(&mut Session) + 'static) {
    ask(session, title, text, vec!["Cancel", title], |session, _| then(session));
}

/// As [`question`], with no way to cancel.
pub fn demand(
    session: &mut Session,
    title: &str,
    text: String,
    answers: [&'static str; 2],
    then: impl FnOnce(&mut Session, usize) + 'static,
) {
    ask(session, title, text, answers.into(), then).can_dismiss = false;
}

pub fn preferences(session: &mut Session) {
    session.open_fields("Preferences", |ui, Session { preferences, .. }| {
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
        crate::source::text_preferences(ui, preferences);
    });
}

pub fn shortcuts(session: &mut Session) {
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
    session.open_fields("Shortcuts", |ui, _| {
        list(
            ui,
            "Everywhere",
            &[],
            commands::FILE
                .into_iter()
                .flatten()
                .chain(&commands::HISTORY)
                .chain(&commands::VIEW)
                .chain([&commands::BUILD]),
        );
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
