//! Path guiding lowers the noise, and changes neither the mean nor what a sample's number stands for.

use crate::fixtures::{RENDERERS, farthest, gallery_text, mean, pbrt, showroom};
use ludus::{Aov, Checkpoint, Component, ErrorCode, Guiding, Image, Import, LightSampling, Merge, Renderer};

/// The inside of a matte ball, on which a spot light behind the camera makes a small patch. All the rest is equally bright.
fn integrating_sphere(guiding: Guiding) -> (Import, f64) {
    let mut import = pbrt(
        r#"LookAt 0 0 0  0 0 1  0 1 0 Camera "perspective" "float fov" 60 WorldBegin
        LightSource "spot" "point3 from" [0 0 -0.1] "point3 to" [0.3 0.2 -1] "rgb I" [100 100 100] "float coneangle" 8 "float conedeltaangle" 0
        Material "diffuse" "rgb reflectance" [0.5 0.5 0.5] Shape "sphere""#,
    );
    import.settings.guiding = guiding;
    let irradiance = 100.0 * (1.0 - 8f64.to_radians().cos()) / 2.0;
    (import, irradiance / std::f64::consts::PI * (2..=8).map(|events| 0.5f64.powi(events)).sum::<f64>())
}

fn render(renderer: &Renderer, import: &Import) -> Image {
    renderer.render(&import.scene, &import.settings).unwrap()
}

fn squared_error(image: &Image, expected: f64) -> f64 {
    image.pixels().iter().map(|it| (f64::from(it[0]) / expected - 1.0).powi(2)).sum::<f64>()
        / image.pixels().len() as f64
}

#[test]
fn a_bright_patch_is_found_with_far_less_noise_and_the_mean_is_the_closed_form() {
    let ((guided, expected), (plain, _)) = (integrating_sphere(Guiding::On), integrating_sphere(Guiding::Off));
    let plain_error = squared_error(&render(&RENDERERS[0], &plain), expected);
    let images = RENDERERS.each_ref().map(|it| render(it, &guided));
    for image in &images {
        let (ratio, gain) = (mean(image) / expected, plain_error / squared_error(image, expected));
        assert!((ratio - 1.0).abs() < 0.015 && gain > 20.0, "{ratio} {gain}");
    }
    let agreeing = images[0].pixels().iter().zip(images[1].pixels()).filter(|(a, b)| (a[0] / b[0] - 1.0).abs() < 1e-3);
    assert!(agreeing.count() > 220, "both devices follow the same guide, and split at the same vertices");
}

#[test]
fn every_kind_of_material_and_light_keeps_its_mean_in_each_pass() {
    for (mut import, device) in [(showroom("", 1.0), 1), (pbrt(&gallery_text()), 0)] {
        import.settings.keep(&[Aov::Light(Component::Diffuse), Aov::LightGroups]);
        let [guided, plain] =
            [(Guiding::On, device, 512), (Guiding::Off, 0, 2048)].map(|(guiding, device, samples)| {
                (import.settings.guiding, import.settings.samples) = (guiding, samples);
                let mut render = RENDERERS[device].start(&import.scene, &import.settings).unwrap();
                render.finish().unwrap();
                use Component::*;
                [Total, Emission, Direct, Indirect, Diffuse, Glossy, Transmission, Group(0)]
                    .map(|it| render.component(it).unwrap())
            });
        assert!(farthest(guided[0].pixels(), plain[0].pixels()) > 0.0);
        for (pass, (a, b)) in guided.iter().zip(&plain).enumerate() {
            assert!(
                (mean(a) - mean(b)).abs() < 0.02 * mean(b) + 0.001 * mean(&plain[0]),
                "{pass}: {} {}",
                mean(a),
                mean(b)
            );
        }
    }
}

#[test]
fn alpha_is_as_clean_as_without_a_guide() {
    let mut import = pbrt(&gallery_text().replace("Translate 0 0 -2 Scale 4 4 4", "Translate 0 0 -2 Scale 4 1 1"));
    import.settings.transparent = true;
    let [guided, plain] = [Guiding::On, Guiding::Off].map(|guiding| {
        import.settings.guiding = guiding;
        render(&RENDERERS[0], &import)
    });
    assert!(guided.pixels() != plain.pixels() && guided.alpha() == plain.alpha());
    assert!(plain.alpha().unwrap().iter().filter(|&&it| it > 0.1 && it < 0.9).count() > 20);
}

#[test]
fn guiding_turns_itself_on_in_a_hard_view_and_stays_off_in_an_easy_one() {
    let both = |mut import: Import| {
        (import.settings.width, import.settings.height, import.settings.samples) = (128, 128, 32);
        [Guiding::Auto, Guiding::Off].map(|guiding| {
            import.settings.guiding = guiding;
            render(&RENDERERS[0], &import)
        })
    };
    let (hard, expected) = integrating_sphere(Guiding::Auto);
    let [auto, off] = both(hard).map(|it| squared_error(&it, expected));
    assert!(off > 4.0 * auto, "{auto} {off}");
    let [auto, off] = both(ludus::load("builtin:cornell-box").unwrap());
    assert!(auto.pixels() == off.pixels());
}

#[test]
fn ranges_merge_and_a_resumed_render_equals_an_unbroken_one_across_the_first_guide() {
    let (mut import, _) = integrating_sphere(Guiding::Auto);
    // The first guide is due at the fourth sample.
    (import.settings.width, import.settings.height, import.settings.samples, import.settings.depth) = (128, 128, 7, 3);
    let folder = tempfile::tempdir().unwrap();
    for renderer in RENDERERS.iter() {
        let (whole, mut merge, path) = (render(renderer, &import), Merge::new(), folder.path().join("a.ckpt"));
        let mut settings = import.settings.clone();
        for (first, count) in [(0, 3), (3, 2), (5, 2)] {
            (settings.first_sample, settings.samples) = (first, count);
            merge.add(&renderer.render(&import.scene, &settings).unwrap()).unwrap();
        }
        assert!(farthest(merge.image().unwrap().pixels(), whole.pixels()) < 1e-5);

        let [mut first, mut second] = [0; 2].map(|_| renderer.start(&import.scene, &import.settings).unwrap());
        first.set_samples(5);
        first.finish().and_then(|_| first.checkpoint()?.save(&path)).unwrap();
        second.resume(&Checkpoint::open(&path).unwrap()).unwrap();
        // This one never waits, so a GPU's guide is learned on other threads.
        while !second.poll().unwrap().is_done() {
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        assert_eq!([&first, &second].map(|it| it.statistics().guided_paths), [128 * 128, 2 * 128 * 128]);
        assert!(second.image().unwrap().pixels() == whole.pixels());
    }
}

#[test]
fn forced_guiding_refuses_an_estimator_that_it_cannot_guide() {
    let (mut import, _) = integrating_sphere(Guiding::On);
    import.settings.light_sampling = LightSampling::UniformArea;
    assert_eq!(RENDERERS[0].render(&import.scene, &import.settings).unwrap_err().code(), ErrorCode::InvalidSettings);
}
