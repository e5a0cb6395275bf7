//! Reading images of every format.

use super::{luhdr, pfm};
use crate::source::{extension, read_named};
use crate::{Limits, Source};
use exr::prelude::{ReadChannels, ReadLayers, ReadSpecificChannel};
use glam::Vec3;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use ludus_math::color::linear_from_srgb;
use ludus_scene::{Error, Location, Provenance, Raster, Result, Texels, Texture};
use std::io::Cursor;
use std::path::Path;

/// What the integers in an image file stand for. Floating-point files are always linear.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Encoding {
    Srgb,
    Linear,
    Gamma(f32),
}

fn unreadable(reason: impl std::fmt::Display) -> Error {
    Error::malformed(
        format!("cannot decode the image: {reason}"),
        "it may be cut short; save it again as PNG, JPEG, WebP, TGA, EXR, HDR or PFM",
    )
}

/// Decodes an image by its content. `name` matters only for TGA, which has no signature.
pub fn decode_texture(name: &Path, bytes: &[u8], encoding: Encoding, limits: &Limits) -> Result<Texture> {
    if bytes.starts_with(&exr::meta::magic_number::BYTES) {
        return decode_exr(bytes, limits);
    }
    if pfm::is_pfm(bytes) {
        let Raster { width, height, pixels } = pfm::decode(bytes)?;
        limits.check_image([width, height].map(u64::from), 4, bytes.len())?;
        return Texture::new(width, height, Texels::Float(pixels.iter().map(|rgb| rgb.extend(1.0).into()).collect()));
    }
    #[cfg(feature = "gltf")]
    if bytes.starts_with(b"\xabKTX 20") {
        return decode_ktx2(bytes, encoding, limits);
    }
    let mut reader = ImageReader::new(Cursor::new(bytes));
    if extension(name) == "tga" {
        reader.set_format(ImageFormat::Tga);
    }
    let mut allowed = image::Limits::no_limits();
    allowed.max_alloc = Some(limits.most_unpacked(bytes.len()).saturating_mul(2));
    reader.limits(allowed);
    let decoder = reader.with_guessed_format().map_err(unreadable)?.into_decoder().map_err(unreadable)?;
    let pixel_bytes = decoder.color_type().bytes_per_pixel().max(4).into();
    limits.check_image(<[u32; 2]>::from(decoder.dimensions()).map(u64::from), pixel_bytes, bytes.len())?;
    let image = DynamicImage::from_decoder(decoder).map_err(unreadable)?;
    Texture::new(image.width(), image.height(), texels(image, encoding))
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

/// The first layer that has R, G and B, or else Y.
fn decode_exr(bytes: &[u8], limits: &Limits) -> Result<Texture> {
    let metadata = exr::meta::MetaData::read_from_buffered(bytes, false).map_err(unreadable)?;
    for size in metadata.headers.iter().map(|header| header.layer_size) {
        limits.check_image([size.x() as u64, size.y() as u64], 16, bytes.len())?;
    }
    type Rows = (usize, Vec<[f32; 4]>);
    let blank = |size: exr::math::Vec2<usize>| -> Rows { (size.x(), vec![[0.0; 4]; size.area()]) };
    let set = |rows: &mut Rows, at: exr::math::Vec2<usize>, texel| rows.1[at.y() * rows.0 + at.x()] = texel;
    let read = || exr::prelude::read().no_deep_data().largest_resolution_level();
    let has_red = |header: &exr::meta::header::Header| header.channels.list.iter().any(|channel| channel.name == *"R");
    let (width, texels) = if metadata.headers.iter().any(has_red) {
        let channels =
            read().rgba_channels(|size, _| blank(size), move |rows, at, (r, g, b, a)| set(rows, at, [r, g, b, a]));
        let image = channels.first_valid_layer().all_attributes().from_buffered(Cursor::new(bytes));
        image.map_err(unreadable)?.layer_data.channel_data.pixels
    } else {
        let channels = read().specific_channels().required("Y");
        let channels =
            channels.collect_pixels(|size, _| blank(size), move |rows, at, (y,)| set(rows, at, [y, y, y, 1.0]));
        let image = channels.first_valid_layer().all_attributes().from_buffered(Cursor::new(bytes));
        image.map_err(unreadable)?.layer_data.channel_data.pixels
    };
    Texture::new(width as u32, (texels.len() / width.max(1)) as u32, Texels::Float(texels))
}

pub fn read_texture(source: &dyn Source, path: &Path, encoding: Encoding) -> Result<Texture> {
    decode_texture(path, &read_named(source, path)?, encoding, &source.limits())
        .map_err(|error| error.at(Location::file(path)))
}

/// What a capture holds beside its pixels: each pixel's sample count, and how the samples were made.
type Samples = (Vec<u32>, Provenance);

/// Whether a file's name says that its colours are made for a screen, and so are not light.
pub fn is_for_screens(path: &Path) -> bool {
    ["png", "jpg", "jpeg", "tga", "webp", "ktx2"].contains(&extension(path).as_str())
}

/// The linear pixels of any image file, and for a capture, its samples.
pub fn read_image(source: &dyn Source, path: &Path) -> Result<(Raster, Option<Samples>)> {
    let bytes = read_named(source, path)?;
    let located = |error: Error| error.at(Location::file(path));
    if extension(path) == "luhdr" {
        let capture = luhdr::decode(&bytes).map_err(located)?;
        let size = [capture.raster.width, capture.raster.height].map(u64::from);
        source.limits().check_image(size, 16, bytes.len()).map_err(located)?;
        return Ok((capture.raster, Some((capture.counts, capture.provenance))));
    }
    let texture = decode_texture(path, &bytes, Encoding::Srgb, &source.limits()).map_err(located)?;
    let [width, height] = texture.size();
    let pixels = match texture.texels() {
        // Other renderers' filters leave negative values, which a comparison must see.
        Texels::Float(texels) => texels.iter().map(|texel| Vec3::from_slice(texel)).collect(),
        _ => (0..width * height).map(|index| texture.texel(index % width, index / width).truncate()).collect(),
    };
    Ok((Raster { width, height, pixels }, None))
}
