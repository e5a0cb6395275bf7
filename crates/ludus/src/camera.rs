use crate::transform::wide;
use crate::{Result, Scene};
use glam::{DAffine3, DVec3};
use ludus_scene::{Bounds, Fit, Projection};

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
        let axes = self.0.world_from_camera.matrix3;
        // A level camera's right is at right angles to the world's up, however far the camera is pitched.
        let uprightness = axes.y_axis.normalize().abs() - axes.x_axis.normalize().abs();
        let axis = DVec3::AXES[uprightness.max_position()];
        self.0.aimed(wide(eye), wide(target), axis * axis.dot(axes.y_axis).signum()).map(Self)
    }

    /// With a perspective that spans this angle from the top of the picture to the bottom.
    pub fn with_vertical_fov(mut self, degrees: f32) -> Self {
        (self.0.projection, self.0.fit) = (Projection::Perspective { fov_radians: degrees.to_radians() }, Fit::Height);
        self
    }

    /// The name that its file gave it.
    pub fn name(&self) -> &str {
        &self.0.name
    }
}
