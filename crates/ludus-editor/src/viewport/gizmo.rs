//! The handles that move, rotate and scale the selection.

use super::marks::grid_step;
use super::pane::Pane;
use crate::session::Session;
use crate::theme;
use crate::widgets::{self, distance_to_line};
use eframe::egui::{Color32, Key, PointerButton, Pos2, Rect, Response, Shape, Ui, Vec2};
use glam::{DQuat, DVec3};
use ludus_project::world::{self, Motion, placement};
use std::sync::Arc;

/// The length of a handle, in points.
const LENGTH: f32 = 70.0;
const GRIP: f32 = 7.0;
const RING_STEPS: u32 = 48;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tool {
    #[default]
    Move,
    Rotate,
    Scale,
}

#[derive(Clone, Debug)]
struct Handle {
    /// The handle in the middle has no axis.
    axis: Option<usize>,
    direction: DVec3,
    pivot: DVec3,
    line: Vec<Pos2>,
}

#[derive(Debug, Default)]
pub struct Gizmo {
    pub tool: Tool,
    /// The handle that is being dragged, and where the drag began. It is `Some(None)` after Escape has cancelled a drag
    /// whose button is still down.
    held: Option<Option<(Handle, Pos2)>>,
}

impl Gizmo {
    /// Moves and turns follow the world's axes, and a scale the first object's own.
    fn handles(&self, session: &Session, pane: &Pane) -> Option<Vec<Handle>> {
        let pivot = session.bounds_of(&session.selection).map(|it| it.min.midpoint(it.max))?;
        let (centre, own) =
            (pane.project(pivot)?, placement(&session.draft().world, session.selection.first()?)?.matrix3);
        let length = pane.sight.height_at(pivot) * f64::from(LENGTH / pane.rect.height());
        let along = |axis: usize| {
            let direction = if self.tool == Tool::Scale { own.col(axis).normalize() } else { DVec3::AXES[axis] };
            let (first, second) = direction.any_orthonormal_pair();
            let around =
                |step: u32| glam::DVec2::from_angle(std::f64::consts::TAU * f64::from(step) / f64::from(RING_STEPS));
            let points = match self.tool {
                Tool::Rotate => Vec::from_iter((0..=RING_STEPS).map(around).map(|it| it.x * first + it.y * second)),
                _ => vec![0.2 * direction, direction],
            };
            let line = points.into_iter().map(|it| pane.project(pivot + length * it)).collect::<Option<Vec<_>>>()?;
            (self.tool == Tool::Rotate || line[0].distance(line[1]) > 2.0 * GRIP).then_some(Handle {
                axis: Some(axis),
                direction,
                pivot,
                line,
            })
        };
        let facing = pane.sight.camera.world_from_camera.matrix3.z_axis.normalize();
        let middle =
            (self.tool != Tool::Rotate).then(|| Handle { axis: None, direction: facing, pivot, line: vec![centre] });
        Some(middle.into_iter().chain((0..3).filter_map(along)).collect())
    }

    fn motion(&self, handle: &Handle, [from, to]: [Pos2; 2], pane: &Pane, snap: Option<f64>) -> Option<Motion> {
        let (&Handle { axis, direction, pivot, .. }, rays) =
            (handle, [from, to].map(|it| pane.sight.ray(pane.within(it))));
        let snapped = |value: f64, step: f64| snap.map_or(value, |_| (value / step).round() * step);
        let [on_line, on_plane] = [
            rays.map(|it| it.pass_line(pivot, direction).map(|along| pivot + along * direction)),
            rays.map(|it| it.meet_plane(pivot, direction)),
        ];
        Some(match (self.tool, axis) {
            (Tool::Move, _) => {
                let [from, to] = if axis.is_some() { on_line } else { on_plane };
                Motion::Move((to? - from?).map(|it| snapped(it, snap.unwrap_or(1.0))))
            }
            (Tool::Rotate, _) => {
                let radians = match on_plane.map(|it| it.map(|point| point - pivot)) {
                    [Some(from), Some(to)] if rays[0].direction.dot(direction).abs() > 0.15 => {
                        from.cross(to).dot(direction).atan2(from.dot(to))
                    }
                    // A ring that is seen edge on turns as far as the pointer has gone.
                    _ => f64::from((to - from).dot(Vec2::splat(1.0)) / LENGTH),
                };
                Motion::Turn(pivot, DQuat::from_axis_angle(direction, snapped(radians, 15f64.to_radians())))
            }
            (Tool::Scale, Some(axis)) => {
                let [from, to] = on_line.map(|it| it.map(|point| (point - pivot).dot(direction)));
                Motion::Scale(pivot, DVec3::ONE + DVec3::AXES[axis] * (snapped(to? / from?, 0.1).max(0.01) - 1.0))
            }
            (Tool::Scale, None) => Motion::Scale(
                pivot,
                DVec3::splat(snapped(f64::from((to.x - from.x - to.y + from.y) / LENGTH).exp2(), 0.1).max(0.01)),
            ),
        })
    }

