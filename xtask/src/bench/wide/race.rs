//! Paths a second and the time to equal error, beside Mitsuba on the same scenes.

use super::report::Figure;
use super::rig::{DEVICES, Rig, scene};
use super::{Figures, Row};
use crate::bench::scenes::{self, DEPTH, HELD_OUT};

/// Variance says nothing of bias, so two images whose means differ by more than this share are not compared.
const MEAN_TOLERANCE: f64 = 0.02;

pub fn rows() -> Vec<Row> {
    let mut rows = Vec::new();
    for device in DEVICES {
        for name in scenes::USUAL.into_iter().chain(scenes::ROOMS).chain([HELD_OUT]) {
            let mark = if name == HELD_OUT { " (held out)" } else { "" };
            rows.push(Row::new(format!("race/{device}/{name}{mark}"), move |rig| race(rig, device, name)));
        }
    }
    rows
}

fn race(rig: &Rig, device: &str, name: &str) -> Figures {
    rig.require_device(device)?;
    let (scene, variant) = (scene(name)?, if device == "gpu" { "cuda_ad_rgb" } else { "llvm_ad_rgb" });
    rig.require_mitsuba(variant)?;
    let (side, samples) = scenes::workload(device == "gpu");
    let side = rig.side(side);
    let render = |seed: u32| {
        let work = format!("--size {side}x{side} --spp {samples} --depth {DEPTH} --filter box --seed {seed}");
        rig.once(rig.on_scene(&format!("render -o {seed}.pfm --device {device} {work}"), &scene))?.seconds("render")
    };
    let seconds = render(1)?.min(render(2)?);
    let mut script =
        rig.script(&rig.options.python, &format!("peer_race.py {variant} {samples} {DEPTH} 1.pfm 2.pfm"))?;
    script.arg(&scene);
    let peer = rig.once(script)?;

    let mean_ratio = peer.least("/mean_ratio")?;
    if (mean_ratio - 1.0).abs() > MEAN_TOLERANCE {
        return Err(format!("the images differ: the mean of ours is {mean_ratio:.3} of Mitsuba's").into());
    }
    let million_paths = (side * side * samples) as f64 / 1e6;
    // The error falls as one over the time, so this is the time in which Mitsuba would reach our error.
    let peer_seconds = peer.least("/peer_seconds_times_variance")? / peer.least("/our_variance")?;
    Ok(vec![
        Figure::gain("speed", million_paths / seconds, "million paths a second")
            .beside("Mitsuba's", million_paths / peer.least("/peer_seconds")?),
        Figure::cost("time to equal error", seconds, "s").beside("Mitsuba's", peer_seconds),
    ])
}
