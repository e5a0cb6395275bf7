//! What every renderer must get right of a surface: its energy, and its shading normals.

use crate::fixtures::{assert_color, built, level, pictures, place};
use ludus::{Camera, Filter, Light, Material, MemoryFiles, Mesh, Paint, Scene, Texture};
use std::f32::consts::{PI, TAU};

fn from_above(degrees: f32) -> Camera {
    let (sin, cos) = degrees.to_radians().sin_cos();
    Camera::look_at([0.0, -cos, sin], [0.0; 3]).unwrap().with_vertical_fov(1.0)
}

#[test]
#[ignore = "long: cargo xtask full"]
fn white_paint_and_rough_white_metal_absorb_nothing() {
    for (metallic, roughness, degrees) in [(0.0, 0.8, 14.0), (0.0, 0.2, 60.0), (1.0, 1.0, 80.0), (0.5, 0.6, 30.0)] {
        let import = built(from_above(degrees), |scene| {
            place(scene, level(9.0, 0.0), Material::metallic_roughness([1.0; 3], metallic, roughness));
            scene.set_environment([1.0; 3]).unwrap();
        });
        assert_color(&import, &["cpu", "gpu", "path-tracer", "forward", "deferred"], [1.0; 3], 0.015);
    }
}

#[test]
#[ignore = "long: cargo xtask full"]
fn white_paint_under_a_sheen_or_a_coat_absorbs_next_to_nothing() {
    for finish in [r#""sheen_color": 1, "sheen_roughness": 0.6"#, r#""clearcoat": 1, "clearcoat_roughness": 0.3"#] {
        let surface = format!(r#"{{"op": "metallic_roughness", "base_color": 1, "roughness": 0.7, {finish}}}"#);
        let definition = format!(r#"{{"format": "ludus-material", "version": 1, "surface": {surface}}}"#);
        let mut import = built(from_above(60.0), |_| {});
        import.scene = white_block(r#""definition": "a.material.json""#, &definition);
        assert_color(&import, &["cpu", "gpu"], [1.0; 3], 0.02);
    }
}

/// A cube about the origin, under a white sky.
fn white_block(material: &str, definition: &str) -> Scene {
    let world = format!(
        r#"{{"format": "ludus-world", "version": 1, "assets": [{{"id": "shapes", "path": "builtin:shapes"}}],
        "objects": [{{"id": "block", "mesh": "shapes/cube", "scale": [0.4, 0.4, 0.4], "overrides": {{"0": "own"}}}}],
        "environment": {{"radiance": [1, 1, 1]}}, "materials": [{{"id": "own", {material}}}]}}"#
    );
    let files = MemoryFiles::default().with("a.world.json", world).with("a.material.json", definition);
    ludus::load_from(&files, "a.world.json").and_then(|it| it.strict()).unwrap().scene
}

#[test]
fn a_block_of_frosted_glass_absorbs_nothing() {
    let mut import = built(from_above(60.0), |_| {});
    import.scene = white_block(r#""color": [1, 1, 1], "roughness": 0.8, "transmission": 1"#, "");
    import.settings.depth = 128;
    assert_color(&import, &["cpu", "gpu", "path-tracer"], [1.0; 3], 0.02);
}

#[test]
fn a_mirror_with_a_steep_normal_map_has_no_black_patches() {
    let import = built(from_above(20.0).with_vertical_fov(20.0), |scene| {
        let texel = |step: u8| {
            let (sin, cos) = (f32::from(step) * TAU / 16.0).sin_cos();
            [0.5 + 0.3 * cos, 0.5 + 0.3 * sin, 0.9, 1.0]
        };
        let normals = scene.add_texture(Texture::from_linear(16, 1, (0..16).map(texel).collect()).unwrap());
        let mirror = Material::metallic_roughness([1.0; 3], 1.0, 0.0);
        place(scene, level(9.0, 0.0), mirror.with_normal_map(Paint::from(normals).tiled([40.0; 2], [0.0; 2]), 1.0));
        scene.set_environment([1.0; 3]).unwrap();
    });
    for (name, image) in pictures(&import, &["cpu", "gpu", "path-tracer"]) {
        let darkest = image.pixels().as_flattened().iter().copied().fold(1.0, f32::min);
        assert!(darkest > 0.94, "{name}: {darkest}");
    }
}

/// Of radius one, with 12 segments around and 6 from pole to pole.
fn coarse_ball() -> Mesh {
    let point = |index: u32| {
        let ((height, radius), (sin, cos)) =
            (((index / 12) as f32 * PI / 6.0 - PI / 2.0).sin_cos(), ((index % 12) as f32 * TAU / 12.0).sin_cos());
        [radius * sin, height, radius * cos]
    };
    let quad = |first: u32| {
        let next = first / 12 * 12 + (first + 1) % 12;
        [[first, next, next + 12], [first, next + 12, first + 12]]
    };
    let points = Vec::from_iter((0..84).map(point));
    Mesh::new(&points, &Vec::from_iter((0..72).flat_map(quad))).with_normals(&points)
}

#[test]
fn a_coarse_smooth_ball_has_no_steps_at_the_edge_of_its_shadow() {
    let towards_sun = [0.9, 0.42, 0.1f32];
    let camera = Camera::look_at([0.0, 0.0, 5.0], [0.0; 3]).unwrap().with_orthographic_height(1.0);
    let mut import = built(camera, |scene| {
        place(scene, coarse_ball(), Material::diffuse([1.0; 3]));
        scene.add_light(Light::directional(towards_sun.map(|it| -it), [PI; 3])).unwrap();
    });
    let settings = &mut import.settings;
    (settings.width, settings.height, settings.samples, settings.depth, settings.filter) =
        (48, 48, 1, 1, Filter::Center);
    let start = crate::fixtures::RENDERERS[0].start(&import.scene, &import.settings).unwrap();
    let normals = start.aovs(&[ludus::Aov::ShadingNormal]).unwrap().remove(0);
    for (name, image) in pictures(&import, &["cpu", "gpu", "path-tracer", "forward", "deferred"]) {
        let error = |(pixel, normal): (&[f32; 3], &[f32; 3])| {
            (pixel[0] - (0..3).map(|axis| normal[axis] * towards_sun[axis]).sum::<f32>().max(0.0)).abs()
        };
        // A triangle's own horizon would cut the light off where it is still 0.25.
        let worst = image.pixels().iter().zip(normals.pixels()).map(error).fold(0.0, f32::max);
        assert!(worst < 0.04, "{name}: {worst}");
    }
}

#[test]
fn smooth_normals_neither_lose_light_nor_let_it_in() {
    let furnace = |eye: [f32; 3], material: Material| {
        let mut import = built(Camera::look_at(eye, [0.1, 0.0, 0.0]).unwrap().with_vertical_fov(24.0), |scene| {
            place(scene, coarse_ball(), material);
            scene.set_environment([1.0; 3]).unwrap();
        });
        import.settings.depth = 32;
        import
    };
    assert_color(&furnace([0.0, 0.0, 5.0], Material::diffuse([1.0; 3])), &["cpu", "gpu"], [1.0; 3], 0.004);
    assert_color(&furnace([0.0, 0.0, 5.0], Material::dielectric(1.5)), &["cpu"], [1.0; 3], 0.01);
    assert_color(&furnace([0.0, 0.0, 0.5], Material::diffuse([1.0; 3])), &["cpu", "gpu"], [0.0; 3], 0.0);
}
