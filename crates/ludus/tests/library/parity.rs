//! The GPU tracer against the oracle, with equal seeds. Only rounding can tell them apart.

use crate::fixtures::{RENDERERS, mean, showroom};
use ludus::{Component, Light, Material, Mesh, Sampler, Scene, Settings, Texture, Transform};

#[track_caller]
pub fn assert_parity(scene: &Scene, settings: &Settings) {
    let mut renders = RENDERERS.each_ref().map(|renderer| renderer.start(scene, settings).unwrap());
    renders.iter_mut().for_each(|render| drop(render.finish().unwrap()));
    for (events, component) in (0..).zip([Component::Emission, Component::Direct, Component::Indirect]) {
        let [cpu, gpu] = renders.each_ref().map(|render| render.component(component).unwrap());
        assert_eq!(mean(&cpu) > 0.0, events <= settings.depth, "{component:?} at depth {}", settings.depth);
        let result = gpu.compare(&cpu).unwrap();
        assert!(
            (result.mean_ratio - 1.0).abs() < 1e-3 && result.mape < 1e-3,
            "{component:?}, {settings:?}: {result:?}"
        );
    }
}

#[test]
fn every_component_matches_at_every_depth() {
    let mut import = showroom("", 1.0);
    for (depth, sampler) in
        [(0, Sampler::Sobol), (1, Sampler::Sobol), (2, Sampler::Philox), (5, Sampler::Sobol), (20, Sampler::Philox)]
    {
        (import.settings.depth, import.settings.sampler, import.settings.seed) =
            (depth, sampler, u64::from(depth) << 31);
        assert_parity(&import.scene, &import.settings);
    }
}

#[test]
fn another_seed_is_seen_to_differ() {
    let mut import = showroom("", 1.0);
    let first = RENDERERS[0].render(&import.scene, &import.settings).unwrap();
    import.settings.seed = 1;
    assert!(RENDERERS[0].render(&import.scene, &import.settings).unwrap().compare(&first).unwrap().mape > 0.02);
}

#[test]
fn shared_meshes_with_overrides_and_gltf_materials_match() {
    let import = showroom("", 1.0);
    let mut builder = import.scene.edit();
    let texture =
        builder.add_texture(Texture::from_srgb(3, 1, vec![[250, 9, 90, 255], [5, 200, 30, 255], [128; 4]]).unwrap());
    let plastic = builder.add_material(Material::metallic_roughness(texture, 0.0, 0.3)).unwrap();
    let metal = builder.add_material(Material::metallic_roughness([0.9, 0.6, 0.2], 0.8, 0.5)).unwrap();
    let sphere = builder.add_mesh(Mesh::sphere(0.1), &[plastic]).unwrap();
    for k in 0..24 {
        let stretched =
            Transform::IDENTITY.scaled([if k % 2 == 0 { 1.0 } else { -1.5 }, 1.0, 0.7]).translated([0.6, 0.0, 0.4]);
        let instance = builder.add_instance(sphere, stretched.rotated([0.1, 0.0, 1.0], 15.0 * k as f32)).unwrap();
        builder.set_override(instance, 0, (k % 3 == 0).then_some(metal)).unwrap();
    }
    builder.add_light(Light::spot([0.0, 0.0, -0.9], [0.0, 0.0, 1.0], [10.0, 40.0], [1.0; 3])).unwrap();
    let scene = builder.build();
    let stored = RENDERERS[0].start(&scene, &import.settings).unwrap().statistics().stored_triangles;
    assert!(stored < scene.info().triangles / 4);
    assert_parity(&scene, &import.settings);
}
