//! A ball of one material, on a floor, under a lamp and an even sky.

use crate::formats::builtin::set::{Set, floor, lamp, matte, panel, unmirrored};
use glam::{DAffine3, Vec3};
use ludus_core::Result;
use ludus_scene::geometry::shapes;
use ludus_scene::{Instance, MaterialId, Mesh, Scene};

/// The ball is the first instance.
pub fn preview(scene: &Scene, material: MaterialId) -> Result<Scene> {
    let mut set = Set::default();
    let material = set.0.adopt_material(scene, material);
    let mut ball = shapes::sphere(1.0, [-1.0, 1.0], shapes::Sweep::full(64));
    ball.transform(&DAffine3::from_rotation_x(-std::f64::consts::FRAC_PI_2));
    let ball = set.0.add_named_mesh("ball", Mesh::new(unmirrored(ball))?.into(), vec![material])?;
    set.0.add_instance(Instance {
        name: "ball".into(),
        ..Instance::new(ball, DAffine3::from_translation(glam::DVec3::Y))
    })?;
    set.add("floor", floor(40.0), matte([0.35; 3]))?;
    set.add(
        "lamp",
        panel(Vec3::new(-3.0, 5.0, 3.0), Vec3::new(1.5, 0.0, 1.5), Vec3::new(-1.0, -1.4, 1.0)),
        lamp(Vec3::splat(18.0)),
    )?;
    set.0.set_environment(Vec3::new(0.3, 0.33, 0.38).into())?;
    Ok(set.seen([0.0, 1.9, 3.5], [0.0, 0.95, 0.0])?.build())
}
