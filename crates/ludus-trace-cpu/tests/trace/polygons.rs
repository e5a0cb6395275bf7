//! Clipping, integrating and sampling the polygons around a receiver.

use crate::materials::{card_of, matte};
use glam::{Mat3, Vec3};
use ludus_math::chi_square::test_directions;
use ludus_math::random::Stream;
use ludus_math::warp::sample_uniform_sphere;
use ludus_shading::*;
use std::f32::consts::PI;

fn polygon<T: Into<Vec3>>(corners: impl IntoIterator<Item = T>) -> Polygon {
    let mut polygon = Polygon::default();
    for corner in corners {
        polygon.corners[polygon.count as usize] = corner.into();
        polygon.count += 1;
    }
    polygon
}

fn corners_of(polygon: &Polygon) -> &[Vec3] {
    &polygon.corners[..polygon.count as usize]
}

/// The sine of the angle by which a direction lies within a polygon's nearest edge.
fn depth_within(polygon: &Polygon, direction: Vec3) -> f32 {
    let (corners, center) = (corners_of(polygon), corners_of(polygon).iter().sum::<Vec3>());
    let planes = corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&a, &b)| a.cross(b - a).normalize());
    planes.map(|plane| plane.dot(direction) * plane.dot(center).signum()).fold(1.0, f32::min)
}

#[test]
fn clipping_keeps_what_is_above_the_horizon() {
    let clipped = |corners: &[[f32; 3]]| clip_polygon(polygon(corners.iter().copied()));
    let tip = clipped(&[[0.0, 1.0, 1.0], [2.0, 1.0, -1.0], [-4.0, 1.0, -3.0]]);
    assert_eq!(corners_of(&tip), [[0.0, 1.0, 1.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]].map(Vec3::from));
    assert_eq!(clipped(&[[0.0, 1.0, 3.0], [1.0, 1.0, 1.0], [0.0, 1.0, -1.0], [-1.0, 1.0, 1.0]]).count, 5);
    assert_eq!(clipped(&[[0.0, 1.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, -1.0]]).count, 0);
}

#[test]
fn the_approximation_is_positive_wherever_the_integral_is_and_close_above_the_horizon() {
    let mut stream = Stream::new(3);
    for _ in 0..20_000 {
        let (center, size) = (sample_uniform_sphere(stream.pair()), 10f32.powf(2.5 * stream.pair().x - 2.0));
        let corners = [(); 3].map(|()| center + size * sample_uniform_sphere(stream.pair()));
        let exact = project_polygon(polygon(corners)).integral;
        let approximate = approximate_projected_solid_angle(Mat3::from_cols(corners[0], corners[1], corners[2]));
        assert!(exact == 0.0 || approximate > 0.0, "{corners:?}");
        if exact > 1e-5 && size < 0.1 && center.z > 0.3 {
            assert!((approximate / exact - 1.0).abs() < 0.02, "{corners:?}: {approximate} for {exact}");
        }
    }
}

#[test]
fn integrals_match_closed_forms() {
    let octant = project_polygon(polygon(Vec3::AXES)).integral;
    assert!((octant - PI / 4.0).abs() < 1e-6);
    let square = polygon([[1.0, 1.0, 1.0], [1.0, -1.0, 1.0], [-1.0, -1.0, 1.0], [-1.0, 1.0, 1.0]]);
    assert!((project_polygon(square).integral - 8f32.sqrt() * 0.5f32.sqrt().atan()).abs() < 1e-6);
    // Half a square millimeter, five meters away, with both cosines at 0.8.
    let speck = polygon([[3.0, 0.0, 4.0], [3.0 + 1.0 / 1024.0, 0.0, 4.0], [3.0, 1.0 / 1024.0, 4.0]]);
    assert!((project_polygon(speck).integral * 1024.0 * 1024.0 / (0.5 * 0.64 / 25.0) - 1.0).abs() < 2e-3);
}

