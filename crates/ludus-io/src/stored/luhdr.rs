//! The `.luhdr` capture format. `docs/images.md` gives its layout.

use glam::{Mat4, Vec3};
use ludus_core::{Error, ErrorCode, Result, memory};
use ludus_math::random::Sampler;
use ludus_scene::{Capture, Filter, Guide, LightSampling, Matte, Provenance, RgbImage};
use std::io::Read;
use xxhash_rust::xxh3::xxh3_128;

const MAGIC: &[u8; 8] = b"LUHDR01\0";
const VERSION: u32 = 3;
const FIRST_VERSION_WITH_CHECKSUM: u32 = 3;
const CHECKSUM_BYTES: usize = 16;
/// How far a scattered ray reaches: without end, in effect.
const SECONDARY_RANGE: f32 = 1e30;

const LEAST_HEADER: usize = 256;
const RANGES_AT: usize = 224;

const CPU: u32 = 1;
const CENTER_RAYS: u32 = 2;
const ORTHOGRAPHIC: u32 = 4;
const REVERSE_Z: u32 = 8;
const INFINITE_FAR: u32 = 16;
const PARTIAL: u32 = 32;
const GPU: u32 = 64;
const OPTICAL: u32 = 256;
const HISTORY: u32 = 512;
const ALPHA: u32 = 1024;
const GUIDES: u32 = 2048;
const ADAPTIVE: u32 = 4096;

pub fn encode(
    raster: &RgbImage,
    counts: &[u32],
    (mattes, guides): (Option<&[Matte]>, Option<&[Guide]>),
    record: &Provenance,
) -> Vec<u8> {
    let header_size = LEAST_HEADER.max(RANGES_AT + 8 * record.ranges.len());
    let flags = [
        (if record.on_gpu { GPU } else { CPU } | REVERSE_Z, true),
        (CENTER_RAYS, record.filter == Filter::Center),
        (if record.orthographic { ORTHOGRAPHIC } else { INFINITE_FAR }, true),
        (OPTICAL, record.wavelength_meters > 0.0),
        (HISTORY, record.has_history),
        (ALPHA, mattes.is_some()),
        (GUIDES, guides.is_some()),
        (ADAPTIVE, record.is_adaptive),
        (PARTIAL, record.reached(counts) < record.target),
    ];
    let flags = flags.iter().filter(|(_, set)| *set).map(|(bits, _)| bits).sum();
    let split = |value: u128, words: u32| (0..words).map(move |word| (value >> (32 * word)) as u32);

    let mut words = vec![
        VERSION,
        record.profile,
        record.light_sampling as u32 + 1,
        header_size as u32,
        raster.width,
        raster.height,
    ];
    words.extend([record.target, record.depth, record.roulette_depth, flags]);
    words.extend(split(record.seed.into(), 2).chain(split(record.revision.into(), 2)));
    words.extend(split(record.scene_digest, 4));
    // The secondary range, the mip level, the light count and the wavelength.
    words.extend([SECONDARY_RANGE.to_bits(), 0, record.light_count, record.wavelength_meters.to_bits()]);
    words.extend(record.clip_from_world.to_cols_array().map(f32::to_bits));
    words.extend([record.eye, record.environment].iter().flat_map(|vector| vector.to_array().map(f32::to_bits)));
    words.push(record.filter.code());
    words.extend(record.filter.parameters().map(f32::to_bits));
    words.extend([u32::from(record.sampler == Sampler::Sobol), record.ranges.len() as u32]);
    words.extend(split(record.integral_digest, 4));
    words.extend(record.ranges.iter().flat_map(|range| [range.start, range.end]));
    words.resize((header_size - MAGIC.len()) / 4, 0);
    let mattes: &[f32] = bytemuck::cast_slice(mattes.unwrap_or_default());
    let guides: &[i16] = bytemuck::cast_slice(guides.unwrap_or_default());
    let mut bytes = Vec::with_capacity(
        header_size + 16 * counts.len() + size_of_val(mattes) + size_of_val(guides) + CHECKSUM_BYTES,
    );
    bytes.extend(MAGIC.iter().copied().chain(words.into_iter().flat_map(u32::to_le_bytes)));
    for (pixel, &count) in raster.pixels.iter().zip(counts) {
        let words = [pixel.x.to_bits(), pixel.y.to_bits(), pixel.z.to_bits(), count];
        bytes.extend_from_slice(words.map(u32::to_le_bytes).as_flattened());
    }
    bytes.extend(mattes.iter().flat_map(|number| number.to_le_bytes()));
    bytes.extend(guides.iter().flat_map(|number| number.to_le_bytes()));
    bytes.extend(xxh3_128(&bytes).to_le_bytes());
    bytes
}

/// The samples that a partial render has, and those that it aimed at.
///
/// A render holds one range of samples, and a merge is never flagged, so the first range has all that are held.
pub(crate) fn partial_in_header(mut file: impl Read) -> Option<[u32; 2]> {
    let mut header = [0; LEAST_HEADER];
    file.read_exact(&mut header).ok().filter(|()| header.starts_with(MAGIC))?;
    let word = |at: usize| u32::from_le_bytes(header.as_chunks().0[at / 4]);
    let (version, target, flags) = (word(8), word(32), word(44));
    // Versions 1 and 2 also flag a render that only time limited, and that ran to its end.
    let is_partial = flags & PARTIAL != 0 && (version > 2 || target < u32::MAX);
    is_partial.then(|| [word(RANGES_AT + 4).saturating_sub(word(RANGES_AT)), target])
}

