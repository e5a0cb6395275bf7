use crate::{DenoiseQuality, Image, Render, Result};
use ludus_io::images::View;
use ludus_trace_cpu::appearance::appearance;

/// Intel Open Image Denoise 2, on the CPU.
#[derive(Debug)]
pub struct Denoiser(ludus_denoise::Denoiser);

impl Denoiser {
    /// Loads the library: the one that `LUDUS_OIDN` names, or else the active conda environment's, or the system's.
    ///
    /// Call this before opening a GPU. A driver may load an older C++ runtime than the library needs.
    pub fn new() -> Result<Self> {
        ludus_denoise::Denoiser::new().map(Self)
    }

    /// The render's image so far, filtered with the help of its albedo and normals. The render itself stays raw.
    pub fn denoise(&self, render: &Render, quality: DenoiseQuality) -> Result<Image> {
        ludus_core::memory::check("denoising", render.denoising_bytes(quality))?;
        // The guides get all their samples, however few the colour has. Otherwise they would share its noise behind glass,
        // and the denoiser would keep that noise as detail.
        let guides = appearance(render.backend.rays()?, &render.integral, u32::MAX, true);
        let (albedo, normal): (Vec<_>, Vec<_>) = guides.iter().map(|seen| (seen.albedo, seen.shading_normal)).unzip();
        let noisy = render.image()?;
        let mut image = Image::new(self.0.denoise(&noisy.raster, &albedo, &normal, quality)?, None, View::Radiance);
        (image.partial, image.is_in_studio) = (noisy.partial, noisy.is_in_studio);
        Ok(image)
    }
}
