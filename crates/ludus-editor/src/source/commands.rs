//! The source panel's commands and keys.

use super::{Source, has_focus};
use crate::dialogs::preferences::text_preferences;
use crate::layout::Tab;
use crate::modal;
use crate::modal::chooser::{Choice, choose};
use crate::session::{Request, Session};
use crate::widgets::{ALT, CONTROL, CONTROL_SHIFT, Command, PLAIN, SHIFT, keys};
use eframe::egui::{Event, Key, Modifiers, Ui};
use ludus_project::source::assist::Home;
use ludus_project::source::lines::Buffer;
use ludus_project::source::symbols::{Kind, symbols};
use ludus_project::source::{imported, offset_at, place_at};
use std::ops::Range;

#[derive(Clone, Copy, Debug)]
pub enum Action {
    Lines(&'static str, fn(&mut Buffer)),
    Find {
        replaces: bool,
    },
    FindNext {
        is_forward: bool,
    },
    Complete,
    Signature,
    Format,
    OpenOutside,
    Line,
    Symbol,
    Definition,
    References,
    NextProblem {
        is_back: bool,
    },
    Travel {
        is_back: bool,
    },
    /// Changes the text's size by this many points. Zero restores the usual size.
    Resize(f32),
}

const fn lines(name: &'static str, modifiers: Modifiers, key: Key, change: fn(&mut Buffer)) -> Command<Action> {
    Command(name, keys(modifiers, key), Action::Lines(name, change))
}

/// The commands of the Text, Go and Show menus.
pub const COMMANDS: [&[Command<Action>]; 3] = [
    &[
        Command("Find…", keys(CONTROL, Key::F), Action::Find { replaces: false }),
        Command("Replace…", keys(CONTROL, Key::H), Action::Find { replaces: true }),
        lines("Indent", PLAIN, Key::Tab, Buffer::indent),
        lines("Outdent", SHIFT, Key::Tab, Buffer::outdent),
        lines("Toggle Comment", CONTROL, Key::Slash, Buffer::toggle_comment),
        lines("Duplicate Lines", CONTROL, Key::D, Buffer::duplicate_lines),
        lines("Move Lines Up", ALT, Key::ArrowUp, |it| it.move_lines(true)),
        lines("Move Lines Down", ALT, Key::ArrowDown, |it| it.move_lines(false)),
        lines("Delete Lines", CONTROL_SHIFT, Key::K, Buffer::delete_lines),
        Command("Complete", keys(Modifiers::CTRL, Key::Space), Action::Complete),
        Command("Signature Help", keys(Modifiers::CTRL.plus(SHIFT), Key::Space), Action::Signature),
        Command("Format Document", keys(CONTROL_SHIFT, Key::I), Action::Format),
        Command("Open in Outside Editor", None, Action::OpenOutside),
    ],
    &[
        Command("Go to Line…", keys(CONTROL, Key::G), Action::Line),
        Command("Go to Symbol…", keys(CONTROL_SHIFT, Key::O), Action::Symbol),
        Command("Go to Definition", keys(PLAIN, Key::F12), Action::Definition),
        Command("Find References…", keys(SHIFT, Key::F12), Action::References),
        Command("Next Match", keys(PLAIN, Key::F3), Action::FindNext { is_forward: true }),
        Command("Previous Match", keys(SHIFT, Key::F3), Action::FindNext { is_forward: false }),
        Command("Next Problem", keys(PLAIN, Key::F8), Action::NextProblem { is_back: false }),
        Command("Previous Problem", keys(SHIFT, Key::F8), Action::NextProblem { is_back: true }),
        Command("Go Back", keys(CONTROL.plus(ALT), Key::ArrowLeft), Action::Travel { is_back: true }),
        Command("Go Forward", keys(CONTROL.plus(ALT), Key::ArrowRight), Action::Travel { is_back: false }),
    ],
    &[
        Command("Larger Text", keys(CONTROL, Key::Equals), Action::Resize(1.0)),
        Command("Smaller Text", keys(CONTROL, Key::Minus), Action::Resize(-1.0)),
        Command("Usual Text", keys(CONTROL, Key::Num0), Action::Resize(0.0)),
    ],
];

fn choose_place(session: &mut Session, title: &str, places: Vec<(Choice, (String, Range<usize>))>) {
    choose(session, title, places, |session, (file, range)| {
        session.requests.push(Request::Source { file: file.clone(), range: Some(range.clone()) })
    });
}

impl Source {
    pub(super) fn menus(&mut self, ui: &mut Ui, session: &mut Session) {
        for (title, commands) in ["Text", "Go", "Show"].into_iter().zip(COMMANDS) {
            ui.menu_button(title, |ui| {
                self.menu(ui, session, commands);
                if title == "Show" {
                    text_preferences(ui, &mut session.preferences);
                    session.requests.extend(ui.button("API Reference").clicked().then_some(Request::Show(Tab::Api)));
                }
            });
        }
    }

