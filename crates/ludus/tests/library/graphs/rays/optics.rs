//! The wave-optics templates, as whole pictures.

use super::estimators::assert_unbiased;
use super::oracles::bessel::bessel_j;
use super::oracles::spectrum::SpectralCamera;
use super::*;
use crate::fixtures::mean;
use crate::wavelengths::{crowded, double_slit};
use glam::{DVec3, Vec3};
use ludus::{Camera, Light, Mesh};
use std::f64::consts::TAU;

const PLT: &str = "steinberg-plt";
const PHYSICAL: &str = "steinberg-physical-optics";
const WAVES: &str = "wave-tracing";

fn picture(import: &Import, name: &str, choices: &[&str]) -> Vec<Vec3> {
    render(import, template(name, choices)).unwrap().pixels().iter().map(|&it| it.into()).collect()
}

/// One column of 96 pixels over a wide floor, through their centres.
fn floor_under(light: Light, material: Material, camera: Camera, samples: u32) -> Import {
    let (mut import, mut builder) = (card_import(1, samples), SceneBuilder::new());
    add(&mut builder, square(40.0), material, [0.0; 3]);
    builder.add_light(light).unwrap();
    builder.add_camera(camera).unwrap();
    (import.scene, import.settings.height, import.settings.filter) = (builder.build(), 96, Filter::Center);
    import
}

fn sun() -> Light {
    Light::directional([0.0, 0.0, -1.0], [1.0; 3])
}

/// A white grating, seen from a meter above with a field of 90 degrees.
fn grating_under(light: Light, samples: u32) -> Import {
    let camera = Camera::look_at([0.0, 0.0, 1.0], [0.0; 3]).unwrap().with_vertical_fov(90.0);
    floor_under(light, Material::metallic_roughness([1.0; 3], 1.0, 0.045), camera, samples)
}

/// The mean over the bright pixels, leaving out the mirror image in the middle.
fn saturation(column: &[Vec3]) -> f32 {
    let brightest = column[..32].iter().map(|it| it.max_element()).fold(0.0, f32::max);
    let bright = Vec::from_iter(column[..32].iter().filter(|it| it.max_element() > 0.1 * brightest));
    bright.iter().map(|it| 1.0 - it.min_element() / it.max_element()).sum::<f32>() / bright.len() as f32
}

#[test]
fn orders_fall_where_the_grating_equation_puts_them_with_bessels_weights() {
    let (import, camera) = (grating_under(sun(), 64), SpectralCamera::default());
    // Each with the integral of its source's image along a line through the middle.
    let of_disk = (PLT, "PLT_GRATING_PERIOD_NANOMETERS=1400", 0.75 / 0.004653);
    for (name, period, across) in [of_disk, (PHYSICAL, "PO_GRATING_PERIOD_NANOMETERS=1400", TAU.sqrt() * 50.0 / 0.55)] {
        let expected = Vec::from_iter((0..96).map(|row| {
            let view = DVec3::new(0.0, (f64::from(row) + 0.5) / 48.0 - 1.0, 1.0).normalize();
            let order = |order: i32| {
                let (spacing, nanometers) = (1400.0 / f64::from(order), 1400.0 * view.y.abs() / f64::from(order));
                camera.response(nanometers)
                    * bessel_j(order, TAU / nanometers * 80.0 * (1.0 + view.z)).powi(2)
                    * spacing
                    * across
            };
            order(1) + order(2)
        }));
        let found = picture(&import, name, &[period]);
        let error: f64 = found.iter().zip(&expected).map(|(a, b)| (a.as_dvec3() - b).abs().element_sum()).sum();
        assert!(error < 0.02 * expected.iter().sum::<DVec3>().element_sum(), "{name}: {error} {found:?} {expected:?}");
    }
}

