//! Adding a luminaire to a World, and fitting one to its scene.

use crate::picking::{Ray, pick};
use crate::world::{Entry, Section, World, tidy, turned};
use glam::{DQuat, DVec3};
use ludus_io::formats::world::document::Luminaire;
use ludus_scene::Scene;

/// Of the way from the eye to the surface in view, so that the panel's footprint can be seen.
const ANCHOR: f64 = 0.7;

fn facing_down(up: DVec3) -> [f64; 3] {
    turned([0.0; 3], DQuat::from_rotation_arc(DVec3::Z, up))
}

/// It hangs two meters above the origin.
pub fn add(world: &mut World, up: DVec3) -> Entry {
    let entry = Section::Luminaire.fresh(world, "luminaire");
    let (translation, rotation) = (Some(tidy(2.0 * up)), facing_down(up));
    world.luminaires.push(Luminaire { id: entry.id.clone(), translation, rotation, ..Default::default() });
    entry
}

/// Hangs the first luminaire, or a new one, under whatever lies above the view, at a size that suits the scene.
pub fn fit(world: &mut World, scene: &Scene, view: Ray, up: DVec3) -> Option<Entry> {
    let bounds = scene.bounds()?;
    let (extent, axis) = (bounds.max - bounds.min, up.abs().max_position());
    let ahead = pick(scene, view).map_or(bounds.min.midpoint(bounds.max), |(_, distance)| view.at(ANCHOR * distance));
    let side = (0.3 * extent[(axis + 1) % 3].min(extent[(axis + 2) % 3])).max(0.1 * extent.length());
    let room = (0.5 * extent - 0.5 * side).max(DVec3::ZERO).max(0.5 * extent * DVec3::AXES[axis]);
    let middle = bounds.min.midpoint(bounds.max);
    let upwards =
        Ray { origin: ahead.clamp(middle - room, middle + room), direction: DVec3::AXES[axis] * up[axis].signum() };
    let to_top = (middle - upwards.origin).dot(upwards.direction) + 0.5 * extent[axis];
    let center = upwards.at(pick(scene, upwards).map_or(to_top, |(_, distance)| distance) - 0.02 * extent[axis]);
    if world.luminaires.is_empty() {
        add(world, up);
    }
    let first = world.luminaires.iter().position(|it| it.enabled != Some(false)).unwrap_or(0);
    let panel = &mut world.luminaires[first];
    (panel.enabled, panel.translation, panel.axes) = (None, Some(tidy(center)), None);
    (panel.rotation, panel.half_extent) =
        (facing_down(upwards.direction), Some(tidy(DVec3::splat(0.5 * side))[0].clamp(0.001, 1000.0)));
    Some(Section::Luminaire.entry(&panel.id))
}