    pub(super) fn menu(&mut self, ui: &mut Ui, session: &mut Session, commands: &[Command<Action>]) {
        if let Some(action) = Command::menu(commands, ui) {
            self.takes_focus = true;
            self.run(action, session);
        }
    }

    fn go_to_definition(&mut self, session: &mut Session) {
        let (at, text) = (self.buffer.selection.start, &self.buffer.text);
        if let Some(file) =
            text.lines().nth(place_at(text, at)[0] as usize - 1).and_then(|line| imported(&self.file, line))
        {
            return self.jump(session, &file, Some(0..0));
        }
        let Some((home, symbol)) = self.scope(session.graphs()).and_then(|it| it.definition(at)).cloned() else {
            return session.tell("Nothing that this shader can see declares that");
        };
        let (manifest, name) = (session.graphs().manifest_name(), &symbol.name);
        let in_manifest = session
            .graphs()
            .texts()
            .get(&manifest)
            .and_then(|text| text.find(&format!("\"id\": \"{name}\"")))
            .map(|at| at + 7);
        match (home, in_manifest) {
            (Home::File(file), _) => self.jump(session, &file, Some(symbol.at..symbol.at + name.len())),
            (Home::Generated, Some(at)) => self.jump(session, &manifest, Some(at..at + name.len())),
            _ => crate::panels::api::look_up(session, symbol.owner.as_ref().unwrap_or(name)),
        }
    }

    fn find_references(&mut self, session: &mut Session) {
        let (graphs, at) = (session.graphs().clone(), self.buffer.selection.start);
        let found = self.scope(&graphs).map(|it| it.references(&graphs, at)).unwrap_or_default();
        let place = |file: &String, range: &Range<usize>| {
            let (text, name) = (&graphs.texts()[file], file.rsplit('/').next().unwrap_or(file));
            let [line, _] = place_at(text, range.start);
            (
                Choice::new(format!("{name}:{line}"), text.lines().nth(line as usize - 1).unwrap_or_default().trim()),
                (file.clone(), range.clone()),
            )
        };
        choose_place(
            session,
            "References",
            found.iter().flat_map(|(file, ranges)| ranges.iter().map(move |range| place(file, range))).collect(),
        );
    }

    pub(super) fn run(&mut self, action: Action, session: &mut Session) {
        let (file, caret) = (self.file.clone(), self.buffer.selection.start);
        match action {
            Action::Lines(name, change) => {
                change(&mut self.buffer);
                self.reveals = Some(false);
                self.commit(session, Some(name));
            }
            Action::Find { replaces } => self.open_finder(replaces),
            Action::FindNext { is_forward } => self.find_next(is_forward),
            Action::Complete => self.assistance.completion = Some(0),
            Action::Signature => self.assistance.shows_signature = true,
            Action::Format => self.format(session),
            Action::OpenOutside => super::outside::open(session, file, place_at(&self.buffer.text, caret)[0]),
            Action::Line => {
                let text = self.buffer.text.clone();
                modal::ask_name(session, "Go to Line", place_at(&text, caret)[0].to_string(), move |session, typed| {
                    let at = typed.parse().map(|line| offset_at(&text, line, 1));
                    at.map(|at| session.requests.push(Request::Source { file: file.clone(), range: Some(at..at) }))
                        .is_ok()
                });
            }
            Action::Symbol => {
                let declared = symbols(&self.buffer.text).into_iter().filter(|it| it.kind != Kind::Local);
                choose_place(
                    session,
                    "Go to Symbol",
                    declared
                        .map(|it| (Choice::new(&it.name, it.detail), (file.clone(), it.at..it.at + it.name.len())))
                        .collect(),
                );
            }
            Action::Definition => self.go_to_definition(session),
            Action::References => self.find_references(session),
            Action::NextProblem { is_back } => {
                let starts = std::collections::BTreeSet::from_iter(
                    session.problems().iter().filter_map(|it| Some(it.range_in(&file, &self.buffer.text)?.start)),
                );
                let next = if is_back {
                    starts.range(..caret).next_back().or(starts.last())
                } else {
                    starts.range(caret + 1..).next().or(starts.first())
                };
                next.into_iter().for_each(|at| self.jump(session, &file, Some(*at..*at)));
            }
            Action::Travel { is_back } => self.travel(session, is_back),
            Action::Resize(by) => {
                session.preferences.text_size =
                    if by == 0.0 { 13.0 } else { (session.preferences.text_size + by).clamp(8.0, 32.0) }
            }
        }
        session.context.request_repaint();
    }

