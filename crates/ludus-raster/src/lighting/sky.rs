//! The environment, prepared in its map's own space, so that turning or scaling it costs nothing.

use crate::assets::texture::Level;
use crate::device::Device;
use crate::device::cache::Cache;
use crate::device::memory::Category;
use crate::device::resources::{Image, ImageShape};
use glam::{DVec3, IVec2, UVec2, Vec2, Vec3, Vec4};
use ludus_core::Result;
use ludus_math::frame::Frame;
use ludus_math::sphere_map::SphereMap;
use ludus_scene::EnvironmentMap;
use ludus_shading::{ggx_distribution, sample_ggx_visible_normal};
use std::f32::consts::{PI, TAU};
use std::sync::Arc;

/// A level's width times the GGX width that it is blurred with. It must match `TEXELS_FOR_ALPHA` in `sky.wgsl`.
const TEXELS_FOR_ALPHA: u32 = 16;
/// Finer levels are plain means, which blur about as much as their narrow lobes would.
const WIDEST_CONVOLVED: u32 = 256;
const MAX_WIDTH: u32 = 4096;

#[derive(Debug)]
pub struct SkyImage {
    /// A latitude-longitude image, divided by `scale` to fit in half floats.
    pub image: Image,
    pub scale: f32,
    /// See `StageLight`.
    pub harmonics: [Vec3; 9],
}

fn direction_of(texel: UVec2, size: UVec2) -> Vec3 {
    SphereMap::LatLong.direction_at((texel.as_vec2() + 0.5) / size.as_vec2())
}

fn bilinear(level: &Level, point: Vec2) -> Vec4 {
    let point = point * level.size.as_vec2() - 0.5;
    let (corner, blend, size) = (point.floor().as_ivec2(), point - point.floor(), level.size.as_ivec2());
    let at = |x: i32, y: i32| {
        level.at(IVec2::new((corner.x + x) & (size.x - 1), (corner.y + y).clamp(0, size.y - 1)).as_uvec2())
    };
    at(0, 0).lerp(at(1, 0), blend.x).lerp(at(0, 1).lerp(at(1, 1), blend.x), blend.y)
}

/// Ramamoorthi and Hanrahan 2001, "An Efficient Representation for Irradiance Environment Maps".
fn harmonics(level: &Level) -> [Vec3; 9] {
    // Each polynomial's squared normalisation, times its band's share of the cosine, over pi.
    const WEIGHTS: [f32; 9] = [0.25, 0.5, 0.5, 0.5, 0.9375, 0.9375, 0.9375, 0.078_125, 0.234_375];
    let mut sums = [DVec3::ZERO; 9];
    for y in 0..level.size.y {
        let [top, bottom] = [y, y + 1].map(|edge| (PI * edge as f32 / level.size.y as f32).cos());
        for x in 0..level.size.x {
            let light = level.at(UVec2::new(x, y)).truncate() * (TAU * (top - bottom) / level.size.x as f32);
            let Vec3 { x, y, z } = direction_of(UVec2::new(x, y), level.size);
            let basis = [1.0, x, y, z, x * y, y * z, z * x, 3.0 * z * z - 1.0, x * x - y * y];
            sums.iter_mut().zip(basis).for_each(|(sum, term)| *sum += (light * term).as_dvec3());
        }
    }
    std::array::from_fn(|k| sums[k].as_vec3() * WEIGHTS[k] / PI)
}

