//! The text itself: its colours, its gutter, and what is marked in it.

use super::commands::{Action, COMMANDS};
use super::{Source, editor_id};
use crate::session::{Problem, Session};
use crate::theme;
use crate::widgets::{self, highlighted};
use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::{self, Align, Align2, Color32, FontId, Galley, Pos2, Rect, Shape, Ui, pos2, vec2};
use ludus_project::source::lexer::bracket_pair;
use std::ops::Range;
use std::sync::Arc;

/// Laid-out text, and where it is on the screen.
pub struct Page {
    galley: Arc<Galley>,
    corner: Pos2,
}

fn cursor(text: &str, at: usize) -> CCursor {
    CCursor::new(text[..text.floor_char_boundary(at)].chars().count())
}

fn offset(text: &str, cursor: CCursor) -> usize {
    text.char_indices().nth(cursor.index.0).map_or(text.len(), |(at, _)| at)
}

impl Page {
    pub fn caret(&self, at: usize) -> Rect {
        self.galley.pos_from_cursor(cursor(self.galley.text(), at)).translate(self.corner.to_vec2())
    }

    /// As much of a range as lies in its first row, and at least a character's width.
    fn span(&self, range: Range<usize>) -> Rect {
        let [start, end] = [range.start, range.end].map(|at| self.caret(at));
        let right = if end.top() == start.top() { end.left() } else { self.corner.x + self.galley.size().x };
        start.with_max_x(right.max(start.left() + 0.5 * start.height()))
    }

    fn gutter(&self, ui: &Ui, size: f32, current: Rect, shows_guides: bool) {
        let (mut number, mut is_first_row, painter) = (0, true, ui.painter());
        for row in &self.galley.rows {
            let area = row.rect().translate(self.corner.to_vec2());
            number += u32::from(is_first_row);
            if std::mem::replace(&mut is_first_row, row.ends_with_newline)
                && ui.clip_rect().y_range().intersects(area.y_range())
            {
                let color = if area.y_range().contains(current.center().y) {
                    theme::TEXT
                } else {
                    theme::MUTED.gamma_multiply(0.7)
                };
                painter.text(
                    pos2(self.corner.x - 10.0, area.center().y),
                    Align2::RIGHT_CENTER,
                    number,
                    FontId::monospace(size),
                    color,
                );
                for glyph in row.glyphs.iter().take_while(|it| shows_guides && it.chr == ' ').step_by(4) {
                    painter.vline(area.left() + glyph.pos.x, area.y_range(), (1.0, theme::CARD));
                }
            }
        }
    }

    fn problem(&self, ui: &Ui, problem: &Problem, range: Range<usize>, left: f32) {
        let (span, color) = (self.span(range), problem.level.color());
        let wave = (0..=(span.width() / 2.0) as u32)
            .map(|step| span.left_bottom() + vec2(2.0 * step as f32, -2.0 * (step % 2) as f32));
        let marker = Rect::from_center_size(pos2(left + 7.0, span.center().y), vec2(8.0, 8.0));
        match problem.is_stale {
            true => {
                ui.painter().extend(Shape::dotted_line(&[span.left_bottom(), span.right_bottom()], color, 4.0, 1.0))
            }
            false => drop(ui.painter().line(wave.collect(), (1.0, color))),
        }
        ui.painter().circle(
            marker.center(),
            3.5,
            if problem.is_stale { Color32::TRANSPARENT } else { color },
            (1.0, color),
        );
        widgets::landmark(ui, span, &format!("Underline: {}", problem.message));
        if ui.rect_contains_pointer(span) || ui.rect_contains_pointer(marker) {
            let age = if problem.is_stale { "\nThis is of an earlier version." } else { "" };
            let tip = egui::Tooltip::always_open(ui.ctx().clone(), ui.layer_id(), ui.id().with("problem"), span);
            tip.show(|ui| ui.label(format!("{}\n{}{age}", problem.message, problem.help)));
        }
    }
}

impl Source {
    /// Gives the text field the selection, unless it has that already, and with it its direction.
    fn lend_selection(&self, ui: &Ui) {
        let mut state = egui::TextEdit::load_state(ui.ctx(), editor_id()).unwrap_or_default();
        let [start, end] =
            [self.buffer.selection.start, self.buffer.selection.end].map(|at| cursor(&self.buffer.text, at));
        if state.cursor.char_range().is_none_or(|it| it.as_sorted_char_range() != (start.index..end.index)) {
            state.cursor.set_char_range(Some(CCursorRange::two(start, end)));
        }
        state.clear_undoer();
        state.store(ui.ctx(), editor_id());
    }

