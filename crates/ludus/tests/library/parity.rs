//! The GPU tracer against the oracle, with equal seeds. Only rounding can tell them apart.

use crate::fixtures::{RENDERERS, gallery_text, mean, pbrt, showroom};
use ludus::{Component, Environment, Light, Material, Mesh, Sampler, Scene, Settings, Texture, Transform};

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
#[ignore = "long: cargo xtask full"]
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

#[test]
fn every_surface_and_map_matches() {
    let mut import = pbrt(&gallery_text());
    (import.settings.width, import.settings.height) = (32, 32);
    assert_parity(&import.scene, &import.settings);
}

#[test]
fn vertex_attributes_on_shared_meshes_match_under_a_sky_of_latitude_and_longitude() {
    let import = pbrt(r#"LookAt 0 0 9 0 0 0 0 1 0 Camera "perspective" "float fov" 30 WorldBegin"#);
    let mut builder = import.scene.edit();
    let texels = Vec::from_iter(
        (0..32).map(|k| [(k * 37 % 128 + 64) as u8, (k * 91 % 128 + 64) as u8, 240, (k * 53 % 256) as u8]),
    );
    let image = Texture::from_srgb(8, 4, texels).unwrap();
    builder.set_environment(Environment::from_texture(image.clone()).rotated(20.0)).unwrap();
    let paint = ludus::Paint::from(builder.add_texture(image));
    let leaf = Material::metallic_roughness(paint.on_second_uvs(), 0.3, 0.4)
        .with_normal_map(paint, 0.5)
        .with_alpha(paint, Some(0.4));
    let materials = [
        leaf,
        Material::unlit(paint),
        Material::diffuse([0.8; 3]).with_bump_map(paint, 0.1).with_alpha([0.8; 3], None),
    ];
    let materials = materials.map(|material| builder.add_material(material).unwrap());
    let card = Mesh::quad([-1.0, -1.0, 0.0], [2.0, 0.0, 0.0], [0.0, 2.0, 0.0])
        .with_normals(&[[0.1, 0.0, 1.0], [0.0, 0.2, 1.0], [0.0, 0.0, 1.0], [-0.2, 0.0, 1.0]])
        .with_second_uvs(&[[0.0, 0.0], [0.2, 2.0], [1.0, 1.5], [3.0, 0.1]])
        .with_colors(&[[1.0, 0.2, 0.2, 1.0], [0.2, 1.0, 0.2, 0.6], [0.2, 0.2, 1.0, 1.0], [1.0; 4]]);
    for mesh in [card, Mesh::sphere(0.4)] {
        let mesh = builder.add_mesh(mesh, &materials[..1]).unwrap();
        for k in 0..20 {
            let mirrored = Transform::IDENTITY.scaled([if k % 2 == 0 { 0.5 } else { -0.7 }, 0.6, 1.0]);
            let placed = mirrored
                .translated([0.1 * k as f32, 0.0, 0.13 * k as f32 - 2.0])
                .rotated([0.1, 0.0, 1.0], 77.0 * k as f32);
            let instance = builder.add_instance(mesh, placed).unwrap();
            builder.set_override(instance, 0, Some(materials[k % 3])).unwrap();
        }
    }
    assert_parity(&builder.build(), &import.settings);
}

#[test]
fn gltf_glass_matches() {
    let gltf = r#"{"asset": {"version": "2.0"}, "nodes": [{"mesh": 0}],
        "buffers": [{"uri": "corners.bin", "byteLength": 36}], "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [0.9, 0.5, 0.3, 1], "metallicFactor": 0.2, "roughnessFactor": 0.4},
          "extensions": {"KHR_materials_transmission": {"transmissionFactor": 0.8}, "KHR_materials_ior": {"ior": 1.3},
            "KHR_materials_volume": {"thicknessFactor": THICKNESS, "attenuationDistance": 2, "attenuationColor": [0.5, 0.9, 1]}}}]}"#;
    let corners: Vec<u8> =
        [-1.0f32, -1.0, 0.0, 1.0, -1.0, 0.0, 0.0, 1.0, 0.0].iter().flat_map(|x| x.to_le_bytes()).collect();
    for thickness in ["0", "1"] {
        let files = ludus::MemoryFiles::default()
            .with("a.gltf", gltf.replace("THICKNESS", thickness))
            .with("corners.bin", corners.clone());
        let mut builder = ludus::load_from(&files, "a.gltf").unwrap().strict().unwrap().scene.edit();
        let matte = builder.add_material(Material::diffuse([0.7; 3])).unwrap();
        let floor =
            builder.add_mesh(Mesh::quad([-1.0, -1.0, -1.0], [2.0, 0.0, 0.0], [0.0, 2.0, 0.0]), &[matte]).unwrap();
        builder.add_instance(floor, Transform::IDENTITY).unwrap();
        builder.add_camera(ludus::Camera::look_at([1.0, 0.0, 4.0], [0.0; 3]).unwrap()).unwrap();
        builder.set_environment([1.0; 3]).unwrap();
        assert_parity(&builder.build(), &pbrt("WorldBegin").settings);
    }
}

