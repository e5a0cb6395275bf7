//! A point of view and its frustum: the host's side of `eye.wgsl`.
//!
//! Depth is reversed, with the near plane at one, which spends a float's precision evenly (Reed 2015, "Depth Precision
//! Visualized"). The eye's position stays in `f64` on the host, so geometry does not jitter far from the world's
//! origin.

use crate::camera::viewport::Mapping;
use crate::records;
use crate::report::Visibility;
use crate::settings::RasterSettings;
use crate::stage::Stage;
use crate::stage::block::Extent;
use glam::{DVec3, Mat3, Mat4, UVec2, Vec2, Vec3, Vec4};
use ludus_scene::{Camera, Projection};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Eye {
    pub origin: DVec3,
    /// Right, up and forward, of length one.
    pub axes: Mat3,
    /// The least and greatest corner of the picture, on the plane one unit ahead.
    pub window: [Vec2; 2],
    pub size: UVec2,
    pub is_orthographic: bool,
    pub near: f32,
    /// May be infinite in perspective.
    pub far: f32,
}

/// What differs between frames that will be averaged.
#[derive(Clone, Copy, Debug, Default)]
pub struct Jitter {
    /// From each pixel's centre to where it is sampled.
    pub pixels: Vec2,
    /// The rotation of the taps of soft shadows, from 0 to 1.
    pub noise: f32,
    /// Negative where the jitter itself filters the textures.
    pub mip_bias: f32,
}

/// Planes whose inner sides are positive, relative to an origin. The near one and the far one come last.
pub struct Frustum {
    origin: DVec3,
    planes: [Vec4; 6],
}

pub enum Containment {
    Inside,
    Crossing,
    Outside(Visibility),
}

impl Eye {
    pub fn of_camera(
        camera: &Camera,
        mapping: &Mapping,
        settings: &RasterSettings,
        stage: &Stage,
        is_conventional: bool,
    ) -> Self {
        // Depth that is not reversed needs a farther near plane. OpenGL maps it through -1 to 1, which undoes
        // reversing.
        let near_share =
            if is_conventional || stage.context.gpu.info.backend == wgpu::Backend::Gl { 2e-3 } else { 1e-4 };
        let transform = camera.world_from_camera;
        let (forward, depth_scale) = (-transform.matrix3.z_axis).normalize_and_length();
        let (up, height) = transform.matrix3.y_axis.reject_from_normalized(forward).normalize_and_length();
        let (right, width) =
            transform.matrix3.x_axis.reject_from_normalized(forward).reject_from_normalized(up).normalize_and_length();
        let is_orthographic = matches!(camera.projection, Projection::Orthographic { .. });
        let stretch = (glam::DVec2::new(width, height) / if is_orthographic { 1.0 } else { depth_scale }).as_vec2();
        let window = mapping.window(camera).map(|corner| corner * stretch);
        let scene = stage.extent.unwrap_or(Extent { center: transform.translation, half: Vec3::ONE });
        let usual = if is_orthographic { 0.0 } else { (2.0 * near_share * scene.half.length()).clamp(1e-18, 0.05) };
        let [own_near, own_far] = camera.depth_range.map(|depth| depth * depth_scale as f32);
        let far = settings.far.or(own_far.is_finite().then_some(own_far));
        let nearest = usual.min(far.map_or(usual, |far| 0.5 * far));
        let near =
            settings.near.unwrap_or(if far.is_none_or(|far| own_near < far) { nearest.max(own_near) } else { nearest });
        let whole = if is_orthographic {
            2.0 * (near + scene.distances_from(transform.translation)[1]) + 1e-9
        } else {
            f32::INFINITY
        };
        let axes = glam::DMat3::from_cols(right, up, forward).as_mat3();
        Self {
            origin: transform.translation,
            axes,
            window,
            size: mapping.render_size,
            is_orthographic,
            near,
            far: far.filter(|&far| far > near).unwrap_or(whole),
        }
    }

    pub fn pixel_step(&self) -> Vec2 {
        (self.window[1] - self.window[0]) / self.size.as_vec2() * Vec2::new(1.0, -1.0)
    }

    /// An eye whose pixel centres see what this eye sees at the given offset from them.
    pub fn shifted(&self, pixels: Vec2) -> Self {
        Self { window: self.window.map(|corner| corner + pixels * self.pixel_step()), ..*self }
    }

    /// Whether the picture is a mirror image, in which corners run the other way.
    pub fn is_mirrored(&self) -> bool {
        self.axes.determinant() * (self.window[1] - self.window[0]).element_product() > 0.0
    }

