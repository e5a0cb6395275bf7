use super::host::*;
use super::oracle::compare;
use crate::references::scenes_folder;
use ludus::{Bake, BakeSettings, ErrorCode, Light, Material, Scene, SceneBuilder, Shading, Transform};

fn quick(change: impl FnOnce(&mut BakeSettings)) -> BakeSettings {
    let mut settings = BakeSettings::default();
    (settings.samples, settings.spacing) = (64, Some(0.15));
    change(&mut settings);
    settings
}

fn baked(scene: &Scene, samples: u32) -> Scene {
    let mut builder = scene.edit();
    builder.set_bake(Some(Bake::start(scene, quick(|it| it.samples = samples)).unwrap().wait().unwrap()));
    builder.build()
}

#[test]
fn a_baked_cornell_box_agrees_with_the_oracle_at_full_depth() {
    let real = scenes_folder().map(|folder| folder.join("pbrt/cornell-box/scene-v4.pbrt"));
    for path in real.into_iter().chain(["builtin:cornell-box".into()]) {
        let mut import = ludus::load(&path).unwrap();
        import.scene = baked(&import.scene, 64);
        for shading in [Shading::Forward, Shading::Deferred] {
            compare(import.clone(), shading, 48, 32, 64).assert_mean(&format!("{}, baked", path.display()), 0.02);
        }
    }
}

#[test]
fn nothing_is_lit_twice_and_a_stale_bake_falls_back() {
    let mut builder = SceneBuilder::new();
    let floor = add(&mut builder, square(2.5), Material::diffuse([0.5; 3]), [0.0; 3]);
    builder.set_transform(floor, Transform::IDENTITY.scaled([-1.0, 1.0, 1.0])).unwrap();
    add(
        &mut builder,
        square(2.0),
        Material::diffuse([0.0; 3]).with_two_sided_emission([9.0, 0.0, 0.0]),
        [0.0, 0.0, 6.0],
    );
    let light = builder.add_light(Light::point([0.0, 0.0, 1.0], [0.0, 1.0, 0.0])).unwrap();
    builder.set_environment([0.0, 0.0, 1.0]).unwrap();
    let live = builder.build();
    let scene = baked(&live, 1024);
    for shading in PATHS {
        let means = |scene| {
            let picture = HOST.picture(scene, &above(), plain(shading));
            [0, 1, 2].map(|k| picture.pixels.iter().map(|pixel| pixel[k]).sum::<f32>())
        };
        let (with, without) = (means(&scene), means(&live));
        // Only the bake knows that the lamp hides a thirtieth of the sky.
        assert!((0..3).all(|k| (with[k] / without[k] - [1.0, 1.0, 0.967][k]).abs() < 0.01), "{with:?} and {without:?}");
    }
    let stage = HOST.context.prepare(&scene).unwrap();
    let after = |edit: &dyn Fn(&mut SceneBuilder)| {
        let mut builder = scene.edit();
        edit(&mut builder);
        let stage = stage.update(&builder.clone().build()).unwrap();
        builder.set_bake(None);
        let drawn = HOST.draw(&mut HOST.view(plain(Shading::Deferred)), &stage, &above());
        let is_live = drawn == HOST.picture(&builder.build(), &above(), plain(Shading::Deferred));
        assert_eq!(is_live, stage.notes().iter().any(|note| note.message.contains("stale")));
        (stage.report().baked_instances, stage.report().bake_fallbacks, is_live)
    };
    assert_eq!(after(&|it| _ = it.add_camera(above())), (2, 0, false));
    let added_again = |it: &mut SceneBuilder| {
        it.remove_instance(floor).unwrap();
        it.add_instance(ludus::MeshId(0), Transform::IDENTITY.scaled([-1.0, 1.0, 1.0])).unwrap();
    };
    assert_eq!(after(&added_again), (2, 0, false));
    assert_eq!(after(&|it| _ = add(it, square(0.1), Material::diffuse([0.5; 3]), [0.0, 0.0, 0.5])), (2, 1, false));
    assert_eq!(
        after(&|it| _ = add(it, square(0.1), Material::diffuse([0.5; 3]).with_emission([1.0; 3]), [0.0, 0.0, 0.5])),
        (0, 3, true)
    );
    assert_eq!(after(&|it| it.set_transform(floor, Transform::IDENTITY).unwrap()), (0, 2, true));
    assert_eq!(
        after(&|it| it.set_material(scene.materials().next().unwrap().0, Material::diffuse([0.4; 3])).unwrap()),
        (0, 2, true)
    );
    assert_eq!(after(&|it| it.remove_light(light).unwrap()), (0, 2, true));
    assert_eq!(after(&|it| it.set_environment([1.0; 3]).unwrap()), (0, 2, true));
}

#[test]
fn a_bake_has_the_same_bits_on_any_threads_survives_its_file_and_can_be_cancelled() {
    let (scene, folder) = (ludus::load("builtin:cornell-box").unwrap().scene, tempfile::tempdir().unwrap());
    let jobs = [1, 5].map(|threads| Bake::start(&scene, quick(|it| (it.threads, it.samples) = (threads, 4))).unwrap());
    let [serial, parallel] = jobs.each_ref().map(|job| job.wait().unwrap());
    assert!(serial == parallel && jobs[0].progress().0 == jobs[0].progress().1);
    let path = folder.path().join("room.lubake");
    serial.save(&path).unwrap();
    assert!(Bake::open(&path).unwrap() == serial);
    let mut bytes = std::fs::read(&path).unwrap();
    bytes[500] ^= 1;
    for length in [0, 10, 30, 400, bytes.len()] {
        std::fs::write(&path, &bytes[..length]).unwrap();
        assert_eq!(Bake::open(&path).unwrap_err().code(), ErrorCode::Malformed);
    }
    let long = Bake::start(&scene, quick(|it| it.samples = 65536)).unwrap();
    long.cancel();
    assert_eq!(long.wait().unwrap_err().code(), ErrorCode::Cancelled);
    assert!(Bake::start(&scene, quick(|it| it.spacing = Some(0.0))).is_err());
}
