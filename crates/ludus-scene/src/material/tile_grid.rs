//! Where the UDIM tiles lie in a texture that was stitched from them.

use glam::{Affine2, UVec2, Vec2};
use std::collections::BTreeSet;

/// The smallest rectangle of tiles that holds them all. A tile's place is its column and its row, and rows count up.
#[derive(Clone, Debug)]
pub struct TileGrid {
    places: BTreeSet<[u32; 2]>,
    least: UVec2,
    greatest: UVec2,
}

impl TileGrid {
    pub fn new(places: impl IntoIterator<Item = [u32; 2]>) -> Self {
        let places = BTreeSet::from_iter(places);
        let corner = |pick| places.iter().map(|&place| UVec2::from(place)).reduce(pick).unwrap_or_default();
        let [least, greatest] = [UVec2::min, UVec2::max].map(corner);
        Self { places, least, greatest }
    }

    /// Its columns and rows.
    pub fn counts(&self) -> UVec2 {
        self.greatest - self.least + 1
    }

    /// Where a tile lies in the texture, counted in tiles from the top left.
    pub fn cell_of(&self, [column, row]: [u32; 2]) -> UVec2 {
        UVec2::new(column - self.least.x, self.greatest.y - row)
    }

    /// The transform from the image space of a single tile at the origin to that of the whole texture.
    pub(super) fn texture_from_tile(&self) -> Affine2 {
        let cell_from_tile = Affine2::from_translation(Vec2::new(-(self.least.x as f32), self.greatest.y as f32));
        Affine2::from_scale(self.counts().as_vec2().recip()) * cell_from_tile
    }

    /// Whether there is a tile at a point of the texture's image space, or right beside it.
    pub fn covers(&self, point: Vec2) -> bool {
        let cell = point * self.counts().as_vec2();
        let place = Vec2::new(cell.x + self.least.x as f32, self.greatest.y as f32 + 1.0 - cell.y);
        let mut near =
            [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]].map(|it| place + 1e-3 * Vec2::from(it)).into_iter();
        near.any(|place| place.min_element() >= 0.0 && self.places.contains(&place.as_uvec2().to_array()))
    }
}
