//! How an image's values become the colours of a screen.

use glam::Vec3;
use ludus_math::color::{linear_from_srgb, srgb_from_linear, tone_map_pbr_neutral};
use ludus_math::random::{HashedNumbers, mix_bits};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum View {
    /// Light, which is tone-mapped.
    Radiance,
    /// Light, under a graph's own factor and curve.
    Mapped { factor: f32, is_reinhard: bool },
    /// Colours that a screen can already show.
    Color,
    /// Data, whose least and greatest values show as black and white, with even steps between.
    Range([Vec3; 2]),
    /// An instance, a primitive and a material. Each pair of an instance and a material gets a colour; a miss is black.
    Ids,
}

impl View {
    /// Whether the values are radiance, and not yet colours.
    pub fn is_light(self) -> bool {
        matches!(self, Self::Radiance | Self::Mapped { .. })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Display {
    /// In stops. It applies to light and colours.
    pub exposure: f32,
    pub view: View,
}

impl Display {
    /// Linear, from 0 to 1.
    pub fn shown(&self, value: Vec3) -> Vec3 {
        let exposed = (value * self.exposure.exp2()).clamp(Vec3::ZERO, Vec3::splat(1e30));
        let shown = match self.view {
            View::Radiance => tone_map_pbr_neutral(exposed),
            View::Mapped { factor, is_reinhard: true } => factor * exposed / (1.0 + factor * exposed),
            View::Mapped { factor, is_reinhard: false } => tone_map_pbr_neutral(factor * exposed),
            View::Color => exposed,
            View::Range([least, greatest]) => {
                ((value - least) / (greatest - least).max(Vec3::splat(1e-20))).map(linear_from_srgb)
            }
            View::Ids if value.x < 0.0 => Vec3::ZERO,
            View::Ids => {
                let mut numbers = HashedNumbers(mix_bits(value.x as u32) ^ value.z as u32);
                0.05 + 0.95 * numbers.next_pair().extend(numbers.next_float())
            }
        };
        shown.clamp(Vec3::ZERO, Vec3::ONE)
    }

    pub fn srgb_bytes(&self, value: Vec3) -> [u8; 3] {
        self.shown(value).to_array().map(|channel| (srgb_from_linear(channel) * 255.0).round() as u8)
    }
}
