//! A small, smooth picture of the light that the camera's surfaces receive. An error matters less where it is bright.

use crate::survey::SurveyedPath;
use glam::DVec4;

/// The picture's highlights have the brightness that this share of its lit parts stay below.
const HIGHLIGHT_RANK: f32 = 0.9;
/// White is a radiance of one, as on a screen, but at least the highlights and at most this many times them. So a picture that
/// needs another exposure is judged alike.
const MOST_WHITE: f32 = 5.0;
/// The error of what is darker than this share of white is measured against that share, since it barely shows.
pub const DARK_SHARE: f32 = 0.1;
const MAX_TILES: u64 = 4096;
/// A tile takes its own mean as seriously as that of its surroundings once it has this many samples' worth of light.
const TRUSTED_SAMPLES: f64 = 8.0;

/// The radiance that counts as white in a picture whose parts have these brightnesses.
pub fn white_of(mut brightnesses: Vec<f32>) -> f32 {
    brightnesses.retain(|it| it.is_normal());
    let rank = (HIGHLIGHT_RANK * brightnesses.len() as f32) as usize;
    let highlights =
        if brightnesses.is_empty() { 1.0 } else { brightnesses.select_nth_unstable_by(rank, f32::total_cmp).1.abs() };
    1f32.clamp(highlights, MOST_WHITE * highlights)
}

#[derive(Clone, Debug)]
pub struct Picture {
    pub width: u32,
    /// A tile's side is two to this power.
    pub shift: u32,
    pub across: u32,
    /// For each tile: its paths' light, that light's squares, their weights, and their number.
    sums: Vec<DVec4>,
    /// For each tile: the light for a weight of one, over the dark brightness.
    pub tiles: Vec<f32>,
    /// One over the dark brightness.
    pub scale: f32,
}

impl Picture {
    pub fn new([width, height]: [u32; 2]) -> Self {
        let count = |shift: u32| u64::from(width.div_ceil(1 << shift)) * u64::from(height.div_ceil(1 << shift));
        let shift = (0..31).find(|&it| count(it) <= MAX_TILES).unwrap_or(31);
        let (sums, tiles) = (vec![DVec4::ZERO; count(shift) as usize], vec![0.0; count(shift) as usize]);
        Self { width, shift, across: width.div_ceil(1 << shift), sums, tiles, scale: 1.0 }
    }

    fn tile_of(&self, pixel: u32) -> usize {
        (((pixel / self.width) >> self.shift) * self.across + ((pixel % self.width) >> self.shift)) as usize
    }

    /// As `importance_of` in `guide_cells.wgsl`.
    pub fn importance_of(&self, path: &SurveyedPath) -> f32 {
        let brightness = path.weight * self.tiles[self.tile_of(path.pixel)];
        self.scale / (brightness * brightness + 1.0).sqrt()
    }

    pub fn add<'a>(&mut self, paths: impl Iterator<Item = &'a SurveyedPath>) {
        for path in paths.filter(|it| it.weight > 0.0) {
            let (tile, light) = (self.tile_of(path.pixel), f64::from(path.light));
            self.sums[tile] += DVec4::new(light, light * light, path.weight.into(), 1.0);
        }
        self.smooth();
    }

    /// Keeps its tiles until more paths are added.
    pub fn forget_paths(&mut self) {
        self.sums.fill(DVec4::ZERO);
    }

    /// Each tile starts with the whole picture's mean, and moves towards those of ever smaller windows as far as they can be trusted.
    fn smooth(&mut self) {
        let (across, down) = (self.across as usize, self.sums.len() / self.across as usize);
        let mut table = vec![DVec4::ZERO; (across + 1) * (down + 1)];
        for (y, row) in self.sums.chunks(across).enumerate() {
            let mut so_far = DVec4::ZERO;
            for (x, &sums) in row.iter().enumerate() {
                so_far += sums;
                table[(y + 1) * (across + 1) + x + 1] = table[y * (across + 1) + x + 1] + so_far;
            }
        }
        let light_of = |tile: usize| {
            // The second is how many samples' worth of light a path brings.
            let (mut light, mut worth) = (0.0, 1e9);
            for radius in [across.max(down), 8, 3, 1, 0] {
                let span = |at: usize, end: usize| [at.saturating_sub(radius), (at + radius + 1).min(end)];
                let ([left, right], rows) = (span(tile % across, across), span(tile / across, down));
                let [top, bottom] = rows.map(|y| table[y * (across + 1) + right] - table[y * (across + 1) + left]);
                let [sum, squares, weights, count] = (bottom - top).max(DVec4::ZERO).to_array();
                if count >= 1.0 && weights > 0.0 {
                    let trust = count * worth / (count * worth + TRUSTED_SAMPLES);
                    light += trust * (sum / weights - light);
                    worth += trust * ((sum * sum / squares.max(1e-300)).clamp(1.0, count) / count - worth);
                    worth = worth.min(1.0);
                }
            }
            light as f32
        };
        self.tiles = Vec::from_iter((0..self.sums.len()).map(light_of));
        let brightnesses = self.tiles.iter().zip(&self.sums).map(|(light, sums)| light * (sums.z / sums.w) as f32);
        self.scale = (DARK_SHARE * white_of(brightnesses.collect())).recip().min(f32::MAX);
        self.tiles.iter_mut().for_each(|it| *it = (*it * self.scale).min(1e15));
    }
}
