//! Encoding images as the layers of an OpenEXR file. Their pixels are asked for a few rows at a time, so a layer that
//! can be computed in rows is never held whole.

use super::Partial;
use exr::block::writer::ChunksWriter;
use exr::block::{BlockIndex, UncompressedBlock};
use exr::image::Encoding;
use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Image, WritableImage};
use glam::Vec3;
use ludus_scene::RgbImage;
use rayon::prelude::*;
use std::borrow::Cow;
use std::io::{Seek, Write};
use std::ops::Range;

const ENCODING: Encoding = Encoding::SMALL_LOSSLESS;
/// That encoding compresses this many rows together.
const BLOCK_ROWS: u64 = 16;
/// The most pixel data that the threads share at a time.
const BATCH_BYTES: u64 = 64 << 20;
/// With several blocks for each thread, the threads end a batch at about the same time.
const BATCH_BLOCKS_PER_THREAD: u64 = 8;
/// A block is held as pixels, as channels, as the compressor's two working copies, and compressed.
const BLOCK_COPIES: u64 = 5;

type PixelsOf<'a> = dyn Fn(Range<usize>) -> Vec<Cow<'a, [Vec3]>> + Sync + 'a;

/// Images of one size.
pub struct Layers<'a, 'b> {
    /// An empty name gives the file's own colour.
    pub names: &'b [&'b str],
    pub size: [u32; 2],
    pub partial: Option<Partial>,
    /// Gives some pixels of each layer. They are counted in rows from the top.
    pub pixels: &'b PixelsOf<'a>,
}

/// The bytes of a block, and how many blocks make a batch.
fn batch(layers: u64, [width, height]: [u32; 2]) -> (u64, u64) {
    let block_bytes = layers * u64::from(width) * BLOCK_ROWS.min(height.into()) * size_of::<Vec3>() as u64;
    let most =
        (BATCH_BLOCKS_PER_THREAD * rayon::current_num_threads() as u64).min(u64::from(height).div_ceil(BLOCK_ROWS));
    (block_bytes, (BATCH_BYTES / block_bytes.max(1)).min(most).max(1))
}

/// The most memory that [`encode`] takes besides the file.
pub(super) fn working_bytes(layers: u64, size: [u32; 2]) -> u64 {
    let (block_bytes, blocks) = batch(layers, size);
    block_bytes * (blocks + (BLOCK_COPIES - 1) * blocks.min(rayon::current_num_threads() as u64))
}

/// Calls `take` with whole images as layers. They must have one size.
pub(super) fn of_rasters<T>(
    layers: &[(&str, &RgbImage)],
    partial: Option<Partial>,
    take: impl FnOnce(&Layers) -> T,
) -> T {
    let names = Vec::from_iter(layers.iter().map(|(name, _)| *name));
    let pixels = |range: Range<usize>| layers.iter().map(|(_, it)| it.pixels[range.clone()].into()).collect();
    take(&Layers { names: &names, size: [layers[0].1.width, layers[0].1.height], partial, pixels: &pixels })
}

pub(super) fn encode(layers: &Layers, file: impl Write + Seek) -> exr::error::UnitResult {
    let mut channels = Vec::new();
    for (layer, name) in layers.names.iter().enumerate() {
        for (axis, letter) in ["R", "G", "B"].into_iter().enumerate() {
            channels.push((if name.is_empty() { letter.into() } else { format!("{name}.{letter}") }, layer, axis));
        }
    }
    // A file holds its channels in the order of their names.
    channels.sort();
    let described = channels.iter().map(|(name, ..)| AnyChannel::new(name.as_str(), FlatSamples::F32(Vec::new())));
    let [width, height] = layers.size.map(|side| side as usize);
    let mut outline = Image::from_encoded_channels((width, height), ENCODING, AnyChannels::sort(described.collect()));
    outline.layer_data.attributes.comments = layers.partial.map(|it| it.to_string().as_str().into());

    let block = |index: BlockIndex| {
        let (first, length) = (index.pixel_position.y() * width, index.pixel_size.area());
        let pixels = (layers.pixels)(first..first + length);
        let mut data = vec![0; length * channels.len() * size_of::<f32>()];
        let lines = (0..length).step_by(width).flat_map(|start| channels.iter().map(move |channel| (start, channel)));
        for (line, (start, &(_, layer, axis))) in data.as_chunks_mut().0.chunks_mut(width).zip(lines) {
            line.iter_mut().zip(&pixels[layer][start..]).for_each(|(bytes, pixel)| *bytes = pixel[axis].to_ne_bytes());
        }
        UncompressedBlock { index, data }
    };
    exr::block::write(file, outline.write().infer_meta_data(), true, |meta, writer| {
        let indices = Vec::from_iter(meta.enumerate_ordered_header_block_indices());
        for batch in indices.chunks(batch(layers.names.len() as u64, layers.size).1 as usize) {
            let chunks =
                batch.par_iter().with_max_len(1).map(|&(_, index)| block(index).compress_to_chunk(&meta.headers));
            for (&(place, _), chunk) in batch.iter().zip(chunks.collect::<Vec<_>>()) {
                writer.write_chunk(place, chunk?)?;
            }
        }
        Ok(())
    })
}
