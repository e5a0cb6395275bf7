//! A picture is rendered in square regions, which are numbered in rows from the top.

use std::ops::Range;

pub const REGION_SIDE: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Regions {
    pub size: [u32; 2],
}

impl Regions {
    pub fn across(self) -> u32 {
        self.size[0].div_ceil(REGION_SIDE)
    }

    pub fn down(self) -> u32 {
        self.size[1].div_ceil(REGION_SIDE)
    }

    pub fn count(self) -> usize {
        (self.across() * self.down()) as usize
    }

    /// The columns and the rows of a region's pixels. Those at the right and the bottom may have fewer.
    pub fn bounds(self, region: usize) -> [Range<u32>; 2] {
        let corner = [region as u32 % self.across(), region as u32 / self.across()].map(|it| it * REGION_SIDE);
        [0, 1].map(|axis| corner[axis]..self.size[axis].min(corner[axis] + REGION_SIDE))
    }

    pub fn pixel_count(self, region: usize) -> u64 {
        self.bounds(region).iter().map(|it| it.len() as u64).product()
    }

    /// The numbers of a region's pixels.
    pub fn pixels(self, region: usize) -> impl Iterator<Item = usize> + Clone {
        let [columns, rows] = self.bounds(region);
        rows.flat_map(move |y| columns.clone().map(move |x| (y * self.size[0] + x) as usize))
    }

    /// A region, and the up to eight that touch it.
    pub fn around(self, region: usize) -> impl Iterator<Item = usize> + Clone {
        around([self.across(), self.down()], region)
    }
}

/// A cell of a grid that is numbered in rows, and the up to eight that touch it.
pub fn around(size: [u32; 2], cell: usize) -> impl Iterator<Item = usize> + Clone {
    let [width, height] = size.map(|side| side as usize);
    let near = |at: usize, end: usize| at.saturating_sub(1)..end.min(at + 2);
    near(cell / width, height).flat_map(move |y| near(cell % width, width).map(move |x| y * width + x))
}
