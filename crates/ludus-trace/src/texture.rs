//! Texture lookup. Texels are decoded before they are blended. Twin of `texture.wgsl`.

use glam::{Vec2, Vec3, Vec4};
use ludus_scene::{Paint, Scalar, Scene, Texture, TextureFilter, TextureMap, Wrap};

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

pub fn sample_map(texture: &Texture, map: &TextureMap, uv: Vec2) -> Vec4 {
    let [width, height] = texture.size();
    let texel = |x: i32, y: i32| match (wrap_texel(x, width, map.wrap[0]), wrap_texel(y, height, map.wrap[1])) {
        (Some(x), Some(y)) => texture.texel(x, y),
        _ => Vec4::ZERO,
    };
    let point = map.image_from_uv.transform_point2(uv) * Vec2::new(width as f32, height as f32);
    let point = point.clamp(Vec2::splat(-1e9), Vec2::splat(1e9));
    if map.filter == TextureFilter::Nearest {
        return texel(point.x.floor() as i32, point.y.floor() as i32);
    }
    let corner = (point - 0.5).floor();
    let (blend, x, y) = (point - 0.5 - corner, corner.x as i32, corner.y as i32);
    let row = |y: i32| texel(x, y).lerp(texel(x + 1, y), blend.x);
    row(y).lerp(row(y + 1), blend.y)
}

#[inline]
pub fn paint_at(scene: &Scene, paint: &Paint, uv: Vec2) -> Vec3 {
    match &paint.map {
        Some(map) => paint.factor * sample_map(&scene.textures[map.texture], map, uv).truncate(),
        None => paint.factor,
    }
}

#[inline]
pub fn scalar_at(scene: &Scene, scalar: &Scalar, uv: Vec2) -> f32 {
    match &scalar.map {
        Some(map) => scalar.factor * sample_map(&scene.textures[map.texture], map, uv)[usize::from(scalar.channel)],
        None => scalar.factor,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ludus_scene::{Texels, TextureId};

    #[test]
    fn srgb_is_decoded_before_blending_and_each_wrap_has_its_edge() {
        let texture = Texture::new(2, 1, Texels::Srgb8(vec![[0, 0, 0, 255], [255; 4]])).unwrap();
        let at = |wrap, u| {
            let map = TextureMap { wrap: [wrap; 2], ..TextureMap::new(TextureId(0)) };
            sample_map(&texture, &map, Vec2::new(u, 0.5)).x
        };
        assert_eq!(at(Wrap::Repeat, 0.5), 0.5);
        assert_eq!(
            [Wrap::Repeat, Wrap::Clamp, Wrap::Mirror, Wrap::Black].map(|wrap| at(wrap, -0.25)),
            [1.0, 0.0, 0.0, 0.0]
        );
        assert_eq!(
            [Wrap::Repeat, Wrap::Clamp, Wrap::Mirror, Wrap::Black].map(|wrap| at(wrap, 1.25)),
            [0.0, 1.0, 1.0, 0.0]
        );
        assert_eq!(at(Wrap::Mirror, 1.75), 0.0);
    }
}
