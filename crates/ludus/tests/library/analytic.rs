//! Scenes whose answer has a closed form.

use crate::fixtures::{ABOVE, RENDERERS, SQUARE, assert_mean, mean, pbrt, showroom};
use ludus::Filter;
use std::f64::consts::PI;

#[test]
fn a_closed_furnace_sums_one_term_for_each_event() {
    let mut import = pbrt(
        r#"Camera "perspective" WorldBegin ReverseOrientation AreaLightSource "diffuse"
        Material "diffuse" "rgb reflectance" [0.5 0.5 0.5] Shape "sphere""#,
    );
    import.settings.samples = 1024;
    for depth in [0, 1, 2, 12] {
        import.settings.depth = depth;
        assert_mean(&import, 2.0 - 0.5f64.powi(depth as i32), 2e-3);
    }
}

#[test]
fn lossless_objects_vanish_under_a_uniform_sky() {
    for material in [r#""diffuse" "rgb reflectance" [1 1 1]"#, r#""dielectric""#, r#""thindielectric""#] {
        let mut import = pbrt(&format!(
            r#"LookAt 0 0 5 0 0 0 0 1 0 Camera "perspective" "float fov" 16
            WorldBegin LightSource "infinite" Material {material} Shape "sphere""#
        ));
        import.settings.depth = 64;
        assert_mean(&import, 1.0, 2e-3);
    }
}

#[test]
fn a_glass_slab_passes_what_fresnel_predicts() {
    let lamp = format!(
        r#"AttributeBegin AreaLightSource "diffuse" Material "diffuse" "rgb reflectance" [0 0 0] Translate 0 0 -2 {SQUARE} AttributeEnd"#
    );
    let (r, t) = (1.0f64 / 9.0, 8.0 / 9.0);
    let mut slab = pbrt(&format!(
        r#"{ABOVE} {lamp} Material "dielectric" "float eta" 2 {SQUARE} Translate 0 0 -1 ReverseOrientation {SQUARE}"#
    ));
    slab.settings.samples = 1024;
    for (depth, expected) in [(1, 0.0), (2, t * t), (6, t * t * (1.0 + r.powi(2) + r.powi(4)))] {
        slab.settings.depth = depth;
        assert_mean(&slab, expected, 1.5e-3);
    }
    let sheet = pbrt(&format!(r#"{ABOVE} {lamp} Material "thindielectric" "float eta" 2 {SQUARE}"#));
    assert_mean(&sheet, (1.0 - r) / (1.0 + r), 2e-3);
}

#[test]
fn each_light_gives_its_irradiance() {
    // The form factor of a square of side 2, seen from one unit away.
    let square = 4.0 / PI * 0.5f64.sqrt() * 0.5f64.sqrt().atan();
    let fade = (0.8 - 60f64.to_radians().cos()) / (20f64.to_radians().cos() - 60f64.to_radians().cos());
    for (light, irradiance, tolerance) in [
        (r#"LightSource "point" "point3 from" [3 0 4] "float scale" 50"#.into(), 1.6, 1e-4),
        (r#"LightSource "point" "point3 from" [0 0 2] "float power" 8"#.into(), 0.5 / PI, 1e-4),
        (r#"LightSource "distant" "point3 from" [3 0 4] "point3 to" [0 0 0]"#.into(), 0.8, 1e-4),
        (
            r#"LightSource "spot" "point3 from" [3 0 4] "point3 to" [3 0 0] "float coneangle" 60 "float conedeltaangle" 40"#.into(),
            0.8 / 25.0 * fade * fade * (3.0 - 2.0 * fade),
            1e-4,
        ),
        (format!(r#"AreaLightSource "diffuse" Translate 0 0 6 Scale 6 6 -6 {SQUARE}"#), PI * square, 2e-3),
        (format!(r#"AreaLightSource "diffuse" Translate 0 0 6 Scale 6 6 6 {SQUARE}"#), 0.0, 0.0),
    ] {
        let mut import = pbrt(&format!("{ABOVE} {SQUARE} {light}"));
        import.settings.depth = 1;
        assert_mean(&import, 0.5 / PI * irradiance, tolerance);
    }
}

#[test]
fn filters_weigh_an_edge_by_their_integrals() {
    // One pixel, two units wide, whose centre is a quarter of a pixel outside a half plane of light.
    let mut import = pbrt(&format!(
        r#"LookAt 0 0 5 0 0 0 0 1 0 Camera "orthographic" WorldBegin
        AreaLightSource "diffuse" Translate 10.5 0 0 Scale 10 10 10 {SQUARE}"#
    ));
    (import.settings.width, import.settings.height, import.settings.samples) = (1, 1, 4096);
    for (filter, expected) in
        [(Filter::BOX, 0.25), (Filter::TENT, 0.28125), (Filter::GAUSSIAN, 0.3069), (Filter::Center, 0.0)]
    {
        import.settings.filter = filter;
        assert_mean(&import, expected, 5e-3);
    }
}

const MOVES: [(&str, f32); 3] =
    [("Scale 0.001 0.001 0.001", 0.001), ("Scale 1000 1000 1000", 1000.0), ("Translate 600 -640 480", 1.0)];

#[test]
#[ignore = "long: cargo xtask full"]
fn the_picture_does_not_depend_on_units_or_on_the_origin() {
    for renderer in RENDERERS.iter() {
        let render = |transform, scale| {
            let mut import = showroom(transform, scale);
            // The pictures share their noise, but rounding can send a search for a caustic elsewhere. The next test has those.
            import.settings.caustics = false;
            renderer.render(&import.scene, &import.settings).unwrap()
        };
        let reference = render("", 1.0);
        assert!(mean(&reference) > 0.1);
        for (transform, scale) in MOVES {
            let result = render(transform, scale).compare(&reference).unwrap();
            assert!((result.mean_ratio - 1.0).abs() < 3e-3 && result.mape < 0.01, "{transform}: {result:?}");
        }
    }
}

#[test]
#[ignore = "long: cargo xtask full"]
fn caustics_do_not_depend_on_units_or_on_the_origin() {
    let light_of_caustics = |(transform, scale)| {
        let mut import = showroom(transform, scale);
        (import.settings.samples, import.settings.guiding) = (8192, ludus::Guiding::Off);
        let [with, without] = [true, false].map(|caustics| {
            import.settings.caustics = caustics;
            mean(&RENDERERS[0].render(&import.scene, &import.settings).unwrap())
        });
        with - without
    };
    let expected = light_of_caustics(("", 1.0));
    assert!(expected > 0.002);
    for moved in MOVES {
        let ratio = light_of_caustics(moved) / expected;
        assert!((ratio - 1.0).abs() < 0.03, "{moved:?}: {ratio}");
    }
}
