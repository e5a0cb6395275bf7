//! The list of completions, and the signature of the call that the caret is in.

use super::page::Page;
use super::{Source, has_focus};
use crate::session::Session;
use crate::theme;
use crate::widgets::{self, highlighted};
use eframe::egui::{self, Align2, Event, Key, Ui};
use ludus_project::source::lexer::is_word;
use ludus_project::source::symbols::Symbol;

const ROWS: usize = 8;

#[derive(Debug, Default)]
pub struct Assistance {
    /// While the list is open: the row that is selected.
    pub completion: Option<usize>,
    pub shows_signature: bool,
}

impl Assistance {
    pub fn follow_typing(&mut self, text: &str) {
        self.completion = (text.ends_with('.') || self.completion.is_some() && text.chars().all(is_word)).then_some(0);
        self.shows_signature |= text.ends_with(['(', ',']);
    }
}

fn popup(ui: &Ui, name: &str, (at, pivot): (egui::Pos2, Align2), body: impl FnOnce(&mut Ui)) {
    egui::Area::new(ui.id().with(name)).order(egui::Order::Foreground).fixed_pos(at).pivot(pivot).show(
        ui.ctx(),
        |ui| {
            egui::Frame::popup(ui.style()).show(ui, |ui| {
                ui.set_max_width(520.0);
                body(ui)
            })
        },
    );
}

impl Source {
    fn completions(&mut self, session: &Session) -> Vec<Symbol> {
        let (at, is_open) = (self.buffer.selection.end, self.assistance.completion.is_some());
        let found = is_open
            .then(|| self.scope(session.graphs()))
            .flatten()
            .map(|it| Vec::from_iter(it.completions(at).into_iter().cloned()))
            .unwrap_or_default();
        self.assistance.completion =
            self.assistance.completion.zip(found.len().checked_sub(1)).map(|(row, last)| row.min(last));
        found
    }

    fn complete(&mut self, session: &mut Session, name: &str) {
        let at = self.buffer.selection.end;
        self.buffer.replace(self.buffer.text[..at].trim_end_matches(is_word).len()..at, name);
        (self.assistance.completion, self.takes_focus) = (None, true);
        self.commit(session, Some("Complete"));
    }

    /// Returns whether an open popup has used the event.
    pub(super) fn assist_with(&mut self, event: &Event, session: &mut Session) -> bool {
        let Event::Key { key, pressed: true, modifiers: egui::Modifiers::NONE, .. } = event else { return false };
        let found = self.completions(session);
        match (key, self.assistance.completion) {
            (Key::Escape, None) if !self.assistance.shows_signature => self.finder = None,
            (Key::Escape, _) => self.assistance = Assistance::default(),
            (Key::ArrowDown, Some(row)) => self.assistance.completion = Some((row + 1) % found.len()),
            (Key::ArrowUp, Some(row)) => self.assistance.completion = Some((row + found.len() - 1) % found.len()),
            (Key::Enter | Key::Tab, Some(row)) => self.complete(session, &found[row].name),
            (Key::ArrowLeft | Key::ArrowRight | Key::Home | Key::End, _) => {
                self.assistance.completion = None;
                return false;
            }
            _ => return false,
        }
        true
    }

    pub(super) fn popups(&mut self, ui: &Ui, session: &mut Session, page: &Page) {
        let (at, size) = (self.buffer.selection.end, session.preferences.text_size.min(14.0));
        let (caret, is_below) = (page.caret(at), page.caret(at).bottom() + 260.0 < ui.ctx().content_rect().bottom());
        let [over, under] = [(caret.left_top(), Align2::LEFT_BOTTOM), (caret.left_bottom(), Align2::LEFT_TOP)];
        if !has_focus(ui)
            && !ui.input(|input| input.pointer.any_down() || input.pointer.any_released())
            && !self.takes_focus
        {
            self.assistance = Assistance::default();
        }
        let signature = self.assistance.shows_signature.then(|| self.scope(session.graphs())?.signature(at)).flatten();
        self.assistance.shows_signature = signature.is_some();
        let (found, mut clicked) = (self.completions(session), None);
        if let Some(signature) = signature.filter(|_| is_below || found.is_empty()) {
            popup(ui, "signature", over, |ui| {
                let mut job = highlighted(&signature.detail, size);
                let is_current =
                    |bytes: usize| signature.parameter.as_ref().is_some_and(|it| it.start < bytes && bytes <= it.end);
                job.sections
                    .iter_mut()
                    .filter(|it| is_current(it.byte_range.end.0))
                    .for_each(|it| it.format.underline = egui::Stroke::new(1.5, theme::SELECTED));
                ui.label(job);
                if !signature.comment.is_empty() {
                    widgets::hint(ui, &signature.comment);
                }
            });
        }
        let Some(current) = self.assistance.completion else { return };
        popup(ui, "completions", if is_below { under } else { over }, |ui| {
            ui.set_width(420.0);
            ui.spacing_mut().item_spacing.y = 0.0;
            for (row, symbol) in found.iter().enumerate().skip((current + 1).saturating_sub(ROWS)).take(ROWS) {
                let detail =
                    symbol.detail.trim_start_matches("fn ").trim_start_matches("let ").trim_start_matches("const ");
                let button = widgets::named(
                    widgets::item(ui, row == current, highlighted(detail, size)),
                    &format!("Completion {}", symbol.name),
                );
                clicked = clicked.or(button.clicked().then_some(&symbol.name));
            }
            if !found[current].comment.is_empty() {
                ui.separator();
                widgets::hint(ui, &found[current].comment);
            }
        });
        clicked.into_iter().for_each(|name| self.complete(session, name));
    }
}
