//! The source panel. Its text is the draft's own, so typing shares one history with every other edit.

mod assistance;
mod commands;
mod find;
mod outside;
mod page;

pub use commands::COMMANDS;

use crate::layout::Tab;
use crate::session::{Request, Session};
use crate::widgets;
use crate::worker::Worker;
use eframe::egui::{self, Id, Ui};
use ludus_project::graph::Graphs;
use ludus_project::source::assist::Scope;
use ludus_project::source::lines::Buffer;
use ludus_project::source::{changed_range, follow, place_at};
use std::ops::Range;

const MAX_PLACES: usize = 64;
/// A pause of this many seconds ends a step of typing.
const PAUSE: f64 = 1.0;

pub struct Source {
    pub file: String,
    /// The file's text as it was last shown, with the selection.
    pub buffer: Buffer,
    /// Whether the selection must be brought into view, and then whether to the middle.
    reveals: Option<bool>,
    takes_focus: bool,
    /// Places to go back to, and forward.
    places: [Vec<(String, usize)>; 2],
    scope: Option<(Graphs, String, Scope)>,
    assistance: assistance::Assistance,
    finder: Option<find::Finder>,
    /// It gives back the file, and its text before and after.
    pub formatter: Worker<[String; 3]>,
    /// When the last typing was, and where it ended.
    last_typed: (f64, usize),
    /// Events that are put off until the next frame.
    waiting: Vec<egui::Event>,
}

fn editor_id() -> Id {
    Id::new("source editor")
}

pub fn has_focus(ui: &Ui) -> bool {
    ui.memory(|memory| memory.has_focus(editor_id()))
}

impl Source {
    pub fn new(context: &egui::Context) -> Self {
        let (file, buffer, reveals, takes_focus, places, scope, assistance, finder, last_typed) = Default::default();
        Self {
            file,
            buffer,
            reveals,
            takes_focus,
            places,
            scope,
            assistance,
            finder,
            formatter: Worker::new(context),
            last_typed,
            waiting: Vec::new(),
        }
    }

    /// Gives the symbols that the open file can see, if it is a shader.
    pub fn scope(&mut self, graphs: &Graphs) -> Option<&Scope> {
        self.scope.take_if(|(old, file, _)| old != graphs || *file != self.file);
        let is_shader = self.file.ends_with(".wgsl") && graphs.texts().contains_key(&self.file);
        is_shader.then(|| {
            &self.scope.get_or_insert_with(|| (graphs.clone(), self.file.clone(), Scope::new(graphs, &self.file))).2
        })
    }

    fn show_place(&mut self, session: &mut Session, file: &str, range: Option<Range<usize>>) {
        let Some(text) = session.graphs().texts().get(file).map(|it| it.to_string()) else { return };
        let last = self.places[0].iter().rfind(|(other, _)| other == file).map_or(0..0, |(_, at)| *at..*at);
        let Range { start, end } =
            range.unwrap_or(if file == self.file { self.buffer.selection.clone() } else { last });
        self.buffer = Buffer { selection: text.floor_char_boundary(start)..text.floor_char_boundary(end), text };
        (self.file, self.reveals, self.assistance) = (file.into(), Some(true), Default::default());
        session.end_gesture();
    }

    /// Shows a place in a file, and records the current one for Go Back.
    pub fn jump(&mut self, session: &mut Session, file: &str, range: Option<Range<usize>>) {
        let [back, forward] = &mut self.places;
        back.push((self.file.clone(), self.buffer.selection.start));
        back.drain(..back.len().saturating_sub(MAX_PLACES));
        forward.clear();
        self.show_place(session, file, range);
        self.takes_focus = true;
    }

    fn travel(&mut self, session: &mut Session, is_back: bool) {
        self.places[usize::from(!is_back)].retain(|(file, _)| session.graphs().texts().contains_key(file));
        if let Some((file, at)) = self.places[usize::from(!is_back)].pop() {
            self.places[usize::from(is_back)].push((self.file.clone(), self.buffer.selection.start));
            self.show_place(session, &file, Some(at..at));
        }
    }

    /// After an undo or a redo of text, moves the caret to the change.
    pub fn follow_step(&mut self, session: &mut Session, before: &Graphs) {
        let (graphs, changed) = (session.graphs().clone(), session.graphs().differences(before));
        let [file] = &changed[..] else { return };
        if let Some((old, new)) = before
            .texts()
            .get(file)
            .zip(graphs.texts().get(file))
            .filter(|_| file.ends_with(".wgsl") || *file == self.file)
        {
            let end = changed_range(old, new).end;
            self.show_place(session, file, Some(end..end));
            self.reveals = Some(false);
            session.requests.extend(file.ends_with(".wgsl").then_some(Request::Show(Tab::Source)));
        }
    }

    /// Takes the draft's text, whatever has changed it.
    fn follow_draft(&mut self, session: &mut Session) {
        let texts = session.graphs().texts();
        match texts.get(&self.file) {
            Some(text) if **text != self.buffer.text => {
                let [start, end] = [self.buffer.selection.start, self.buffer.selection.end]
                    .map(|at| follow(&self.buffer.text, text, at));
                self.buffer = Buffer { text: text.to_string(), selection: start..end.max(start) };
            }
            Some(_) => {}
            None => {
                let first = texts.keys().min_by_key(|name| !name.ends_with(".wgsl")).cloned().unwrap_or_default();
                self.show_place(session, &first, Some(0..0));
            }
        }
    }

    /// Puts the buffer into the draft. Typing joins the last step while it goes on within one word.
    fn commit(&mut self, session: &mut Session, command: Option<&str>) {
        let Some(old) = session.graphs().texts().get(&self.file).filter(|old| ***old != self.buffer.text).cloned()
        else {
            return;
        };
        let (changed, now) = (changed_range(&old, &self.buffer.text), session.context.input(|input| input.time));
        let ((then, last), caret) = (self.last_typed, self.buffer.selection.end);
        let is_adjacent = caret.abs_diff(last) <= old.len().abs_diff(self.buffer.text.len());
        if now - then > PAUSE
            || !is_adjacent
            || changed.len() > 8
            || self.buffer.text[changed].contains(char::is_whitespace)
        {
            session.end_gesture();
        }
        self.last_typed = (now, caret);
        session.edit(command.unwrap_or("Typing"), command.is_none(), |draft| {
            draft.graphs.set_text(&self.file, &self.buffer.text)
        });
        self.follow_draft(session);
    }

    fn toolbar(&mut self, ui: &mut Ui, session: &mut Session) {
        let files = session.graphs().texts().keys().cloned();
        if let Some(file) =
            widgets::choice_of_name(ui, "Source file", (0.45 * ui.available_width()).min(340.0), &self.file, files)
        {
            self.jump(session, &file, None);
        }
        self.menus(ui, session);
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            let [line, column] = place_at(&self.buffer.text, self.buffer.selection.end);
            let is_saved =
                session.project.saved().graphs.texts().get(&self.file) == session.graphs().texts().get(&self.file);
            ui.add(
                egui::Label::new(
                    egui::RichText::new(format!(
                        "{}Line {line}, column {column}",
                        if is_saved { "" } else { "Unsaved.  " }
                    ))
                    .weak(),
                )
                .truncate(),
            );
        });
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        self.follow_draft(session);
        self.take_formatted(session);
        ui.horizontal(|ui| self.toolbar(ui, session));
        self.take_keys(ui, session);
        self.find_bar(ui, session);
        self.page(ui, session);
    }
}
