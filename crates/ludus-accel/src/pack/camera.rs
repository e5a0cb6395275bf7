//! Packs a camera and a picture size into the record from which shaders make camera rays.

use glam::{DVec3, Vec2};
use ludus_scene::{Filter, Integral, Projection};
use ludus_shading::{CameraRays, FAR};

/// `scene_origin` is the origin of the [`RayScene`](crate::RayScene).
pub fn camera_rays(integral: &Integral, scene_origin: DVec3) -> CameraRays {
    let camera = &integral.camera;
    let [min, max] = camera.window(integral.width, integral.height);
    let axes = camera.world_from_camera.matrix3.as_mat3();
    CameraRays {
        origin: (camera.world_from_camera.translation - scene_origin).as_vec3(),
        right: axes.x_axis,
        up: axes.y_axis,
        forward: -axes.z_axis,
        corner: Vec2::new(min.x, max.y),
        pixel_step: (max - min) / Vec2::new(integral.width as f32, -(integral.height as f32)),
        lens_radius: camera.lens.radius,
        focus_distance: camera.lens.focus_distance,
        depth_range: Vec2::from(camera.depth_range).min(Vec2::splat(FAR)),
        orthographic: matches!(camera.projection, Projection::Orthographic { .. }).into(),
        ..with_filter(&integral.filter)
    }
}

fn with_filter(filter: &Filter) -> CameraRays {
    let [radius_x, radius_y, filter_sigma] = filter.parameters();
    CameraRays {
        filter_kind: filter.code(),
        filter_radius: Vec2::new(radius_x, radius_y),
        filter_sigma,
        ..Default::default()
    }
}

/// Samples an offset from a pixel's centre, with a density in proportion to the filter.
pub fn sample_filter(filter: &Filter, u: Vec2) -> Vec2 {
    ludus_shading::sample_filter(with_filter(filter), u)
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
