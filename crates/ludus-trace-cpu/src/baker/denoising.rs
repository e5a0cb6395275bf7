//! Denoising a chart's large lattices, as the squares of one picture.
//!
//! A lattice is mirrored across its long edge to fill a square, and then across the square's edges to give the network a margin.

use glam::Vec3;
use ludus_core::Result;
use ludus_denoise::CpuFilter;
use ludus_scene::light::bake::{lattice_index, lattice_size};
use ludus_scene::{Guide, RgbImage};

/// A smaller lattice gives the network too little to go by.
const LEAST_DIVISIONS: u8 = 6;
const MARGIN: u32 = 6;
/// It holds the largest square.
const PICTURE_WIDTH: u32 = 288;

/// One side of a lattice.
struct Square {
    /// The lattice's first point in the chart.
    first: usize,
    divisions: u8,
    side: usize,
    corner: [u32; 2],
}

impl Square {
    fn width(&self) -> u32 {
        u32::from(self.divisions) + 1 + 2 * MARGIN
    }

    /// Each of its pixels, with the point of the chart that it shows, and whether it is that point's own pixel.
    fn pixels(&self) -> impl Iterator<Item = (usize, usize, bool)> {
        let (steps, width) = (u32::from(self.divisions), self.width());
        (0..width * width).map(move |it| {
            let place = [it % width, it / width];
            let [u, v] = place.map(|it| steps - steps.abs_diff(it.abs_diff(MARGIN)));
            let point = if u + v <= steps { [u, v] } else { [steps - v, steps - u] };
            let pixel = (self.corner[1] + place[1]) * PICTURE_WIDTH + self.corner[0] + place[0];
            (pixel as usize, self.first + lattice_index(self.divisions, point), point.map(|it| it + MARGIN) == place)
        })
    }
}

/// Gives `take` the clean value of each side of each point of the large lattices.
pub fn denoise(
    filter: &CpuFilter,
    lattices: &[u8],
    noisy: impl Fn(usize, usize) -> Vec3,
    mut take: impl FnMut(usize, usize, Vec3),
) -> Result<()> {
    let (mut squares, mut first) = (Vec::new(), 0);
    for &divisions in lattices {
        // A side that no light reaches stays black.
        let is_lit =
            |&side: &usize| (first..first + lattice_size(divisions)).any(|point| noisy(point, side) != Vec3::ZERO);
        squares.extend((0..2).filter(|_| divisions >= LEAST_DIVISIONS).filter(is_lit).map(|side| Square {
            first,
            divisions,
            side,
            corner: [0; 2],
        }));
        first += lattice_size(divisions);
    }
    squares.sort_by_key(|it| std::cmp::Reverse(it.divisions));
    let (mut next, mut height) = ([0; 2], 0);
    for square in &mut squares {
        square.corner = if next[0] + square.width() > PICTURE_WIDTH { [0, height] } else { next };
        (next, height) =
            ([square.corner[0] + square.width(), square.corner[1]], height.max(square.corner[1] + square.width()));
    }
    if squares.is_empty() {
        return Ok(());
    }
    let count = PICTURE_WIDTH as usize * height as usize;
    let (mut pixels, mut guides) = (vec![Vec3::ZERO; count], vec![Guide::default(); count]);
    for (number, square) in squares.iter().enumerate() {
        // Neighbours face different ways, so that no light passes between them.
        let guide = Guide::new(Vec3::splat(0.8), Vec3::AXES[number % 3]);
        square
            .pixels()
            .for_each(|(pixel, point, _)| (pixels[pixel], guides[pixel]) = (noisy(point, square.side), guide));
    }
    let clean = filter.filter(&RgbImage { width: PICTURE_WIDTH, height, pixels }, &guides)?;
    for square in &squares {
        square.pixels().filter(|it| it.2).for_each(|(pixel, point, _)| take(point, square.side, clean.pixels[pixel]));
    }
    Ok(())
}
