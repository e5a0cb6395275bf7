//! Writing images. A file appears whole or not at all.

use super::for_screens::{encode_jpeg, encode_png, encode_webp};
use super::{Layers, Picture, exr_layers, pfm};
use crate::source::extension;
use crate::stored::luhdr;
use ludus_core::{Error, ErrorCode, Location, Result, memory, whole_file};
use std::collections::HashSet;
use std::io::{self, Cursor};
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Png,
    Jpeg,
    Webp,
    Exr,
    Pfm,
    Luhdr,
}

impl Format {
    pub fn of(path: &Path) -> Result<Self> {
        match extension(path).as_str() {
            "png" => Ok(Self::Png),
            "jpg" | "jpeg" => Ok(Self::Jpeg),
            "webp" => Ok(Self::Webp),
            "exr" => Ok(Self::Exr),
            "pfm" => Ok(Self::Pfm),
            "luhdr" => Ok(Self::Luhdr),
            _ => {
                let help = "end the name in .png, .jpg, .webp, .exr, .pfm or .luhdr";
                Err(Error::new(ErrorCode::Unsupported, "cannot tell which image format to write", help)
                    .at(Location::file(path)))
            }
        }
    }

    /// Whether light is tone-mapped in it.
    pub fn is_for_screens(self) -> bool {
        matches!(self, Self::Png | Self::Jpeg | Self::Webp)
    }

    /// The bits that a channel may have, with the usual number first.
    pub fn bit_depths(self) -> &'static [u8] {
        match self {
            Self::Png => &[8, 16],
            Self::Jpeg | Self::Webp => &[8],
            Self::Exr => &[32, 16],
            Self::Pfm | Self::Luhdr => &[32],
        }
    }

    /// The format that a path names, if it can hold an image of this size and depth.
    pub fn holding(path: &Path, size: [u32; 2], bit_depth: Option<u8>) -> Result<Self> {
        let format = Self::of(path)?;
        let (message, help) = match bit_depth {
            Some(bits) if !format.bit_depths().contains(&bits) => (
                format!("this format has no channels of {bits} bits"),
                "use 8 or 16 for a PNG, and 16 or 32 for an EXR",
            ),
            _ if format == Self::Webp && size[0].max(size[1]) > 16_384 => {
                ("a WebP has at most 16,384 pixels a side".into(), "write a PNG, or a smaller image")
            }
            _ => return Ok(format),
        };
        Err(Error::new(ErrorCode::Unsupported, message, help).at(Location::file(path)))
    }
}

/// Finds out, before hours of rendering, whether [`save`] could write this path. The file is not changed.
pub fn check_output(path: &Path) -> Result<()> {
    Format::of(path)?;
    whole_file::check(path)
}

/// The most memory that it takes to write some images of one size: as the layers of an EXR, or else one by one. A
/// Cryptomatte counts as five images, and alpha or 16 bits as one more each.
pub fn encoding_bytes(format: Format, images: u64, size: [u32; 2]) -> u64 {
    let pixels = u64::from(size[0]) * u64::from(size[1]);
    match format {
        // The colours, their compressed form in a buffer that grows by doubling, and the file.
        Format::Png | Format::Jpeg | Format::Webp => pixels * images * (3 + 6 + 3),
        Format::Exr => pixels * images * 12 + exr_layers::working_bytes(images, size),
        Format::Pfm => pixels * 12,
        Format::Luhdr => pixels * images * 16,
    }
}

fn check_memory(path: &Path, images: usize, size: [u32; 2]) -> Result<()> {
    memory::check("encoding the image", encoding_bytes(Format::of(path)?, images as u64, size))
        .map_err(|it| it.at(Location::file(path)))
}

/// Writes the format that the extension names.
pub fn save(path: &Path, picture: Picture) -> Result<()> {
    whole_file::write(path, &encode(path, picture)?)
}

/// What [`save`] writes.
pub fn encode(path: &Path, picture: Picture) -> Result<Vec<u8>> {
    let (raster, size) = (picture.raster, [picture.raster.width, picture.raster.height]);
    let format = Format::holding(path, size, picture.bit_depth)?;
    check_memory(path, 1 + usize::from(picture.mattes.is_some()) + usize::from(picture.bit_depth == Some(16)), size)?;
    let encoded = match format {
        Format::Png => encode_png(&picture).map_err(io::Error::other),
        Format::Jpeg => encode_jpeg(&picture),
        Format::Webp => encode_webp(&picture),
        Format::Exr => exr_layers::of_pictures(&[("", picture)], encode_exr),
        Format::Pfm => Ok(pfm::encode(raster)),
        Format::Luhdr => {
            let (counts, provenance) = picture.samples.ok_or_else(|| {
                let message =
                    "only the raw light of a render has the sample counts and the record that a .luhdr file holds";
                Error::new(ErrorCode::Unsupported, message, "write .exr or .pfm instead").at(Location::file(path))
            })?;
            Ok(luhdr::encode(raster, counts, (picture.mattes, picture.guides), provenance))
        }
    };
    encoded.map_err(|error| whole_file::unwritable(path, error))
}

/// A buffer for a file whose pixels may not compress at all. One that had to grow would take twice the memory.
pub(super) fn with_room_for(pixel_bytes: usize, rows: u32) -> Vec<u8> {
    Vec::with_capacity(pixel_bytes + pixel_bytes / 1024 + 16 * rows as usize + (1 << 16))
}

/// Writes several images of one size as the layers of one EXR file. An empty name gives the file's own colour.
pub fn save_layers(path: &Path, layers: &[(&str, Picture)]) -> Result<()> {
    check_layers(path, layers.iter().map(|(name, it)| (*name, [it.raster.width, it.raster.height])))?;
    exr_layers::of_pictures(layers, |layers| save_layers_by_rows(path, layers))
}

/// Like [`save_layers`], for images that need not be in memory whole.
pub fn save_layers_by_rows(path: &Path, layers: &Layers) -> Result<()> {
    check_layers(path, layers.layers.iter().map(|layer| (layer.name, layers.size)))?;
    Format::holding(path, layers.size, layers.bit_depth)?;
    check_memory(path, layers.weight(), layers.size)?;
    whole_file::write(path, &encode_exr(layers).map_err(|error| whole_file::unwritable(path, error))?)
}

/// Each layer is given by its name and its size.
fn check_layers<'a>(path: &Path, layers: impl ExactSizeIterator<Item = (&'a str, [u32; 2])>) -> Result<()> {
    let refuse =
        |message: &str, help| Err(Error::new(ErrorCode::InvalidSettings, message, help).at(Location::file(path)));
    if !matches!(Format::of(path), Ok(Format::Exr)) {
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
    let mut bytes = Cursor::new(with_room_for(12 * layers.weight() * width as usize * height as usize, height));
    exr_layers::encode(layers, &mut bytes).map_err(io::Error::other)?;
    super::exr_attributes::sort(bytes.get_mut()).expect("the encoder writes a whole header");
    Ok(bytes.into_inner())
}
