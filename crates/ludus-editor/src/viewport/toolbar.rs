//! The viewport's selectors, and the words over its picture.

use super::gizmo::Tool;
use super::{COMMANDS, Viewport};
use crate::drawing::Shown;
use crate::panels::rays::Rays;
use crate::plan_text::short;
use crate::session::Session;
use crate::widgets::{self, Command, caption};
use crate::{dialogs, theme};
use eframe::egui::{self, Align2, Rect, Ui};
use heck::ToTitleCase;
use ludus_graph::document::{Format, PortType};
use ludus_graph::lower::plan::Plan;
use ludus_project::orbit::Orbit;
use ludus_raster::DebugView::{self, *};

const DEBUG_VIEWS: [DebugView; 8] = [Albedo, Normal, Depth, Roughness, Metallic, Uv, LightCount, Wireframe];

fn outputs(plan: Option<&Plan>) -> Vec<(Shown, String)> {
    let mut all = vec![(Shown::Final, "Final output".to_owned())];
    if let Some(plan) = plan {
        let is_color = |format: Format| format.port_type() == PortType::ColorTexture && !format.is_integer();
        let exports =
            plan.roots.iter().filter(|it| plan.roots.len() > 1 && is_color(plan.resources[it.resource].format));
        all.extend(exports.map(|it| (Shown::Export(it.id.clone()), format!("Export: {}", short(&it.id)))));
        let textures = plan.resources.iter().filter(|it| it.format != Format::Bytes);
        all.extend(textures.map(|it| (Shown::Texture(it.id.clone()), format!("Target: {}", short(&it.id)))));
    }
    all.extend(DEBUG_VIEWS.map(|view| {
        (Shown::Debug(view), format!("Debug: {}", format!("{view:?}").to_title_case().replace("Uv", "UV")))
    }));
    all
}

impl Viewport {
    pub(super) fn toolbar(&mut self, ui: &mut Ui, session: &mut Session) {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            for (tool, Command(name, keys, _)) in [Tool::Move, Tool::Rotate, Tool::Scale].into_iter().zip(&COMMANDS) {
                let (button, key) = (
                    egui::Button::new(*name).selected(self.gizmo.tool == tool),
                    keys.map(|it| ui.ctx().format_shortcut(&it)),
                );
                if ui.add(button).on_hover_text(format!("{}; hold Ctrl to snap", key.unwrap_or_default())).clicked() {
                    self.gizmo.tool = tool;
                }
            }
            ui.add_space(8.0);
            let root = session.graphs().assets().get(session.graphs().root());
            let configurations =
                Vec::from_iter(root.into_iter().flat_map(|it| &it.configurations).map(|it| it.id.clone()));
            if let Some(id) = widgets::choice_of_name(
                ui,
                "Configuration",
                110.0,
                &session.draft_order().configuration,
                configurations,
            ) {
                session.builds.choose_configuration(id, &session.project, &session.screen);
            }
            let all = outputs(session.screen.built().map(|it| &it.package.plan));
            let shown = Some(session.screen.shown.clone())
                .filter(|shown| all.iter().any(|(it, _)| it == shown))
                .unwrap_or_default();
            session.screen.shown = widgets::choice(ui, "Output", 144.0, &shown, all).unwrap_or(shown);
            ui.add_space(8.0);
            widgets::toggle(
                ui,
                "Force raster",
                &mut self.forces_raster,
                "Draws with the default graph in place of one that traces rays",
            );
            widgets::toggle(ui, "Grid", &mut session.preferences.shows_grid, "The ground plane and its axes");
            widgets::toggle(ui, "Times", &mut session.preferences.shows_times, "The time of a frame, and of each pass");
            ui.menu_button("Camera", |ui| self.camera_menu(ui, session));
            if ui.button("Resolution…").clicked() {
                dialogs::graph::resolution(session);
            }
        });
    }

    fn camera_menu(&mut self, ui: &mut Ui, session: &mut Session) {
        Command::menu(&COMMANDS[3..], ui).into_iter().for_each(|action| self.run(action, session));
        let Some(loaded) = session.scene.loaded.clone() else { return };
        for camera in loaded.scene().cameras.values().take(30) {
            if ui.button(format!("Look Through {}", camera.name)).clicked() {
                session.orbit = Orbit::through(camera, loaded.scene());
            }
        }
    }
}

pub(super) fn captions(ui: &Ui, session: &Session, panel: Rect, rays: &Rays) {
    let (screen, frame) = (&session.screen, session.screen.frame());
    let traces = screen.built().is_some_and(|built| built.package.traces()[0]);
    let is_raster = frame.is_some_and(|it| it.content.forces_raster || it.content.debug_view.is_some());
    let has_failed = session.scene.fault.is_some() || session.project.world_fault().is_some() || screen.fault.is_some();
    let state = match session.scene.activity() {
        Some(activity) => Some((theme::ACCENT, activity)),
        None if rays.is_picking() => {
            Some((theme::SELECTED, "Click a pixel to capture its rays. Escape cancels".into()))
        }
        None if has_failed => Some((theme::ERROR, "This is the last good picture. The Error List says why".into())),
        None if frame.is_none() => Some((theme::ACCENT, "Preparing the picture…".into())),
        None if screen.built().is_none() && session.builds.build_fault.is_some() => {
            Some((theme::WARNING, "The default graph stands in for yours, which does not build".into()))
        }
        None if traces && frame.is_some_and(|it| it.content.forces_raster) => {
            Some((theme::MUTED, "Raster stands in for the ray graph".into()))
        }
        None => session
            .luminaire_warning()
            .map(|_| (theme::WARNING, "No luminaire lights this World. The Error List can place one".into())),
    };
    state.into_iter().for_each(|(color, text)| caption(ui, panel, Align2::LEFT_TOP, color, text));
    let Some(frame) = frame else { return };
    if traces && !is_raster {
        caption(ui, panel, Align2::LEFT_BOTTOM, theme::MUTED, format!("Frames: {}", frame.frames));
    }
    if session.preferences.shows_times {
        let line = |name: &str, time: &std::time::Duration| {
            let start = name.ceil_char_boundary(name.len().saturating_sub(26));
            format!("\n{:<26}{:>8.2} ms", &name[start..], 1e3 * time.as_secs_f64())
        };
        let totals = ["Recording", "Submitted to done"].iter().zip(&frame.times).map(|(name, time)| line(name, time));
        let passes = frame
            .pass_times
            .iter()
            .filter(|_| frame.content.debug_view.is_none())
            .map(|(name, time)| line(short(name), time));
        let lines = String::from_iter(totals.chain(passes).take((panel.height() / 15.0) as usize));
        caption(
            ui,
            panel,
            Align2::RIGHT_TOP,
            theme::TEXT,
            format!("{} x {}{lines}", frame.content.sight.size.x, frame.content.sight.size.y),
        );
    }
}
