//! The Material document: a preview, the parameters, the composition, the uses, and what the material works with.

mod repair;

use crate::drawing::Loaded;
use crate::picture::upload;
use crate::session::{Session, brief};
use crate::widgets::{self, section};
use crate::worker::Worker;
use crate::{fields, theme};
use eframe::egui::{self, RichText, TextureHandle, Ui};
use ludus::{Render, internal};
use ludus_core::Result;
use ludus_project::materials;
use ludus_project::world::Section;
use ludus_scene::{Guarantee, MaterialId, Scene, Surface};

const PREVIEW_SIDE: u32 = 192;
const PREVIEW_SAMPLES: u32 = 32;
const MAX_LISTED_USES: usize = 100;

pub struct Preview {
    picture: TextureHandle,
    /// How the rasterizer approximates this material, if it does.
    approximation: Option<&'static str>,
}

pub struct MaterialDocument {
    pub previewer: Worker<Preview, Option<Render>>,
    /// The last material to be selected.
    id: Option<String>,
    /// What the previewer was last given.
    asked: Option<(Scene, MaterialId)>,
    preview: Option<Preview>,
    fault: Option<ludus_core::Error>,
}

fn has_own_bsdf(scene: &Scene, id: MaterialId) -> bool {
    scene.any_part(id, |it| matches!(it.surface, Surface::Custom { .. }))
}

impl MaterialDocument {
    pub fn new(context: &egui::Context) -> Self {
        let (id, asked, preview, fault) = Default::default();
        Self { previewer: Worker::new(context), id, asked, preview, fault }
    }

    /// Takes a finished preview. The app calls this in every frame, since the panel may be hidden.
    pub fn advance(&mut self) {
        match self.previewer.take() {
            Some(Ok(preview)) => (self.preview, self.fault) = (Some(preview), None),
            Some(Err(error)) => self.fault = Some(error),
            None => {}
        }
    }

    fn start_preview(&mut self, session: &Session, scene: &Scene, id: MaterialId) {
        if self.asked.replace((scene.clone(), id)).is_some_and(|(old, own)| old.is(scene) && own == id) {
            return;
        }
        let (gpu, context, scene) = (session.gpu.clone(), session.context.clone(), scene.clone());
        self.previewer.start(move |last| -> Result<Preview> {
            let (ball, mut settings) =
                (internal::scene(ludus_io::definitions::preview(&scene, id)?), ludus::Settings::default());
            (settings.width, settings.height, settings.samples) = (PREVIEW_SIDE, PREVIEW_SIDE, PREVIEW_SAMPLES);
            let image = if ludus_gpu::is_hardware(&gpu.gpu.info) || has_own_bsdf(&scene, id) {
                match last {
                    Some(render) => render.update(&ball, &settings).and_then(|()| render.finish()),
                    None => last.insert(internal::renderer(&gpu).start(&ball, &settings)?).finish(),
                }
            } else {
                ludus::Renderer::new(ludus::Device::Cpu)?.render(&ball, &settings)
            };
            let picture = upload(&context, [PREVIEW_SIDE; 2], &image?.to_srgb());
            Ok(Preview { picture, approximation: ludus_raster::approximation(&scene, id) })
        });
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        if let Some(entry) = session.selection.last().filter(|it| it.section == Section::Material) {
            self.id = Some(entry.id.clone());
        }
        let loaded = session.scene.loaded.clone();
        let found = self
            .id
            .clone()
            .zip(loaded.as_ref())
            .and_then(|(id, loaded)| Some((materials::find(loaded.scene(), &id)?.0, id, loaded)));
        let Some((number, id, loaded)) = found else {
            return widgets::hint(ui, "Select a material in the World, or open one from a slot of an object.");
        };
        self.start_preview(session, loaded.scene(), number);
        ui.horizontal_top(|ui| {
            let side = ui.available_height().min(0.25 * ui.available_width());
            ui.allocate_ui_with_layout(
                egui::vec2(side, ui.available_height()),
                egui::Layout::top_down(egui::Align::Min),
                |ui| {
                    ui.set_width(side);
                    widgets::list().id_salt("preview").show(ui, |ui| self.heading(ui, session, &id));
                },
            );
            ui.columns_const(|[left, right]| {
                widgets::list().id_salt("parameters").show(left, |ui| {
                    match loaded.scene().materials[number].origin.unresolved() {
                        Some(unresolved) => repair::show(ui, session, &id, unresolved),
                        None => section(ui, "Parameters", true, |ui| fields::material::show(ui, session, &id)),
                    }
                });
                widgets::list().id_salt("facts").show(right, |ui| {
                    section(ui, "Composition", true, |ui| composition(ui, loaded, &id));
                    section(ui, "Uses", true, |ui| uses(ui, session, loaded.scene(), &id));
                    section(ui, "Compatibility", true, |ui| self.compatibility(ui, session, loaded.scene(), number));
                });
            });
        });
    }

