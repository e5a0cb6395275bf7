//! The Error List.

use crate::go_to_problem::go_to_problem;
use crate::session::{Problem, Session};
use crate::{theme, widgets};
use eframe::egui::text::LayoutJob;
use eframe::egui::{self, FontId, TextFormat, Ui};

fn text(problem: &Problem) -> LayoutJob {
    let (mut job, [large, small]) = (LayoutJob::default(), [13.0, 12.0].map(FontId::proportional));
    let age = if problem.is_stale { " (of an earlier version)" } else { "" };
    job.append(&format!("{:?}{age}: ", problem.level), 0.0, TextFormat::simple(large.clone(), problem.level.color()));
    job.append(&problem.message, 0.0, TextFormat::simple(large, theme::TEXT));
    for (line, color) in [
        (&problem.place, if problem.in_graph.is_some() { theme::ACCENT } else { theme::MUTED }),
        (&problem.help, theme::MUTED),
    ] {
        if !line.is_empty() {
            job.append(&format!("\n{line}"), 0.0, TextFormat::simple(small.clone(), color));
        }
    }
    job
}

pub fn show(ui: &mut Ui, session: &mut Session) {
    let problems = session.problems();
    if problems.is_empty() {
        widgets::hint(ui, "No problems.");
    }
    widgets::list().show(ui, |ui| {
        for problem in &problems {
            let row = ui.add(
                egui::Button::selectable(false, (text(problem), egui::Atom::grow()))
                    .wrap()
                    .min_size(egui::vec2(ui.available_width(), 0.0)),
            );
            if row.clicked() {
                go_to_problem(session, problem);
            }
            row.context_menu(|ui| {
                if ui.button("Copy").clicked() {
                    ui.ctx().copy_text(text(problem).text);
                }
            });
        }
    });
}
