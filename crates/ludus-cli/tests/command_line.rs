use serde_json::{Value, json};
use std::process::Command;
use tempfile::TempDir;

const SMALL: &str = "render builtin:cornell-box --size 24x16 --spp 4";

struct Run {
    code: i32,
    json: Value,
    stderr: String,
}

fn ludus_with(folder: &TempDir, arguments: &str, environment: &[(&str, &str)]) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ludus"));
    command.current_dir(folder).arg("--json").args(arguments.split_whitespace()).envs(environment.iter().copied());
    let output = command.output().unwrap();
    let json: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(json["schema"], 1);
    Run { code: output.status.code().unwrap(), json, stderr: String::from_utf8(output.stderr).unwrap() }
}

fn ludus(folder: &TempDir, arguments: &str) -> Run {
    ludus_with(folder, arguments, &[])
}

fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    folder
}

#[test]
fn both_devices_render_and_compare_as_equal() {
    let folder = folder_with(&[]);
    let cpu = ludus(&folder, &format!("{SMALL} --device cpu -o cpu.exr")).json["render"].take();
    assert_eq!((&cpu["device"], &cpu["paths"], &cpu["notes"]), (&json!("cpu"), &json!(24 * 16 * 4), &json!([])));
    assert!(["load", "prepare", "compile", "render"].iter().all(|stage| cpu["seconds"][stage].is_f64()));
    let gpu = ludus(&folder, &format!("{SMALL} --device gpu -o gpu.luhdr")).json["render"].take();
    let adapter = ludus(&folder, "adapters").json["adapters"][0]["name"].take();
    assert!(gpu["device"].as_str().unwrap().contains(adapter.as_str().unwrap()));
    let result = ludus(&folder, "compare gpu.luhdr cpu.exr -o difference.png").json["compare"].take();
    assert!((result["mean_ratio"].as_f64().unwrap() - 1.0).abs() < 1e-3 && result["mape"].as_f64().unwrap() < 1e-3);
    assert!(folder.path().join("difference.png").exists());
}

#[test]
fn without_an_adapter_auto_takes_the_cpu_and_gpu_gives_advice() {
    let (folder, no_driver) = (folder_with(&[]), [("WGPU_BACKEND", "noop")]);
    let auto = ludus_with(&folder, &format!("{SMALL} -o a.png"), &no_driver);
    assert!(auto.code == 0 && auto.stderr.contains("on the cpu"));
    let gpu = ludus_with(&folder, &format!("{SMALL} -o a.png --device gpu"), &no_driver);
    assert!(gpu.code == 1 && gpu.json["error"]["code"] == "NoAdapter" && gpu.stderr.contains("--device cpu"));
}

#[test]
fn a_bare_model_is_framed_and_lit_unless_told_otherwise() {
    let folder = folder_with(&[("ball.pbrt", "WorldBegin Shape \"sphere\"")]);
    let pixels = |flags: &str| {
        let run = ludus(&folder, &format!("render ball.pbrt --size 9x9 --spp 16 --device cpu -o a.pfm {flags}"));
        let image = ludus::Image::open(folder.path().join("a.pfm")).unwrap();
        (image.pixels()[0][0], image.pixels()[40][0], run.stderr)
    };
    let (corner, middle, said) = pixels("");
    assert!(corner == 1.0 && (0.4..0.6).contains(&middle) && said.contains("framed") && said.contains("environment"));
    assert_eq!(pixels("--environment none").0, 0.0);
    assert_eq!(pixels("--environment 2,0,0 --look-at -9,0,0,-10,0,0").1, 2.0);
}

#[test]
fn a_time_limit_ends_the_render_with_equal_counts() {
    let folder = folder_with(&[]);
    let run = ludus(&folder, "render builtin:cornell-box --size 200x200 --seconds 0.001 --device cpu -o a.luhdr");
    let image = ludus::Image::open(folder.path().join("a.luhdr")).unwrap();
    assert!(image.sample_counts().unwrap().iter().all(|&count| count > 0 && run.json["render"]["spp"] == count));
}

#[test]
fn failures_have_a_place_and_spare_the_old_output() {
    let folder = folder_with(&[
        ("bad.pbrt", "WorldBegin\n  Scale 0 1 1"),
        ("hair.pbrt", "WorldBegin\nMaterial \"hair\""),
        ("a.png", "old"),
    ]);
    let bad = ludus(&folder, "render bad.pbrt -o a.png");
    assert_eq!((bad.code, &bad.json["error"]["location"]), (1, &json!({"source": "bad.pbrt", "line": 2, "column": 3})));
    assert!(bad.stderr.starts_with("error: bad.pbrt:2:3: ") && bad.stderr.contains("\n  help: "));
    assert_eq!(ludus(&folder, "render hair.pbrt -o a.png --strict").json["error"]["code"], "Loss");
    assert_eq!(ludus(&folder, "info hair.pbrt").json["info"]["notes"].as_array().unwrap().len(), 1);
    assert_eq!(ludus(&folder, "render absent.pbrt -o a.png").code, 1);
    assert_eq!(ludus(&folder, &format!("{SMALL} -o a.png --camera side")).code, 1);
    assert_eq!(ludus(&folder, "render builtin:cornell-box -o a.png --size 0x4").code, 2);
    // The output is checked before the scene is even read.
    assert_eq!(ludus(&folder, "render bad.pbrt -o absent/a.png").json["error"]["location"]["source"], "absent/a.png");
    assert_eq!(std::fs::read(folder.path().join("a.png")).unwrap(), b"old");
    assert_eq!(folder.path().read_dir().unwrap().count(), 3);
}

#[test]
fn info_counts_triangles_for_each_instance() {
    let info = ludus(&folder_with(&[]), "info builtin:cornell-box").json["info"].take();
    assert_eq!(["triangles", "instances", "materials", "lights"].map(|key| info[key].as_u64().unwrap()), [36, 3, 4, 1]);
}
