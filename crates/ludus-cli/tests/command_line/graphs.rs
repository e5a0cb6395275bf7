use crate::{folder_with, ludus};
use serde_json::Value;
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use tempfile::TempDir;

const COLOR: &str = "g/main_shaders/color.wgsl";

fn graph(folder: &TempDir, arguments: &str) -> Value {
    let run = ludus(folder, &format!("render-graph {arguments}"));
    assert_eq!(run.code, 0, "{arguments}: {}", run.stderr);
    run.json
}

fn pixels(folder: &TempDir, flags: &str) -> Vec<u8> {
    let run = ludus(folder, &format!("render --size 24x16 --spp 2 -o a.pfm {flags}"));
    assert_eq!(run.code, 0, "{}", run.stderr);
    fs::read(folder.path().join("a.pfm")).unwrap()
}

/// In one step, so that a watcher that is starting never reads an empty file.
fn edit(folder: &TempDir, file: &str, from: &str, to: &str) {
    let (path, draft) = (folder.path().join(file), folder.path().join("draft"));
    fs::write(&draft, fs::read_to_string(&path).unwrap().replacen(from, to, 1)).unwrap();
    fs::rename(draft, path).unwrap();
}

fn starter() -> TempDir {
    let folder = folder_with(&[]);
    graph(&folder, "new g --output offscreen");
    graph(&folder, "new-build g/main.lurender.json --renderer-static --profiles metal wgsl");
    folder
}

#[test]
fn graphs_are_made_checked_and_printed() {
    let folder = folder_with(&[]);
    for (flags, kind) in [
        ("", "Present"),
        ("--output offscreen", "Export"),
        ("--output depth", "Export"),
        ("--template visibility-buffer --output presentation --renderer-static", "Present"),
    ] {
        let name = format!("out/g{}", flags.len());
        assert!(graph(&folder, &format!("new {name} {flags}"))["created"]["files"].is_array());
        let plan = graph(&folder, &format!("validate {name}/main.lurender.json"));
        assert_eq!(
            (&plan["plan"]["roots"][0]["kind"], &plan),
            (&kind.into(), &graph(&folder, &format!("dump {name}")))
        );
        pixels(&folder, &format!("--graph {name}"));
    }
    assert_eq!(
        graph(&folder, "validate out/g0/rasterize.lurender.json --library")["library"]["status"],
        "InterfacesOnly"
    );
    let templates = graph(&folder, "templates")["templates"].take();
    assert_eq!(
        templates.as_array().unwrap().iter().find(|it| it["name"] == "raster").unwrap()["configurations"][1],
        "ZPrepass"
    );
    assert_eq!(
        graph(&folder, "migrate-pipelines out/g0/rasterize.lurender.json --manifest out/g0/main.lushader.json")["document"]
            ["id"],
        "RasterizeGraph"
    );
    edit(&folder, "out/g0/main.lurender.json", "raster.color\", \"to\": \"tone", "raster.colour\", \"to\": \"tone");
    let run = ludus(&folder, "render-graph validate out/g0");
    let (error, first) = (&run.json["error"], &run.json["error"]["diagnostics"][0]);
    assert_eq!(
        (run.code, &error["code"], &error["location"]["port"], &first["expected"]),
        (1, &"RenderGraphPort".into(), &"colour".into(), &"color, depth".into())
    );
    for misuse in [
        "render -o a.png",
        "render builtin:cornell-box -o a.png --set A=1",
        "render -o a.png --template raster --renderer forward",
    ] {
        assert_eq!(ludus(&folder, misuse).code, 2, "{misuse}");
    }
}

