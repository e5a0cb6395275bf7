use crate::fixtures::{RENDERERS, built, level, mean, place};
use ludus::{Camera, Checkpoint, Image, Import, Material, Renderer, Role, Transform};

/// The box, with some of the black around it.
fn room(noise: Option<f32>, samples: u32) -> Import {
    let mut import = ludus::load("builtin:cornell-box").unwrap();
    let settings = &mut import.settings;
    (settings.width, settings.height, settings.noise, settings.samples) = (75, 37, noise, samples);
    settings.camera = Some(Camera::look_at([-1.2, 1.0, 4.2], [-1.2, 1.0, 0.0]).unwrap().with_vertical_fov(35.0));
    import
}

fn render(renderer: &Renderer, import: &Import) -> Image {
    renderer.render(&import.scene, &import.settings).unwrap()
}

fn are_same(a: &Image, b: &Image) -> bool {
    a.pixels() == b.pixels() && a.sample_counts() == b.sample_counts()
}

#[test]
fn regions_stop_at_about_the_error_that_is_asked_for() {
    let mut import = room(None, 4096);
    import.settings.seed = 1;
    let reference = render(&RENDERERS[0], &import);
    let images = [0.08, 0.04].map(|noise| render(&RENDERERS[0], &room(Some(noise), 4096)));
    // The floor is evenly lit, so the error there is relative to each pixel's own brightness.
    let floor = || (32..35).flat_map(|y| (44..56).map(move |x| y * 75 + x));
    let brightness = |image: &Image, pixel: usize| image.pixels()[pixel].iter().sum::<f32>();
    let error = |image| {
        (floor().map(|it| (brightness(image, it) / brightness(&reference, it) - 1.0).powi(2)).sum::<f32>() / 36.0)
            .sqrt()
    };
    assert!(
        (0.01..0.1).contains(&error(&images[0])) && (0.005..0.05).contains(&error(&images[1])),
        "{:?}",
        images.each_ref().map(error)
    );
    let [loose, strict] = images.each_ref().map(|it| it.sample_counts().unwrap());
    assert!(loose[0] == 32 && strict[0] == 32 && strict.iter().sum::<u32>() > 2 * loose.iter().sum::<u32>());
    assert!(!images[1].is_partial() && (mean(&images[1]) / mean(&reference) - 1.0).abs() < 0.01);
}

#[test]
fn each_pixel_holds_just_its_first_samples_and_a_resumed_render_equals_an_unbroken_one() {
    let (import, folder) = (room(Some(0.1), 100), tempfile::tempdir().unwrap());
    let path = folder.path().join("a.ckpt");
    for renderer in RENDERERS.iter() {
        let whole = render(renderer, &import);
        let (mut even, counts) =
            (renderer.start(&import.scene, &room(None, 1).settings).unwrap(), whole.sample_counts().unwrap());
        let rungs = std::collections::BTreeSet::from_iter(counts.iter().copied());
        assert!(rungs.len() > 2, "{rungs:?}");
        for samples in rungs {
            even.set_samples(samples);
            let image = even.finish().unwrap();
            assert!((0..counts.len()).all(|it| counts[it] != samples || image.pixels()[it] == whole.pixels()[it]));
        }
        // It stops between rungs and on them, and at last after a step that it does not wait for.
        let mut broken = renderer.start(&import.scene, &import.settings).unwrap();
        for samples in [5, 32, 40, 48, 100] {
            broken.set_samples(samples);
            if samples < 100 { broken.finish().map(drop) } else { broken.poll().map(drop) }.unwrap();
            broken.checkpoint().unwrap().save(&path).unwrap();
            broken.update(&import.scene, &room(Some(0.5), 1).settings).unwrap();
            broken.update(&import.scene, &import.settings).unwrap();
            broken.resume(&Checkpoint::open(&path).unwrap()).unwrap();
        }
        assert!(are_same(&broken.finish().unwrap(), &whole));
        // Without a noise, the stopped regions catch up.
        let checkpoint = broken.checkpoint().unwrap();
        broken.update(&import.scene, &room(None, 100).settings).unwrap();
        broken.resume(&checkpoint).unwrap();
        assert!(broken.image().unwrap().is_partial());
        even.set_samples(100);
        assert!(are_same(&broken.finish().unwrap(), &even.finish().unwrap()));
    }
}

#[test]
fn a_stricter_noise_and_an_even_checkpoint_are_gone_on_from() {
    let (strict, renderer) = (room(Some(0.05), 4096), &RENDERERS[0]);
    let paths = |image: &Image| image.sample_counts().unwrap().iter().sum::<u32>() as f32;
    let unbroken = render(renderer, &strict);
    for earlier in [room(Some(0.15), 4096), room(None, 20)] {
        let [mut first, mut second] = [&earlier, &strict].map(|it| renderer.start(&it.scene, &it.settings).unwrap());
        first.finish().and_then(|_| second.resume(&first.checkpoint()?)).unwrap();
        let image = second.finish().unwrap();
        assert!(second.unconverged_share() == Some(0.0) && (paths(&image) / paths(&unbroken) - 1.0).abs() < 0.2);
    }
}

#[test]
fn the_shadow_on_a_catcher_counts_as_noise() {
    // A black board hangs behind the camera, so the picture holds nothing but its shadow.
    let mut import = built(Camera::look_at([0.0, 0.0, 1.0], [0.0; 3]).unwrap(), |scene| {
        place(scene, level(1.0, 1.5), Material::diffuse([0.0; 3]));
        let white = scene.add_material(Material::diffuse([0.8; 3])).unwrap();
        let floor = scene.add_mesh(level(9.0, 0.0), &[white]).unwrap();
        let floor = scene.add_instance(floor, Transform::IDENTITY).unwrap();
        scene.set_role(floor, Role::ShadowCatcher).and_then(|()| scene.set_environment([1.0; 3])).unwrap();
    });
    let settings = &mut import.settings;
    (settings.width, settings.height, settings.noise, settings.samples) = (16, 16, Some(0.001), 64);
    settings.transparent = true;
    let image = render(&RENDERERS[0], &import);
    assert!(image.pixels().iter().all(|it| *it == [0.0; 3]));
    assert_eq!(image.sample_counts().unwrap(), [64; 256]);
}
