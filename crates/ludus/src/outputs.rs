//! Which images of a render are written, and to which files.

use crate::{Aov, DenoiseQuality, Denoiser, DenoiserKind, Error, ErrorCode, Location, Note, Result};
use ludus_io::images::{Format, check_output};
use std::path::{Path, PathBuf};

/// What [`Render::save`](crate::Render::save) and a [`Sequence`](crate::Sequence) write. Start from [`Outputs::new`].
///
/// An EXR file holds all of the AOVs as layers. Beside another format, each gets a file such as `name.depth.png`, and the
/// Cryptomattes share `name.cryptomatte.exr`, as the light groups do `name.lights.exr`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outputs {
    /// The file of the first AOV.
    pub path: PathBuf,
    /// By default, only the colour.
    pub aovs: Vec<Aov>,
    /// The extension of the files of the AOVs that are not light, such as `exr` for exact depths beside a PNG.
    pub aov_format: Option<String>,
    /// 16 for a PNG of 16 bits, or for an EXR of half floats. It applies to the files that have the format of `path`.
    pub bit_depth: Option<u8>,
    /// Filters the colour with a [`Denoiser`]. A `.luhdr` file stays raw, and carries the denoiser's guides instead.
    pub denoise: Option<DenoiseQuality>,
    /// Which denoiser does that.
    pub denoiser: DenoiserKind,
    /// What an EXR file records as the command that made it.
    pub command: Option<String>,
    /// For a sequence: where to write its cameras, as the `transforms.json` of a NeRF data set.
    pub cameras: Option<PathBuf>,
}

/// One file, with the AOVs that it holds.
pub struct File {
    pub path: PathBuf,
    pub aovs: Vec<Aov>,
}

impl Outputs {
    /// Only the colour, in the format that the path's extension names.
    pub fn new(path: impl AsRef<Path>) -> Self {
        let (aov_format, bit_depth, denoise, denoiser, command, cameras) = Default::default();
        Self {
            path: path.as_ref().into(),
            aovs: vec![Aov::COLOR],
            aov_format,
            bit_depth,
            denoise,
            denoiser,
            command,
            cameras,
        }
    }

    /// The first is that of `path`.
    pub(crate) fn files(&self) -> Vec<File> {
        let own = self.path.extension().unwrap_or_default().to_string_lossy();
        let mut files: Vec<File> = Vec::new();
        for (place, &aov) in self.aovs.iter().enumerate() {
            let (word, extension) = match &self.aov_format {
                _ if aov.is_cryptomatte() => ("cryptomatte", "exr"),
                _ if aov == Aov::LightGroups => ("lights", "exr"),
                Some(format) if !aov.is_light() => (aov.name(), format.as_str()),
                _ => (aov.name(), &*own),
            };
            let is_layer = [&own, extension].iter().all(|it| it.eq_ignore_ascii_case("exr"));
            let beside = || self.path.with_extension(format!("{word}.{}", extension.replace(['/', '\\'], "?")));
            let path = if place == 0 || is_layer { self.path.clone() } else { beside() };
            match files.iter_mut().find(|file| file.path == path) {
                Some(file) if file.aovs.contains(&aov) => {}
                Some(file) => file.aovs.push(aov),
                None => files.push(File { path, aovs: vec![aov] }),
            }
        }
        files
    }

    /// Every file that one picture is written to. The first is `path`.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.files().into_iter().map(|file| file.path).collect()
    }

    pub(crate) fn bit_depth_of(&self, file: &Path) -> Option<u8> {
        self.bit_depth.filter(|_| Format::of(file).ok() == Format::of(&self.path).ok())
    }

    /// Whether a file holds light for a screen, which a [`Look`](crate::Look) applies to.
    pub fn are_tone_mapped(&self) -> bool {
        let is_movie = ludus_io::movies::Movie::of(&self.path).is_some();
        self.aovs.iter().any(|it| it.is_light())
            && (is_movie || Format::of(&self.path).is_ok_and(Format::is_for_screens))
    }

    /// Checks that the files could be written, and changes nothing. Call it before a long render.
    pub fn check(&self) -> Result<()> {
        self.check_formats([1, 1])?;
        self.files().iter().try_for_each(|file| check_output(&file.path))
    }

    /// Checks that a single picture of this size can give what is asked of it.
    #[doc(hidden)]
    pub fn check_still(&self, size: [u32; 2]) -> Result<()> {
        if self.has_motion() { Err(motion_needs_a_sequence()) } else { self.check_formats(size) }
    }

    pub(crate) fn has_motion(&self) -> bool {
        self.aovs.iter().any(|it| matches!(it, Aov::Motion | Aov::MotionBack))
    }

    /// Checks that the formats can hold what is asked of them, in a picture of this size.
    pub(crate) fn check_formats(&self, size: [u32; 2]) -> Result<()> {
        if self.aovs.is_empty() {
            return Err(Error::new(
                ErrorCode::InvalidSettings,
                "there is nothing to write",
                "name an AOV, such as the colour",
            ));
        }
        for File { path, aovs } in self.files() {
            if aovs[0] == Aov::LightGroups && Format::of(&path)? != Format::Exr {
                let (message, help) =
                    ("light groups are the layers of an EXR file", "write .exr, or add the colour to the AOVs");
                return Err(Error::new(ErrorCode::Unsupported, message, help).at(Location::file(&path)));
            }
            if Format::holding(&path, size, self.bit_depth_of(&path))? == Format::Luhdr && !aovs[0].is_light() {
                let error = Error::new(
                    ErrorCode::Unsupported,
                    "a .luhdr file holds only light",
                    "write this AOV to .exr or .pfm",
                );
                return Err(error.at(Location::file(&path)));
            }
        }
        Ok(())
    }

    /// What the files cannot hold of a picture.
    #[doc(hidden)]
    pub fn notes(&self, is_transparent: bool) -> Vec<Note> {
        let (format, has_color) = (Format::of(&self.path).ok(), self.aovs.first() == Some(&Aov::COLOR));
        let note = match format {
            Some(Format::Luhdr) if self.denoise.is_some() => {
                "a .luhdr file keeps the raw sums, with the guides that `ludus merge --denoise` uses"
            }
            Some(Format::Jpeg) if is_transparent && has_color => "a JPEG has no alpha, so the picture lies on white",
            Some(Format::Pfm) if is_transparent && has_color && !self.aovs.contains(&Aov::Alpha) => {
                "a PFM has no alpha; an EXR holds it, and so does the AOV alpha"
            }
            _ => return Vec::new(),
        };
        vec![Note::new(note)]
    }

    /// The quality of the colour's guides, if it needs any.
    pub(crate) fn guiding(&self) -> Option<DenoiseQuality> {
        self.denoise.filter(|_| self.aovs.contains(&Aov::COLOR))
    }

    /// Loads the denoiser, if the colour is in fact filtered.
    #[doc(hidden)]
    pub fn open_denoiser(&self) -> Result<Option<Denoiser>> {
        let is_filtered = self.guiding().is_some() && !matches!(Format::of(&self.path), Ok(Format::Luhdr));
        is_filtered.then(|| Denoiser::open(&self.denoiser)).transpose()
    }
}

pub fn motion_needs_a_sequence() -> Error {
    let help = "render a sequence, such as --frames 5..6 -o frame-####.exr";
    Error::new(ErrorCode::InvalidSettings, "a single picture has no motion vectors", help)
}
