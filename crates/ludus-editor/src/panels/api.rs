//! The reference of what shaders can call, with what the manifest declares for the shader that is open.

use crate::layout::Tab;
use crate::session::{Request, Session};
use crate::widgets::{self, highlighted};
use eframe::egui::{self, Ui};
use ludus_project::source::assist::{Home, PASS_API, SCENE_API, Scope};
use ludus_project::source::symbols::{Kind, Symbol};

/// Puts a name into the panel's filter.
pub fn look_up(session: &mut Session, name: &str) {
    session.context.data_mut(|data| data.insert_temp(widgets::filter_id("Filter the API"), name.to_owned()));
    session.requests.push(Request::Show(Tab::Api));
}

fn chapter(ui: &mut Ui, title: &str, symbols: &[Symbol], words: &str) {
    let members = |owner: &Symbol| Vec::from_iter(symbols.iter().filter(|it| it.owner.as_ref() == Some(&owner.name)));
    let is_wanted = |it: &Symbol| it.name.to_lowercase().contains(words) || it.comment.to_lowercase().contains(words);
    let mut found = Vec::from_iter(
        symbols
            .iter()
            .filter(|it| it.kind != Kind::Member && (is_wanted(it) || members(it).into_iter().any(is_wanted))),
    );
    found.sort_by_key(|it| (it.name.to_lowercase() != words, !it.name.to_lowercase().contains(words)));
    if found.is_empty() {
        return;
    }
    widgets::section(ui, title, true, |ui| {
        for symbol in found {
            let fields = String::from_iter(members(symbol).iter().map(|it| format!("\n  {}", it.detail)));
            ui.add(egui::Label::new(highlighted(&(symbol.detail.clone() + &fields), 12.0)).wrap().selectable(true));
            if !symbol.comment.is_empty() {
                widgets::hint(ui, &symbol.comment);
            }
            ui.add_space(4.0);
        }
    });
}

pub fn show(ui: &mut Ui, scope: Option<&Scope>) {
    let words = widgets::filter(ui, "Filter the API");
    widgets::list().show(ui, |ui| {
        if let Some(scope) = scope {
            for program in scope.programs.iter().filter(|_| words.is_empty()) {
                widgets::hint(
                    ui,
                    format!(
                        "{} runs {}, a {} function from {} to {}.",
                        program.id, program.function, program.stage, program.input, program.output
                    ),
                );
            }
            let declared = scope.symbols.iter().filter(|(home, _)| *home == Home::Generated).map(|(_, it)| it.clone());
            chapter(ui, "From the Manifest", &Vec::from_iter(declared), &words);
        }
        chapter(ui, "Ray Passes", &SCENE_API, &words);
        chapter(ui, "Other Passes", &PASS_API, &words);
    });
}
