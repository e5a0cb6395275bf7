//! Rendered images, and the record of how each was made.

use crate::{Edition, Filter, Integral, LightSampling, Projection, Scene};
use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3};
use ludus_math::random::Sampler;
use std::ops::Range;

/// A share of the light. The emission makes up all of it together with the direct and the indirect light, and also together
/// with the diffuse, the glossy and the transmitted light. So do the light groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Component {
    /// All of the light.
    Total,
    /// No scattering events: emitters and the environment, seen directly.
    Emission,
    /// One scattering event.
    Direct,
    /// Two or more events.
    Indirect,
    /// What the first surface reflects diffusely. A render keeps this and the next two only if its settings ask for them.
    Diffuse,
    /// What the first surface reflects in highlights, mirror images and sheen.
    Glossy,
    /// What passes through the first surface.
    Transmission,
    /// The light of one of the scene's light groups, by its number. A render keeps these only if its settings ask for them.
    Group(u8),
}

impl Component {
    /// A different number for each, which is zero for all of the light.
    #[doc(hidden)]
    pub fn code(self) -> u32 {
        match self {
            Self::Total => 0,
            Self::Emission => 1,
            Self::Direct => 2,
            Self::Indirect => 3,
            Self::Diffuse => 4,
            Self::Glossy => 5,
            Self::Transmission => 6,
            Self::Group(number) => 7 + u32::from(number),
        }
    }
}

/// Linear RGB pixels in rows from the top.
#[derive(Clone, Debug, PartialEq)]
pub struct RgbImage {
    pub width: u32,
    pub height: u32,
    pub pixels: Vec<Vec3>,
}

/// What a pixel's alpha is made of. Unlike alpha itself, each of these is a mean over samples, so parts of a render add up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Matte {
    /// The share of the pixel in which the background, or a holdout, is seen.
    pub background: f32,
    /// The share in which a shadow catcher is seen.
    pub catchers: f32,
    /// The luminance that the catchers would get with nothing in its way.
    pub unshadowed: f32,
    /// The luminance that they do get.
    pub caught: f32,
}

impl Matte {
    pub fn of_alpha(alpha: f32) -> Self {
        Self { background: 1.0 - alpha, ..Self::default() }
    }

    /// The share of their light that the catchers keep. It is above one where objects bounce more onto them than they block.
    pub fn kept_light(&self) -> f32 {
        if self.unshadowed > 0.0 { self.caught / self.unshadowed } else { 1.0 }
    }

    pub fn alpha(&self) -> f32 {
        (1.0 - self.background - self.catchers * self.kept_light().min(1.0)).clamp(0.0, 1.0)
    }
}

/// What a denoiser knows of a pixel besides its light: the mean albedo and the mean shading normal of what is seen there,
/// through mirrors and glass. Each number is a multiple of 1 / 32,767.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(4))]
pub struct Guide(pub [[i16; 3]; 2]);

impl Guide {
    const SCALE: f32 = i16::MAX as f32;

    pub fn new(albedo: Vec3, normal: Vec3) -> Self {
        Self(
            [albedo, normal].map(|it| it.to_array().map(|value| (value.clamp(-1.0, 1.0) * Self::SCALE).round() as i16)),
        )
    }

    pub fn albedo(self) -> Vec3 {
        Vec3::from(self.0[0].map(f32::from)) / Self::SCALE
    }

    pub fn normal(self) -> Vec3 {
        Vec3::from(self.0[1].map(f32::from)) / Self::SCALE
    }
}

/// Mean radiance, with the number of samples behind each pixel.
#[derive(Clone, Debug, PartialEq)]
pub struct Capture {
    pub raster: RgbImage,
    pub counts: Vec<u32>,
    /// For a transparent picture.
    pub mattes: Option<Vec<Matte>>,
    pub guides: Option<Vec<Guide>>,
    pub provenance: Provenance,
}

