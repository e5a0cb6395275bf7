//! What a render produces: images, the checkpoints that it can go on from, and the mean of several renders.

pub mod checkpoint;
pub mod merge;

use crate::{Calibration, Comparison, Look, Result, Source, ToneMap, WhiteBalance};
use ludus_io::images::{self, Content, Cryptomatte, Display, Mark, Metadata, Partial, Picture, View, metrics};
use ludus_math::exposure::Meter;
use ludus_scene::{Guide, Matte, Provenance, RgbImage};
use std::path::Path;
use std::sync::Arc;

/// The memory of one pixel of an image: its colour and its sample count.
pub const IMAGE_BYTES: u64 = 16;

/// Linear RGB pixels, in rows from the top. If it has alpha, they are premultiplied by that. Clones share their pixels.
#[derive(Clone, Debug)]
pub struct Image {
    pub(crate) raster: Arc<RgbImage>,
    pub(crate) mattes: Option<Arc<Vec<Matte>>>,
    pub(crate) guides: Option<Arc<Vec<Guide>>>,
    /// For a render: each pixel's sample count, and how it was made.
    pub(crate) samples: Option<(Arc<Vec<u32>>, Provenance)>,
    pub(crate) partial: Option<Partial>,
    pub(crate) is_in_studio: bool,
    pub(crate) kind: Kind,
    pub(crate) metadata: Metadata,
    pub(crate) look: Look,
    bit_depth: Option<u8>,
    view: View,
}

/// As [`Content`], which only borrows a Cryptomatte.
#[derive(Clone, Debug)]
pub enum Kind {
    Plain(Content<'static>),
    Cryptomatte(Arc<Cryptomatte>),
}

impl Image {
    pub(crate) fn new(raster: RgbImage, samples: Option<(Vec<u32>, Provenance)>, view: View) -> Self {
        let partial = samples.as_ref().and_then(|(counts, record)| Partial::of_render(counts, record));
        let (raster, samples) = (raster.into(), samples.map(|(counts, record)| (counts.into(), record)));
        let (mattes, guides, is_in_studio, metadata, look, bit_depth) = Default::default();
        let kind = Kind::Plain(Content::Color);
        Self { raster, mattes, guides, samples, partial, is_in_studio, kind, metadata, look, bit_depth, view }
    }

    /// Reads an EXR, PFM, `.luhdr`, HDR, PNG, JPEG, WebP, TGA, BMP or TIFF file. Integer formats are decoded from
    /// sRGB. An infinite pixel is bounded, and a NaN is black.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_from(&ludus_io::FileSystem, path)
    }

    /// Like [`Self::open`], with the file read from `source`.
    pub fn open_from(source: &dyn Source, path: impl AsRef<Path>) -> Result<Self> {
        Self::open_noting(source, path.as_ref(), &mut Vec::new())
    }

    #[doc(hidden)]
    pub fn open_noting(source: &dyn Source, path: &Path, notes: &mut Vec<crate::Note>) -> Result<Self> {
        let images::ImageFile { raster, mattes, guides, samples, partial } = images::read_image(source, path, notes)?;
        let view = if images::is_for_screens(path) { View::Color } else { View::Radiance };
        Ok(Self {
            partial,
            mattes: mattes.map(Arc::new),
            guides: guides.map(Arc::new),
            ..Self::new(raster, samples, view)
        })
    }

    /// The width in pixels.
    pub fn width(&self) -> u32 {
        self.raster.width
    }

    /// The height in pixels.
    pub fn height(&self) -> u32 {
        self.raster.height
    }

    /// The raw pixels.
    pub fn pixels(&self) -> &[[f32; 3]] {
        bytemuck::cast_slice(&self.raster.pixels)
    }

    /// Whether it is a transparent render, or came from a file that is not opaque.
    pub fn has_alpha(&self) -> bool {
        self.mattes.is_some()
    }

    /// Each pixel's alpha, if it [has any](Self::has_alpha).
    pub fn alpha(&self) -> Option<Vec<f32>> {
        self.mattes.as_ref().map(|mattes| mattes.iter().map(Matte::alpha).collect())
    }

    /// Each pixel's albedo and normal for a denoiser, if the image is from a render that
    /// [keeps them](crate::Render::keep_guides). Of the files, only a `.luhdr` and a checkpoint hold them.
    pub fn guides(&self) -> Option<impl ExactSizeIterator<Item = [[f32; 3]; 2]>> {
        self.guides.as_ref().map(|guides| guides.iter().map(|it| [it.albedo().into(), it.normal().into()]))
    }

    /// The pose and the intrinsics of the camera, if the image is a render.
    pub fn camera(&self) -> Option<Calibration> {
        self.metadata.camera
    }

    /// The number of samples behind each pixel, if the image is a render or came from a `.luhdr` file.
    pub fn sample_counts(&self) -> Option<&[u32]> {
        self.samples.as_ref().map(|(counts, _)| &counts[..])
    }

    /// Whether it has fewer samples than were asked for. Only an EXR, a PNG and a `.luhdr` file keep this.
    pub fn is_partial(&self) -> bool {
        self.partial.is_some()
    }

    /// Brightens the PNG and [`Self::to_srgb`] by this many stops. The raw pixels do not change.
    pub fn with_exposure(mut self, stops: f32) -> Self {
        self.look.exposure = stops;
        self
    }

