//! The command of each how-to page, on its own model and with few samples.

use crate::manual::root;
use crate::{folder_with, ludus};
use ludus::{Device, Image, Ray, Renderer};
use serde_json::{Value, json};
use std::path::PathBuf;
use tempfile::TempDir;

const LAMP: &str = "AnisotropyBarnLamp/glTF-KTX2-Basisu/AnisotropyBarnLamp.gltf";

fn model(name: &str) -> Option<PathBuf> {
    let scenes = std::env::var_os("LUDUS_SCENES");
    if scenes.is_none() {
        // Written past the test harness's capture, so that it is seen.
        std::io::Write::write_all(&mut std::io::stderr(), b"skipped: LUDUS_SCENES is not set\n").unwrap();
    }
    scenes.map(|it| PathBuf::from(it).join("gltf").join(name))
}

fn follow(folder: &TempDir, page: &str, name: &str, flags: &str) -> Option<Value> {
    let text = std::fs::read_to_string(root().join(format!("docs/{page}.md"))).unwrap();
    let command = text.lines().find(|line| line.starts_with("ludus render")).unwrap();
    let own = command.splitn(4, ' ').nth(3).unwrap();
    let mut run = ludus(folder, &format!("render {} {own} --device cpu {flags}", model(name)?.display()));
    assert_eq!(run.code, 0, "{}", run.stderr);
    Some(run.json["render"].take())
}

fn frames_in(folder: &TempDir, movie: &str) -> usize {
    std::fs::read(folder.path().join(movie)).unwrap().windows(4).filter(|it| it == b"fcTL").count()
}

#[test]
fn a_product_stands_on_its_shadow() {
    let folder = folder_with(&[]);
    let Some(_) = follow(&folder, "product-shot", LAMP, "--size 64x64 --spp 32") else { return };
    let image = Image::open(folder.path().join("product.png")).unwrap();
    let pixels = Vec::from_iter(image.pixels().iter().zip(image.alpha().unwrap()));
    let count = |test: fn(f32, f32) -> bool| pixels.iter().filter(|(color, alpha)| test(color[0], *alpha)).count();
    let (lamp, shadow) = (count(|red, alpha| red > 0.0 && alpha == 1.0), count(|red, alpha| red == 0.0 && alpha > 0.2));
    assert!(lamp > 300 && shadow > 100 && pixels[0].1 < 0.02, "{lamp} {shadow}");
}

#[test]
fn a_turntable_goes_round_in_even_steps() {
    let folder = folder_with(&[]);
    let Some(result) = follow(&folder, "turntable", LAMP, "--size 32x32 --spp 2") else { return };
    let back = |frame: usize| {
        [0, 2].map(|row| result["frames"][frame % 24]["camera"]["world_from_camera"][row][2].as_f64().unwrap())
    };
    let bearing = |frame| back(frame)[0].atan2(back(frame)[1]).to_degrees();
    assert!((0..24).all(|frame| ((bearing(frame + 1) - bearing(frame)).rem_euclid(360.0) - 15.0).abs() < 1e-6));
    assert_eq!((frames_in(&folder, "turntable.apng"), &result["files"]), (24, &json!(["turntable.apng"])));
}

#[test]
fn the_fox_runs_and_stays_in_view() {
    let (folder, fox) = (folder_with(&[]), "Fox/glTF-Binary/Fox.glb");
    let Some(_) = follow(&folder, "animation", fox, "--size 32x32 --spp 1") else { return };
    assert_eq!(frames_in(&folder, "fox.apng"), 28);
    let command = format!(
        "render {} --animation Run --frames all --size 48x48 --device cpu --aov mask -o ##.pfm",
        model(fox).unwrap().display()
    );
    assert_eq!(ludus(&folder, &command).code, 0);
    let masks = Vec::from_iter((0..28).map(|it| Image::open(folder.path().join(format!("{it:02}.pfm"))).unwrap()));
    let is_at_edge = |at: usize| [at % 48, at / 48].iter().any(|it| [0, 47].contains(it));
    assert!(masks.iter().all(|mask| mask.pixels().iter().enumerate().all(|(at, it)| it[0] == 0.0 || !is_at_edge(at))));
    assert!(masks.windows(2).all(|pair| pair[0].pixels() != pair[1].pixels()));
}

