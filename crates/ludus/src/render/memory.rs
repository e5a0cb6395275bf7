//! What a render's images take of the host's memory. It is asked for before the first sample, and again at each use.

use super::cryptomatte::CRYPTOMATTE_BYTES;
use super::images::components_for;
use crate::denoiser::Accelerator;
use crate::image::IMAGE_BYTES;
use crate::{Aov, DenoiseQuality, Denoiser, DenoiserKind, Render, Result};
use ludus_core::memory;
use ludus_io::images::{Format, encoding_bytes};
use ludus_scene::Provenance;
use ludus_trace_cpu::film_bytes;
use std::path::Path;

/// The memory of one pixel's colour. The next three constants are for one pixel too.
const COLOR_BYTES: u64 = 12;
const MATTE_BYTES: u64 = 16;
/// Raster and graphs take their mean on the host: a frame as texels, floats and colours, and sums in double precision.
const FRAME_BYTES: u64 = 8 + 16 + COLOR_BYTES + 24;
/// Reading a device's image takes a buffer of means, and a copy that the host can map.
const READBACK_BYTES: u64 = 2 * IMAGE_BYTES;

/// What the process may grow by while it renders, so that the checks at the end pass if this one has.
const DRIFT_BYTES: u64 = 32 << 20;

/// What a program will ask of a render when it ends.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Plans<'a> {
    /// An empty list stands for the image alone.
    pub aovs: &'a [Aov],
    pub denoise: Option<(&'a DenoiserKind, DenoiseQuality)>,
    /// The file of the first image, whose format the others share.
    pub output: Option<&'a Path>,
    /// Each is saved and dropped before the render goes on.
    pub has_checkpoint: bool,
    /// Whether [`Render::develop`] comes before the images are used.
    pub develops: bool,
}

impl Render {
    /// Fails if there would be no room for these plans. Otherwise, the render leaves them that room.
    #[doc(hidden)]
    pub fn reserve_memory(&mut self, plans: Plans) -> Result<()> {
        // A thread's first allocation takes a large range of addresses for its heap, which `ulimit -v` counts.
        rayon::broadcast(|_| drop(std::hint::black_box(Box::new(0))));
        if plans.denoise.is_some() {
            self.backend.prepare_sight(true);
            Accelerator::of(&self.renderer).warm_up();
        }
        if plans.aovs.iter().any(|it| !it.needs_samples()) {
            self.backend.prepare_sight(false);
        }
        self.check_plans(plans)
    }

    pub(crate) fn check_plans(&mut self, plans: Plans) -> Result<()> {
        let (pixels, has_alpha) = (self.integral.pixel_count(), self.integral.rules.has_alpha);
        let plans = Plans {
            aovs: &self.each_of(plans.aovs),
            develops: plans.develops && self.integral.rules.passes.layers() == 1,
            ..plans
        };
        let (size, format) = ([self.integral.width, self.integral.height], plans.output.map(Format::of).transpose()?);
        let cryptomattes = plans.aovs.iter().filter(|it| it.is_cryptomatte()).count() as u64;
        let has_layers = format == Some(Format::Exr);
        let layers = if has_layers { plans.aovs.len().max(1) as u64 + 3 * cryptomattes } else { 1 };
        let encoding = format.map_or(0, |format| encoding_bytes(format, layers + u64::from(has_alpha), size));
        let denoising = match plans.denoise {
            Some((kind, quality)) if format != Some(Format::Luhdr) => {
                Denoiser::open(kind)?.working_bytes(size, has_alpha, quality)
            }
            _ => 0,
        };
        // The layers of an EXR are traced a few rows at a time.
        let others = plans.aovs.iter().filter(|it| !has_layers && !it.is_light()).count() as u64;
        let components = components_for(plans.aovs);
        components.iter().try_for_each(|&it| self.check_is_kept(it))?;
        let lights = components.len() as u64;
        // The images are held throughout, a denoised one too. The other steps come one after the other.
        let colors = others + u64::from(plans.denoise.is_some());
        let mattes = cryptomattes * CRYPTOMATTE_BYTES + if has_alpha { MATTE_BYTES } else { 0 };
        let of_images = pixels * (lights * IMAGE_BYTES + colors * COLOR_BYTES + mattes) + encoding.max(denoising);
        let (of_film, unallocated) = (film_bytes(&self.integral), self.backend.engine().unallocated_bytes());
        let host_bytes = match self.provenance.profile {
            Provenance::RASTER_PROFILE | Provenance::GRAPH_PROFILE => of_images + pixels * FRAME_BYTES,
            // A GPU's last checkpoint stays, in case the device is lost.
            _ if self.provenance.on_gpu && plans.has_checkpoint => of_images.max(of_film) + of_film,
            _ if self.provenance.on_gpu => of_images,
            // The images take the film's place, but one may be read beside it after a failure.
            _ if plans.develops => unallocated + of_images.saturating_sub(of_film).max(pixels * IMAGE_BYTES),
            // On the CPU, a checkpoint shares the film.
            _ => unallocated + of_images,
        };
        // Adaptive sampling reads the image at each of its rungs.
        let is_adaptive = self.backend.engine().schedule().is_some_and(|it| it.is_adaptive());
        let host_bytes = host_bytes + if is_adaptive { pixels * (IMAGE_BYTES + MATTE_BYTES) } else { 0 };
        let subject = format!("an image of {} x {}", self.integral.width, self.integral.height);
        let device_bytes = if self.provenance.on_gpu { pixels * READBACK_BYTES } else { 0 };
        self.renderer.check_memory(&subject, device_bytes, host_bytes + (host_bytes / 4).min(DRIFT_BYTES))?;
        self.rescue.reserved_bytes = of_images + device_bytes;
        Ok(())
    }

    pub(crate) fn check_memory(&self, subject: &str, bytes_per_pixel: u64) -> Result<()> {
        memory::check(subject, bytes_per_pixel * self.integral.pixel_count())
    }
}
