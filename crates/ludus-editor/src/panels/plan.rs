//! The draft's operations, in the order that they run.

use crate::plan_text::short;
use crate::session::Session;
use crate::{theme, widgets};
use eframe::egui::{self, Ui};
use ludus_project::graph::Site;
use ludus_project::graph::tracing::Trail;

pub fn show(ui: &mut Ui, session: &mut Session) {
    let Some(checked) = session.builds.checked.clone() else {
        return widgets::hint(ui, "There is no plan until the graph is whole. The Error List says what it lacks.");
    };
    let plan = &checked.package.plan;
    match session.is_current(&checked) {
        true => widgets::hint(
            ui,
            format!("The plan of {}. Click an operation to find it on the canvas.", plan.configuration),
        ),
        false => widgets::notice(ui, theme::WARNING, "This plan is of an earlier draft. The Error List says why."),
    }
    widgets::list().show(ui, |ui| {
        for (number, operation) in (1..).zip(&plan.operations) {
            let kind = crate::form::written(&ludus_graph::document::json::to_value(&operation.work)["kind"]);
            let written =
                Vec::from_iter(operation.writes.iter().map(|it| short(&plan.resources[it.resource].id))).join(", ");
            let row =
                widgets::item(ui, false, format!("{number}.  {}    {kind}, writes {written}", short(&operation.id)));
            if widgets::named(row, &format!("Operation {}", operation.id)).clicked() {
                let (trail, node) = Trail::of_path(
                    Site { file: session.graphs().root().into(), configuration: plan.configuration.clone() },
                    &operation.id,
                );
                session.reveal_node(trail, &node);
            }
        }
        widgets::section(ui, "As Text", false, |ui| {
            ui.add(
                egui::Label::new(egui::RichText::new(ludus_graph::lower::dump::text(plan)).monospace())
                    .wrap()
                    .selectable(true),
            );
        });
    });
}
