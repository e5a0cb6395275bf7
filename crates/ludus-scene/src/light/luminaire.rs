//! Panels that emit in different directions from different places. They are not geometry, and give light only in
//! renders that ask for them.

use crate::check::check_range;
use crate::check_transform;
use glam::{DAffine3, Mat3, Vec3};
use ludus_core::{Error, Result};

/// A square of 3 x 3 tiles that shines along its -Z. `docs/luminaires.md` defines the beams.
#[derive(Clone, Debug, PartialEq)]
pub struct Luminaire {
    pub name: String,
    pub world_from_panel: DAffine3,
    pub half_extent: f32,
    pub radiance_scale: f32,
    pub beam_width: f32,
    pub beam_steering: f32,
    pub beam_spread: f32,
    pub beam_twist: f32,
}

impl Luminaire {
    pub fn new(world_from_panel: DAffine3) -> Self {
        Self {
            name: String::new(),
            world_from_panel,
            half_extent: 0.35,
            radiance_scale: 6.0,
            beam_width: 0.02,
            beam_steering: 0.12,
            beam_spread: 0.08,
            beam_twist: 0.04,
        }
    }

    pub fn center(&self) -> Vec3 {
        self.world_from_panel.translation.as_vec3()
    }

    /// The panel's right-handed frame, whose last axis is the direction of emission.
    pub fn frame(&self) -> Mat3 {
        self.world_from_panel.matrix3.as_mat3() * Mat3::from_diagonal(Vec3::new(1.0, -1.0, -1.0))
    }

    /// Checks the ranges. Spread and twist may not be negative, so that no tile's beams focus at any distance.
    pub fn check(&self) -> Result<()> {
        check_transform(&self.world_from_panel)?;
        let frame = self.frame();
        if !(frame.transpose() * frame).abs_diff_eq(Mat3::IDENTITY, 1e-4) || frame.determinant() < 0.0 {
            return Err(Error::invalid_scene(
                "the luminaire is scaled or mirrored",
                "only turn it, and set its half extent",
            ));
        }
        check_range("luminaire's half extent", self.half_extent, 0.001, 1000.0)?;
        check_range("luminaire's radiance scale", self.radiance_scale, 0.0, 1e6)?;
        check_range("luminaire's beam width", self.beam_width, 0.001, 1.0)?;
        check_range("luminaire's beam steering", self.beam_steering, 0.0, 2.0)?;
        check_range("luminaire's beam spread", self.beam_spread, 0.0, 2.0)?;
        check_range("luminaire's beam twist", self.beam_twist, 0.0, 2.0)
    }
}
