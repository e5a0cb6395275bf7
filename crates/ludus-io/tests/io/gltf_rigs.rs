//! Posing an imported scene must give what importing it in that pose does.

use crate::gltf_extensions::{changed, real};
use crate::gltf_nodes::accessor;
use crate::pbrt_shapes::FAR;
use glam::{DAffine3, DVec3};
use ludus_core::{ErrorCode, Result};
use ludus_io::{FileSystem, Import, LoadOptions};
use ludus_scene::{PartDigests, Scene};
use serde_json::{Value, json};

/// The test model after a change. Its third buffer view holds the times 0, 1 and 2, and then these numbers.
fn load(floats: &[f32], change: impl Fn(&mut Value), seconds: Option<f64>) -> Result<Import> {
    let floats = [&[0.0, 1.0, 2.0], floats].concat();
    let extend = |json: &mut Value| {
        json["buffers"].as_array_mut().unwrap().push(json!({"byteLength": 4 * floats.len(), "uri": "more.bin"}));
        json["bufferViews"].as_array_mut().unwrap().push(json!({"buffer": 1, "byteLength": 4 * floats.len()}));
        change(json)
    };
    changed(extend, ("more.bin", bytemuck::cast_slice(&floats)), |options| options.seconds = seconds)
}

/// Adds an animation whose three keys are the first of the numbers.
fn animate(json: &mut Value, node: usize, path: &str, kind: &str) {
    let sampler = json!({"input": accessor(json, 0, 3, "SCALAR"), "output": accessor(json, 3, 3, kind)});
    let pointer = json!({"KHR_animation_pointer": {"pointer": format!("/nodes/{node}/{path}")}});
    let channel = json!({"sampler": 0, "target": {"path": "pointer", "extensions": pointer}});
    let mut all = json["animations"].as_array().cloned().unwrap_or_default();
    all.push(json!({"samplers": [sampler], "channels": [channel]}));
    json["animations"] = all.into();
}

/// All that a picture depends on, bit for bit, without the ids and their order.
fn picture(scene: &Scene) -> Vec<String> {
    let digests = PartDigests::new(scene);
    let instances = scene.instances.values().map(|it| format!("{} {:x}", it.name, digests.of_instance(it)));
    let lights = scene.lights.values().map(|it| format!("{it:?}"));
    let mut all = Vec::from_iter(instances.chain(lights).chain(scene.cameras.values().map(|it| format!("{it:?}"))));
    all.sort();
    all
}

/// Poses every import at every time, both directly and by way of the times before.
#[track_caller]
fn assert_posing_matches_importing(import: impl Fn(Option<f64>) -> Result<Import>) {
    let times = [0.0, 0.37, 1.0, 1.6, 2.0, 0.0];
    let expected = times.map(|seconds| import(Some(seconds)).unwrap().scene);
    for start in expected.iter().chain([&import(None).unwrap().scene]) {
        let mut last = start.clone();
        for (seconds, expected) in times.into_iter().zip(&expected) {
            last = last.at_time(seconds).unwrap();
            assert_eq!(picture(&start.at_time(seconds).unwrap()), picture(expected), "at {seconds}");
            assert_eq!(picture(&last), picture(expected), "on the way to {seconds}");
        }
    }
}

#[test]
fn a_file_that_cannot_move_has_no_rig() {
    let scene = load(&[], |_| {}, None).unwrap().scene;
    assert!(scene.rigs.is_empty() && scene.at_time(1.0).unwrap().is(&scene));
}

#[test]
fn meshes_lights_and_cameras_follow_their_nodes() {
    let turns = [0.0, 0.0, 0.0, 1.0, 0.6, 0.0, 0.0, 0.8, 0.0, 1.0, 0.0, 0.0];
    let change = |json: &mut Value| {
        animate(json, 0, "rotation", "VEC4");
        animate(json, 3, "translation", "VEC3");
        json["nodes"][1]["extensions"] =
            json!({"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": accessor(json, 2, 4, "VEC3")}}});
        json["extensions"]["KHR_lights_punctual"]["lights"][0]["type"] = json!("spot");
        json["cameras"][0] =
            json!({"type": "orthographic", "orthographic": {"xmag": -1, "ymag": 1, "znear": -2, "zfar": 9}});
    };
    assert_posing_matches_importing(|seconds| load(&turns, change, seconds));
}

