use crate::pbrt_shapes::{FAR, FAR_TRIANGLE, corners};
use crate::{assert_purple, gltf, load, pbrt};
use glam::DVec3;
use ludus_core::{ErrorCode, Result};
use ludus_io::{FileSystem, Import, Note};
use ludus_scene::{Emitter, Surface};
use serde_json::{Value, json};
use std::fs;
use tempfile::TempDir;

pub const BY_HAND: &str = r#"{
"format": "ludus-world", "version": 1,
"assets": [{"id": "quad", "path": "quad.ply"}, {"id": "box", "path": "builtin:cornell-box"}],
"settings": {"size": [8, 4], "filter": {"kind": "tent", "radius": [1, 1]}},
"environment": {"radiance": [1, 1, 1]},
"cameras": [{"id": "eye", "translation": [0, 0, 5], "target": [5, 0, 5], "fov": 30}],
"lights": [{"id": "key", "kind": "spot", "strength": [9, 9, 9], "position": [0, 3, 0], "direction": [0, -1, 0]}],
"materials": [{"id": "gold", "color": [1, 0.8, 0.3], "metallic": 1}],
"objects": [
  {"id": "a", "mesh": "quad/mesh", "translation": [0, 0, 1], "rotation": [0, 0, 90], "scale": [2, 1, 1]},
  {"id": "b", "mesh": "quad/mesh", "overrides": {"0": "gold"}}
],
"meshes": [{"id": "quad/mesh", "slots": {"0": "box/red"}}]
}"#;

fn by_hand(old: &str, new: &str) -> Result<Import> {
    load(&[("a.world.json", BY_HAND.replace(old, new).as_bytes()), ("quad.ply", pbrt::PLY.as_bytes())])
}

#[test]
fn a_world_arranges_the_parts_of_several_assets() {
    let Import { scene, preferences, notes } = by_hand("\n", "\r\n").unwrap();
    assert_eq!((notes, preferences.size), (vec![], Some([8, 4])));
    let [a, b] = Vec::from_iter(scene.instances.values())[..] else { panic!() };
    assert!(a.world_from_object.transform_point3(DVec3::X).abs_diff_eq(DVec3::new(0.0, 2.0, 1.0), 1e-12));
    assert_eq!(
        [a, b].map(|object| &scene.materials[scene.materials_of(object).next().unwrap()].name),
        ["box/red", "gold"]
    );
    assert!(scene.cameras.values().next().unwrap().world_from_camera.z_axis.abs_diff_eq(-DVec3::X, 1e-12));
}

#[test]
fn a_colour_of_bytes_and_a_misspelt_id_get_notes() {
    for (old, new, words) in [("0.8, 0.3", "204, 77", "runs from 0 to 1"), ("gold", "box/rde", "has no material")] {
        let notes = by_hand(old, new).unwrap().notes;
        assert!(matches!(&notes[..], [only] if only.message.contains(words)), "{notes:?}");
    }
}

