//! The default light and the automatic exposure.

use crate::fixtures::{RENDERERS, built, level, place};
use ludus::{Aov, Camera, Import, Light, Material, Mesh, SceneBuilder};

fn framed(fill: impl FnOnce(&mut SceneBuilder)) -> Import {
    let mut import = built(Camera::default(), fill);
    import.settings.camera = Some(Camera::framing(&import.scene).unwrap());
    import
}

fn cube(scene: &mut SceneBuilder) {
    place(scene, Mesh::cuboid([-1.0; 3], [1.0; 3]), Material::diffuse([0.8; 3]));
}

#[test]
fn the_default_light_gives_each_face_of_a_cube_its_own_brightness() {
    let mut import = framed(cube);
    assert!(import.add_default_light().unwrap() && import.notes.len() == 1);
    import.settings.samples = 256;
    let mut render = RENDERERS[0].start(&import.scene, &import.settings).unwrap();
    let (image, normals) = (render.finish().unwrap(), render.aovs(&[Aov::GeometricNormal]).unwrap().remove(0));
    let facing = |axis: usize| image.pixels()[normals.pixels().iter().position(|it| it[axis] > 0.999).unwrap()][0];
    let ([top, front, side], background) = ([1, 2, 0].map(facing), image.pixels()[16 * 15][0]);
    assert!(top < 1.0 && top > 1.2 * front && front > 1.2 * side && side > 1.2 * background, "{top} {front} {side}");
    assert_eq!(image.auto_exposure(), None);
}

#[test]
fn a_dim_picture_is_brightened_in_a_turned_studio_and_left_alone_under_another_sky() {
    let ahead = Camera::look_at([0.0, 0.0, 1.0], [0.0; 3]).unwrap();
    let mut import = built(ahead, |scene| place(scene, level(9.0, 0.0), Material::diffuse([0.14; 3])));
    import.add_default_light().unwrap();
    for (environment, is_brightened) in [(import.scene.environment().rotated(1.0), true), ([0.45; 3].into(), false)] {
        let mut scene = import.scene.edit();
        scene.set_environment(environment).unwrap();
        let image = RENDERERS[0].render(&scene.build(), &import.settings).unwrap();
        assert_eq!(image.auto_exposure().is_some(), is_brightened, "{:?}", image.pixels()[0]);
    }
}

#[test]
fn a_model_gets_that_light_only_if_its_own_glow_leaves_it_black() {
    let glow = |radiance: f32| Material::diffuse([0.0; 3]).with_two_sided_emission([radiance; 3]);
    let mut gadget = framed(|scene| {
        cube(scene);
        place(scene, level(0.2, 1.001), Material::diffuse([0.0; 3]).with_emission([1.0; 3]));
    });
    assert!(gadget.add_default_light().unwrap());
    for radiance in [0.05, 20.0] {
        let mut room = built(Camera::look_at([0.0, 0.0, 0.9], [0.0; 3]).unwrap(), |scene| {
            cube(scene);
            place(scene, level(0.3, 0.95), glow(radiance));
        });
        assert!(!room.add_default_light().unwrap() && room.scene.environment().is_black());
    }
}

#[test]
fn a_picture_that_would_be_white_or_black_is_exposed_alike_when_finished_and_when_live() {
    for (irradiance, expected) in [(2000.0, Some(-10.0)), (2.0, None), (2.0 / 1024.0, Some(10.0))] {
        let mut import = framed(|scene| {
            cube(scene);
            scene.add_light(Light::directional([-1.0; 3], [irradiance; 3])).unwrap();
        });
        let image = RENDERERS[0].render(&import.scene, &import.settings).unwrap();
        assert_eq!(image.auto_exposure(), expected);
        assert_eq!([false, true].map(|is_raster| import.auto_exposure(is_raster).unwrap()), [expected; 2]);
        import.is_exposed = true;
        assert_eq!(import.auto_exposure(false).unwrap(), None);
    }
}