#[test]
fn a_room_is_lit_by_the_sky_and_exposed() {
    let folder = folder_with(&[]);
    let Some(result) = follow(&folder, "daylight", "BreakfastRoom/BreakfastRoom.gltf", "--size 48x32 --spp 16") else {
        return;
    };
    let image = Image::open(folder.path().join("room.png")).unwrap();
    let mean = image.pixels().as_flattened().iter().sum::<f32>() / (48.0 * 32.0 * 3.0);
    assert!(result["exposure"].as_f64().unwrap() < -8.0 && (0.08..0.5).contains(&mean), "{mean}");
}

#[test]
fn the_points_of_a_data_set_lie_on_the_mesh() {
    let folder = folder_with(&[]);
    let Some(_) = follow(&folder, "data-sets", LAMP, "--spp 1") else { return };
    let views = folder.path().join("views");
    let cameras: Value = serde_json::from_slice(&std::fs::read(views.join("transforms.json")).unwrap()).unwrap();
    let [fx, fy, cx, cy] = ["fl_x", "fl_y", "cx", "cy"].map(|name| cameras[name].as_f64().unwrap() as f32);
    let mut rays = Vec::new();
    for frame in cameras["frames"].as_array().unwrap().iter().step_by(9) {
        let open = |field: &str| Image::open(views.join(frame[field].as_str().unwrap())).unwrap();
        let [depth, normal, mask] = ["depth_file_path", "normal_file_path", "mask_path"].map(open);
        let pose: [[f32; 4]; 4] = serde_json::from_value(frame["transform_matrix"].clone()).unwrap();
        for (at, &[depth, ..]) in depth.pixels().iter().enumerate() {
            let length = normal.pixels()[at].iter().map(|it| it * it).sum::<f32>();
            assert!((length - f32::from(depth > 0.0)).abs() < 1e-4 && mask.pixels()[at][0] == f32::from(depth > 0.0));
            let local =
                [((at % 128) as f32 + 0.5 - cx) / fx * depth, (cy - (at / 128) as f32 - 0.5) / fy * depth, -depth];
            let way = [0, 1, 2].map(|row| (0..3).map(|k| pose[row][k] * local[k]).sum::<f32>());
            rays.extend(
                (depth > 0.0).then(|| Ray::new([0, 1, 2].map(|row| pose[row][3]), way).with_range(0.999, 1.001)),
            );
        }
    }
    // Each ray passes its point at a distance of one, and is short, so it hits only if the mesh is there.
    let scene = ludus::load(model(LAMP).unwrap()).unwrap().scene;
    let hits =
        Renderer::new(Device::Cpu).unwrap().ray_queries(&scene, Default::default()).unwrap().any_hits(&rays).unwrap();
    let misses = hits.iter().filter(|hit| !**hit).count();
    assert!(
        cameras["frames"][99].is_object() && rays.len() > 20_000 && misses < rays.len() / 5000,
        "{misses} of {}",
        rays.len()
    );
}

#[test]
fn a_sequence_with_bad_input_is_refused_before_the_scene_is_read() {
    let flat = r#"{"camera_angle_x": 1, "frames": [{"transform_matrix": [[0, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]}]}"#;
    let folder = folder_with(&[("t.json", flat)]);
    for (flags, place) in [
        ("--orbit 3 -o a.png", "a.png"),
        ("--cameras t.json -o #.png", "t.json"),
        ("--views 3 --cameras t.json -o #.png", "t.json"),
    ] {
        let error = ludus(&folder, &format!("render absent.glb {flags}")).json["error"].take();
        assert!(error["location"]["source"] == place && error["help"].is_string(), "{error}");
    }
    assert_eq!(
        (folder.path().read_dir().unwrap().count(), &*std::fs::read_to_string(folder.path().join("t.json")).unwrap()),
        (1, flat)
    );
}