    /// A point along the eye's own axes.
    pub fn local(&self, world: DVec3) -> DVec3 {
        self.axes.as_dmat3().transpose() * (world - self.origin)
    }

    /// The least and greatest distance ahead of anything in a box.
    pub fn depths_of(&self, extent: &Extent) -> [f32; 2] {
        let (middle, reach) = (self.local(extent.center).z as f32, extent.half.dot(self.axes.z_axis.abs()));
        [middle - reach, middle + reach]
    }

    /// The diameter in pixels of the sphere around a box. It is infinite if the sphere crosses the near plane.
    pub fn pixels_across(&self, extent: &Extent) -> f32 {
        let (radius, ahead) = (extent.half.length(), self.local(extent.center).z as f32);
        let spread = if self.is_orthographic {
            1.0
        } else if ahead - radius > self.near {
            ahead
        } else {
            0.0
        };
        2.0 * radius / (spread * self.pixel_step().y.abs())
    }

    /// Two coefficients: clip-space Z is the first times the distance ahead, plus the second.
    fn depth(&self) -> Vec2 {
        match (self.is_orthographic, self.far.is_finite()) {
            (true, _) => Vec2::new(-1.0, self.far) / (self.far - self.near),
            (false, true) => Vec2::new(-1.0, self.far) * (self.near / (self.far - self.near)),
            (false, false) => Vec2::new(0.0, self.near),
        }
    }

    /// The rows of the matrix from positions relative to the eye to clip space.
    fn clip_rows(&self) -> [Vec4; 4] {
        let ([min, max], depth) = (self.window, self.depth());
        let [right, up, forward] = [0, 1, 2].map(|axis| self.axes.col(axis).extend(0.0));
        let spread = if self.is_orthographic { Vec4::W } else { forward };
        let across = |axis: Vec4, k: usize| (2.0 * axis - (max[k] + min[k]) * spread) / (max[k] - min[k]);
        [across(right, 0), across(up, 1), depth.x * forward + depth.y * Vec4::W, spread]
    }

    /// The frustum, which ends at the far plane or at `reach`, whichever is nearer.
    pub fn frustum(&self, reach: f32) -> Frustum {
        let ([x, y, _, w], forward) = (self.clip_rows(), self.axes.z_axis);
        let ends = [forward.extend(-self.near), (-forward).extend(self.far.min(reach).min(1e30))];
        Frustum { origin: self.origin, planes: [w + x, w - x, w + y, w - y, ends[0], ends[1]] }
    }

    pub fn clip_from_relative(&self) -> Mat4 {
        let [x, y, z, w] = self.clip_rows();
        Mat4::from_cols(x, y, z, w).transpose()
    }

    pub(crate) fn record(&self, exposure: f32, jitter: Jitter, stage: &Stage) -> records::Eye {
        let position = self.origin - stage.origin;
        let high = position.as_vec3();
        records::Eye {
            clip_from_relative: self.clip_from_relative().to_cols_array_2d(),
            right: self.axes.x_axis.into(),
            is_orthographic: self.is_orthographic.into(),
            up: self.axes.y_axis.into(),
            mip_bias: jitter.mip_bias,
            forward: self.axes.z_axis.into(),
            exposure,
            high: high.into(),
            noise: jitter.noise,
            low: (position - high.as_dvec3()).as_vec3().into(),
            spare: 0,
            corner: [self.window[0].x, self.window[1].y],
            pixel_step: self.pixel_step().into(),
            depth: self.depth().into(),
            size: self.size.as_vec2().into(),
            padding: [],
        }
    }
}

impl Frustum {
    /// Classifies a box conservatively: it is reported as outside only if it truly is. The margin is far above the
    /// rounding of a vertex on the GPU.
    pub fn classify(&self, extent: &Extent) -> Containment {
        let center = (extent.center - self.origin).as_vec3();
        let half = extent.half + 1e-5 * (center.abs() + extent.half);
        let mut containment = Containment::Inside;
        for (number, plane) in self.planes.iter().enumerate().rev() {
            let (distance, reach) = (plane.dot(center.extend(1.0)), plane.truncate().abs().dot(half));
            if distance < -reach {
                return Containment::Outside(match number {
                    5 => Visibility::TooFar,
                    4 => Visibility::TooNear,
                    _ => Visibility::OutsidePicture,
                });
            } else if distance < reach {
                containment = Containment::Crossing;
            }
        }
        containment
    }
}
