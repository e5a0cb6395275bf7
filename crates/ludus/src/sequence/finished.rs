//! Knowing that a frame has been rendered already, from the very same scene and settings.
//!
//! A PNG or an EXR holds its frame's digest in a comment. The other formats have no room for one, so a hidden file in
//! their folder lists a digest of each frame together with its file's bytes.

use crate::{Aov, Component, Image, Outputs, Result, Scene, Settings, ToneMap};
use ludus_io::images::{Format, Mark};
use rayon::prelude::*;
use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use xxhash_rust::xxh3::{Xxh3, xxh3_128_with_seed};

const LEDGER: &str = ".ludus-frames";

/// A digest of all that decides a frame's files, but for the device. `others` are its neighbours, if it has motion vectors.
pub fn digest_of(
    (scene, settings): &(Scene, Settings),
    others: &[(Scene, Settings)],
    outputs: &Outputs,
) -> Result<u128> {
    let mut hasher = Xxh3::new();
    for (scene, settings) in
        [(scene, settings)].into_iter().chain(others.iter().map(|(scene, settings)| (scene, settings)))
    {
        hasher.update(&settings.integral(scene)?.digest(&scene.0).to_le_bytes());
    }
    let Settings { samples, noise, first_sample, seed, sampler, light_sampling, guiding, centers_aovs, look, .. } =
        settings;
    let Outputs { aovs, aov_format, bit_depth, denoise, denoiser, .. } = outputs;
    let look = outputs.are_tone_mapped().then_some(look);
    let sampling = (samples, noise, first_sample, seed, sampler, light_sampling, guiding, centers_aovs);
    hasher.update(
        format!(
            "{} {sampling:?} {look:?} {aovs:?} {aov_format:?} {bit_depth:?} {denoise:?} {denoiser:?}",
            env!("CARGO_PKG_VERSION")
        )
        .as_bytes(),
    );
    if let Some(ToneMap::Table(table)) = look.and_then(|it| it.tone_map.as_ref()) {
        hasher.update(&table.digest().to_le_bytes());
    }
    if aovs.iter().any(|it| it.is_cryptomatte()) {
        let names = scene.instances().map(|it| it.1).chain(scene.materials().map(|it| it.1));
        names.for_each(|name| hasher.update(format!("{name:?}").as_bytes()));
    }
    if aovs.iter().any(|it| matches!(it, Aov::LightGroups | Aov::Light(Component::Group(_)))) {
        hasher.update(&scene.0.grouping_digest().to_le_bytes());
    }
    #[cfg(feature = "raster")]
    hasher.update(format!("{:?}", settings.raster).as_bytes());
    scene.0.bake.iter().flat_map(|it| &it.charts).for_each(|chart| hasher.update(bytemuck::cast_slice(&chart.points)));
    #[cfg(feature = "graph")]
    if let Some(request) = &settings.graph {
        let crate::GraphRender { graph, export, is_raw, settings, traversal: _, warm_up, approach } = request;
        let source = ludus_graph::package::runtime_file::source_digest(&graph.0);
        hasher.update(format!("{source} {export:?} {is_raw} {settings:?} {warm_up} {approach:?}").as_bytes());
    }
    Ok(hasher.digest128())
}

fn has_comments(path: &Path) -> bool {
    matches!(Format::of(path), Ok(Format::Png | Format::Exr))
}

fn entry_of(path: &Path, digest: u128) -> Option<String> {
    let bytes = std::fs::read(path).ok()?;
    Some(format!("{:032x}", xxh3_128_with_seed(&bytes, digest as u64) ^ digest))
}

/// The frames that are finished in one folder.
pub struct Finished {
    ledger: PathBuf,
    entries: HashSet<String>,
}

impl Finished {
    pub fn in_folder(folder: &Path) -> Self {
        let ledger = folder.join(LEDGER);
        Self {
            entries: std::fs::read_to_string(&ledger).unwrap_or_default().lines().map(String::from).collect(),
            ledger,
        }
    }

    pub fn holds(&self, frame: &Outputs, digest: u128) -> bool {
        let is_same_frame = match has_comments(&frame.path) {
            true => Mark::of_file(&frame.path) == Some(Mark::Frame(digest)),
            false => entry_of(&frame.path, digest).is_some_and(|entry| self.entries.contains(&entry)),
        };
        // A copy from another machine may have been cut short.
        is_same_frame && frame.paths().par_iter().all(|path| Image::open(path).is_ok())
    }

    /// Call this once the frame's files are written. A line that is lost only costs the frame again.
    pub fn add(&self, frame: &Outputs, digest: u128) {
        if let Some(entry) = (!has_comments(&frame.path)).then(|| entry_of(&frame.path, digest)).flatten() {
            let file = std::fs::File::options().create(true).append(true).open(&self.ledger);
            _ = file.and_then(|mut file| file.write_all(format!("{entry}\n").as_bytes()));
        }
    }
}
