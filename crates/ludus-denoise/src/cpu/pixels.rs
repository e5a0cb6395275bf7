//! The picture's way into a network and out of it, by the kernels that the build script makes of `rows.wgsl`.

use super::tensor::{Patch, Tile};
use bytemuck::{Pod, cast_slice, cast_slice_mut};
pub use generated::BIN_SIDE;
use generated::{Bindings, Features, exposure_for, kernels, metered};
use glam::{Vec2, Vec3};
use ludus_lanes::{InstructionSet, Job, Lanes, One};
use ludus_scene::{Guide, RgbImage};
use rayon::prelude::*;
use std::cell::Cell;

#[allow(warnings, clippy::all)]
mod generated {
    /// The kernels ask nothing of Rust.
    pub type Host<'a> = std::marker::PhantomData<&'a ()>;

    include!(concat!(env!("OUT_DIR"), "/rows.rs"));
}

pub struct Pixels<'a> {
    noisy: &'a RgbImage,
    guides: &'a [Guide],
    features: Features,
    instructions: Option<InstructionSet>,
}

/// One of the two kernels, with its number of pixels.
enum Row<'a> {
    Encode(Bindings<'a>, usize),
    Decode(Bindings<'a>, usize),
}

impl Job for Row<'_> {
    type Output = ();

    fn run<L: Lanes>(self, lanes: L) {
        match self {
            Self::Encode(bindings, count) => kernels::encode(lanes, &bindings, 0..count as u32),
            Self::Decode(bindings, count) => kernels::decode(lanes, &bindings, 0..count as u32),
        }
    }
}

fn writable<T: Pod>(values: &mut [T]) -> &[Cell<u32>] {
    Cell::from_mut(cast_slice_mut(values)).as_slice_of_cells()
}

/// A GPU has `meter_bins` and `meter_picture`.
fn exposure_of(picture: &RgbImage) -> f32 {
    let size = [picture.width, picture.height].map(|side| side as usize);
    let bins = size.map(|side| side.div_ceil(BIN_SIDE as usize));
    let span = |axis: usize, bin: usize| bin * size[axis] / bins[axis]..(bin + 1) * size[axis] / bins[axis];
    let of_bin = |x: usize, y: usize| {
        let pixels = span(1, y).flat_map(|row| &picture.pixels[row * size[0]..][span(0, x)]);
        let sum: Vec3 = pixels.map(|it| it.max(Vec3::ZERO).min(Vec3::splat(1e30))).sum();
        metered(sum / (span(0, x).len() * span(1, y).len()) as f32)
    };
    let rows: Vec<Vec2> = (0..bins[1]).into_par_iter().map(|y| (0..bins[0]).map(|x| of_bin(x, y)).sum()).collect();
    exposure_for(rows.into_iter().sum())
}

impl<'a> Pixels<'a> {
    pub fn new(noisy: &'a RgbImage, guides: &'a [Guide], blends: bool) -> Self {
        assert_eq!(noisy.pixels.len(), guides.len());
        let features = Features { exposure: exposure_of(noisy), blends, stride: 0 };
        Self { noisy, guides, features, instructions: InstructionSet::available().first().copied() }
    }

    fn run(&self, row: Row) {
        match self.instructions {
            Some(instructions) => instructions.run(row),
            None => row.run(One),
        }
    }

    /// Fills one plane of a patch with the network's inputs.
    pub fn encode(&self, plane: usize, patch: &mut Patch) {
        let size = [self.noisy.width, self.noisy.height].map(|side| side as usize);
        patch.fill(plane, size, |row, [x, y]| {
            let (first, count) = (y * size[0] + x, row.len());
            let (colors, guides) = (&self.noisy.pixels[first..][..count], &self.guides[first..][..count]);
            let (colors, guides, encoded) = (cast_slice(colors), cast_slice(guides), writable(row));
            self.run(Row::Encode(Bindings { colors, guides, encoded, ..unbound(&self.features) }, count));
        });
    }

    /// The encoded picture is the last plane of `inputs`.
    pub fn decode(&self, [inputs, outputs]: [&Patch; 2], border: usize, tile: &mut Tile<Vec3>) {
        let features = Features { stride: inputs.size[0] as u32, ..self.features };
        for (y, row) in (border..).zip(&mut tile.rows) {
            let (count, inputs) = (row.len(), cast_slice(inputs.from(inputs.planes - 1, [border - 1, y - 1])));
            let (outputs, decoded) = (cast_slice(outputs.from(0, [border, y])), writable(row));
            self.run(Row::Decode(Bindings { inputs, outputs, decoded, ..unbound(&features) }, count));
        }
    }
}

fn unbound(features: &Features) -> Bindings<'_> {
    let (host, colors, guides, inputs, outputs, encoded, decoded) = Default::default();
    Bindings { features, host, colors, guides, inputs, outputs, encoded, decoded }
}
