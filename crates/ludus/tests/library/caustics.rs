//! The light of small lights through solid glass and off mirrors, against closed forms and against scattered rays.

use crate::fixtures::{RENDERERS, SQUARE, assert_mean, mean, pbrt};
use ludus::{Aov, Component, Guiding, Import};
use std::f64::consts::PI;

/// A white floor in the plane z = 0, of which the camera sees the origin from the side. A small one gets none of its own light back.
fn over_floor(half_side: f32, rest: &str, depth: u32) -> Import {
    let mut import = pbrt(&format!(
        r#"LookAt 0 -4 0.2  0 0 0  0 0 1 Camera "perspective" "float fov" 0.01 WorldBegin
        AttributeBegin Material "diffuse" "rgb reflectance" [1 1 1] Scale {half_side} {half_side} 1 {SQUARE} AttributeEnd {rest}"#
    ));
    import.settings.depth = depth;
    import
}

const GLASS: &str = r#"Material "dielectric" "float eta" 1.5"#;
const MIRROR: &str = r#"Material "conductor" "rgb reflectance" [0.9999 0.9999 0.9999] "float roughness" 0"#;

/// A block of glass between two heights.
fn slab(bottom: f32, top: f32) -> String {
    format!(
        "{GLASS} AttributeBegin Translate 0 0 {top} {SQUARE} AttributeEnd Translate 0 0 {bottom} Rotate 180 1 0 0 {SQUARE}"
    )
}