#[test]
fn what_is_scaled_to_nothing_or_flattened_comes_back() {
    let scales = [0.0, 0.0, 0.0, 1.0, 2.0, 3.0, 2.0, 1.0, 0.0];
    let change = |json: &mut Value| {
        animate(json, 0, "scale", "VEC3");
        json["nodes"][0]["scale"] = json!([0, 0, 0]);
    };
    assert_posing_matches_importing(|seconds| load(&scales, change, seconds));
    let rest = load(&scales, change, None).unwrap().scene;
    assert_eq!([rest.meshes.count(), rest.materials.count(), rest.lights.count()], [0; 3]);
    assert_eq!(rest.at_time(1.0).unwrap().meshes.count(), 1);
}

#[test]
fn what_is_hidden_comes_back() {
    let change = |json: &mut Value| animate(json, 0, "extensions/KHR_node_visibility/visible", "SCALAR");
    assert_posing_matches_importing(|seconds| load(&[0.0, 0.0, 1.0], change, seconds));
}

#[test]
fn nodes_that_share_a_mesh_morph_apart() {
    let change = |json: &mut Value| {
        animate(json, 1, "weights", "SCALAR");
        json["meshes"][0]["primitives"][0]["targets"] = json!([{"POSITION": 0}]);
        json["meshes"][0]["weights"] = json!([0.25]);
    };
    assert_posing_matches_importing(|seconds| load(&[0.0, 1.0, -0.5], change, seconds));
}

