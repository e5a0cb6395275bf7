//! One frame of the editor: taking results, drawing the panels, serving their requests, and starting new work.

use crate::layout::Tab;
use crate::preferences::Store;
use crate::project::{opening, saving};
use crate::session::{Request, Session};
use crate::worker::Crew;
use crate::workspace::Workspace;
use crate::{commands, modal, theme};
use eframe::egui::{self, Align, Color32, Layout, RichText, Ui, ViewportCommand};
use eframe::egui_wgpu::RenderState;
use ludus_core::Result;

pub struct Editor {
    pub session: Session,
    pub workspace: Workspace,
    pub has_lost_a_device: bool,
    title: String,
    _crew: Crew,
}

impl Editor {
    pub fn new(context: &egui::Context, state: RenderState, store: Store) -> Result<Self> {
        theme::install(context);
        let session = Session::new(context, state, store)?;
        Ok(Self {
            workspace: Workspace::new(&session),
            session,
            has_lost_a_device: false,
            title: String::new(),
            _crew: Crew(context.clone()),
        })
    }

    /// Whether the viewport shows what was opened, or has failed to.
    pub fn has_picture(&self) -> bool {
        !self.session.is_working() && self.session.screen.is_current()
    }

    pub fn ui(&mut self, ui: &mut Ui) {
        self.session.had_popup = egui::Popup::is_any_open(ui.ctx());
        self.session.follow_disk();
        opening::take_import(&mut self.session);
        self.session.take_results();
        self.workspace.panels.reference.advance();
        self.workspace.panels.material.advance();
        let pressed = commands::pressed(ui, &self.session);
        let chosen = egui::Panel::top("menus")
            .show_separator_line(false)
            .show(ui, |ui| commands::menu_bar(ui, &mut self.session, &self.workspace))
            .inner;
        egui::Panel::bottom("status").show_separator_line(false).show(ui, |ui| self.status_bar(ui));
        egui::CentralPanel::no_frame().show(ui, |ui| self.workspace.show(ui, &mut self.session));
        modal::show(ui, &mut self.session);
        // Commands run after the panels, so that a field which was being typed in has committed its text.
        if let Some(action) = pressed.or(chosen) {
            commands::run(action, &mut self.session, &mut self.workspace);
        }
        self.follow_window(ui);
        for request in std::mem::take(&mut self.session.requests) {
            self.serve(request);
            ui.ctx().request_repaint();
        }
        if !ui.input(|input| input.pointer.any_down()) && !crate::source::has_focus(ui) {
            self.session.end_gesture();
        }
        self.session.start_work();
    }

    fn serve(&mut self, request: Request) {
        let (session, panels) = (&mut self.session, &mut self.workspace.panels);
        let tab = match request {
            Request::Show(tab) => tab,
            Request::ShowErrors => return self.workspace.reveal(Tab::Errors),
            Request::Source { file, range } => {
                panels.source.jump(session, &file, range);
                Tab::Source
            }
            Request::Texture(name) => {
                panels.textures.choose(name);
                Tab::Textures
            }
            Request::Frame => return panels.viewport.frame(session, true),
            Request::PickRays(pass) => {
                panels.rays.start_picking(pass);
                self.workspace.reveal(Tab::Rays);
                Tab::Viewport
            }
        };
        self.workspace.reveal(tab);
        (self.workspace.focused, session.active) = (self.workspace.focused.and(Some(tab)), tab);
    }

    fn follow_window(&mut self, ui: &Ui) {
        let session = &mut self.session;
        let (dropped, is_closing) =
            ui.input(|input| (input.raw.dropped_files.clone(), input.viewport().close_requested()));
        dropped.iter().for_each(|file| opening::take_dropped(session, file.path()));
        if ui.input(|input| !input.raw.hovered_files.is_empty()) {
            let (painter, all) = (
                ui.ctx().layer_painter(egui::LayerId::new(egui::Order::Foreground, "drop".into())),
                ui.ctx().content_rect(),
            );
            painter.rect_filled(all, 0, egui::Color32::from_black_alpha(170));
            let text = "Drop a scene to import it, an EXR or HDR image to light it, or a project to open it";
            painter.text(
                all.center(),
                egui::Align2::CENTER_CENTER,
                text,
                egui::FontId::proportional(18.0),
                theme::TEXT,
            );
        }
        if is_closing && !session.is_quitting {
            ui.ctx().send_viewport_cmd(ViewportCommand::CancelClose);
            saving::after_saving(session, Session::quit);
        }
        let title = format!("{}{} - Ludus", if session.project.is_dirty() { "*" } else { "" }, session.title());
        if title != self.title {
            ui.ctx().send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }

    fn status_bar(&mut self, ui: &mut Ui) {
        let session = &self.session;
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.weak(&session.gpu.gpu.info.name);
            if self.has_lost_a_device {
                ui.separator();
                ui.colored_label(theme::WARNING, "Started again after losing the GPU");
            }
            ui.separator();
            let (color, state) = build_state(session);
            ui.colored_label(color, state);
            ui.separator();
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                let (color, text) = &session.status;
                ui.add(egui::Label::new(RichText::new(text).color(*color)).truncate());
            });
        });
    }
}

/// Says, for the status bar, whether the picture shows the draft.
fn build_state(session: &Session) -> (Color32, &'static str) {
    let draft = session.draft_order();
    match (&session.builds.build_fault, session.screen.built()) {
        _ if session.builds.builder.is_busy() => (theme::ACCENT, "Building…"),
        (_, Some(built)) if built.order.matches(&draft) => (theme::GOOD, "The picture is up to date"),
        (Some((order, _)), Some(_)) if order.matches(&draft) => {
            (theme::ERROR, "Build failed: showing the last good graph")
        }
        (Some((order, _)), None) if order.matches(&draft) => (theme::ERROR, "Build failed: showing the default graph"),
        (None, None) => (theme::MUTED, "Preparing…"),
        _ if session.preferences.builds_on_save => (theme::WARNING, "Edited: save, or press F7, to build"),
        _ => (theme::WARNING, "Edited: press F7 to build"),
    }
}