#[test]
fn resampled_lights_converge_to_the_plain_image() {
    let mut import = showroom("", 1.0);
    (import.settings.depth, import.settings.samples) = (3, 1024);
    let plain = mean(&RENDERERS[0].render(&import.scene, &import.settings).unwrap());
    for mode in [ludus::LightSampling::ResampledProjectedSolidAngle, ludus::LightSampling::ResampledFormFactor] {
        import.settings.light_sampling = mode;
        let resampled = mean(&RENDERERS[0].render(&import.scene, &import.settings).unwrap());
        assert!((resampled / plain - 1.0).abs() < 0.005, "{mode:?}: {resampled} for {plain}");
    }
}

#[test]
fn resampled_lights_match() {
    let mut import = ludus::load("builtin:many-lights").unwrap();
    (import.settings.width, import.settings.height, import.settings.samples, import.settings.depth) = (24, 18, 64, 2);
    import.settings.light_sampling = ludus::LightSampling::ResampledFormFactor;
    assert_parity(&import.scene, &import.settings);
}

#[test]
#[ignore = "long: cargo xtask full"]
fn both_light_sampling_modes_match_on_every_material() {
    for mode in [ludus::LightSampling::ResampledProjectedSolidAngle, ludus::LightSampling::ResampledFormFactor] {
        let mut import = showroom("", 1.0);
        import.settings.light_sampling = mode;
        assert_parity(&import.scene, &import.settings);
    }
}

#[test]
fn luminaires_and_the_rules_of_a_graph_match() {
    let mut room = ludus::load("builtin:luminaire").unwrap();
    (room.settings.width, room.settings.height, room.settings.samples) = (16, 16, 64);
    room.settings.camera = Some(ludus::Camera::look_at([0.0, 1.0, 5.0], [0.0, 0.5, 0.0]).unwrap());
    let dark = RENDERERS[0].render(&room.scene, &room.settings).unwrap();
    room.settings.luminaires = true;
    assert!(mean(&RENDERERS[0].render(&room.scene, &room.settings).unwrap()) > 1.05 * mean(&dark));
    assert_parity(&room.scene, &room.settings);

    let mut import = ludus::load("builtin:plates").unwrap();
    (import.settings.width, import.settings.height, import.settings.samples) = (24, 18, 64);
    for export in ["lightSamplingOutput", "bsdfSamplingOutput"] {
        let mut request =
            ludus::GraphRender::new(ludus::Graph::template("ris-projected-solid-angle", &Default::default()).unwrap());
        request.export = Some(export.into());
        import.settings.graph = Some(request);
        let reference = import.settings.reference(&import.scene).unwrap();
        let [cpu, gpu] = RENDERERS.each_ref().map(|it| it.render(&import.scene, &reference).unwrap());
        assert!(gpu.compare(&cpu).unwrap().mape < 1e-3, "{export}");
    }
}

#[test]
fn an_edited_scene_gives_the_image_of_one_that_was_prepared_whole() {
    let mut import = showroom("", 1.0);
    let mut builder = import.scene.edit();
    let paint = builder.add_material(Material::diffuse([0.8, 0.1, 0.1])).unwrap();
    let mesh = builder.add_mesh(Mesh::sphere(0.2), &[paint]).unwrap();
    let ball = builder.add_instance(mesh, Transform::IDENTITY.translated([0.3, 0.0, 0.4])).unwrap();
    import.scene = builder.build();
    for renderer in RENDERERS.iter() {
        let mut render = renderer.start(&import.scene, &import.settings).unwrap();
        let (before, mut builder) = (render.finish().unwrap(), import.scene.edit());
        builder.set_transform(ball, Transform::IDENTITY.translated([0.1, 0.2, 0.4])).unwrap();
        builder.set_material(paint, Material::diffuse([0.1, 0.8, 0.1]).with_emission([2.0; 3])).unwrap();
        let edited = builder.build();
        render.update(&edited, &import.settings).unwrap();
        let whole = renderer.render(&edited, &import.settings).unwrap();
        assert!(render.finish().unwrap().compare(&whole).unwrap().mape < 1e-4);
        assert!(before.compare(&whole).unwrap().mape > 0.02);
    }
}

#[test]
fn the_light_tree_converges_to_the_image_of_selection_by_power_under_every_kind_of_light() {
    let mut import = ludus::load("builtin:many-lights").unwrap();
    let mut builder = import.scene.edit();
    builder.add_light(Light::point([1.0, 1.0, 1.0], [1.0; 3])).unwrap();
    builder.add_light(Light::spot([-1.0, 2.0, 0.0], [0.0, -1.0, 0.0], [10.0, 40.0], [5.0; 3])).unwrap();
    builder.add_light(Light::directional([0.2, -1.0, -0.3], [0.3; 3])).unwrap();
    builder.set_environment([0.1; 3]).unwrap();
    let scene = builder.build();
    let [tree, by_power] = [ludus::LightSampling::Tree, ludus::LightSampling::UniformArea].map(|mode| {
        let settings = &mut import.settings;
        (settings.width, settings.height, settings.samples, settings.depth, settings.light_sampling) =
            (8, 6, 16_384, 2, mode);
        RENDERERS[0].render(&scene, settings).unwrap()
    });
    let result = tree.compare(&by_power).unwrap();
    assert!((result.mean_ratio - 1.0).abs() < 3e-3 && result.mape < 0.01, "{result:?}");
}
