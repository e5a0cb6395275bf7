//! All that a file may hold of an image.

use super::display::{TASK_PIXELS, srgb_bytes};
use super::{Display, Mark};
use glam::Vec3;
use ludus_math::color::srgb_from_linear;
use ludus_scene::{Calibration, Guide, Matte, Provenance, RgbImage};
use rayon::prelude::*;

/// What an EXR file says about how its picture was made.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Metadata {
    pub camera: Option<Calibration>,
    /// Those that every pixel has.
    pub samples: Option<u32>,
    pub command: Option<String>,
}

/// The object or the material in each pixel, as Friedman and Jones 2015, "Fully Automatic ID Mattes with Support for Motion
/// Blur and Transparency", store them.
#[derive(Clone, Debug, PartialEq)]
pub struct Cryptomatte {
    /// Every name that a pixel may hold.
    pub names: Vec<String>,
    /// For each pixel, the [ids](super::cryptomatte_id) that cover most of it, each followed by its coverage.
    pub ranks: Vec<[[f32; 2]; Cryptomatte::RANKS]>,
}

impl Cryptomatte {
    pub const RANKS: usize = 6;
}

/// What an image's three numbers are, where an EXR file has its own way to store that.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Content<'a> {
    /// Half floats hold these well enough.
    #[default]
    Color,
    /// Ids or coordinates, which need all of their digits.
    Exact,
    /// A depth, which is the file's `Z` too.
    Depth,
    /// The three numbers are only a preview of this.
    Cryptomatte(&'a Cryptomatte),
}

#[derive(Clone)]
pub struct Picture<'a> {
    /// Premultiplied by alpha.
    pub raster: &'a RgbImage,
    pub mattes: Option<&'a [Matte]>,
    /// Only a `.luhdr` file holds these.
    pub guides: Option<&'a [Guide]>,
    pub content: Content<'a>,
    /// Each pixel's count, and the render's record.
    pub samples: Option<(&'a [u32], &'a Provenance)>,
    pub display: Display,
    pub mark: Option<Mark>,
    pub metadata: Metadata,
    /// The bits of each channel, where the format has a choice.
    pub bit_depth: Option<u8>,
}

impl<'a> Picture<'a> {
    pub fn new(raster: &'a RgbImage, display: Display) -> Self {
        let (mattes, guides, content, samples, mark, metadata, bit_depth) = Default::default();
        Self { raster, mattes, guides, content, samples, display, mark, metadata, bit_depth }
    }

    /// What `convert` makes of each pixel's colour on a screen and its alpha. That colour is not premultiplied, since a tone
    /// curve would otherwise darken the edges.
    fn shown<T: Send>(&self, convert: impl Fn(Vec3, f32) -> T + Sync) -> Vec<T> {
        let pixels = self.raster.pixels.par_iter().with_min_len(TASK_PIXELS).enumerate();
        let shown = |(index, &value): (usize, &Vec3)| match self.mattes.map_or(1.0, |it| it[index].alpha()) {
            0.0 => convert(Vec3::ZERO, 0.0),
            alpha => convert(self.display.shown(value / alpha), alpha),
        };
        pixels.map(shown).collect()
    }

    pub fn srgba_bytes(&self) -> Vec<[u8; 4]> {
        self.shown(|color, alpha| {
            let [r, g, b] = srgb_bytes(color);
            [r, g, b, (255.0 * alpha).round() as u8]
        })
    }

    /// A transparent picture lies on white. It is blended as encoded, so it looks as its PNG would on a white page.
    pub fn srgb_bytes(&self) -> Vec<[u8; 3]> {
        if self.mattes.is_none() {
            return self.display.srgb_pixels(&self.raster.pixels);
        }
        self.shown(|color, alpha| srgb_bytes(color).map(|it| (255.0 + alpha * (f32::from(it) - 255.0)).round() as u8))
    }

    /// The first `CHANNELS` of red, green, blue and alpha, each in 16 bits with the high byte first.
    pub(super) fn srgb_words<const CHANNELS: usize>(&self) -> Vec<[[u8; 2]; CHANNELS]> {
        self.shown(|color, alpha| {
            let encoded = color.map(srgb_from_linear).extend(alpha);
            std::array::from_fn(|channel| ((65_535.0 * encoded[channel]).round() as u16).to_be_bytes())
        })
    }
}
