//! The layers of a U-Net, and how they are joined.
//!
//! Ronneberger, Fischer and Brox 2015, "U-Net: Convolutional Networks for Biomedical Image Segmentation".

use crate::tza::{self, malformed};
use ludus_core::{Error, ErrorCode, Result};
use std::sync::{Arc, OnceLock};

/// The picture's own resolution, and four that are each half of the one before.
pub const LEVELS: usize = 5;
/// A picture is padded to a multiple of this many pixels.
pub const ALIGNMENT: usize = 1 << (LEVELS - 1);
/// What `inputs_of` in `pixels.wgsl` gives.
pub const INPUT_CHANNELS: usize = 12;
const MAX_CHANNELS: usize = 512;
const MAX_STAGE_LAYERS: usize = 4;

static BUILT_IN: OnceLock<Arc<Network>> = OnceLock::new();

/// A 3 x 3 convolution. All but a network's last are followed by a ReLU.
#[derive(Debug)]
pub struct Layer {
    /// The channels that it takes from the level below, enlarged, and then those from its own.
    pub inputs: [usize; 2],
    pub outputs: usize,
    weights: Vec<f32>,
    biases: Vec<f32>,
}

impl Layer {
    /// `source` is an index into `inputs`. Channels that the layer lacks weigh nothing, so a device may pad them freely.
    pub fn weight(&self, output: usize, (source, input): (usize, usize), [x, y]: [usize; 2]) -> f32 {
        if output >= self.outputs || input >= self.inputs[source] {
            return 0.0;
        }
        let [coarse, fine] = self.inputs;
        self.weights[((output * (coarse + fine) + source * coarse + input) * 3 + y) * 3 + x]
    }

    pub fn bias(&self, output: usize) -> f32 {
        self.biases.get(output).copied().unwrap_or_default()
    }
}

/// Layers that follow each other at one level.
#[derive(Debug)]
pub struct Stage {
    pub level: usize,
    /// On the way down, it ends by keeping the greatest of each 2 x 2 pixels. On the way up, it starts from the stage
    /// before and from the input of its own level.
    pub pools: bool,
    pub layers: Vec<Layer>,
}

#[derive(Debug)]
pub struct Network {
    pub(crate) stages: Vec<Stage>,
}

impl Network {
    /// Ludus's own, which `model/README.md` describes.
    pub fn built_in() -> Result<Arc<Self>> {
        #[cfg(not(feature = "provided-weights"))]
        Self::provide(include_bytes!("../model/denoiser.tza"))?;
        let missing = || Error::new(ErrorCode::Denoiser, "the denoiser's weights have not been fetched", "try again");
        BUILT_IN.get().cloned().ok_or_else(missing)
    }

    /// Takes the built-in weights, unless it has them already.
    pub fn provide(bytes: &[u8]) -> Result<()> {
        if BUILT_IN.get().is_none() {
            _ = BUILT_IN.set(Self::from_tza(bytes)?.into());
        }
        Ok(())
    }

    /// The layers' names give the shape. `enc_conv2a` is on the way down and `dec_conv2a` on the way up, at the second level.
    /// A level's layers are in the order of their names. Level 0 is a name for the very first layer, and for the very last.
    pub fn from_tza(bytes: &[u8]) -> Result<Self> {
        let mut tensors = tza::read(bytes)?;
        let names = Vec::from_iter(tensors.keys().filter_map(|it| it.strip_suffix(".weight")).map(String::from));
        let (mut stages, mut channels, mut level_inputs) = (Vec::new(), 0, [0; LEVELS]);
        let (down, up) = ((0..LEVELS).map(|it| (it, "enc")), (0..LEVELS - 1).rev().map(|it| (it, "dec")));
        for (level, way) in down.chain(up) {
            let named = |digit: usize| names.iter().filter(move |it| it.starts_with(&format!("{way}_conv{digit}")));
            let mut own = Vec::from_iter(named(level + 1));
            let place = if way == "enc" { 0 } else { own.len() };
            own.splice(place..place, named(0).filter(|_| level == 0));
            if !(1..=MAX_STAGE_LAYERS).contains(&own.len()) {
                return Err(malformed(format!("the network has {} layers named {way}_conv{}", own.len(), level + 1)));
            }
            let mut layers = Vec::new();
            for name in own {
                let [weights, biases] = ["weight", "bias"].map(|part| tensors.remove(&format!("{name}.{part}")));
                let misshapen = || malformed(format!("the layer {name:?} does not fit the one before it"));
                let (weights, biases) = weights.zip(biases).ok_or_else(misshapen)?;
                let &[outputs @ 1..=MAX_CHANNELS, taken, 3, 3] = &weights.shape[..] else { return Err(misshapen()) };
                if channels == 0 && ![9, INPUT_CHANNELS].contains(&taken) {
                    return Err(malformed("the network does not take a colour, an albedo and a normal"));
                }
                let inputs = match (way, layers.len()) {
                    ("dec", 0) => [channels, level_inputs[level]],
                    _ => [0, if channels == 0 { taken } else { channels }],
                };
                if taken != inputs[0] + inputs[1] || biases.shape != [outputs] {
                    return Err(misshapen());
                } else if layers.is_empty() {
                    level_inputs[level] = inputs[1];
                }
                layers.push(Layer { inputs, outputs, weights: weights.values, biases: biases.values });
                channels = outputs;
            }
            stages.push(Stage { level, pools: way == "enc" && level + 1 < LEVELS, layers });
        }
        match tensors.keys().next() {
            Some(name) => Err(malformed(format!("the tensor {name:?} is no part of a U-Net"))),
            None if ![3, 16].contains(&channels) => Err(malformed(format!("the network gives {channels} channels"))),
            None => Ok(Self { stages }),
        }
    }

    /// Whether its outputs are those of `blended` in `pixels.wgsl`, and not the level itself.
    pub(crate) fn blends(&self) -> bool {
        self.stages.iter().flat_map(|it| &it.layers).last().is_some_and(|it| it.outputs == 16)
    }
}
