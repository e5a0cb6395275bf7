//! Everything besides the scene that decides the value of each sample.

use crate::{Camera, Filter, Passes};
use ludus_core::{Error, ErrorCode, Result};
use ludus_math::random::Sampler;

/// How a ray finds what it hits. All give the same image, up to rounding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Traversal {
    /// The BVH, unless the GPU has ray queries that find the same hits sooner. A render that is long enough tries them.
    #[default]
    Auto,
    /// Ludus's own bounding volume hierarchy (BVH), which runs on every device.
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
    /// Chooses one emitter by its power, and one point uniformly over its area.
    UniformArea,
    /// Chooses one of 32 triangles by its unshadowed light, and two directions towards it. This gives the least noise
    /// per sample.
    ResampledProjectedSolidAngle,
    /// The same, with 8 triangles and a cheaper estimate of their light.
    ResampledFormFactor,
    /// Chooses one light, or one part of an emitter, by how much of its light may reach the point. A light tree makes
    /// that choice fast.
    #[default]
    Tree,
}

impl LightSampling {
    /// As the command line and Python name them.
    #[doc(hidden)]
    pub const NAMES: [(&'static str, Self); 4] = [
        ("tree", Self::Tree),
        ("uniform-area", Self::UniformArea),
        ("resampled-projected-solid-angle", Self::ResampledProjectedSolidAngle),
        ("resampled-form-factor", Self::ResampledFormFactor),
    ];

    #[doc(hidden)]
    #[inline]
    pub fn resamples(self) -> bool {
        matches!(self, Self::ResampledProjectedSolidAngle | Self::ResampledFormFactor)
    }
}

/// How an integral differs from the usual one. The integral that a render graph declares may differ in these ways.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rules {
    /// Whether analytic lights, emitters and the environment are kept from shining on surfaces.
    pub is_dark: [bool; 3],
    /// How many specular events at the start of a path do not count towards its depth.
    pub specular_chain: u32,
    /// Whether light after a counted event comes from light samples alone.
    pub sampled_lights_only: bool,
    /// Whether a view direction below a shading normal's horizon bends that normal. Otherwise the view direction is
    /// mirrored.
    pub clips_normals: bool,
    /// Whether luminaires shine.
    pub luminaires: bool,
    /// With a wavelength, light samples are beams that diffract. That needs `sampled_lights_only`.
    pub wavelength_nanometers: Option<f32>,
    /// Whether it leaves out the caustics of lights that have no size, which no scattered ray can find.
    pub skips_caustics: bool,
    /// Whether the background is transparent. Otherwise holdouts and shadow catchers are ordinary objects.
    pub has_alpha: bool,
    pub passes: Passes,
}

impl Rules {
    /// Whether the path tracers search for caustics.
    pub fn has_caustics(&self) -> bool {
        !self.skips_caustics && !self.sampled_lights_only
    }
}

/// The part of an [`Integral`] that a kernel is compiled for.
pub type Estimator = (Sampler, LightSampling, Rules);

/// What a render estimates, and with which random numbers. The number of samples to take is not part of it.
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
    /// A film without light passes takes up to 96 bytes a pixel, so this bounds it at 6 GiB.
    pub const MAX_PIXELS: u64 = 1 << 26;
    pub const WAVELENGTHS_NANOMETERS: std::ops::RangeInclusive<f32> = 1.0..=1e9;
    /// The scattering event from which roulette may end a path.
    pub const ROULETTE_DEPTH: u32 = 3;
    /// A path's chance of surviving is its throughput times this. With a gain of one, the noise that roulette adds
    /// outweighs the time that it saves.
    pub const ROULETTE_GAIN: f32 = 2.5;

    /// With the default estimator, from the first sample of seed zero.
    pub fn new(camera: Camera, [width, height]: [u32; 2], depth: u32, filter: Filter) -> Self {
        let (sampler, seed, first_sample, traversal, light_sampling, rules) = Default::default();
        Self { camera, width, height, depth, filter, sampler, seed, first_sample, traversal, light_sampling, rules }
    }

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
