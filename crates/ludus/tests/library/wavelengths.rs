//! Optical connections in the path tracers.

use crate::fixtures::{RENDERERS, mean, say_skipped, showroom};
use crate::parity::assert_parity;
use glam::DVec2;
use ludus::{ErrorCode, Filter, Import, LightSampling, Material, Mesh, Transform, Traversal};
use ludus_math::diffraction::fresnel_apertures;

/// One row across the fringes, of 6 mm.
pub fn double_slit() -> Import {
    let mut import = ludus::load("builtin:double-slit").unwrap();
    let camera =
        ludus::Camera::look_at([0.0, 0.0, -0.9], [0.0, 0.0, -1.0]).unwrap().with_orthographic_height(0.006 / 61.0);
    let settings = &mut import.settings;
    (settings.width, settings.height, settings.samples, settings.depth) = (61, 1, 1, 1);
    (settings.filter, settings.camera) = (Filter::Center, Some(camera));
    import
}

/// With more slivers beside the way to the light than one region holds, or in more regions than a connection may pass.
pub fn crowded(count: u16, spacing: f32) -> Import {
    let mut import = double_slit();
    let mut builder = import.scene.edit();
    let black = builder.add_material(Material::diffuse([0.0; 3])).unwrap();
    let sliver =
        builder.add_mesh(Mesh::quad([-0.01, 1e-3, 0.1], [0.02, 0.0, 0.0], [0.0, 1e-5, 0.0]), &[black]).unwrap();
    for place in 0..count {
        builder.add_instance(sliver, Transform::IDENTITY.translated([0.0, 0.0, spacing * f32::from(place)])).unwrap();
    }
    import.scene = builder.build();
    import
}

#[test]
fn two_slits_make_fringes_in_what_is_otherwise_shadow() {
    let mut import = double_slit();
    for renderer in RENDERERS.iter() {
        let mut row = |nanometers: Option<f32>| {
            import.settings.wavelength_nanometers = nanometers;
            Vec::from_iter(
                renderer.render(&import.scene, &import.settings).unwrap().pixels()[30..].iter().map(|it| it[1]),
            )
        };
        assert_eq!(row(None)[0], 0.0);
        for nanometers in [400.0, 550.0] {
            let (row, unit) = (row(Some(nanometers)), (2e-9 * f64::from(nanometers) / std::f64::consts::TAU).sqrt());
            let exact = Vec::from_iter((0..31).map(|pixel| {
                let axis = 0.5 * f64::from(pixel) * 0.006 / 61.0;
                let slits = [[-0.55e-3, -0.33e-3], [0.33e-3, 0.55e-3]];
                let slits = slits.map(|[left, right]| {
                    [DVec2::new(left - axis, -1e-3), DVec2::new(right - axis, 1e-3)].map(|it| it / unit)
                });
                (0.8 * 30.0 / (4.0 * std::f64::consts::PI) * fresnel_apertures(0.5, &slits).length_squared()) as f32
            }));
            // A mask's samples lie two pixels apart, and a slit is two of them wide.
            let darkest = |row: &[f32]| (0..9).min_by(|&a, &b| row[a].total_cmp(&row[b])).unwrap();
            let sums = [&row, &exact].map(|it| it.iter().sum::<f32>());
            assert!(
                darkest(&row).abs_diff(darkest(&exact)) <= 1 && row[darkest(&row)] < 0.2 * row[0],
                "{row:?} {exact:?}"
            );
            // With so coarse a mask, the diffraction model finds 10 to 13% more light than the exact integral.
            assert!((sums[0] / sums[1] - 1.0).abs() < 0.15, "{row:?} {exact:?}");
        }
    }
}

#[test]
#[ignore = "long: cargo xtask full"]
fn both_tracers_find_the_same_optical_image() {
    let mut import = showroom("", 1.0);
    (import.settings.depth, import.settings.wavelength_nanometers) = (3, Some(550.0));
    assert_parity(&import.scene, &import.settings);
}

#[test]
#[ignore = "long: cargo xtask full"]
fn both_tracers_find_the_same_optical_image_of_a_real_scene() {
    let Some(folder) = std::env::var_os("LUDUS_SCENES") else { return say_skipped("LUDUS_SCENES is not set") };
    let mut import = ludus::load(std::path::Path::new(&folder).join("pbrt/staircase2/plain.pbrt")).unwrap();
    let settings = &mut import.settings;
    (settings.width, settings.height, settings.samples, settings.depth) = (64, 32, 16, 3);
    settings.wavelength_nanometers = Some(550.0);
    let [cpu, gpu] = RENDERERS.each_ref().map(|it| it.render(&import.scene, &import.settings).unwrap());
    assert!((mean(&gpu) / mean(&cpu) - 1.0).abs() < 1e-3, "{:?}", gpu.compare(&cpu));
}

#[test]
#[ignore = "long: cargo xtask full"]
fn a_bad_wavelength_keeps_the_image_and_a_limit_names_its_cause() {
    for renderer in RENDERERS.iter() {
        let Import { scene, mut settings, .. } = double_slit();
        settings.wavelength_nanometers = Some(550.0);
        let mut render = renderer.start(&scene, &settings).unwrap();
        let image = render.finish().unwrap();
        let mut wrong = [0; 5].map(|_| settings.clone());
        (wrong[0].traversal, wrong[1].light_sampling) = (Traversal::Native, LightSampling::ResampledFormFactor);
        wrong[2..]
            .iter_mut()
            .zip([0.0, f32::NAN, f32::INFINITY])
            .for_each(|(it, bad)| it.wavelength_nanometers = Some(bad));
        for settings in wrong {
            assert_eq!(render.update(&scene, &settings).unwrap_err().code(), ErrorCode::InvalidSettings);
            assert_eq!(render.image().unwrap().pixels(), image.pixels());
        }
        for (import, cause) in [(crowded(200, 1e-6), "256 triangles"), (crowded(70, 0.01), "64 regions")] {
            let error = renderer.render(&import.scene, &settings).unwrap_err();
            assert!(error.code() == ErrorCode::Capacity && error.to_string().contains(cause), "{error}");
        }
    }
}