/// The GGX lobe about each direction, as seen head on. Each sample reads the level that is as coarse as its spacing.
///
/// Colbert and Křivánek 2007, "GPU-Based Importance Sampling".
fn convolved(means: &[Level], size: UVec2) -> Level {
    let alpha = Vec2::splat((TEXELS_FOR_ALPHA as f32 / size.x as f32).min(1.0));
    let count = (64 * (WIDEST_CONVOLVED / size.x).pow(2)).min(2048);
    let texel_angle = TAU / means[0].size.x as f32;
    let tap = |k: u32| {
        let u = Vec2::new((k as f32 + 0.5) / count as f32, (k as f32 * 0.618_034).fract());
        let half = sample_ggx_visible_normal(Vec3::Z, alpha, u);
        let spacing = (4.0 / (count as f32 * ggx_distribution(half, alpha))).sqrt();
        (Vec3::NEG_Z.reflect(half), &means[((spacing / texel_angle).log2().round() as usize).min(means.len() - 1)])
    };
    let taps = Vec::from_iter((0..count).map(tap).filter(|(light, _)| light.z > 0.0));
    let total: f32 = taps.iter().map(|(light, _)| light.z).sum();
    Level::from_fn(size, |texel| {
        let frame = Frame::from_normal(direction_of(texel, size));
        let read = |&(light, level): &(Vec3, &Level)| {
            light.z * bilinear(level, SphereMap::LatLong.point_of(frame.to_world(light)))
        };
        taps.iter().map(read).sum::<Vec4>() / total
    })
}

/// The map, resampled to a latitude-longitude image whose width is a power of two.
fn resampled(map: &EnvironmentMap, widest: u32) -> Level {
    let source_size = UVec2::from(map.texture.size());
    let wanted = source_size.x.max(2 * source_size.y).next_power_of_two();
    let width = wanted.clamp(WIDEST_CONVOLVED, widest);
    let (size, source) = (UVec2::new(width, width / 2), |at: UVec2| map.texture.texel(at.x, at.y));
    if map.layout == SphereMap::LatLong {
        return Level::shrunk(source_size, size, source);
    }
    let fine = 2 * size * (wanted / width).max(1);
    Level::shrunk(fine, size, |at| {
        source((map.layout.point_of(direction_of(at, fine)) * source_size.as_vec2()).as_uvec2().min(source_size - 1))
    })
}

#[derive(Debug, Default)]
pub struct SkyCache(Cache<(u128, u8), SkyImage>);

impl SkyCache {
    pub fn get(&self, device: &Device, map: &EnvironmentMap) -> Result<Arc<SkyImage>> {
        self.0.get_or_make((map.texture.digest(), map.layout as u8), || {
            let mut finest = resampled(map, MAX_WIDTH.min(1 << device.limits.max_texture_dimension_2d.ilog2()));
            let levels = (finest.size.x / TEXELS_FOR_ALPHA).ilog2() + 1;
            let shape = ImageShape { levels, ..ImageShape::sampled(finest.size, wgpu::TextureFormat::Rgba16Float) };
            let image = device.image("environment", Category::Lighting, shape)?;
            let peak = finest.texels.iter().map(|texel| texel.truncate().max_element()).fold(1e-20, f32::max);
            let scale = (peak / 32768.0).log2().ceil().exp2();
            finest.texels.iter_mut().for_each(|texel| *texel = texel.with_w(0.0) / scale);
            let means =
                Vec::from_iter(std::iter::successors(Some(finest), |level| (level.size.x > 8).then(|| level.halved())));
            for (number, level) in (0..levels).zip(&means) {
                let is_blurred = number > 0 && level.size.x <= WIDEST_CONVOLVED;
                let halves = if is_blurred { convolved(&means, level.size).to_halves() } else { level.to_halves() };
                device.write_level(&image, number, bytemuck::cast_slice(&halves));
            }
            let coarse = &means[(means[0].size.x / WIDEST_CONVOLVED).ilog2() as usize];
            Ok(SkyImage { image, scale, harmonics: harmonics(coarse).map(|coefficient| coefficient * scale) })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_linear_sky_gives_two_thirds_of_its_slope() {
        let size = UVec2::new(256, 128);
        let sky = Level::from_fn(size, |texel| Vec4::splat(1.0 + direction_of(texel, size).y));
        let expected = [1.0, 0.0, 2.0 / 3.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];
        assert!(harmonics(&sky).iter().zip(expected).all(|(found, expected)| (found.x - expected).abs() < 1e-3));
    }
}
