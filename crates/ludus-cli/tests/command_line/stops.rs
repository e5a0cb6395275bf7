//! Ctrl-C, kills and full disks lose no work.

use crate::{SMALL, folder_with, ludus};
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use tempfile::TempDir;

const RENDER: &str = "render builtin:cornell-box --size 96x96 --device cpu";
const KEPT: &str = "--checkpoint kept --checkpoint-seconds 0.001";

fn start(folder: &TempDir, arguments: &str) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ludus"));
    command.current_dir(folder).args(arguments.split(' ')).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

fn read(folder: &TempDir, name: &str) -> Vec<u8> {
    std::fs::read(folder.path().join(name)).unwrap()
}

fn is_partial(capture: &[u8]) -> bool {
    capture[44] & 32 != 0
}

fn assert_resumes_to_an_unbroken_run(folder: &TempDir, more: u32) -> u32 {
    let held = ludus::Checkpoint::open(folder.path().join("kept")).unwrap().samples();
    let resumed = ludus(folder, &format!("{RENDER} {KEPT} --spp {} -o resumed.luhdr", held + more));
    ludus(folder, &format!("{RENDER} --spp {} -o whole.luhdr", held + more));
    assert!(resumed.json["render"]["paths"].as_u64().unwrap() <= 96 * 96 * u64::from(more));
    assert!(read(folder, "resumed.luhdr") == read(folder, "whole.luhdr") && !is_partial(&read(folder, "whole.luhdr")));
    held
}

#[test]
fn ctrl_c_writes_a_partial_image_and_a_checkpoint() {
    for signal in ["-INT", "-TERM"] {
        let folder = folder_with(&[]);
        let mut child = start(&folder, &format!("{RENDER} {KEPT} --spp 1000000 -o a.luhdr"));
        while !folder.path().join("kept").exists() && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(5));
        }
        Command::new("sh").args(["-c", &format!("kill {signal} {}", child.id())]).status().unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(1));
        let image = ludus::Image::open(folder.path().join("a.luhdr")).unwrap();
        let (kept, other) = (read(&folder, "kept"), ludus(&folder, &format!("{RENDER} {KEPT} --seed 1 -o a.luhdr")));
        assert!(other.stderr.contains("error: kept: the checkpoint has another seed (0, not 1)"));
        assert!(read(&folder, "kept") == kept);
        let held = assert_resumes_to_an_unbroken_run(&folder, 2);
        assert!(is_partial(&read(&folder, "a.luhdr")) && image.sample_counts().unwrap().iter().all(|&it| it == held));
        assert_eq!(ludus(&folder, "merge a.luhdr -o a.pfm").json["merge"]["gaps"][0]["samples"][1], 1_000_000);
    }
}

#[test]
fn a_checkpoint_that_another_render_has_saved_is_left_alone() {
    let folder = folder_with(&[]);
    ludus(&folder, &format!("{RENDER} --checkpoint other --seed 1 --spp 1 -o a.png"));
    let (other, mut command) = (read(&folder, "other"), Command::new(env!("CARGO_BIN_EXE_ludus")));
    command.current_dir(&folder).args(format!("{RENDER} --checkpoint kept --seconds 1 -o a.png").split(' '));
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.next().unwrap().starts_with("rendering"));
    std::fs::rename(folder.path().join("other"), folder.path().join("kept")).unwrap();
    lines.for_each(drop);
    assert!(child.wait().unwrap().success() && read(&folder, "kept") == other);
}

#[test]
fn killed_at_twenty_moments_a_render_resumes_to_the_right_image() {
    let folder = folder_with(&[("a.png", "old")]);
    ludus(&folder, &format!("{RENDER} {KEPT} --spp 1 -o first.png"));
    for moment in 0..20u64 {
        let mut child = start(&folder, &format!("{RENDER} {KEPT} --spp 1000000 -o a.png"));
        std::thread::sleep(Duration::from_millis(moment * 97 % 250));
        child.kill().and_then(|()| child.wait()).unwrap();
        assert!(ludus::Checkpoint::open(folder.path().join("kept")).is_ok() && read(&folder, "a.png") == b"old");
    }
    assert_resumes_to_an_unbroken_run(&folder, 2);
    let mut names = folder.path().read_dir().unwrap().map(|it| it.unwrap().file_name());
    assert!(!names.any(|name| name.as_encoded_bytes().starts_with(b".")));
}

