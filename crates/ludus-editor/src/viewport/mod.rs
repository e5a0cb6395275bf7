//! The viewport's panel: the picture, steering its camera, and picking.

mod gizmo;
mod marks;
mod pane;
mod toolbar;

use crate::drawing::{Shown, Wish};
use crate::layout::Tab;
use crate::panels::outliner;
use crate::panels::rays::Rays;
use crate::picture::{Picture, paint_texture};
use crate::session::Session;
use crate::theme;
use crate::widgets::{self, Command, PLAIN, keys};
use crate::worker::Worker;
use eframe::egui::{Key, PointerButton, Pos2, Response, Sense, Ui, vec2};
use gizmo::{Gizmo, Tool};
use glam::{DVec2, DVec3};
use ludus_project::picking::pick;
use ludus_project::world::{Entry, Section};
use pane::Pane;

const RADIANS_A_POINT: f64 = 0.006;

#[derive(Clone, Copy, Debug)]
pub enum Action {
    Use(Tool),
    FrameSelection,
    FrameAll,
}

pub const COMMANDS: [Command<Action>; 5] = [
    Command("Move", keys(PLAIN, Key::W), Action::Use(Tool::Move)),
    Command("Rotate", keys(PLAIN, Key::E), Action::Use(Tool::Rotate)),
    Command("Scale", keys(PLAIN, Key::R), Action::Use(Tool::Scale)),
    Command("Frame Selection", keys(PLAIN, Key::F), Action::FrameSelection),
    Command("Frame All", keys(PLAIN, Key::Home), Action::FrameAll),
];

#[derive(Default)]
pub struct Viewport {
    gizmo: Gizmo,
    forces_raster: bool,
    /// Finds the object under a click. The flag says whether Ctrl or Shift was held.
    pub picker: Option<Worker<(Option<Entry>, bool)>>,
    /// Shows a texture of the graph that is not one of its exports.
    pub picture: Option<Picture>,
}

impl Viewport {
    /// Fits the scene in the view. With `prefers_selection`, it fits the selection if there is one.
    pub fn frame(&self, session: &mut Session, prefers_selection: bool) {
        let all = || session.scene.loaded.as_ref()?.scene().bounds();
        if let Some(bounds) = session.bounds_of(&session.selection).filter(|_| prefers_selection).or_else(all) {
            session.orbit.frame(bounds);
        }
    }

    fn run(&mut self, action: Action, session: &mut Session) {
        match action {
            Action::Use(tool) => self.gizmo.tool = tool,
            Action::FrameSelection => self.frame(session, true),
            Action::FrameAll => self.frame(session, false),
        }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, rays: &mut Rays) {
        self.toolbar(ui, session);
        let (panel, response) =
            ui.allocate_exact_size(ui.available_size().max(vec2(8.0, 8.0)), Sense::click_and_drag());
        let (response, pane) = (widgets::named(response, "Viewport picture"), Pane::new(ui, session, panel));
        ui.set_clip_rect(panel);
        ui.painter().rect_filled(panel, 0, theme::WELL);
        self.paint_picture(ui, session, &pane);
        let (icons, is_flying) = (
            marks::icons(ui, session, &pane),
            response.is_pointer_button_down_on() && ui.input(|it| it.pointer.secondary_down()),
        );
        if !self.gizmo.show(ui, &response, session, &pane) {
            steer(ui, &response, session, &pane, is_flying);
            match response.interact_pointer_pos().filter(|point| response.clicked() && pane.rect.contains(*point)) {
                Some(point) if rays.is_picking() => rays.capture(session, pane.within(point)),
                Some(point) => self.pick(ui, session, &pane, point, icons),
                None => {}
            }
        }
        if let Some(Ok((entry, adds))) = self.picker.as_mut().and_then(Worker::take) {
            session.click_entry(entry, adds);
        }
        if session.has_keys(Tab::Viewport) && !is_flying {
            Command::pressed(&COMMANDS, ui).into_iter().for_each(|action| self.run(action, session));
            outliner::shortcuts(ui, session);
        }
        let mut marks = marks::of(session, &pane);
        rays.add_marks(ui, &mut marks);
        let (forces_raster, wants_times) =
            (self.forces_raster || rays.is_inspecting(), session.preferences.shows_times);
        session.screen.wish = Wish { size: Some(pane.sight.size), marks, forces_raster, wants_times };
        toolbar::captions(ui, session, panel, rays);
    }

    fn paint_picture(&mut self, ui: &Ui, session: &mut Session, pane: &Pane) {
        let mut texture = session.screen.texture();
        if let Shown::Texture(name) = session.screen.shown.clone() {
            let picture = self.picture.get_or_insert_with(|| Picture::new(ui.ctx()));
            let values = session.screen.read(&name).and_then(|it| it.as_ref().ok());
            texture = values
                .and_then(|values| picture.of(values, Picture::usual_mapping(values)))
                .map(|it| it.texture.id())
                .or(texture);
        }
        texture.into_iter().for_each(|texture| paint_texture(ui.painter(), texture, pane.rect));
    }

    fn pick(&mut self, ui: &Ui, session: &mut Session, pane: &Pane, point: Pos2, icons: Vec<(Entry, Pos2)>) {
        let adds = ui.input(|input| input.modifiers.command || input.modifiers.shift);
        if let Some((entry, _)) = icons.into_iter().rfind(|(_, at)| at.distance(point) <= marks::ICON_RADIUS + 2.0) {
            return session.click_entry(Some(entry), adds);
        }
        let Some((loaded, ray)) = session.scene.loaded.clone().zip(Some(pane.sight.ray(pane.within(point)))) else {
            return;
        };
        self.picker.get_or_insert_with(|| Worker::new(ui.ctx())).start(move |()| {
            Ok((
                pick(loaded.scene(), ray).map(|(id, _)| Section::Object.entry(&loaded.scene().instances[id].name)),
                adds,
            ))
        });
    }
}

fn steer(ui: &Ui, response: &Response, session: &mut Session, pane: &Pane, is_flying: bool) {
    let (orbit, drag) =
        (&mut session.orbit, DVec2::new(response.drag_delta().x.into(), response.drag_delta().y.into()));
    let is_shifted = ui.input(|input| input.modifiers.shift);
    if drag == DVec2::ZERO {
    } else if is_flying {
        orbit.look(0.6 * RADIANS_A_POINT * drag);
    } else if response.dragged_by(PointerButton::Middle) || is_shifted {
        orbit.fly(
            DVec3::new(-drag.x, drag.y, 0.0) * pane.sight.height_at(orbit.pivot()) / f64::from(pane.rect.height()),
        );
    } else {
        orbit.orbit(RADIANS_A_POINT * drag);
    }
    let scroll = ui
        .input(|input| f64::from(input.zoom_delta()).recip() * (-0.003 * f64::from(input.smooth_scroll_delta.y)).exp());
    if response.hovered() && scroll != 1.0 {
        orbit.zoom(scroll);
    }
    let along =
        |[less, more]: [Key; 2]| ui.input(|input| f64::from(input.key_down(more)) - f64::from(input.key_down(less)));
    let step = DVec3::from([[Key::A, Key::D], [Key::Q, Key::E], [Key::W, Key::S]].map(along));
    if is_flying && step != DVec3::ZERO {
        let seconds = f64::from(ui.input(|input| input.stable_dt).min(0.1));
        orbit.fly(step * seconds * orbit.distance * if is_shifted { 2.4 } else { 0.6 });
        ui.ctx().request_repaint();
    }
}
