//! Replay, raised targets, cancellation and failures.

use crate::fixtures::{RENDERERS, SQUARE, mean, pbrt};
use ludus::{Camera, Checkpoint, ErrorCode, Image, Import, Merge, Scene, Settings};

fn cornell(samples: u32) -> Import {
    let mut import = ludus::load("builtin:cornell-box").unwrap();
    (import.settings.width, import.settings.height, import.settings.samples) = (21, 13, samples);
    import
}

#[test]
fn the_oracle_gives_the_same_bits_on_any_number_of_threads() {
    let import = cornell(40);
    let [one, three, eight] = [1, 3, 8].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| RENDERERS[0].render(&import.scene, &import.settings).unwrap())
    });
    assert!(mean(&one) > 0.05 && one.pixels() == three.pixels() && one.pixels() == eight.pixels());
}

#[test]
fn a_raised_target_and_split_ranges_give_the_whole_render() {
    for renderer in RENDERERS.iter() {
        let Import { scene, mut settings, .. } = cornell(48);
        let whole = renderer.render(&scene, &settings).unwrap();
        settings.samples = 24;
        let mut render = renderer.start(&scene, &settings).unwrap();
        let first_half = render.finish().unwrap();
        render.set_samples(48);
        while !render.poll().unwrap().is_done() {}
        assert_eq!(render.image().unwrap().pixels(), whole.pixels());

        settings.first_sample = 24;
        render.update(&scene, &settings).unwrap();
        let second_half = render.finish().unwrap();
        let values = |image: &Image| image.pixels().as_flattened().to_vec();
        for ((a, b), whole) in values(&first_half).into_iter().zip(values(&second_half)).zip(values(&whole)) {
            assert!((a.midpoint(b) - whole).abs() <= 1e-6 * whole);
        }
    }
}

