//! Denoising a picture that gains samples from frame to frame. Its guides and its result never leave the device.

use crate::GpuSight;
use ludus_core::Result;
use ludus_denoise::{DenoiseQuality, GpuFilter, Network, Workspace};
use ludus_gpu::Gpu;
use ludus_scene::Integral;

/// A picture with fewer samples gets the guides of the fastest quality, so that its first result comes soon.
const SAMPLES_FOR_FULL_GUIDES: u32 = 16;

#[derive(Debug)]
pub struct LiveDenoiser {
    filter: GpuFilter,
    pub quality: DenoiseQuality,
    workspace: Option<Workspace>,
    /// What the picture shows.
    view: Option<(GpuSight, Integral)>,
    /// The samples of the guides, and those of the picture that was filtered last. Both are zero after a restart.
    guide_samples: u32,
    filtered_samples: u32,
}

impl LiveDenoiser {
    pub fn new(gpu: &Gpu, quality: DenoiseQuality) -> Result<Self> {
        let filter = GpuFilter::new(gpu, Network::built_in()?)?;
        Ok(Self { filter, quality, workspace: None, view: None, guide_samples: 0, filtered_samples: 0 })
    }

    pub fn sight(&self) -> Option<&GpuSight> {
        self.view.as_ref().map(|(sight, _)| sight)
    }

    /// Forgets the result. This costs nothing, so it may be called in each frame while a camera moves.
    pub fn restart(&mut self, sight: GpuSight, integral: &Integral) {
        (self.view, self.guide_samples, self.filtered_samples) = (Some((sight, integral.clone())), 0, 0);
    }

    /// Forgets the result and the view. It then has no [`Self::sight`], and filters nothing until it is restarted.
    pub fn forget(&mut self) {
        (self.view, self.filtered_samples) = (None, 0);
    }

    /// Filters the picture if it has half as many samples again as the last time, or if it has gained its last ones. Otherwise
    /// a slow GPU would spend more on filtering than on tracing. A picture's very first sample is left as it is, since its
    /// camera may be moving.
    pub fn offer(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        noisy: &wgpu::TextureView,
        samples: u32,
        is_last: bool,
    ) -> Result<()> {
        let is_due = samples > 1 && 2 * u64::from(samples) >= 3 * u64::from(self.filtered_samples);
        let Some((sight, integral)) =
            self.view.as_ref().filter(|_| samples > self.filtered_samples && (is_due || is_last))
        else {
            return Ok(());
        };
        let size = [integral.width, integral.height];
        let workspace = match self.workspace.take().filter(|it| it.size() == size) {
            Some(same) => self.workspace.insert(same),
            None => self.workspace.insert(self.filter.workspace(size)?),
        };
        let quality = if samples < SAMPLES_FOR_FULL_GUIDES && !is_last { DenoiseQuality::Fast } else { self.quality };
        if self.guide_samples < quality.guide_samples() {
            sight.trace_guides(integral, quality.guide_samples(), &workspace.guides)?;
        }
        workspace.record(encoder, noisy);
        (self.guide_samples, self.filtered_samples) = (self.guide_samples.max(quality.guide_samples()), samples);
        Ok(())
    }

    pub fn filtered_samples(&self) -> u32 {
        self.filtered_samples
    }

    /// The last result, if there has been one since the restart.
    pub fn clean(&self) -> Option<&wgpu::TextureView> {
        self.workspace.as_ref().filter(|_| self.filtered_samples > 0).map(|it| &it.clean)
    }
}
