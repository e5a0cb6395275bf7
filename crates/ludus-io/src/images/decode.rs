//! Reading images of every format.

use super::error::unreadable;
use super::{Mark, Partial, exr, pfm, tiff};
use crate::source::{Convention, ENDINGS, extension, read_named};
use crate::stored::luhdr;
use crate::{Limits, Note, Source};
use glam::Vec3;
use image::codecs::hdr::HdrDecoder;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use ludus_core::{Error, Location, Result};
use ludus_math::color::linear_from_srgb;
use ludus_scene::{Guide, Matte, Provenance, RgbImage, Texels, Texture};
use std::io::{Cursor, Read};
use std::path::Path;

/// What the integers in an image file stand for. Floating-point files are always linear.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Encoding {
    Srgb,
    Linear,
    Gamma(f32),
}

/// Decodes an image by its content. `name` matters only for TGA, which has no signature.
pub fn decode_texture(name: &Path, bytes: &[u8], encoding: Encoding, limits: &Limits) -> Result<Texture> {
    decode_texture_as(name, bytes, encoding, Convention::Standard, limits)
}

pub fn decode_texture_as(
    name: &Path,
    bytes: &[u8],
    encoding: Encoding,
    convention: Convention,
    limits: &Limits,
) -> Result<Texture> {
    if bytes.starts_with(&::exr::meta::magic_number::BYTES) {
        return exr::decode(bytes, encoding != Encoding::Linear, convention, limits);
    }
    if pfm::is_pfm(bytes) {
        let RgbImage { width, height, pixels } = pfm::decode(bytes)?;
        limits.check_image([width, height].map(u64::from), 8, bytes.len())?;
        let texels = pixels.iter().map(|rgb| rgb.extend(1.0).into()).collect();
        return Texture::repaired(width, height, Texels::Float(texels));
    }
    #[cfg(feature = "gltf")]
    if bytes.starts_with(b"\xabKTX 20") {
        return decode_ktx2(bytes, encoding, limits);
    }
    // A Radiance file begins with the name of the program that wrote it, and the library knows only one.
    if bytes.starts_with(b"#?") {
        let rest = &bytes[memchr::memchr(b'\n', bytes).unwrap_or(0)..];
        let decoder = HdrDecoder::new(b"#?RADIANCE".chain(rest)).map_err(unreadable)?;
        return decode_with(decoder, bytes.len(), encoding, limits);
    }
    let mut reader = ImageReader::new(Cursor::new(bytes));
    if extension(name) == "tga" {
        reader.set_format(ImageFormat::Tga);
    }
    let mut allowed = image::Limits::no_limits();
    allowed.max_alloc = Some(limits.most_unpacked(bytes.len()).saturating_mul(2));
    reader.limits(allowed);
    let reader = reader.with_guessed_format().map_err(unreadable)?;
    match (reader.format(), reader.into_decoder()) {
        (Some(ImageFormat::Tiff), Err(image::ImageError::Unsupported(_))) => {
            texture(tiff::decode(bytes, limits)?, encoding)
        }
        (_, decoder) => decode_with(decoder.map_err(unreadable)?, bytes.len(), encoding, limits),
    }
}

fn decode_with(
    decoder: impl ImageDecoder,
    packed_bytes: usize,
    encoding: Encoding,
    limits: &Limits,
) -> Result<Texture> {
    let pixel_bytes = decoder.color_type().bytes_per_pixel().max(4).into();
    limits.check_image(<[u32; 2]>::from(decoder.dimensions()).map(u64::from), pixel_bytes, packed_bytes)?;
    texture(DynamicImage::from_decoder(decoder).map_err(unreadable)?, encoding)
}

fn texture(image: DynamicImage, encoding: Encoding) -> Result<Texture> {
    Texture::repaired(image.width(), image.height(), texels(image, encoding))
}

fn texels(image: DynamicImage, encoding: Encoding) -> Texels {
    let channel_bytes = image.color().bytes_per_pixel() / image.color().channel_count();
    let bytes = |image: DynamicImage| bytemuck::cast_slice(&image.into_rgba8().into_raw()).to_vec();
    let floats = |image: DynamicImage, decode: &dyn Fn(f32) -> f32| {
        let decode_color = |&[r, g, b, a]: &[f32; 4]| [decode(r), decode(g), decode(b), a];
        Texels::Float(bytemuck::cast_slice(&image.into_rgba32f().into_raw()).iter().map(decode_color).collect())
    };
    match (channel_bytes, encoding) {
        (1, Encoding::Srgb) => Texels::Srgb8(bytes(image)),
        (1, Encoding::Linear) => Texels::Linear8(bytes(image)),
        (4, _) | (_, Encoding::Linear) => floats(image, &|value| value),
        (_, Encoding::Srgb) => floats(image, &linear_from_srgb),
        (_, Encoding::Gamma(gamma)) => floats(image, &|value| value.powf(gamma)),
    }
}

