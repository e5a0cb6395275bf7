//! `ludus merge`.

use crate::arguments::Exposure;
use crate::images::has_extension;
use crate::inputs::LimitFlags;
use crate::output::{Outcome, tell};
use crate::staging::choose_exposure;
use crate::values::exposure;
use clap::Args;
use ludus::{Image, Location, Result};
use serde_json::json;
use std::path::PathBuf;

#[derive(Args)]
pub struct Merge {
    /// .luhdr files of one scene and its flags, each with its own --samples or --seed
    #[arg(required = true)]
    pub parts: Vec<PathBuf>,
    /// The image to write: .png is tone-mapped; .exr, .pfm and .luhdr hold raw radiance
    #[arg(short, long)]
    pub output: PathBuf,
    /// Brighten a PNG by this many stops, or meter it [default: 0, unless it would be mostly white or black]
    #[arg(long, value_name = "STOPS|auto", value_parser = exposure, allow_negative_numbers = true)]
    pub exposure: Option<Exposure>,
    #[command(flatten)]
    pub limits: LimitFlags,
}

pub fn run(flags: &Merge) -> Result<Outcome> {
    Image::check_output(&flags.output)?;
    // Only a .luhdr file can be a part, and merging into one keeps its samples.
    let mut merge = ludus::Merge::new();
    for path in &flags.parts {
        let part = flags.limits.read(&[], |inputs| Image::open_from(inputs, path))?;
        merge.add(&part).map_err(|error| error.at(Location::file(path)))?;
    }
    let (image, is_shown) = (merge.image()?, has_extension(&flags.output, "png"));
    let stops = if is_shown { choose_exposure(flags.exposure, &image, false, &mut tell) } else { 0.0 };
    image.with_exposure(stops).save(&flags.output)?;
    if flags.exposure.is_some() && !is_shown {
        tell("note: --exposure is not used: it brightens only a PNG");
    }
    let (file, samples, gaps) = (flags.output.display().to_string(), merge.samples(), merge.gaps());
    gaps.iter().for_each(|(seed, range)| tell(format_args!("note: no part has the samples {range:?} of seed {seed}")));
    let gaps =
        Vec::from_iter(gaps.iter().map(|(seed, range)| json!({ "seed": seed, "samples": [range.start, range.end] })));
    let text = format!("wrote {file}: {samples} samples a pixel");
    Ok(Outcome::new("merge", json!({ "file": file, "spp": samples, "gaps": gaps }), text))
}
