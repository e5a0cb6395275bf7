//! How the time and the peak memory of a whole render grow with ten times the input.

use super::report::Figure;
use super::rig::Rig;
use super::{Figures, Row, inputs};
use crate::bench::measure::Usage;
use crate::process::Outcome;
use std::path::Path;

const MOST_TIMES_AS_LONG: f64 = 15.0;

/// Writes an input of that size into the folder, and returns the arguments that name it.
type Input = fn(&Path, usize) -> Outcome<String>;

/// Each has the smaller of its two sizes.
const SCENES: [(&str, usize, Input); 13] = [
    ("triangles", 100_000, inputs::triangles),
    ("coincident-triangles", 10_000, inputs::coincident_triangles),
    ("fan", 5_000, inputs::fan),
    ("corners-of-a-face", 10_000, inputs::convex_face),
    ("obj-materials", 1_000, inputs::obj_materials),
    ("missing-textures", 500, inputs::missing_textures),
    ("instances", 20_000, inputs::instances),
    ("point-lights", 10_000, inputs::point_lights),
    ("emitting-meshes", 10_000, inputs::emitting_meshes),
    ("gltf-nodes", 20_000, inputs::gltf_nodes),
    ("coincident-gltf-nodes", 5_000, inputs::coincident_gltf_nodes),
    ("world-objects", 10_000, inputs::world_objects),
    ("material-instances", 1_000, inputs::material_instances),
];

pub fn rows() -> Vec<Row> {
    let on_cpu = |(name, count, input): (&str, usize, Input)| {
        let flags = "--device cpu --size 64x64 --environment 1,1,1 --look-at 50,50,200,50,50,0";
        Row::new(format!("growth/{name}"), move |rig| grow(rig, count, input, flags))
    };
    let graph = Row::new("growth/graph-nodes", |rig| {
        rig.require_adapter()?;
        grow(rig, 48, inputs::graph_nodes, "--size 64x64")
    });
    let pixels = Row::new("growth/pixels", |rig| {
        grow(rig, 400_000, |_, count| Ok(format!("builtin:cornell-box --size {0}x{0}", count.isqrt())), "--device cpu")
    });
    SCENES.map(on_cpu).into_iter().chain([graph, pixels]).collect()
}

fn grow(rig: &Rig, count: usize, input: Input, flags: &str) -> Figures {
    let measure = |count: usize| -> Outcome<Usage> {
        Ok(rig.measure_ludus(&format!("render -o a.pfm --spp 1 {} {flags}", input(rig.folder(), count)?))?.usage)
    };
    let count = rig.count(count);
    let (few, many) = (measure(count)?, measure(10 * count)?);
    let growth = |name, ratio| Figure::cost(name, ratio, "times").beside("linear growth", 10.0);
    Ok(vec![
        Figure::cost(format!("{count} take"), few.wall_seconds, "s"),
        Figure::cost("peak memory", few.peak_mebibytes, "MiB"),
        growth("ten times as many: time", many.wall_seconds / few.wall_seconds).target(MOST_TIMES_AS_LONG),
        growth("ten times as many: memory", many.peak_mebibytes / few.peak_mebibytes),
    ])
}
