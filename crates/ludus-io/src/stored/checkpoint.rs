//! The checkpoint file, whose layout `docs/checkpoints.md` gives.

use crate::Source;
use crate::source::read_named;
use glam::Mat3;
use ludus_core::{Error, ErrorCode, Location, Result, memory, whole_file};
use ludus_math::random::Sampler;
use ludus_scene::{Edition, Integral, Provenance};
use std::io::Read;
use std::path::Path;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

const MAGIC: &[u8; 8] = b"LUDUSCKP";
/// The second adds the sensor, and is written only for a camera that has one.
const VERSION: u32 = 1;
const VERSION_WITH_SENSOR: u32 = 2;
const HEADER_WORDS: usize = 17;

/// A pixel's count and compensated sums, laid out as `FilmPixel` in `film.wgsl`.
pub type FilmWords = [u32; 24];

/// The words that say which integral a film is of, and which numbers its samples take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Identity([u32; HEADER_WORDS]);

#[derive(Clone, Debug, PartialEq)]
pub struct Checkpoint {
    pub identity: Identity,
    pub film: Vec<FilmWords>,
    /// The camera's, which makes an image of the film's means.
    pub sensor_from_scene: Mat3,
}

type Show = fn(&[u32]) -> String;

fn number(words: &[u32]) -> String {
    words.iter().rfold(0, |high: u64, &word| high << 32 | u64::from(word)).to_string()
}

impl Identity {
    /// What each run of words stands for.
    const FIELDS: [(&str, usize, Option<Show>); 9] = [
        ("size", 2, Some(|words| format!("{}x{}", words[0], words[1]))),
        ("first sample", 1, Some(number)),
        ("depth", 1, Some(number)),
        ("sampler", 1, None),
        ("light sampling", 1, None),
        ("version of the path tracer", 1, Some(number)),
        ("seed", 2, Some(number)),
        ("scene or environment", 4, None),
        ("camera, filter, wavelength or set of lights", 4, None),
    ];

    pub fn new(integral: &Integral, record: &Provenance) -> Self {
        let Integral { width, height, first_sample, depth, seed, .. } = *integral;
        let (is_sobol, light_sampling) =
            (u32::from(integral.sampler == Sampler::Sobol), record.light_sampling as u32 + 1);
        let split = |(value, words): (u128, u32)| (0..words).map(move |word| (value >> (32 * word)) as u32);
        let wide =
            [(seed.into(), 2), (record.scene_digest, 4), (record.integral_digest, 4)].into_iter().flat_map(split);
        let mut words =
            [width, height, first_sample, depth, is_sobol, light_sampling, record.profile].into_iter().chain(wide);
        Self(std::array::from_fn(|_| words.next().unwrap_or_default()))
    }

    pub fn size(&self) -> [u32; 2] {
        [self.0[0], self.0[1]]
    }

    pub fn edition(&self) -> Option<Edition> {
        Provenance::traced_edition(self.0[6])
    }

    /// The first thing that differs, with both values where they mean something to a user.
    pub fn difference(&self, other: &Self) -> Option<String> {
        let mut end = 0;
        Self::FIELDS.into_iter().find_map(|(name, words, show)| {
            end += words;
            let [own, other] = [self, other].map(|it| &it.0[end - words..end]);
            (own != other).then(|| match show {
                Some(show) => format!("{name} ({}, not {})", show(own), show(other)),
                None => name.into(),
            })
        })
    }
}

/// Whether a file on disk begins as a checkpoint does.
pub fn is_checkpoint(path: &Path) -> bool {
    let mut start = [0; MAGIC.len()];
    path.is_file() && std::fs::File::open(path).and_then(|mut it| it.read_exact(&mut start)).is_ok() && start == *MAGIC
}

impl Checkpoint {
    pub fn save(&self, path: &Path) -> Result<()> {
        let bytes_of = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
        let (version, sensor) = match self.sensor_from_scene == Mat3::IDENTITY {
            true => (VERSION, Vec::new()),
            false => (VERSION_WITH_SENSOR, bytes_of(&self.sensor_from_scene.to_cols_array().map(f32::to_bits))),
        };
        whole_file::write_with(path, &|file| {
            let header = [MAGIC.to_vec(), bytes_of(&[version]), bytes_of(&self.identity.0), sensor.clone()];
            let mut checksum = Xxh3::new();
            for bytes in header.into_iter().chain(self.film.as_flattened().chunks(1 << 16).map(bytes_of)) {
                checksum.update(&bytes);
                file.write_all(&bytes)?;
            }
            file.write_all(&checksum.digest128().to_le_bytes())
        })
    }

    pub fn open(source: &dyn Source, path: &Path) -> Result<Self> {
        let bytes = read_named(source, path)?;
        let refuse = |code, message: &str, help| Error::new(code, message, help).at(Location::file(path));
        let Some((version, _)) = bytes.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk) else {
            return Err(refuse(ErrorCode::Malformed, "this is not a checkpoint", "name another file"));
        };
        memory::check("the checkpoint", bytes.len() as u64).map_err(|error| error.at(Location::file(path)))?;
        match u32::from_le_bytes(*version) {
            known @ (VERSION | VERSION_WITH_SENSOR) => decode(known, &bytes).ok_or_else(|| {
                let help = "restore it from a copy, or remove it to start over";
                refuse(ErrorCode::Malformed, "the checkpoint is cut short or damaged", help)
            }),
            other => {
                Err(refuse(ErrorCode::Unsupported, &format!("the checkpoint has version {other}"), "update Ludus"))
            }
        }
    }
}

fn decode(version: u32, bytes: &[u8]) -> Option<Checkpoint> {
    let (body, checksum) = bytes.split_last_chunk()?;
    let (words, []) = body.get(MAGIC.len() + 4..).filter(|_| xxh3_128(body).to_le_bytes() == *checksum)?.as_chunks()
    else {
        return None;
    };
    let (header, pixels) = words.split_first_chunk::<HEADER_WORDS>()?;
    let (sensor_from_scene, pixels) = match version {
        VERSION => (Mat3::IDENTITY, pixels),
        _ => {
            pixels.split_first_chunk().map(|(own, rest)| (Mat3::from_cols_array(&own.map(f32::from_le_bytes)), rest))?
        }
    };
    let (identity @ [width, height, ..], (pixels, [])) = (header.map(u32::from_le_bytes), pixels.as_chunks()) else {
        return None;
    };
    let film = Vec::from_iter(pixels.iter().map(|pixel| pixel.map(u32::from_le_bytes)));
    let is_finite =
        |pixel: &FilmWords| pixel.iter().enumerate().all(|(at, it)| at == 3 || f32::from_bits(*it).is_finite());
    (sensor_from_scene.is_finite()
        && !film.is_empty()
        && film.len() as u64 == u64::from(width) * u64::from(height)
        && film.iter().all(is_finite))
    .then_some(Checkpoint { identity: Identity(identity), film, sensor_from_scene })
}
