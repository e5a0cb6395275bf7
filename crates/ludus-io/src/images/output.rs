//! Writing images. A file appears whole or not at all.

use super::partial::PNG_KEYWORD;
use super::{Display, Layers, Partial, exr_layers, pfm};
use crate::source::extension;
use crate::stored::luhdr;
use ludus_core::{Error, ErrorCode, Location, Result, memory, whole_file};
use ludus_scene::{Provenance, RgbImage};
use std::collections::HashSet;
use std::io::{self, Cursor};
use std::path::Path;

/// All that a file may hold of an image.
#[derive(Clone, Copy)]
pub struct Picture<'a> {
    pub raster: &'a RgbImage,
    /// Each pixel's count, and the render's record.
    pub samples: Option<(&'a [u32], &'a Provenance)>,
    pub partial: Option<Partial>,
    pub display: Display,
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

/// Finds out, before hours of rendering, whether [`save`] could write this path. The file is not changed.
pub fn check_output(path: &Path) -> Result<()> {
    format_of(path)?;
    whole_file::check(path)
}

/// Whether several images go into this one file.
pub fn has_layers(path: &Path) -> bool {
    matches!(format_of(path), Ok(Format::Exr))
}

/// The most memory that it takes to write some images of one size: as the layers of an EXR, or else one by one.
pub fn encoding_bytes(path: &Path, images: u64, size: [u32; 2]) -> Result<u64> {
    let pixels = u64::from(size[0]) * u64::from(size[1]);
    Ok(match format_of(path)? {
        // The colours, their compressed form in a buffer that grows by doubling, and the file.
        Format::Png => pixels * (3 + 6 + 3),
        Format::Exr => pixels * images * 12 + exr_layers::working_bytes(images, size),
        Format::Pfm => pixels * 12,
        Format::Luhdr => pixels * 16,
    })
}

fn check_memory(path: &Path, images: usize, size: [u32; 2]) -> Result<()> {
    memory::check("encoding the image", encoding_bytes(path, images as u64, size)?)
        .map_err(|it| it.at(Location::file(path)))
}

/// Writes the format that the extension names.
pub fn save(path: &Path, picture: Picture) -> Result<()> {
    whole_file::write(path, &encode(path, picture)?)
}

/// What [`save`] writes.
pub fn encode(path: &Path, Picture { raster, samples, partial, display }: Picture) -> Result<Vec<u8>> {
    check_memory(path, 1, [raster.width, raster.height])?;
    let encoded = match format_of(path)? {
        Format::Png => encode_png(raster, display, partial).map_err(io::Error::other),
        Format::Exr => exr_layers::of_rasters(&[("", raster)], partial, encode_exr),
        Format::Pfm => Ok(pfm::encode(raster)),
        Format::Luhdr => {
            let (counts, provenance) = samples.ok_or_else(|| {
                let message =
                    "only the raw light of a render has the sample counts and the record that a .luhdr file holds";
                Error::new(ErrorCode::Unsupported, message, "write .exr or .pfm instead").at(Location::file(path))
            })?;
            Ok(luhdr::encode(raster, counts, provenance))
        }
    };
    encoded.map_err(|error| whole_file::unwritable(path, error))
}

fn encode_png(raster: &RgbImage, display: Display, partial: Option<Partial>) -> Result<Vec<u8>, png::EncodingError> {
    let rgb = display.srgb_pixels(&raster.pixels).into_flattened();
    let mut bytes = with_room_for(rgb.len(), raster.height);
    let mut encoder = png::Encoder::new(&mut bytes, raster.width, raster.height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    encoder.set_filter(png::Filter::Adaptive);
    if let Some(partial) = partial {
        encoder.add_text_chunk(PNG_KEYWORD.into(), partial.to_string())?;
    }
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&rgb)?;
    writer.finish()?;
    Ok(bytes)
}

/// A buffer for a file whose pixels may not compress at all. One that had to grow would take twice the memory.
fn with_room_for(pixel_bytes: usize, rows: u32) -> Vec<u8> {
    Vec::with_capacity(pixel_bytes + pixel_bytes / 1024 + 16 * rows as usize + (1 << 16))
}

/// Writes several images of one size as the layers of one EXR file. An empty name gives the file's own colour.
pub fn save_layers(path: &Path, layers: &[(&str, &RgbImage)], partial: Option<Partial>) -> Result<()> {
    check_layers(path, layers.iter().map(|&(name, raster)| (name, [raster.width, raster.height])))?;
    exr_layers::of_rasters(layers, partial, |layers| save_layers_by_rows(path, layers))
}

/// Like [`save_layers`], for images that need not be in memory whole.
pub fn save_layers_by_rows(path: &Path, layers: &Layers) -> Result<()> {
    check_layers(path, layers.names.iter().map(|&name| (name, layers.size)))?;
    check_memory(path, layers.names.len(), layers.size)?;
    whole_file::write(path, &encode_exr(layers).map_err(|error| whole_file::unwritable(path, error))?)
}

/// Each layer is given by its name and its size.
fn check_layers<'a>(path: &Path, layers: impl ExactSizeIterator<Item = (&'a str, [u32; 2])>) -> Result<()> {
    let refuse =
        |message: &str, help| Err(Error::new(ErrorCode::InvalidSettings, message, help).at(Location::file(path)));
    if !has_layers(path) {
        return refuse("only an EXR file has layers", "end the name in .exr");
    }
    let count = layers.len();
    let (names, sizes): (HashSet<_>, HashSet<_>) = layers.filter(|(name, _)| name.is_ascii()).unzip();
    if names.len() != count || sizes.len() != 1 {
        return refuse(
            "the layers do not fit in one file",
            "give at least one, of one size, each with its own ASCII name",
        );
    }
    Ok(())
}

/// The file is put together in memory, since it begins with a table of where each compressed block lies.
fn encode_exr(layers: &Layers) -> io::Result<Vec<u8>> {
    let [width, height] = layers.size;
    let mut bytes = Cursor::new(with_room_for(12 * layers.names.len() * width as usize * height as usize, height));
    exr_layers::encode(layers, &mut bytes).map_err(io::Error::other)?;
    Ok(bytes.into_inner())
}