#[test]
fn a_point_light_in_a_glass_ball_shines_through_it() {
    let bulb = format!(r#"Translate 0 0 2 LightSource "point" {GLASS} Shape "sphere" "float radius" 0.05"#);
    // With one bend, a twenty-fifth is reflected back. With more, that gets out too.
    assert_mean(&over_floor(3.0, &bulb, 2), 0.96 / (4.0 * PI), 0.005);
    assert_mean(&over_floor(3.0, &bulb, 8), 1.0 / (4.0 * PI), 0.01);
    let mut dark = over_floor(3.0, &bulb, 8);
    dark.settings.caustics = false;
    assert_mean(&dark, 0.0, 0.0);
    assert_mean(&over_floor(3.0, &bulb, 1), 0.0, 0.0);
}

#[test]
fn a_mirror_shows_a_spot_light_to_the_floor() {
    let spot = r#"LightSource "spot" "point3 from" [1 0 1] "point3 to" [0.66 0 2] "float coneangle" 20"#;
    let import = over_floor(3.0, &format!("{spot} {MIRROR} Translate 0 0 2 {SQUARE}"), 2);
    // Its image lies at (1, 0, 3).
    assert_mean(&import, 3.0 / 10f64.powf(1.5) / PI, 0.005);
}

#[test]
fn a_slab_dims_the_sun_and_brings_a_point_light_nearer() {
    let sun = format!(r#"LightSource "distant" "point3 from" [0 0 1] "point3 to" [0 0 0] {}"#, slab(1.0, 1.6));
    assert_mean(&over_floor(0.1, &sun, 3), 0.96 * 0.96 / PI, 0.005);
    let point = format!(r#"LightSource "point" "point3 from" [0 0 2] {}"#, slab(1.0, 1.6));
    assert_mean(&over_floor(0.1, &point, 3), 0.96 * 0.96 / (1.4f64 + 0.6 / 1.5).powi(2) / PI, 0.005);
}

#[test]
fn light_behind_a_pane_and_in_tinted_glass_is_dimmed_on_each_stretch() {
    let pane = |height: f32| {
        format!(r#"AttributeBegin Material "thindielectric" Translate 0 0 {height} {SQUARE} AttributeEnd"#)
    };
    let tea = r#"MakeNamedMedium "tea" "string type" "homogeneous" "rgb sigma_a" [1 1 1] "rgb sigma_s" [0 0 0] MediumInterface "tea" """#;
    let sun = r#"LightSource "distant" "point3 from" [0 0 1] "point3 to" [0 0 0]"#;
    let import = over_floor(0.1, &format!("{sun} {} {} {tea} {}", pane(0.5), pane(2.0), slab(1.0, 1.6)), 4);
    assert_mean(&import, (0.96f64 * 0.96 / 1.04).powi(2) * (-0.6f64).exp() / PI, 0.005);
}

/// Waves over the floor, whose folds give many points several chains, under a glowing square of this half side and a fixed power.
fn pool(half_side: f32) -> Import {
    let grid = || (0..41 * 41).map(|it| [it % 41, it / 41].map(|it| it as f32 / 20.0 - 1.0));
    let points = String::from_iter(
        grid().map(|[x, y]| format!("{x} {y} {} ", 0.8 + 0.034 * ((12.0 * x).sin() + (9.0 * y).cos()))),
    );
    let normals =
        String::from_iter(grid().map(|[x, y]| format!("{} {} 1 ", -0.408 * (12.0 * x).cos(), 0.306 * (9.0 * y).sin())));
    let quads = (0..40 * 41).filter(|it| it % 41 < 40);
    let indices =
        String::from_iter(quads.map(|it| format!("{it} {} {} {it} {} {} ", it + 1, it + 42, it + 42, it + 41)));
    let mut import = pbrt(&format!(
        r#"LookAt 0 0 0.5  0 0 0  0 1 0 Camera "perspective" "float fov" 100 WorldBegin
        AttributeBegin Material "diffuse" Scale 3 3 3 {SQUARE} AttributeEnd
        AttributeBegin AreaLightSource "diffuse" "float scale" {} Translate 0 0 1.6 Rotate 180 1 0 0 Scale {half_side} {half_side} 1 {SQUARE} AttributeEnd
        {GLASS} Shape "trianglemesh" "point3 P" [{points}] "normal N" [{normals}] "integer indices" [{indices}]"#,
        half_side.powi(-2)
    ));
    import.settings.depth = 2;
    import
}

#[test]
fn a_tiny_emitter_under_waves_gives_the_light_that_scattered_rays_find_of_a_larger_one() {
    let (mut large, mut tiny) = (pool(0.1), pool(0.002));
    (large.settings.samples, tiny.settings.samples) = (16_384, 256);
    let expected = mean(&RENDERERS[0].render(&large.scene, &large.settings).unwrap());
    assert_mean(&tiny, expected, 0.03);

    // A guide changes nothing about that, and the light is indirect and diffuse.
    tiny.settings.guiding = Guiding::On;
    tiny.settings.keep(&[Aov::Light(Component::Diffuse)]);
    let mut render = RENDERERS[0].start(&tiny.scene, &tiny.settings).unwrap();
    let total = mean(&render.finish().unwrap());
    assert!((total / expected - 1.0).abs() < 0.03);
    for part in [Component::Indirect, Component::Diffuse] {
        assert!((mean(&render.component(part).unwrap()) / total - 1.0).abs() < 1e-4);
    }
}

#[test]
fn a_sun_with_a_disk_is_not_counted_twice() {
    let mut import = crate::fixtures::world(
        r#""environment": {"radiance": [0, 0, 0]}, "materials": [{"id": "g", "transmission": 1, "roughness": 0, "color": [1, 1, 1]}],
        "cameras": [{"id": "c", "translation": [0, 0.4, 0.1], "target": [0, 0, 0]}],
        "lights": [{"id": "sun", "kind": "directional", "angle": 30, "strength": [1, 1, 1], "direction": [0, -1, 0]}],
        "objects": [{"id": "floor", "mesh": "s/plane"}, {"id": "ball", "mesh": "s/sphere", "translation": [0, 1.2, 0], "overrides": {"0": "g"}}]"#,
    );
    (import.settings.guiding, import.settings.samples) = (Guiding::Off, 256);
    let [sought, scattered] = [true, false].map(|caustics| {
        import.settings.caustics = caustics;
        mean(&RENDERERS[0].render(&import.scene, &import.settings).unwrap())
    });
    assert!(sought != scattered && (sought / scattered - 1.0).abs() < 0.01, "{sought} {scattered}");
}
