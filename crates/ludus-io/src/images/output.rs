//! Writing images. A file appears whole or not at all.

use super::{luhdr, pfm};
use crate::source::extension;
use crate::whole_file;
use exr::prelude::{Image, SpecificChannels, WritableImage};
use glam::Vec3;
use image::{ExtendedColorType, ImageEncoder, codecs::png::PngEncoder};
use ludus_math::color::{srgb_from_linear, tone_map_pbr_neutral};
use ludus_scene::{Error, ErrorCode, Location, Provenance, Raster, Result};
use std::io::{self, Cursor};
use std::path::Path;

/// How linear values become the bytes of a PNG.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Display {
    /// In stops.
    pub exposure: f32,
    /// Radiance is tone-mapped. False colours are not.
    pub tone_map: bool,
}

impl Display {
    pub fn srgb_bytes(&self, linear: Vec3) -> [u8; 3] {
        let exposed = (linear * self.exposure.exp2()).clamp(Vec3::ZERO, Vec3::splat(1e30));
        let shown = if self.tone_map { tone_map_pbr_neutral(exposed) } else { exposed };
        shown.to_array().map(|channel| (srgb_from_linear(channel) * 255.0).round() as u8)
    }
}

#[derive(Clone, Copy)]
enum Format {
    Png,
    Exr,
    Pfm,
    Luhdr,
}

fn format_of(path: &Path) -> Result<Format> {
    match extension(path).as_str() {
        "png" => Ok(Format::Png),
        "exr" => Ok(Format::Exr),
        "pfm" => Ok(Format::Pfm),
        "luhdr" => Ok(Format::Luhdr),
        _ => {
            let help = "end the name in .png, .exr, .pfm or .luhdr";
            Err(Error::new(ErrorCode::Unsupported, "cannot tell which image format to write", help)
                .at(Location::file(path)))
        }
    }
}

/// Finds out, before hours of rendering, whether [`save`] could write this path. Nothing is changed.
pub fn check_output(path: &Path) -> Result<()> {
    format_of(path)?;
    whole_file::check(path)
}

/// Writes the format that the extension names. `samples` holds each pixel's count, and the render's record.
pub fn save(path: &Path, raster: &Raster, samples: Option<(&[u32], &Provenance)>, display: Display) -> Result<()> {
    let encoded = match format_of(path)? {
        Format::Png => encode_png(raster, display),
        Format::Exr => encode_exr(raster),
        Format::Pfm => Ok(pfm::encode(raster)),
        Format::Luhdr => {
            let (counts, provenance) = samples.ok_or_else(|| {
                let message = "only a render has the sample counts that a .luhdr file holds";
                Error::new(ErrorCode::Unsupported, message, "write .exr or .pfm instead").at(Location::file(path))
            })?;
            Ok(luhdr::encode(raster, counts, provenance))
        }
    };
    whole_file::write(path, &encoded.map_err(|error| whole_file::unwritable(path, error))?)
}

fn encode_png(raster: &Raster, display: Display) -> io::Result<Vec<u8>> {
    let rgb: Vec<u8> = raster.pixels.iter().flat_map(|&pixel| display.srgb_bytes(pixel)).collect();
    let mut bytes = Vec::new();
    let written = PngEncoder::new(&mut bytes).write_image(&rgb, raster.width, raster.height, ExtendedColorType::Rgb8);
    written.map(|()| bytes).map_err(io::Error::other)
}

fn encode_exr(raster: &Raster) -> io::Result<Vec<u8>> {
    let size = (raster.width as usize, raster.height as usize);
    let pixel = |at: exr::math::Vec2<usize>| <(f32, f32, f32)>::from(raster.pixels[at.y() * size.0 + at.x()]);
    let image = Image::from_encoded_channels(size, exr::image::Encoding::SMALL_LOSSLESS, SpecificChannels::rgb(pixel));
    let mut bytes = Cursor::new(Vec::new());
    image.write().to_buffered(&mut bytes).map_err(io::Error::other)?;
    Ok(bytes.into_inner())
}
