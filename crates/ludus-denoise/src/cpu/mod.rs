//! Runs a network on every core.
//!
//! Only what passes between its stages is held for the whole picture, and none of that has the picture's own resolution. A
//! thread takes one tile through all the layers of a stage, in a patch that stays in its cache. Any number of threads
//! gives the same bits.

mod convolution;
pub(crate) mod pixels;
mod tensor;

use crate::Network;
use crate::network::{ALIGNMENT, LEVELS};
use convolution::Convolution;
use glam::Vec3;
use ludus_core::{Result, memory};
use ludus_scene::{Guide, RgbImage};
use pixels::Pixels;
use rayon::prelude::*;
use tensor::{Channels, PLANE_CHANNELS, Patch, Tensor, Tile, tiles_of};

#[derive(Debug)]
struct Stage {
    level: usize,
    pools: bool,
    layers: Vec<Convolution>,
}

/// A network, with its weights in the order that this processor reads them.
#[derive(Debug)]
pub struct CpuFilter {
    stages: Vec<Stage>,
    blends: bool,
}

/// What a stage starts from. Without a fine tensor, it encodes the picture itself.
#[derive(Clone, Copy)]
struct Sources<'a> {
    coarse: Option<&'a Tensor>,
    fine: Option<&'a Tensor>,
    picture: &'a Pixels<'a>,
}

impl CpuFilter {
    pub fn new(network: &Network) -> Self {
        let stage = |(place, it): (usize, &crate::network::Stage)| {
            let is_last = |layer: usize| place + 1 == network.stages.len() && layer + 1 == it.layers.len();
            let layers = it.layers.iter().enumerate().map(|(at, layer)| Convolution::new(layer, !is_last(at)));
            Stage { level: it.level, pools: it.pools, layers: layers.collect() }
        };
        Self { stages: network.stages.iter().enumerate().map(stage).collect(), blends: network.blends() }
    }

    /// The memory that filtering takes, with its result.
    pub fn working_bytes(&self, size: [u32; 2]) -> u64 {
        let pixels: u64 = padded(size).map(|side| side as u64).iter().product();
        let kept = |it: &Stage| (pixels * (it.planes() * size_of::<Channels>()) as u64) >> (2 * it.result_level());
        let tensors: u64 = self.stages.iter().filter(|it| it.result_level() > 0).map(kept).sum();
        tensors + pixels * size_of::<Vec3>() as u64
    }

    pub fn filter(&self, noisy: &RgbImage, guides: &[Guide]) -> Result<RgbImage> {
        let (width, height) = (noisy.width, noisy.height);
        memory::check("denoising", self.working_bytes([width, height]))?;
        let (picture, size) = (&Pixels::new(noisy, guides, self.blends), padded([width, height]));
        let (last, earlier) = self.stages.split_last().expect("a network has stages");
        let (mut level_inputs, mut coarse): ([Option<Tensor>; LEVELS], _) = Default::default();
        for stage in earlier {
            let sources =
                Sources { coarse: Option::as_ref(&coarse), fine: level_inputs[stage.level].as_ref(), picture };
            let result = Some(stage.run(sources, size));
            if stage.pools {
                level_inputs[stage.level + 1] = result;
            } else {
                (coarse, level_inputs[stage.level]) = (result, None);
            }
        }
        let mut pixels = bytemuck::zeroed_vec(noisy.pixels.len());
        let tiles = tiles_of([&mut pixels[..]], [width as usize, height as usize], 0);
        tiles.into_par_iter().for_each_init(<[Patch; 3]>::default, |patches, mut tile| {
            let sources = Sources { coarse: coarse.as_ref(), fine: None, picture };
            let [inputs, outputs] = last.apply(sources, size, &tile, patches);
            picture.decode([inputs, outputs], last.layers.len(), &mut tile);
        });
        Ok(RgbImage { width, height, pixels })
    }
}

fn padded(size: [u32; 2]) -> [usize; 2] {
    size.map(|side| (side as usize).next_multiple_of(ALIGNMENT))
}

impl Stage {
    fn planes(&self) -> usize {
        self.layers.last().map_or(0, |it| it.outputs.div_ceil(PLANE_CHANNELS))
    }

    fn result_level(&self) -> usize {
        self.level + usize::from(self.pools)
    }

    /// `size` is that of the padded picture, here and below.
    fn run(&self, sources: Sources, size: [usize; 2]) -> Tensor {
        let mut result = Tensor::new(self.planes(), size.map(|side| side >> self.result_level()));
        result.tiles(self.pools).into_par_iter().for_each_init(<[Patch; 3]>::default, |patches, mut tile| {
            let [_, outputs] = self.apply(sources, size, &tile, patches);
            outputs.store(self.layers.len(), self.pools, &mut tile);
        });
        result
    }

    /// Returns the patches of the inputs and of the outputs. Each has a border of one pixel for each layer.
    fn apply<'a, T>(
        &self,
        sources: Sources,
        size: [usize; 2],
        tile: &Tile<T>,
        patches: &'a mut [Patch; 3],
    ) -> [&'a Patch; 2] {
        let [inputs, even, odd] = patches;
        let (border, scale) = (self.layers.len(), 1 + usize::from(self.pools));
        let origin = tile.origin.map(|it| (scale * it) as isize - border as isize);
        let [coarse_planes, fine_planes] = self.layers[0].input_planes;
        inputs.place(coarse_planes + fine_planes, origin, tile.size.map(|it| scale * it + 2 * border));
        sources.coarse.into_iter().for_each(|coarse| inputs.load(0, coarse, 1));
        match sources.fine {
            Some(fine) => inputs.load(coarse_planes, fine, 0),
            None => sources.picture.encode(coarse_planes, inputs),
        }
        let (mut source, mut target) = (even, odd);
        for (done, layer) in self.layers.iter().enumerate() {
            layer.apply(if done == 0 { inputs } else { source }, target, done + 1);
            target.clear_outside(size.map(|side| side >> self.level));
            std::mem::swap(&mut source, &mut target);
        }
        [inputs, source]
    }
}
