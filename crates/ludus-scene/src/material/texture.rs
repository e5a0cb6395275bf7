//! Images, for materials and environments.

use crate::{Picture, TileGrid};
use glam::{Mat3, Vec3, Vec4};
use ludus_core::{Error, Result};
use ludus_math::color::linear_from_srgb;
use std::sync::{LazyLock, OnceLock};

/// RGBA texels in rows from the top. Alpha is always linear.
#[derive(Clone, Debug)]
pub enum Texels {
    Srgb8(Vec<[u8; 4]>),
    Linear8(Vec<[u8; 4]>),
    Float(Vec<[f32; 4]>),
}

impl Texels {
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Srgb8(texels) | Self::Linear8(texels) => texels.as_flattened(),
            Self::Float(texels) => bytemuck::cast_slice(texels),
        }
    }
}

#[derive(Debug)]
enum Content {
    Held(Texels),
    /// The texels are computed when they are first read.
    Deferred(Box<(Picture, OnceLock<Texels>)>),
}

/// A checked, immutable image.
#[derive(Debug)]
pub struct Texture {
    size: [u32; 2],
    content: Content,
    tiles: Option<TileGrid>,
    repaired_count: usize,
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
            return Err(Error::invalid_scene(
                message,
                "paint over it; if it overflowed 16-bit floats, save the image in 32",
            ));
        }
        Ok(Self::of([width, height], Content::Held(texels)))
    }

    /// A texture that costs nothing until its texels are read, which only raster does with the picture of an expression.
    pub fn deferred(picture: Picture) -> Self {
        Self::of([picture.side; 2], Content::Deferred(Box::new((picture, OnceLock::new()))))
    }

    fn of(size: [u32; 2], content: Content) -> Self {
        Self { size, content, tiles: None, repaired_count: 0, digest: OnceLock::new() }
    }

    /// Like [`Self::new`], for an image from a file. A texel that holds a NaN becomes black. An infinite texel becomes
    /// as bright as the brightest finite one, or as the largest 16-bit float, which it probably overflowed.
    pub fn repaired(width: u32, height: u32, mut texels: Texels) -> Result<Self> {
        const GREATEST_HALF: f32 = 65504.0;
        let is_flawed = |texel: &[f32; 4]| !Vec4::from(*texel).is_finite();
        let mut repaired_count = 0;
        if let Texels::Float(texels) = &mut texels
            && texels.iter().any(is_flawed)
        {
            let bound = texels.as_flattened().iter().copied().filter(|it| it.is_finite()).fold(GREATEST_HALF, f32::max);
            for texel in texels.iter_mut().filter(|texel| is_flawed(texel)) {
                let color = Some(Vec3::from_slice(texel)).filter(|color| !color.is_nan()).unwrap_or_default();
                let alpha = if texel[3].is_nan() { 1.0 } else { texel[3].clamp(0.0, 1.0) };
                *texel = color.clamp(Vec3::ZERO, Vec3::splat(bound)).extend(alpha).into();
                repaired_count += 1;
            }
        }
        Ok(Self { repaired_count, ..Self::new(width, height, texels)? })
    }

    /// How many texels [`Self::repaired`] changed.
    pub fn repaired_count(&self) -> usize {
        self.repaired_count
    }

    /// The texture converted to other primaries. Only float texels are converted.
    pub fn with_colors_transformed(mut self, new_from_old: Mat3) -> Self {
        if let Content::Deferred(deferred) = &self.content {
            self.content = Content::Held(deferred.0.texels());
        }
        if let Content::Held(Texels::Float(texels)) = &mut self.content {
            let matrix = new_from_old.as_dmat3();
            for texel in texels {
                let color = (matrix * Vec3::from_slice(texel).as_dvec3()).as_vec3();
                color.clamp(Vec3::MIN, Vec3::MAX).write_to_slice(texel);
            }
        }
        Self { digest: OnceLock::new(), ..self }
    }

    pub fn with_tiles(self, tiles: Option<TileGrid>) -> Self {
        Self { tiles, ..self }
    }

    /// The UDIM tiles that it was stitched from. Only importers need them: see [`crate::TextureMap::fitted`].
    pub fn tiles(&self) -> Option<&TileGrid> {
        self.tiles.as_ref()
    }

    #[inline]
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    #[inline(always)]
    pub fn texels(&self) -> &Texels {
        match &self.content {
            Content::Held(texels) => texels,
            Content::Deferred(deferred) => deferred.1.get_or_init(|| deferred.0.texels()),
        }
    }

    /// One texel, linear and never negative.
    #[inline(always)]
    pub fn texel(&self, x: u32, y: u32) -> Vec4 {
        self.texel_at(y as usize * self.size[0] as usize + x as usize)
    }

    /// One texel, by its index in row-major order.
    #[inline(always)]
    pub fn texel_at(&self, index: usize) -> Vec4 {
        match self.texels() {
            Texels::Srgb8(texels) => {
                let ([r, g, b, a], decode) = (texels[index], &*LINEAR_FROM_SRGB);
                Vec4::new(decode[r as usize], decode[g as usize], decode[b as usize], f32::from(a) / 255.0)
            }
            Texels::Linear8(texels) => Vec4::from(texels[index].map(f32::from)) / 255.0,
            Texels::Float(texels) => Vec4::from(texels[index]).max(Vec4::ZERO),
        }
    }

    /// Every texel, in rows from the top.
    pub fn iter(&self) -> impl Iterator<Item = Vec4> {
        (0..self.size[1]).flat_map(move |y| (0..self.size[0]).map(move |x| self.texel(x, y)))
    }

    pub fn mean(&self) -> Vec4 {
        let sum: glam::DVec4 = self.iter().map(|texel| texel.as_dvec4()).sum();
        (sum / (f64::from(self.size[0]) * f64::from(self.size[1]))).as_vec4()
    }

    pub fn is_opaque(&self) -> bool {
        self.iter().all(|texel| texel.w >= 1.0)
    }

    /// A fingerprint of the content. Stored files hold it, so what it covers never changes.
    pub fn digest(&self) -> u128 {
        let digest = |texels: &Texels| {
            let shape = u64::from(self.size[0]) << 32
                ^ u64::from(self.size[1]) << 1
                ^ u64::from(matches!(texels, Texels::Srgb8(_)));
            xxhash_rust::xxh3::xxh3_128_with_seed(texels.bytes(), shape)
        };
        *self.digest.get_or_init(|| match &self.content {
            // A tracer needs the digest and never the texels, so these are not kept.
            Content::Deferred(deferred) if deferred.1.get().is_none() => digest(&deferred.0.texels()),
            _ => digest(self.texels()),
        })
    }

    pub(crate) fn has_digest(&self) -> bool {
        self.digest.get().is_some()
    }

    pub fn is_grey(&self) -> bool {
        self.iter().all(|texel| texel.x == texel.y && texel.y == texel.z)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::material::program::Instruction;

    #[test]
    fn a_deferred_texture_equals_one_that_holds_its_texels() {
        let picture = Picture::new(&[Instruction::Uv { is_second: false }], 2, |_| unreachable!());
        let texels = [[0.25, 0.25], [0.75, 0.25], [0.25, 0.75], [0.75, 0.75]].map(|[u, v]| [u, v, 0.0, 1.0]);
        let (deferred, held) = (Texture::deferred(picture), Texture::new(2, 2, Texels::Float(texels.into())).unwrap());
        assert_eq!(deferred.digest(), held.digest());
        assert!(deferred.iter().eq(held.iter()));
    }
}
