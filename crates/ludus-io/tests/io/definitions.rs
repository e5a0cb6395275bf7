use crate::{assert_purple, load, png};
use glam::{Vec2, Vec3, Vec4};
use ludus_core::Result;
use ludus_io::Import;
use ludus_scene::material::program::run_program;
use ludus_scene::{Material, Origin, Surface};
use proptest::prelude::*;

fn definition(members: &str) -> String {
    format!(
        r#"{{"format": "ludus-material", "version": 1,
"parameters": {{"size": {{"type": "number", "default": 2, "maximum": 9, "unit": "m"}}, "t": {{"type": "texture", "default": "t.png"}}}},
{members}}}"#
    )
}

fn ball(text: &str) -> Result<Material> {
    let scene = load(&[("a.material.json", text.as_bytes()), ("t.png", &png(&[[255; 4]]))])?.scene;
    Ok(scene.materials.values().find(|it| it.name == "a").unwrap().clone())
}

fn diffuse(expression: &str) -> String {
    definition(&format!(r#""surface": {{"op": "diffuse", "reflectance": "{expression}"}}"#))
}

/// At the coordinates (0.25, 0.5), where a texture shows its coordinates and an alpha of an eighth.
fn value_of(material: &Material) -> Vec3 {
    let Surface::Diffuse { reflectance } = material.surface else { unreachable!() };
    let mut value = reflectance.factor;
    run_program(
        &material.program,
        |_| [Vec2::new(0.25, 0.5)],
        |_, at| Vec4::new(at.x, at.y, 0.0, 0.125),
        |_, [own]| value = own,
    );
    value
}

#[test]
fn expressions_have_the_usual_meaning_whether_folded_or_run() {
    for (text, expected) in [
        ("1 + 2 * 3 - 8 / 4 / 2 - -1e-1", Vec3::splat(6.1)),
        ("(uv.y - uv.x) * size", Vec3::splat(0.5)),
        ("rgb(step(0.5, uv.y), fract(-uv.x), uv.x / 0) + .5", Vec3::new(1.5, 1.25, 0.5)),
        ("mix(rgb(1, 0, 0), 1, uv.x)", Vec3::new(1.0, 0.25, 0.25)),
        ("t(uv * pair(1, size)) + t(uv).a", Vec3::new(0.375, 1.125, 0.125)),
        ("clamp(pow(uv.x, -0.5), 0, 9) * cos(8 * pi * uv.x)", Vec3::splat(2.0)),
    ] {
        let value = 8.0 * value_of(&ball(&diffuse(&format!("({text}) / 8"))).unwrap());
        assert!(value.abs_diff_eq(expected, 1e-5), "{text}: {value}");
    }
}

#[test]
fn raster_gets_a_plain_lookup_exactly_and_any_other_expression_as_a_picture() {
    let stand_in = |text| match ball(&diffuse(text)).unwrap().origin {
        Origin::Defined { stand_in: Some(it), approximation, .. } => {
            (it.maps().next().unwrap(), approximation.is_some())
        }
        _ => unreachable!(),
    };
    let (map, is_approximate) = stand_in("t((uv - 0.25) * size) / 4");
    assert!(map.image_from_uv.transform_point2(Vec2::ONE) == Vec2::splat(1.5) && !is_approximate);
    assert!(stand_in("t(uv) + 0.1").1);
}

#[test]
fn each_mistake_is_named_with_its_place() {
    let surface = |text: &str| definition(&format!(r#""surface": {text}"#));
    let doubled = String::from_iter((0..9).map(|it| format!(r#""e{}": "e{it} + e{it}", "#, it + 1)));
    for (text, place, words) in [
        (diffuse("1 + sise"), "3:50", "did you mean \"size\""),
        (diffuse("t(uv) * uv"), "3:52", "a pair and a colour"),
        (diffuse("uv"), "3:45", "takes a colour, and this is a pair"),
        (diffuse("min(1, 2"), "3:54", "its end"),
        (diffuse("rgb(255, 0, 0)"), "3:45", "from 0 to 1"),
        (diffuse("1 - size"), "3:45", "comes to -1"),
        (diffuse(&"(".repeat(5000)), "3:94", "nested"),
        (diffuse(&("uv.x + (".repeat(8) + "uv.y" + &")".repeat(8))), "3:51", "8 values at once"),
        (surface(r#"{"op": "difuse"}"#), "3:19", "did you mean \"diffuse\""),
        (surface(r#"{"op": "diffuse", "width": 1}"#), "3:39", "no meaning"),
        (surface(r#"{"op": "layer", "base": {"op": "dielectric"}}"#), "3:36", "cannot lie on"),
        (surface(r#"{"op": "dielectric", "eta": "1 + uv.x"}"#), "3:40", "cannot vary"),
        (surface(r#"{"op": "diffuse"}, "emission": "uv.x""#), "3:43", "one texture"),
        (definition(r#""expressions": {"a": "2 * b", "b": "1 + a"}"#), "3:41", "a > b > a"),
        (definition(&format!(r#""expressions": {{{doubled} "e0": "uv.x"}}"#)), "3:", "256 instructions"),
        (diffuse("1").replace("2, ", "12, "), "2:54", "to 9 m"),
        (
            r#"{"format": "ludus-material-instance", "version": 1, "definition": "a.material.json"}"#.into(),
            "1:67",
            "cycle",
        ),
    ] {
        let error = ball(&text).unwrap_err();
        let told = format!("{} {} {}", error.location().unwrap(), error.message(), error.help());
        assert!(told.starts_with(&format!("a.material.json:{place}")) && told.contains(words), "{told}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_is_refused_or_gives_a_finite_value(
        words in prop::collection::vec(prop::sample::select(vec![
            "uv.x", "1e30", "0", "size", "t(uv)", "exp(", "pow(", "(", ")", ",", "*", "/", "-", "é", ".a", ".r",
        ]), 1..7),
    ) {
        prop_assert!(ball(&diffuse(&words.join(" "))).is_err() || value_of(&ball(&diffuse(&words.join(" "))).unwrap()).is_finite());
    }
}

const FURRY: &str = r#"WorldBegin MakeNamedMaterial "fur" "string type" "hair" "rgb reflectance" [0.5 0.25 0] "float beta_m" 0.4
NamedMaterial "fur" Shape "sphere" Shape "disk""#;

fn world(materials: &str) -> Result<Import> {
    let text = format!(
        r#"{{"format": "ludus-world", "version": 1, "assets": [{{"id": "a", "path": "a.pbrt"}}], "materials": [{materials}],
        "objects": [{{"id": "one", "mesh": "a/fur sphere"}}, {{"id": "two", "mesh": "a/fur disk"}}]}}"#
    );
    let instance = br#"{"format": "ludus-material-instance", "version": 1, "definition": "d.material.json", "values": {"size": 0.5}}"#;
    load(&[
        ("a.world.json", text.as_bytes()),
        ("a.pbrt", FURRY.as_bytes()),
        ("own/d.material.json", diffuse("size / 2").as_bytes()),
        ("own/i.material.json", instance),
        ("own/t.png", &png(&[[255; 4]])),
    ])
}

fn shown(import: &Import) -> Material {
    let [id] = Vec::from_iter(import.scene.used_materials())[..] else { panic!("the slots differ") };
    import.scene.materials[id].clone()
}

#[test]
fn an_unresolved_material_keeps_its_values_until_an_entry_takes_its_place() {
    let broken = world("").unwrap();
    assert_purple(&broken, "hair");
    let unresolved = shown(&broken).origin.unresolved().unwrap().clone();
    assert!(
        unresolved.source.contains(&("beta_m".into(), "0.4".into()))
            && value_of(&unresolved.recovered) == Vec3::new(0.5, 0.25, 0.0)
    );
    for (materials, grey) in [
        (r#"{"id": "a/fur", "definition": "own/d.material.json"}"#, 1.0),
        (
            r#"{"id": "a/fur", "map_to": "b"}, {"id": "b", "map_to": "c"}, {"id": "c", "definition": "own/i.material.json"}"#,
            0.25,
        ),
        (r#"{"id": "a/fur", "definition": "own/i.material.json", "values": {"size": 1}}"#, 0.5),
    ] {
        let repaired = world(materials).unwrap();
        assert!(
            value_of(&shown(&repaired)) == Vec3::splat(grey) && repaired.notes.iter().all(|it| !it.is_loss),
            "{:?}",
            repaired.notes
        );
    }
    assert_purple(&world(r#"{"id": "a/fur", "definition": "gone.material.json"}"#).unwrap(), "gone.material.json");
    assert!(
        world(r#"{"id": "b", "map_to": "c"}, {"id": "c", "map_to": "b"}"#).unwrap_err().message().contains("cycle")
    );
}

#[test]
fn the_built_in_definitions_are_the_models_of_a_worlds_own_fields() {
    let of = |fields: &str| {
        let material = shown(&world(&format!(r#"{{"id": "a/fur", "map_to": "b"}}, {{"id": "b", {fields}}}"#)).unwrap());
        Material { origin: Origin::Plain, ..material }
    };
    let values = r#""color": [0.1, 0.2, 0.3], "metallic": 0.25, "roughness": 0.75, "transmission": 0.5, "ior": 1.25, "emission": [1, 2, 3]"#;
    assert_eq!(of(values), of(&format!(r#""definition": "builtin:metallic-roughness", "values": {{{values}}}"#)));
    assert_eq!(of(r#""matte": true"#), of(r#""definition": "builtin:diffuse""#));
    ludus_io::definitions::BUILT_IN
        .iter()
        .for_each(|(name, _)| assert!(of(&format!(r#""definition": "{name}""#)).program.is_empty()));
}
