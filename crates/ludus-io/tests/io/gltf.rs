use crate::load;
use glam::{DVec3, Vec3};
use ludus_core::ErrorCode;
use ludus_scene::{Projection, Surface};

pub const JSON: &str = r#"{
"asset": {"version": "2.0"},
"scenes": [{"nodes": [0]}],
"nodes": [
  {"translation": [0, 0, 2], "scale": [2, 2, 2], "children": [1, 2, 3]},
  {"mesh": 0, "translation": [1, 0, 0]},
  {"mesh": 0, "rotation": [0, 1, 0, 0]},
  {"camera": 0, "extensions": {"KHR_lights_punctual": {"light": 0}}}
],
"cameras": [{"name": "main", "type": "perspective", "perspective": {"yfov": 0.5, "znear": 0.1, "aspectRatio": 2}}],
"extensions": {"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 3}]}},
"meshes": [{"primitives": [
  {"attributes": {"POSITION": 0}, "indices": 1, "material": 0},
  {"attributes": {"POSITION": 0}, "mode": 5}
]}],
"materials": [{
  "pbrMetallicRoughness": {"baseColorFactor": [0.5, 0.25, 1, 1], "metallicFactor": 0.25},
  "emissiveFactor": [1, 0, 0], "doubleSided": true,
  "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 5}}
}],
"accessors": [
  {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
  {"bufferView": 1, "componentType": 5121, "count": 3, "type": "SCALAR"}
],
"bufferViews": [{"buffer": 0, "byteLength": 48}, {"buffer": 0, "byteOffset": 48, "byteLength": 3}],
"buffers": [{"byteLength": 52, "uri": "my%20data.bin"}]
}"#;

pub fn binary() -> Vec<u8> {
    let positions = [0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0];
    positions.iter().flat_map(|value| value.to_le_bytes()).chain([0, 1, 3, 0]).collect()
}

pub fn glb() -> Vec<u8> {
    let mut json = JSON.replace(r#", "uri": "my%20data.bin""#, "").into_bytes();
    json.resize(json.len().next_multiple_of(4), b' ');
    let word = |value: usize| (value as u32).to_le_bytes();
    [
        &b"glTF"[..],
        &word(2),
        &word(28 + json.len() + 52),
        &word(json.len()),
        b"JSON",
        &json,
        &word(52),
        b"BIN\0",
        &binary(),
    ]
    .concat()
}

pub fn edited(from: &str, to: &str) -> ludus_core::Result<ludus_io::Import> {
    assert!(JSON.contains(from));
    load(&[("a.gltf", JSON.replace(from, to).as_bytes()), ("my data.bin", &binary())])
}

#[test]
fn the_node_tree_and_its_materials_arrive() {
    let import = edited("", "").unwrap();
    let scene = &import.scene;
    assert_eq!(
        (scene.meshes.count(), scene.instances.count(), scene.triangle_count(), scene.light_count()),
        (1, 2, 6, 3)
    );
    assert_eq!(import.notes, []);
    let bounds = scene.bounds().unwrap();
    assert_eq!((bounds.min, bounds.max), (DVec3::new(-2.0, 0.0, 2.0), DVec3::new(4.0, 2.0, 2.0)));
    let mesh = &scene.meshes.values().next().unwrap().mesh;
    let faces_forward = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a).z > 0.0;
    assert!((0..3).all(|primitive| faces_forward(mesh.corners(primitive))), "a strip keeps its winding");
    let camera = scene.cameras.values().next().unwrap();
    assert_eq!((camera.projection, camera.aspect), (Projection::Perspective { fov_radians: 0.5 }, Some(2.0)));
    assert_eq!(camera.world_from_camera.matrix3, glam::DMat3::IDENTITY);
    let material = scene.materials.values().next().unwrap();
    assert!(material.emission.two_sided && material.emission.radiance.factor == 5.0 * Vec3::X);
    assert!(matches!(material.surface, Surface::MetallicRoughness { metallic, .. } if metallic.factor == 0.25));
}

#[test]
fn every_container_gives_the_same_scene() {
    let expected = edited("", "").unwrap().scene.digest();
    assert_eq!(load(&[("A.GLB", &glb())]).unwrap().scene.digest(), expected);
    let escaped: String = binary().iter().map(|byte| format!("%{byte:02x}")).collect();
    assert_eq!(
        edited("my%20data.bin", &format!("data:application/octet-stream,{escaped}")).unwrap().scene.digest(),
        expected
    );
    assert_eq!(edited("{\n\"asset\"", "\u{feff}{\r\n\"asset\"").unwrap().scene.digest(), expected);
}

#[test]
fn bad_input_names_its_line() {
    for (from, to, line, words) in [
        (r#""indices": 1"#, r#""indices": 7"#, 13, "accessor 7"),
        (r#""count": 4"#, r#""count": 5"#, 22, "ends at byte 60"),
        (r#""translation": [1, 0, 0]"#, r#""rotation": [0, 0, 0, 0]"#, 6, "zeros"),
        (r#""mesh": 0, "rotation""#, r#""children": [0], "rotation""#, 5, "cycle"),
        (r#""yfov": 0.5"#, r#""yfov": "wide""#, 10, "JSON"),
        ("my%20data", "other", 26, "other.bin"),
    ] {
        let error = edited(from, to).unwrap_err();
        assert!(error.message().contains(words) && error.location().unwrap().line == Some(line), "{to}: {error}");
    }
    let error = edited(r#""scenes""#, r#""extensionsRequired": ["KHR_gaussian_splatting"], "scenes""#).unwrap_err();
    assert!(error.code() == ErrorCode::Unsupported && error.message().contains("KHR_gaussian_splatting"));
}
