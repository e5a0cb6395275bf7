//! Light through thin, smooth glass.

use crate::fixtures::{RENDERERS, assert_color, built, level, mean, place};
use ludus::{Camera, Component, Import, Light, LightSampling, Material, MemoryFiles, Mesh, SceneBuilder};
use std::f32::consts::PI;

/// What a pane of index 2 passes head on, with every bounce between its faces.
const PASSED: f32 = 0.8;

/// A small white tile under a pane, seen from between the two.
fn tile_under(pane: impl FnOnce(&mut SceneBuilder), light: impl FnOnce(&mut SceneBuilder)) -> Import {
    let camera = Camera::look_at([0.0, -0.5, 0.5], [0.0; 3]).unwrap().with_vertical_fov(0.1);
    let mut import = built(camera, |scene| {
        place(scene, level(0.01, 0.0), Material::diffuse([1.0; 3]));
        pane(scene);
        light(scene);
    });
    import.settings.depth = 1;
    import
}

fn clear(scene: &mut SceneBuilder) {
    place(scene, level(1e3, 1.0), Material::thin_dielectric(2.0));
}

fn sun(scene: &mut SceneBuilder) {
    scene.add_light(Light::directional([0.0, 0.0, -1.0], [PI; 3])).unwrap();
}

/// It gives the tile a radiance of 0.9868, and all of its light meets the pane within 8 degrees of head on.
fn lamp(scene: &mut SceneBuilder) {
    let facing_down = Mesh::quad([-1.0, -1.0, 10.0], [0.0, 2.0, 0.0], [2.0, 0.0, 0.0]);
    place(scene, facing_down, Material::diffuse([0.0; 3]).with_emission([25.0 * PI; 3]));
}

#[test]
#[ignore = "long: cargo xtask full"]
fn a_sun_a_point_and_a_lamp_each_pass_a_pane() {
    let point = |scene: &mut SceneBuilder| _ = scene.add_light(Light::point([0.0, 0.0, 2.0], [4.0 * PI; 3])).unwrap();
    assert_color(&tile_under(clear, sun), &["cpu", "gpu", "path-tracer", "restir-di"], [PASSED; 3], 1e-3);
    assert_color(&tile_under(clear, point), &["cpu"], [PASSED; 3], 1e-3);
    assert_color(
        &tile_under(clear, lamp),
        &["cpu", "gpu", "veach-guibas-mis", "line-sampling"],
        [0.9868 * PASSED; 3],
        0.01,
    );
    // Raster dims no light that passes.
    assert_color(&tile_under(clear, sun), &["forward"], [1.0; 3], 0.01);
}

#[test]
#[ignore = "long: cargo xtask full"]
fn light_that_both_kinds_of_ray_can_find_counts_once_and_is_direct() {
    let sky = |scene: &mut SceneBuilder| scene.set_environment([1.0; 3]).unwrap();
    let fresnel = |cos: f32| {
        let far = (1.0 - (1.0 - cos * cos) / 4.0).sqrt();
        0.5 * (((2.0 * cos - far) / (2.0 * cos + far)).powi(2) + ((cos - 2.0 * far) / (cos + 2.0 * far)).powi(2))
    };
    let cosines = (0..1000u16).map(|step| (f32::from(step) + 0.5) / 1000.0);
    let passed: f32 = cosines.map(|cos| 2.0 * cos * (1.0 - fresnel(cos)) / (1.0 + fresnel(cos)) / 1000.0).sum();
    let mut import = tile_under(clear, sky);
    assert_color(&import, &["cpu", "gpu", "path-tracer", "tiled-vbuffer-nee"], [passed; 3], 0.012);
    // The pane also mirrors the sky that lies below it.
    import.settings.depth = 8;
    assert_color(&import, &["cpu", "gpu", "path-tracer"], [1.0; 3], 0.012);
    for renderer in RENDERERS.iter() {
        let mut render = renderer.start(&import.scene, &import.settings).unwrap();
        render.finish().unwrap();
        assert!((mean(&render.component(Component::Direct).unwrap()) - f64::from(passed)).abs() < 0.012);
    }
    let mut import = tile_under(clear, lamp);
    for mode in [LightSampling::UniformArea, LightSampling::ResampledFormFactor] {
        (import.settings.light_sampling, import.settings.depth) = (mode, 8);
        assert_color(&import, &["cpu"], [0.9868 * PASSED; 3], 0.01);
    }
}

#[test]
fn panes_tint_light_in_turn_and_frosted_or_solid_glass_still_casts_a_shadow() {
    let glass = |fields: &'static str| {
        move |scene: &mut SceneBuilder| {
            let text = format!(
                r#"{{"asset": {{"version": "2.0"}}, "scenes": [{{"nodes": [0, 1]}}],
                "nodes": [{{"mesh": 0, "translation": [0, 0, 1]}}, {{"mesh": 0, "translation": [0, 0, 2]}}],
                "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}, "material": 0}}]}}],
                "materials": [{{"pbrMetallicRoughness": {{"baseColorFactor": [1, 0.5, 0, 1], "metallicFactor": 0, {fields}
                    "KHR_materials_transmission": {{"transmissionFactor": 1}}}}}}],
                "accessors": [{{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [-9, -9, 0], "max": [9, 9, 0]}}],
                "bufferViews": [{{"buffer": 0, "byteLength": 36}}], "buffers": [{{"uri": "a.bin", "byteLength": 36}}]}}"#
            );
            let corners = [-9.0, -9.0, 0.0, 9.0, -9.0, 0.0, 0.0, 9.0, 0.0].map(f32::to_le_bytes).concat();
            let files = MemoryFiles::default().with("a.gltf", text).with("a.bin", corners);
            *scene = ludus::load_from(&files, "a.gltf").unwrap().scene.edit();
            place(scene, level(0.01, 0.0), Material::diffuse([1.0; 3]));
        }
    };
    let twice = [1.0, 0.5, 0.0].map(|tint: f32| (0.96 * tint).powi(2));
    let stained = tile_under(glass(r#""roughnessFactor": 0}, "extensions": {"#), sun);
    assert_color(&stained, &["cpu", "gpu", "compute-ray-tracing"], twice, 1e-3);
    for fields in [
        r#""roughnessFactor": 0.3}, "extensions": {"#,
        r#""roughnessFactor": 0}, "extensions": {"KHR_materials_volume": {"thicknessFactor": 1},"#,
    ] {
        assert_color(&tile_under(glass(fields), sun), &["cpu", "forward"], [0.0; 3], 0.0);
    }
}