    /// Returns whether it has dealt with the event.
    fn take_event(&mut self, event: &Event, session: &mut Session) -> bool {
        let closes = session.preferences.closes_brackets;
        if self.assist_with(event, session) {
            return true;
        } else if let Some(command) = COMMANDS.into_iter().flatten().find(|it| it.is_pressed_by(event)) {
            self.run(command.2, session);
            return true;
        }
        match event {
            Event::Text(text) if !text.chars().any(char::is_control) => {
                if !text.parse().is_ok_and(|typed| closes && self.buffer.type_bracket(typed)) {
                    self.buffer.replace(self.buffer.selection.clone(), text);
                }
                self.assistance.follow_typing(text);
            }
            Event::Paste(text) => self.buffer.replace(self.buffer.selection.clone(), &text.replace("\r\n", "\n")),
            Event::Key { key: Key::Enter, pressed: true, modifiers: Modifiers::NONE, .. } => self.buffer.break_line(),
            Event::Key { key: Key::Backspace, pressed: true, modifiers: Modifiers::NONE, .. }
                if closes && self.buffer.delete_pair() => {}
            _ => return false,
        }
        self.reveals = Some(false);
        self.commit(session, matches!(event, Event::Paste(_)).then_some("Paste"));
        true
    }

    /// Once a key is left for the text field, so are all that follow it, since their order matters.
    pub(super) fn take_keys(&mut self, ui: &Ui, session: &mut Session) {
        if !has_focus(ui) {
            self.waiting.clear();
            let commands = COMMANDS.into_iter().flatten().filter(|it| !matches!(it.2, Action::Lines(..)));
            let is_ours = session.active == Tab::Source && session.dialogs.is_empty();
            return is_ours
                .then(|| Command::pressed(commands, ui))
                .flatten()
                .into_iter()
                .for_each(|action| self.run(action, session));
        }
        let (mut events, mut has_passed) = (std::mem::take(&mut self.waiting), false);
        events.extend(ui.input_mut(|input| std::mem::take(&mut input.events)));
        // A key that makes text sends that text as well.
        let edits = |key: Key, modifiers: &Modifiers| {
            modifiers.command
                || key.name().len() > 1 && key.symbol_or_name() == key.name() && key != Key::Space
                || matches!(key, Key::ArrowDown | Key::ArrowLeft | Key::ArrowRight | Key::ArrowUp)
        };
        events.retain(|event| {
            // The text field has yet to see an earlier key, and would take a command's keys for its own.
            if !self.waiting.is_empty()
                || has_passed && COMMANDS.into_iter().flatten().any(|it| it.is_pressed_by(event))
            {
                self.waiting.push(event.clone());
                ui.ctx().request_repaint();
                return false;
            }
            let is_kept = has_passed || !self.take_event(event, session);
            has_passed |= is_kept
                && (matches!(event, Event::Key { key, modifiers, pressed: true, .. } if edits(*key, modifiers))
                    || matches!(event, Event::Cut | Event::Ime(eframe::egui::ImeEvent::Commit(_))));
            is_kept
        });
        ui.input_mut(|input| input.events = events);
    }
}
