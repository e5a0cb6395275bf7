//! Textures on the GPU, with mips that suit what their texels mean.
//!
//! Every level is the exact area mean of the one above, taken of linear values, as in Khronos 2023, "KTX File Format
//! Specification", section 3.10.2.

use crate::device::Device;
use crate::device::cache::Cache;
use crate::device::memory::Category;
use crate::device::resources::{Image, ImageShape};
use glam::{UVec2, Vec3, Vec4};
use half::f16;
use ludus_core::Result;
use ludus_math::color::srgb_from_linear;
use ludus_scene::{Texels, Texture};
use rayon::prelude::*;
use std::sync::Arc;
use wgpu::TextureFormat;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// Colours or data, whose channels are averaged separately.
    Plain,
    /// Unit vectors, which are normalised after averaging.
    Normals,
    /// One channel holds opacity. If that channel is alpha, it weights the colours, so that hidden colours do not
    /// bleed. `cutoff` holds the bits of a float. With one, every level keeps the same share of texels that reach it.
    Coverage { channel: u8, cutoff: Option<u32> },
}

/// Linear texels, in rows from the top.
#[derive(Clone, Debug)]
pub struct Level {
    pub size: UVec2,
    pub texels: Vec<Vec4>,
}

impl Level {
    pub fn from_fn(size: UVec2, texel: impl Fn(UVec2) -> Vec4 + Sync) -> Self {
        let indices = (0..size.element_product()).into_par_iter().with_min_len(1024);
        Self { size, texels: indices.map(|index| texel(UVec2::new(index % size.x, index / size.x))).collect() }
    }

    /// The mean of an image of `source_size` over each texel of a smaller one.
    pub fn shrunk(source_size: UVec2, size: UVec2, texel: impl Fn(UVec2) -> Vec4 + Sync) -> Self {
        let footprint = |axis: usize, place: u32| {
            let (from, to) = (u64::from(source_size[axis]), u64::from(size[axis]));
            let (start, end) = (u64::from(place) * from, u64::from(place + 1) * from);
            let share = move |k: u64| (end.min((k + 1) * to) - start.max(k * to)) as f32 / from as f32;
            (start / to..end.div_ceil(to)).map(move |k| (k as u32, share(k)))
        };
        Self::from_fn(size, |at| {
            let row = |y| footprint(0, at.x).map(|(x, share)| share * texel(UVec2::new(x, y))).sum::<Vec4>();
            footprint(1, at.y).map(|(y, share)| share * row(y)).sum()
        })
    }

    pub fn at(&self, at: UVec2) -> Vec4 {
        self.texels[(at.y * self.size.x + at.x) as usize]
    }

    pub fn halved(&self) -> Self {
        Self::shrunk(self.size, half_of(self.size), |at| self.at(at))
    }

    pub fn to_halves(&self) -> Vec<[f16; 4]> {
        self.texels.iter().copied().map(halves).collect()
    }
}

pub fn halves(texel: Vec4) -> [f16; 4] {
    texel.min(Vec4::splat(f16::MAX.to_f32())).to_array().map(f16::from_f32)
}

fn half_of(size: UVec2) -> UVec2 {
    (size / 2).max(UVec2::ONE)
}

/// Every level below the texture itself.
pub fn mips(texture: &Texture, role: Role) -> impl Iterator<Item = Level> {
    let size = UVec2::from(texture.size());
    let is_weighed = matches!(role, Role::Coverage { channel: 3, .. });
    // Fully transparent texels still get a small weight, so that the mean colour stays defined.
    let weight = |alpha: f32| alpha + 1e-4;
    let first = Level::shrunk(size, half_of(size), |at| {
        let texel = texture.texel(at.x, at.y);
        if is_weighed { (texel.truncate() * weight(texel.w)).extend(texel.w) } else { texel }
    });
    let mask = match role {
        Role::Coverage { channel, cutoff: Some(bits) } => Some((usize::from(channel), f32::from_bits(bits))),
        _ => None,
    };
    let covered = mask.map_or(0, |(channel, cutoff)| texture.iter().filter(|texel| texel[channel] >= cutoff).count());
    let chain = std::iter::successors(Some(first), |level| (level.size != UVec2::ONE).then(|| level.halved()));
    chain.take(size.max_element().ilog2() as usize).map(move |mut level| {
        for texel in &mut level.texels {
            if is_weighed {
                *texel = (texel.truncate() / weight(texel.w)).extend(texel.w);
            } else if role == Role::Normals {
                let direction = 2.0 * texel.truncate() - 1.0;
                let unit = if direction.length() > 0.01 { direction.normalize() } else { Vec3::Z };
                *texel = (0.5 * unit + 0.5).extend(texel.w);
            }
        }
        if let Some((channel, cutoff)) = mask {
            keep_coverage(&mut level, channel, cutoff, covered as f64 / size.as_dvec2().element_product());
        }
        level
    })
}