/// The largest level of a Basis Universal texture.
#[cfg(feature = "gltf")]
fn decode_ktx2(bytes: &[u8], encoding: Encoding, limits: &Limits) -> Result<Texture> {
    let refuse = |error| unreadable(format_args!("it is no whole KTX2 file of Basis Universal ({error:?})"));
    let file = basisu::Transcoder::new(bytes).map_err(refuse)?;
    let (width, height) = file.base_dimensions();
    limits.check_image([width, height].map(u64::from), 4, bytes.len())?;
    let rgba = file.transcode(0, basisu::TargetFormat::Rgba32, basisu::DecodeFlags::NONE).map_err(refuse)?;
    let image = image::RgbaImage::from_raw(width, height, rgba).ok_or_else(|| unreadable("it has too few texels"))?;
    Texture::new(width, height, texels(image.into(), encoding))
}

/// What to tell the user of an image that had texels which are not finite.
pub fn flaws_note(path: &Path, texture: &Texture) -> Option<String> {
    let (path, count) = (path.display(), texture.repaired_count());
    let subject = if count == 1 { "1 texel that is".into() } else { format!("{count} texels that are") };
    (count > 0).then(|| format!("\"{path}\" has {subject} not finite: an infinite one is bounded, and a NaN is black"))
}

pub fn read_texture(source: &dyn Source, path: &Path, encoding: Encoding) -> Result<Texture> {
    decode_texture(path, &read_named(source, path)?, encoding, &source.limits())
        .map_err(|error| error.at(Location::file(path)))
}

/// Whether a file's name says that its colours are made for a screen, and so are not light.
pub fn is_for_screens(path: &Path) -> bool {
    ENDINGS[3..].contains(&extension(path).as_str())
}

/// What any image file holds.
pub struct ImageFile {
    /// Linear, and premultiplied by alpha.
    pub raster: RgbImage,
    /// A file whose pixels are all opaque has none, unless it is a capture.
    pub mattes: Option<Vec<Matte>>,
    pub guides: Option<Vec<Guide>>,
    /// A capture's sample count for each pixel, and how the samples were made.
    pub samples: Option<(Vec<u32>, Provenance)>,
    pub partial: Option<Partial>,
}

/// Reads an image, with a note if any pixel was not finite.
pub fn read_image(source: &dyn Source, path: &Path, notes: &mut Vec<Note>) -> Result<ImageFile> {
    let bytes = read_named(source, path)?;
    let partial = Mark::in_header(path, Cursor::new(&bytes)).and_then(Mark::partial);
    let located = |error: Error| error.at(Location::file(path));
    if extension(path) == "luhdr" {
        let capture = luhdr::decode(&bytes).map_err(located)?;
        let size = [capture.raster.width, capture.raster.height].map(u64::from);
        // Its pixels are in memory already.
        source.limits().check_image(size, 0, bytes.len()).map_err(located)?;
        let samples = Some((capture.counts, capture.provenance));
        return Ok(ImageFile {
            raster: capture.raster,
            mattes: capture.mattes,
            guides: capture.guides,
            samples,
            partial,
        });
    }
    let texture = decode_texture(path, &bytes, Encoding::Srgb, &source.limits()).map_err(located)?;
    notes.extend(flaws_note(path, &texture).map(Note::new));
    let [width, height] = texture.size();
    ludus_core::memory::check("the image", 12 * u64::from(width) * u64::from(height)).map_err(located)?;
    let mut pixels: Vec<Vec3> = match texture.texels() {
        // Other renderers' filters leave negative values, which a comparison must see.
        Texels::Float(texels) => texels.iter().map(|texel| Vec3::from_slice(texel)).collect(),
        _ => (0..width as usize * height as usize).map(|index| texture.texel_at(index).truncate()).collect(),
    };
    let alphas = || (0..width as usize * height as usize).map(|index| texture.texel_at(index).w);
    let mattes = alphas().any(|alpha| alpha < 1.0).then(|| Vec::from_iter(alphas().map(Matte::of_alpha)));
    if mattes.is_some() && is_for_screens(path) {
        pixels.iter_mut().zip(alphas()).for_each(|(pixel, alpha)| *pixel *= alpha);
    }
    Ok(ImageFile { raster: RgbImage { width, height, pixels }, mattes, guides: None, samples: None, partial })
}
