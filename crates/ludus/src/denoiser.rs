//! Choosing a denoiser, and filtering an image with it.

use crate::image::IMAGE_BYTES;
use crate::{DenoiseQuality, Error, ErrorCode, FileSystem, Image, Location, Result};
use glam::Vec3;
use ludus_denoise::{CpuFilter, Network, Oidn};
use ludus_io::images::View;
use ludus_scene::{Guide, Matte, RgbImage};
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
        let filter = |noisy: &RgbImage, guides: &[Guide]| match &self.0 {
            Method::Networks(runners) => runner_for(runners, quality).filter(noisy, guides, accelerator),
            Method::Library(library) => library.filter(noisy, guides, quality),
        };
        let guides = noisy.guides.clone().unwrap_or_else(|| bytemuck::zeroed_vec(noisy.pixels().len()).into());
        let raster = match gains_of(noisy, &guides) {
            None => filter(&noisy.raster, &guides)?,
            Some(gains) => {
                let pixels = noisy.raster.pixels.iter().zip(&gains).map(|(pixel, gain)| pixel * gain).collect();
                let mut clean = filter(&RgbImage { pixels, ..*noisy.raster }, &guides)?;
                clean
                    .pixels
                    .iter_mut()
                    .zip(gains)
                    .for_each(|(pixel, gain)| *pixel = if gain > 0.0 { *pixel / gain } else { Vec3::ZERO });
                clean
            }
        };
        let mut mattes = noisy.mattes.clone();
        if let Some(mattes) = mattes.as_mut().filter(|mattes| mattes.iter().any(|matte| matte.catchers > 0.0)) {
            filter_shadows(Arc::make_mut(mattes).as_mut_slice(), size, filter)?;
        }
        let mut image = Image::new(raster, None, View::Radiance).with_look(noisy.look.clone());
        (image.partial, image.is_in_studio) = (noisy.partial, noisy.is_in_studio);
        (image.mattes, image.metadata) = (mattes, noisy.metadata.clone());
        Ok(image)
    }
}

/// What each pixel is multiplied by while it is filtered, if that is not one. A pixel whose gain is zero stays black.
///
/// A very dim picture is brightened, since a network's meter would take it for black. A silhouette in a picture with alpha is given
/// the coverage that the guides show, which is the length of their normal. Otherwise the filter would smooth the colour there, and it
/// would no longer match the alpha.
fn gains_of(noisy: &Image, guides: &[Guide]) -> Option<Vec<f32>> {
    let (pixels, width) = (&noisy.raster.pixels, noisy.width() as usize);
    let is_dim = pixels.iter().all(|it| it.max_element() < DIM_RADIANCE);
    let brightest =
        is_dim.then(|| pixels.iter().map(|it| it.max_element()).fold(0.0, f32::max)).filter(|&it| it > 1e-30);
    let Some(mattes) = &noisy.mattes else { return brightest.map(|it| vec![1.0 / it; pixels.len()]) };
    let covered = |index: usize| mattes.get(index).map_or(1.0, |it| 1.0 - it.background - it.catchers);
    let gain = |index: usize| {
        let (own, shown) = (covered(index), guides[index].normal().length());
        let is_silhouette = shown < 0.98
            && [index, index.wrapping_sub(1), index + 1, index.wrapping_sub(width), index + width]
                .iter()
                .any(|&it| covered(it) < 1.0);
        match () {
            () if is_silhouette && own < 1e-4 && pixels[index] == Vec3::ZERO => 0.0,
            () if is_silhouette && shown > 0.0 => (shown / own.max(1e-4)).min(16.0),
            () => 1.0,
        }
    };
    Some((0..pixels.len()).map(|index| gain(index) / brightest.unwrap_or(1.0)).collect())
}

fn runner_for(runners: &[Runner], quality: DenoiseQuality) -> &Runner {
    &runners[if quality == DenoiseQuality::Fast { 0 } else { runners.len() - 1 }]
}

/// Filters the light that the catchers keep, as a grey picture whose albedo is their coverage.
fn filter_shadows(
    mattes: &mut [Matte],
    [width, height]: [u32; 2],
    filter: impl Fn(&RgbImage, &[Guide]) -> Result<RgbImage>,
) -> Result<()> {
    let grey = |of: fn(&Matte) -> f32| RgbImage {
        width,
        height,
        pixels: mattes.iter().map(|it| Vec3::splat(of(it))).collect(),
    };
    let plain = grey(|it| (it.background + it.catchers).min(1.0));
    let guides = Vec::from_iter(plain.pixels.iter().map(|&it| Guide::new(it, Vec3::Z)));
    let kept = filter(&grey(|it| it.background + it.catchers * it.kept_light().min(2.0)), &guides)?;
    // The filter does not give white back exactly, and would leave a veil over the whole floor.
    let plain = filter(&plain, &guides)?;
    for (matte, (kept, plain)) in mattes.iter_mut().zip(kept.pixels.iter().zip(&plain.pixels)) {
        (matte.unshadowed, matte.caught) = (plain.element_sum(), kept.element_sum());
    }
    Ok(())
}
