//! What a shadow atlas needs to know about each light that casts a shadow.

use glam::{DVec3, Vec3};

/// A light that casts a shadow.
#[derive(Clone, Copy, Debug)]
pub struct Caster {
    /// The direction in which the light points.
    pub axis: Vec3,
    /// The side of this caster's faces, relative to those of other casters. At most one.
    pub weight: f32,
    /// `None` for a directional light, which has cascades.
    pub cube: Option<Cube>,
}

/// The cube map faces around a light that has a position.
#[derive(Clone, Copy, Debug)]
pub struct Cube {
    pub origin: DVec3,
    pub near: f32,
    pub reach: f32,
    /// The tangent of half of a face's field of view.
    pub spread: f32,
    /// One for the face ahead alone, five without the face behind, or six.
    pub face_count: u32,
    pub light_radius: f32,
}

/// This must match `CASCADES` in `shadow.wgsl`.
pub const CASCADES: u32 = 4;

impl Caster {
    pub fn face_count(&self) -> u32 {
        self.cube.map_or(CASCADES, |cube| cube.face_count)
    }
}
