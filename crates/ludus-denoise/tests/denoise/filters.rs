use crate::plain::{archive, exposure, filtered, level, picture, random_network};
use ludus_denoise::{CpuFilter, DenoiseQuality, Network, Oidn};
use ludus_scene::RgbImage;

fn levels_of(clean: &RgbImage, noisy: &RgbImage) -> Vec<f32> {
    let exposure = exposure(noisy);
    clean.pixels.iter().flat_map(|it| (it * exposure).to_array().map(level)).collect()
}

fn greatest_difference(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, |most, it| if it <= most { most } else { it })
}

#[test]
fn the_cpu_gives_what_a_plain_evaluation_does() {
    // The largest spans several tiles, on two levels.
    for ([inputs, outputs], size) in [([9, 3], [45, 23]), ([12, 16], [205, 101]), ([12, 16], [1, 21])] {
        let (layers, (noisy, guides)) = (random_network(inputs, outputs), picture(size));
        let filter = CpuFilter::new(&Network::from_tza(&archive(&layers)).unwrap());
        let (clean, expected) = (filter.filter(&noisy, &guides).unwrap(), filtered(&layers, &noisy, &guides));
        assert!(expected.iter().filter(|&&it| it > 0.05).count() > expected.len() / 4, "the network says little");
        let difference = greatest_difference(&levels_of(&clean, &noisy), &expected);
        assert!(difference < 2e-5, "{difference} for {size:?}");
        let alone = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        assert!(alone.install(|| filter.filter(&noisy, &guides)).unwrap() == clean);
    }
}

#[cfg(feature = "gpu")]
#[test]
fn a_gpu_gives_what_the_cpu_does_whole_and_in_tiles() {
    use ludus_gpu::{AdapterChoice, Gpu};
    Oidn::load_if_named();
    let adapter = pollster::block_on(AdapterChoice::Any.find()).unwrap();
    let gpu = pollster::block_on(Gpu::with_limits(&adapter, Default::default())).unwrap();
    for ([inputs, outputs], size) in [([9, 3], [45, 23]), ([12, 16], [700, 37]), ([12, 16], [19, 650])] {
        let network = std::sync::Arc::new(Network::from_tza(&archive(&random_network(inputs, outputs))).unwrap());
        let (filter, (noisy, guides)) = (ludus_denoise::GpuFilter::new(&gpu, network.clone()).unwrap(), picture(size));
        let (whole, on_cpu) = (
            filter.workspace(size).unwrap().filter(&noisy, &guides).unwrap(),
            CpuFilter::new(&network).filter(&noisy, &guides).unwrap(),
        );
        // Its tensors are half floats.
        let difference = greatest_difference(&levels_of(&whole, &noisy), &levels_of(&on_cpu, &noisy));
        assert!(difference < 1.5e-3, "{difference} for {size:?}");
        let most_pixels = u64::from(size[0].min(size[1]).next_multiple_of(16)) * 384;
        assert!(
            filter.workspace_in_tiles(size, most_pixels).unwrap().filter(&noisy, &guides).unwrap() == whole,
            "{size:?}"
        );
    }
}

/// The library holds its `.tza` files unchanged. The first two that take both guides are the usual and the small network.
#[test]
fn intels_weights_give_what_intels_library_does() {
    let Some(prefix) = std::env::var_os("LUDUS_OIDN") else {
        // Written past the test harness's capture, so that it is seen.
        return std::io::Write::write_all(&mut std::io::stderr(), b"skipped: LUDUS_OIDN is not set\n").unwrap();
    };
    let files = std::fs::read_dir(std::path::Path::new(&prefix).join("lib")).unwrap().map(|it| it.unwrap().path());
    let core = std::fs::read(files.filter(|it| it.to_string_lossy().contains("OpenImageDenoise_core")).max().unwrap())
        .unwrap();
    let mut networks = (0..core.len())
        .step_by(4)
        .filter(|&at| core[at..].starts_with(&[0xd7, 0x41, 2, 0]))
        .filter_map(|at| Network::from_tza(&core[at..]).ok());
    let (library, (noisy, guides)) = (Oidn::load().unwrap(), picture([123, 70]));
    for quality in [DenoiseQuality::Balanced, DenoiseQuality::Fast] {
        let own = CpuFilter::new(&networks.next().unwrap()).filter(&noisy, &guides).unwrap();
        let theirs = library.filter(&noisy, &guides, quality).unwrap();
        assert!(
            own.pixels.iter().zip(&theirs.pixels).all(|(a, b)| a.distance(*b) < 0.01 * b.length() + 1e-4),
            "{quality:?}"
        );
    }
    assert!(networks.nth(2).is_some(), "the large network is read too");
}
