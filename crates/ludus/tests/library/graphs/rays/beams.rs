//! The beams of `steinberg-physical-optics`, against an oracle that keeps whole matrices in world space.

use super::oracles::bessel::bessel_j;
use super::oracles::polarization::{fresnel_mueller, rotation_mueller};
use super::*;
use glam::{DMat2, DMat3, DVec2, DVec3, DVec4, Vec3};
use std::f64::consts::TAU;

fn probe(body: &str, side: u32, samples: u32) -> Vec<Vec3> {
    pixels_of(&Project::probe("steinberg-physical-optics", "shade_wave", body), &card_import(side, samples))
}

/// A partly polarised beam with two elliptical shapes, a grating that is also rough, and a view near an order.
const CASE: &str = "var u: array<vec2f, 7>; for (var k = 0; k < 7; k++) { u[k] = sample_scene_random_pair(queries); }
    let direction = normalize(vec3(u[0] - 0.5, -0.5));
    let view = normalize(direction * vec3(1.0, 1.0, -1.0) + vec3(0.3 * u[1] - 0.15, 0.0));
    let shapes = 20.0 + 200.0 * vec4(u[2], u[3]);
    let beam = Beam(vec4(1.0, u[4] - 0.5, u[5].x - 0.5), mat2x2(shapes.x, 9.0, 9.0, shapes.y), mat2x2(shapes.z, -5.0, -5.0, shapes.w),
        1e8, 1.0, make_axis(vec3(1.0, 0.0, 0.0), direction), direction);
    let spread = Spread(mat3x3(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0), 0.004, 0.2, u[5].y, vec2(-3, 3));
    let facing = face_reflection(beam, view);
    let reflected = reflect_beam(facing, evaluate_spread(facing, spread, view), vec2(0.3, 1.0) + 2.0 * u[6], view);";

/// The Stokes vector after [`CASE`], and the determinants of its two shapes.
fn oracle(u: [DVec2; 7]) -> (DVec4, [f64; 2]) {
    let direction = (u[0] - 0.5).extend(-0.5).normalize();
    let view = (direction.with_z(-direction.z) + (0.3 * u[1] - 0.15).extend(0.0)).normalize();
    let (x, p) = (DVec3::X.reject_from(direction).normalize(), view.reject_from(direction).normalize());
    let frame = DMat3::from_cols(x, direction.cross(x), direction);
    let shapes = [(u[2], 9.0), (u[3], -5.0)].map(|(u, skew)| {
        let sizes = 20.0 + 200.0 * u;
        frame * DMat3::from_cols_array(&[sizes.x, skew, 0.0, skew, sizes.y, 0.0, 0.0, 0.0, 1e8]) * frame.transpose()
    });
    let (turn, stokes) = ((frame.transpose() * p).truncate(), DVec4::new(1.5, u[4].x, u[4].y, u[5].x) - 0.5);
    let [of_p, of_s] = [turn, turn.perp()].map(|axis| {
        let weights = axis * axis * DVec2::new(1.0 + stokes.y, 1.0 - stokes.y);
        (shapes[0] * weights.x + shapes[1] * weights.y) / weights.element_sum()
    });
    let h = view - direction;
    let [d_p, d_s, d_mean] = [of_p, of_s, (of_p + of_s) * 0.5].map(|shape| {
        let covariance = DMat2::from_mat3(shape.inverse()) + DMat2::IDENTITY * 0.004;
        let order = |order: i32| {
            let offset = h.truncate() - 0.2 * f64::from(order) * DVec2::X;
            bessel_j(order, u[5].y * h.z).powi(2) * (-0.5 * offset.dot(covariance.inverse() * offset)).exp()
        };
        (-3..=3).map(order).sum::<f64>() / (TAU * covariance.determinant().sqrt())
    });
    let turned = rotation_mueller(turn) * stokes;
    let (along_p, along_s) = (0.5 * d_p * (1.0 + turned.y), 0.5 * d_s * (1.0 - turned.y));
    let crossed = (d_mean * DVec2::new(turned.z, turned.w)).clamp_length_max(2.0 * (along_p * along_s).sqrt());
    let mirror = fresnel_mueller(0.5 * h.length(), 0.3 + 2.0 * u[6].x, 1.0 + 2.0 * u[6].y);
    let reflected = mirror * DVec4::new(along_p + along_s, along_p - along_s, crossed.x, crossed.y);
    (reflected, [of_p, of_s].map(|it| it.determinant() / 1e8))
}

#[test]
fn a_scattered_beam_matches_its_oracle_and_keeps_its_coherent_area() {
    let stokes = probe(&format!("{CASE} return reflected.stokes.x + vec3(0.0, reflected.stokes.yw);"), 8, 1);
    let areas = probe(
        &format!("{CASE} return vec3(determinant(reflected.shape_x), determinant(reflected.shape_y), 0.0);"),
        8,
        1,
    );
    for (pixel, (stokes, areas)) in (0..).zip(stokes.into_iter().zip(areas)) {
        let (exact, [of_p, of_s]) = oracle(drawn_pairs(pixel).map(|it| it.as_dvec2()));
        assert!(
            stokes.as_dvec3().abs_diff_eq(exact.x + DVec3::new(0.0, exact.y, exact.w), 2e-3 * exact.x),
            "{stokes} {exact}"
        );
        assert!(
            (areas.as_dvec3() / DVec3::new(of_p, of_s, 1.0)).abs_diff_eq(DVec3::new(1.0, 1.0, 0.0), 1e-3),
            "{areas} {of_p}"
        );
    }
}

#[test]
fn a_lobe_keeps_its_energy_at_any_coherence_and_its_envelope_is_unbiased() {
    // A grid over h for two coherences, and the mean of a Lambertian weight under a grating's envelope.
    let body = "let frame = mat3x3(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0);
        let direction = vec3(0.18, 0.24, -sqrt(0.91));
        let flat = direction.xy + (vec2f(launch.position_pixel) + 0.5) / 64.0 - 0.5;
        var sums: vec3f;
        for (var k = 0; k < 2; k++) {
            let beam = make_natural_beam(array(150.0, 1e6)[k], 1e8, 1.0, direction);
            sums[k] = evaluate_spread(beam, Spread(frame, 0.002, 0.0, 0.0, vec2(0)), vec3(flat, sqrt(max(1.0 - dot(flat, flat), 0.0)))).x;
        }
        let here = Vertex(LOBE_GRATING, frame, -direction, 1.0, 0.0, vec3(1.0), vec3(0.0), false, vec3(1.0));
        let wavelengths = vec4(400.0, 500.0, 600.0, 700.0);
        let light = sample_envelope(here, wavelengths, vec4(sample_scene_random_pair(queries), sample_scene_random_pair(queries)));
        sums.z = select(0.0, light.z / (PI * evaluate_envelope_pdf(here, wavelengths, light)), light.z > 0.0);
        return sums;";
    let project = Project::probe("steinberg-physical-optics", "shade_wave", body);
    project.change(MANIFEST, |manifest| manifest["settings"][4]["value"] = 400.into());
    let means = pixels_of(&project, &card_import(64, 64)).iter().map(|it| it.as_dvec3()).sum::<DVec3>() / 4096.0;
    assert!((means - 1.0).abs().cmplt(DVec3::new(1e-3, 1e-3, 0.01)).all(), "{means}");
}
