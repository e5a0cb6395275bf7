mod adaptive;
mod denoising;
mod first_picture;
mod graphs;
#[cfg(unix)]
mod guards;
#[cfg(unix)]
mod interruptions;
mod jobs;
mod manual;
#[cfg(target_os = "linux")]
mod memory;
mod merges;
#[cfg(unix)]
mod stops;
mod studies;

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
    let parts = ["load", "device", "prepare", "compile", "resume", "render", "write", "other"];
    let sum: f64 = parts.iter().map(|part| cpu["seconds"][part].as_f64().unwrap()).sum();
    assert!((sum - cpu["seconds"]["total"].as_f64().unwrap()).abs() < 1e-6);
    let gpu = ludus(&folder, &format!("{SMALL} --device gpu -o gpu.luhdr")).json["render"].take();
    let adapter = ludus(&folder, "adapters").json["adapters"][0]["name"].take();
    assert!(gpu["device"].as_str().unwrap().contains(adapter.as_str().unwrap()));
    let result = ludus(&folder, "compare gpu.luhdr cpu.exr -o difference.png").json["compare"].take();
    assert!((result["mean_ratio"].as_f64().unwrap() - 1.0).abs() < 1e-3 && result["mape"].as_f64().unwrap() < 1e-3);
    assert!(folder.path().join("difference.png").exists());
}

#[test]
fn hundreds_of_losses_do_not_bury_a_renders_last_line() {
    let faces = String::from_iter((0..100).map(|it| format!("usemtl m{it}\nf 1/1 2/1 3/1\n")));
    let materials = String::from_iter((0..100).map(|it| format!("newmtl m{it}\nmap_Kd t{it}.png\n")));
    let model = format!("mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n{faces}");
    let folder = folder_with(&[("a.obj", &model), ("a.mtl", &materials)]);
    let run = ludus(&folder, "render a.obj --size 8x8 --spp 1 --device cpu -o a.png");
    assert!(run.stderr.lines().count() < 30 && run.stderr.contains("of which 80 are losses"), "{}", run.stderr);
    assert!(run.stderr.contains("studio"), "{}", run.stderr);
    assert!(run.json["render"]["notes"].as_array().unwrap().len() >= 100);
    assert_eq!(ludus(&folder, "info a.obj").stderr.matches("loss: ").count(), 100);
}

#[test]
fn a_material_is_checked_and_only_gltf_takes_a_time() {
    let folder = folder_with(&[]);
    let run = ludus(&folder, "check-material builtin:cornell-box --material red --device cpu -o lobes.png");
    let albedo = run.json["check_material"]["albedo"].as_f64().unwrap();
    assert!(run.code == 0 && (albedo - 0.63).abs() < 1e-4 && folder.path().join("lobes.png").exists());
    assert_eq!(ludus(&folder, "info builtin:cornell-box --time 1").json["error"]["code"], "InvalidSettings");
}

#[test]
fn merged_ranges_are_the_whole_render_and_what_does_not_fit_is_refused() {
    let folder = folder_with(&[]);
    let parts = ["0..3", "3..7", "7..16", "0..16", "3..7 --seed 1", "3..7 --depth 2"];
    for (name, part) in ('a'..).zip(parts) {
        ludus(
            &folder,
            &format!("render builtin:cornell-box --size 24x16 --device cpu --samples {part} -o {name}.luhdr"),
        );
    }
    let merge = |names: &str, output: &str| {
        let files = String::from_iter(names.chars().map(|name| format!("{name}.luhdr ")));
        ludus(&folder, &format!("merge {files} -o {output}.luhdr")).json
    };
    assert_eq!(merge("ca", "x")["merge"]["gaps"], json!([{"seed": 0, "samples": [3, 7]}]));
    assert_eq!(merge("xb", "y")["merge"], json!({"file": "y.luhdr", "spp": 16, "gaps": []}));
    assert!(ludus(&folder, "compare y.luhdr d.luhdr").json["compare"]["mape"].as_f64().unwrap() < 1e-6);
    assert_eq!(merge("de", "z")["merge"]["spp"], 20);
    for (names, culprit, words) in
        [("yb", "b", "3..7 of seed 0"), ("af", "f", "another depth (2, not 8)"), ("za", "z", "several seeds")]
    {
        let error = merge(names, "w")["error"].take();
        assert!(
            error["message"].as_str().unwrap().contains(words)
                && error["location"]["source"] == format!("{culprit}.luhdr"),
            "{error}"
        );
    }
    assert!(!folder.path().join("w.luhdr").exists());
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
fn an_opengl_that_only_claims_compute_shaders_is_no_adapter() {
    let old = [("WGPU_BACKEND", "gl"), ("MESA_GL_VERSION_OVERRIDE", "3.3"), ("MESA_GLSL_VERSION_OVERRIDE", "330")];
    let run = ludus_with(&folder_with(&[]), &format!("{SMALL} -o a.png --device gpu"), &old);
    assert_eq!(run.json["error"]["code"], "NoAdapter", "{}", run.stderr);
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
    assert!(corner > 0.0 && middle > corner && said.contains("framed") && said.contains("studio"), "{corner} {middle}");
    let (corner, middle, _) = pixels("--environment 1,1,1");
    assert!(corner == 1.0 && (0.4..0.6).contains(&middle));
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
        ("bad.pbrt", "WorldBegin\n  Scales 1 1 1"),
        ("hair.pbrt", "WorldBegin\nMaterial \"hair\""),
        ("a.png", "old"),
    ]);
    let bad = ludus(&folder, "render bad.pbrt -o a.png");
    assert_eq!((bad.code, &bad.json["error"]["location"]), (1, &json!({"source": "bad.pbrt", "line": 2, "column": 3})));
    // A driver that opens meanwhile may print lines of its own.
    assert!(
        bad.stderr.lines().any(|line| line.starts_with("error: bad.pbrt:2:3: ")) && bad.stderr.contains("\n  help: ")
    );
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

