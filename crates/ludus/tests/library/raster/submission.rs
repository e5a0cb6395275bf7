//! Culling, batching, levels of detail and light lists, against the reference mode.

use super::host::*;
use ludus::embed::Visibility;
use ludus::{Camera, Light, Material, SceneBuilder, Shading, Transform};

#[test]
fn optimised_and_reference_modes_give_the_same_pixels_and_the_paths_agree() {
    let stage = HOST.context.prepare(&yard([0.0; 3]).build()).unwrap();
    for camera in [in_yard([0.0; 3]), in_yard([0.0; 3]).with_orthographic_height(9.0)] {
        let pictures = PATHS.map(|shading| {
            let mut reference = HOST.view(settings(shading, |it| it.reference = true));
            let expected = HOST.draw(&mut reference, &stage, &camera);
            for depth_prepass in [false, true] {
                let mut view = HOST.view(settings(shading, |it| it.depth_prepass = depth_prepass));
                assert_eq!(HOST.draw(&mut view, &stage, &camera).differing(&expected, 0.0), 0, "{shading:?}");
                let (fast, slow) = (view.report(), reference.report());
                assert!(fast.culled > 200 && fast.culled_groups > 0 && fast.draws <= 10, "{fast:?}");
                assert_eq!((slow.visible, slow.draws, slow.bounds_tests), (408, 408, 0));
            }
            expected
        });
        assert!(pictures[0].mean() > 0.05 && pictures[0] == pictures[1]);
        // The G-buffer rounds, which moves the edge of a shadow by a little.
        assert!(pictures[0].differing(&pictures[2], 0.02) < 40, "{}", pictures[0].differing(&pictures[2], 0.02));
    }
}

#[test]
fn a_full_cluster_drops_no_light() {
    let mut builder = SceneBuilder::new();
    add(&mut builder, square(4.0), Material::diffuse([1.0; 3]), [0.0; 3]);
    for _ in 0..300 {
        builder.add_light(Light::point([0.0, 0.0, 1.0], [0.01; 3]).with_range(2.0)).unwrap();
    }
    let stage = HOST.context.prepare(&builder.build()).unwrap();
    assert_eq!(stage.report().unshadowed_lights, 300 - 64);
    for shading in [Shading::Clustered, Shading::Deferred] {
        let mut view = HOST.view(plain(shading));
        let windowed = 3.0 / std::f32::consts::PI * (15.0f32 / 16.0).powi(2);
        assert_pixel(HOST.draw(&mut view, &stage, &above()).at(32, 32), [windowed; 3]);
        let has_reported =
            |_: &u32| HOST.draw(&mut view, &stage, &above()).mean() > 0.0 && view.report().cluster_overflows > 0;
        assert!((0..50).find(has_reported).is_some());
        let is_timed = HOST.device.features().contains(ludus::embed::wgpu::Features::TIMESTAMP_QUERY);
        assert_eq!(view.pass_times().any(|(pass, time)| pass == "clusters" && !time.is_zero()), is_timed);
    }
}

#[test]
fn the_report_says_why_each_instance_was_culled() {
    let mut builder = SceneBuilder::new();
    let mut put = |place| add(&mut builder, square(1.0), Material::unlit([1.0; 3]), place);
    let mut ids = Vec::from(
        [[0.0; 3], [1.49, 0.0, 0.0], [1.51, 0.0, 0.0], [0.0, 0.0, 6.0], [0.0, 0.0, -9.0], [0.0; 3], [0.0; 3]]
            .map(&mut put),
    );
    ids.extend((0..25).map(|_| put([50.0, 0.0, 0.0])).last());
    builder.set_mask(ids[5], 2).unwrap();
    builder.remove_instance(ids[6]).unwrap();
    let stage = HOST.context.prepare(&builder.build()).unwrap();
    let mut view = HOST.view(settings(Shading::Forward, |it| (it.far, it.mask) = (Some(10.0), Some(1))));
    HOST.draw(&mut view, &stage, &above());
    use Visibility::*;
    let expected =
        [Drawn { level: 0 }, Drawn { level: 0 }, OutsidePicture, TooNear, TooFar, Masked, Absent, GroupOutside];
    assert_eq!(Vec::from_iter(ids.iter().map(|&id| view.visibility(&stage, id))), expected);
    assert_eq!((view.report().visible, view.report().culled, view.report().culled_groups), (2, 29, 1));
}

#[test]
fn a_level_of_detail_changes_only_past_its_hysteresis() {
    let mut builder = SceneBuilder::new();
    let white = builder.add_material(Material::unlit([1.0; 3])).unwrap();
    let [fine, coarse] = [1.0, 0.5].map(|side| builder.add_mesh(square(side), &[white]).unwrap());
    builder.set_levels_of_detail(fine, &[(coarse, 32.0)]).unwrap();
    let id = builder.add_instance(fine, Transform::IDENTITY).unwrap();
    let (stage, mut view) = (HOST.context.prepare(&builder.build()).unwrap(), HOST.view(plain(Shading::Forward)));
    let camera = |pixels: f32| -> Camera { above().with_orthographic_height(2f32.sqrt() * 64.0 / pixels) };
    for (pixels, level) in [(33.0, 0), (30.0, 0), (28.0, 1), (34.0, 1), (36.0, 0)] {
        let side = (HOST.draw(&mut view, &stage, &camera(pixels)).mean().sqrt() * 64.0).round();
        assert_eq!(view.visibility(&stage, id), Visibility::Drawn { level });
        assert!((side - pixels / 2f32.sqrt() / f32::from(1 + level)).abs() <= 1.0);
    }
    view.set_settings(settings(Shading::Forward, |it| it.reference = true)).unwrap();
    HOST.draw(&mut view, &stage, &camera(8.0));
    assert_eq!(view.visibility(&stage, id), Visibility::Drawn { level: 0 });
}
