//! Edits of a World, picking, the viewport's camera, and textures as pictures.

use crate::{edit_world, saved_project, world_of};
use glam::{DQuat, DVec2, DVec3, Vec2};
use ludus_project::orbit::Orbit;
use ludus_project::picking::{Sight, pick};
use ludus_project::texels::{Channel, Mapping, Values};
use ludus_project::world::{self, Motion, Section, World};
use ludus_scene::Scene;

fn scene_of(world: &World) -> Scene {
    let text = ludus_io::formats::world::print(world);
    let import = ludus_io::formats::world::load(
        &ludus_io::FileSystem,
        "a.world.json".as_ref(),
        &text,
        world,
        &mut Default::default(),
    )
    .unwrap();
    assert!(import.notes.iter().all(|it| !it.is_loss), "{:?}", import.notes);
    import.scene
}

#[test]
fn every_shape_is_picked_where_it_was_added() {
    for shape in world::SHAPES {
        let mut world = world_of("builtin:cornell-box");
        let orbit = Orbit::of_scene(&scene_of(&world));
        let at = orbit.pivot().lerp(orbit.camera.world_from_camera.translation, 0.5) - 0.4 * DVec3::Y;
        let (entry, sight) =
            (world::add_shape(&mut world, shape, at, 0.2), Sight { camera: orbit.camera, size: Vec2::new(3.0, 2.0) });
        let scene = scene_of(&world);
        let (id, _) = pick(&scene, sight.ray(sight.project(at).unwrap())).unwrap();
        assert_eq!(scene.instances[id].name, entry.id);
    }
}

#[test]
fn handles_move_turn_and_scale_about_their_pivot() {
    let mut world = world_of("builtin:cornell-box");
    let entry = world::add_shape(&mut world, "cube", DVec3::X, 1.0);
    let quarter = DQuat::from_rotation_z(std::f64::consts::FRAC_PI_2);
    for motion in
        [Motion::Move(DVec3::X), Motion::Turn(DVec3::ZERO, quarter), Motion::Scale(DVec3::Y, [3.0, 1.0, 1.0].into())]
    {
        world::apply(&mut world, &entry, motion).unwrap();
    }
    let cube = world.objects.last().unwrap();
    assert_eq!(
        (cube.translation, cube.rotation, cube.scale),
        (Some([0.0, 4.0, 0.0]), [0.0, 0.0, 90.0], Some([3.0, 1.0, 1.0]))
    );
}

#[test]
fn an_assets_material_is_adjusted_wherever_it_is_used_and_can_be_reverted() {
    let mut world = world_of("builtin:cornell-box");
    let (before, id) = (world.clone(), "cornell-box/red");
    let color = |world: &World| {
        ludus_io::formats::world::values::of(scene_of(world).materials.values().find(|it| it.name == id).unwrap()).color
    };
    world::set_material(&mut world, id, |it| it.color = Some([0.0, 0.5, 1.0]));
    assert_eq!(
        (color(&world), scene_of(&world).materials.values().count()),
        (Some([0.0, 0.5, 1.0]), scene_of(&before).materials.values().count())
    );
    world::delete(&mut world, &[Section::Material.entry(id)]).unwrap();
    assert_eq!(world, before);
}

#[test]
fn slots_follow_a_material_that_is_renamed_or_deleted() {
    let mut world = world_of("builtin:cornell-box");
    let material = world::add_material(&mut world);
    world.objects[0].overrides.insert(0, material.id.clone());
    let gold = world::rename(&mut world, &material, "gold").unwrap();
    assert_eq!(world.objects[0].overrides[&0], "gold");
    world::delete(&mut world, &[gold]).unwrap();
    assert_eq!(world, world_of("builtin:cornell-box"));
}

#[test]
fn an_object_may_be_flattened_but_not_scaled_without_end() {
    let (_folder, mut project) = saved_project();
    let refusal =
        edit_world(&mut project, |world| Ok(world.objects[0].scale.replace([1.0, f64::INFINITY, 1.0]))).unwrap_err();
    assert!(!project.is_dirty() && project.steps() == [None; 2], "{refusal}");
    edit_world(&mut project, |world| Ok(world.objects[0].scale.replace([1.0, 0.0, 1.0]))).unwrap();
    assert!(project.is_dirty());
}

#[test]
fn an_orbit_keeps_its_pivot_and_a_frame_holds_the_scene() {
    let scene = scene_of(&world_of("builtin:cornell-box"));
    let (mut orbit, bounds) = (Orbit::of_scene(&scene), scene.bounds().unwrap());
    let pivot = orbit.pivot();
    orbit.orbit(DVec2::new(1.0, 5.0));
    orbit.zoom(0.1);
    assert!(orbit.pivot().distance(pivot) < 1e-9);
    orbit.frame(bounds);
    let sight = Sight { camera: orbit.camera, size: Vec2::ONE };
    assert!([bounds.min, bounds.max].iter().all(|it| (sight.project(*it).unwrap() - 0.5).abs().max_element() < 0.5));
}

#[test]
fn a_texture_shows_its_channel_over_its_range_and_marks_what_is_not_finite() {
    let texels = [2.0, 3.0, 6.0, f32::NAN].map(|green| [9.0, green, 0.0, 1.0]).into();
    let values = Values { size: [2, 2], texels, channels: 4, background: None };
    let picture = values.picture(&Mapping { channel: Channel::Green, ..Mapping::default() });
    assert_eq!(picture, (vec![[0; 3], [64; 3], [255; 3], [255, 0, 255]], [2.0, 6.0]));
    assert_eq!((values.probe([0, 1]), values.probe([2, 0])), (Some(&[9.0, 6.0, 0.0, 1.0][..]), None));
}

#[test]
fn a_missing_or_misplaced_luminaire_is_reported_and_fitted() {
    let mut world = world_of("builtin:luminaire");
    assert_eq!(
        scene_of(&world).luminaires[0].world_from_panel,
        ludus_io::import(&ludus_io::FileSystem, "builtin:luminaire".as_ref()).unwrap().scene.luminaires[0]
            .world_from_panel
    );
    world = world_of("builtin:cornell-box");
    ludus_project::luminaires::add(&mut world, DVec3::Y);
    let view = ludus_project::picking::Ray { origin: DVec3::new(0.5, 1.5, 3.9), direction: DVec3::NEG_Z };
    type Mistake = fn(&mut World);
    let mistakes: [(Mistake, &str); 5] = [
        (|world| world.luminaires[0].translation = Some([0.0, 5.0, 0.0]), "outside"),
        (|world| world.luminaires[0].translation = Some([0.0, -1.0, 0.0]), "faces away"),
        (|world| world.luminaires[0].half_extent = Some(0.05), "too small"),
        (|world| world.luminaires[0].enabled = Some(false), "no luminaire"),
        (|world| world.luminaires.clear(), "no luminaire"),
    ];
    for (mistake, words) in mistakes {
        assert_eq!(scene_of(&world).luminaire_warning(), None);
        mistake(&mut world);
        let scene = scene_of(&world);
        assert!(scene.luminaire_warning().unwrap().contains(words), "{words}");
        ludus_project::luminaires::fit(&mut world, &scene, view, DVec3::Y).unwrap();
        let [panel] = &scene_of(&world).luminaires[..] else { panic!("{words}") };
        assert!(
            panel.center().abs_diff_eq([0.5, 1.96, 0.47].into(), 1e-3) && (panel.half_extent - 0.3).abs() < 1e-6,
            "{panel:?}"
        );
        assert!(panel.frame().z_axis.abs_diff_eq(glam::Vec3::NEG_Y, 1e-6));
    }
}
