//! A material's inputs: constants, and textures with their mappings.

use crate::{Texture, TextureId};
use glam::{Affine2, Vec2, Vec3, Vec4};
use serde::Deserialize;

/// A colour: a factor, times a texture if there is one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Paint {
    pub factor: Vec3,
    pub map: Option<TextureMap>,
}

impl From<Vec3> for Paint {
    fn from(factor: Vec3) -> Self {
        Self { factor, map: None }
    }
}

impl From<TextureMap> for Paint {
    fn from(map: TextureMap) -> Self {
        Self { factor: Vec3::ONE, map: Some(map) }
    }
}

/// A number: a factor, times one channel of a texture if there is one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Scalar {
    pub factor: f32,
    pub map: Option<TextureMap>,
    /// From 0 for red to 3 for alpha.
    pub channel: u8,
}

impl From<f32> for Scalar {
    fn from(factor: f32) -> Self {
        Self { factor, map: None, channel: 0 }
    }
}

/// The red channel.
impl From<Paint> for Scalar {
    fn from(paint: Paint) -> Self {
        Self { factor: paint.factor.x, map: paint.map, channel: 0 }
    }
}

/// What a texture shows outside `[0, 1]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Wrap {
    #[default]
    Repeat,
    Clamp,
    Mirror,
    Black,
}

/// How texels blend. There are no mip levels: a path tracer's samples already average over the pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TextureFilter {
    #[default]
    Bilinear,
    Nearest,
}

/// A texture laid on a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextureMap {
    pub texture: TextureId,
    /// Whether it follows the mesh's second set of coordinates.
    pub second_uvs: bool,
    /// Image space has its origin at the top left, and its Y axis points down.
    pub image_from_uv: Affine2,
    pub wrap: [Wrap; 2],
    pub filter: TextureFilter,
    /// The colours that black and white stand for. Alpha stays as it is.
    pub range: [Vec3; 2],
}

impl TextureMap {
    /// Adjusts a map that was written for a single image so that it addresses its texture's UDIM tiles, if there are
    /// any.
    pub fn fitted(self, texture: &Texture) -> Self {
        let Some(grid) = texture.tiles() else { return self };
        let image_from_uv = grid.texture_from_tile() * self.image_from_uv;
        Self { image_from_uv, wrap: [Wrap::Clamp; 2], ..self }
    }

    pub fn new(texture: TextureId) -> Self {
        Self {
            texture,
            second_uvs: false,
            image_from_uv: Affine2::IDENTITY,
            wrap: [Wrap::Repeat; 2],
            filter: TextureFilter::Bilinear,
            range: [Vec3::ZERO, Vec3::ONE],
        }
    }

    /// Remaps a texel's value into [`Self::range`].
    #[inline]
    pub fn ranged(&self, texel: Vec4) -> Vec4 {
        let [black, white] = self.range;
        (black + (white - black) * texel.truncate()).extend(texel.w)
    }

    /// The value at a point of image space. Texels are decoded before they are blended. It must match `sample_map` in
    /// `texture.wgsl`.
    #[inline(always)]
    pub fn sample(&self, texture: &Texture, point: Vec2) -> Vec4 {
        let [width, height] = texture.size();
        let point = (point * Vec2::new(width as f32, height as f32)).clamp(Vec2::splat(-1e9), Vec2::splat(1e9));
        let centered = if self.filter == TextureFilter::Nearest { point.floor() } else { point - 0.5 };
        let (blend, corner) = (centered - centered.floor(), centered.floor().as_ivec2());
        let (left, right) = (wrap_texel(corner.x, width, self.wrap[0]), wrap_texel(corner.x + 1, width, self.wrap[0]));
        let mut rows = [Vec4::ZERO; 2];
        for (row, y) in rows.iter_mut().zip(corner.y..) {
            let Some(y) = wrap_texel(y, height, self.wrap[1]) else { continue };
            for (x, weight) in [(left, 1.0 - blend.x), (right, blend.x)] {
                let Some(x) = x else { continue };
                *row += weight * texture.texel(x, y);
            }
        }
        self.ranged(rows[0].lerp(rows[1], blend.y))
    }
}

/// The texel that a column or row number stands for, or `None` where the texture is black.
#[inline]
fn wrap_texel(number: i32, size: u32, wrap: Wrap) -> Option<u32> {
    if (number as u32) < size {
        return Some(number as u32);
    }
    let size = size as i32;
    match wrap {
        Wrap::Repeat => Some(number.rem_euclid(size) as u32),
        Wrap::Clamp => Some(number.clamp(0, size - 1) as u32),
        Wrap::Mirror => {
            let phase = number.rem_euclid(2 * size);
            Some(phase.min(2 * size - 1 - phase) as u32)
        }
        Wrap::Black => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Texels;

    #[test]
    fn srgb_is_decoded_before_blending_and_each_wrap_has_its_edge() {
        let texture = Texture::new(2, 1, Texels::Srgb8(vec![[0, 0, 0, 255], [255; 4]])).unwrap();
        let at = |wrap, u| {
            TextureMap { wrap: [wrap; 2], ..TextureMap::new(TextureId(0)) }.sample(&texture, Vec2::new(u, 0.5)).x
        };
        let wraps = [Wrap::Repeat, Wrap::Clamp, Wrap::Mirror, Wrap::Black];
        assert_eq!(at(Wrap::Repeat, 0.5), 0.5);
        assert_eq!(wraps.map(|wrap| at(wrap, -0.25)), [1.0, 0.0, 0.0, 0.0]);
        assert_eq!(wraps.map(|wrap| at(wrap, 1.25)), [0.0, 1.0, 1.0, 0.0]);
        assert_eq!(at(Wrap::Mirror, 1.75), 0.0);
    }
}
