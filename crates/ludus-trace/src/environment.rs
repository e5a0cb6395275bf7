//! The environment as a light. Twin of `environment.wgsl`.

use glam::{UVec2, Vec2, Vec3};
use ludus_math::color::luminance;
use ludus_math::distribution::Distribution;
use ludus_math::random::unit_float;
use ludus_math::warp::{UNIFORM_SPHERE_PDF, sample_uniform_sphere};
use ludus_scene::{Environment, EnvironmentMap};
use rayon::prelude::*;

/// Chooses a map's texels by their power: first a row, then a column in it.
///
/// Pharr, Jakob and Humphreys 2023, "Physically Based Rendering", fourth edition, section 12.5.2.
#[derive(Debug)]
pub struct TexelChoice {
    pub rows: Distribution,
    /// One for each row.
    pub columns: Vec<Distribution>,
}

/// The environment in one direction.
#[derive(Clone, Copy, Debug)]
pub struct Sky {
    pub direction: Vec3,
    pub radiance: Vec3,
    /// Given that the environment is sampled.
    pub pdf_solid_angle: f32,
}

impl TexelChoice {
    /// `None` if the map is black.
    pub fn new(map: &EnvironmentMap, factor: Vec3) -> Option<Self> {
        let [width, height] = map.texture.size();
        let row = |y: u32| {
            let middle = map.layout.direction_at(Vec2::new(0.5, (y as f32 + 0.5) / height as f32));
            let brightness = |x| f64::from(luminance(factor * map.texture.texel(x, y).truncate()).min(f32::MAX));
            let weights: Vec<f64> = (0..width).map(brightness).collect();
            let power = weights.iter().sum::<f64>() * f64::from(map.layout.solid_angle_per_area(middle));
            // A black row is never chosen, but keeps its place.
            (power, Distribution::new(&weights).or_else(|| Distribution::new(&vec![1.0; weights.len()])))
        };
        let (powers, columns): (Vec<f64>, Vec<_>) = (0..height).into_par_iter().map(row).unzip();
        Some(Self { rows: Distribution::new(&powers)?, columns: columns.into_iter().collect::<Option<_>>()? })
    }
}

#[inline]
pub fn sample_environment(environment: &Environment, choice: Option<&TexelChoice>, bits: [u32; 2]) -> Sky {
    let Some((map, choice)) = environment.map.as_ref().zip(choice) else {
        let direction = sample_uniform_sphere(Vec2::from(bits.map(unit_float)));
        return Sky { direction, radiance: environment.radiance, pdf_solid_angle: UNIFORM_SPHERE_PDF };
    };
    let row = choice.rows.choose(bits[0]);
    let column = choice.columns[row.index as usize].choose(bits[1]);
    let (texel, size) = (UVec2::new(column.index, row.index), UVec2::from(map.texture.size()));
    let local =
        map.layout.direction_at((texel.as_vec2() + Vec2::new(column.remainder, row.remainder)) / size.as_vec2());
    sky_in_texel(environment, map, texel, local, row.pmf * column.pmf)
}

#[inline]
pub fn evaluate_environment(environment: &Environment, choice: Option<&TexelChoice>, direction: Vec3) -> Sky {
    let Some(map) = &environment.map else {
        return Sky { direction, radiance: environment.radiance, pdf_solid_angle: UNIFORM_SPHERE_PDF };
    };
    let (local, size) = (map.world_from_map.transpose() * direction, UVec2::from(map.texture.size()));
    let texel = (map.layout.point_of(local) * size.as_vec2()).as_uvec2().min(size - 1);
    let pmf = choice.map_or(0.0, |choice| choice.rows.pmf(texel.y) * choice.columns[texel.y as usize].pmf(texel.x));
    sky_in_texel(environment, map, texel, local, pmf)
}

fn sky_in_texel(environment: &Environment, map: &EnvironmentMap, texel: UVec2, local: Vec3, pmf: f32) -> Sky {
    let [width, height] = map.texture.size();
    Sky {
        direction: map.world_from_map * local,
        radiance: environment.radiance * map.texture.texel(texel.x, texel.y).truncate(),
        pdf_solid_angle: pmf * width as f32 * height as f32 / map.layout.solid_angle_per_area(local),
    }
}
