//! Large scenes: the first picture beside Mitsuba's, the gain from threads, and the bytes on the GPU.

use super::mesh::{EYE, Hills};
use super::report::Figure;
use super::rig::{Rig, scene, threads};
use super::{Figures, Row};
use crate::bench::scenes;
use std::path::Path;

const TRIANGLES: usize = 3_000_000;
const SIDE: usize = 256;
/// It has no kernels to compile, which makes it Mitsuba's quickest way to a small picture.
const VARIANT: &str = "scalar_rgb";

pub fn rows() -> Vec<Row> {
    let mut rows = vec![
        Row::new("large/ply", |rig| first_picture(rig, "ply")),
        Row::new("large/obj", |rig| first_picture(rig, "obj")),
        Row::new("large/threads", gain_from_threads),
        Row::new("large/gpu-bytes/hills", |rig| {
            hills(rig).write_scene(rig.folder())?;
            gpu_bytes(rig, Path::new("hills.pbrt"))
        }),
    ];
    // The other two have so few triangles that their materials and lights would make most of the figure.
    for name in &scenes::USUAL[2..] {
        rows.push(Row::new(format!("large/gpu-bytes/{name}"), move |rig| gpu_bytes(rig, &scene(name)?)));
    }
    rows
}

fn hills(rig: &Rig) -> Hills {
    Hills::of_about(rig.count(TRIANGLES))
}

fn first_picture(rig: &Rig, ending: &str) -> Figures {
    rig.require_mitsuba(VARIANT)?;
    if ending == "ply" { hills(rig).write_ply(rig.folder()) } else { hills(rig).write_obj(rig.folder()) }?;
    let (side, depth) = (rig.side(SIDE), scenes::DEPTH);
    let view = format!("--size {side}x{side} --depth {depth} --environment 1,1,1 --look-at {EYE},0,0,0");
    let ours =
        rig.measure_ludus(&format!("render hills.{ending} -o a.pfm --device cpu --spp 1 --filter box {view}"))?;
    let script = format!("peer_mesh.py {VARIANT} hills.{ending} {side} {depth} {EYE}");
    let peer = rig.measure(|_| rig.script(&rig.options.python, &script))?.usage;
    let [wall, cpu, memory] = Figure::of_process(ours.usage);
    Ok(vec![
        wall.beside("Mitsuba's", peer.wall_seconds).target(peer.wall_seconds / 2.0),
        cpu.beside("Mitsuba's", peer.cpu_seconds),
        memory.beside("Mitsuba's", peer.peak_mebibytes).target(peer.peak_mebibytes),
        Figure::cost("loading", ours.seconds("load")?, "s"),
        Figure::cost("preparing", ours.seconds("prepare")?, "s"),
    ])
}

fn gain_from_threads(rig: &Rig) -> Figures {
    hills(rig).write_scene(rig.folder())?;
    let prepare = |count: usize| {
        let render = format!("render hills.pbrt -o a.pfm --device cpu --spp 1 --size 16x16 --threads {count}");
        rig.measure_ludus(&render)?.seconds("prepare")
    };
    let (one, all) = (prepare(1)?, prepare(threads())?);
    Ok(vec![
        Figure::cost("preparing on one thread", one, "s"),
        Figure::cost("preparing on all threads", all, "s"),
        Figure::gain("speed-up", one / all, "times").target((threads() >= 16).then_some(8.0)),
    ])
}

fn gpu_bytes(rig: &Rig, scene: &Path) -> Figures {
    rig.require_adapter()?;
    let runs = rig.once(rig.on_scene("render -o a.pfm --device gpu --spp 1 --size 16x16", scene))?;
    Ok(vec![Figure::cost("a stored triangle takes", runs.gpu_bytes_per_triangle()?, "bytes").target(55.0)])
}
