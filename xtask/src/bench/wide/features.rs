//! The wall time, CPU time and peak memory of the whole process, for each feature of the command.

use super::report::Figure;
use super::rig::{Rig, scene};
use super::{Figures, Row};
use crate::bench::measure::Runs;
use crate::process::Outcome;
use std::path::Path;

const SMALL_SCENE: &str = "builtin:cornell-box";
const LARGE_SCENE: &str = "staircase2";
const PREVIEW: [usize; 2] = [960, 540];
const FOUR_K: [usize; 2] = [3840, 2160];
/// The variables by which the drivers of Mesa and NVIDIA find their caches of compiled shaders.
const DRIVER_CACHES: [&str; 3] = ["XDG_CACHE_HOME", "MESA_SHADER_CACHE_DIR", "__GL_SHADER_DISK_CACHE_PATH"];

#[derive(Clone, Copy, Default)]
struct Targets {
    wall_seconds: Option<f64>,
    cpu_seconds: Option<f64>,
    peak_mebibytes: Option<f64>,
}

impl Targets {
    fn judge(self, runs: Runs) -> Vec<Figure> {
        let [wall, cpu, memory] = Figure::of_process(runs.usage);
        vec![wall.target(self.wall_seconds), cpu.target(self.cpu_seconds), memory.target(self.peak_mebibytes)]
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Cache {
    Cold,
    Warm,
}

type OnScene = fn(&Rig, &Path) -> Outcome<Runs>;
type OnImage = fn(&Rig, &str) -> Outcome<Runs>;

/// Each runs on a small and a large scene. The number is the target of its wall time on the large one.
const ON_SCENES: [(&str, Option<f64>, OnScene); 16] = [
    ("first-picture-cpu", None, |rig, scene| on_cpu(rig, scene, "-o a.png")),
    ("first-picture-gpu-cold", Some(1.2), |rig, scene| on_gpu(rig, scene, Cache::Cold, "")),
    ("first-picture-gpu-warm", None, |rig, scene| on_gpu(rig, scene, Cache::Warm, "")),
    ("raster-gpu", None, |rig, scene| on_gpu(rig, scene, Cache::Warm, "--renderer clustered")),
    ("restir-gi-gpu-cold", Some(3.0), |rig, scene| on_gpu(rig, scene, Cache::Cold, "--template restir-gi")),
    ("restir-gi-gpu-warm", None, |rig, scene| on_gpu(rig, scene, Cache::Warm, "--template restir-gi")),
    ("aovs", None, |rig, scene| on_cpu(rig, scene, "-o a.exr --aov all")),
    ("light-passes", None, |rig, scene| on_cpu(rig, scene, "-o a.exr --aov diffuse,glossy,transmission,light-groups")),
    ("views", None, |rig, scene| {
        let flags = format!(
            "render --views {} --size 128x128 --spp 16 --aov depth,normal,mask --aov-format exr",
            rig.count(100)
        );
        rig.measure(|run| Ok(rig.on_scene(&format!("{flags} -o {run}/####.png"), scene)))
    }),
    ("denoise", None, |rig, scene| on_cpu(rig, scene, "-o a.png --denoise")),
    ("adaptive", None, |rig, scene| at_length(rig, scene, "--noise 0.05")),
    ("guided", None, |rig, scene| at_length(rig, scene, "--guiding on")),
    ("unguided", None, |rig, scene| at_length(rig, scene, "--guiding off")),
    ("bake", None, |rig, scene| {
        rig.measure(|_| Ok(rig.on_scene(&format!("bake -o a.lubake --spp {}", rig.count(16)), scene)))
    }),
    ("import", None, |rig, scene| rig.measure(|run| Ok(rig.on_scene(&format!("import -o {run}.world.json"), scene)))),
    ("info", None, |rig, scene| rig.measure(|_| Ok(rig.on_scene("info", scene)))),
];

/// Each runs on a small and a 4K image, and is given the arguments that render it. The numbers are the targets of
/// CPU seconds and of peak mebibytes at 4K.
const ON_IMAGES: [(&str, Option<f64>, Option<f64>, OnImage); 6] = [
    ("png", None, Some(450.0), |rig, render| rig.measure_ludus(&format!("{render} --spp 1 -o a.png"))),
    ("exr-with-aovs", None, Some(1200.0), |rig, render| {
        rig.measure_ludus(&format!("{render} --spp 1 -o a.exr --aov all"))
    }),
    ("checkpoint", None, None, |rig, render| {
        rig.measure(|run| Ok(rig.ludus.in_folder(&format!("{render} --spp 1 -o a.png --checkpoint {run}.checkpoint"))))
    }),
    ("resume", None, Some(1000.0), resume),
    ("merge", None, None, |rig, render| on_two_images(rig, render, "luhdr", "merge -o a.exr")),
    ("compare", Some(3.0), None, |rig, render| on_two_images(rig, render, "exr", "compare")),
];

pub fn rows() -> Vec<Row> {
    let mut rows = Vec::new();
    for (feature, wall_seconds, measure) in ON_SCENES {
        let large = Targets { wall_seconds, ..Targets::default() };
        for (label, name, targets) in [("small", SMALL_SCENE, Targets::default()), (LARGE_SCENE, LARGE_SCENE, large)] {
            let figures = move |rig: &Rig| -> Figures { Ok(targets.judge(measure(rig, &scene(name)?)?)) };
            rows.push(Row::new(format!("command/{feature}/{label}"), figures));
        }
    }
    rows.push(Row::new("command/caustics/pool".to_owned(), |rig| {
        Ok(Targets::default().judge(at_length(rig, &scene("builtin:pool")?, "")?))
    }));
    for (feature, cpu_seconds, peak_mebibytes, measure) in ON_IMAGES {
        let large = Targets { cpu_seconds, peak_mebibytes, ..Targets::default() };
        for (label, size, targets) in [("small", PREVIEW, Targets::default()), ("4k", FOUR_K, large)] {
            rows.push(Row::new(format!("command/{feature}/{label}"), move |rig| {
                Ok(targets.judge(measure(rig, &format!("render {SMALL_SCENE} --device cpu {}", rig.size(size)))?))
            }));
        }
    }
    rows
}

fn on_cpu(rig: &Rig, scene: &Path, flags: &str) -> Outcome<Runs> {
    rig.measure(|_| Ok(rig.on_scene(&format!("render --device cpu --spp 1 {} {flags}", rig.size(PREVIEW)), scene)))
}

/// A small picture with many samples.
fn at_length(rig: &Rig, scene: &Path, flags: &str) -> Outcome<Runs> {
    let render = format!("render --device cpu -o a.png --spp {} {} {flags}", rig.count(128), rig.size([160, 90]));
    rig.measure(|_| Ok(rig.on_scene(&render, scene)))
}

/// The driver's cache is a folder of the row's own: a new one for each cold run, or one that a first run has filled.
fn on_gpu(rig: &Rig, scene: &Path, cache: Cache, flags: &str) -> Outcome<Runs> {
    rig.require_device("gpu")?;
    let command = |run: usize| {
        let folder = rig.folder().join(format!("cache{}", if cache == Cache::Cold { run } else { 0 }));
        std::fs::create_dir_all(&folder)?;
        let mut command =
            rig.on_scene(&format!("render --device gpu --spp 1 -o a.png {} {flags}", rig.size(PREVIEW)), scene);
        command.envs(DRIVER_CACHES.map(|variable| (variable, &folder)));
        Ok(command)
    };
    if cache == Cache::Warm {
        rig.once(command(0)?)?;
    }
    rig.measure(command)
}

/// Each run adds one sample to the checkpoint of the run before.
fn resume(rig: &Rig, render: &str) -> Outcome<Runs> {
    let command =
        |samples| rig.ludus.in_folder(&format!("{render} --spp {samples} -o a.png --checkpoint a.checkpoint"));
    rig.once(command(1))?;
    rig.measure(|run| Ok(command(run + 2)))
}

fn on_two_images(rig: &Rig, render: &str, ending: &str, arguments: &str) -> Outcome<Runs> {
    for seed in [1, 2] {
        rig.once(rig.ludus.in_folder(&format!("{render} --spp 1 --seed {seed} -o {seed}.{ending}")))?;
    }
    rig.measure_ludus(&format!("{arguments} 1.{ending} 2.{ending}"))
}
