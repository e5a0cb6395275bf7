//! The light of small lights through solid glass and off mirrors, against closed forms and against scattered rays.

use crate::fixtures::{RENDERERS, SQUARE, assert_mean, mean, pbrt, world};
use ludus::{Aov, Component, Guiding, Import, Role};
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
    large.settings.caustics = false;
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

/// A glass ball over a floor, under a sun with these further fields.
fn ball_in_the_sun(sun: &str, floor: &str) -> Import {
    let mut import = world(&format!(
        r#""environment": {{"radiance": [0, 0, 0]}}, "materials": [{{"id": "g", "transmission": 1, "roughness": 0, "color": [1, 1, 1]}}],
        "cameras": [{{"id": "c", "translation": [0, 0.4, 0.1], "target": [0, 0, 0]}}],
        "lights": [{{"id": "sun", "kind": "directional", "strength": [1, 1, 1], "direction": [0, -1, 0] {sun}}}],
        "objects": [{{"id": "floor", "mesh": "s/plane" {floor}}}, {{"id": "other", "mesh": "s/cube", "translation": [0, -5, 0]}},
            {{"id": "ball", "mesh": "s/sphere", "translation": [0, 1.2, 0], "overrides": {{"0": "g"}}}}]"#
    ));
    import.settings.guiding = Guiding::Off;
    import
}

fn mean_on_cpu(import: &Import) -> f64 {
    mean(&RENDERERS[0].render(&import.scene, &import.settings).unwrap())
}

