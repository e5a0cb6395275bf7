//! `ludus merge`.

use crate::file_names::sparing_older;
use crate::flags::denoise::DenoiseFlags;
use crate::flags::inputs::LimitFlags;
use crate::flags::look::LookFlags;
use crate::output::{Outcome, tell};
use crate::sample_counts::{extremes, samples_text};
use clap::Args;
use ludus::internal::exposure;
use ludus::{Checkpoint, Error, ErrorCode, Image, Location, Outputs, Result};
use ludus_core::whole_file;
use ludus_io::stored::checkpoint::is_checkpoint;
use serde_json::json;
use std::ops::Range;
use std::path::{Path, PathBuf};

#[derive(Args)]
pub struct Merge {
    /// .luhdr files of one scene and its flags, each with its own --samples or --seed; or one checkpoint
    #[arg(required = true)]
    pub parts: Vec<PathBuf>,
    /// The image to write: .png, .jpg and .webp are tone-mapped; .exr, .pfm and .luhdr hold raw radiance
    #[arg(short, long)]
    pub output: PathBuf,
    #[command(flatten)]
    pub denoise: DenoiseFlags,
    #[command(flatten)]
    pub limits: LimitFlags,
    #[command(flatten)]
    pub look: LookFlags,
}

struct Mean {
    image: Image,
    /// The least and the most of any pixel.
    samples: [u32; 2],
    gaps: Vec<(u64, Range<u32>)>,
}

fn mean(flags: &Merge) -> Result<Mean> {
    if let Some(path) = flags.parts.iter().find(|path| is_checkpoint(path)) {
        if flags.parts.len() > 1 {
            let help = "name it alone to get its image, or resume it with `ludus render -o part.luhdr`";
            let error = Error::new(ErrorCode::InvalidSettings, "a checkpoint does not merge with other files", help);
            return Err(error.at(Location::file(path)));
        }
        let checkpoint = flags.limits.read(&[], |inputs| Checkpoint::open_from(inputs, path))?;
        return Ok(Mean {
            image: checkpoint.image()?,
            samples: [checkpoint.samples(), checkpoint.most_samples()],
            gaps: Vec::new(),
        });
    }
    let mut merge = ludus::Merge::new();
    for path in &flags.parts {
        let part = flags.limits.read(&[], |inputs| Image::open_from(inputs, path))?;
        merge.add(&part).map_err(|error| error.at(Location::file(path)))?;
    }
    let image = merge.image()?;
    let samples = extremes(image.sample_counts().unwrap_or_default()).unwrap_or_default();
    Ok(Mean { image, samples, gaps: merge.gaps() })
}

fn check_is_no_part(flags: &Merge, output: &Path) -> Result<()> {
    let Some(part) = flags.parts.iter().find(|part| whole_file::is_same(part, output)) else { return Ok(()) };
    let message = format!("the output would replace {}, which is one of the parts", part.display());
    Err(Error::new(ErrorCode::InvalidSettings, message, "give -o another name").at(Location::file(output)))
}

pub fn run(flags: &Merge) -> Result<Outcome> {
    let (mut outputs, mut look) = (Outputs::new(&flags.output), flags.look.read(&flags.limits)?);
    outputs.bit_depth = flags.look.bit_depth;
    flags.denoise.apply(&mut outputs);
    outputs.check()?;
    let denoiser = outputs.open_denoiser()?;
    check_is_no_part(flags, &flags.output)?;
    let Mean { mut image, samples: [least, most], gaps } = mean(flags)?;
    let samples = if most - least > 1 { most } else { least };
    if let Some((denoiser, quality)) = denoiser.zip(outputs.denoise) {
        if image.guides().is_none() {
            tell(
                "note: no part has guides, so textures and edges come out softer; render one with --denoise, which adds them",
            );
        }
        image = denoiser.denoise_image(&image, quality)?;
    }
    let mut output = flags.output.clone();
    if image.is_partial() {
        output = sparing_older(&output, |path| vec![path.into()], [samples; 2], &mut tell).remove(0);
        check_is_no_part(flags, &output)?;
    }
    if outputs.are_tone_mapped() {
        look.exposure = exposure::for_image(flags.look.exposure, &image, &mut tell);
    } else {
        flags.look.unused().for_each(tell);
    }
    outputs.notes(image.has_alpha()).into_iter().for_each(tell);
    outputs.bit_depth.into_iter().fold(image.with_look(look), Image::with_bit_depth).save(&output)?;
    let file = output.display().to_string();
    gaps.iter().for_each(|(seed, range)| tell(format_args!("note: no part has the samples {range:?} of seed {seed}")));
    let gaps =
        Vec::from_iter(gaps.iter().map(|(seed, range)| json!({ "seed": seed, "samples": [range.start, range.end] })));
    let text = format!("wrote {file}: {} a pixel", samples_text([least, most]));
    Ok(Outcome::new("merge", json!({ "file": file, "spp": samples, "gaps": gaps }), text))
}
