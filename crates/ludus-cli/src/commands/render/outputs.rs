//! Which images a render writes, and to which files.

use super::advancing::Stop;
use super::arguments::{self, AovName, QualityName};
use crate::file_names::{has_extension, sparing_older, tagged};
use clap::ValueEnum;
use ludus::{Aov, Component, DenoiseQuality, Denoiser, Error, ErrorCode, Image, Note, Plans, Render, Result};
use std::path::{Path, PathBuf};

pub struct Outputs {
    /// The first goes to the path that the user named.
    names: Vec<AovName>,
    /// One for each image, unless they are layers of one file.
    pub paths: Vec<PathBuf>,
    denoiser: Option<(Denoiser, DenoiseQuality)>,
}

fn aov(name: &AovName) -> Aov {
    match name {
        AovName::Color | AovName::All => Aov::Light(Component::Total),
        AovName::Emission => Aov::Light(Component::Emission),
        AovName::Direct => Aov::Light(Component::Direct),
        AovName::Indirect => Aov::Light(Component::Indirect),
        AovName::Albedo => Aov::Albedo,
        AovName::Normal => Aov::ShadingNormal,
        AovName::GeometricNormal => Aov::GeometricNormal,
        AovName::Depth => Aov::Depth,
        AovName::Position => Aov::Position,
        AovName::Uv => Aov::Uv,
        AovName::Ids => Aov::Ids,
    }
}

fn label(name: &AovName) -> String {
    name.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
}

fn is_light(name: &AovName) -> bool {
    matches!(aov(name), Aov::Light(_))
}

fn paths_from(first: &Path, names: &[AovName]) -> Vec<PathBuf> {
    let others = names[1..].iter().filter(|_| !has_extension(first, "exr"));
    [first.to_owned()].into_iter().chain(others.map(|name| tagged(first, &label(name)))).collect()
}

impl Outputs {
    /// Checks every file, and loads the denoiser, so that no render is wasted.
    pub fn plan(path: &Path, flags: &arguments::Render) -> Result<Self> {
        let is_wanted =
            |name: &AovName| *name == AovName::Color || flags.aov.contains(name) || flags.aov.contains(&AovName::All);
        let names: Vec<AovName> = match flags.aov[..] {
            [only] if only != AovName::All => vec![only],
            _ => AovName::value_variants()
                .iter()
                .copied()
                .filter(|name| *name != AovName::All && is_wanted(name))
                .collect(),
        };
        let paths = paths_from(path, &names);
        paths.iter().try_for_each(Image::check_output)?;
        if has_extension(path, "luhdr") && !names.iter().all(is_light) {
            return Err(Error::new(
                ErrorCode::Unsupported,
                "a .luhdr file holds only light",
                "write this AOV to .exr or .pfm",
            ));
        }
        let quality = match flags.denoise_quality {
            QualityName::Fast => DenoiseQuality::Fast,
            QualityName::Balanced => DenoiseQuality::Balanced,
            QualityName::High => DenoiseQuality::High,
        };
        let denoiser = flags.denoise.then(|| Denoiser::new().map(|denoiser| (denoiser, quality))).transpose()?;
        Ok(Self { names, paths, denoiser })
    }

    pub fn aovs(&self) -> Vec<Aov> {
        self.names.iter().map(aov).collect()
    }

    /// Refuses a render whose images there would be no room to make and write.
    pub fn reserve_memory(&self, render: &mut Render, has_checkpoint: bool) -> Result<()> {
        let (aovs, denoise) = (self.aovs(), self.denoiser.as_ref().map(|it| it.1));
        render.reserve_memory(Plans {
            aovs: &aovs,
            denoise,
            output: Some(&self.paths[0]),
            has_checkpoint,
            develops: true,
        })
    }

    /// Moves the outputs of a render that has stopped early to other names, if they would replace better images.
    pub fn spare_older(&mut self, stop: &Stop, samples: u32, note: &mut impl FnMut(Note)) {
        // The user asked for a time limit's image under this name, and its samples vary from run to run.
        let most = if matches!(stop, Stop::Time) { u32::MAX } else { samples };
        self.paths = sparing_older(&self.paths[0], |first| paths_from(first, &self.names), [samples, most], note);
    }

    pub fn need_light(&self) -> bool {
        self.names.iter().any(is_light)
    }

    pub fn are_tone_mapped(&self) -> bool {
        self.need_light() && has_extension(&self.paths[0], "png")
    }

    pub fn write(&self, render: &Render, exposure: f32, note: &mut impl FnMut(Note)) -> Result<()> {
        let denoised = match &self.denoiser {
            Some(_) if has_extension(&self.paths[0], "luhdr") => {
                note(Note::new("a .luhdr file keeps the raw sums, so it is not denoised"));
                None
            }
            Some((denoiser, quality)) => Some(denoiser.denoise(render, *quality)?),
            None => None,
        };
        if self.paths.len() < self.names.len() {
            let labels: Vec<String> = [String::new()].into_iter().chain(self.names[1..].iter().map(label)).collect();
            let labels = Vec::from_iter(labels.iter().map(String::as_str));
            return render.save_aovs(&self.paths[0], &labels, &self.aovs(), denoised);
        }
        let mut images = render.aovs(&self.aovs())?;
        if let Some(denoised) = denoised {
            images[0] = denoised;
        }
        let files = images.into_iter().zip(&self.names).zip(&self.paths);
        files.into_iter().try_for_each(|((image, name), path)| {
            image.with_exposure(if is_light(name) { exposure } else { 0.0 }).save(path)
        })
    }
}