#[test]
fn source_build_package_and_emitted_rust_give_the_same_pixels() {
    let folder = starter();
    let built = ludus(
        &folder,
        "render-graph build g/main.lushader.json out --helper sdk --compiler slangc --runtime-package run/first.lurgrt --configuration Default",
    );
    assert!(built.code == 0 && built.stderr.contains("note: ignored --helper, --compiler"));
    assert_eq!(
        graph(&folder, &format!("verify-package {}", built.json["build"]["package"].as_str().unwrap()))["package"]["status"],
        "Verified"
    );
    graph(&folder, "cook-runtime out second.lurgrt --configuration Default");
    graph(&folder, "emit-runtime out graph.rs --name RasterGraph");
    let main = r#"include!("graph.rs");
        fn main() {
            let mut uniforms = raster_graph::Uniforms::default();
            uniforms.material.tint[1] = 0.5;
            assert_eq!((uniforms.values(), raster_graph::UNIFORM_VALUE_MATERIAL_GAIN), ([1.0, 0.5, 1.0, 1.0], 3));
            std::fs::write("third.lurgrt", raster_graph::PACKAGE).unwrap();
        }"#;
    fs::write(folder.path().join("host.rs"), main).unwrap();
    assert!(Command::new("rustc").args(["host.rs", "-Dwarnings"]).current_dir(&folder).status().unwrap().success());
    assert!(Command::new(folder.path().join("host")).current_dir(&folder).status().unwrap().success());
    let expected = pixels(&folder, "--graph g/main.lurender.json");
    for other in ["out", "run/first.lurgrt", "second.lurgrt", "third.lurgrt", "g --serial-control"] {
        assert_eq!(pixels(&folder, &format!("--graph {other}")), expected, "{other}");
    }
    assert_ne!(pixels(&folder, "--graph third.lurgrt --set Material.gain=2"), expected);
    assert_eq!(graph(&folder, "schema-diff out third.lurgrt")["schema_diff"]["cpu_interface"], "Compatible");
    fs::write(folder.path().join("values.json"), "{}").unwrap();
    let rejected = ludus(&folder, "render-graph migrate out out --values values.json --defaults values.json");
    assert_eq!((rejected.code, &rejected.json["migration"]["status"]), (1, &"Rejected".into()));
}

#[test]
fn watch_publishes_an_edit_and_keeps_the_package_through_a_broken_one() {
    let folder = starter();
    let arguments = "--json render-graph watch g/main.lushader.json out --runtime-package live.lurgrt".split(' ');
    let mut watch = Command::new(env!("CARGO_BIN_EXE_ludus"))
        .args(arguments)
        .current_dir(&folder)
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(watch.stdout.take().unwrap()).lines();
    let mut after = |from: &str, to: &str| {
        edit(&folder, COLOR, from, to);
        (
            serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap(),
            pixels(&folder, "--graph live.lurgrt"),
        )
    };
    let rounds =
        [after("\0", ""), after("* facing", "* 2.0"), after("* 2.0", "* missing"), after("* missing", "* facing")];
    let busy = ludus(&folder, "render-graph build g out");
    watch.kill().and_then(|()| watch.wait()).unwrap();
    let [(_, first), (_, changed), (failure, kept), (last, back)] = rounds;
    assert!(first != changed && kept == changed && back == first && last["build"]["cache_misses"] == 0, "{last}");
    assert_eq!(
        (&failure["error"]["location"]["line"], &busy.json["error"]["code"]),
        (&7.into(), &"RenderGraphBusy".into())
    );
}

#[test]
fn a_killed_build_leaves_the_last_generation_whole() {
    let folder = starter();
    let start = std::time::Instant::now();
    graph(&folder, "build g out");
    let whole = start.elapsed();
    for tenth in 0..12 {
        edit(&folder, COLOR, "//", "///");
        let mut build = Command::new(env!("CARGO_BIN_EXE_ludus"))
            .args(["render-graph", "build", "g", "out"])
            .current_dir(&folder)
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(whole * tenth / 10);
        build.kill().and_then(|()| build.wait()).unwrap();
        graph(&folder, "verify-package out");
    }
    graph(&folder, "build g out");
}

