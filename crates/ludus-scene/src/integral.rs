//! Everything besides the scene that decides the value of each sample.

use crate::{Camera, Error, ErrorCode, Filter, Result};
use ludus_math::random::Sampler;

/// How a ray finds what it hits. All give the same image, up to rounding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Traversal {
    /// Ludus's own hierarchy, which runs everywhere.
    #[default]
    Bvh,
    /// A test of every triangle, to check the others on small scenes.
    Loop,
    /// The GPU's ray queries, where the adapter has them.
    Native,
}

/// How the path tracers sample emitting triangles. All converge to the same image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum LightSampling {
    /// One emitter by its power, and one point that is even over its area.
    UniformArea,
    /// One of 32 triangles by its unshadowed light, and two directions towards it. It is the best for each sample.
    ResampledProjectedSolidAngle,
    /// The same, with 8 triangles and a cheaper estimate of their light.
    ResampledFormFactor,
    /// One light, or one part of an emitter, by how much of it may reach the point. A tree keeps that quick.
    #[default]
    Tree,
}

impl LightSampling {
    #[doc(hidden)]
    #[inline]
    pub fn resamples(self) -> bool {
        matches!(self, Self::ResampledProjectedSolidAngle | Self::ResampledFormFactor)
    }
}

/// How an integral differs from the usual one, as that of a graph may.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rules {
    /// Whether analytic lights, emitters and the environment are kept from shining on surfaces.
    pub is_dark: [bool; 3],
    /// How many specular events a path may begin with, and not count.
    pub specular_chain: u32,
    /// Whether light after a counted event comes from light samples alone.
    pub sampled_lights_only: bool,
    /// Whether a view below a shading normal's horizon bends that normal, in place of being mirrored.
    pub clips_normals: bool,
    /// Whether luminaires shine.
    pub luminaires: bool,
    /// With one, light samples are beams that diffract. It needs `sampled_lights_only`.
    pub wavelength_nanometers: Option<f32>,
}

/// The part of an [`Integral`] that a kernel is compiled for.
pub type Estimator = (Sampler, LightSampling, Rules);

/// What a render estimates, and with which numbers. The sample target is no part of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Integral {
    pub camera: Camera,
    pub width: u32,
    pub height: u32,
    /// The most scattering events on a path: 0 shows the emitters alone, and 1 adds direct light.
    pub depth: u32,
    pub filter: Filter,
    pub sampler: Sampler,
    pub seed: u64,
    /// The number of each pixel's first sample.
    pub first_sample: u32,
    pub traversal: Traversal,
    pub light_sampling: LightSampling,
    pub rules: Rules,
}

impl Integral {
    pub const MAX_DEPTH: u32 = 1024;
    pub const MAX_SIDE: u32 = 32_768;
    /// A film takes up to 96 bytes a pixel, so this bounds it at 6 GiB.
    pub const MAX_PIXELS: u64 = 1 << 26;
    pub const WAVELENGTHS_NANOMETERS: std::ops::RangeInclusive<f32> = 1.0..=1e9;
    /// The scattering event from which roulette may end a path.
    pub const ROULETTE_DEPTH: u32 = 3;
    /// A path's chance of surviving is its throughput times this. At one, roulette adds more noise than it saves time.
    pub const ROULETTE_GAIN: f32 = 2.5;

    pub fn pixel_count(&self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    pub fn estimator(&self) -> Estimator {
        (self.sampler, self.light_sampling, self.rules)
    }

    pub fn admits_size([width, height]: [u32; 2]) -> bool {
        (1..=Self::MAX_PIXELS).contains(&(u64::from(width) * u64::from(height))) && width.max(height) <= Self::MAX_SIDE
    }

    pub fn check(&self) -> Result<()> {
        let refuse = |message: String, help: String| Err(Error::new(ErrorCode::InvalidSettings, message, help));
        if !Self::admits_size([self.width, self.height]) {
            return refuse(
                format!("cannot render an image of {} x {}", self.width, self.height),
                format!("use 1 to {} pixels a side, and at most {} in all", Self::MAX_SIDE, Self::MAX_PIXELS),
            );
        }
        if self.depth > Self::MAX_DEPTH {
            return refuse(format!("the depth is {}", self.depth), format!("use at most {}", Self::MAX_DEPTH));
        }
        if !self.filter.is_valid() {
            let help = "use radii from 0 to 1024 pixels, and a positive sigma";
            return refuse(format!("the pixel filter is {:?}", self.filter), help.into());
        }
        if let Some(nanometers) = self.rules.wavelength_nanometers {
            if !Self::WAVELENGTHS_NANOMETERS.contains(&nanometers) {
                let help = "give 1 to 1e9 nanometres, such as 550 for green light, or none for geometric optics";
                return refuse(format!("the wavelength is {nanometers} nm"), help.into());
            } else if self.traversal == Traversal::Native {
                return refuse(
                    "native ray queries cannot trace a wavelength's beams".into(),
                    "use --traversal bvh".into(),
                );
            } else if self.light_sampling.resamples() {
                let message = "resampled lights need scattered rays, which a wavelength leaves out";
                return refuse(message.into(), "use --light-sampling tree or uniform-area".into());
            }
        }
        self.camera.check().map_err(|error| error.about("camera"))
    }
}
