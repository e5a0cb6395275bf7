//! The estimators of one triangle's light, against quadrature.

use crate::bsdfs::Tested;
use glam::{DVec3, Mat3, Vec2, Vec3};
use ludus_math::random::Stream;
use ludus_scene::Surface;
use ludus_shading::*;

const COSINE: u32 = 0;
const GLOSSY: u32 = 1;
const SAMPLES: usize = 65_536;
const SIDE: usize = 512;

/// Each estimator's variance: clamped optimal MIS, the balance heuristic, the cosine alone, and the lobe alone.
fn assert_unbiased(
    color: Vec3,
    metallic: f32,
    roughness: f32,
    view: Vec3,
    corners: [[f32; 3]; 3],
    visibility: f32,
) -> [f64; 4] {
    let tested = Tested::new(&Surface::metallic_roughness(color.into(), metallic.into(), roughness.into()).into());
    let (scene, view) = (&tested.scene.bindings(), view.normalize());
    let receiver = make_receiver(
        scene,
        Vec3::ZERO,
        1e-6,
        clip_shading_normal(Vec3::Z, view),
        view,
        reflection_of(scene, tested.bsdf),
    );
    let light = prepare_polygon_light(receiver, get_local_corners(receiver, Mat3::from_cols_array_2d(&corners)));
    let reflected = |direction| tested.evaluate(receiver.frame.transpose() * view, direction, 0).value.as_dvec3();

    let ([a, b, c], mut exact) = (light.corners.to_cols_array_2d().map(Vec3::from), [DVec3::ZERO; 2]);
    for cell in 0..SIDE * SIDE {
        // The far half of the square folds onto the triangles that point the other way.
        let at = (Vec2::new((cell % SIDE) as f32, (cell / SIDE) as f32) + 1.0 / 3.0) / SIDE as f32;
        let at = if at.element_sum() < 1.0 { at } else { 1.0 - at };
        let point = a + at.x * (b - a) + at.y * (c - a);
        let solid_angle = 0.5 * (b - a).cross(c - a).dot(point).abs() / point.length().powi(3) / (SIDE * SIDE) as f32;
        let part = reflected(point.normalize()) * f64::from(solid_angle);
        exact = [exact[0] + part, exact[1] + part * f64::from(evaluate_ltc_density(receiver.ltc, point) > 0.0)];
    }

    let estimators: [(&[u32], f32); 4] =
        [(&[COSINE, GLOSSY], visibility), (&[COSINE, GLOSSY], 0.0), (&[COSINE], 0.0), (&[GLOSSY], 0.0)];
    estimators.map(|(techniques, visibility)| {
        let mut stream = Stream::new(5);
        let mut estimate = |&technique: &u32| {
            let direction =
                Some(sample_polygon_light(receiver, light, technique, stream.pair())).filter(|it| it.z > 0.0)?;
            let densities = evaluate_polygon_light_densities(receiver, light, direction);
            let weight = compute_clamped_optimal_weight(receiver, light, densities, technique, visibility);
            Some(
                reflected(direction)
                    * (if techniques.len() == 1 { Vec3::ONE } else { weight } / densities[technique as usize])
                        .as_dvec3(),
            )
        };
        let values = Vec::from_iter((0..SAMPLES).map(|_| techniques.iter().filter_map(&mut estimate).sum::<DVec3>()));
        let mean = values.iter().sum::<DVec3>() / SAMPLES as f64;
        let variance = values.iter().map(|it| (it - mean) * (it - mean)).sum::<DVec3>() / SAMPLES as f64;
        let exact = exact[usize::from(techniques == [GLOSSY])];
        let allowed = 4.0 * (variance / SAMPLES as f64).powf(0.5) + 0.002 * exact;
        assert!(exact.x > 0.0 && (mean - exact).abs().cmple(allowed).all(), "{techniques:?}: {mean} for {exact}");
        variance.element_sum()
    })
}

#[test]
fn every_estimator_of_a_triangle_matches_quadrature() {
    let paint = Vec3::new(0.8, 0.48, 0.16);
    let (view, mirrored) = (Vec3::new(0.6, 0.0, 0.8), [[-2.5, -0.8, 1.5], [-0.2, -0.4, 1.8], [-1.2, 1.5, 1.4]]);
    assert_unbiased(paint, 0.0, 0.7, view, mirrored, 0.5);
    assert_unbiased(paint, 0.0, 0.4, view, [[-1.0, -1.0, -0.5], [-1.2, 1.0, -0.3], [-0.6, 0.2, 1.5]], 1.0);
    assert_unbiased(paint, 0.0, 0.5, Vec3::new(0.96, 0.0, -0.28), mirrored, 0.5);
    let [optimal, balance, cosine, _] = assert_unbiased(Vec3::splat(0.9), 1.0, 0.2, view, mirrored, 0.5);
    assert!(optimal < balance && balance < cosine, "{optimal} {balance} {cosine}");
}