#[test]
fn ray_graphs_are_checked_and_inspected() {
    let sampler = "fn sample(u: f32) -> f32 { return u; }\nfn pdf(x: f32) -> f32 { return 1.0; }\nfn ramp(x: f32) -> f32 { return 2.0 * x; }";
    let folder = folder_with(&[("even.wgsl", sampler)]);
    assert_eq!(
        ["", "--pdf ramp"].map(|flags| ludus(&folder, &format!("check-sampler even.wgsl {flags}")).code),
        [0, 1]
    );
    graph(
        &folder,
        "new mine --template compute-ray-tracing --output offscreen --renderer-static --profiles metal wgsl",
    );
    let check = ludus(&folder, "check builtin:cornell-box --graph mine --size 32x32 --spp 8 -o check.png");
    assert!(
        check.code == 0
            && check.json["check"]["scenes"][0]["verdict"] == "Agrees"
            && folder.path().join("check.png").exists()
    );
    assert_eq!(ludus(&folder, "check").code, 2);

    let paths = graph(&folder, "ray-path-capture mine --size 8x8 --pixel 4,1 --spp 2")["ray_path_capture"].take();
    assert_eq!(
        (paths["invocations"].as_array().unwrap().len(), &paths["invocations"][0]["events"][0]["outcome"]),
        (4, &"hit".into())
    );
    assert_eq!(
        ludus(&folder, "render --graph mine --size 8x8 --debug-pixel 4,1 --spp 2 --filter gaussian").json["render"]["debug_pixel"],
        paths
    );

    assert!(graph(&folder, "capture-profile mine build mine.lurgcp --project .")["capture_profile"].is_null());
    let manifest = folder.path().join("mine/main.lushader.json");
    let text = std::fs::read_to_string(&manifest).unwrap();
    std::fs::write(
        manifest,
        text.replace("\"visibility_queries\": 1", "\"visibility_queries\": 0, \"capture_visibility_queries\": 1"),
    )
    .unwrap();
    assert_eq!(graph(&folder, "capture-profile mine build mine.lurgcp")["capture_profile"]["visibility_queries"], 1);
    assert_eq!(ludus(&folder, "render --graph mine.lurgcp --size 8x8 --spp 2 -o direct.exr").code, 0);
}

#[test]
fn update_template_previews_and_then_restores_a_missing_shader() {
    let folder = folder_with(&[]);
    ludus(&folder, "render-graph new lit --template restir-di");
    let helper = folder.path().join("lit/main_shaders/merge.wgsl");
    std::fs::remove_file(&helper).unwrap();
    for (flag, is_applied) in [("", false), ("--apply", true)] {
        let update = ludus(&folder, &format!("render-graph update-template lit {flag}")).json["update"].take();
        assert_eq!((&update["files"][0]["action"], &update["applied"]), (&"add".into(), &is_applied.into()));
        assert_eq!(helper.exists(), is_applied);
    }
}

#[test]
fn a_graphs_parts_merge_whatever_its_line_endings_but_not_its_settings() {
    let folder = folder_with(&[]);
    graph(&folder, "new mine --template restir-di");
    let part =
        |flags: &str| ludus(&folder, &format!("render builtin:cornell-box --graph mine --size 8x8 --spp 1 {flags}"));
    part("--seed 0 -o a.luhdr");
    let shader = folder.path().join("mine/main_shaders/receiver.wgsl");
    let text = std::fs::read_to_string(&shader).unwrap().replace('\n', "\r\n");
    std::fs::write(&shader, &text).unwrap();
    part("--seed 1 -o b.luhdr");
    for (name, stops) in [("plain", 0), ("bright", 2)] {
        assert_eq!(ludus(&folder, &format!("merge a.luhdr b.luhdr --exposure {stops} -o {name}.png")).code, 0);
    }
    assert!(ludus(&folder, "compare bright.png plain.png").json["compare"]["mean_ratio"].as_f64().unwrap() > 1.5);
    assert!(ludus(&folder, "merge a.luhdr --exposure 2 -o a.exr").stderr.contains("--exposure is not used"));
    part("--seed 2 --set RESTIR_INITIAL_CANDIDATES=2 -o c.luhdr");
    assert!(ludus(&folder, "merge a.luhdr c.luhdr -o a.png").stderr.contains("setting of its graph"));
}