pub fn decode(bytes: &[u8]) -> Result<Capture> {
    let malformed = |message: &str| Error::malformed(message, "render the capture again, or restore it from a copy");
    if bytes.len() < LEAST_HEADER || !bytes.starts_with(MAGIC) {
        return Err(malformed("the file does not begin with a whole .luhdr header"));
    }
    let words = bytes.as_chunks().0;
    let word = |at: usize| u32::from_le_bytes(words[at / 4]);
    let float = |at: usize| f32::from_bits(word(at));
    let vector = |at: usize| Vec3::new(float(at), float(at + 4), float(at + 8));
    let wide = |at: usize, count: usize| (0..count).map(|k| u128::from(word(at + 4 * k)) << (32 * k)).sum::<u128>();

    let (version, header_size, width, height, target, flags) =
        (word(8), word(20) as usize, word(24), word(28), word(32), word(44));
    if !(1..=VERSION).contains(&version) {
        let message = format!("the capture has version {version}, and this Ludus reads up to {VERSION}");
        return Err(Error::new(ErrorCode::Unsupported, message, "open it with a newer Ludus"));
    }
    let range_count = if version == 1 { 0 } else { word(204) };
    let checksum_bytes = if version < FIRST_VERSION_WITH_CHECKSUM { 0 } else { CHECKSUM_BYTES };
    let (bytes, checksum) = bytes.split_at(bytes.len() - checksum_bytes);
    let (pixel_count, has_alpha, has_guides) =
        (u128::from(width) * u128::from(height), flags & ALPHA != 0, flags & GUIDES != 0);
    let pixel_bytes = 16 + usize::from(has_alpha) * size_of::<Matte>() + usize::from(has_guides) * size_of::<Guide>();
    if header_size as u64 != (RANGES_AT as u64 + 8 * u64::from(range_count)).max(LEAST_HEADER as u64)
        || pixel_count == 0
        || bytes.len() as u128 != header_size as u128 + pixel_bytes as u128 * pixel_count
    {
        return Err(malformed("the capture is cut short, or does not match the sizes in its header"));
    }
    if !checksum.is_empty() && checksum != xxh3_128(bytes).to_le_bytes() {
        return Err(malformed("the capture is damaged: it does not match its checksum"));
    }
    memory::check("decoding the capture", bytes.len() as u64)?;
    let first_matte = header_size + 16 * pixel_count as usize;
    let (pixels, counts): (Vec<Vec3>, Vec<u32>) =
        (header_size..first_matte).step_by(16).map(|at| (vector(at), word(at + 12))).unzip();
    let matte = |at: usize| bytemuck::cast([0, 4, 8, 12].map(|offset| float(at + offset)));
    let mattes = has_alpha.then(|| (first_matte..).step_by(16).take(pixels.len()).map(matte).collect());
    let guide =
        |bytes: &[u8; size_of::<Guide>()]| bytemuck::cast(bytemuck::cast::<_, [i16; 6]>(*bytes).map(i16::from_le));
    let guides = has_guides
        .then(|| bytes[bytes.len() - size_of::<Guide>() * pixels.len()..].as_chunks().0.iter().map(guide).collect());
    // A graph may export negative values, and only a checksum can tell those from damage.
    if !pixels.iter().all(|pixel| pixel.is_finite() && (pixel.min_element() >= 0.0 || !checksum.is_empty())) {
        return Err(malformed("the capture holds a pixel that is negative or not finite"));
    }
    if counts.iter().any(|&count| count > target || (count < target && flags & (PARTIAL | ADAPTIVE) == 0)) {
        return Err(malformed("the capture's sample counts do not match its target"));
    }

    let radius = [float(188), float(192)];
    let filter = match (version, word(184)) {
        _ if flags & CENTER_RAYS != 0 => Filter::Center,
        (1, _) => Filter::BOX,
        (_, 0) => Filter::Box { radius },
        (_, 1) => Filter::Tent { radius },
        (_, 2) => Filter::Gaussian { radius: radius[0], sigma: float(196) },
        _ => return Err(malformed("the capture names an unknown pixel filter")),
    };
    let mut ranges: Vec<_> =
        (0..range_count as usize).map(|k| word(RANGES_AT + 8 * k)..word(RANGES_AT + 8 * k + 4)).collect();
    if version == 1 {
        ranges.extend(counts.iter().min().map(|&held| 0..held));
    }
    if ranges.iter().any(|it| it.start > it.end) {
        return Err(malformed("the capture has a range of samples that ends before it starts"));
    }
    let provenance = Provenance {
        profile: word(12),
        target,
        ranges,
        depth: word(36),
        roulette_depth: word(40),
        filter,
        sampler: if version > 1 && word(200) == 1 { Sampler::Sobol } else { Sampler::Philox },
        light_sampling: match word(16) {
            2 => LightSampling::ResampledProjectedSolidAngle,
            3 => LightSampling::ResampledFormFactor,
            4 => LightSampling::Tree,
            _ => LightSampling::UniformArea,
        },
        wavelength_meters: if flags & OPTICAL != 0 { float(92) } else { 0.0 },
        seed: wide(48, 2) as u64,
        revision: wide(56, 2) as u64,
        scene_digest: wide(64, 4),
        integral_digest: wide(208, 4),
        light_count: word(88),
        clip_from_world: Mat4::from_cols_array(&std::array::from_fn(|k| float(96 + 4 * k))),
        eye: vector(160),
        orthographic: flags & ORTHOGRAPHIC != 0,
        environment: vector(172),
        on_gpu: flags & GPU != 0,
        has_history: flags & HISTORY != 0,
        is_adaptive: flags & ADAPTIVE != 0,
    };
    Ok(Capture { raster: RgbImage { width, height, pixels }, counts, mattes, guides, provenance })
}