/// Scales a channel so that, as nearly as can be, `share` of the texels reach the cutoff.
///
/// Castaño 2010, "Computing Alpha Mipmaps".
fn keep_coverage(level: &mut Level, channel: usize, cutoff: f32, share: f64) {
    let mut values = Vec::from_iter(level.texels.iter().map(|texel| texel[channel]));
    let wanted = (share * values.len() as f64).round() as usize;
    if wanted == 0 {
        return;
    }
    let threshold = *values.select_nth_unstable_by(wanted - 1, |a, b| b.total_cmp(a)).1;
    // Texels at the threshold pass or fail together, so choose whichever comes nearer to the share. The margin is large
    // enough to survive rounding.
    let count = |passes: fn(&f32, &f32) -> bool| values.iter().filter(|value| passes(value, &threshold)).count();
    let (without, with) = (count(f32::gt), count(f32::ge));
    let margin = if with - wanted <= wanted - without { 0.004 } else { -0.004 };
    let scale = (cutoff + margin).max(0.0) / threshold.max(1e-3);
    level.texels.iter_mut().for_each(|texel| texel[channel] = (texel[channel] * scale).min(cutoff.max(1.0)));
}

#[derive(Debug, Default)]
pub struct TextureCache(Cache<(u128, Role), Image>);

impl TextureCache {
    pub fn get(&self, device: &Device, texture: &Texture, role: Role) -> Result<Arc<Image>> {
        self.0.get_or_make((texture.digest(), role), || {
            let format = match texture.texels() {
                Texels::Srgb8(_) => TextureFormat::Rgba8UnormSrgb,
                Texels::Linear8(_) => TextureFormat::Rgba8Unorm,
                Texels::Float(_) => TextureFormat::Rgba16Float,
            };
            let shape = ImageShape::sampled(texture.size().into(), format).with_all_levels();
            let image = device.image("image", Category::Textures, shape)?;
            match texture.texels() {
                Texels::Float(_) => {
                    device.write_level(&image, 0, bytemuck::cast_slice(&Vec::from_iter(texture.iter().map(halves))))
                }
                bytes => device.write_level(&image, 0, bytes.bytes()),
            }
            let byte_texel = |texel: &Vec4| {
                let color = if format.is_srgb() { texel.truncate().map(srgb_from_linear) } else { texel.truncate() };
                (color.extend(texel.w) * 255.0).round().as_u8vec4().to_array()
            };
            for (number, level) in (1..).zip(mips(texture, role)) {
                if format == TextureFormat::Rgba16Float {
                    device.write_level(&image, number, bytemuck::cast_slice(&level.to_halves()));
                } else {
                    device.write_level(
                        &image,
                        number,
                        level.texels.par_iter().map(byte_texel).collect::<Vec<_>>().as_flattened(),
                    );
                }
            }
            Ok(image)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ludus_math::random::Stream;

    fn last(width: u32, texels: Texels, role: Role) -> Vec4 {
        mips(&Texture::new(width, 1, texels).unwrap(), role).last().unwrap().texels[0]
    }

    #[test]
    fn each_role_has_its_own_mean() {
        let (black, white) = ([0, 0, 0, 255], [255; 4]);
        assert_eq!(last(2, Texels::Srgb8(vec![black, white]), Role::Plain).x, 0.5);
        assert!((last(5, Texels::Linear8(vec![black, black, black, black, white]), Role::Plain).x - 0.2).abs() < 1e-6);
        let faded =
            last(2, Texels::Srgb8(vec![[255, 0, 0, 255], [0, 255, 0, 0]]), Role::Coverage { channel: 3, cutoff: None });
        assert!(faded.abs_diff_eq(Vec4::new(1.0, 0.0, 0.0, 0.5), 1e-3));
        let leaning = Texels::Float(vec![[0.8, 0.5, 0.9, 1.0], [0.2, 0.5, 0.9, 1.0]]);
        assert!(last(2, leaning, Role::Normals).abs_diff_eq(Vec4::new(0.5, 0.5, 1.0, 1.0), 1e-6));
    }

    #[test]
    fn a_mask_keeps_its_coverage_where_plain_means_lose_it() {
        let mut stream = Stream::new(5);
        let texture = Texture::new(64, 64, Texels::Float((0..4096).map(|_| [stream.float(); 4]).collect())).unwrap();
        let coverage = |cutoff| {
            let level = mips(&texture, Role::Coverage { channel: 3, cutoff }).nth(1).unwrap();
            level.texels.iter().filter(|texel| texel.w >= 0.8).count() as f32 / 256.0
        };
        assert!((coverage(Some(0.8f32.to_bits())) - 0.2).abs() < 0.03 && coverage(None) < 0.01);
    }
}