#[test]
fn sums_stay_exact_over_many_samples() {
    let mut import = pbrt(r#"Camera "perspective" WorldBegin LightSource "infinite" "rgb L" [0.1 0.1 0.1]"#);
    (import.settings.width, import.settings.height, import.settings.samples) = (1, 1, 40_000);
    crate::fixtures::assert_mean(&import, 0.1, 2e-7);
}

#[test]
fn cancelling_keeps_the_samples_and_the_render_can_go_on() {
    for renderer in RENDERERS.iter() {
        let import = cornell(u32::MAX);
        let mut render = renderer.start(&import.scene, &import.settings).unwrap();
        let before = render.advance().unwrap();
        let canceller = render.canceller();
        std::thread::spawn(move || canceller.cancel());
        assert_eq!(render.finish().unwrap_err().code(), ErrorCode::Cancelled);
        let stopped = render.progress();
        assert!(stopped.paths >= before.paths && mean(&render.image().unwrap()) > 0.05);
        assert!(render.advance().unwrap().paths > stopped.paths);
    }
}

#[test]
fn a_failed_change_keeps_the_image_and_a_good_one_restarts_it() {
    for renderer in RENDERERS.iter() {
        let Import { scene, settings, .. } = cornell(8);
        let mut render = renderer.start(&scene, &settings).unwrap();
        let before = render.finish().unwrap();
        let changed = |change: fn(&mut Settings)| {
            let mut settings = settings.clone();
            change(&mut settings);
            settings
        };
        for bad in [
            changed(|settings| settings.width = 0),
            changed(|settings| settings.depth = 5000),
            changed(|settings| {
                settings.camera = Some(Camera::look_at([0.0; 3], [1.0; 3]).unwrap().with_vertical_fov(f32::NAN))
            }),
        ] {
            assert!(render.update(&scene, &bad).is_err());
        }
        assert!(render.update(&Scene::default(), &settings).unwrap_err().message().contains("no camera"));
        render.update(&scene, &settings).unwrap();
        assert!(render.progress().is_done() && render.image().unwrap().pixels() == before.pixels());

        let mut builder = scene.edit();
        builder.remove_instance(scene.instances().find(|(_, name)| *name == "room").unwrap().0).unwrap();
        render.update(&builder.build(), &settings).unwrap();
        assert_eq!(render.progress().paths, 0);
        assert_eq!(mean(&render.finish().unwrap()), 0.0);
    }
}

#[test]
fn a_sample_that_overflows_counts_as_black_and_the_render_goes_on() {
    // Half of the one pixel sees an emitter whose channels add up to more than a float holds, and half a sky of one.
    let Import { scene, mut settings, .. } = pbrt(&format!(
        r#"LookAt 0 0 5 0 0 0 0 1 0 Camera "perspective" "float fov" 0.01 WorldBegin LightSource "infinite"
        AreaLightSource "diffuse" "float scale" 2e38 Translate 1 0 0 {SQUARE}"#
    ));
    (settings.width, settings.height) = (1, 1);
    let (folder, mut half) = (tempfile::tempdir().unwrap(), settings.clone());
    for renderer in RENDERERS.iter() {
        let mut whole = renderer.start(&scene, &settings).unwrap();
        let (image, note) = (whole.finish().unwrap(), whole.notes().pop().unwrap().message);
        assert!(image.sample_counts() == Some(&[64]) && (mean(&image) - 0.5).abs() < 1e-6, "{image:?}");
        assert!(note.starts_with("32 samples are not finite") && note.contains("of pixel (0, 0) at depth 1"), "{note}");

        (half.first_sample, half.samples) = (0, 32);
        let (mut first, mut merge) = (renderer.start(&scene, &half).unwrap(), Merge::new());
        merge.add(&first.finish().unwrap()).unwrap();
        half.first_sample = 32;
        merge.add(&renderer.render(&scene, &half).unwrap()).unwrap();
        assert!((mean(&merge.image().unwrap()) - 0.5).abs() < 1e-6);

        first.checkpoint().unwrap().save(folder.path().join("kept")).unwrap();
        let mut resumed = renderer.start(&scene, &settings).unwrap();
        resumed.resume(&Checkpoint::open(folder.path().join("kept")).unwrap()).unwrap();
        assert_eq!(resumed.finish().unwrap().pixels(), image.pixels());
        assert!(resumed.notes().pop().unwrap().message.starts_with("32 samples"));
    }
}

#[test]
fn a_sum_that_would_overflow_leaves_files_that_open() {
    let import = pbrt(r#"Camera "perspective" WorldBegin LightSource "infinite" "float scale" 1e37"#);
    let folder = tempfile::tempdir().unwrap();
    let [capture, kept] = ["a.luhdr", "kept"].map(|name| folder.path().join(name));
    for renderer in RENDERERS.iter() {
        let mut render = renderer.start(&import.scene, &import.settings).unwrap();
        render.finish().and_then(|it| it.save(&capture)).and_then(|()| render.checkpoint()?.save(&kept)).unwrap();
        // The three channels of 11 samples come to 3.3e38, and a float holds 3.4e38.
        for image in [Image::open(&capture).unwrap(), Checkpoint::open(&kept).unwrap().image().unwrap()] {
            assert!((image.pixels()[0][0] / 1e37 - 11.0 / 64.0).abs() < 1e-5, "{:?}", image.pixels()[0]);
        }
        assert!(render.notes()[0].message.starts_with(&format!("{} samples", 16 * 16 * (64 - 11))));
    }
}

#[test]
fn an_unfinished_image_says_so_in_its_files() {
    let (Import { scene, settings, .. }, folder) = (cornell(2), tempfile::tempdir().unwrap());
    let mut render = RENDERERS[0].start(&scene, &settings).unwrap();
    render.finish().unwrap();
    let (path, denoiser) = (folder.path().join("layers.exr"), ludus::Denoiser::new().unwrap());
    for (target, is_partial) in [(3, true), (2, false)] {
        render.set_samples(target);
        let (image, mut merge) = (render.image().unwrap(), Merge::new());
        merge.add(&image).unwrap();
        Image::save_layers(&path, &[("light", &image), ("", &image)]).unwrap();
        let denoised = denoiser.denoise(&render, Default::default()).unwrap();
        for image in [image, merge.image().unwrap(), Image::open(&path).unwrap(), denoised] {
            for bytes in ["exr", "png"].map(|extension| image.to_bytes(extension).unwrap()) {
                assert_eq!(String::from_utf8_lossy(&bytes).contains("partial render: 2 of 3 samples"), is_partial);
            }
            assert_eq!(image.is_partial(), is_partial);
        }
    }
}
