//! What is drawn over the picture: the grid, the selection, and the lights and cameras.

use super::pane::Pane;
use crate::drawing::{Marks, frustum, pen};
use crate::session::Session;
use crate::{theme, widgets};
use eframe::egui::{Color32, Pos2, Rect, Ui, Vec2, vec2};
use glam::{DVec2, DVec3};
use ludus_project::orbit::Orbit;
use ludus_project::picking::Sight;
use ludus_project::world::{Entry, Section, placement};
use ludus_raster::Pen;

pub const ICON_RADIUS: f32 = 8.0;
const MAX_ICONS: usize = 256;
/// The grid's cells from its middle to its edge.
const REACH: i32 = 20;

/// A power of ten that suits the camera's distance.
pub fn grid_step(orbit: &Orbit) -> f64 {
    10f64.powf((0.6 * orbit.distance).log10().floor())
}

/// A luminaire's edges, and the way that it shines.
fn outline(entry: &ludus_io::formats::world::document::Luminaire) -> impl Iterator<Item = [DVec3; 2]> {
    let panel = ludus_io::formats::world::luminaire(entry);
    let corner = |side: usize| DVec3::new([-1.0, 1.0, 1.0, -1.0][side % 4], [-1.0, -1.0, 1.0, 1.0][side % 4], 0.0);
    let lines = (0..4).map(move |side| [corner(side), corner(side + 1)]).chain([[DVec3::ZERO, -2.0 * DVec3::Z]]);
    lines.map(move |ends| ends.map(|end| panel.world_from_panel.transform_point3(f64::from(panel.half_extent) * end)))
}

fn grid(orbit: &Orbit, sight: &Sight, width: f32, lines: &mut Vec<([DVec3; 2], Pen)>) {
    let (step, up) = (grid_step(orbit), orbit.up.abs().max_position());
    // A line shows on a surface that it is within its own width of. The grid lies below that, so that a floor hides it.
    let (middle, drop) = ((orbit.pivot() / step).round(), f64::from((width + 1.5) / sight.size.y));
    let lowered = |point: DVec3| point - drop * sight.height_at(point) * orbit.up;
    for (along, across) in [((up + 1) % 3, (up + 2) % 3), ((up + 2) % 3, (up + 1) % 3)] {
        for (line, piece) in
            (-REACH..=REACH).flat_map(|line| (-REACH..REACH).step_by(2).map(move |piece| (line, piece)))
        {
            let offset = middle[across] + f64::from(line);
            let point = |at: i32| {
                lowered(step * (DVec3::AXES[across] * offset + DVec3::AXES[along] * (middle[along] + f64::from(at))))
            };
            let fade = 1.0 - (line as f32).hypot(piece as f32 + 1.0) / REACH as f32;
            let (color, alpha) = if offset == 0.0 {
                (theme::AXES[along], 0.7)
            } else {
                (theme::MUTED, if offset % 10.0 == 0.0 { 0.4 } else { 0.18 })
            };
            lines.extend((fade > 0.0).then(|| ([point(piece), point(piece + 2)], pen(color, alpha * fade, width))));
        }
    }
}

pub fn of(session: &Session, pane: &Pane) -> Marks {
    let (mut marks, scale) = (Marks::default(), session.context.pixels_per_point());
    if session.preferences.shows_grid {
        grid(&session.orbit, &pane.sight, scale, &mut marks.lines);
    }
    let Some(loaded) = &session.scene.loaded else { return marks };
    marks.outlined.extend(loaded.instances(&session.selection).map(|(id, _)| id));
    for (entry, placement) in
        session.selection.iter().take(MAX_ICONS).filter_map(|it| Some((it, placement(&session.draft().world, it)?)))
    {
        let (start, length) = (placement.translation, 0.25 * pane.sight.height_at(placement.translation));
        let camera = loaded.scene().cameras.values().find(|it| entry.section == Section::Camera && it.name == entry.id);
        let sight = camera.map(|it| Sight { camera: it.clone(), size: glam::Vec2::new(it.aspect.unwrap_or(1.5), 1.0) });
        let is_aimed = session
            .draft()
            .world
            .lights
            .iter()
            .any(|it| entry.section == Section::Light && it.id == entry.id && it.direction.is_some());
        let beam = is_aimed.then(|| [start, start - 1.6 * length * placement.matrix3.z_axis]);
        let lines = sight.iter().flat_map(|it| frustum(it, [DVec2::ZERO, DVec2::ONE], length)).chain(beam);
        let panel =
            session.draft().world.luminaires.iter().find(|it| entry.section == Section::Luminaire && it.id == entry.id);
        let lines = lines.chain(panel.into_iter().flat_map(outline));
        marks.lines.extend(lines.map(|ends| (ends, pen(theme::SELECTED, 1.0, 1.5 * scale).on_top())));
    }
    marks
}

/// Paints a sign for each light and camera, and returns where.
pub fn icons(ui: &Ui, session: &Session, pane: &Pane) -> Vec<(Entry, Pos2)> {
    let (world, eye) = (&session.draft().world, pane.sight.camera.world_from_camera.translation);
    let entries = [Section::Light, Section::Luminaire, Section::Camera]
        .into_iter()
        .flat_map(|section| section.ids(world).into_iter().take(MAX_ICONS).map(move |id| section.entry(id)));
    let placed = entries.filter_map(|entry| {
        let at = placement(world, &entry)
            .map(|it| it.translation)
            .filter(|at| at.distance(eye) > 1e-3 * session.orbit.distance)?;
        Some((entry, pane.project(at).filter(|it| pane.rect.contains(*it))?))
    });
    let placed = Vec::from_iter(placed);
    for (entry, at) in &placed {
        let (painter, color) =
            (ui.painter(), if session.selection.contains(entry) { theme::SELECTED } else { theme::TEXT });
        painter.circle_filled(*at, ICON_RADIUS + 1.0, Color32::from_black_alpha(150));
        if entry.section != Section::Camera {
            painter.circle_filled(*at, 2.5, color);
            for ray in (0..8).map(|step| Vec2::angled(step as f32 * std::f32::consts::FRAC_PI_4)) {
                painter.line_segment([*at + 4.5 * ray, *at + 7.0 * ray], (1.2, color));
            }
        } else {
            painter.rect_filled(Rect::from_center_size(*at - vec2(1.5, 0.0), vec2(8.0, 7.0)), 1, color);
            painter.line_segment([*at + vec2(5.0, -3.0), *at + vec2(5.0, 3.0)], (2.0, color));
        }
        widgets::landmark(
            ui,
            Rect::from_center_size(*at, Vec2::splat(2.0 * ICON_RADIUS)),
            &format!("Icon of {}", entry.id),
        );
    }
    placed
}