#[test]
#[ignore = "long: cargo xtask full"]
fn a_larger_source_blurs_the_spectrum_and_classical_optics_has_none() {
    let import = grating_under(Light::point([0.0, 0.0, 1.0], [1.0; 3]), 32);
    let of = |name: &str, choices: &[&str]| saturation(&picture(&import, name, choices));
    let [small, large] = [20, 200].map(|it| of(PLT, &[&format!("PLT_POINT_SOURCE_RADIUS_MILLIMETERS={it}")]));
    assert!(small > 0.85 && large < small - 0.1 && of(PLT, &["geometricOutput"]) < 1e-4, "{small} {large}");
    let [small, large] = [0.001, 1.0].map(|it| of(PHYSICAL, &[&format!("PO_RADIATOR_AREA_SQUARE_MILLIMETERS={it}")]));
    assert!(small > 0.85 && large < small - 0.2, "{small} {large}");
    assert!(picture(&import, PHYSICAL, &["radiometricOutput"]).iter().all(|&it| it == Vec3::ZERO));
}

#[test]
#[ignore = "long: cargo xtask full"]
fn a_gratings_orders_and_its_facets_both_keep_the_light_of_an_even_sky() {
    let mut import = grating_under(Light::point([0.0, 0.0, -1.0], [1.0; 3]), 512);
    let mut builder = import.scene.edit();
    builder.set_environment([1.0; 3]).unwrap();
    import.scene = builder.build();
    for export in ["output", "geometricOutput"] {
        let column = picture(&import, PLT, &[export, "PLT_GRATING_PERIOD_NANOMETERS=6000"]);
        assert!((column.iter().sum::<Vec3>() / 96.0).abs_diff_eq(Vec3::ONE, 0.02), "{export}");
    }
}

#[test]
#[ignore = "long: cargo xtask full"]
fn a_flat_grating_is_the_geometric_image_and_a_diffuse_room_the_radiometric_one() {
    let mut import = built_in("cornell-box", 32, 4);
    assert_eq!(picture(&import, PHYSICAL, &[]), picture(&import, PHYSICAL, &["radiometricOutput"]));
    let mut plain = import.settings.clone();
    (plain.depth, plain.samples) = (3, 256);
    import.settings.samples = 256;
    let [found, exact] = [render(&import, template(PHYSICAL, &[])), RENDERERS[0].render(&import.scene, &plain)];
    assert!((mean(&found.unwrap()) / mean(&exact.unwrap()) - 1.0).abs() < 0.02);

    let mut builder = import.scene.edit();
    let mirror = Mesh::quad([-1.0, 0.0, -0.7], [2.0, 0.0, 0.0], [0.0, 2.0, -0.29]);
    add(&mut builder, mirror, Material::metallic_roughness([1.0; 3], 1.0, 0.045), [0.0; 3]);
    builder.add_light(Light::point([0.0, 1.5, 0.9], [1.0; 3])).unwrap();
    (import.scene, import.settings.samples) = (builder.build(), 4);
    let flat = ["PLT_GRATING_AMPLITUDE_NANOMETERS=0", "PLT_POINT_SOURCE_RADIUS_MILLIMETERS=200", "geometricOutput"];
    let [wave, geometric] = [2, 3].map(|count| render(&import, template(PLT, &flat[..count])).unwrap());
    assert_eq!((differing(&wave, &geometric), wave.to_srgb()), (0, geometric.to_srgb()));
    assert!(differing(&wave, &render(&import, template(PLT, &flat[1..2])).unwrap()) > 4);
}