    fn field(&mut self, ui: &mut Ui, session: &mut Session, (size, wraps): (f32, bool)) -> (egui::Response, Page) {
        self.lend_selection(ui);
        let had_focus = super::has_focus(ui);
        let mut lay_out = |ui: &Ui, text: &dyn egui::TextBuffer, width: f32| {
            let mut job = highlighted(text.as_str(), size);
            job.wrap.max_width = if wraps { width } else { f32::INFINITY };
            ui.painter().layout_job(job)
        };
        let keeps_all_keys =
            egui::EventFilter { tab: true, horizontal_arrows: true, vertical_arrows: true, escape: true };
        let rows =
            (ui.clip_rect().height() / ui.fonts_mut(|fonts| fonts.row_height(&FontId::monospace(size))) - 0.5) as usize;
        let field = egui::TextEdit::multiline(&mut self.buffer.text)
            .id(editor_id())
            .font(FontId::monospace(size))
            .frame(egui::Frame::NONE);
        let output = field
            .event_filter(keeps_all_keys)
            .desired_width(f32::INFINITY)
            .desired_rows(rows)
            .layouter(&mut lay_out)
            .show(ui);
        // The field drops its selection with the focus, and at a right click. A menu and Find must still have it.
        let is_steered = (had_focus || output.response.response.is_pointer_button_down_on())
            && (self.buffer.selection.is_empty() || !ui.input(|input| input.pointer.secondary_down()));
        if let Some(range) = output.state.cursor.char_range().filter(|_| is_steered) {
            let [start, end] = range.sorted_cursors().map(|it| offset(&self.buffer.text, it));
            self.buffer.selection = start..end;
        }
        self.commit(session, None);
        (
            widgets::named(output.response.response, "Source text"),
            Page { galley: output.galley, corner: output.galley_pos },
        )
    }

    fn highlights(&self, page: &Page, panel: Rect) -> Shape {
        let Self { buffer, .. } = self;
        let line = Rect::from_x_y_ranges(panel.x_range(), page.caret(buffer.selection.end).y_range());
        let brackets = bracket_pair(&buffer.text, buffer.selection.end)
            .into_iter()
            .flatten()
            .map(|at| (page.span(at..at + 1), theme::LINE));
        let shown =
            [panel.min, panel.max].map(|it| offset(&buffer.text, page.galley.cursor_from_pos(it - page.corner)));
        let found = self
            .matches()
            .into_iter()
            .filter(|it| it.end >= shown[0] && it.start <= shown[1])
            .map(|it| (page.span(it), theme::WARNING.gamma_multiply(0.25)));
        let selected = (self.finder.is_some() && !buffer.selection.is_empty())
            .then(|| (page.span(buffer.selection.clone()), theme::WARNING.gamma_multiply(0.4)));
        Shape::Vec(
            [(line, theme::PANEL)]
                .into_iter()
                .chain(brackets)
                .chain(found)
                .chain(selected)
                .map(|(area, color)| Shape::rect_filled(area, 2, color))
                .collect(),
        )
    }

    pub(super) fn page(&mut self, ui: &mut Ui, session: &mut Session) {
        let (size, wraps, panel) =
            (session.preferences.text_size, session.preferences.wraps_text, ui.available_rect_before_wrap());
        ui.painter().rect_filled(panel, 0, theme::WELL);
        egui::ScrollArea::new([!wraps, true]).id_salt(&self.file).auto_shrink(false).animated(false).show(ui, |ui| {
            let (behind, left, digits) = (
                ui.painter().add(Shape::Noop),
                ui.cursor().left(),
                self.buffer.text.lines().count().max(10).ilog10() + 1,
            );
            let (response, page) = ui
                .horizontal_top(|ui| {
                    (ui.add_space(26.0 + 0.62 * size * digits as f32), self.field(ui, session, (size, wraps))).1
                })
                .inner;
            let caret = page.caret(self.buffer.selection.end);
            ui.painter().set(behind, self.highlights(&page, ui.clip_rect()));
            page.gutter(ui, size, caret, session.preferences.shows_guides);
            for problem in session.problems() {
                problem
                    .range_in(&self.file, &self.buffer.text)
                    .into_iter()
                    .for_each(|range| page.problem(ui, &problem, range, left));
            }
            if let Some(is_jump) = self.reveals.take() {
                ui.scroll_to_rect(
                    caret.expand2(vec2(60.0, if is_jump { 0.35 * panel.height() } else { caret.height() })),
                    None::<Align>,
                );
            }
            if std::mem::take(&mut self.takes_focus) && session.dialogs.is_empty() {
                response.request_focus();
            }
            if response.clicked() {
                self.assistance = Default::default();
                if ui.input(|input| input.modifiers.command) {
                    self.run(Action::Definition, session);
                }
            }
            response.context_menu(|ui| {
                self.menu(ui, session, &COMMANDS[1][2..4]);
                ui.separator();
                self.menu(ui, session, COMMANDS[0]);
            });
            self.popups(ui, session, &page);
        });
    }
}
