//! Where the image of a render that stops early goes, and which signals stop it.

use crate::{folder_with, ludus};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use tempfile::TempDir;

const RENDER: &str = "render builtin:cornell-box --size 96x96 --device cpu";

fn read(folder: &TempDir, name: &str) -> Vec<u8> {
    std::fs::read(folder.path().join(name)).unwrap()
}

fn is_partial(folder: &TempDir, name: &str) -> bool {
    ludus::Image::open(folder.path().join(name)).unwrap().is_partial()
}

fn held(folder: &TempDir) -> u32 {
    ludus::Checkpoint::open(folder.path().join("kept")).map_or(0, |it| it.samples())
}

fn wait_past(folder: &TempDir, child: &mut Child, samples: u32) {
    while held(folder) <= samples {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Starts a long render, and returns once it has added to its checkpoint. If it misses a signal, it ends in time to fail.
fn start(folder: &TempDir, prefix: &str, flags: &str) -> Child {
    let long = "--spp 1000000 --seconds 120 --checkpoint kept --checkpoint-seconds 0.001";
    let script = format!("exec {prefix} \"$0\" --json {RENDER} {long} {flags}");
    let (mut shell, before) = (Command::new("sh"), held(folder));
    shell.current_dir(folder).args(["-c", &script, env!("CARGO_BIN_EXE_ludus")]);
    // The tests themselves may run under `nohup`, which the render would inherit.
    // SAFETY: `signal` may be called between a fork and an exec.
    #[allow(unsafe_code)]
    unsafe {
        shell.pre_exec(|| {
            libc::signal(libc::SIGHUP, libc::SIG_DFL);
            Ok(())
        })
    };
    let mut child = shell.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_past(folder, &mut child, before);
    child
}

fn send(child: &Child, signals: &str) {
    let script = format!("for signal in {signals}; do kill -$signal {}; done", child.id());
    assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
}

fn interrupted(folder: &TempDir, signals: &str, flags: &str) -> Value {
    let child = start(folder, "", flags);
    send(&child, signals);
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    serde_json::from_slice::<Value>(&output.stdout).unwrap()["render"].take()
}

#[test]
fn an_interrupted_render_goes_beside_a_whole_image_with_all_of_its_aovs() {
    let (folder, flags) = (folder_with(&[]), "--aov depth,albedo -o a.png");
    ludus(&folder, &format!("{RENDER} --spp 1 {flags}"));
    let whole = || ["a.png", "a.albedo.png", "a.depth.png"].map(|name| read(&folder, name));
    let (before, beside) = (whole(), ["a.partial.png", "a.partial.albedo.png", "a.partial.depth.png"]);
    // The second goes on from the first, so it may replace that.
    for signals in ["INT INT", "TERM HUP TERM"] {
        let result = interrupted(&folder, signals, flags);
        assert_eq!((&result["files"], &result["partial"]), (&json!(beside), &json!(true)));
        assert!(result["notes"].to_string().contains("the older a.png is kept, and this render goes to a.partial.png"));
        let comment = format!("Comment\0partial render: {} of 1000000 samples a pixel", result["spp"]);
        assert!(String::from_utf8_lossy(&read(&folder, beside[0])).contains(&comment));
        assert!(whole() == before && beside.iter().all(|name| is_partial(&folder, name)));
    }
    assert!(!is_partial(&folder, "a.png"));
}

#[test]
fn a_partial_image_replaces_only_one_that_is_partial_too() {
    for extension in ["exr", "png", "luhdr", "pfm"] {
        let (folder, name) = (folder_with(&[]), format!("a.{extension}"));
        let render = |flags: &str| {
            let mut run = ludus(&folder, &format!("{RENDER} {flags} -o {name}"));
            assert_eq!(run.code, 0);
            run.json["render"]["files"][0].take().as_str().unwrap().replace(extension, "x")
        };
        let (timed, is_marked) = ("--spp 1000000 --seconds 0.001", extension != "pfm");
        assert_eq!((render(timed), is_partial(&folder, &name)), ("a.x".into(), is_marked));
        assert_eq!(render(timed), if is_marked { "a.x" } else { "a.partial.x" });
        assert_eq!((render("--seconds 0.001"), is_partial(&folder, &name)), ("a.x".into(), false));
        let whole = read(&folder, &name);
        assert_eq!(render(timed), if is_marked { "a.partial.x" } else { "a.partial-2.x" });
        assert!(read(&folder, &name) == whole);
    }
}

#[test]
fn an_interruption_spares_a_partial_image_that_has_more_samples() {
    let folder = folder_with(&[]);
    ludus(&folder, "render builtin:cornell-box --size 1x1 --device cpu --spp 100000000 --seconds 0.001 -o a.exr");
    let older = read(&folder, "a.exr");
    assert_eq!(interrupted(&folder, "INT", "-o a.exr")["files"], json!(["a.partial.exr"]));
    assert!(is_partial(&folder, "a.exr") && read(&folder, "a.exr") == older);
}

#[test]
fn a_closed_terminal_saves_the_work_though_both_streams_are_dead_pipes() {
    let folder = folder_with(&[]);
    let mut child = start(&folder, "", "-o a.luhdr");
    drop((child.stdout.take(), child.stderr.take()));
    send(&child, "HUP HUP");
    assert_eq!(child.wait().unwrap().code(), Some(1));
    let image = ludus::Image::open(folder.path().join("a.luhdr")).unwrap();
    assert!(image.is_partial() && image.sample_counts().unwrap()[0] == held(&folder));
}

#[test]
fn under_nohup_a_render_goes_on() {
    let folder = folder_with(&[]);
    let mut child = start(&folder, "nohup", "-o a.png");
    send(&child, "HUP");
    (0..3).for_each(|_| wait_past(&folder, &mut child, held(&folder)));
    child.kill().and_then(|()| child.wait()).unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(!lines.any(|line| line.contains("stopping")));
}

#[test]
fn a_graph_that_fails_late_leaves_its_samples_beside_the_older_image() {
    let folder = folder_with(&[("a.exr", "older")]);
    ludus(&folder, "render-graph new g --template simple-compute-ray-tracing");
    let (shader, head) = (
        folder.path().join("g/main_shaders/trace.wgsl"),
        "fn trace_pixel(launch: RayLaunch, queries: Queries) -> vec3f {",
    );
    let failing = format!("{head}\nif launch.sample_index == 40u {{ return vec3(-1.0); }}");
    std::fs::write(&shader, std::fs::read_to_string(&shader).unwrap().replace(head, &failing)).unwrap();
    let run = ludus(&folder, "render builtin:cornell-box --graph g --size 4x4 --spp 100000 -o a.exr");
    assert_eq!((run.code, &run.json["error"]["code"]), (1, &json!("RenderGraphFailedPixels")));
    assert_eq!(run.json["error"]["files"], json!(["a.partial.exr"]));
    assert!(is_partial(&folder, "a.partial.exr") && read(&folder, "a.exr") == b"older");
}
