use crate::{Comparison, Result};
use ludus_io::images::{self, Display};
use ludus_io::metrics;
use ludus_scene::{Provenance, Raster};
use std::path::Path;

/// Linear RGB pixels, in rows from the top.
#[derive(Clone, Debug)]
pub struct Image {
    raster: Raster,
    /// For a render: each pixel's sample count, and how it was made.
    samples: Option<(Vec<u32>, Provenance)>,
    display: Display,
}

impl Image {
    pub(crate) fn new(raster: Raster, samples: Option<(Vec<u32>, Provenance)>) -> Self {
        Self { raster, samples, display: Display { exposure: 0.0, tone_map: true } }
    }

    /// Reads an EXR, PFM, `.luhdr`, HDR, PNG, JPEG or TGA file. Integer formats are decoded from sRGB.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let (raster, samples) = images::read_image(&ludus_io::FileSystem, path.as_ref())?;
        Ok(Self::new(raster, samples))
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

    /// The number of samples behind each pixel, if the image is a render or came from a `.luhdr` file.
    pub fn sample_counts(&self) -> Option<&[u32]> {
        self.samples.as_ref().map(|(counts, _)| &counts[..])
    }

    /// Brightens the PNG and [`Self::to_srgb`] by this many stops. The raw pixels do not change.
    pub fn with_exposure(mut self, stops: f32) -> Self {
        self.display.exposure = stops;
        self
    }

    /// The pixels for a screen: exposed, tone-mapped with Khronos PBR Neutral, and encoded as sRGB.
    pub fn to_srgb(&self) -> Vec<[u8; 3]> {
        self.raster.pixels.iter().map(|&pixel| self.display.srgb_bytes(pixel)).collect()
    }

    /// Writes `.exr`, `.pfm` or `.luhdr` with the raw pixels, or `.png` with those of [`Self::to_srgb`].
    ///
    /// The file appears whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let samples = self.samples.as_ref().map(|(counts, provenance)| (&counts[..], provenance));
        images::save(path.as_ref(), &self.raster, samples, self.display)
    }

    /// Checks that [`Self::save`] could write this path, and changes nothing. Call it before a long render.
    pub fn check_output(path: impl AsRef<Path>) -> Result<()> {
        images::check_output(path.as_ref())
    }

    /// Measures this image against a reference of the same size.
    pub fn compare(&self, reference: &Image) -> Result<Comparison> {
        metrics::compare(&self.raster, &reference.raster)
    }

    /// The relative error in false colour: red where this image is brighter than the reference, and blue where darker.
    pub fn difference(&self, reference: &Image) -> Result<Image> {
        let raster = metrics::difference(&self.raster, &reference.raster)?;
        Ok(Self { raster, samples: None, display: Display { exposure: 0.0, tone_map: false } })
    }
}