#[test]
fn a_checkpoint_is_saved_again_only_if_it_has_gained_samples() {
    let folder = folder_with(&[]);
    let saved_at = |samples: u32| {
        ludus(
            &folder,
            &format!("render builtin:cornell-box --size 8x8 --device cpu --spp {samples} --checkpoint a.ck -o a.pfm"),
        );
        folder.path().join("a.ck").metadata().unwrap().modified().unwrap()
    };
    let [first, again, more] = [2, 2, 3].map(saved_at);
    assert!(first == again && again < more);
}

#[test]
fn a_time_limit_marks_its_image_and_a_strangers_file_is_no_checkpoint() {
    let folder = folder_with(&[("notes.txt", "mine")]);
    let run = ludus(&folder, &format!("{RENDER} --spp 1000000 --seconds 0.001 -o a.luhdr"));
    assert!(run.code == 0 && run.json["render"]["partial"] == true && is_partial(&read(&folder, "a.luhdr")));
    for flags in ["--checkpoint notes.txt", "--checkpoint ./a.png", "--checkpoint absent/kept"] {
        assert_eq!(ludus(&folder, &format!("{SMALL} {flags} -o a.png")).code, 1);
    }
    assert_eq!(ludus(&folder, &format!("{SMALL} --checkpoint kept --renderer forward -o a.png")).code, 2);
    assert_eq!(read(&folder, "notes.txt"), b"mine");
}

/// A limit on the size of files stands in for the disk.
#[test]
fn a_write_that_fails_part_way_leaves_the_old_file() {
    let folder = folder_with(&[]);
    ludus(&folder, "import builtin:cornell-box -o a.world.json");
    ludus(&folder, "render-graph new graph");
    let commands = [
        ("a.exr", format!("{SMALL} --device cpu -o a.exr --seed SEED")),
        ("kept", format!("{RENDER} --checkpoint kept -o b.pfm --spp SEED")),
        ("a.lubake", "bake a.world.json --spp 1 --spacing 0.5 -o a.lubake --seed SEED".into()),
        ("a.world.json", "import builtin:room-SEED -o a.world.json".into()),
        ("a.lurgrt", "render-graph cook-runtime graph a.lurgrt".into()),
        ("man/ludus.1", "manual man".into()),
    ];
    for (file, command) in commands {
        assert_eq!(ludus(&folder, &command.replace("SEED", "1")).code, 0, "{command}");
        let old = read(&folder, file);
        let script = format!("ulimit -f 1; exec \"$0\" {}", command.replace("SEED", "2"));
        let mut shell = Command::new("sh");
        let output = shell.current_dir(&folder).args(["-c", &script, env!("CARGO_BIN_EXE_ludus")]).output().unwrap();
        assert!(output.status.code() == Some(1) && read(&folder, file) == old, "{command}: {output:?}");
    }
}

#[test]
fn a_range_takes_no_more_from_a_checkpoint_and_a_timed_part_leaves_no_gap() {
    let folder = folder_with(&[]);
    ludus(&folder, &format!("{RENDER} {KEPT} --spp 3 -o a.png"));
    assert!(ludus(&folder, &format!("{RENDER} {KEPT} --samples 0..2 -o a.png")).stderr.contains("0..3, which go past"));
    assert_eq!(ludus(&folder, &format!("{RENDER} --seconds 0.001 -o a.luhdr")).json["render"]["partial"], false);
    assert_eq!(ludus(&folder, "merge a.luhdr -o a.png").json["merge"]["gaps"], serde_json::json!([]));
}
