//! The denoisers' error and speed.
//!
//! `denoiser_bench [--weights FOLDER] [REFERENCES SCENE...]`. It times each denoiser on 1920 x 1080 pixels. Then it gives each
//! scene's relative MSE, beside that of Open Image Denoise if that is installed. A scene's reference is rendered into the
//! folder `REFERENCES` unless it is there already. `--weights` takes the place of the built-in network.

use ludus::{DenoiseQuality, Denoiser, DenoiserKind, Device, Filter, Image, Renderer};
use ludus_denoise::{GpuFilter, Network};
use ludus_gpu::{AdapterChoice, Gpu};
use ludus_scene::RgbImage;
use std::path::Path;
use std::time::Instant;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

const SAMPLES: [u32; 3] = [4, 16, 256];
const REFERENCE_SAMPLES: u32 = 16_384;
const LONGER_SIDE: u32 = 480;
const QUALITY: DenoiseQuality = DenoiseQuality::Balanced;

fn least_milliseconds<T>(runs: usize, work: impl Fn() -> ludus::Result<T>) -> Outcome<f64> {
    let once = |_| {
        let start = Instant::now();
        work().map(|_| 1e3 * start.elapsed().as_secs_f64())
    };
    Ok((0..runs).map(once).collect::<ludus::Result<Vec<_>>>()?.into_iter().fold(f64::MAX, f64::min))
}

fn time(denoisers: &[(&str, Denoiser)], kind: &DenoiserKind) -> Outcome {
    let mut import = ludus::load("builtin:cornell-box")?;
    (import.settings.width, import.settings.height, import.settings.samples) = (1920, 1080, 1);
    let mut render = Renderer::new(Device::Auto)?.start(&import.scene, &import.settings)?;
    let image = render.keep_guides(DenoiseQuality::Fast).and_then(|()| render.finish())?;
    for (name, denoiser) in denoisers {
        println!(
            "1080p on the CPU, {name}: {:.0} ms",
            least_milliseconds(3, || denoiser.denoise_image(&image, QUALITY))?
        );
    }
    let Ok(adapter) = pollster::block_on(AdapterChoice::Hardware.find()) else { return Ok(()) };
    let network = match kind {
        DenoiserKind::Weights(path) if path.is_dir() => {
            Network::from_tza(&std::fs::read(path.join("rt_hdr_alb_nrm.tza"))?)?.into()
        }
        DenoiserKind::Weights(path) => Network::from_tza(&std::fs::read(path)?)?.into(),
        _ => Network::built_in()?,
    };
    let (gpu, noisy) = (
        pollster::block_on(Gpu::new(&adapter))?,
        RgbImage { width: 1920, height: 1080, pixels: bytemuck::pod_collect_to_vec(image.pixels()) },
    );
    let (workspace, guides) =
        (GpuFilter::new(&gpu, network)?.workspace([1920, 1080])?, bytemuck::zeroed_vec(noisy.pixels.len()));
    let texture = workspace.upload(&noisy, &guides);
    let on_device = least_milliseconds(20, || {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        workspace.record(&mut encoder, &texture);
        gpu.queue.submit([encoder.finish()]);
        gpu.wait()
    })?;
    let from_host = least_milliseconds(5, || denoisers[0].1.denoise(&render, QUALITY))?;
    println!(
        "1080p on {}: {on_device:.1} ms from texture to texture, {from_host:.1} ms from a render to an image",
        gpu.info.name
    );
    Ok(())
}

/// Prints a row, and returns the first denoiser's error over the last one's, for each number of samples.
fn judge(renderer: &Renderer, denoisers: &[(&str, Denoiser)], references: &Path, scene: &Path) -> Outcome<Vec<f64>> {
    let mut import = ludus::load(scene)?;
    import.add_default_light()?;
    let (mut settings, longer) =
        (import.settings, import.scene.cameras().next().map(|_| LONGER_SIDE).ok_or("the scene has no camera")?);
    let scale = |side: u32| side * longer / settings.width.max(settings.height);
    (settings.width, settings.height) = (scale(settings.width), scale(settings.height));
    (settings.depth, settings.filter, settings.samples) = (8, Filter::GAUSSIAN, REFERENCE_SAMPLES);
    let name = scene.parent().and_then(Path::file_name).unwrap_or_default();
    let file = references.join(name).with_extension("exr");
    if !file.exists() {
        renderer.render(&import.scene, &settings)?.save(&file)?;
    }
    settings.seed = 1;
    let (reference, mut render) = (Image::open(file)?, renderer.start(&import.scene, &settings)?);
    render.keep_guides(QUALITY)?;
    let (mut row, mut ratios) = (format!("{:16}", name.display()), Vec::new());
    for samples in SAMPLES {
        render.set_samples(samples);
        row += &format!(" | {:.1e} ->", render.finish()?.compare(&reference)?.relative_mse);
        let error = |(_, it): &(_, Denoiser)| Ok(it.denoise(&render, QUALITY)?.compare(&reference)?.relative_mse);
        let errors = denoisers.iter().map(error).collect::<Outcome<Vec<f64>>>()?;
        ratios.push(errors[0] / errors[errors.len() - 1]);
        row += &format!(" {:.2e} ({:.2})", errors[0], errors[0] / errors[errors.len() - 1]);
    }
    println!("{row}");
    Ok(ratios)
}

fn main() -> Outcome {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let (kind, rest) = match &arguments[..] {
        [flag, path, rest @ ..] if flag == "--weights" => (DenoiserKind::Weights(path.into()), rest),
        rest => (DenoiserKind::BuiltIn, rest),
    };
    let mut denoisers = vec![("Ludus", Denoiser::open(&kind)?)];
    denoisers.extend(Denoiser::open(&DenoiserKind::OpenImageDenoise).map(|it| ("Open Image Denoise", it)));
    time(&denoisers, &kind)?;
    let [references, scenes @ ..] = rest else { return Ok(()) };
    std::fs::create_dir_all(references)?;
    println!("relative MSE at {SAMPLES:?} samples: raw -> denoised (over {}'s)", denoisers[denoisers.len() - 1].0);
    let renderer = Renderer::new(Device::Auto)?;
    let rows = scenes
        .iter()
        .map(|it| judge(&renderer, &denoisers, references.as_ref(), it.as_ref()))
        .collect::<Outcome<Vec<_>>>()?;
    let mean = |column: usize| (rows.iter().map(|row| row[column].ln()).sum::<f64>() / rows.len() as f64).exp();
    println!("geometric means of the ratios: {:.2?}", [0, 1, 2].map(mean));
    Ok(())
}