#[test]
fn aovs_go_to_one_image_to_layers_or_to_more_files() {
    let folder = folder_with(&[]);
    let run = |flags: &str| ludus(&folder, &format!("{SMALL} --device cpu {flags}")).json["render"].take();
    let pixel = |name: &str| ludus::Image::open(folder.path().join(name)).unwrap().pixels()[24 * 8 + 12];
    assert_eq!(run("--aov depth -o depth.pfm")["paths"], 0);
    assert_eq!(
        run("--aov direct,indirect --aov depth -o a.pfm")["files"],
        json!(["a.pfm", "a.direct.pfm", "a.indirect.pfm", "a.depth.pfm"])
    );
    assert!((pixel("a.direct.pfm")[0] + pixel("a.indirect.pfm")[0] - pixel("a.pfm")[0]).abs() < 1e-6);
    assert!(pixel("depth.pfm") == pixel("a.depth.pfm") && pixel("depth.pfm")[0] > 3.0);
    assert_eq!((run("--aov all -o all.exr")["files"].take(), pixel("all.exr")), (json!(["all.exr"]), pixel("a.pfm")));
    let layers = String::from_utf8_lossy(&std::fs::read(folder.path().join("all.exr")).unwrap()).into_owned();
    assert!(
        ["emission.R", "albedo.G", "normal.B", "geometric-normal.R", "position.R", "uv.G", "ids.B"]
            .iter()
            .all(|name| layers.contains(name))
    );
}

#[test]
fn a_pixel_is_debugged_without_an_image() {
    let folder = folder_with(&[]);
    let log = ludus(&folder, &format!("{SMALL} --device cpu --debug-pixel 12,8 --samples 2..4")).json["render"]["debug_pixel"].take();
    let kinds =
        Vec::from_iter(log["paths"][1]["steps"].as_array().unwrap().iter().map(|step| step["kind"].as_str().unwrap()));
    assert!(
        log["paths"][1]["sample"] == 3 && kinds.starts_with(&["camera", "hit", "shade", "light", "scatter"]),
        "{log}"
    );
    assert_eq!(ludus(&folder, &format!("{SMALL} --device cpu --debug-pixel 24,8")).code, 1);
}

#[test]
fn a_strict_import_writes_no_world_that_has_a_loss() {
    let folder = folder_with(&[("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl gone\nf 1 2 3")]);
    assert_eq!(ludus(&folder, "import a.obj -o a.world.json --strict").json["error"]["code"], "Loss");
    assert_eq!(
        [(); 2].map(|()| ludus(&folder, "import a.obj -o a.world.json").json["import"]["updated"].take()),
        [false, true]
    );
    assert_eq!(ludus(&folder, "info a.world.json").json["info"]["triangles"], 1);
}

#[cfg(unix)]
#[test]
fn an_output_that_is_a_link_is_written_through() {
    let folder = folder_with(&[("target.pfm", "old")]);
    std::os::unix::fs::symlink("target.pfm", folder.path().join("link.pfm")).unwrap();
    assert_eq!(ludus(&folder, &format!("{SMALL} --device cpu -o link.pfm")).code, 0);
    assert!(
        folder.path().join("link.pfm").is_symlink() && ludus::Image::open(folder.path().join("target.pfm")).is_ok()
    );
}

