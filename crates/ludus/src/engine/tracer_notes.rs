//! The notes that the CPU tracer and the GPU tracer share.

use crate::{Note, Scene};
use glam::Vec3;
use ludus_accel::RayScene;
use ludus_scene::{Emitter, Integral};

pub fn tracer_notes(Scene(scene): &Scene, rays: &RayScene, integral: &Integral) -> Vec<Note> {
    let mut notes = Vec::new();
    let collapsed = rays.geometry.collapsed_count();
    if collapsed > 0 {
        notes.push(Note::new(format!(
            "skipped {collapsed} triangles that are too small to have an area so far from the origin"
        )));
    }
    if rays.pieces.are_too_many() {
        notes.push(Note::new("too many triangles are thousands of times as long as the smallest objects, so shadows on them may shift; shorten or divide them"));
    }
    if !integral.rules.luminaires && !scene.luminaires.is_empty() {
        notes.push(Note::new("the scene's luminaires are dark; --luminaires lights them"));
    }
    if integral.rules.wavelength_nanometers.is_some() {
        notes.push(Note::new(
            "with a wavelength, light comes from light samples alone, and one that grazes a surface for 65,536 wavelengths goes on as a ray",
        ));
        let has_sun = scene.lights.values().any(|it| matches!(it.emitter, Emitter::Directional { .. }));
        if has_sun || scene.environment.radiance != Vec3::ZERO {
            notes.push(Note::new("directional lights and the environment do not diffract"));
        }
    }
    notes
}
