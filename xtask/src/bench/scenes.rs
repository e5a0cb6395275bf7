//! The outside scenes under `LUDUS_SCENES`, and the work that is timed on them.

use std::path::{Path, PathBuf};

/// Folders of `pbrt/`, which hold Benedikt Bitterli's scenes.
pub const USUAL: [&str; 5] = ["cornell-box", "veach-bidir", "staircase2", "coffee", "veach-ajar"];
pub const ROOMS: [&str; 3] = ["living-room", "classroom", "dining-room"];
/// Nobody tunes on this scene, so it shows whether a gain on the others is general.
pub const HELD_OUT: &str = "kitchen";
pub const DEPTH: u32 = 8;

/// A `plain.pbrt` comes first: it is the scene without the coats and media that other renderers model differently.
pub fn find(name: &str) -> Option<PathBuf> {
    let folder = std::path::absolute(Path::new(&std::env::var_os("LUDUS_SCENES")?).join("pbrt").join(name)).ok()?;
    ["plain.pbrt", "scene-v4.pbrt"].map(|file| folder.join(file)).into_iter().find(|path| path.is_file())
}

/// The side of the square image and the samples for each pixel, which take about a second on that kind of device.
pub fn workload(is_on_gpu: bool) -> (usize, usize) {
    if is_on_gpu { (1024, 256) } else { (256, 64) }
}
