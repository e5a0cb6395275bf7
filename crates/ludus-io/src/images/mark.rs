//! The comment by which an image says that it has fewer samples than were asked for, or which frame of a sequence it is.
//! `docs/checkpoints.md` and `docs/sequences.md` give their forms.

use crate::source::extension;
use crate::stored::luhdr;
use ludus_scene::Provenance;
use std::fmt;
use std::io::{BufRead, BufReader, Seek};
use std::path::Path;

/// The keyword that the PNG specification has for a comment.
pub(super) const PNG_KEYWORD: &str = "Comment";
const PREFIX: &str = "partial render: ";
const FRAME_PREFIX: &str = "finished frame: ";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Partial(Partial),
    /// A digest of all that decides the frame's files.
    Frame(u128),
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Partial(partial) => partial.fmt(f),
            Self::Frame(digest) => write!(f, "{FRAME_PREFIX}{digest:032x}"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Partial {
    /// Those that every pixel has.
    pub samples: u32,
    /// A render that only time was to end aims at `u32::MAX`.
    pub target: u32,
}

impl fmt::Display for Partial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self { samples, target: u32::MAX } => write!(f, "{PREFIX}{samples} samples a pixel"),
            Self { samples, target } => write!(f, "{PREFIX}{samples} of {target} samples a pixel"),
        }
    }
}

impl Partial {
    /// `None` if there are enough samples.
    pub fn new(samples: u32, target: u32) -> Option<Self> {
        (samples < target).then_some(Self { samples, target })
    }

    pub fn of_render(counts: &[u32], record: &Provenance) -> Option<Self> {
        Self::new(record.reached(counts), record.target)
    }

    fn parse(comment: &str) -> Option<Self> {
        let counts = comment.strip_prefix(PREFIX)?.strip_suffix(" samples a pixel")?;
        match counts.split_once(" of ") {
            Some((samples, target)) => Self::new(samples.parse().ok()?, target.parse().ok()?),
            None => Self::new(counts.parse().ok()?, u32::MAX),
        }
    }

    pub fn of_file(path: &Path) -> Option<Self> {
        Mark::of_file(path)?.partial()
    }
}

impl Mark {
    pub fn partial(self) -> Option<Partial> {
        if let Self::Partial(partial) = self { Some(partial) } else { None }
    }

    fn parse(comment: &str) -> Option<Self> {
        match comment.strip_prefix(FRAME_PREFIX) {
            Some(digest) => u128::from_str_radix(digest, 16).ok().map(Self::Frame),
            None => Partial::parse(comment).map(Self::Partial),
        }
    }

    /// The mark of a file on disk. It reads only the header, and a file that it cannot read has none.
    pub fn of_file(path: &Path) -> Option<Self> {
        let file = path.is_file().then(|| std::fs::File::open(path).ok())??;
        Self::in_header(path, BufReader::new(file))
    }

    pub(super) fn in_header(name: &Path, file: impl BufRead + Seek) -> Option<Self> {
        match extension(name).as_str() {
            "exr" => {
                let headers = exr::meta::MetaData::read_from_buffered(file, false).ok()?.headers;
                Self::parse(&headers.first()?.own_attributes.comments.as_ref()?.to_string())
            }
            "png" => {
                let reader = png::Decoder::new(file).read_info().ok()?;
                let mut comments = reader.info().uncompressed_latin1_text.iter().filter(|it| it.keyword == PNG_KEYWORD);
                comments.find_map(|it| Self::parse(&it.text))
            }
            "luhdr" => {
                luhdr::partial_in_header(file).and_then(|[held, target]| Partial::new(held, target).map(Self::Partial))
            }
            _ => None,
        }
    }
}
