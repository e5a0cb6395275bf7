//! Layouts of the sphere of directions on the unit square, whose Y axis points down.
//! Shaders have the same layouts in `sphere_map.wgsl`.

use glam::{Vec2, Vec3};
use std::f32::consts::{FRAC_2_PI, FRAC_PI_4, PI, TAU};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SphereMap {
    /// +Y is the top row. The left edge is +X, and the longitude turns towards +Z.
    LatLong,
    /// +Z is the centre, and -Z the corners.
    ///
    /// Clarberg 2008, "Fast Equal-Area Mapping of the (Hemi)Sphere using SIMD".
    EqualArea,
}

impl SphereMap {
    pub fn direction_at(self, point: Vec2) -> Vec3 {
        if self == Self::LatLong {
            let (around, down) = (Vec2::from_angle(TAU * point.x), Vec2::from_angle(PI * point.y));
            return Vec3::new(down.y * around.x, down.x, down.y * around.y);
        }
        let centered = 2.0 * point - 1.0;
        let size = centered.abs();
        let past_equator = 1.0 - size.x - size.y;
        let radius = 1.0 - past_equator.abs();
        let around = Vec2::from_angle(FRAC_PI_4 * ((size.y - size.x) / radius.max(1e-20) + 1.0));
        (around.copysign(centered) * radius * (2.0 - radius * radius).sqrt())
            .extend((1.0 - radius * radius).copysign(past_equator))
    }

    pub fn point_of(self, direction: Vec3) -> Vec2 {
        if self == Self::LatLong {
            let around = direction.z.atan2(direction.x) / TAU;
            return Vec2::new(around - around.floor(), direction.with_y(0.0).length().atan2(direction.y) / PI);
        }
        // The root of `1 - |z|`, in a form that stays exact at the poles.
        let radius = direction.truncate().length() / (1.0 + direction.z.abs()).sqrt();
        let share = direction.y.abs().atan2(direction.x.abs()) * FRAC_2_PI;
        let upper = radius * Vec2::new(1.0 - share, share);
        let size = if direction.z < 0.0 { 1.0 - Vec2::new(upper.y, upper.x) } else { upper };
        0.5 * size.copysign(direction.truncate()) + 0.5
    }

    /// How much solid angle a unit of the square's area covers at a direction.
    pub fn solid_angle_per_area(self, direction: Vec3) -> f32 {
        match self {
            Self::LatLong => TAU * PI * direction.with_y(0.0).length().max(1e-9),
            Self::EqualArea => 4.0 * PI,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chi_square::test_directions;
    use crate::random::Stream;
    use glam::Vec3Swizzles;

    #[test]
    fn layouts_invert_and_know_their_densities() {
        let mut stream = Stream::new(9);
        for map in [SphereMap::LatLong, SphereMap::EqualArea] {
            for point in (0..1000).map(|_| stream.pair()) {
                assert!(map.point_of(map.direction_at(point)).abs_diff_eq(point, 1e-5));
            }
            // The density is infinite at the poles, which the test can integrate only at its own.
            let verdict = test_directions(
                |s| Some(map.direction_at(s.pair()).xzy()),
                |w| 1.0 / map.solid_angle_per_area(w.xzy()),
            );
            assert!(verdict.passes(), "{map:?}: {verdict:?}");
        }
        assert!(SphereMap::LatLong.direction_at(Vec2::new(0.25, 0.5)).abs_diff_eq(Vec3::Z, 1e-6));
        assert!(SphereMap::EqualArea.direction_at(Vec2::new(0.5, 1.0)).abs_diff_eq(Vec3::Y, 1e-6));
    }
}