#[test]
fn a_skin_follows_its_joint_in_map_coordinates() {
    let floats = [&[1.0, 1.0, 1.0, -1.0, 2.0, 1.0, 3.0, 1.0, 1.0][..], &[0.0; 16], &[0.25; 16]].concat();
    let change = |json: &mut Value| {
        animate(json, 0, "scale", "VEC3");
        let (joints, weights) = (accessor(json, 12, 4, "VEC4"), accessor(json, 28, 4, "VEC4"));
        json["meshes"][0]["primitives"] =
            json!([{"attributes": {"POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights}, "indices": 1}]);
        json["nodes"] = json!([{"translation": FAR, "children": [1]}, {"mesh": 0, "skin": 0}]);
        json["skins"] = json!([{"joints": [0]}]);
    };
    assert_posing_matches_importing(|seconds| load(&floats, change, seconds));
}

#[test]
fn what_only_another_pose_needs_fails_only_that_pose() {
    let keys = [0.0, 0.0, 0.0, 1.0, 1.0, 1.0, f32::NAN, 1.0, 1.0];
    let damages: [fn(&mut Value); 5] = [
        |json| json["animations"] = json!([{"channels": 7}]),
        |json| animate(json, 9, "weights", "SCALAR"),
        |json| animate(json, 1, "scale", "VEC3"),
        |json| {
            animate(json, 1, "weights", "SCALAR");
            json["accessors"][3]["byteOffset"] = json!(24);
            json["meshes"][0]["primitives"][0]["targets"] = json!([{"POSITION": 99}]);
        },
        |json| {
            animate(json, 1, "scale", "VEC3");
            (json["accessors"][2]["count"], json["accessors"][3]["count"]) = (json!(2), json!(2));
            json["nodes"][1] = json!({"mesh": 9, "scale": [0, 0, 0]});
        },
    ];
    for damage in damages {
        let Import { scene, notes, .. } = load(&keys, damage, None).unwrap();
        assert!(notes.iter().all(|note| !note.is_loss), "{notes:?}");
        assert!(scene.posed(&[scene.rigs[0].rest_pose()]).is_ok());
        assert!(scene.at_time(1.5).unwrap_err().location().is_some());
        assert!(load(&keys, damage, Some(1.5)).is_err());
    }
}

#[test]
fn a_file_outside_the_folder_is_not_read_for_another_pose() {
    let change = |json: &mut Value| {
        json["buffers"].as_array_mut().unwrap().push(json!({"byteLength": 48, "uri": "../keys.bin"}));
        json["bufferViews"].as_array_mut().unwrap().push(json!({"buffer": 1, "byteLength": 48}));
        animate(json, 1, "translation", "VEC3");
    };
    let import = |seconds| changed(change, ("../keys.bin", &[0; 48]), |options| options.seconds = seconds).unwrap();
    let Import { scene, notes, .. } = import(None);
    assert!(notes.iter().all(|note| note.outside_files.is_empty()));
    assert!(scene.at_time(0.0).unwrap_err().message().contains("outside the scene's folder"));
    assert!(import(Some(1.0)).scene.at_time(0.0).is_ok());
}

#[test]
fn animations_that_share_a_huge_accessor_stop_at_the_limit() {
    let change = |json: &mut Value| {
        json["accessors"]
            .as_array_mut()
            .unwrap()
            .push(json!({"componentType": 5126, "count": 1 << 22, "type": "SCALAR"}));
        let channel = json!({"sampler": 0, "target": {"node": 1, "path": "weights"}});
        json["animations"] = json!(vec![json!({"samplers": [{"input": 2, "output": 2}], "channels": [channel]}); 1000]);
    };
    let scene = load(&[], change, None).unwrap().scene;
    assert!(scene.rigs[0].sample(Some(0), 0.0).is_ok());
    assert_eq!(scene.rigs[0].sample(Some(999), 0.0).unwrap_err().code(), ErrorCode::Capacity);
}

#[test]
fn real_files_pose_as_they_import() {
    for name in [
        "AnimatedMorphCube/glTF-Binary/AnimatedMorphCube.glb",
        "AnimatedMorphCube/glTF-Quantized/AnimatedMorphCube.gltf",
        "Fox/glTF-Binary/Fox.glb",
        "InterpolationTest/glTF-Binary/InterpolationTest.glb",
        "RiggedSimple/glTF-Binary/RiggedSimple.glb",
        "RiggedSimple/glTF-Draco/RiggedSimple.gltf",
        "SimpleMorph/glTF/SimpleMorph.gltf",
    ] {
        let Some(path) = real(name) else { return };
        let import = |seconds, animation| {
            let mut options = LoadOptions::default();
            (options.seconds, options.animation) = (seconds, animation);
            ludus_io::import_with(&FileSystem, &path, &options)
        };
        assert_posing_matches_importing(|seconds| import(seconds, None));
        let rest = import(None, None).unwrap().scene;
        assert_ne!(picture(&rest.at_time(0.37).unwrap()), picture(&rest.at_time(1.0).unwrap()), "{name}");
        for index in 0..rest.rigs[0].animations.len() {
            let posed = rest.posed(&[rest.rigs[0].sample(Some(index), 0.6).unwrap()]).unwrap();
            assert_eq!(posed.digest(), import(Some(0.6), Some(index.to_string())).unwrap().scene.digest(), "{name}");
        }
    }
}

#[test]
fn two_foxes_take_poses_of_their_own() {
    let Some(path) = real("Fox/glTF-Binary/Fox.glb") else { return };
    let (fox, mut both) = (ludus_io::import(&FileSystem, &path).unwrap().scene, Scene::default().edit());
    let offsets = [DVec3::ZERO, DVec3::X * 500.0];
    offsets.iter().for_each(|&offset| both.append(&fox, DAffine3::from_translation(offset)).unwrap());
    let poses = [1, 2].map(|animation| fox.rigs[0].sample(Some(animation), 0.3).unwrap());
    let both = both.build().posed(&poses).unwrap();
    for ((instance, pose), offset) in both.instances.values().zip(poses).zip(offsets) {
        let alone = fox.posed(&[pose]).unwrap().bounds().unwrap();
        assert_eq!(both.bounds_of(instance).unwrap().min, alone.min + offset);
    }
}
