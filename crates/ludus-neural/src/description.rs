//! What `model.json` holds. `docs/light-transformer.md` explains each member.

use ludus_core::{Error, ErrorCode, Location, Result};
use serde::Deserialize;

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stage {
    pub channels: usize,
    pub heads: usize,
    pub blocks: usize,
}

/// By default, the released model's.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Architecture {
    pub width: usize,
    pub query_blocks: usize,
    pub query_neighbors: usize,
    pub group_neighbors: usize,
    pub grid_size: f32,
    pub patch_size: usize,
    pub stem_size: usize,
    pub convolution_size: usize,
    /// Both from the finest stage to the coarsest.
    pub down: Vec<Stage>,
    pub up: Vec<Stage>,
}

impl Default for Architecture {
    fn default() -> Self {
        let stage = |(channels, blocks)| Stage { channels, heads: channels / 32, blocks };
        Self {
            width: 128,
            query_blocks: 6,
            query_neighbors: 32,
            group_neighbors: 32,
            grid_size: 0.01,
            patch_size: 1024,
            stem_size: 5,
            convolution_size: 3,
            down: [(128, 2), (128, 2), (128, 2), (256, 6), (256, 2)].map(stage).into(),
            up: [(128, 2), (128, 2), (256, 2), (256, 2)].map(stage).into(),
        }
    }
}

/// What a point's last three features are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum Emission {
    Radiance,
    /// Its emitter's share of the scene's power. Irradiance then comes in units of that power over the scene's area.
    PowerShare,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Description {
    pub version: u32,
    pub encoder_sha256: String,
    pub decoder_sha256: String,
    pub world_units_per_model_unit: f32,
    pub least_extent: f32,
    pub emission: Emission,
    pub seed: u64,
    pub surface_points: usize,
    pub emitter_points: usize,
    pub sampling_attempts: u64,
    pub surface_bytes: u64,
    pub gpu_bytes: u64,
    pub architecture: Architecture,
}

impl Default for Description {
    fn default() -> Self {
        Self {
            version: 0,
            encoder_sha256: String::new(),
            decoder_sha256: String::new(),
            world_units_per_model_unit: 0.0,
            least_extent: 0.0,
            emission: Emission::Radiance,
            seed: 0,
            surface_points: 20_000,
            emitter_points: 0,
            sampling_attempts: 1 << 22,
            surface_bytes: 1 << 30,
            gpu_bytes: 1 << 30,
            architecture: Architecture::default(),
        }
    }
}

impl Description {
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        let description: Self = serde_json::from_str(text).map_err(|error| {
            let place = Location::new(name, Some(error.line() as u32), Some(error.column() as u32));
            Error::malformed(error.to_string(), "correct it, or export the model again").at(place)
        })?;
        description.check().map_err(|error| error.at(Location::new(name, None, None)))?;
        Ok(description)
    }

    fn check(&self) -> Result<()> {
        if self.version != 1 {
            let message = format!("the model has version {}, and this Ludus reads 1", self.version);
            return Err(Error::new(ErrorCode::Unsupported, message, "export it again, or update Ludus"));
        }
        let sizes = &self.architecture;
        let neighbors = [sizes.query_neighbors, sizes.group_neighbors];
        let is_sound = |it: &Stage| {
            let head = it.channels.checked_div(it.heads).unwrap_or(0);
            it.channels <= 1024
                && head * it.heads == it.channels
                && (4..=64).contains(&head)
                && head.is_multiple_of(4)
                && it.blocks <= 64
        };
        let rules = [
            (
                self.world_units_per_model_unit.is_normal() && self.world_units_per_model_unit > 0.0,
                "world_units_per_model_unit",
                "the scale of the scenes that it was trained on",
            ),
            ((0.0..1.0).contains(&self.least_extent), "least_extent", "from 0 to below 1"),
            ([32, 64, 96, 128].contains(&sizes.width), "width", "32, 64, 96 or 128"),
            ((1..=16).contains(&sizes.query_blocks), "query_blocks", "from 1 to 16"),
            (neighbors.iter().all(|it| (1..=32).contains(it)), "query_neighbors or group_neighbors", "from 1 to 32"),
            ((128..=65_536).contains(&self.surface_points), "surface_points", "from 128 to 65536"),
            (self.emitter_points <= self.surface_points / 2, "emitter_points", "at most half of surface_points"),
            ((1e-4..=1.0).contains(&sizes.grid_size), "grid_size", "from 0.0001 to 1"),
            ((1..=1024).contains(&sizes.patch_size), "patch_size", "from 1 to 1024"),
            (
                [sizes.stem_size, sizes.convolution_size].iter().all(|it| [1, 3, 5].contains(it)),
                "stem_size or convolution_size",
                "1, 3 or 5",
            ),
            (
                sizes.down.len() == sizes.up.len() + 1 && sizes.up.len() < 8,
                "down",
                "one stage more than up, and at most 8",
            ),
            (
                sizes.down.iter().chain(&sizes.up).all(is_sound),
                "a stage",
                "up to 1024 channels and 64 blocks, with 4, 8 and so on to 64 channels in a head",
            ),
            (
                sizes.up.iter().chain(&sizes.down).next().is_some_and(|it| it.channels == sizes.width),
                "the last stage to run",
                "as many channels as width",
            ),
        ];
        let broken = rules.into_iter().find(|(holds, ..)| !holds);
        broken.map_or(Ok(()), |(_, member, wanted)| {
            Err(Error::malformed(format!("{member} is missing or out of range"), format!("give {wanted}")))
        })
    }
}