    /// Shows its light through this curve. The raw pixels do not change.
    pub fn with_tone_map(mut self, curve: ToneMap) -> Self {
        self.look.tone_map = Some(curve);
        self
    }

    /// Shows light of this colour as white. The raw pixels do not change.
    pub fn with_white_balance(mut self, balance: WhiteBalance) -> Self {
        self.look.white_balance = Some(balance);
        self
    }

    /// How it is shown on a screen.
    pub fn look(&self) -> &Look {
        &self.look
    }

    /// Sets the exposure, the white balance and the tone curve together.
    pub fn with_look(self, look: Look) -> Self {
        Self { look, ..self }
    }

    /// Saves a PNG with 16 bits in place of 8, or an EXR with 16 in place of 32. Depths, positions and ids keep 32.
    pub fn with_bit_depth(self, bits: u8) -> Self {
        Self { bit_depth: Some(bits), ..self }
    }

    /// Records in an EXR file how the image was made.
    pub fn with_command(mut self, command: &str) -> Self {
        self.metadata.command = Some(command.into());
        self
    }

    /// The stops for [`Self::with_exposure`], if the picture would be mostly white or mostly black without them. There are
    /// none for an image that holds no light, or whose graph sets an exposure of its own.
    pub fn auto_exposure(&self) -> Option<f32> {
        let is_free = matches!(self.view, View::Radiance | View::Mapped { factor: 1.0, .. });
        is_free.then(|| Meter::new(&self.raster.pixels).needed_stops(self.is_in_studio)).flatten()
    }

    /// The stops that make the picture a middle grey, however it looks without them.
    pub fn metered_exposure(&self) -> f32 {
        match self.view {
            View::Mapped { factor, .. } => Meter::new(&self.raster.pixels).stops() - factor.log2(),
            _ => Meter::new(&self.raster.pixels).stops(),
        }
    }

    /// The pixels for a screen, in sRGB. Light is exposed and tone-mapped, with Khronos PBR Neutral by default. An AOV
    /// that is not light is fitted to the range of a screen. A transparent image lies on white.
    pub fn to_srgb(&self) -> Vec<[u8; 3]> {
        self.picture().srgb_bytes()
    }

    /// Like [`Self::to_srgb`], with alpha. The colours are not premultiplied.
    pub fn to_srgba(&self) -> Vec<[u8; 4]> {
        self.picture().srgba_bytes()
    }

    /// Writes `.exr`, `.pfm` or `.luhdr` with the raw pixels, or `.png`, `.jpg` or `.webp` with those for a screen.
    /// A PFM leaves alpha out, and a JPEG lies on white.
    ///
    /// The file appears whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.look.check()?;
        images::save(path.as_ref(), self.picture())
    }

    fn display(&self) -> Display {
        Display::new(self.view, &self.look)
    }

    pub(crate) fn picture(&self) -> Picture<'_> {
        Picture {
            raster: &self.raster,
            mattes: self.mattes.as_ref().map(|it| &it[..]),
            guides: self.guides.as_ref().map(|it| &it[..]),
            content: match &self.kind {
                Kind::Plain(content) => *content,
                Kind::Cryptomatte(matte) => Content::Cryptomatte(matte),
            },
            samples: self.samples.as_ref().map(|(counts, provenance)| (&counts[..], provenance)),
            display: self.display(),
            mark: self.partial.map(Mark::Partial),
            metadata: self.metadata.clone(),
            bit_depth: self.bit_depth,
        }
    }

    /// What [`Self::save`] would write to a file with this extension, such as `png`.
    pub fn to_bytes(&self, extension: &str) -> Result<Vec<u8>> {
        images::encode(&Path::new("image").with_extension(extension.replace(['/', '\\'], "")), self.picture())
    }

    /// Writes images of one size as the named layers of one `.exr` file. An empty name gives the file's own colour and
    /// its `A`, and a depth gives its `Z` too. The first image's bit depth is the file's.
    pub fn save_layers(path: impl AsRef<Path>, layers: &[(&str, &Image)]) -> Result<()> {
        images::save_layers(path.as_ref(), &Vec::from_iter(layers.iter().map(|&(name, image)| (name, image.picture()))))
    }

    /// Checks that [`Self::save`] could write this path, and changes nothing. Call it before a long render.
    pub fn check_output(path: impl AsRef<Path>) -> Result<()> {
        images::check_output(path.as_ref())
    }

    /// Measures this image against a reference of the same size.
    pub fn compare(&self, reference: &Image) -> Result<Comparison> {
        metrics::compare(&self.raster, &reference.raster)
    }

    /// How different this image looks from a reference on a screen, from 0 to 1: the mean of NVIDIA's FLIP, on the
    /// colours of [`Self::to_srgb`].
    pub fn flip(&self, reference: &Image) -> Result<f64> {
        metrics::check_sizes(&self.raster, &reference.raster)?;
        Ok(images::flip::mean_flip((&self.raster, &self.display()), (&reference.raster, &reference.display())))
    }

    /// The relative error in false colour: red where this image is brighter than the reference, and blue where darker.
    pub fn difference(&self, reference: &Image) -> Result<Image> {
        ludus_core::memory::check("the difference", size_of_val(self.pixels()) as u64)?;
        let raster = metrics::difference(&self.raster, &reference.raster)?;
        Ok(Self::new(raster, None, View::Color))
    }
}