#[test]
fn directions_follow_the_cosine_within_the_polygon() {
    for (name, shape) in [
        ("around the zenith", polygon([[2.0, 0.1, 1.0], [-1.0, 1.0, 0.5], [-0.5, -2.0, 2.0]])),
        ("beside it", polygon([[2.0, 0.1, 1.0], [0.4, -1.0, 1.5], [0.5, 2.0, 0.7]])),
        ("an edge near it", polygon([[0.003, 1.0, 1.0], [0.003, -1.3, 1.0], [1.5, 0.3, 1.0]])),
        ("an edge through it", polygon([[0.0, 1.0, 1.0], [0.0, -1.3, 1.0], [1.5, 0.3, 1.0]])),
        ("a corner at it", polygon([[0.0, 0.0, 1.0], [1.0, -1.3, 1.0], [1.5, 0.9, 1.0]])),
        ("clipped", polygon([[1.0, 0.0, 2.0], [1.0, 1.5, 0.5], [1.0, 0.2, -1.0], [1.0, -1.0, 0.4]])),
        ("upright edges", polygon([[1.0, -1.0, 2.0], [1.0, 1.5, 2.0], [1.0, 1.5, -1.0], [1.0, -1.0, -1.0]])),
    ] {
        let projected = project_polygon(shape);
        let pdf = |w: Vec3| if depth_within(&shape, w) > 0.0 { w.z.max(0.0) / projected.integral } else { 0.0 };
        let verdict = test_directions(|stream| Some(sample_projected_polygon(projected, stream.pair())), pdf);
        assert!(verdict.lenient_deviate < 4.0, "{name}: {verdict:?}");
    }
}

#[test]
fn a_sample_lies_within_its_triangle_and_has_its_share_before_it() {
    let mut stream = Stream::new(7);
    for _ in 0..50_000 {
        let (center, size) = (sample_uniform_sphere(stream.pair()), 10f32.powf(3.0 * stream.pair().x - 2.0));
        let shape = polygon((0..3).map(|_| center + size * sample_uniform_sphere(stream.pair())));
        let (projected, u) = (project_polygon(shape), stream.pair());
        if projected.integral < 1e-5 {
            continue;
        }
        let direction = sample_projected_polygon(projected, u);
        assert!(direction.is_normalized() && depth_within(&shape, direction) > -1e-4, "{shape:?} {u}");
        if depth_within(&shape, Vec3::Z) < 0.0 {
            // Cut the triangle at the sample's azimuth, by turning that plane into the horizon and back.
            let turn =
                Mat3::from_cols(Vec3::Z, direction.with_z(0.0).normalize(), direction.cross(Vec3::Z).normalize());
            let before = clip_polygon(polygon(corners_of(&shape).iter().map(|&it| turn.transpose() * it)));
            let before = project_polygon(polygon(corners_of(&before).iter().map(|&it| turn * it)));
            // A sliver's integral is a difference of terms near one, so their rounding is all that it has of an error.
            let allowed = 2e-3 * projected.integral + 4.0 * f32::EPSILON;
            assert!((before.integral - u.x * projected.integral).abs() < allowed, "{shape:?} {u}");
        }
    }
}

#[test]
fn directions_follow_the_lobe_within_the_polygon() {
    let scene = card_of(&matte(1.0));
    let shape = polygon([[-3.0, 0.5, -0.2], [0.4, 1.0, 1.5], [-0.5, -2.0, 0.7]].map(Vec3::from));
    for (roughness, cos_view) in [(1.0, 1.0), (0.6, 0.7), (0.4, 0.3)] {
        let ltc = lookup_specular_ltc(&scene.bindings(), roughness, cos_view);
        let projected = project_ltc_polygon(ltc, shape);
        let pdf = |w| f32::from(depth_within(&shape, w) > 0.0) * evaluate_ltc_density(ltc, w) * PI / projected.integral;
        let verdict = test_directions(|stream| Some(sample_ltc_polygon(ltc, projected, stream.pair())), pdf);
        assert!(verdict.lenient_deviate < 4.0, "{roughness}, {cos_view}: {verdict:?}");
    }
}

#[test]
fn a_sharp_lobe_is_a_mirror_and_no_lobe_is_flat() {
    let scene = card_of(&matte(1.0));
    let ltc = lookup_specular_ltc(&scene.bindings(), 0.1, 0.8);
    let peak = (ltc.cosine_from_local.inverse() * Vec3::Z).normalize();
    assert!(peak.abs_diff_eq(Vec3::new(-0.6, 0.0, 0.8), 0.01), "{peak}");
    assert!(compute_specular_ltc_albedo(ltc, Vec3::ONE).abs_diff_eq(Vec3::ONE, 0.01));
    for (x, y) in (0..200 * 200).map(|k| ((k % 200) as f32 / 199.0, (k / 200) as f32 / 199.0)) {
        assert!(lookup_specular_ltc(&scene.bindings(), x, y).cosine_from_local.determinant() > 0.0, "{x}, {y}");
    }
}
