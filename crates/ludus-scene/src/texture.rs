//! Images that vary a material over a surface, and how each is laid on.

use crate::{Error, Result, TextureId};
use glam::{Affine2, Vec4};
use ludus_math::color::linear_from_srgb;
use serde::{Serialize, Serializer};
use std::sync::{LazyLock, OnceLock};

/// RGBA texels in rows from the top. Alpha is always linear.
#[derive(Clone, Debug)]
pub enum Texels {
    Srgb8(Vec<[u8; 4]>),
    Linear8(Vec<[u8; 4]>),
    Float(Vec<[f32; 4]>),
}

impl Texels {
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Srgb8(texels) | Self::Linear8(texels) => texels.as_flattened(),
            Self::Float(texels) => bytemuck::cast_slice(texels),
        }
    }
}

/// A checked, immutable image.
#[derive(Debug)]
pub struct Texture {
    size: [u32; 2],
    texels: Texels,
    digest: OnceLock<u128>,
}

static LINEAR_FROM_SRGB: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| linear_from_srgb(byte as f32 / 255.0)));

impl Texture {
    pub fn new(width: u32, height: u32, texels: Texels) -> Result<Self> {
        let count = match &texels {
            Texels::Srgb8(texels) | Texels::Linear8(texels) => texels.len(),
            Texels::Float(texels) => texels.len(),
        };
        if count == 0 || count as u64 != u64::from(width) * u64::from(height) {
            let message = format!("a texture of {width} x {height} has {count} texels");
            return Err(Error::invalid_scene(message, "give width times height texels, and at least one"));
        }
        if let Texels::Float(texels) = &texels
            && let Some(index) = texels.iter().position(|texel| !Vec4::from(*texel).is_finite())
        {
            let message = format!("texel ({}, {}) is not finite", index as u32 % width, index as u32 / width);
            return Err(Error::invalid_scene(message, "paint over the texel, or save the image in 32-bit floats"));
        }
        Ok(Self { size: [width, height], texels, digest: OnceLock::new() })
    }

    #[inline]
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    pub fn texels(&self) -> &Texels {
        &self.texels
    }

    /// One texel, linear and never negative.
    #[inline]
    pub fn texel(&self, x: u32, y: u32) -> Vec4 {
        let index = y as usize * self.size[0] as usize + x as usize;
        match &self.texels {
            Texels::Srgb8(texels) => {
                let ([r, g, b, a], decode) = (texels[index], &*LINEAR_FROM_SRGB);
                Vec4::new(decode[r as usize], decode[g as usize], decode[b as usize], f32::from(a) / 255.0)
            }
            Texels::Linear8(texels) => Vec4::from(texels[index].map(f32::from)) / 255.0,
            Texels::Float(texels) => Vec4::from(texels[index]).max(Vec4::ZERO),
        }
    }

    pub fn mean(&self) -> Vec4 {
        let [width, height] = self.size;
        let sum: glam::DVec4 = (0..height).flat_map(|y| (0..width).map(move |x| self.texel(x, y).as_dvec4())).sum();
        (sum / (f64::from(width) * f64::from(height))).as_vec4()
    }
}

/// Writes a digest of the content, which is what a scene's own digest needs.
impl Serialize for Texture {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let digest = self.digest.get_or_init(|| xxhash_rust::xxh3::xxh3_128(self.texels.bytes()));
        (self.size, matches!(self.texels, Texels::Srgb8(_)), digest).serialize(serializer)
    }
}

/// What a texture shows outside `[0, 1]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub enum Wrap {
    #[default]
    Repeat,
    Clamp,
    Mirror,
    Black,
}

/// How texels blend. There are no mip levels: a path tracer's samples already average over the pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub enum TextureFilter {
    #[default]
    Bilinear,
    Nearest,
}

/// A texture laid on a surface.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct TextureMap {
    pub texture: TextureId,
    /// Image space has its origin at the top left, and its Y axis points down.
    pub image_from_uv: Affine2,
    pub wrap: [Wrap; 2],
    pub filter: TextureFilter,
}

impl TextureMap {
    pub fn new(texture: TextureId) -> Self {
        Self { texture, image_from_uv: Affine2::IDENTITY, wrap: [Wrap::Repeat; 2], filter: TextureFilter::Bilinear }
    }
}
