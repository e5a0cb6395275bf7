//! Find and replace.

use super::Source;
use crate::session::Session;
use crate::widgets;
use eframe::egui::{self, Key, Ui};
use ludus_project::source::lines::occurrences;
use std::ops::Range;

#[derive(Clone, Debug, Default)]
pub struct Finder {
    needle: String,
    /// This is `None` while the bar offers no replacing.
    replacement: Option<String>,
    matches_case: bool,
    takes_focus: bool,
}

impl Source {
    pub(super) fn open_finder(&mut self, replaces: bool) {
        let (old, selected) =
            (self.finder.take().unwrap_or_default(), &self.buffer.text[self.buffer.selection.clone()]);
        let needle = if selected.is_empty() || selected.contains('\n') { old.needle } else { selected.into() };
        let replacement = replaces.then(|| old.replacement.unwrap_or_default());
        (self.finder, self.takes_focus) =
            (Some(Finder { needle, replacement, matches_case: old.matches_case, takes_focus: true }), false);
    }

    pub(super) fn matches(&self) -> Vec<Range<usize>> {
        self.finder.as_ref().map_or(Vec::new(), |it| occurrences(&self.buffer.text, &it.needle, it.matches_case))
    }

    pub(super) fn find_next(&mut self, is_forward: bool) {
        if let Some(finder) = &self.finder {
            self.buffer.find(&finder.needle, finder.matches_case, is_forward);
            self.reveals = Some(true);
        }
    }

    pub(super) fn find_bar(&mut self, ui: &mut Ui, session: &mut Session) {
        let Some(mut finder) = self.finder.clone() else { return };
        let (matches, mut step, mut is_closed) = (self.matches(), None, false);
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            let mut field = |ui: &mut Ui, name: &str, text: &mut String| {
                let response = widgets::named(
                    ui.add(egui::TextEdit::singleline(text).hint_text(name).desired_width(130.0).return_key(None)),
                    name,
                );
                is_closed |= response.lost_focus() && ui.input(|input| input.key_pressed(Key::Escape));
                (response.has_focus() && ui.input(|input| input.key_pressed(Key::Enter)), response)
            };
            let (is_entered, response) = field(ui, "Find", &mut finder.needle);
            if std::mem::take(&mut finder.takes_focus) {
                response.request_focus();
            }
            if response.changed() {
                (self.buffer.selection.end, step) = (self.buffer.selection.start, Some(true));
            }
            step = is_entered.then(|| !ui.input(|input| input.modifiers.shift)).or(step);
            for (sign, name, is_forward) in [("▲", "Previous match", false), ("▼", "Next match", true)] {
                step =
                    widgets::named(ui.button(sign), name).on_hover_text(name).clicked().then_some(is_forward).or(step);
            }
            widgets::toggle(ui, "Aa", &mut finder.matches_case, "Match the case");
            if let Some(new) = &mut finder.replacement {
                if field(ui, "Replace with", new).0 | ui.button("Replace").clicked() {
                    if matches.contains(&self.buffer.selection) {
                        self.buffer.replace(self.buffer.selection.clone(), new);
                        self.commit(session, Some("Replace"));
                    }
                    step = Some(true);
                }
                if ui.button("Replace All").clicked() {
                    let count = self.buffer.replace_all(&finder.needle, finder.matches_case, new);
                    self.commit(session, Some("Replace All"));
                    session.tell(format!("Replaced {count}"));
                }
            }
            ui.weak(
                matches
                    .iter()
                    .position(|it| *it == self.buffer.selection)
                    .map_or(String::new(), |it| format!("{} of ", it + 1))
                    + &matches.len().to_string(),
            );
            is_closed |= widgets::remove_button(ui, "Close Find");
        });
        (self.finder, self.takes_focus) = ((!is_closed).then_some(finder), self.takes_focus || is_closed);
        if let Some(is_forward) = step {
            self.find_next(is_forward);
            ui.ctx().request_repaint();
        }
    }
}