    /// Returns whether a handle is being dragged, in which case the camera must not move.
    pub fn show(&mut self, ui: &Ui, response: &Response, session: &mut Session, pane: &Pane) -> bool {
        let handles = self.handles(session, pane).unwrap_or_default();
        let under = |point: Pos2| {
            let near = handles
                .iter()
                .map(|it| (it, distance_to_line(&it.line, point)))
                .filter(|(_, distance)| *distance <= GRIP);
            near.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(handle, _)| handle)
        };
        let start = ui.input(|input| input.pointer.press_origin().filter(|_| !input.modifiers.alt));
        if let Some((handle, start)) = start
            .filter(|_| response.drag_started_by(PointerButton::Primary))
            .and_then(|start| Some((under(start)?, start)))
        {
            session.end_gesture();
            self.held = Some(Some((handle.clone(), start)));
        }
        if self.held.is_some() && ui.input(|input| input.key_pressed(Key::Escape)) {
            session.project.cancel();
            self.held = Some(None);
        }
        if let Some(((handle, start), point)) = self.held.clone().flatten().zip(response.interact_pointer_pos()) {
            let snap = ui.input(|input| input.modifiers.command).then(|| 0.1 * grid_step(&session.orbit));
            if let Some(motion) = self
                .motion(&handle, [start, point], pane, snap)
                .filter(|_| ui.input(|it| it.pointer.delta() != Vec2::ZERO))
            {
                let entries = session.selection.clone();
                session.gesture(&format!("{:?}", self.tool), |draft| {
                    entries.iter().try_for_each(|it| world::apply(Arc::make_mut(&mut draft.world), it, motion))
                });
            }
        }
        let lit = match &self.held {
            Some(held) => held.as_ref().map(|(handle, _)| handle.axis),
            None => response.hover_pos().and_then(under).map(|handle| handle.axis),
        };
        handles.iter().for_each(|handle| self.paint(ui, handle, lit == Some(handle.axis)));
        let is_held = self.held.is_some();
        self.held.take_if(|_| !ui.input(|input| input.pointer.primary_down()));
        is_held
    }

    fn paint(&self, ui: &Ui, Handle { axis, line, .. }: &Handle, is_lit: bool) {
        let (painter, end) = (ui.painter(), line[if self.tool == Tool::Rotate { 6 } else { line.len() - 1 }]);
        let color = if is_lit { Color32::WHITE } else { axis.map_or(theme::SELECTED, |axis| theme::AXES[axis]) };
        painter.line(line.clone(), (4.0, Color32::from_black_alpha(110)));
        painter.line(line.clone(), (2.0, color));
        let ahead = (end - line[0]).normalized();
        match (self.tool, axis) {
            (Tool::Move, Some(_)) => drop(painter.add(Shape::convex_polygon(
                vec![
                    end + 9.0 * ahead,
                    end - 3.0 * ahead - 5.0 * ahead.rot90(),
                    end - 3.0 * ahead + 5.0 * ahead.rot90(),
                ],
                color,
                (0.0, color),
            ))),
            (Tool::Move, None) => drop(painter.circle_stroke(end, 6.0, (2.0, color))),
            (Tool::Scale, _) => drop(painter.rect_filled(Rect::from_center_size(end, Vec2::splat(9.0)), 1, color)),
            (Tool::Rotate, _) => {}
        }
        let name = format!("{:?} handle {}", self.tool, axis.map_or("middle", |axis| ["X", "Y", "Z"][axis]));
        widgets::landmark(ui, Rect::from_center_size(end, Vec2::splat(GRIP)), &name);
    }
}
