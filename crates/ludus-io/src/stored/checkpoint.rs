//! The checkpoint file, whose layout `docs/checkpoints.md` gives. It is read and written in pieces, since it is larger
//! than the film that it holds.

use crate::Source;
use crate::source::read_named;
use glam::Mat3;
use ludus_core::{Error, ErrorCode, Location, Result, whole_file};
use ludus_math::random::Sampler;
use ludus_scene::{Edition, Integral, LightSampling, Passes, Provenance};
use rayon::prelude::*;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;
use xxhash_rust::xxh3::Xxh3;

const MAGIC: &[u8; 8] = b"LUDUSCKP";
/// The second adds the sensor, and is written only for a camera that has one. The third adds four words, and is
/// written only for a picture with alpha or with light passes. The fourth adds the lengths of the appendices, and is written
/// only if there is one.
const VERSION: u32 = 1;
const VERSION_WITH_SENSOR: u32 = 2;
const VERSION_WITH_LAYERS: u32 = 3;
const VERSION_WITH_APPENDICES: u32 = 4;
const HEADER_WORDS: usize = 17;
const CHECKSUM_BYTES: u64 = 16;
const PIECE_PIXELS: usize = 1 << 16;
/// Enough work to be worth handing to another thread.
const TASK_PIXELS: usize = 1 << 12;

/// A pixel's count and compensated sums, laid out as `FilmPixel` in `film.wgsl`.
pub type FilmWords = [u32; 24];

/// What follows the pixels: a denoiser's guides, and the state of adaptive sampling. Either may be empty.
pub type Appendices = [Vec<u32>; 2];

/// The words that say which integral a film is of, and which numbers its samples take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Identity([u32; HEADER_WORDS]);

/// All that a checkpoint holds besides its pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Header {
    pub identity: Identity,
    /// The camera's, which makes an image of the film's means.
    pub sensor_from_scene: Mat3,
    pub has_alpha: bool,
    pub passes: Passes,
    /// A digest of which light is in which group, or zero if the film has no light groups.
    pub grouping: u32,
}

type Show = fn(&[u32]) -> String;

fn number(words: &[u32]) -> String {
    words.iter().rfold(0, |high: u64, &word| high << 32 | u64::from(word)).to_string()
}

fn light_sampling(words: &[u32]) -> String {
    let named = LightSampling::NAMES.iter().find(|it| it.1 as u32 + 1 == words[0]);
    named.map_or_else(|| number(words), |it| it.0.into())
}

impl Identity {
    /// What each run of words stands for.
    const FIELDS: [(&str, usize, Option<Show>); 9] = [
        ("size", 2, Some(|words| format!("{}x{}", words[0], words[1]))),
        ("first sample", 1, Some(number)),
        ("depth", 1, Some(number)),
        ("sampler", 1, Some(|words| if words[0] == 0 { "philox" } else { "sobol" }.into())),
        ("light sampling", 1, Some(light_sampling)),
        ("version of the path tracer", 1, Some(number)),
        ("seed", 2, Some(number)),
        ("scene or environment", 4, None),
        ("camera, filter, background, wavelength, set of lights or setting for caustics", 4, None),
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

    pub fn pixel_count(&self) -> u64 {
        u64::from(self.0[0]) * u64::from(self.0[1])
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
    path.is_file() && File::open(path).and_then(|mut it| it.read_exact(&mut start)).is_ok() && start == *MAGIC
}

impl Header {
    /// Writes a checkpoint, whose entries `pixel` gives by their numbers. A pixel has one for each layer.
    pub fn save(&self, path: &Path, appendices: [&[u32]; 2], pixel: impl Fn(usize) -> FilmWords + Sync) -> Result<()> {
        let bytes_of = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
        let sensor = bytes_of(&self.sensor_from_scene.to_cols_array().map(f32::to_bits));
        let lengths = appendices.map(|it| it.len() as u32);
        let Passes { has_lobes, light_groups } = self.passes;
        let layers = bytes_of(&[self.has_alpha.into(), has_lobes.into(), light_groups.into(), self.grouping]);
        let (version, additions) = if lengths != [0; 2] {
            (VERSION_WITH_APPENDICES, [sensor, layers, bytes_of(&lengths)].concat())
        } else if self.has_alpha || self.passes.layers() > 1 {
            (VERSION_WITH_LAYERS, [sensor, layers].concat())
        } else if self.sensor_from_scene != Mat3::IDENTITY {
            (VERSION_WITH_SENSOR, sensor)
        } else {
            (VERSION, Vec::new())
        };
        let header = [MAGIC.to_vec(), bytes_of(&[version]), bytes_of(&self.identity.0), additions].concat();
        let count = self.identity.pixel_count() as usize * self.passes.layers();
        whole_file::write_with(path, &|file| {
            let (mut checksum, mut piece) = (Xxh3::new(), Vec::new());
            let mut write = |bytes: &[u8]| {
                checksum.update(bytes);
                file.write_all(bytes)
            };
            write(&header)?;
            for first in (0..count).step_by(PIECE_PIXELS) {
                let indices = (first..count.min(first + PIECE_PIXELS)).into_par_iter().with_min_len(TASK_PIXELS);
                indices.map(|index| pixel(index).map(u32::to_le)).collect_into_vec(&mut piece);
                write(bytemuck::cast_slice(&piece))?;
            }
            appendices.iter().flat_map(|it| it.chunks(PIECE_PIXELS)).try_for_each(|words| write(&bytes_of(words)))?;
            file.write_all(&checksum.digest128().to_le_bytes())
        })
    }
}

/// A checkpoint whose header has been read, and matches its length. Only [`Self::read_pixels`] finds other damage.
pub struct Reader<'a> {
    pub header: Header,
    /// The words of each appendix.
    lengths: [u32; 2],
    input: Input<'a>,
}

impl<'a> Reader<'a> {
    /// Reads a file on disk, without ever holding all of it.
    pub fn open(path: &'a Path) -> Result<Self> {
        let open = || File::open(path).and_then(|file| Ok((file.metadata()?.len(), file))).ok();
        match is_checkpoint(path).then(open).flatten() {
            Some((length, file)) => Self::new(path, Box::new(file), length),
            // This says what is wrong in the same words as for any other file.
            None => Self::open_from(&crate::FileSystem, path),
        }
    }

