//! Maps from the unit square to other domains, for the host's own sampling. Shading has those of `warp.wgsl`.

use glam::{Vec2, Vec3};
use std::f32::consts::TAU;

pub fn sample_uniform_sphere(u: Vec2) -> Vec3 {
    (2.0 * (u.x * (1.0 - u.x)).sqrt() * Vec2::from_angle(TAU * (u.y - 0.5))).extend(1.0 - 2.0 * u.x)
}

/// The weights of a triangle's second and third corners at a uniform point.
///
/// Heitz 2019, "A Low-Distortion Map Between Triangle and Square".
#[inline]
pub fn sample_uniform_triangle(u: Vec2) -> Vec2 {
    u - 0.5 * u.min_element()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chi_square::{test_directions, test_square};

    #[test]
    fn points_and_directions_are_uniform() {
        let triangle = |p: Vec2| if p.x + p.y < 1.0 { 2.0 } else { 0.0 };
        assert!(test_square(|s| Some(sample_uniform_triangle(s.pair())), triangle).passes());
        assert!(test_directions(|s| Some(sample_uniform_sphere(s.pair())), |_| 0.5 / TAU).passes());
    }
}
