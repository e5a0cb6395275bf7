//! Modal dialogs: their frame, their buttons, and the common questions. Each dialog is a closure that owns its fields
//! and says when it is done.

pub mod chooser;
pub mod files;

use crate::session::{Dialog, Request, Session};
use crate::{theme, widgets};
use eframe::egui::{self, Align, Key, Layout, Ui};

/// `body` returns whether to close the dialog.
pub fn open<'a>(
    session: &'a mut Session,
    title: &str,
    width: f32,
    body: impl FnMut(&mut Ui, &mut Session) -> bool + 'static,
) -> &'a mut Dialog {
    session.tell("");
    session.context.request_repaint();
    session.dialogs.push(Dialog {
        title: title.into(),
        width,
        body: Box::new(body),
        is_live: false,
        can_dismiss: true,
        is_new: true,
    });
    session.dialogs.last_mut().expect("it was just added")
}

/// A dialog of fields that edit the draft as they are changed.
pub fn open_fields(session: &mut Session, title: &str, mut body: impl FnMut(&mut Ui, &mut Session) + 'static) {
    let fields = move |ui: &mut Ui, session: &mut Session| {
        scrolled(ui, |ui| body(ui, session));
        buttons(ui, &["Close"]).is_some() || session.requests.iter().any(|it| matches!(it, Request::Source { .. }))
    };
    open(session, title, 440.0, fields).is_live = true;
}

/// Draws the dialog that was opened last. Those under it wait, unseen.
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

/// Shows contents at their full height, and scrolls them only if the window has no room.
pub fn scrolled(ui: &mut Ui, body: impl FnOnce(&mut Ui)) {
    let most = (0.92 * ui.ctx().content_rect().height() - 170.0).max(80.0);
    ui.scope(|ui| {
        ui.set_max_height(most);
        egui::ScrollArea::vertical().max_height(most).auto_shrink([false, true]).show(ui, body)
    });
}

/// Shows a row of buttons, and returns the index of the one that was pressed.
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

/// Shows a confirming button and Cancel, and returns whether to close. `confirm` returns whether it has succeeded.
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
    open(session, title, 360.0, move |ui, session| {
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
    open(session, title, 420.0, move |ui, session| {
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
