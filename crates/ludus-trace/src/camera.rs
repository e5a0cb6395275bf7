//! Rays from the camera. Twin of `camera.wgsl`.

use crate::traversal::{FAR, Ray};
use glam::{DVec3, UVec2, Vec2, Vec3A};
use ludus_math::warp::{sample_uniform_disk, unit_circle};
use ludus_scene::{Filter, Integral, Lens, Projection};

/// A camera and a picture size, arranged for making rays.
#[derive(Clone, Copy, Debug)]
pub struct CameraRays {
    pub origin: Vec3A,
    pub right: Vec3A,
    pub up: Vec3A,
    pub forward: Vec3A,
    /// The picture's top left corner, on the plane one unit ahead.
    pub corner: Vec2,
    pub pixel_step: Vec2,
    pub lens: Lens,
    /// The near and the far plane.
    pub depth_range: Vec2,
    pub orthographic: bool,
    pub filter: Filter,
}

impl CameraRays {
    /// `scene_origin` is that of the [`RayScene`](crate::RayScene).
    pub fn new(integral: &Integral, scene_origin: DVec3) -> Self {
        let camera = &integral.camera;
        let [min, max] = camera.window(integral.width, integral.height);
        let axes = camera.world_from_camera.matrix3.as_mat3();
        Self {
            origin: (camera.world_from_camera.translation - scene_origin).as_vec3().into(),
            right: axes.x_axis.into(),
            up: axes.y_axis.into(),
            forward: (-axes.z_axis).into(),
            corner: Vec2::new(min.x, max.y),
            pixel_step: (max - min) / Vec2::new(integral.width as f32, -(integral.height as f32)),
            lens: camera.lens,
            depth_range: Vec2::from(camera.depth_range).min(Vec2::splat(FAR)),
            orthographic: matches!(camera.projection, Projection::Orthographic { .. }),
            filter: integral.filter,
        }
    }
}

/// An offset from the pixel's centre, in proportion to the filter.
///
/// Ernst, Stamminger and Greiner 2006, "Filter Importance Sampling".
#[inline(always)]
pub fn sample_filter(filter: &Filter, u: Vec2) -> Vec2 {
    let centered = 2.0 * u - 1.0;
    match *filter {
        Filter::Box { radius } => Vec2::from(radius) * centered,
        Filter::Tent { radius } => Vec2::from(radius) * centered.signum() * (1.0 - (1.0 - centered.abs()).sqrt()),
        Filter::Gaussian { radius, sigma } => {
            let inside = 1.0 - (-0.5 * (radius / sigma).powi(2)).exp();
            sigma * (-2.0 * (1.0 - u.x * inside).ln()).max(0.0).sqrt() * unit_circle(u.y)
        }
        _ => Vec2::ZERO,
    }
}

/// The ray through a pixel, from the near plane to the far one. `u_lens` is called only if the lens has a radius.
#[inline(always)]
pub fn make_camera_ray(camera: &CameraRays, pixel: UVec2, u_pixel: Vec2, u_lens: impl FnOnce() -> Vec2) -> Ray {
    let point = camera.corner + (pixel.as_vec2() + 0.5 + sample_filter(&camera.filter, u_pixel)) * camera.pixel_step;
    let (mut start, mut slope) = if camera.orthographic { (point, Vec2::ZERO) } else { (Vec2::ZERO, point) };
    if camera.lens.radius > 0.0 {
        let on_lens = camera.lens.radius * sample_uniform_disk(u_lens());
        start += on_lens;
        slope -= on_lens / camera.lens.focus_distance;
    }
    let (ahead, Vec2 { x: near, y: far }) =
        (slope.x * camera.right + slope.y * camera.up + camera.forward, camera.depth_range);
    Ray {
        origin: camera.origin + (start.x * camera.right + start.y * camera.up) + near * ahead,
        direction: ahead.normalize(),
        t_max: if far < FAR { (far - near) * ahead.length() } else { FAR },
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ludus_math::chi_square::test_square;
    use std::f32::consts::TAU;

    #[test]
    fn offsets_follow_each_filter() {
        let follows = |filter: Filter, weight: &dyn Fn(Vec2) -> f32| {
            test_square(|s| Some(sample_filter(&filter, s.pair()) / 4.0 + 0.5), |p| 16.0 * weight((p - 0.5) * 4.0))
                .passes()
        };
        assert!(follows(Filter::BOX, &|p| if p.abs().max_element() < 0.5 { 1.0 } else { 0.0 }));
        let tent = |p: Vec2| (1.0 - p.x.abs()).max(0.0) * (2.0 - p.y.abs()) / 4.0;
        assert!(follows(Filter::Tent { radius: [1.0, 2.0] }, &tent));
        let gaussian = |p: Vec2| (-2.0 * p.length_squared()).exp() / (TAU * 0.25 * (1.0 - (-4.5f32).exp()));
        assert!(follows(Filter::GAUSSIAN, &|p| if p.length() < 1.5 { gaussian(p) } else { 0.0 }));
    }
}