#[test]
fn mistakes_name_their_line() {
    assert_purple(&by_hand(r#""0": "gold""#, r#""0": "glod""#).unwrap(), "glod");
    let lost = by_hand(r#""b", "mesh": "quad/mesh""#, r#""b", "mesh": "gone""#).unwrap();
    assert!(lost.notes[0].is_loss && lost.notes[0].location.as_ref().unwrap().line == Some(11));
    for (old, new, line, words) in [
        ("\"scale\"", "\"scael\"", 10, "scael"),
        ("[8, 4]", r#"[8, 4], "crop": [0.5, 0, 0.5, 1]"#, 4, "crop"),
        (r#""id": "b""#, r#""id": "a""#, 11, "two objects"),
        ("quad.ply", "gone.ply", 3, "gone.ply"),
        ("quad.ply", "a.world.json", 3, "asset of a World"),
        (r#""version": 1"#, r#""version": 2"#, 2, "version 2"),
        (r#", "position": [0, 3, 0]"#, "", 7, "position"),
    ] {
        let error = by_hand(old, new).unwrap_err();
        assert!(error.message().contains(words) && error.location().unwrap().line == Some(line), "{error}");
    }
}

struct Project(TempDir);

impl Project {
    /// Imports a scene that has a triangle for each name, at that height.
    fn import(&self, objects: &[(&str, u32)], light: u32) -> Vec<Note> {
        let object = |(name, y): &(&str, u32)| {
            format!(
                r#"ObjectBegin "{name}" Shape "trianglemesh" "point3 P" [0 0 0 1 0 0 0 1 0] ObjectEnd Identity Translate 0 {y} 0 ObjectInstance "{name}" Identity "#
            )
        };
        let text = format!(
            r#"WorldBegin LightSource "point" "float scale" {light} {}"#,
            objects.iter().map(object).collect::<String>()
        );
        fs::write(self.0.path().join("s.pbrt"), text).unwrap();
        ludus_io::formats::world::update(
            (&FileSystem, &self.0.path().join("s.pbrt"), &Default::default()),
            &self.path(),
            |_| Ok(()),
        )
        .unwrap()
    }

    fn path(&self) -> std::path::PathBuf {
        self.0.path().join("a.world.json")
    }

    fn text(&self) -> String {
        fs::read_to_string(self.path()).unwrap()
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.text()).unwrap()
    }
}

#[test]
fn importing_again_follows_the_asset_and_keeps_every_edit() {
    let project = Project(TempDir::new().unwrap());
    let first = [("moved", 1), ("painted", 2), ("deleted", 3), ("dropped", 4), ("orphan", 5)];
    project.import(&first, 1);
    let untouched = project.text();
    project.import(&first, 1);
    assert!(project.text() == untouched && untouched.contains("\n      \"translation\": [0, 2, 0]\n"));

    let mut world = project.json();
    world["materials"] = json!([{"id": "gold", "metallic": 1}]);
    world["objects"][0]["translation"] = json!([9, 9, 9]);
    world["objects"][1]["overrides"] = json!({"0": "gold"});
    world["objects"][4]["scale"] = json!([2, 2, 2]);
    world["objects"][2] = json!({"id": "mine", "mesh": world["objects"][0]["mesh"]});
    world["lights"][0]["position"] = json!([1, 2, 3]);
    fs::write(project.path(), world.to_string()).unwrap();

    for _ in 0..2 {
        let notes = project.import(&[("moved", 11), ("painted", 12), ("deleted", 13), ("added", 16)], 7);
        assert!(notes.len() == 1 && notes[0].message.contains("s/orphan"));
        let world = project.json();
        let ids =
            Vec::from_iter(world["objects"].as_array().unwrap().iter().map(|object| object["id"].as_str().unwrap()));
        assert_eq!(ids, ["s/moved", "s/painted", "mine", "s/orphan", "s/added"]);
        assert_eq!(world["objects"][0]["translation"], json!([9, 9, 9]));
        assert_eq!(
            [&world["objects"][1]["translation"], &world["objects"][1]["overrides"]],
            [&json!([0, 12, 0]), &json!({"0": "gold"})]
        );
        assert_eq!(
            [&world["lights"][0]["position"], &world["lights"][0]["strength"]],
            [&json!([1, 2, 3]), &json!([7, 7, 7])]
        );
    }
    let loaded = ludus_io::import(&FileSystem, &project.path()).unwrap();
    assert!(
        loaded.scene.instances.count() == 4 && loaded.notes[0].is_loss && loaded.notes[0].message.contains("s/orphan")
    );
}

#[test]
fn a_world_that_cannot_be_read_is_not_overwritten() {
    let project = Project(TempDir::new().unwrap());
    fs::write(project.path(), "{\"format\": \"ludus-world\", half an edit").unwrap();
    let error = ludus_io::formats::world::update(
        (&FileSystem, "builtin:cornell-box".as_ref(), &Default::default()),
        &project.path(),
        |_| Ok(()),
    )
    .unwrap_err();
    assert!(error.code() == ErrorCode::Malformed && project.text().ends_with("half an edit"));
}

#[test]
fn an_asset_that_has_moved_is_found_again() {
    let project = Project(TempDir::new().unwrap());
    project.import(&[("a", 1)], 1);
    let moved = project.0.path().join("new/s.pbrt");
    fs::create_dir(project.0.path().join("new")).unwrap();
    fs::rename(project.0.path().join("s.pbrt"), &moved).unwrap();
    ludus_io::formats::world::update((&FileSystem, &moved, &Default::default()), &project.path(), |_| Ok(())).unwrap();
    assert_eq!(project.json()["assets"], json!([{"id": "s", "path": "new/s.pbrt"}]));
}

#[test]
fn an_object_may_be_flattened_or_scaled_to_nothing() {
    let flat = by_hand("[2, 1, 1]", "[2, 1, 0]").unwrap().scene;
    assert!(flat.instances.count() == 2 && corners(&flat)[1].abs_diff_eq(DVec3::new(0.0, 2.0, 1.0), 1e-6));
    let hidden = by_hand("[2, 1, 1]", "[0, 0, 0]").unwrap();
    assert_eq!((hidden.scene.instances.count(), pbrt::losses(&hidden)), (1, vec![]));
}

#[test]
fn whole_numbers_may_have_a_fraction() {
    assert_eq!(by_hand("[8, 4]", "[8.0, 4e0]").unwrap().preferences.size, Some([8, 4]));
}

#[test]
fn transmission_makes_an_assets_glass_solid() {
    let changed = |fields: &str| {
        let world = format!(
            r#"{{"format": "ludus-world", "version": 1, "assets": [{{"id": "a", "path": "a.gltf"}}],
            "materials": [{{"id": "a/default", {fields}}}]}}"#
        );
        let files =
            [("a.world.json", world.as_bytes()), ("a.gltf", gltf::JSON.as_bytes()), ("my data.bin", &gltf::binary())];
        let scene = load(&files).unwrap().scene;
        let material = scene.materials.values().last().unwrap();
        (matches!(material.surface, Surface::MetallicRoughness { is_solid: true, .. }), material.culls_back)
    };
    assert_eq!([r#""transmission": 1"#, r#""ior": 0"#].map(changed), [(true, false), (false, true)]);
    assert_eq!(changed(r#""transmission": 1, "thin": true"#), (false, true));
}

/// A file's own import, and that of a World made from it.
fn both_ways(files: &[(&str, &[u8])]) -> [Import; 2] {
    let (direct, path) = (load(files).unwrap(), "a.world.json");
    let (world, _) = ludus_io::formats::world::bring_in(
        Default::default(),
        path.as_ref(),
        (files[0].0, &Default::default()),
        &direct,
    );
    [direct, load(&[&[(path, ludus_io::formats::world::print(&world).as_bytes())], files].concat()).unwrap()]
}

#[test]
fn a_world_keeps_the_film_the_clipping_planes_and_map_coordinates() {
    let text = format!(
        r#"Camera "perspective" Film "rgb" "float iso" 130 "float whitebalance" 4200 "integer pixelbounds" [7 100 3 50]
        WorldBegin LightSource "point" "point3 from" [{} {} {}] {FAR_TRIANGLE}"#,
        FAR.x, FAR.y, FAR.z
    );
    let film = both_ways(&[("a.pbrt", text.as_bytes())]);
    assert!(corners(&film[1].scene)[0].abs_diff_eq(FAR, 1e-5));
    assert_eq!(film[1].scene.lights.values().next().unwrap().emitter, Emitter::Point { position: FAR, range: None });
    let model = gltf::JSON.replace("0.1,", r#"0.1, "zfar": 70.3,"#);
    for [direct, world] in [film, both_ways(&[("a.gltf", model.as_bytes()), ("my data.bin", &gltf::binary())])] {
        let [own, kept] = [&direct, &world].map(|it| it.scene.cameras.values().next().unwrap());
        assert_eq!((own.depth_range, own.sensor_from_scene), (kept.depth_range, kept.sensor_from_scene));
        assert_eq!((&direct.preferences, direct.scene.digest()), (&world.preferences, world.scene.digest()));
    }
}

#[test]
fn an_object_places_the_coordinates_of_its_file() {
    let world = br#"{"format": "ludus-world", "version": 1, "assets": [{"id": "a", "path": "a.pbrt"}],
        "objects": [{"id": "b", "mesh": "a/default trianglemesh", "translation": [0, 0, 1]}]}"#;
    let scene =
        load(&[("a.world.json", world), ("a.pbrt", format!("WorldBegin {FAR_TRIANGLE}").as_bytes())]).unwrap().scene;
    assert!(corners(&scene)[0].abs_diff_eq(FAR + DVec3::Z, 1e-5));
}

#[test]
fn imports_at_once_lose_none_and_leave_only_the_world() {
    let project = Project(TempDir::new().unwrap());
    let import = |name: &str| {
        // This runs between reading the World and writing it.
        let dawdle = |_: &[_]| {
            std::thread::sleep(std::time::Duration::from_millis(30));
            Ok(())
        };
        ludus_io::formats::world::update((&FileSystem, name.as_ref(), &Default::default()), &project.path(), dawdle)
            .unwrap()
    };
    let names = ["builtin:cornell-box", "builtin:plates", "builtin:room-1"];
    std::thread::scope(|scope| names.into_iter().for_each(|name| _ = scope.spawn(move || import(name))));
    assert_eq!(project.json()["assets"].as_array().unwrap().len(), 3);
    assert_eq!(project.0.path().read_dir().unwrap().count(), 1);
}