/// What a merge, a resume or a comparison needs to know about a capture.
#[derive(Clone, Debug, PartialEq)]
pub struct Provenance {
    /// Identifies the rules of light transport. Captures of different profiles estimate different integrals.
    pub profile: u32,
    /// The number of samples asked for in each pixel.
    pub target: u32,
    /// The sample numbers that every pixel holds.
    pub ranges: Vec<Range<u32>>,
    pub depth: u32,
    pub roulette_depth: u32,
    pub filter: Filter,
    pub sampler: Sampler,
    pub light_sampling: LightSampling,
    /// The wavelength of optical connections, or zero if there are none.
    pub wavelength_meters: f32,
    pub seed: u64,
    /// How many times the render has restarted on a changed scene or integral, counting from one.
    pub revision: u64,
    pub scene_digest: u128,
    pub integral_digest: u128,
    pub light_count: u32,
    pub clip_from_world: Mat4,
    pub eye: Vec3,
    pub orthographic: bool,
    pub environment: Vec3,
    pub on_gpu: bool,
    /// Whether each sample depends on those before it, as the frames of some graphs do.
    pub has_history: bool,
    /// Whether pixels may have stopped short of the ranges, because they were clean enough.
    pub is_adaptive: bool,
}

impl Provenance {
    /// The path tracers' profile in the first [`Edition`]. Each later edition has the next number.
    pub const FIRST_TRACED_PROFILE: u32 = 9;
    /// The profile of a mean of raster frames.
    pub const RASTER_PROFILE: u32 = 1000;
    /// The profile of a render graph's frames.
    pub const GRAPH_PROFILE: u32 = 1001;

    /// The edition that a profile of the path tracers stands for.
    pub fn traced_edition(profile: u32) -> Option<Edition> {
        Edition::ALL.get(profile.checked_sub(Self::FIRST_TRACED_PROFILE)? as usize).copied()
    }

    /// The samples that a render with these counts has come to.
    pub fn reached(&self, counts: &[u32]) -> u32 {
        if self.is_adaptive { counts.iter().max() } else { counts.iter().min() }.copied().unwrap_or_default()
    }

    /// The record of a render that holds no samples yet.
    pub fn new(scene: &Scene, integral: &Integral, on_gpu: bool) -> Self {
        Self::in_edition(Edition::of(scene, integral), scene, integral, on_gpu)
    }

    /// The record of a render with no samples, as the given edition writes it.
    pub fn in_edition(edition: Edition, scene: &Scene, integral: &Integral, on_gpu: bool) -> Self {
        let camera = &integral.camera;
        Self {
            profile: Self::FIRST_TRACED_PROFILE + edition as u32,
            target: 0,
            ranges: Vec::new(),
            depth: integral.depth,
            roulette_depth: Integral::ROULETTE_DEPTH,
            filter: integral.filter,
            sampler: integral.sampler,
            light_sampling: integral.light_sampling,
            wavelength_meters: 1e-9 * integral.rules.wavelength_nanometers.unwrap_or_default(),
            seed: integral.seed,
            revision: 1,
            scene_digest: scene.digest_in(edition),
            // Raster and graphs use one profile for all editions, so adding the edition here is what tells their
            // editions apart.
            integral_digest: integral.digest_in(edition, scene).wrapping_add((edition as u128) << 64),
            light_count: scene.lights.count() as u32,
            clip_from_world: camera.clip_from_world(integral.width, integral.height).as_mat4(),
            eye: camera.world_from_camera.translation.as_vec3(),
            orthographic: matches!(camera.projection, Projection::Orthographic { .. }),
            environment: scene.environment.radiance,
            on_gpu,
            has_history: false,
            is_adaptive: false,
        }
    }

    /// The sample number at which the render was meant to end. A render that is limited only by time aims at the last
    /// possible number, but counts as complete wherever it stops.
    pub fn planned_end(&self) -> u32 {
        let (end, held) =
            (self.ranges.last().map_or(0, |it| it.end), self.ranges.iter().map(Range::len).sum::<usize>());
        let planned = u64::from(end) + u64::from(self.target).saturating_sub(held as u64);
        u32::try_from(planned).ok().filter(|&it| it < u32::MAX).unwrap_or(end)
    }
}