    pub fn open_from(source: &dyn Source, path: &'a Path) -> Result<Self> {
        let bytes = read_named(source, path)?;
        let length = bytes.len() as u64;
        Self::new(path, Box::new(Cursor::new(bytes)), length)
    }

    fn new(path: &'a Path, file: Box<dyn Read>, length: u64) -> Result<Self> {
        let mut input = Input { path, file, checksum: Xxh3::new(), bytes_left: length };
        let start = if length < 12 { [0; 3] } else { input.words()? };
        if start.map(u32::to_le_bytes).as_flattened()[..MAGIC.len()] != *MAGIC {
            return Err(input.error(ErrorCode::Malformed, "this is not a checkpoint", "name another file"));
        }
        let [.., version] = start;
        if !(VERSION..=VERSION_WITH_APPENDICES).contains(&version) {
            let message = format!("the checkpoint has version {version}");
            return Err(input.error(ErrorCode::Unsupported, &message, "update Ludus"));
        }
        let identity = Identity(input.words()?);
        let sensor_from_scene = if version == VERSION {
            Mat3::IDENTITY
        } else {
            Mat3::from_cols_array(&input.words()?.map(f32::from_bits))
        };
        let [has_alpha, has_lobes, groups, grouping] =
            if version >= VERSION_WITH_LAYERS { input.words()? } else { [0; 4] };
        let lengths = if version == VERSION_WITH_APPENDICES { input.words()? } else { [0; 2] };
        let passes =
            Passes { has_lobes: has_lobes != 0, light_groups: groups.try_into().map_err(|_| input.damaged())? };
        let rest = u128::from(identity.pixel_count()) * (passes.layers() * size_of::<FilmWords>()) as u128
            + u128::from(4 * lengths.map(u64::from).iter().sum::<u64>() + CHECKSUM_BYTES);
        let has_odd_guides = lengths[0] != 0 && u64::from(lengths[0]) != identity.pixel_count().saturating_mul(3);
        if !sensor_from_scene.is_finite()
            || has_odd_guides
            || identity.pixel_count() == 0
            || rest != input.bytes_left.into()
        {
            return Err(input.damaged());
        }
        Ok(Self {
            header: Header { identity, sensor_from_scene, has_alpha: has_alpha != 0, passes, grouping },
            lengths,
            input,
        })
    }

    /// Hands `take` the pixels in pieces, each with the number of its first. They are sound only if this succeeds.
    pub fn read_pixels(mut self, mut take: impl FnMut(usize, &[FilmWords])) -> Result<Appendices> {
        let count = self.header.identity.pixel_count() as usize * self.header.passes.layers();
        let mut buffer = vec![FilmWords::default(); count.min(PIECE_PIXELS)];
        let is_finite = |pixel: &FilmWords| {
            pixel.iter().enumerate().fold(true, |all, (at, &word)| all & (at == 3 || f32::from_bits(word).is_finite()))
        };
        for first in (0..count).step_by(PIECE_PIXELS) {
            let piece = &mut buffer[..PIECE_PIXELS.min(count - first)];
            self.input.read(piece.as_flattened_mut())?;
            if !piece.par_iter().with_min_len(TASK_PIXELS).all(is_finite) {
                return Err(self.input.damaged());
            }
            take(first, piece);
        }
        ludus_core::memory::check("the checkpoint", self.input.bytes_left)?;
        let mut appendices = self.lengths.map(|it| vec![0; it as usize]);
        appendices.iter_mut().try_for_each(|it| self.input.read(it))?;
        let expected = self.input.checksum.digest128().to_le_bytes();
        let is_sound = self.input.words::<4>()?.map(u32::to_le_bytes).as_flattened() == expected;
        if is_sound { Ok(appendices) } else { Err(self.input.damaged()) }
    }
}

/// A file of words, and the checksum of those that have been read.
struct Input<'a> {
    path: &'a Path,
    file: Box<dyn Read>,
    checksum: Xxh3,
    bytes_left: u64,
}

impl Input<'_> {
    fn read(&mut self, words: &mut [u32]) -> Result<()> {
        let bytes = bytemuck::cast_slice_mut(words);
        self.file.read_exact(bytes).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => self.damaged(),
            _ => self.error(ErrorCode::Io, &format!("cannot read the file: {error}"), "check the disk that holds it"),
        })?;
        self.checksum.update(bytes);
        self.bytes_left = self.bytes_left.saturating_sub(bytes.len() as u64);
        words.iter_mut().for_each(|word| *word = u32::from_le(*word));
        Ok(())
    }

    fn words<const COUNT: usize>(&mut self) -> Result<[u32; COUNT]> {
        let mut words = [0; COUNT];
        self.read(&mut words).map(|()| words)
    }

    fn error(&self, code: ErrorCode, message: &str, help: &str) -> Error {
        Error::new(code, message, help).at(Location::file(self.path))
    }

    fn damaged(&self) -> Error {
        let help = "restore it from a copy, or remove it to start over";
        self.error(ErrorCode::Malformed, "the checkpoint is cut short or damaged", help)
    }
}
