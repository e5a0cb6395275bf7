//! Activations, for a whole picture or for a patch of it. Both are stacks of planes, each of 16 channels.

use bytemuck::{Pod, Zeroable};
use std::ops::Range;

pub const PLANE_CHANNELS: usize = 16;
/// With its border, a patch of this size and a few planes fits a core's cache. Both sides are even, for pooling.
const TILE_SIZE: [usize; 2] = [96, 48];
/// A convolution takes its pixels in runs, and the last of them may reach this far past a plane's end.
pub const MAX_RUN: usize = 16;

/// One pixel of a plane, which fills one cache line.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Channels(pub [f32; PLANE_CHANNELS]);

#[derive(Debug)]
pub struct Tensor {
    size: [usize; 2],
    /// These are not aligned, since only then does the system give its zeros for nothing.
    planes: Vec<Vec<[f32; PLANE_CHANNELS]>>,
}

/// A rectangle of some planes, which one thread may fill.
pub struct Tile<'a, T> {
    pub origin: [usize; 2],
    pub size: [usize; 2],
    /// Those of each plane in turn.
    pub rows: Vec<&'a mut [T]>,
}

/// `shift` halves the tiles that many times.
pub fn tiles_of<'a, T>(
    planes: impl IntoIterator<Item = &'a mut [T]>,
    size: [usize; 2],
    shift: u32,
) -> Vec<Tile<'a, T>> {
    let full = TILE_SIZE.map(|side| side >> shift);
    let origins = (0..size[1]).step_by(full[1]).flat_map(|y| (0..size[0]).step_by(full[0]).map(move |x| [x, y]));
    let tile = |origin: [usize; 2]| Tile {
        origin,
        size: [0, 1].map(|at| full[at].min(size[at] - origin[at])),
        rows: Vec::new(),
    };
    let mut tiles = Vec::from_iter(origins.map(tile));
    for (y, row) in planes.into_iter().flat_map(|plane| plane.chunks_mut(size[0]).enumerate()) {
        let across = &mut tiles[y / full[1] * size[0].div_ceil(full[0])..];
        across.iter_mut().zip(row.chunks_mut(full[0])).for_each(|(tile, part)| tile.rows.push(part));
    }
    tiles
}

impl Tensor {
    pub fn new(planes: usize, size: [usize; 2]) -> Self {
        Self { size, planes: (0..planes).map(|_| bytemuck::zeroed_vec(size[0] * size[1])).collect() }
    }

    /// Those of a tensor that `is_pooled` are half as large, so that their patches have the usual size.
    pub fn tiles(&mut self, is_pooled: bool) -> Vec<Tile<'_, [f32; PLANE_CHANNELS]>> {
        tiles_of(self.planes.iter_mut().map(Vec::as_mut_slice), self.size, is_pooled.into())
    }
}

/// A rectangle of a level, which may reach past its edges. Its memory serves one tile after another.
#[derive(Debug, Default)]
pub struct Patch {
    pub origin: [isize; 2],
    pub size: [usize; 2],
    pub planes: usize,
    pub values: Vec<Channels>,
}

impl Patch {
    /// Its values are then those that earlier tiles have left.
    pub fn place(&mut self, planes: usize, origin: [isize; 2], size: [usize; 2]) {
        (self.planes, self.origin, self.size) = (planes, origin, size);
        self.values.resize(self.values.len().max(planes * self.plane_length()), Channels::default());
    }

    pub fn plane_length(&self) -> usize {
        self.size[0] * self.size[1] + MAX_RUN
    }

    /// All that follows a pixel of a plane.
    pub fn from(&self, plane: usize, [x, y]: [usize; 2]) -> &[Channels] {
        &self.values[plane * self.plane_length() + y * self.size[0] + x..]
    }

    /// Clears what lies outside a picture of this size, and gives `fill` each row of the rest, with its first pixel's place.
    pub fn fill(&mut self, plane: usize, size: [usize; 2], mut fill: impl FnMut(&mut [Channels], [usize; 2])) {
        let [columns, rows]: [Range<usize>; 2] = [0, 1].map(|axis| {
            let local = |edge: usize| (edge as isize - self.origin[axis]).clamp(0, self.size[axis] as isize) as usize;
            local(0)..local(size[axis])
        });
        let first = plane * self.plane_length();
        for (y, row) in self.values[first..].chunks_mut(self.size[0]).take(self.size[1]).enumerate() {
            let inside = if rows.contains(&y) { columns.clone() } else { 0..0 };
            row[..inside.start].fill(Channels::default());
            row[inside.end..].fill(Channels::default());
            if !inside.is_empty() {
                let place = [inside.start.wrapping_add_signed(self.origin[0]), y.wrapping_add_signed(self.origin[1])];
                fill(&mut row[inside], place);
            }
        }
    }

    pub fn clear_outside(&mut self, size: [usize; 2]) {
        (0..self.planes).for_each(|plane| self.fill(plane, size, |_, _| {}));
    }

    /// Copies a tensor to the planes from `first` on, and doubles its size `shift` times.
    pub fn load(&mut self, first: usize, tensor: &Tensor, shift: u32) {
        for (place, plane) in (first..).zip(&tensor.planes) {
            self.fill(place, tensor.size.map(|side| side << shift), |row, [x, y]| {
                let source = &plane[(y >> shift) * tensor.size[0]..];
                row.iter_mut().zip(x..).for_each(|(pixel, x)| pixel.0 = source[x >> shift]);
            });
        }
    }

    /// Copies all but its border to a tile. If it `pools`, each of the tile's pixels is the greatest of four.
    pub fn store(&self, border: usize, pools: bool, tile: &mut Tile<[f32; PLANE_CHANNELS]>) {
        for (number, row) in tile.rows.iter_mut().enumerate() {
            let (plane, y) = (number / tile.size[1], number % tile.size[1]);
            let source = self.from(plane, [border, border + (y << u32::from(pools))]);
            if !pools {
                row.iter_mut().zip(source).for_each(|(pixel, source)| *pixel = source.0);
                continue;
            }
            let pairs = source.as_chunks::<2>().0.iter().zip(source[self.size[0]..].as_chunks::<2>().0);
            let greater = |a: f32, b: f32| if a > b { a } else { b };
            for (pixel, ([a, b], [c, d])) in row.iter_mut().zip(pairs) {
                *pixel = std::array::from_fn(|at| greater(greater(a.0[at], b.0[at]), greater(c.0[at], d.0[at])));
            }
        }
    }
}
