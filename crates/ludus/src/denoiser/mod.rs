//! Choosing a denoiser, and filtering an image with it.

mod alpha;

use crate::image::IMAGE_BYTES;
use crate::{DenoiseQuality, Error, ErrorCode, FileSystem, Image, Location, Result};
use ludus_denoise::{CpuFilter, Network, Oidn};
use ludus_io::images::View;
use ludus_scene::{Guide, RgbImage};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// Intel's weights for radiance with an albedo and a normal: the fast ones, and the usual ones.
const INTEL_FILES: [&str; 2] = ["rt_hdr_alb_nrm_small.tza", "rt_hdr_alb_nrm.tza"];

const DIM_RADIANCE: f32 = 1e-4;

/// Which denoiser to use.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DenoiserKind {
    /// Ludus's own network, which needs no install.
    #[default]
    BuiltIn,
    /// The library Intel Open Image Denoise 2, on the CPU: the one that `LUDUS_OIDN` names, or else the active conda
    /// environment's, or the system's.
    OpenImageDenoise,
    /// A folder of that library's weights, or one `.tza` file. They run as the built-in network does.
    Weights(PathBuf),
}

impl DenoiserKind {
    /// `builtin`, `oidn`, or else the path of some weights.
    pub fn named(name: impl AsRef<Path>) -> Self {
        match name.as_ref().to_str() {
            Some("builtin") => Self::BuiltIn,
            Some("oidn") => Self::OpenImageDenoise,
            _ => Self::Weights(name.as_ref().into()),
        }
    }
}

/// Removes the noise from an image, guided by its albedo and normals. A network runs on the render's GPU if that is a
/// hardware one, and otherwise on the CPU.
#[derive(Debug)]
pub struct Denoiser(Method);

#[derive(Debug)]
enum Method {
    /// The first serves the fastest quality, and the last serves the others.
    Networks(Vec<Runner>),
    Library(Oidn),
}

/// A network, with what each device has made of it.
#[derive(Debug)]
struct Runner {
    network: Arc<Network>,
    on_cpu: OnceLock<CpuFilter>,
    #[cfg(all(feature = "gpu", not(target_family = "wasm")))]
    on_gpu: std::sync::Mutex<Option<ludus_denoise::GpuFilter>>,
}

