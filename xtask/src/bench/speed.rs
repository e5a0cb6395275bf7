//! Times the release build on a set of scenes, and then how it starts, scales and takes edits.

use super::measure::{RUNS, Runs};
use super::program::Program;
use super::scenes::{self, DEPTH};
use crate::process::{self, Outcome, cargo};
use std::path::{Path, PathBuf};
use std::time::Duration;

pub fn run(arguments: &[String]) -> Outcome {
    let mut parts = arguments.splitn(2, |argument| argument == "--");
    let mut files: Vec<PathBuf> = parts.next().unwrap_or_default().iter().map(PathBuf::from).collect();
    let flags = parts.next().unwrap_or_default();
    let is_whole = files.is_empty();
    if is_whole {
        files.push("builtin:cornell-box".into());
        files.extend(scenes::USUAL.into_iter().filter_map(scenes::find));
    }
    let ludus = Program::new(None)?;
    let (side, samples) = scenes::workload(ludus.best_adapter()?["hardware"] == true);
    let defaults = [
        format!("--size={side}x{side}"),
        format!("--spp={samples}"),
        format!("--depth={DEPTH}"),
        "--filter=box".into(),
    ];
    let is_given = |default: &String| flags.iter().any(|flag| flag.split('=').next() == default.split('=').next());
    let all_flags = Vec::from_iter(defaults.iter().filter(|it| !is_given(it)).chain(flags).map(String::as_str));
    let render = |scene: &Path, flags: &[&str]| {
        Runs::measure(RUNS, Duration::MAX, &ludus.folder, |_| {
            let mut command = ludus.command("render -o");
            command.arg(ludus.folder.join("a.pfm")).arg(scene).args(flags);
            Ok(command)
        })
    };

    println!(
        "{:>10} {:>8} {:>10} {:>10} {:>15}  scene, device",
        "Mpaths/s", "load s", "prepare s", "compile s", "bytes/triangle"
    );
    for scene in files {
        let runs = render(&scene, &all_flags)?;
        let bytes = runs.gpu_bytes_per_triangle().unwrap_or_default();
        println!(
            "{:>10.2} {:>8.3} {:>10.3} {:>10.3} {:>15}  {}, {}",
            runs.million_paths_per_second()?,
            runs.seconds("load")?,
            runs.seconds("prepare")?,
            runs.seconds("compile")?,
            if bytes > 0.0 { format!("{bytes:.1}") } else { "no GPU".into() },
            scene.display(),
            runs.reports[0]["render"]["device"].as_str().unwrap_or_default(),
        );
    }
    if !is_whole || !(flags.is_empty() || flags == ["--device", "cpu"]) {
        return Ok(());
    }
    let largest = scenes::find("veach-ajar");
    if let Some(scene) = &largest {
        let usage = render(scene, &["--device=cpu", "--spp=1", &format!("--depth={DEPTH}"), "--filter=box"])?.usage;
        println!("the whole process for one sample of {}, on the CPU: {:.2} s", scene.display(), usage.wall_seconds);
    }
    let device = if flags.is_empty() { "auto" } else { "cpu" };
    process::run(cargo("run --release -p ludus --example trace_bench --").arg(device).args(largest))
}
