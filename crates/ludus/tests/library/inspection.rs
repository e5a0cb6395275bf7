use crate::fixtures::{RENDERERS, SQUARE, gallery_text, pbrt};
use ludus::{Aov, Image, StepValue};

#[test]
fn aovs_describe_what_the_camera_sees() {
    let mut import = pbrt(&format!(
        r#"LookAt 0 0 -5 0 0 0 0 1 0 Camera "orthographic" "float screenwindow" [-2 2 -2 2] WorldBegin
        Material "diffuse" "rgb reflectance" [0.2 0.4 0.6] Translate 0 0 1 {SQUARE} "normal N" [0 3 4  0 3 4  0 3 4  0 3 4]"#
    ));
    (import.settings.width, import.settings.height) = (4, 4);
    let expected = [
        (Aov::Albedo, [0.2, 0.4, 0.6]),
        (Aov::ShadingNormal, [0.0, -0.6, -0.8]),
        (Aov::GeometricNormal, [0.0, 0.0, -1.0]),
        (Aov::Depth, [6.0; 3]),
        (Aov::Position, [-0.5, 0.5, 1.0]),
        (Aov::Uv, [0.25, 0.75, 0.0]),
        (Aov::Ids, [0.0, 1.0, 0.0]),
    ];
    let images =
        RENDERERS[0].start(&import.scene, &import.settings).unwrap().aovs(&expected.map(|(aov, _)| aov)).unwrap();
    for (image, (aov, value)) in images.iter().zip(expected) {
        let (missed, seen) = (image.pixels()[0], image.pixels()[5]);
        assert!(seen.iter().zip(value).all(|(a, b)| (a - b).abs() < 1e-5), "{aov:?}: {seen:?}");
        assert_eq!(missed, [if aov == Aov::Ids { -1.0 } else { 0.0 }; 3]);
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("layers.exr");
    Image::save_layers(&path, &[("depth", &images[3]), ("", &images[0])]).unwrap();
    assert_eq!(Image::open(&path).unwrap().pixels(), images[0].pixels());
    assert!(Image::save_layers(&path, &[("twice", &images[0]), ("twice", &images[1])]).is_err());
}

#[test]
fn a_logged_path_adds_up_to_its_pixel() {
    let mut import = pbrt(&gallery_text());
    (import.settings.samples, import.settings.first_sample) = (1, 5);
    let mut render = RENDERERS[0].start(&import.scene, &import.settings).unwrap();
    for (index, pixel) in (0..).zip(render.finish().unwrap().pixels()) {
        let steps = render.log_path([index % 16, index / 16], 5).unwrap();
        let values = steps.iter().flat_map(|step| &step.values).filter(|(name, _)| *name == "added");
        let green: f32 =
            values.map(|(_, value)| if let StepValue::Vector(rgb) = value { rgb[1] } else { f32::NAN }).sum();
        assert!((green - pixel[1]).abs() <= 1e-5 * pixel[1]);
    }
    assert!(render.log_path([16, 0], 0).is_err());
}
