//! Tracing what the camera sees, on the render's own device.

use super::sources::Sources;
use ludus_io::images::Cryptomatte;
use ludus_scene::Guide;
use ludus_trace_cpu::appearance::{Appearance, appearance_of, guides_of};
use ludus_trace_cpu::coverage::coverages;
use ludus_trace_cpu::first_hit::{CenterHit, center_hits};
use ludus_trace_cpu::sight::Sight;
use std::ops::Range;

/// If a GPU fails, the CPU takes over, so that the samples of a render are not lost for the sake of its AOVs.
pub struct Seer<'a> {
    sources: &'a Sources,
    sight: Sight<'a>,
}

impl<'a> Seer<'a> {
    /// With `is_central`, each pixel has one ray, which goes through its centre.
    pub fn new(sources: &'a Sources, is_central: bool) -> Self {
        let mut sight = match () {
            // This builds no tree for the CPU's lanes.
            #[cfg(all(feature = "ray", not(target_family = "wasm")))]
            () if sources.gpu.is_some() => Sight::with_instructions(sources.rays(), &sources.integral, None),
            () => Sight::new(sources.rays(), &sources.integral),
        };
        if is_central {
            sight.look_at_centers();
        }
        Self { sources, sight }
    }

    pub fn appearance(&self, pixels: Range<usize>, samples: u32) -> Vec<Appearance> {
        #[cfg(all(feature = "ray", not(target_family = "wasm")))]
        if let Some(Ok(seen)) = self.sources.gpu.as_ref().map(|it| it.appearance(&self.sight, pixels.clone(), samples))
        {
            return seen;
        }
        appearance_of(&self.sight, pixels, samples)
    }

    pub fn guides(&self, samples: u32) -> Vec<Guide> {
        #[cfg(all(feature = "ray", not(target_family = "wasm")))]
        if let Some(Ok(guides)) = self.sources.gpu.as_ref().map(|it| it.guides(&self.sources.integral, samples)) {
            return guides;
        }
        guides_of(&self.sight, samples)
    }

    pub fn center_hits(&self, pixels: Range<usize>) -> Vec<Option<CenterHit>> {
        #[cfg(all(feature = "ray", not(target_family = "wasm")))]
        if let Some(Ok(hits)) = self.sources.gpu.as_ref().map(|it| it.center_hits(&self.sight, pixels.clone())) {
            return hits;
        }
        center_hits(&self.sight, pixels)
    }

    /// For each pixel of the picture, the ids that cover most of it. `ids` are by material or by instance.
    pub fn coverages(&self, ids: &[f32], of_materials: bool) -> Vec<[[f32; 2]; Cryptomatte::RANKS]> {
        let (pixels, samples) = (0..self.sources.integral.pixel_count() as usize, self.sources.samples);
        #[cfg(all(feature = "ray", not(target_family = "wasm")))]
        if let Some(Ok(ranks)) =
            self.sources.gpu.as_ref().map(|it| it.coverages(&self.sight, pixels.clone(), samples, (ids, of_materials)))
        {
            return ranks;
        }
        coverages(&self.sight, pixels, samples, |[instance, material]| {
            ids[if of_materials { material } else { instance } as usize]
        })
    }
}
