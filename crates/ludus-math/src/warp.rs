//! Maps from the unit square to other domains, with their densities. Twin of `warp.wgsl`.

use glam::{Vec2, Vec3};
use std::f32::consts::{FRAC_1_PI, PI};

pub const UNIFORM_SPHERE_PDF: f32 = 1.0 / (4.0 * PI);

/// The point of the unit circle after `turns` of a revolution, starting from -X.
///
/// Doubles half of the angle, whose Taylor series converge within `f32`. The standard functions branch, and are slow.
#[inline]
pub fn unit_circle(turns: f32) -> Vec2 {
    const SINE: [f32; 6] = [-2.505_211e-8, 2.755_732e-6, -1.984_127e-4, 8.333_334e-3, -1.0 / 6.0, 1.0];
    const COSINE: [f32; 6] = [2.087_676e-9, -2.755_732e-7, 2.480_159e-5, -1.388_889e-3, 1.0 / 24.0, -0.5];
    let half = PI * (turns - 0.5);
    let series = |[a, b, c, d, e, f]: [f32; 6], x: f32| (e * x + f) + x * x * ((c * x + d) + x * x * (a * x + b));
    let (sin, cos) = (half * series(SINE, half * half), 1.0 + half * half * series(COSINE, half * half));
    Vec2::new((cos - sin) * (cos + sin), 2.0 * sin * cos)
}

#[inline]
pub fn sample_uniform_disk(u: Vec2) -> Vec2 {
    u.x.sqrt() * unit_circle(u.y)
}

/// A direction about +Z whose density is proportional to its cosine.
#[inline]
pub fn sample_cosine_hemisphere(u: Vec2) -> Vec3 {
    sample_uniform_disk(u).extend((1.0 - u.x).sqrt())
}

#[inline]
pub fn cosine_hemisphere_pdf(cos_theta: f32) -> f32 {
    cos_theta.max(0.0) * FRAC_1_PI
}

#[inline]
pub fn sample_uniform_sphere(u: Vec2) -> Vec3 {
    (2.0 * (u.x * (1.0 - u.x)).sqrt() * unit_circle(u.y)).extend(1.0 - 2.0 * u.x)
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
    use std::f32::consts::TAU;

    #[test]
    fn the_circle_is_exact_to_rounding() {
        for turns in (0..=1000).map(|step| step as f32 / 1000.0) {
            assert!(unit_circle(turns).abs_diff_eq(Vec2::from_angle(TAU * (turns - 0.5)), 1e-6));
        }
    }

    #[test]
    fn directions_follow_their_densities() {
        let cosine = test_directions(|s| Some(sample_cosine_hemisphere(s.pair())), |w| cosine_hemisphere_pdf(w.z));
        assert!(cosine.passes(), "{cosine:?}");
        assert!(test_directions(|s| Some(sample_uniform_sphere(s.pair())), |_| UNIFORM_SPHERE_PDF).passes());
    }

    #[test]
    fn a_wrong_density_fails() {
        let nearly = |w: Vec3| if w.z > 0.0 { 2.1 / TAU * w.z.powf(1.1) } else { 0.0 };
        assert!(!test_directions(|s| Some(sample_cosine_hemisphere(s.pair())), nearly).passes());
    }

    #[test]
    fn points_are_uniform() {
        let triangle = |p: Vec2| if p.x + p.y < 1.0 { 2.0 } else { 0.0 };
        assert!(test_square(|s| Some(sample_uniform_triangle(s.pair())), triangle).passes());
        let disk = |p: Vec2| if (p - 0.5).length() < 0.5 { 4.0 / PI } else { 0.0 };
        assert!(test_square(|s| Some(0.5 * sample_uniform_disk(s.pair()) + 0.5), disk).passes());
    }
}
