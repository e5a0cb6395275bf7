use glam::{DAffine3, DQuat, DVec3, Mat2, Vec2, Vec3};
use ludus_accel::RayScene;
use ludus_math::random::Stream;
use ludus_scene::{Luminaire, SceneBuilder};
use ludus_shading::{load_luminaire, sample_luminaire, tile_of};

#[test]
fn samples_of_a_luminaire_match_quadrature_over_its_area() {
    let turned = Luminaire::new(DAffine3::from_rotation_translation(DQuat::from_rotation_y(0.7), DVec3::ONE));
    for luminaire in [turned.clone(), Luminaire { beam_spread: 0.0, beam_twist: 0.0, ..turned }] {
        let mut builder = SceneBuilder::default();
        builder.add_luminaire(luminaire.clone()).unwrap();
        let packed = load_luminaire(&RayScene::new(&builder.build()).unwrap().bindings(), 0);
        let (spread, twist) = (luminaire.beam_spread, luminaire.beam_twist);
        let slope_from_point = Mat2::from_cols_array(&[spread, twist, -twist, spread]);
        for local in [[0.0, 0.0, 5.0], [0.9, -0.4, 5.0], [-0.5, 0.6, 2.0], [0.2, 1.1, 4.0]].map(Vec3::from) {
            let light_of = |cell: u32| {
                let point = (Vec2::new((cell % 600) as f32, (cell / 600) as f32) + 0.5) / 300.0 - 1.0;
                let (tile, offset) =
                    (tile_of(packed, cell % 600 / 200 + 3 * (cell / 600 / 200)), local - point.extend(0.0));
                let deviation = (offset.truncate() / offset.z - slope_from_point * point - tile.steering) / tile.widths;
                let density =
                    (-0.5 * deviation.length_squared()).exp() / (std::f32::consts::TAU * tile.widths.element_product());
                (tile.tint * (6.0 * tile.strength * density * offset.z / offset.length().powi(3))).as_dvec3()
            };
            let exact = (0..600 * 600).map(light_of).sum::<DVec3>() / (300.0 * 300.0);
            let (receiver, mut stream) = (luminaire.center() + 0.35 * (luminaire.frame() * local), Stream::new(4));
            let drawn = (0..200_000).map(|_| sample_luminaire(packed, receiver, stream.pair(), stream.float()));
            let found = drawn
                .filter(|it| it.has_endpoint)
                .inspect(|it| assert!((it.endpoint - receiver).normalize().abs_diff_eq(it.direction, 1e-4)));
            let mean = found.map(|it| it.weight.as_dvec3()).sum::<DVec3>() / 200_000.0;
            assert!(
                exact.x > 0.1 && mean.abs_diff_eq(exact, 0.015 * exact.max_element()),
                "{local}: {mean} for {exact}"
            );
        }
    }
}
