//! Renders views of generated scenes, on which the built-in denoiser is trained.
//!
//! `denoiser_views SCENES OUTPUT`. The file holds little-endian half floats, in images of 160 x 160 x 3. Each view has twelve:
//! its target; then an albedo, a normal and five ever cleaner renders with one seed; and then an albedo, a normal and two
//! noisy renders with another. The light is scaled to a geometric mean of about a fifth.

mod chance;
mod materials;
mod scenes;
mod textures;
mod things;

use chance::Chance;
use glam::Vec3;
use half::f16;
use ludus::{DenoiseQuality, Device, Filter, Image, LightSampling, Render, Renderer, Sampler, Settings};
use scenes::Place;
use std::io::Write;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

const SIDE: u32 = 160;
const VIEWS_OF_SCENE: usize = 4;
const TARGET_SAMPLES: u32 = 1024;
/// Views are passed over, at random, if one sample has more relative noise than this, or if their guides have less detail.
const USUAL_NOISE: f32 = 3.0;
const USUAL_DETAIL: f32 = 0.25;

fn settings(place: &Place, chance: &Chance) -> Outcome<Settings> {
    let mut settings = Settings::default();
    (settings.width, settings.height, settings.depth) = (SIDE, SIDE, chance.among(&[1, 3, 5, 8, 8, 8, 8, 16]));
    (settings.camera, settings.filter) =
        (Some(place.camera(chance)?), chance.among(&[Filter::BOX, Filter::TENT, Filter::GAUSSIAN]));
    Ok(settings)
}

fn render_to(render: &mut Render, samples: u32) -> Outcome<Image> {
    render.set_samples(samples);
    Ok(render.finish()?)
}

fn mean_of(values: impl ExactSizeIterator<Item = f32>) -> f32 {
    let count = values.len() as f32;
    values.sum::<f32>() / count
}

/// How much neighbouring pixels differ.
fn detail_of(pixels: &[[f32; 3]]) -> f32 {
    mean_of(pixels.windows(2).map(|it| Vec3::from(it[0]).distance(it[1].into()).sqrt()))
}

/// The relative noise of a render, from a cleaner one. A black picture's is not a number.
fn noise_of(noisy: &[[f32; 3]], cleaner: &[[f32; 3]]) -> f32 {
    let brightness = |pixels: &[[f32; 3]]| mean_of(pixels.as_flattened().iter().copied());
    let floor = 0.01 * brightness(cleaner);
    mean_of(noisy.chunks(32).zip(cleaner.chunks(32)).map(|(noisy, cleaner)| {
        let errors = noisy.as_flattened().iter().zip(cleaner.as_flattened()).map(|(a, b)| (a - b).powi(2));
        mean_of(errors).sqrt() / (brightness(cleaner) + floor)
    }))
}

/// The twelve images, unless the view shows too little.
fn view(render: &mut Render, place: &Place, mut settings: Settings, chance: &Chance) -> Outcome<Option<Vec<f16>>> {
    // Some views go further, so that the denoiser also meets pictures that are nearly clean.
    let boost = if chance.happens(0.12) { 4 } else { 1 };
    let ladders = [&[[1, 2], [3, 6], [8, 24], [32, 96], [128 * boost, 256 * boost]][..], &[[2, 8], [12, 48]]];
    let mut images: Vec<(bool, Vec<[f32; 3]>)> = Vec::new();
    for (seed, ladder) in (1..).zip(ladders) {
        settings.seed = seed + 4 * chance.below(1 << 20) as u64;
        render.update(&place.scene, &settings)?;
        let quality = [DenoiseQuality::Fast, DenoiseQuality::High].get(chance.below(6)).copied();
        render.keep_guides(quality.unwrap_or_default())?;
        let guides = Vec::from_iter(render.image()?.guides().into_iter().flatten());
        images.extend([0, 1].map(|part| (false, guides.iter().map(|it| it[part]).collect())));
        if seed == 1 && !chance.happens((detail_of(&images[0].1) + detail_of(&images[1].1)) / USUAL_DETAIL) {
            return Ok(None);
        }
        let mut last_samples = 0;
        for &[least, most] in ladder {
            let samples = chance.count(least, most);
            let image = render_to(render, samples)?;
            let noise = || noise_of(&images[images.len() - 1].1, image.pixels()) * (last_samples as f32).sqrt();
            if least == 32 && !chance.happens((USUAL_NOISE / noise()).powi(4)) {
                return Ok(None);
            }
            images.push((true, image.pixels().to_vec()));
            last_samples = samples;
        }
    }
    settings.seed += 1;
    render.update(&place.scene, &settings)?;
    let target = render_to(render, boost * TARGET_SAMPLES)?;
    let lit = Vec::from_iter(target.pixels().iter().map(|it| it.iter().sum::<f32>() / 3.0).filter(|&it| it > 0.0));
    let exposure = 0.2 / (lit.iter().map(|it| it.ln()).sum::<f32>() / lit.len().max(1) as f32).exp();
    let halves = [(true, target.pixels().to_vec())].into_iter().chain(images).flat_map(|(is_light, pixels)| {
        let scale = if is_light { exposure } else { 1.0 };
        pixels.into_iter().flatten().map(move |it| f16::from_f32((it * scale).min(f16::MAX.into())))
    });
    Ok(Some(halves.collect()))
}

fn views(renderer: &Renderer, number: u64) -> Outcome<Vec<u8>> {
    let (chance, mut bytes) = (&Chance::new(number), Vec::new());
    let place = Place::new(chance)?;
    let sampler = if chance.happens(0.85) { Sampler::Sobol } else { Sampler::Philox };
    let light_sampling = if chance.happens(0.85) { LightSampling::Tree } else { LightSampling::UniformArea };
    let next_settings = || {
        let mut settings = settings(&place, chance)?;
        (settings.sampler, settings.light_sampling) = (sampler, light_sampling);
        Outcome::Ok(settings)
    };
    let mut render = renderer.start(&place.scene, &next_settings()?)?;
    let tried = (0..3 * VIEWS_OF_SCENE)
        .filter_map(|_| next_settings().and_then(|it| view(&mut render, &place, it, chance)).transpose());
    for halves in tried.take(VIEWS_OF_SCENE) {
        bytes.extend(halves?.iter().flat_map(|it| it.to_le_bytes()));
    }
    Ok(bytes)
}

fn main() -> Outcome {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [count, output] = &arguments[..] else { return Err("usage: denoiser_views SCENES OUTPUT".into()) };
    let (renderer, file) = (Renderer::new(Device::Auto)?, std::sync::Mutex::new(std::fs::File::create(output)?));
    // Each scene compiles a kernel of its own, which takes a core as long as the GPU takes for several scenes.
    let threads = if renderer.adapter().is_some() { std::thread::available_parallelism()?.get() } else { 1 };
    let (next, count) = (std::sync::atomic::AtomicU64::new(0), count.parse()?);
    let work = || {
        let numbers = std::iter::repeat_with(|| next.fetch_add(1, std::sync::atomic::Ordering::Relaxed));
        numbers.take_while(|&number| number < count).try_for_each(|number| {
            let bytes = views(&renderer, number).map_err(|error| format!("scene {number}: {error}"))?;
            Outcome::Ok(file.lock().map_err(|error| error.to_string())?.write_all(&bytes)?)
        })
    };
    std::thread::scope(|scope| {
        let workers = Vec::from_iter((0..threads).map(|_| scope.spawn(work)));
        workers.into_iter().try_for_each(|it| it.join().map_err(|_| "a thread has panicked")?)
    })
}
