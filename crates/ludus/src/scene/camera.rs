use crate::Result;
use crate::scene::transform::wide;
use glam::{DAffine3, DVec3};
use ludus_scene::{Fit, Lens, NEAR_ORIGIN, Projection};

/// A point of view.
#[derive(Clone, Debug, PartialEq)]
pub struct Camera(pub(crate) ludus_scene::Camera);

impl Default for Camera {
    /// At the origin and looking along -Z, but otherwise as from [`Camera::look_at`].
    fn default() -> Self {
        Self(ludus_scene::Camera::new(DAffine3::IDENTITY))
    }
}

impl Camera {
    /// A pinhole camera with +Y up, and a vertical field of view of 40 degrees.
    pub fn look_at(eye: [f32; 3], target: [f32; 3]) -> Result<Self> {
        Self::default().aimed(eye, target)
    }

    /// The same camera, moved to `eye` and turned to `target`. The world axis that was nearest to up stays up. It loses
    /// any near and far plane, since those were chosen for where it stood.
    pub fn aimed(&self, eye: [f32; 3], target: [f32; 3]) -> Result<Self> {
        self.aimed_precisely(wide(eye).into(), wide(target).into())
    }

    /// Like [`Self::aimed`], for map coordinates. Numbers up to 16,384 are rounded to single precision, so both give the
    /// same camera there.
    pub fn aimed_precisely(&self, eye: [f64; 3], target: [f64; 3]) -> Result<Self> {
        let rounded = |x: f64| if x.abs() <= NEAR_ORIGIN { f64::from(x as f32) } else { x };
        let [eye, target] = [eye, target].map(|point| DVec3::from(point.map(rounded)));
        let camera = self.0.aimed(eye, target, self.0.upright_axis())?;
        Ok(Self(ludus_scene::Camera { depth_range: ludus_scene::Camera::EVERY_DEPTH, ..camera }))
    }

    /// Sees only what lies between two distances along its axis. The far one may be infinite.
    pub fn with_depth_range(mut self, near: f32, far: f32) -> Self {
        self.0.depth_range = [near, far];
        self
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
