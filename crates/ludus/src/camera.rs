use crate::transform::wide;
use crate::{Result, Scene};
use glam::{DAffine3, DVec3};
use ludus_scene::{Bounds, Fit, Lens, Projection};

/// A point of view.
#[derive(Clone, Debug, PartialEq)]
pub struct Camera(pub(crate) ludus_scene::Camera);

impl Camera {
    /// A pinhole camera with +Y up, and a vertical field of view of 40 degrees.
    pub fn look_at(eye: [f32; 3], target: [f32; 3]) -> Result<Self> {
        Self(ludus_scene::Camera::new(DAffine3::IDENTITY)).aimed(eye, target)
    }

    /// A three-quarter view of a whole scene, with +Y up.
    pub fn framing(scene: &Scene) -> Result<Self> {
        let bounds = scene.0.bounds().unwrap_or(Bounds { min: -DVec3::ONE, max: DVec3::ONE });
        ludus_scene::Camera::framing(bounds).map(Self)
    }

    /// The same camera, moved to `eye` and turned to `target`. The world axis that was nearest to up stays up.
    pub fn aimed(&self, eye: [f32; 3], target: [f32; 3]) -> Result<Self> {
        self.0.aimed(wide(eye), wide(target), self.0.upright_axis()).map(Self)
    }

    /// With a perspective that spans this angle from the top of the picture to the bottom.
    pub fn with_vertical_fov(mut self, degrees: f32) -> Self {
        (self.0.projection, self.0.fit) = (Projection::Perspective { fov_radians: degrees.to_radians() }, Fit::Height);
        self
    }

    /// With parallel rays, which span this height from the top of the picture to the bottom.
    pub fn with_orthographic_height(mut self, height: f32) -> Self {
        (self.0.projection, self.0.fit) = (Projection::Orthographic { half_extent: 0.5 * height }, Fit::Height);
        self
    }

    /// With a thin lens, which is sharp at one distance along the camera's axis. A radius of zero is a pinhole.
    pub fn with_lens(mut self, radius: f32, focus_distance: f32) -> Self {
        self.0.lens = Lens { radius, focus_distance };
        self
    }

    /// The name that its file gave it.
    pub fn name(&self) -> &str {
        &self.0.name
    }
}
