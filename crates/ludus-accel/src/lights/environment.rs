//! The table from which an environment map is sampled.

use glam::{Vec2, Vec3};
use ludus_math::color::luminance;
use ludus_math::distribution::Distribution;
use ludus_scene::EnvironmentMap;
use rayon::prelude::*;

/// Chooses a map's texels by their power: first a row, then a column in it.
///
/// Pharr, Jakob and Humphreys 2023, "Physically Based Rendering", fourth edition, section 12.5.2.
#[derive(Debug)]
pub struct TexelChoice {
    pub rows: Distribution,
    /// One distribution over the columns for each row.
    pub columns: Vec<Distribution>,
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
            // A black row is never chosen, but still needs an entry so that the rows keep their indices.
            (power, Distribution::new(&weights).or_else(|| Distribution::new(&vec![1.0; weights.len()])))
        };
        let (powers, columns): (Vec<f64>, Vec<_>) = (0..height).into_par_iter().map(row).unzip();
        Some(Self { rows: Distribution::new(&powers)?, columns: columns.into_iter().collect::<Option<_>>()? })
    }
}
