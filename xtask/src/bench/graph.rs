//! Times whole runs of `ludus render-graph build` on a package of three programs.

use super::program::Program;
use crate::process::{Outcome, json};
use std::fs;
use std::time::Instant;

const RUNS: usize = 21;

/// Comes before a run, and is given its number.
type Preparation<'a> = &'a dyn Fn(usize) -> std::io::Result<()>;

pub fn run() -> Outcome {
    let program = Program::new(None)?;
    let folder = &program.folder;
    let ludus = |arguments: &str| json(&mut program.in_folder(&format!("render-graph {arguments}")));
    ludus("new graph --renderer-static")?;
    let shader = folder.join("graph/main_shaders/color.wgsl");
    let source = fs::read_to_string(&shader)?;
    let cases: [(&str, u64, Preparation); 3] = [
        ("an empty cache", 3, &|_| {
            fs::create_dir_all(folder.join("out")).and_then(|()| fs::remove_dir_all(folder.join("out")))
        }),
        ("one shader edited (under 50 ms)", 1, &|run| {
            fs::write(&shader, source.replace("* facing", &format!("* facing * 1.{run}1")))
        }),
        ("nothing changed (under 20 ms)", 0, &|_| Ok(())),
    ];
    for (name, compiled, prepare) in cases {
        let mut times = Vec::new();
        for run in 0..RUNS {
            prepare(run)?;
            let start = Instant::now();
            let report = ludus("build graph/main.lushader.json out")?;
            times.push(start.elapsed());
            if report["build"]["cache_misses"] != compiled {
                return Err(
                    format!("with {name}, the build compiled {} shaders", report["build"]["cache_misses"]).into()
                );
            }
        }
        times.sort();
        println!("{:6.1} ms  {name}", 1e3 * times[RUNS / 2].as_secs_f64());
    }
    Ok(())
}