#[test]
fn the_coherence_outputs_read_the_papers_figures() {
    let under =
        |light: Light| floor_under(light, Material::diffuse([0.5; 3]), above().with_orthographic_height(1e-3), 1);
    let micrometers = |light: Light, name: &str, setting: &str| {
        100.0 * picture(&under(light), name, &["coherenceOutput", setting])[0].x
    };
    let [at_500, at_550] = ["PLT_COHERENCE_WAVELENGTH_NANOMETERS=500", "PO_COHERENCE_WAVELENGTH_NANOMETERS=550"];
    assert!((micrometers(sun(), PLT, at_500) - 76.85).abs() < 0.01);
    assert!((micrometers(sun(), PHYSICAL, at_550) - 50.0).abs() < 0.01);
    assert!((micrometers(Light::point([0.0, 0.0, 1.0], [1.0; 3]), PHYSICAL, at_550) - 0.2194).abs() < 1e-4);
    assert_eq!(micrometers(Light::directional([1.0, 0.0, 0.0], [1.0; 3]), PLT, at_500), 0.0);
}

#[test]
#[ignore = "long: cargo xtask full"]
fn the_images_behind_crossed_polarizers_add_up_and_brewsters_angle_is_dark() {
    let behind = |import: &Import, degrees: u32, export: &str| {
        let angle = format!("PO_CAMERA_POLARIZER_ANGLE_DEGREES={degrees}");
        picture(import, PHYSICAL, &["PO_CAMERA_POLARIZER=true", &angle, export])
    };
    let room = built_in("brewster", 32, 4);
    let (whole, [level, upright]) = (picture(&room, PHYSICAL, &[]), [0, 90].map(|it| behind(&room, it, "output")));
    assert!((0..1024).all(|it| (level[it] + upright[it]).abs_diff_eq(whole[it], 1e-5 * whole[it].max_element())));

    let camera = Camera::look_at([0.0, -1.5, 1.0], [0.0; 3]).unwrap().with_orthographic_height(1.0);
    let glare = floor_under(
        Light::directional([0.0, -1.5, -1.0], [1.0; 3]),
        Material::metallic_roughness([0.0; 3], 0.0, 0.5),
        camera,
        4,
    );
    let [level, upright] = [0, 90].map(|it| behind(&glare, it, "output").iter().sum::<Vec3>().y);
    assert!(level > 0.1 && upright < 1e-4 * level, "{level} {upright}");
    assert_eq!(behind(&glare, 0, "radiometricOutput"), behind(&glare, 90, "radiometricOutput"));
}

#[test]
#[ignore = "long: cargo xtask full"]
fn wave_tracing_estimates_the_oracles_optical_integral() {
    assert_unbiased(&built_in("cornell-box", 16, 8), WAVES, &["WT_WAVELENGTH_NANOMETERS=20000"]);
    let mut import = double_slit();
    let [optical, geometric, transmission] =
        ["output", "geometricOutput", "transmissionOutput"].map(|it| picture(&import, WAVES, &[it]));
    import.settings.wavelength_nanometers = Some(550.0);
    let exact = RENDERERS[0].render(&import.scene, &import.settings).unwrap();
    let unhindered = geometric.iter().map(|it| it.y).fold(0.0, f32::max);
    assert!(geometric[30] == Vec3::ZERO && optical[30].y > 0.1);
    for (place, exact) in exact.pixels().iter().enumerate() {
        assert!(
            optical[place].abs_diff_eq((*exact).into(), 1e-3)
                && (transmission[place].y * unhindered - exact[1]).abs() < 1e-3
        );
    }
}

#[test]
#[ignore = "long: cargo xtask full"]
fn wave_tracing_fails_with_the_cause_of_each_limit() {
    for (import, cause) in [(crowded(200, 1e-6), "256 triangles"), (crowded(70, 0.01), "64 regions")] {
        let error = render(&import, template(WAVES, &[])).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
#[ignore = "long: cargo xtask full"]
fn each_wave_optics_template_repeats_its_example_exactly() {
    for (name, example) in [(PLT, "disc"), (PHYSICAL, "brewster"), (WAVES, "double-slit")] {
        assert_eq!(template(name, &[]).graph.example_scene(), Some(&*format!("builtin:{example}")));
        let [first, second] = [0; 2].map(|_| picture(&built_in(example, 32, 4), name, &[]));
        assert!(first == second && first.iter().any(|it| it.y > 0.1), "{name}");
    }
}
