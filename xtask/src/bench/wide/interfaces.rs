//! The same four jobs through Rust, Python and the page, each beside the command.
//!
//! Each interface has a program that takes `SCENE DEVICE SIDE SAMPLES`, and prints the seconds of the jobs as JSON.

use super::mesh::Hills;
use super::report::{Figure, skip};
use super::rig::{DEVICES, Rig};
use super::{Figures, Row};
use crate::process::{Outcome, cargo, is_installed, run, target_folder};
use crate::{python, web};
use std::cell::OnceCell;
use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::rc::Rc;

/// The key of each job in a program's report, and its name.
const JOBS: [(&str, &str); 4] = [
    ("first", "loading and a first picture"),
    ("warm", "a warm render"),
    ("read", "reading the image"),
    ("edit", "an edit and its picture"),
];
const SCENES: [(&str, usize); 2] = [("small", 1_000), ("large", 1_000_000)];
const SIDE: usize = 512;

struct Interface {
    name: &'static str,
    devices: &'static [&'static str],
    /// Finds or builds what the interface needs.
    provide: fn(&Rig) -> Outcome<PathBuf>,
    /// The program that runs the jobs, given what was provided.
    program: fn(&Rig, &Path) -> Outcome<Command>,
}

static INTERFACES: [Interface; 3] = [
    Interface { name: "rust", devices: &DEVICES, provide: example, program: |_, example| Ok(Command::new(example)) },
    Interface {
        name: "python",
        devices: &DEVICES,
        provide: python_with_package,
        program: |rig, python| rig.script(python, "interface.py"),
    },
    Interface { name: "page", devices: &["gpu"], provide: site, program: page },
];

pub fn rows() -> Vec<Row> {
    let mut rows = Vec::new();
    for interface in &INTERFACES {
        let provided = Rc::new(OnceCell::new());
        for (device, (label, triangles)) in interface.devices.iter().flat_map(|it| SCENES.map(|scene| (*it, scene))) {
            let provided = Rc::clone(&provided);
            rows.push(Row::new(format!("interface/{}/{device}/{label}", interface.name), move |rig| {
                rig.require_device(device)?;
                let path = provided.get().cloned().map_or_else(|| (interface.provide)(rig), Ok)?;
                let path = provided.get_or_init(|| path);
                compare(rig, device, triangles, || (interface.program)(rig, path))
            }));
        }
    }
    rows
}

fn compare(rig: &Rig, device: &str, triangles: usize, program: impl Fn() -> Outcome<Command>) -> Figures {
    Hills::of_about(rig.count(triangles)).write_scene(rig.folder())?;
    let (side, samples) = (rig.side(SIDE), if device == "gpu" && rig.has_hardware_gpu() { 1024 } else { 16 });
    let runs = rig.measure(|_| {
        let mut command = program()?;
        command.args(["hills.pbrt", device, &side.to_string(), &samples.to_string()]).current_dir(rig.folder());
        Ok(command)
    })?;

    let render = format!("render hills.pbrt -o a.pfm --device {device} --size {side}x{side} --spp");
    let (first, warm) =
        (rig.measure_ludus(&format!("{render} 1"))?, rig.measure_ludus(&format!("{render} {samples}"))?);
    // The command does not time its reading of the image, so all that it leaves untimed stands for that. It shows an
    // edit by running again.
    let timed: Outcome<f64> = ["load", "prepare", "compile", "render"].map(|it| first.seconds(it)).into_iter().sum();
    let whole = first.usage.wall_seconds;
    let command = [whole, warm.seconds("render")?, whole - timed?, whole];
    let figure = |((key, name), seconds): ((&str, &str), f64)| {
        Ok(Figure::cost(name, runs.least(&format!("/{key}"))?, "s").beside("the command's", seconds))
    };
    JOBS.into_iter().zip(command).map(figure).collect()
}

/// What a flag gave, or else a new build. Nothing is built beside a given program, which may be of other source.
fn given_or_built(rig: &Rig, given: &Option<PathBuf>, flag: &str, build: fn() -> Outcome<PathBuf>) -> Outcome<PathBuf> {
    match given {
        Some(path) => Ok(path.clone()),
        None if rig.options.program.is_some() => skip(format!("nothing is built with --program, so give {flag} too")),
        None => build(),
    }
}

fn example(rig: &Rig) -> Outcome<PathBuf> {
    given_or_built(rig, &rig.options.example, "--example", || {
        run(&mut cargo("build --release -p ludus --example interface_bench"))?;
        Ok(target_folder()?.join(format!("release/examples/interface_bench{EXE_SUFFIX}")))
    })
}

fn python_with_package(rig: &Rig) -> Outcome<PathBuf> {
    if rig.options.program.is_none() {
        return python::install_release();
    }
    rig.require_python("the package ludus", "import ludus").map(|()| rig.options.python.clone())
}

fn browser() -> String {
    std::env::var("CHROMIUM").unwrap_or("chromium".into())
}

fn site(rig: &Rig) -> Outcome<PathBuf> {
    if !is_installed(&browser()) {
        return skip("there is no chromium; CHROMIUM names the browser");
    }
    rig.require_python("a web server", "import http.server")?;
    given_or_built(rig, &rig.options.site, "--site", || web::build(web::Profile::Small))
}

fn page(rig: &Rig, site: &Path) -> Outcome<Command> {
    // The script must give up first, or nothing would close its browser.
    let patience_seconds = 0.9 * rig.options.timeout.as_secs_f64();
    let adapter = if rig.has_hardware_gpu() { "hardware" } else { "software" };
    let mut command = rig.script(&rig.options.python, &format!("page.py {patience_seconds} {adapter}"))?;
    command.arg(browser()).arg(site);
    Ok(command)
}
