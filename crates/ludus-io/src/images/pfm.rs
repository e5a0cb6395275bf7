//! Portable float maps: a text header, then rows of `f32` from the bottom up.

use glam::Vec3;
use ludus_core::{Error, Result};
use ludus_scene::RgbImage;

pub fn is_pfm(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PF") || bytes.starts_with(b"Pf")
}

pub fn encode(raster: &RgbImage) -> Vec<u8> {
    let mut bytes = format!("PF\n{} {}\n-1.0\n", raster.width, raster.height).into_bytes();
    bytes.reserve_exact(size_of_val(&raster.pixels[..]));
    let rows = raster.pixels.chunks(raster.width as usize).rev();
    bytes.extend(rows.flatten().flat_map(|pixel| pixel.to_array()).flat_map(f32::to_le_bytes));
    bytes
}

pub fn decode(bytes: &[u8]) -> Result<RgbImage> {
    let malformed = |message: &str| Error::malformed(message, "write the image again");
    let mut words = bytes.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).skip(1);
    let mut word = || words.next().and_then(|word| str::from_utf8(word).ok()).unwrap_or_default();
    let (width, height, scale_word) = (word().parse::<u32>(), word().parse::<u32>(), word());
    let (Ok(width @ 1..), Ok(height @ 1..), Ok(scale)) = (width, height, scale_word.parse::<f32>()) else {
        return Err(malformed("the PFM header does not give a width, a height and a scale"));
    };
    let channels = if bytes.starts_with(b"PF") { 3 } else { 1 };
    let header_end = scale_word.as_ptr().addr() - bytes.as_ptr().addr() + scale_word.len();
    // Counted from the end, because the header's last line may end in one byte or in two.
    let data_bytes = u128::from(width) * u128::from(height) * 4 * channels as u128;
    let start = (bytes.len() as u128).saturating_sub(data_bytes) as usize;
    if start <= header_end || !bytes[header_end..start].iter().all(u8::is_ascii_whitespace) {
        return Err(malformed("the PFM data is cut short, or does not match the size in its header"));
    }
    ludus_core::memory::check("decoding the image", 12 * u64::from(width) * u64::from(height))?;
    let float =
        |&word: &[u8; 4]| scale.abs() * if scale < 0.0 { f32::from_le_bytes(word) } else { f32::from_be_bytes(word) };
    let rows = bytes[start..].as_chunks().0.chunks(width as usize * channels).rev();
    let pixel = |words: &[[u8; 4]]| Vec3::from([0, 1, 2].map(|channel| float(&words[channel % channels])));
    let mut pixels = Vec::with_capacity(width as usize * height as usize);
    pixels.extend(rows.flat_map(|row| row.chunks(channels).map(pixel)));
    Ok(RgbImage { width, height, pixels })
}
