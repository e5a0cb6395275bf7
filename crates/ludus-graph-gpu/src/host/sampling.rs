//! How ray passes sample a picture.

use ludus_scene::{Camera, Filter, Integral};

/// The random numbers, filter and depth of ray passes, and which of their results are kept.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampling {
    pub seed: u64,
    pub first_sample: u32,
    pub filter: Filter,
    pub depth: u32,
    /// `Some` only in a capture, where it counts the first frames, which are left out of the mean. A capture also
    /// keeps the failures of every frame.
    pub warm_up: Option<u32>,
    /// The pixel whose rays are recorded.
    pub watched: Option<[u32; 2]>,
}

impl Default for Sampling {
    fn default() -> Self {
        Self { seed: 0, first_sample: 0, filter: Filter::GAUSSIAN, depth: 8, warm_up: None, watched: None }
    }
}

impl Sampling {
    pub fn integral(&self, camera: &Camera, [width, height]: [u32; 2]) -> Integral {
        let (Self { seed, first_sample, filter, depth, .. }, camera) = (*self, camera.clone());
        Integral {
            camera,
            width,
            height,
            depth,
            filter,
            seed,
            first_sample,
            sampler: ludus_math::random::Sampler::Philox,
            traversal: Default::default(),
            light_sampling: Default::default(),
            rules: Default::default(),
        }
    }
}
