use crate::gltf::{JSON, binary};
use crate::{assert_purple, load, png};
use ludus_io::Import;
use ludus_scene::{Bump, EmissionKind, Material, Surface};

/// The test model, with this first material. Its mesh has the positions as normals and colours too.
fn with_material(material: &str, colors: &str) -> Import {
    let json = JSON.replace(r#""materials": [{"#, &format!(r#""materials": [{material}, {{"#)).replace(
        r#"{"attributes": {"POSITION": 0}, "indices": 1"#,
        &format!(
            r#"{{"attributes": {{"POSITION": 0, "NORMAL": 0, "TEXCOORD_0": 2, "TEXCOORD_1": 2, "COLOR_0": {colors}}}, "indices": 1"#
        ),
    );
    let json = json.replace(
        r#""type": "SCALAR"}"#,
        r#""type": "SCALAR"}, {"bufferView": 0, "byteOffset": 16, "componentType": 5126, "count": 4, "type": "VEC2"},
        {"componentType": 5126, "count": 4, "type": "VEC4"}"#,
    );
    let textures = r#""textures": [{"source": 0}, {"source": 1}, {"source": 2}],
        "images": [{"uri": "solid.PNG"}, {"uri": "h%C3%B6les.png"}, {"uri": "gone.png"}], "scenes""#;
    let json = json.replace(r#""scenes""#, textures);
    let (solid, holes) = (png(&[[255; 4]]), png(&[[9; 4]]));
    load(&[("a.gltf", json.as_bytes()), ("my data.bin", &binary()), ("solid.PNG", &solid), ("höles.png", &holes)])
        .unwrap()
}

fn first(material: &str) -> Material {
    let import = with_material(material, "0");
    assert!(import.notes.iter().all(|note| !note.is_loss), "{:?}", import.notes);
    import.scene.materials.values().next().unwrap().clone()
}

#[test]
fn alpha_is_kept_only_where_it_can_be_below_one() {
    let textured = |mode: &str, index| {
        format!(r#"{{"alphaMode": "{mode}", "pbrMetallicRoughness": {{"baseColorTexture": {{"index": {index}}}}}}}"#)
    };
    let cutoff = |mode, index| first(&textured(mode, index)).opacity.map(|opacity| opacity.cutoff);
    assert_eq!(
        [cutoff("OPAQUE", 1), cutoff("BLEND", 0), cutoff("BLEND", 1), cutoff("MASK", 1)],
        [None, None, Some(None), Some(Some(0.5))]
    );
    assert!(with_material(&textured("BLEND", 0), "3").scene.materials.values().next().unwrap().opacity.is_some());
}

#[test]
fn extensions_become_glass_media_and_unlit_colour() {
    let glass = first(
        r#"{"extensions": {"KHR_materials_transmission": {"transmissionFactor": 0.5}, "KHR_materials_ior": {"ior": 1.25},
        "KHR_materials_volume": {"thicknessFactor": 1, "attenuationDistance": 2, "attenuationColor": [0.25, 1, 1]}}}"#,
    );
    assert!(
        matches!(glass.surface, Surface::MetallicRoughness { eta: 1.25, is_solid: true, transmission, .. } if transmission.factor == 0.5)
    );
    assert!(glass.media.unwrap().behind.abs_diff_eq(glam::Vec3::X * 2f32.ln(), 1e-6));
    let unlit = first(r#"{"extensions": {"KHR_materials_unlit": {}}}"#);
    assert!(unlit.emission.kind == EmissionKind::Unlit && unlit.glows() && !unlit.emits());
}

#[test]
fn a_normal_map_gets_tangents_along_its_own_coordinates() {
    let import = with_material(r#"{"normalTexture": {"index": 0, "texCoord": 1, "scale": 2}}"#, "0");
    let bump = import.scene.materials.values().next().unwrap().bump;
    assert!(matches!(bump, Some(Bump::Normals { map, scale: 2.0 }) if map.second_uvs));
    let mesh = import.scene.meshes.values().next().unwrap().mesh.data();
    assert!(
        mesh.tangents.iter().any(|tangent| tangent.w != 0.0) && mesh.colors.len() == mesh.positions.len(),
        "{mesh:?}"
    );
}

#[test]
fn a_broken_material_is_purple() {
    assert_purple(&with_material(r#"{"emissiveTexture": {"index": 2}}"#, "0"), "gone.png");
    assert_purple(&with_material(r#"{"normalTexture": {"index": 7}}"#, "0"), "texture 7");
    assert_purple(&with_material(r#"{"pbrMetallicRoughness": {"roughnessFactor": -1}}"#, "0"), "roughness");
}

#[test]
fn any_index_is_taken_and_zero_reflects_all() {
    for (ior, reflectance) in [("1000", 0.996), ("0", 1.0), ("1e30", 1.0), ("1", 0.0)] {
        let surface = first(&format!(r#"{{"extensions": {{"KHR_materials_ior": {{"ior": {ior}}}}}}}"#)).surface;
        let Surface::MetallicRoughness { eta, .. } = surface else { panic!("{ior}") };
        assert!((((eta - 1.0) / (eta + 1.0)).powi(2) - reflectance).abs() < 1e-4, "{ior}");
    }
}

#[test]
fn a_back_is_culled_unless_it_is_double_sided_or_bounds_a_volume() {
    let glass = |thickness| {
        format!(
            r#"{{"extensions": {{"KHR_materials_transmission": {{"transmissionFactor": 1}},
            "KHR_materials_volume": {{"thicknessFactor": {thickness}}}}}}}"#
        )
    };
    let materials = ["{}", r#"{"doubleSided": true}"#, &glass(0), &glass(1)];
    assert_eq!(materials.map(|it| first(it).culls_back), [true, false, true, false]);
}
