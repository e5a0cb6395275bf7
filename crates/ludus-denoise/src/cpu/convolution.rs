//! A 3 x 3 convolution of a patch, with output channels on the SIMD lanes.
//!
//! The sums of a run of pixels stay in registers while all the weights pass by. Rows are not told apart, so a run may go on
//! through the border into the next row.
//!
//! Georganas et al. 2018, "Anatomy of High-Performance Deep Learning Convolutions on SIMD Architectures", section 2.

use super::tensor::{Channels, PLANE_CHANNELS, Patch};
use crate::network::Layer;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

#[derive(Debug)]
pub struct Convolution {
    /// Those of the coarse source, and of the fine one.
    pub input_planes: [usize; 2],
    pub outputs: usize,
    /// How many of each input plane's channels are used.
    used_channels: Vec<usize>,
    /// For each output plane: its biases, and then its weights by input plane, row, column and input channel.
    weights: Vec<Vec<Channels>>,
    least: f32,
}

impl Convolution {
    pub fn new(layer: &Layer, has_relu: bool) -> Self {
        let of_source = |source: usize| {
            let count = layer.inputs[source];
            (0..count).step_by(PLANE_CHANNELS).map(move |first| (source, first..count.min(first + PLANE_CHANNELS)))
        };
        let planes = Vec::from_iter((0..2).flat_map(of_source));
        let of_output_plane = |first: usize| {
            let mut weights = vec![Channels(std::array::from_fn(|lane| layer.bias(first + lane)))];
            for ((source, channels), tap) in planes.iter().flat_map(|plane| (0..9).map(move |tap| (plane, tap))) {
                let weight = |input, lane| layer.weight(first + lane, (*source, input), [tap % 3, tap / 3]);
                weights.extend(channels.clone().map(|input| Channels(std::array::from_fn(|lane| weight(input, lane)))));
            }
            weights
        };
        Self {
            input_planes: layer.inputs.map(|count| count.div_ceil(PLANE_CHANNELS)),
            outputs: layer.outputs,
            used_channels: planes.iter().map(|(_, channels)| channels.len()).collect(),
            weights: (0..layer.outputs).step_by(PLANE_CHANNELS).map(of_output_plane).collect(),
            least: if has_relu { 0.0 } else { f32::MIN },
        }
    }

    /// Fills all of `target` but a border of this width.
    pub fn apply(&self, source: &Patch, target: &mut Patch, border: usize) {
        target.place(self.weights.len(), source.origin, source.size);
        dispatch!(Level::new(), simd => self.apply_with(simd, source, target, border));
    }

    #[inline(always)]
    fn apply_with<S: Simd>(&self, simd: S, source: &Patch, target: &mut Patch, border: usize) {
        // AVX-512 and NEON have 32 registers, and the others 16.
        if const { S::f32s::LEN == 16 || cfg!(target_arch = "aarch64") } {
            self.apply_in_runs::<S, 12>(simd, source, target, border)
        } else {
            self.apply_in_runs::<S, 6>(simd, source, target, border)
        }
    }

    #[inline(always)]
    fn apply_in_runs<S: Simd, const RUN: usize>(&self, simd: S, source: &Patch, target: &mut Patch, border: usize) {
        let ([width, height], vectors) = (source.size, self.outputs.div_ceil(S::f32s::LEN));
        for first in (border * width + border..(height - border) * width - border).step_by(RUN) {
            for vector in (0..vectors).step_by(2) {
                if vector + 1 < vectors {
                    self.sum_run::<S, RUN, 2>(simd, source, target, first, vector);
                } else {
                    self.sum_run::<S, RUN, 1>(simd, source, target, first, vector);
                }
            }
        }
    }

    /// Computes `VECTORS` vectors of channels, from number `vector` on, for the `RUN` pixels from `first` on.
    #[inline(always)]
    #[allow(clippy::needless_range_loop)]
    fn sum_run<S: Simd, const RUN: usize, const VECTORS: usize>(
        &self,
        simd: S,
        source: &Patch,
        target: &mut Patch,
        first: usize,
        vector: usize,
    ) {
        let (lanes, width, plane_length) = (S::f32s::LEN, source.size[0], source.plane_length());
        let mut places = [(0, 0); VECTORS];
        let mut sums = [[S::f32s::splat(simd, 0.0); RUN]; VECTORS];
        for at in 0..VECTORS {
            let (plane, lane) = ((vector + at) * lanes / PLANE_CHANNELS, (vector + at) * lanes % PLANE_CHANNELS);
            places[at] = (plane, lane.min(PLANE_CHANNELS - lanes));
            sums[at] = [S::f32s::from_slice(simd, &self.weights[plane][0].0[lane..][..lanes]); RUN];
        }
        let mut next_weight = 1;
        for (plane, &used) in self.used_channels.iter().enumerate() {
            let used = used.min(PLANE_CHANNELS);
            for tap in 0..9 {
                let pixels =
                    &source.values[plane * plane_length + first + tap / 3 * width + tap % 3 - width - 1..][..RUN];
                let weights = places.map(|(plane, _)| &self.weights[plane][next_weight..][..used]);
                for channel in 0..used {
                    let mut own = [S::f32s::splat(simd, 0.0); VECTORS];
                    for at in 0..VECTORS {
                        own[at] = S::f32s::from_slice(simd, &weights[at][channel].0[places[at].1..][..lanes]);
                    }
                    for pixel in 0..RUN {
                        let value = S::f32s::splat(simd, pixels[pixel].0[channel]);
                        for at in 0..VECTORS {
                            sums[at][pixel] = own[at].mul_add(value, sums[at][pixel]);
                        }
                    }
                }
                next_weight += used;
            }
        }
        for at in 0..VECTORS {
            let (plane, lane) = places[at];
            let pixels = &mut target.values[plane * plane_length + first..][..RUN];
            for pixel in 0..RUN {
                sums[at][pixel].max(self.least).store_slice(&mut pixels[pixel].0[lane..][..lanes]);
            }
        }
    }
}
