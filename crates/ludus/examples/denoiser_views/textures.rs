//! Generated textures, which stand in for wood, stone, tiles, cloth, print and photographs.

use crate::chance::Chance;
use glam::{IVec2, Vec2, Vec3};
use ludus::{Result, Texture};
use ludus_math::random::{mix_bits, unit_float};

const SIDE: u32 = 256;

fn hashed(cell: IVec2, seed: u32) -> f32 {
    unit_float(mix_bits(mix_bits(mix_bits(seed) ^ cell.x as u32) ^ cell.y as u32))
}

/// Value noise from 0 to 1, which repeats at the texture's edges.
fn noise(point: Vec2, cells: IVec2, seed: u32) -> f32 {
    let place = point * cells.as_vec2();
    let (corner, offset) = (place.floor().as_ivec2(), place - place.floor());
    let (at, blend) =
        (|x, y| hashed((corner + IVec2::new(x, y)).rem_euclid(cells), seed), offset * offset * (3.0 - 2.0 * offset));
    let [upper, lower] = [0, 1].map(|y| at(0, y) + (at(1, y) - at(0, y)) * blend.x);
    upper + (lower - upper) * blend.y
}

fn fractal(point: Vec2, cells: IVec2, gain: f32, seed: u32) -> f32 {
    let octaves = (0..6).map(|it| (gain.powi(it), noise(point, cells << it, seed + it as u32) - 0.5));
    let (sum, power) =
        octaves.fold((0.0, 0.0), |(sum, power), (weight, it)| (sum + weight * it, power + weight * weight));
    (0.5 + 1.3 * sum / power.sqrt()).clamp(0.0, 1.0)
}

fn points() -> impl Iterator<Item = Vec2> {
    (0..SIDE * SIDE).map(|it| (Vec2::new((it % SIDE) as f32, (it / SIDE) as f32) + 0.5) / SIDE as f32)
}

/// A value from 0 to 1 for each texel.
pub fn pattern(chance: &Chance) -> Vec<f32> {
    let (kind, seed, gain) = (chance.below(8), chance.below(1 << 20) as u32, chance.between(0.4, 1.05));
    let (cells, joint) =
        (IVec2::new(chance.count(1, 16) as i32, chance.count(2, 16) as i32), chance.scale(0.015, 0.15));
    let (square, stagger, warp) = (IVec2::splat(cells.y), chance.among(&[0.0, 0.5, 0.37]), chance.scale(0.3, 6.0));
    let value = |point: Vec2| {
        let mut tiled = point * cells.as_vec2();
        tiled.x += stagger * tiled.y.floor();
        let (cell, offset) = (tiled.floor().as_ivec2(), tiled - tiled.floor());
        match kind {
            0 => fractal(point, square, gain, seed),
            1 => fractal(point, IVec2::new(1, 2 * cells.y), gain, seed),
            2 => (point.y * 2.0 * cells.y as f32 + warp * fractal(point, IVec2::new(1, 3), 0.45, seed)).fract(),
            3 if offset.min_element() < joint => 0.0,
            3 => 0.4 + 0.4 * hashed(cell, seed) + 0.2 * fractal(point, IVec2::new(2, 16), gain, seed),
            4 => (16.0 * joint * (4.0 * fractal(point, square / 2, 0.55, seed) - 2.0).abs() / warp).min(1.0).sqrt(),
            5 => f32::from(fractal(point, square, 0.6 * gain, seed) > 0.5),
            6 => ((cell.x + cell.y) & 1) as f32,
            _ => f32::from(offset.y < 0.4 || noise(point, 6 * square, seed) < 0.55),
        }
    };
    points().map(value).collect()
}

/// Disks of all sizes that cover each other, which have the statistics of a photograph.
///
/// Lee, Mumford and Huang 2001, "Occlusion Models for Natural Images".
fn dead_leaves(chance: &Chance) -> Vec<Vec3> {
    let (mut texels, palette) = (vec![chance.albedo(); (SIDE * SIDE) as usize], [(); 6].map(|()| chance.albedo()));
    for _ in 0..chance.count(30, 4000) {
        let (radius, color) =
            ((2.0 / chance.between(0.001, 1.0).sqrt()) as i32, chance.among(&palette) * chance.between(0.5, 1.0));
        let (center, is_round) =
            (IVec2::from([(); 2].map(|()| chance.below(SIDE as usize) as i32)), chance.happens(0.7));
        let square = (-radius..=radius).flat_map(|y| (-radius..=radius).map(move |x| IVec2::new(x, y)));
        for offset in square.filter(|it| !is_round || it.length_squared() < radius * radius) {
            let at = (center + offset).rem_euclid(IVec2::splat(SIDE as i32));
            texels[(at.y * SIDE as i32 + at.x) as usize] = color;
        }
    }
    texels
}

fn texture(texels: impl Iterator<Item = [f32; 4]>) -> Result<Texture> {
    Texture::from_linear(SIDE, SIDE, texels.collect())
}

pub fn colors(chance: &Chance) -> Result<Texture> {
    let (first, contrast, grain) = (chance.albedo(), chance.scale(0.1, 1.0), chance.scale(0.02, 0.6));
    let second = first.lerp(if chance.happens(0.5) { chance.albedo() } else { 0.15 * first }, contrast);
    let base = if chance.happens(0.25) {
        dead_leaves(chance)
    } else {
        pattern(chance).iter().map(|&it| second.lerp(first, it)).collect()
    };
    texture(base.iter().zip(pattern(chance)).map(|(color, detail)| (color * (1.0 - grain * detail)).extend(1.0).into()))
}

/// The same value in every channel, for heights, alpha and mixes.
pub fn greys(chance: &Chance) -> Result<Texture> {
    texture(pattern(chance).into_iter().map(|it| [it; 4]))
}

/// Surroundings, with a few bright lamps or a sun.
pub fn panorama(chance: &Chance) -> Result<Texture> {
    let (ground, sky, clouds, has_sky) = (dead_leaves(chance), chance.tint(1.0), pattern(chance), chance.happens(0.6));
    let lamp = |_| {
        let size = Vec2::new(chance.scale(0.003, 0.08), chance.scale(0.004, 0.1));
        let radiance = chance.tint(0.7) * chance.scale(0.005, 0.2) / size.element_product();
        (Vec2::new(chance.between(0.0, 1.0), chance.between(0.1, 0.5)), size, radiance)
    };
    let lamps = Vec::from_iter((0..chance.below(4)).map(lamp));
    texture(points().zip(ground).zip(clouds).map(|((point, ground), cloud)| {
        let lit = lamps.iter().filter(|(center, size, _)| ((point - center) / size).length() < 1.0).map(|it| it.2);
        (lit.sum::<Vec3>() + if has_sky && point.y < 0.47 { sky * (1.0 + point.y + 0.5 * cloud) } else { ground })
            .extend(1.0)
            .into()
    }))
}
