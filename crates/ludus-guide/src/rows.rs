//! Writes a guide as shaders read it. `guide_records.wgsl` has the layout.

use crate::cells::{Cell, Node};
use crate::lights::Entry;
use crate::picture::Picture;
use glam::Vec3;
use ludus_shading::{CHILD_SHIFT, IS_CELL, MAX_LOBES, ROOT_ROW};

/// What a render has learned about its scene's light.
#[derive(Clone, Debug, PartialEq)]
pub struct Guide {
    pub rows: Vec<[u32; 4]>,
}

/// Two numbers in one word each, rounded to eight binary digits.
fn halves(upper: Vec3, lower: Vec3) -> [u32; 3] {
    let half = |number: f32| (number.clamp(-1e30, 1e30).to_bits() + 0x8000) >> 16;
    [0, 1, 2].map(|it| half(upper[it]) << 16 | half(lower[it]))
}

impl Guide {
    /// All gains are multiplied by `scale`.
    pub(crate) fn new(tree: &Node, scale: f32, sharpness: &[f32], picture: &Picture) -> Self {
        let mut guide = Self { rows: vec![[0; 4]; ROOT_ROW as usize + 1] };
        let [tiles, sharpness] = [&picture.tiles, sharpness].map(|it| guide.add_words(bytemuck::cast_slice(it)));
        guide.rows[0] = [picture.width, picture.shift, picture.across, tiles];
        guide.rows[1] = [picture.scale.to_bits(), sharpness, 0, 0];
        guide.rows[ROOT_ROW as usize] = guide.add_node(tree, scale);
        guide
    }

    /// Returns the place of the first.
    fn add_words(&mut self, words: &[u32]) -> u32 {
        let first = 4 * self.rows.len();
        self.rows.resize(self.rows.len() + words.len().div_ceil(4), [0; 4]);
        self.rows.as_flattened_mut()[first..][..words.len()].copy_from_slice(words);
        first as u32
    }

    /// Adds all that lies below a node, and returns its own row.
    fn add_node(&mut self, node: &Node, scale: f32) -> [u32; 4] {
        match node {
            Node::Leaf(cell) => {
                let [split, scatter, connect] = halves(scale * cell.gains[0], scale * cell.gains[1]);
                [split, scatter, connect, IS_CELL | self.add_details(cell)]
            }
            Node::Inner(cuts, children) => {
                let first = self.add_words(&[IS_CELL; 16]) / 4;
                for (row, child) in (first as usize..).zip(children) {
                    child.iter().for_each(|child| self.rows[row] = self.add_node(child, scale));
                }
                let [a, b, c] = cuts.map(|it| it.threshold.to_bits());
                [a, b, c, first << CHILD_SHIFT | cuts[2].axis << 6 | cuts[1].axis << 3 | cuts[0].axis]
            }
        }
    }

    fn add_details(&mut self, cell: &Cell) -> u32 {
        let entry = cell.lights.as_ref().map_or(0, |it| self.add_entries(&[it]));
        let (details, mut ends, mut count) = (self.add_words(&[0; 4]) / 4, [0u8; MAX_LOBES as usize], 0);
        for (lobe, chance) in cell.mixture.lobes.iter().zip(cell.mixture.chances.to_array()) {
            let (steps, matrix) = ((256.0 * chance + 0.5) as u8, lobe.ball_from_world);
            if steps > 0 {
                let [a, b, c] =
                    halves(matrix.diagonal().into(), Vec3::new(matrix.y_axis.x, matrix.z_axis.x, matrix.z_axis.y));
                self.rows
                    .extend([lobe.center.extend(f32::from(steps) / 256.0).to_array().map(f32::to_bits), [a, b, c, 0]]);
                ends[count..].iter_mut().for_each(|it| *it += steps);
                count += 1;
            }
        }
        self.rows[details as usize] = [u32::from_le_bytes(ends), count as u32, entry, 0];
        details
    }

    /// Adds entries side by side, and returns the place of the first.
    fn add_entries(&mut self, entries: &[&Entry]) -> u32 {
        let words = Vec::from_iter(entries.iter().flat_map(|entry| {
            let present: u32 = (0..4).map(|lane| u32::from(entry.children[lane].is_some()) << lane).sum();
            let children = Vec::from_iter(entry.children.iter().filter_map(Option::as_deref));
            [u32::from_le_bytes(entry.factors), self.add_entries(&children) << 4 | present]
        }));
        self.add_words(&words)
    }
}
