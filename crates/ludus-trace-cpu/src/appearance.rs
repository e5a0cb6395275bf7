//! The colours and normals that the camera sees, instead of its light.

use crate::sight::Sight;
use glam::Vec3;
use ludus_scene::Guide;
use ludus_shading::Sighting;
use std::ops::Range;

/// More samples would barely smooth the edges further.
pub const MAX_SAMPLES: u32 = 16;
/// The most mirrors and panes that a guide looks through.
pub const MAX_SPECULAR_EVENTS: u32 = 6;

/// Means over a pixel's samples. The normals are in world space, on the camera's side. A miss counts as zero.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Appearance {
    pub albedo: Vec3,
    pub shading_normal: Vec3,
    pub geometric_normal: Vec3,
}

/// What one sample has seen so far.
#[derive(Clone, Copy, Debug)]
struct Look {
    sees_through: bool,
    /// Its albedo is the light that has been found, until the path comes to a surface where it ends.
    seen: Appearance,
    tint: Vec3,
    events: u32,
}

impl Look {
    fn new(sees_through: bool) -> Self {
        Self { sees_through, seen: Appearance::default(), tint: Vec3::ONE, events: 0 }
    }

    /// Returns whether the path is to go on.
    #[inline]
    fn add(&mut self, sighting: &Sighting) -> bool {
        if self.sees_through {
            self.seen.albedo += self.tint * sighting.radiance;
        }
        if sighting.is_hit == 0 || self.events == MAX_SPECULAR_EVENTS {
            return false;
        }
        (self.tint, self.events) = (self.tint * sighting.albedo, self.events + 1);
        (self.seen.shading_normal, self.seen.geometric_normal) = (sighting.shading_normal, sighting.geometric_normal);
        let goes_on = self.sees_through && sighting.is_specular != 0;
        if !goes_on {
            self.seen.albedo += self.tint;
        }
        goes_on
    }
}

fn mean_of(looks: &[Look]) -> Appearance {
    let (mut mean, share) = (Appearance::default(), 1.0 / looks.len() as f32);
    for Look { seen, .. } in looks {
        mean.albedo += share * seen.albedo.min(Vec3::ONE);
        mean.shading_normal += share * seen.shading_normal;
        mean.geometric_normal += share * seen.geometric_normal;
    }
    mean
}

/// Follows the render's own first `samples` of some pixels, which are counted in rows from the top.
pub fn appearance_of(sight: &Sight, pixels: Range<usize>, samples: u32) -> Vec<Appearance> {
    sight.follow(
        &sight.camera,
        pixels,
        sight.samples_within(samples, MAX_SAMPLES),
        Look::new(false),
        Look::add,
        mean_of,
    )
}

/// A denoiser's guides go on past mirrors and glass. They also give an albedo to what is only seen to shine, such as the sky,
/// so that the detail there is kept.
pub fn guides_of(sight: &Sight, samples: u32) -> Vec<Guide> {
    let guide = |looks: &[Look]| {
        let Appearance { albedo, shading_normal, .. } = mean_of(looks);
        Guide::new(albedo, shading_normal)
    };
    sight.follow(&sight.camera, 0..sight.integral.pixel_count() as usize, samples, Look::new(true), Look::add, guide)
}