/// The GPU that filters in the CPU's place, if there is one.
#[derive(Clone, Debug, Default)]
pub struct Accelerator(#[cfg(all(feature = "gpu", not(target_family = "wasm")))] Option<ludus_gpu::Gpu>);

impl Accelerator {
    /// The CPU is faster than an adapter that runs on it, and a browser cannot wait for its GPU.
    #[cfg_attr(not(all(feature = "gpu", not(target_family = "wasm"))), allow(unused_variables))]
    pub fn of(renderer: &crate::Renderer) -> Self {
        Self(
            #[cfg(all(feature = "gpu", not(target_family = "wasm")))]
            renderer.gpu.clone().filter(|it| ludus_gpu::is_hardware(&it.info) && !it.has_failed()),
        )
    }

    /// Starts to compile the kernels, which all networks share, so that the driver has them when the render ends.
    pub fn warm_up(self) {
        #[cfg(all(feature = "gpu", not(target_family = "wasm")))]
        if let Some(gpu) = self.0 {
            std::thread::spawn(move || ludus_denoise::GpuFilter::new(&gpu, Network::built_in()?));
        }
    }
}

impl Runner {
    fn new(network: Arc<Network>) -> Self {
        Self {
            network,
            on_cpu: OnceLock::new(),
            #[cfg(all(feature = "gpu", not(target_family = "wasm")))]
            on_gpu: Default::default(),
        }
    }

    fn open(path: &Path) -> Result<Self> {
        let network = Network::from_tza(&ludus_io::read_named(&FileSystem, path)?);
        Ok(Self::new(network.map_err(|error| error.at(Location::file(path)))?.into()))
    }

    fn on_cpu(&self) -> &CpuFilter {
        self.on_cpu.get_or_init(|| CpuFilter::new(&self.network))
    }

    #[cfg(all(feature = "gpu", not(target_family = "wasm")))]
    fn on_gpu(&self, gpu: &ludus_gpu::Gpu) -> Result<ludus_denoise::GpuFilter> {
        let mut kept = self.on_gpu.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        let same = kept.take().filter(|it| it.is_on(gpu));
        Ok(kept.insert(same.map_or_else(|| ludus_denoise::GpuFilter::new(gpu, self.network.clone()), Ok)?).clone())
    }

    /// If the picture is too large for the GPU, or that fails, the CPU takes over.
    #[cfg_attr(not(all(feature = "gpu", not(target_family = "wasm"))), allow(unused_variables))]
    fn filter(&self, noisy: &RgbImage, guides: &[Guide], accelerator: &Accelerator) -> Result<RgbImage> {
        #[cfg(all(feature = "gpu", not(target_family = "wasm")))]
        if let Some(gpu) = &accelerator.0
            && let Ok(clean) =
                self.on_gpu(gpu).and_then(|it| it.workspace([noisy.width, noisy.height])?.filter(noisy, guides))
        {
            return Ok(clean);
        }
        self.on_cpu().filter(noisy, guides)
    }
}

impl Denoiser {
    /// The built-in one.
    pub fn new() -> Result<Self> {
        Self::open(&DenoiserKind::BuiltIn)
    }

    /// Loads a denoiser.
    pub fn open(kind: &DenoiserKind) -> Result<Self> {
        let networks = match kind {
            DenoiserKind::BuiltIn => vec![Runner::new(Network::built_in()?)],
            DenoiserKind::OpenImageDenoise => return Oidn::load().map(|it| Self(Method::Library(it))),
            DenoiserKind::Weights(file) if file.is_file() => vec![Runner::open(file)?],
            DenoiserKind::Weights(folder) => {
                let files = INTEL_FILES.iter().map(|name| folder.join(name)).filter(|it| it.exists());
                let networks = files.map(|it| Runner::open(&it)).collect::<Result<Vec<_>>>()?;
                if networks.is_empty() {
                    let message =
                        if folder.is_dir() { "the folder has no weights" } else { "there is no such denoiser" };
                    let help = format!("give builtin, oidn, a .tza file, or a folder that holds {}", INTEL_FILES[1]);
                    return Err(Error::new(ErrorCode::Denoiser, message, help).at(Location::file(folder)));
                }
                networks
            }
        };
        Ok(Self(Method::Networks(networks)))
    }

    /// Filters an image on the CPU, such as a [merge](crate::Merge) or the image of a [checkpoint](crate::Checkpoint). If it
    /// has no [guides](Image::guides), textures and edges come out softer.
    pub fn denoise_image(&self, noisy: &Image, quality: DenoiseQuality) -> Result<Image> {
        self.filter_image(noisy, quality, &Accelerator::default())
    }

    /// The memory that filtering an image takes, with its guides. Shadows take their mattes and four more images.
    pub(crate) fn working_bytes(&self, size: [u32; 2], has_alpha: bool, quality: DenoiseQuality) -> u64 {
        let pixels = u64::from(size[0]) * u64::from(size[1]);
        let own = match &self.0 {
            Method::Networks(runners) => runner_for(runners, quality).on_cpu().working_bytes(size),
            Method::Library(_) => Oidn::working_bytes(pixels, quality),
        };
        own + pixels * (size_of::<Guide>() as u64 + if has_alpha { 5 * IMAGE_BYTES } else { 0 })
    }

    pub(crate) fn filter_image(
        &self,
        noisy: &Image,
        quality: DenoiseQuality,
        accelerator: &Accelerator,
    ) -> Result<Image> {
        let size = [noisy.width(), noisy.height()];
        ludus_core::memory::check("denoising", self.working_bytes(size, noisy.has_alpha(), quality))?;
        let filter = |noisy: &RgbImage, guides: &[Guide]| {
            in_any_light(noisy, |noisy| match &self.0 {
                Method::Networks(runners) => runner_for(runners, quality).filter(noisy, guides, accelerator),
                Method::Library(library) => library.filter(noisy, guides, quality),
            })
        };
        let guides = noisy.guides.clone().unwrap_or_else(|| bytemuck::zeroed_vec(noisy.pixels().len()).into());
        let (raster, mattes) = match &noisy.mattes {
            Some(mattes) => {
                alpha::filtered(&noisy.raster, mattes, &guides, filter).map(|it| (it.0, Some(it.1.into())))?
            }
            None => (filter(&noisy.raster, &guides)?, None),
        };
        let mut image = Image::new(raster, None, View::Radiance).with_look(noisy.look.clone());
        (image.partial, image.is_in_studio) = (noisy.partial, noisy.is_in_studio);
        (image.mattes, image.metadata) = (mattes, noisy.metadata.clone());
        Ok(image)
    }
}

/// Brightens a very dim picture while it is filtered, since a network's meter would take it for black.
fn in_any_light(noisy: &RgbImage, filter: impl Fn(&RgbImage) -> Result<RgbImage>) -> Result<RgbImage> {
    let brightest = noisy
        .pixels
        .iter()
        .map(|it| it.max_element())
        .try_fold(0.0, |most, it| (it < DIM_RADIANCE).then(|| it.max(most)));
    let Some(brightest) = brightest.filter(|&it| it > 1e-30) else { return filter(noisy) };
    let scaled =
        |image: &RgbImage, gain: f32| RgbImage { pixels: image.pixels.iter().map(|it| it * gain).collect(), ..*image };
    Ok(scaled(&filter(&scaled(noisy, 1.0 / brightest))?, brightest))
}

fn runner_for(runners: &[Runner], quality: DenoiseQuality) -> &Runner {
    &runners[if quality == DenoiseQuality::Fast { 0 } else { runners.len() - 1 }]
}