    fn heading(&self, ui: &mut Ui, session: &Session, id: &str) {
        ui.add(egui::Label::new(RichText::new(id).strong()).truncate());
        if let Some(Preview { picture, .. }) = &self.preview {
            widgets::named(
                ui.add(egui::Image::new(picture).fit_to_exact_size(egui::Vec2::splat(ui.available_width()))),
                "Material preview",
            );
        }
        match session.scene.fault.as_ref().or(self.fault.as_ref()) {
            Some(error) => {
                widgets::notice(ui, theme::ERROR, format!("The last good material is shown. {}", brief(error)))
            }
            None if session.scene.is_busy() || self.previewer.is_busy() => widgets::hint(ui, "Preparing…"),
            None => widgets::hint(ui, "Up to date"),
        }
    }

    fn compatibility(&self, ui: &mut Ui, session: &Session, scene: &Scene, id: MaterialId) {
        let approximation = self.preview.as_ref().and_then(|it| it.approximation);
        ui.label(format!("Raster {}.", approximation.unwrap_or("draws it as it is")));
        ui.label(if has_own_bsdf(scene, id) {
            "Only a GPU can trace it: its BSDF is WGSL."
        } else {
            "The CPU and the GPU can trace it."
        });
        let built = session.screen.built();
        let steps = built.iter().flat_map(|it| &it.package.linked.steps);
        let needed = Vec::from_iter(steps.filter_map(|it| it.ray()).flat_map(|it| it.guarantees.iter().copied()));
        for guarantee in Guarantee::ALL {
            match guarantee.lack(scene, id) {
                None => drop(ui.colored_label(theme::GOOD, format!("Gives {guarantee:?}"))),
                Some(lack) if needed.contains(&guarantee) => {
                    widgets::notice(ui, theme::ERROR, format!("Lacks {guarantee:?}, which this graph needs: it {lack}"))
                }
                Some(lack) => widgets::hint(ui, format!("Lacks {guarantee:?}: it {lack}")),
            }
        }
    }
}

fn composition(ui: &mut Ui, loaded: &Loaded, id: &str) {
    let Some(definition) = loaded.definitions.get(id) else {
        return widgets::hint(ui, "It has no definition.");
    };
    ui.spacing_mut().item_spacing.y = 1.0;
    for (depth, line) in definition.outline() {
        ui.add(egui::Label::new(RichText::new("  ".repeat(depth) + &line).monospace()).truncate());
    }
}

fn uses(ui: &mut Ui, session: &mut Session, scene: &Scene, id: &str) {
    for (object, slot) in materials::uses(scene, id).take(MAX_LISTED_USES) {
        if ui.link(format!("{object}, slot {slot}")).clicked() {
            session.select(vec![Section::Object.entry(object)]);
        }
    }
    match materials::uses(scene, id).count() {
        0 => widgets::hint(ui, "No slot has it."),
        count if count > MAX_LISTED_USES => widgets::hint(ui, format!("And {} more", count - MAX_LISTED_USES)),
        _ => {}
    }
}
