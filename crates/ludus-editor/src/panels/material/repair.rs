//! What is known of a material that could not be imported, and the ways to replace it.

use crate::modal::{self, files};
use crate::session::Session;
use crate::widgets::{self, row, section};
use crate::{fields, theme};
use eframe::egui::{self, Ui};
use ludus_project::materials;
use ludus_scene::Unresolved;

const MAX_NAMED_SLOTS: usize = 12;

fn affected(session: &Session, id: &str) -> String {
    let all = Vec::from_iter(session.scene.loaded.iter().flat_map(|it| materials::uses(it.scene(), id)));
    let named = all.iter().take(MAX_NAMED_SLOTS).map(|(object, slot)| format!("\n{object}, slot {slot}"));
    let more = if all.len() > MAX_NAMED_SLOTS { "\n…" } else { "" };
    format!(
        "This changes {} {}:\n{}{more}",
        all.len(),
        if all.len() == 1 { "slot" } else { "slots" },
        String::from_iter(named)
    )
}

pub fn show(ui: &mut Ui, session: &mut Session, id: &str, unresolved: &Unresolved) {
    let own = id.to_owned();
    if session.draft().world.materials.iter().any(|it| it.id == id && it.map_to.is_some()) {
        fields::material::show(ui, session, id);
    } else {
        widgets::notice(ui, theme::WARNING, &unresolved.reason);
        let others = Vec::from_iter(session.material_ids().into_iter().filter(|it| *it != id).map(String::from));
        let chosen = row(ui, "Map to existing", "Every slot of this material takes another", |ui| {
            widgets::choice_of_name(ui, "Existing material", ui.available_width(), "Choose…", others)
        });
        if let Some(target) = chosen {
            let own = own.clone();
            modal::offer(session, "Map Material", affected(session, id), move |session| {
                session.edit_world("Map Material", |world| materials::map_to(world, &own, &target));
            });
        }
        ui.horizontal_wrapped(|ui| {
            if ui
                .button("Create from Import…")
                .on_hover_text("A material of this World, with the values that could be read")
                .clicked()
            {
                let (own, definition) = (own.clone(), materials::definition_for(unresolved));
                modal::offer(session, "Create Material", affected(session, id), move |session| {
                    fields::material::instantiate(session, "Create Material", &own, definition)
                });
            }
            if ui.button("Choose a Definition…").clicked() {
                files::choose(session, files::DEFINITION, move |session, path| {
                    fields::material::instantiate(session, "Choose Definition", &own, &path.to_string_lossy())
                });
            }
        });
    }
    section(ui, "Source Values", true, |ui| {
        for (name, value) in &unresolved.source {
            ui.add(egui::Label::new(egui::RichText::new(format!("{name}: {value}")).monospace()).truncate());
        }
    });
}
