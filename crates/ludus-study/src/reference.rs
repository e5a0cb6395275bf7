//! The picture that errors are measured against, and the pixels that count.

use crate::Study;
use crate::integral::Wanted;
use glam::DVec3;
use ludus::{Error, ErrorCode, Image, Result, internal};
use ludus_core::whole_file;
use ludus_io::images::metrics::DARK;
use std::path::PathBuf;

/// These lie far from the seeds of any entry, so that a reference's noise is independent of theirs.
const SEEDS: [u64; 2] = [0x7265_6630_0000_0000, 0x7265_6631_0000_0000];
const MASK_SAMPLES: u32 = 256;

pub struct Reference {
    pub wanted: Wanted,
    pub pixels: Vec<[f32; 3]>,
    /// The relative MSE that it has itself, and so adds to every entry's.
    pub noise: f64,
    pub files: [PathBuf; 2],
    pub was_cached: bool,
}

/// The mean of `(a - b)^2 / (b^2 + 0.01)` over the channels of some pixels, as `ludus compare` takes it.
pub fn relative_mse(image: &[[f32; 3]], reference: &[[f32; 3]], counted: &[usize]) -> f64 {
    let term = |&pixel: &usize| {
        let [a, b] = [image, reference].map(|it| DVec3::from(it[pixel].map(f64::from)));
        ((a - b) * (a - b) / (b * b + DARK)).element_sum()
    };
    counted.iter().map(term).sum::<f64>() / (3 * counted.len()) as f64
}

pub fn mean(image: &[[f32; 3]], counted: &[usize]) -> f64 {
    counted.iter().flat_map(|&pixel| image[pixel]).map(f64::from).sum::<f64>() / (3 * counted.len()) as f64
}

/// Those of the region that show no light, and lie beside none that does. The edge of a lamp is as noisy for any
/// estimator, and would drown the rest.
pub fn counted_pixels(study: &Study) -> Result<Vec<usize>> {
    let (mut settings, refuse) = (study.settings.clone(), |message: String, help: &str| {
        Err(Error::new(ErrorCode::InvalidSettings, message, help))
    });
    let (width, height) = (settings.width, settings.height);
    let [left, top, right, bottom] = study.region.unwrap_or([0, 0, width, height]);
    if left >= right || top >= bottom || right > width || bottom > height {
        return refuse(
            format!("the region is empty, or leaves the picture of {width} x {height}"),
            "give its least corner, and the one past its last pixel",
        );
    }
    (settings.depth, settings.samples, settings.seed) = (0, MASK_SAMPLES, SEEDS[0]);
    let lights = (!study.keeps_lights).then(|| study.renderer.render(study.scene, &settings)).transpose()?;
    let is_near_light = |x: u32, y: u32| {
        let mut around = (0..9).map(|k| {
            (y + k / 3).saturating_sub(1).min(height - 1) * width + (x + k % 3).saturating_sub(1).min(width - 1)
        });
        lights.as_ref().is_some_and(|it| around.any(|pixel| it.pixels()[pixel as usize] != [0.0; 3]))
    };
    let within = (top..bottom).flat_map(|y| (left..right).map(move |x| (x, y)));
    let counted = Vec::from_iter(within.filter(|&(x, y)| !is_near_light(x, y)).map(|(x, y)| (y * width + x) as usize));
    if counted.is_empty() {
        refuse("every pixel shows a light, so none is left to measure".into(), "add --keep-lights")
    } else {
        Ok(counted)
    }
}

impl Reference {
    /// It is two renders of half of the samples each, whose difference tells its noise.
    pub fn find_or_render(study: &Study, wanted: &Wanted, counted: &[usize], tell: &dyn Fn(&str)) -> Result<Self> {
        let (mut settings, mut was_cached) = (wanted.settings.clone(), true);
        (settings.samples, settings.first_sample) = (study.reference_samples.div_ceil(2), 0);
        let contents = internal::contents(study.scene);
        // The profile changes when a release corrects the transport.
        let profile =
            ludus_scene::Provenance::new(contents, &internal::integral(&settings, study.scene)?, false).profile;
        let files = ["a", "b"]
            .map(|half| study.cache.join(format!("{:032x}-{profile}-{}{half}.luhdr", wanted.digest, settings.samples)));
        let mut halves = Vec::new();
        for (file, seed) in files.iter().zip(SEEDS) {
            let kept =
                Image::open(file).ok().filter(|it| [it.width(), it.height()] == [settings.width, settings.height]);
            if kept.is_none() && std::mem::replace(&mut was_cached, false) {
                tell(&format!(
                    "rendering the reference for {} with {} samples",
                    wanted.description,
                    2 * u64::from(settings.samples)
                ));
                std::fs::create_dir_all(&study.cache).map_err(|error| whole_file::unwritable(&study.cache, error))?;
                Image::check_output(file)?;
            }
            settings.seed = seed;
            let render =
                || study.renderer.render(study.scene, &settings).and_then(|image| image.save(file).map(|()| image));
            halves.push(kept.map_or_else(render, Ok)?);
        }
        let pairs = halves[0].pixels().iter().zip(halves[1].pixels());
        let pixels = Vec::from_iter(pairs.map(|(a, b)| [0, 1, 2].map(|channel| a[channel].midpoint(b[channel]))));
        let noise = relative_mse(halves[0].pixels(), &pixels, counted);
        Ok(Self { wanted: wanted.clone(), pixels, noise, files, was_cached })
    }
}
