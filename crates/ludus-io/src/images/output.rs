//! Writing images. A file appears whole or not at all.

use super::partial::PNG_KEYWORD;
use super::{Display, Partial, pfm};
use crate::source::extension;
use crate::stored::luhdr;
use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Image, WritableImage};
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

/// The most memory for each pixel that it takes to write some images: as the layers of an EXR, or else one by one.
pub fn encoding_bytes(path: &Path, images: u64) -> Result<u64> {
    Ok(match format_of(path)? {
        // The colours, their compressed form in a buffer that grows by doubling, and the file.
        Format::Png => 3 + 6 + 3,
        // The channels apart, and the file.
        Format::Exr => images * (12 + 12),
        Format::Pfm => 12,
        Format::Luhdr => 16,
    })
}

fn check_memory(path: &Path, images: usize, pixels: usize) -> Result<()> {
    memory::check("encoding the image", encoding_bytes(path, images as u64)? * pixels as u64)
        .map_err(|it| it.at(Location::file(path)))
}

/// Writes the format that the extension names.
pub fn save(path: &Path, picture: Picture) -> Result<()> {
    whole_file::write(path, &encode(path, picture)?)
}

/// What [`save`] writes.
pub fn encode(path: &Path, Picture { raster, samples, partial, display }: Picture) -> Result<Vec<u8>> {
    check_memory(path, 1, raster.pixels.len())?;
    let encoded = match format_of(path)? {
        Format::Png => encode_png(raster, display, partial).map_err(io::Error::other),
        Format::Exr => encode_exr(&[("", raster)], partial),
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
    let rgb: Vec<u8> = raster.pixels.iter().flat_map(|&pixel| display.srgb_bytes(pixel)).collect();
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
    let refuse =
        |message: &str, help| Err(Error::new(ErrorCode::InvalidSettings, message, help).at(Location::file(path)));
    if extension(path) != "exr" {
        return refuse("only an EXR file has layers", "end the name in .exr");
    }
    let names: HashSet<&str> = layers.iter().map(|(name, _)| *name).filter(|name| name.is_ascii()).collect();
    let sizes: HashSet<_> = layers.iter().map(|(_, raster)| [raster.width, raster.height]).collect();
    if names.len() != layers.len() || sizes.len() != 1 {
        return refuse(
            "the layers do not fit in one file",
            "give at least one, of one size, each with its own ASCII name",
        );
    }
    check_memory(path, layers.len(), layers[0].1.pixels.len())?;
    whole_file::write(path, &encode_exr(layers, partial).map_err(|error| whole_file::unwritable(path, error))?)
}

fn encode_exr(layers: &[(&str, &RgbImage)], partial: Option<Partial>) -> io::Result<Vec<u8>> {
    let channels = layers.iter().flat_map(|&(layer, raster)| {
        ["R", "G", "B"].into_iter().enumerate().map(move |(axis, channel)| {
            let name = if layer.is_empty() { channel.into() } else { format!("{layer}.{channel}") };
            AnyChannel::new(name.as_str(), FlatSamples::F32(raster.pixels.iter().map(|pixel| pixel[axis]).collect()))
        })
    });
    let size = (layers[0].1.width as usize, layers[0].1.height as usize);
    let mut image =
        Image::from_encoded_channels(size, exr::image::Encoding::SMALL_LOSSLESS, AnyChannels::sort(channels.collect()));
    image.layer_data.attributes.comments = partial.map(|it| it.to_string().as_str().into());
    let mut bytes = Cursor::new(with_room_for(12 * layers.len() * size.0 * size.1, layers[0].1.height));
    image.write().to_buffered(&mut bytes).map_err(io::Error::other)?;
    Ok(bytes.into_inner())
}
