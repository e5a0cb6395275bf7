//! Area lights, suns, profiles, visibility and links, against closed forms.

use crate::fixtures::{assert_mean, world};
use ludus::{Import, LightSampling};
use std::f64::consts::PI;

/// Looks down at the origin of a white floor, from one side.
fn floor_under(light: &str, objects: &str) -> Import {
    let mut import = world(&format!(
        r#""cameras": [{{"id": "c", "translation": [0, 3, 9], "target": [0, 0, 0], "fov": 0.01}}],
        "materials": [{{"id": "white", "matte": true, "color": [1, 1, 1]}}, {{"id": "black", "matte": true, "color": [0, 0, 0]}},
            {{"id": "mirror", "color": [1, 1, 1], "metallic": 1, "roughness": 0}}],
        "lights": [{{"id": "l", "strength": [1, 1, 1], {light}}}],
        "objects": [{{"id": "floor", "mesh": "s/plane", "scale": [9, 1, 9], "overrides": {{"0": "white"}}}}{objects}]"#
    ));
    (import.settings.width, import.settings.height) = (16, 16);
    import
}

fn black_cube(at: [f32; 3], fields: &str) -> String {
    format!(r#", {{"id": "cube", "mesh": "s/cube", "translation": {at:?}, "overrides": {{"0": "black"}}, {fields}}}"#)
}

#[test]
fn each_kind_of_light_gives_its_irradiance() {
    let above = r#""position": [0, 2, 0], "direction": [0, -1, 0]"#;
    // The form factor of a square whose side is twice its distance, from its axis.
    let square = 4.0 * 0.5f64.sqrt() * 0.5f64.sqrt().atan() / 16.0;
    for (light, irradiance) in [
        (format!(r#""kind": "disk", "radius": 1.5, {above}"#), 1.0 / (4.0 + 2.25)),
        (format!(r#""kind": "rectangle", "size": [4, 4], {above}"#), square),
        (r#""kind": "sphere", "radius": 1, "position": [0, 2, 0]"#.into(), 0.25),
        (r#""kind": "directional", "angle": 30, "direction": [0, -1, 0]"#.into(), 1.0),
        (r#""kind": "point", "ies": "lamp.ies", "position": [2, 2, 0]"#.into(), 50.0 / 8.0 * 0.5f64.sqrt()),
    ] {
        for mode in [LightSampling::Tree, LightSampling::UniformArea] {
            let mut import = floor_under(&light, "");
            (import.settings.light_sampling, import.settings.samples) = (mode, 512);
            assert_mean(&import, irradiance / PI, 0.01);
        }
    }
}

#[test]
fn shadows_can_be_turned_off_for_an_object_or_a_light_and_a_link_leaves_objects_out() {
    let (sun, lit) = (r#""kind": "directional", "angle": 5, "direction": [0, -1, 0]"#, 1.0 / PI);
    let (above, plain) = ([0.0, 1.0, 0.0], r#""role": "object""#);
    for (light, cube, expected) in [
        ("", black_cube(above, plain), 0.0),
        ("", black_cube(above, r#""visibility": {"camera": false, "reflections": false}"#), 0.0),
        ("", black_cube(above, r#""visibility": {"shadows": false}"#), lit),
        (r#", "visibility": {"shadows": false}"#, black_cube(above, plain), lit),
        (r#", "exclude": ["floor"]"#, String::new(), 0.0),
        (r#", "include": ["floor"]"#, String::new(), lit),
        (r#", "include": ["cube"]"#, black_cube([5.0; 3], plain), 0.0),
        ("", black_cube([0.0, 1.0, 4.5], plain), 0.0),
        ("", black_cube([0.0, 1.0, 4.5], r#""visibility": {"camera": false}"#), lit),
    ] {
        assert_mean(&floor_under(&format!("{sun}{light}"), &cube), expected, 0.01);
    }
}

#[test]
fn a_light_can_be_kept_out_of_a_mirror() {
    let mirror = r#", {"id": "mirror", "mesh": "s/plane", "translation": [0, 0.001, 0], "overrides": {"0": "mirror"}}"#;
    let light = r#""kind": "disk", "radius": 1, "position": [0, 1, -3], "target": [0, 0, 0]"#;
    assert_mean(&floor_under(light, mirror), 1.0 / PI, 0.02);
    // The smoothest metal still has a faint haze, which counts as diffuse.
    let hidden = floor_under(&format!(r#"{light}, "visibility": {{"reflections": false}}"#), mirror);
    assert!(
        crate::fixtures::mean(&crate::fixtures::RENDERERS[0].render(&hidden.scene, &hidden.settings).unwrap())
            < 0.01 / PI
    );
}

#[test]
fn many_faint_lamps_do_not_starve_the_sun() {
    let lamp = |it| {
        format!(r#", {{"id": "{it}", "kind": "point", "position": [{it}, 1, 9], "strength": [1e-6, 1e-6, 1e-6]}}"#)
    };
    let sun = r#"{"id": "sun", "kind": "directional", "direction": [0, -1, 0], "strength": [1, 1, 1]}"#;
    let import = world(&format!(
        r#""environment": {{"radiance": [0, 0, 0]}}, "lights": [{sun} {}],
        "cameras": [{{"id": "c", "translation": [0, 3, 9], "target": [0, 0, 0], "fov": 0.01}}],
        "materials": [{{"id": "white", "matte": true, "color": [1, 1, 1]}}],
        "objects": [{{"id": "floor", "mesh": "s/plane", "overrides": {{"0": "white"}}}}]"#,
        String::from_iter((0..200).map(lamp))
    ));
    let image = crate::fixtures::RENDERERS[0].render(&import.scene, &import.settings).unwrap();
    assert!(image.pixels().iter().all(|it| (f64::from(it[0]) * PI - 1.0).abs() < 0.1));
}