#[test]
fn a_sun_with_a_disk_is_not_counted_twice_and_a_wide_one_is_left_to_scattered_rays() {
    let means = |angle: &str, samples: u32| {
        let mut import = ball_in_the_sun(angle, "");
        import.settings.samples = samples;
        [true, false].map(|caustics| {
            import.settings.caustics = caustics;
            mean_on_cpu(&import)
        })
    };
    let [sought, scattered] = means(r#", "angle": 11"#, 1024);
    assert!(sought != scattered && (sought / scattered - 1.0).abs() < 0.01, "{sought} {scattered}");
    let [sought, scattered] = means(r#", "angle": 30"#, 4);
    assert_eq!(sought, scattered);
}

#[test]
fn a_linked_light_has_caustics_where_it_shines_on_the_glass() {
    let mut plain = ball_in_the_sun("", "");
    plain.settings.depth = 3;
    let excluding = |name: &str| {
        let mut import = ball_in_the_sun(&format!(r#", "exclude": ["{name}"]"#), "");
        import.settings.depth = 3;
        import
    };
    let lit = mean_on_cpu(&plain);
    assert_mean(&excluding("other"), lit, 0.005);
    plain.settings.caustics = false;
    let shadowed = mean_on_cpu(&plain);
    assert!(shadowed < 0.5 * lit);
    assert_mean(&excluding("ball"), shadowed, 0.005);
}

#[test]
fn a_caught_shadow_of_glass_is_as_light_as_the_glass_leaves_it() {
    let sun = format!(r#"LightSource "distant" "point3 from" [0 0 1] "point3 to" [0 0 0] {}"#, slab(1.0, 1.6));
    let mut import = over_floor(0.1, &sun, 3);
    let (mut builder, floor) = (import.scene.edit(), import.scene.instances().next().unwrap().0);
    builder.set_role(floor, Role::ShadowCatcher).unwrap();
    (import.scene, import.settings.transparent) = (builder.build(), true);
    for renderer in RENDERERS.iter() {
        let image = renderer.render(&import.scene, &import.settings).unwrap();
        let alpha = image.alpha().unwrap().iter().sum::<f32>() / image.pixels().len() as f32;
        assert!((alpha - (1.0 - 0.96 * 0.96)).abs() < 0.005, "{alpha}");
    }
}

#[test]
fn each_of_many_lights_shines_through_its_own_bulb() {
    let places = || (0..40 * 40).map(|it| [it % 40, it / 40].map(|it| f64::from(it) / 40.0 - 0.5));
    let lamps = String::from_iter(places().map(|[x, y]| {
        format!(r#"AttributeBegin Translate {x} {y} 2 LightSource "point" ObjectInstance "bulb" AttributeEnd "#)
    }));
    let bulb = format!(r#"{GLASS} ObjectBegin "bulb" Shape "sphere" "float radius" 0.001 ObjectEnd"#);
    let mut import = over_floor(3.0, &format!("{bulb} {lamps}"), 2);
    import.settings.samples = 1024;
    let irradiance: f64 = places().map(|[x, y]| 2.0 / (x * x + y * y + 4.0).powf(1.5)).sum();
    let ratio = mean_on_cpu(&import) / (0.96 * irradiance / PI);
    assert!((ratio - 1.0).abs() < 0.02, "{ratio}");
}

#[test]
fn a_small_glass_has_its_caustic_beside_a_vast_one() {
    let vast = format!("AttributeBegin Translate 101 0 0 Scale 100 100 1 {} AttributeEnd", slab(1.0, 1.6));
    let small = format!("Scale 0.05 0.05 1 {}", slab(1.0, 1.1));
    let sun = r#"LightSource "distant" "point3 from" [0 0 1] "point3 to" [0 0 0]"#;
    assert_mean(&over_floor(0.1, &format!("{sun} {vast} {small}"), 3), 0.96 * 0.96 / PI, 0.01);
}

/// A spot light shines up at a mirror of this material, which shows it to the floor from (1, 3, 0).
fn under_mirror(material: &str, light: &str) -> Import {
    let mut import = world(&format!(
        r#""environment": {{"radiance": [0, 0, 0]}},
        "materials": [{{"id": "m", {material}}}, {{"id": "w", "color": [1, 1, 1], "matte": true}}],
        "cameras": [{{"id": "c", "translation": [0, 0.2, 4], "target": [0, 0, 0], "fov": 0.01}}],
        "lights": [{{"id": "l", "kind": "spot", "strength": [1, 1, 1], "position": [1, 1, 0], "direction": [-1, 3, 0] {light}}}],
        "objects": [{{"id": "floor", "mesh": "s/plane", "overrides": {{"0": "w"}}}},
            {{"id": "mirror", "mesh": "s/cube", "translation": [0, 2.5, 0], "scale": [3, 1, 3], "overrides": {{"0": "m"}}}}]"#
    ));
    (import.settings.depth, import.settings.samples) = (2, 16);
    import
}

#[test]
fn a_polished_metal_is_a_mirror_and_a_range_counts_the_whole_way() {
    let (chrome, unlimited) = (r#""color": [1, 1, 1], "metallic": 1, "roughness": 0"#, 3.0 / 10f64.powf(1.5) / PI);
    assert_mean(&under_mirror(chrome, ""), unlimited, 0.005);
    assert_mean(&under_mirror(chrome, r#", "range": 4"#), unlimited * (1.0 - (10.0f64 / 16.0).powi(2)).powi(2), 0.005);
}

#[test]
fn a_small_glass_far_from_the_origin_keeps_its_caustic() {
    let [near, far] = [0.0, 300.0].map(|x: f64| {
        let mut import = pbrt(&format!(
            r#"LookAt {x} -0.4 0.02  {x} 0 0  0 0 1 Camera "perspective" "float fov" 0.5 WorldBegin
            LightSource "distant" "point3 from" [0 0 1] "point3 to" [0 0 0] Translate {x} 0 0 {SQUARE}
            {GLASS} Translate 0 0 0.08 Shape "sphere" "float radius" 0.025"#
        ));
        (import.settings.depth, import.settings.samples) = (3, 256);
        mean_on_cpu(&import)
    });
    assert!(near > 0.01 && (far / near - 1.0).abs() < 0.1, "{near} {far}");
}

#[test]
fn a_guide_leads_paths_to_the_sunlit_patch_behind_solid_glass() {
    // The camera looks up at a ceiling, which only the patch on the floor lights.
    let mut import = pbrt(&format!(
        r#"LookAt 1 0 0.5  1 0 1  0 1 0 Camera "perspective" "float fov" 0.1 WorldBegin
        LightSource "distant" "point3 from" [0 0 1] "point3 to" [0 0 0]
        AttributeBegin Scale 0.2 0.2 1 {SQUARE} AttributeEnd AttributeBegin Translate 1 0 1 Scale 0.3 0.3 1 {SQUARE} AttributeEnd
        Scale 0.3 0.3 1 {}"#,
        slab(1.0, 1.1)
    ));
    let [guided, plain] = [Guiding::On, Guiding::Off].map(|guiding| {
        import.settings.guiding = guiding;
        let image = RENDERERS[0].render(&import.scene, &import.settings).unwrap();
        image.pixels().iter().map(|it| (f64::from(it[0]) / mean(&image) - 1.0).powi(2)).sum::<f64>()
    });
    assert!(3.0 * guided < plain, "{guided} {plain}");
}