#[test]
fn raster_finds_a_worlds_bake_and_counts_a_stale_one() {
    let folder = folder_with(&[]);
    assert_eq!(ludus(&folder, "import builtin:cornell-box -o room.world.json").code, 0);
    let render = |flags: &str| {
        let run = ludus(&folder, &format!("render room.world.json --size 24x16 --spp 2 --renderer {flags}"));
        assert_eq!(run.code, 0, "{}", run.stderr);
        [0, 1].map(|k| run.json["render"]["raster"][["baked_instances", "bake_fallbacks"][k]].as_u64().unwrap())
    };
    assert_eq!(render("deferred -o direct.pfm"), [0, 0]);
    assert_eq!(ludus(&folder, "bake room.world.json --spp 8 --spacing 0.3").json["bake"]["file"], "room.world.lubake");
    let device = if ludus::adapters().iter().all(|it| it.is_hardware) { "gpu" } else { "cpu" };
    assert_eq!(
        (render("deferred -o baked.pfm"), render(&format!("forward --bake none --device {device} -o plain.pfm"))),
        ([3, 0], [0, 0])
    );
    assert_eq!(render("clustered --environment 1,1,1 -o stale.png"), [0, 3]);
    let ratio = |image: &str| {
        ludus(&folder, &format!("compare {image} direct.pfm")).json["compare"]["mean_ratio"].as_f64().unwrap()
    };
    assert!(ratio("baked.pfm") > 1.1 && (ratio("plain.pfm") - 1.0).abs() < 0.01);
    for misuse in ["--msaa", "--renderer deferred --msaa", "--renderer forward --aov direct"] {
        assert_eq!(ludus(&folder, &format!("{SMALL} {misuse} -o out.png")).code, 2);
    }
    assert_eq!(ludus(&folder, "bake builtin:cornell-box").json["error"]["code"], "InvalidSettings");
}

#[test]
fn a_wavelength_is_recorded_in_a_capture_and_a_bad_one_leaves_the_last_file() {
    let folder = folder_with(&[]);
    let render = |flags: &str| ludus(&folder, &format!("render builtin:double-slit --size 24x16 --device cpu {flags}"));
    assert_eq!(render("--spp 2 --wavelength 550 -o a.luhdr").code, 0);
    let bytes = std::fs::read(folder.path().join("a.luhdr")).unwrap();
    let word = |at: usize| u32::from_le_bytes(bytes.as_chunks().0[at / 4]);
    assert!((f32::from_bits(word(92)) / 550e-9 - 1.0).abs() < 1e-6 && word(44) & 256 != 0);
    for (flags, cause) in [
        ("0", "0 nm"),
        ("-5", "-5 nm"),
        ("nan", "NaN nm"),
        ("1e8", "32 wavelengths"),
        ("550 --renderer forward", "path tracer"),
    ] {
        let run = render(&format!("--wavelength {flags} -o a.luhdr"));
        assert!(run.code != 0 && run.json["error"]["message"].as_str().unwrap().contains(cause), "{}", run.json);
        assert_eq!(std::fs::read(folder.path().join("a.luhdr")).unwrap(), bytes);
    }
}

#[test]
fn the_doctor_renders_on_each_adapter_and_advises_where_there_is_none() {
    let folder = folder_with(&[]);
    let status = |run: &Run, subject: &str| {
        let mut checks = run.json["doctor"]["checks"].as_array().unwrap().iter();
        checks.find(|it| it["subject"] == subject).map(|it| (it["status"].clone(), it["help"].is_string()))
    };
    let usual = ludus(&folder, "doctor");
    for subject in ["CPU", "Denoiser", "#0 path tracer", "#0 raster", "#0 ray graphs"] {
        assert_eq!((usual.code, status(&usual, subject)), (0, Some((json!("ok"), false))), "{}", usual.json);
    }
    let bare = ludus_with(&folder, "doctor", &[("WGPU_BACKEND", "noop"), ("LUDUS_OIDN", "absent")]);
    for subject in ["Hardware GPU", "Open Image Denoise"] {
        assert_eq!((bare.code, status(&bare, subject)), (0, Some((json!("warning"), true))));
    }
}

#[test]
fn a_file_that_lies_beside_the_scene_under_another_path_is_read_with_a_note() {
    let folder = folder_with(&[("part.pbrt", "")]);
    let run = |name: &str| {
        std::fs::write(folder.path().join("a.pbrt"), format!("WorldBegin Include {name:?}")).unwrap();
        ludus(&folder, "info a.pbrt").stderr
    };
    assert!(run(r"C:\Users\me\part.pbrt").contains("\"part.pbrt\" is read, though it is named by another path"));
    assert!(run("parts/other.pbrt").contains("cannot read"));
    let ignores_case = folder.path().join("Part.PBRT").exists();
    assert!(ignores_case || run("Part.PBRT").contains("named in another letter case"));
}

#[test]
fn completions_and_manual_pages_know_the_flags() {
    let folder = folder_with(&[]);
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let run = ludus(&folder, &format!("completions {shell}"));
        let script = run.json["completions"]["script"].as_str().unwrap();
        assert!(script.contains("checkpoint-seconds") && (shell == "powershell" || script.contains("restir-di")));
    }
    assert_eq!(ludus(&folder, "manual man/man1").code, 0);
    assert!(std::fs::read_to_string(folder.path().join("man/man1/ludus-render.1")).unwrap().contains("checkpoint"));
}
