//! The kinds of TIFF file that the `image` crate leaves out: grey floats, grey with alpha, palettes, and YCbCr.

use super::error::unreadable;
use crate::Limits;
use glam::{Mat3, Vec3};
use image::{DynamicImage, ImageBuffer, Pixel};
use ludus_core::Result;
use std::borrow::Cow;
use std::io::Cursor;
use tiff::ColorType;
use tiff::decoder::{Decoder, DecodingResult};
use tiff::tags::Tag;

/// The entry of a file's directory that says it has a palette, in each byte order, with the place of its value.
const PALETTE_ENTRIES: [([u8; 10], usize); 2] =
    [([6, 1, 3, 0, 1, 0, 0, 0, 3, 0], 8), ([1, 6, 0, 3, 0, 0, 0, 1, 0, 3], 9)];

pub(super) fn decode(bytes: &[u8], limits: &Limits) -> Result<DynamicImage> {
    let mut file = Decoder::new(Cursor::new(bytes)).map_err(unreadable)?;
    let (width, height) = file.dimensions().map_err(unreadable)?;
    limits.check_image([width, height].map(u64::from), 16, bytes.len())?;
    let palette = file.find_tag_unsigned_vec::<u16>(Tag::ColorMap).map_err(unreadable)?;
    // The library refuses a palette, but reads its indices if the file calls them grey.
    let (mut bytes, (entry, value)) = (Cow::from(bytes), PALETTE_ENTRIES[usize::from(bytes.starts_with(b"MM"))]);
    let directory = file.ifd_pointer().filter(|_| palette.is_some()).map(|it| it.0 as usize);
    if let Some(place) = directory.and_then(|start| Some(start + memchr::memmem::find(bytes.get(start..)?, &entry)?)) {
        bytes.to_mut()[place + value] = 1;
    }
    let mut allowed = tiff::decoder::Limits::default();
    allowed.decoding_buffer_size = usize::try_from(limits.most_unpacked(bytes.len())).unwrap_or(usize::MAX);
    allowed.intermediate_buffer_size = allowed.decoding_buffer_size;
    let mut file = Decoder::new(Cursor::new(&bytes)).map_err(unreadable)?.with_limits(allowed);
    let (kind, size) = (file.colortype().map_err(unreadable)?, [width, height]);
    let floats = |values: Vec<f32>| match kind {
        ColorType::Gray(_) => image::<image::Rgb<f32>>(size, values.into_iter().flat_map(|it| [it; 3]).collect()),
        ColorType::RGB(_) => image::<image::Rgb<f32>>(size, values),
        ColorType::RGBA(_) => image::<image::Rgba<f32>>(size, values),
        _ => None,
    };
    let image = match (kind, file.read_image().map_err(unreadable)?, palette) {
        (ColorType::Gray(bits @ (1 | 2 | 4 | 8)), DecodingResult::U8(packed), Some(palette)) => {
            looked_up(size, &packed, bits.into(), &palette)
        }
        (ColorType::Multiband { num_samples: 2, .. }, DecodingResult::U8(values), _) => {
            image::<image::LumaA<u8>>(size, values)
        }
        (ColorType::Multiband { num_samples: 2, .. }, DecodingResult::U16(values), _) => {
            image::<image::LumaA<u16>>(size, values)
        }
        (ColorType::YCbCr(8), DecodingResult::U8(values), _) => {
            image::<image::Rgb<u8>>(size, values.as_chunks().0.iter().flat_map(rgb_from_ycbcr).collect())
        }
        (_, DecodingResult::F16(values), _) => floats(values.into_iter().map(f32::from).collect()),
        (_, DecodingResult::F32(values), _) => floats(values),
        (_, DecodingResult::F64(values), _) => floats(values.into_iter().map(|it| it as f32).collect()),
        _ => None,
    };
    image.ok_or_else(|| unreadable(format_args!("this TIFF file's layout of {kind:?} is not supported")))
}

fn image<P: Pixel>([width, height]: [u32; 2], values: Vec<P::Subpixel>) -> Option<DynamicImage>
where
    DynamicImage: From<ImageBuffer<P, Vec<P::Subpixel>>>,
{
    ImageBuffer::from_raw(width, height, values).map(DynamicImage::from)
}

/// A palette lists all its reds, then its greens, then its blues. Each row of indices begins at a whole byte.
fn looked_up(size: [u32; 2], packed: &[u8], bits: usize, palette: &[u16]) -> Option<DynamicImage> {
    let (width, count) = (size[0] as usize, 1 << bits);
    let palette = palette.get(..3 * count)?;
    let index = |row: &[u8], x: usize| usize::from(row[x * bits / 8] >> (8 - bits - x * bits % 8)) % count;
    let indices =
        packed.chunks_exact((width * bits).div_ceil(8).max(1)).flat_map(|row| (0..width).map(|x| index(row, x)));
    let colors = indices.flat_map(|index| [0, 1, 2].map(|channel| (palette[channel * count + index] >> 8) as u8));
    image::<image::Rgb<u8>>(size, colors.collect())
}

/// ITU-T T.871, "JPEG File Interchange Format", section 7.
fn rgb_from_ycbcr(ycbcr: &[u8; 3]) -> [u8; 3] {
    let matrix = Mat3::from_cols(Vec3::ONE, Vec3::new(0.0, -0.344_136, 1.772), Vec3::new(1.402, -0.714_136, 0.0));
    (matrix * (Vec3::from(ycbcr.map(f32::from)) - Vec3::new(0.0, 128.0, 128.0))).round().to_array().map(|it| it as u8)
}
