//! A render's guides, and its denoised image.

use super::seer::Seer;
use super::sources::Sources;
use crate::{Component, DenoiseQuality, Denoiser, Image, Render, Result};
use ludus_scene::Guide;
use std::sync::Arc;

impl Render {
    /// Traces the albedo and the normals that guide a denoiser. Until the render starts over, its [image](Self::image) and its
    /// [checkpoint](Self::checkpoint) carry them, so that those can be denoised without the scene. Denoising the render itself
    /// then need not trace them each time.
    pub fn keep_guides(&mut self, quality: DenoiseQuality) -> Result<()> {
        self.guides = Some(self.unlit_sources(true)?.guides(quality)?);
        Ok(())
    }
}

impl Denoiser {
    /// The render's image so far, filtered with the help of its albedo and normals. The render itself stays raw.
    ///
    /// The image keeps its alpha, in which the shadows on shadow catchers are filtered too.
    pub fn denoise(&self, render: &Render, quality: DenoiseQuality) -> Result<Image> {
        render.sources(&[], true)?.denoised(self, quality)
    }
}

impl Sources {
    fn guides(&self, quality: DenoiseQuality) -> Result<Arc<Vec<Guide>>> {
        ludus_core::memory::check("the denoiser's guides", self.integral.pixel_count() * size_of::<Guide>() as u64)?;
        Ok(Seer::new(self, false).guides(quality.guide_samples()).into())
    }

    /// All of the light, with its guides. A graph's picture that has a size of its own gets none.
    pub fn guided(&self, quality: DenoiseQuality) -> Result<Image> {
        let mut image = self.light(Component::Total).clone();
        if image.guides.is_none() && [image.width(), image.height()] == self.size() {
            image.guides = Some(self.guides(quality)?);
        }
        Ok(image)
    }

    pub fn denoised(&self, denoiser: &Denoiser, quality: DenoiseQuality) -> Result<Image> {
        denoiser.filter_image(&self.guided(quality)?, quality, &self.accelerator)
    }
}
