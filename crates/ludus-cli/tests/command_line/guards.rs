//! Limits of files and of adapters, and confinement to a folder.

use crate::{folder_with, ludus};
use serde_json::{Value, json};
use std::io::Write;
use std::process::Command;
use tempfile::TempDir;

const TRIANGLE: &str = "Shape \"trianglemesh\" \"point3 P\" [0 0 0 1 0 0 0 1 0]\n";

/// With 1 GiB of memory.
fn refusal(folder: &TempDir, arguments: &str) -> Value {
    let script = format!("ulimit -d 1048576; exec \"$0\" --json {arguments}");
    let start = std::time::Instant::now();
    let output =
        Command::new("sh").current_dir(folder).args(["-c", &script, env!("CARGO_BIN_EXE_ludus")]).output().unwrap();
    println!("{arguments}: {:.2?}", start.elapsed());
    assert_eq!(output.status.code(), Some(1), "{arguments}: {output:?}");
    serde_json::from_slice::<Value>(&output.stdout).unwrap()["error"].take()
}

fn gltf(vertices: u64, copies: u64, nodes: usize) -> String {
    let accessors = [vertices, copies].map(|count| json!({"componentType": 5126, "type": "VEC3", "count": count}));
    let node = json!({"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 1}}}});
    let meshes = json!([{"primitives": [{"attributes": {"POSITION": 0}}]}]);
    json!({"asset": {"version": "2.0"}, "accessors": accessors, "meshes": meshes, "nodes": vec![node; nodes]})
        .to_string()
}

#[test]
fn what_only_claims_to_be_huge_is_refused_before_memory_is_reserved() {
    let lamps = format!(
        "WorldBegin ObjectBegin \"a\" AreaLightSource \"diffuse\" Shape \"sphere\" ObjectEnd\n{}",
        "ObjectInstance \"a\"\n".repeat(30_000)
    );
    let folder = folder_with(&[
        ("triangles.gltf", &gltf(1 << 40, 1, 1)),
        ("instances.gltf", &gltf(3, 1 << 20, 100)),
        ("lamps.pbrt", &lamps),
        ("wide.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 40000 +X 40000\n"),
        ("empty.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 16000 +X 16000\n"),
    ]);
    let write = |name: String, text: String| std::fs::write(folder.path().join(name), text).unwrap();
    for level in 0..=80 {
        let include =
            |name: &str, last| if level < last { format!("Include \"{name}{}.pbrt\"\n", level + 1) } else { "".into() };
        write(format!("deep{level}.pbrt"), include("deep", 80));
        write(format!("twice{level}.pbrt"), include("twice", 40).repeat(2));
    }
    std::fs::File::create(folder.path().join("sparse.ply")).unwrap().set_len(1 << 35).unwrap();
    let mut zeros = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    zeros.write_all(&vec![b' '; 1 << 22]).unwrap();
    std::fs::write(folder.path().join("bomb.pbrt.gz"), zeros.finish().unwrap().repeat(300)).unwrap();
    let cases = [
        ("info triangles.gltf", "triangles"),
        ("info instances.gltf", "instances"),
        ("info lamps.pbrt", "emitting_triangles"),
        ("info deep0.pbrt", "nesting"),
        ("info twice0.pbrt", "includes"),
        ("info sparse.ply", "file_bytes"),
        ("info bomb.pbrt.gz", "growth"),
        ("compare wide.hdr wide.hdr", "image_pixels"),
        ("compare empty.hdr empty.hdr", "growth"),
    ];
    for (arguments, limit) in cases {
        let error = refusal(&folder, arguments);
        let is_named = error["help"].as_str().unwrap().contains(&format!("--limit {limit}=N"));
        assert!(error["code"] == "Capacity" && is_named && error["location"].is_object(), "{arguments}: {error}");
    }
}

#[test]
fn a_limit_can_be_moved_and_a_loop_is_named() {
    let folder = folder_with(&[
        ("a.pbrt", "WorldBegin Include \"b.pbrt\" Include \"b.pbrt\""),
        ("b.pbrt", TRIANGLE),
        ("loop.pbrt", "Include \"loop.pbrt\""),
    ]);
    for (name, enough) in
        [("triangles", 2), ("instances", 2), ("includes", 2), ("nesting", 1), ("file_bytes", 2 * TRIANGLE.len())]
    {
        let codes = [enough - 1, enough].map(|it| ludus(&folder, &format!("info a.pbrt --limit {name}={it}")).code);
        assert_eq!(codes, [1, 0], "{name}");
    }
    assert_eq!(ludus(&folder, "info a.pbrt --limit triangle=1").code, 2);
    assert!(ludus(&folder, "info loop.pbrt").stderr.contains("\"loop.pbrt\" ends up including itself"));
}

#[test]
fn a_film_that_is_too_large_has_its_place_and_can_be_overridden() {
    let film = "\nFilm \"rgb\" \"integer xresolution\" 40000";
    let folder = folder_with(&[("a.pbrt", &format!("{film} WorldBegin {TRIANGLE}"))]);
    let run = ludus(&folder, "render a.pbrt --device cpu -o a.png");
    assert!(run.code == 1 && run.stderr.contains("a.pbrt:2:1: the film is too large"), "{}", run.stderr);
    assert_eq!(ludus(&folder, "render a.pbrt --device cpu --size 2x2 -o a.png").code, 0);
}

#[test]
fn a_confined_scene_reads_nothing_outside_its_folder() {
    let folder = folder_with(&[("outside.pbrt", TRIANGLE)]);
    let (inside, outside) = (folder.path().join("scene"), folder.path().join("outside.pbrt"));
    std::fs::create_dir_all(inside.join("parts")).unwrap();
    std::fs::write(inside.join("own.pbrt"), TRIANGLE).unwrap();
    std::os::unix::fs::symlink(&outside, inside.join("link.pbrt")).unwrap();
    let run = |command: &str, name: &str| {
        std::fs::write(inside.join("a.pbrt"), format!("WorldBegin Include \"{name}\"")).unwrap();
        ludus(&folder, &format!("{command} scene/a.pbrt --confine scene"))
    };
    for command in ["info", "import -o a.world.json", "render --size 2x2 --spp 1 --device cpu -o a.png"] {
        assert_eq!(run(command, "parts/../own.pbrt").code, 0);
        for name in ["../outside.pbrt", "../absent.pbrt", "link.pbrt", outside.to_str().unwrap()] {
            assert!(run(command, name).stderr.contains("lies outside \"scene\""), "{command} {name}");
        }
    }
    assert_eq!(ludus(&folder, "info scene/a.pbrt --confine gone").json["error"]["location"]["source"], "gone");
    assert!(run("info", "parts").stderr.contains("not a plain file"));
    assert_eq!(run("info", "link.pbrt").code - ludus(&folder, "info scene/a.pbrt").code, 1);
}

#[test]
fn a_ray_graphs_file_is_refused_by_name_on_opengl() {
    let folder = folder_with(&[]);
    let Some(number) = ludus::adapters().iter().position(|it| it.backend == "gl" && !it.is_hardware) else {
        return std::io::stderr().write_all(b"skipped: there is no software OpenGL\n").unwrap();
    };
    let run = ludus(&folder, &format!("render --template path-tracer --size 2x2 --adapter #{number} -o a.png"));
    assert!(run.stderr.contains("has only OpenGL"), "{}", run.stderr);
}

#[test]
fn no_output_replaces_an_input() {
    let scene = "WorldBegin Texture \"t\" \"spectrum\" \"imagemap\" \"string filename\" \"a.png\"
        Material \"diffuse\" \"texture reflectance\" \"t\" Shape \"sphere\"";
    let folder = folder_with(&[("a.pbrt", scene), ("current.json", "mine")]);
    ludus(&folder, "render builtin:cornell-box --size 8x8 --spp 1 --device cpu --threads 1 -o a.png");
    ludus(&folder, "render-graph new g");
    let read = || ["a.png", "current.json"].map(|name| std::fs::read(folder.path().join(name)).unwrap());
    let before = read();
    for command in [
        "render a.pbrt -o ./a.png",
        "render builtin:plates --environment a.png -o a.png",
        "check a.pbrt --template path-tracer -o a.png",
        "compare a.png a.png -o a.png",
        "render-graph build g .",
    ] {
        assert!(ludus(&folder, command).stderr.contains("would replace") && read() == before, "{command}");
    }
}

#[test]
fn a_wrong_folder_a_large_sky_and_a_pointer_get_their_own_repairs() {
    let folder = folder_with(&[("a.glb", "version https://git-lfs.github.com/spec/v1\nsize 9\n")]);
    ludus(&folder, "render builtin:cornell-box --size 8x8 --spp 1 --device cpu -o sky.pfm");
    for (command, repair) in [
        ("info a.glb", "git lfs pull"),
        ("study a.glb path path --confine absent", "give --confine the folder"),
        ("render builtin:plates --environment sky.pfm --limit image_pixels=63 -o a.png", "--limit image_pixels"),
        ("compare sky.pfm sky.pfm --limit file_bytes=9", "--limit file_bytes"),
    ] {
        let run = ludus(&folder, command);
        assert!(run.code == 1 && run.stderr.contains(repair), "{command}: {}", run.stderr);
    }
}

#[test]
fn a_confined_scenes_bake_is_no_link() {
    let folder = folder_with(&[("a.pbrt", &format!("WorldBegin {TRIANGLE}")), ("notes.txt", "mine")]);
    std::os::unix::fs::symlink("notes.txt", folder.path().join("a.lubake")).unwrap();
    for command in ["bake", "render --renderer forward --size 2x2 -o a.png"] {
        assert!(ludus(&folder, &format!("{command} a.pbrt --confine .")).stderr.contains("this is a link"));
    }
    assert_eq!(std::fs::read_to_string(folder.path().join("notes.txt")).unwrap(), "mine");
}

#[test]
fn what_must_not_or_cannot_be_replaced_stays_with_nothing_beside_it() {
    let folder = folder_with(&[("kept.pfm", "old"), ("large.pfm", "old"), ("a.wgsl", "old")]);
    let script = "chmod a-w kept.pfm; mkfifo pipe.pfm; ulimit -f 1; for name in kept large pipe; do \
        \"$0\" render builtin:cornell-box --device cpu --size 32x32 --spp 1 -o $name.pfm; echo $?; done";
    let mut shell = Command::new("sh");
    let output = shell.current_dir(&folder).args(["-c", script, env!("CARGO_BIN_EXE_ludus")]).output().unwrap();
    assert_eq!((&output.stdout[..], folder.path().read_dir().unwrap().count()), (&b"1\n1\n1\n"[..], 4));
    ludus(&folder, "render-graph new g");
    assert_eq!(ludus(&folder, "render-graph build g out --runtime-package a.wgsl").code, 1);
    for name in ["kept.pfm", "large.pfm", "a.wgsl"] {
        assert_eq!(std::fs::read_to_string(folder.path().join(name)).unwrap(), "old");
    }
}
