//! Scenes that need no file.

mod lighting;
mod optics;
mod plates;
mod rooms;
pub(crate) mod set;

use crate::{Import, Preferences};
use glam::{DAffine3, DQuat, DVec3, Vec3};
use ludus_core::{Error, ErrorCode, Result};
use ludus_scene::geometry::shapes;
use ludus_scene::{Camera, Emission, Fit, Instance, Material, Mesh, MeshData, Projection, SceneBuilder};

type Recipe = fn() -> Result<SceneBuilder>;

const SCENES: [(&str, Recipe); 15] = [
    ("cornell-box", cornell_box),
    ("plates", plates::plates),
    ("shapes", plain_shapes),
    ("many-lights", lighting::many_lights),
    ("light-field", lighting::light_field),
    ("penumbra", lighting::penumbra),
    ("slats", lighting::slats),
    ("reflectors", lighting::reflectors),
    ("luminaire", lighting::luminaire),
    ("caustic", lighting::caustic),
    ("door", lighting::door),
    ("pool", lighting::pool),
    ("disc", optics::disc),
    ("brewster", optics::brewster),
    ("double-slit", optics::double_slit),
];

/// There is also a room for every number.
pub fn names() -> impl Iterator<Item = &'static str> {
    SCENES.into_iter().map(|(name, _)| name)
}

pub fn make(name: &str) -> Result<Import> {
    let scene = if let Some((_, recipe)) = SCENES.iter().find(|(own, _)| *own == name) {
        recipe()?
    } else if let Some(Ok(number)) = name.strip_prefix("room-").map(str::parse) {
        rooms::room(number)?
    } else {
        let help = format!("after builtin: write {}, or room- and a number", Vec::from_iter(names()).join(", "));
        return Err(Error::new(ErrorCode::Io, format!("there is no built-in scene named \"{name}\""), help));
    };
    let size = if name == "cornell-box" { [512, 512] } else { [640, 480] };
    let preferences = Preferences { size: Some(size), samples: Some(128), ..Preferences::default() };
    Ok(Import { scene: scene.build(), preferences, notes: Vec::new() })
}

/// A room two meters a side, after Goral et al. 1984, "Modeling the Interaction of Light Between Diffuse Surfaces".
fn cornell_box() -> Result<SceneBuilder> {
    let mut scene = SceneBuilder::default();
    let named = |name: &str, rgb: [f32; 3]| Material { name: name.into(), ..Material::diffuse(rgb.into()) };
    let white = scene.add_material(named("white", [0.73, 0.71, 0.68]))?;
    let red = scene.add_material(named("red", [0.63, 0.065, 0.05]))?;
    let green = scene.add_material(named("green", [0.14, 0.45, 0.09]))?;
    let emission = Emission::new(Vec3::new(34.0, 30.0, 25.0), false);
    let lamp = scene.add_material(Material { emission, ..named("lamp", [0.0; 3]) })?;

    let mut room = MeshData::default();
    let (origin, [x, y, z]) = (Vec3::new(-1.0, 0.0, -1.0), Vec3::AXES.map(|axis| 2.0 * axis));
    for (corner, u, v, slot) in
        [(origin, z, x, 0), (origin + y, x, z, 0), (origin, x, y, 0), (origin, y, z, 1), (origin + x, z, y, 2)]
    {
        room.append(&shapes::quad(corner, u, v), slot);
    }
    room.append(&shapes::quad(Vec3::new(-0.25, 1.995, -0.2), 0.25 * x, 0.2 * z), 3);
    let room = scene.add_named_mesh("room", Mesh::new(room)?.into(), vec![white, red, green, lamp])?;
    scene.add_instance(Instance { name: "room".into(), ..Instance::new(room, DAffine3::IDENTITY) })?;

    let block = Mesh::new(shapes::cuboid(Vec3::new(-0.3, 0.0, -0.3), Vec3::new(0.3, 0.6, 0.3)))?;
    let block = scene.add_named_mesh("block", block.into(), vec![white])?;
    for (name, stretch, turn, place) in
        [("short block", 1.0, -0.3, [0.34, 0.0, 0.37]), ("tall block", 2.0, 0.32, [-0.34, 0.0, -0.3])]
    {
        let (scale, rotation) = (DVec3::new(1.0, stretch, 1.0), DQuat::from_rotation_y(turn));
        let transform = DAffine3::from_scale_rotation_translation(scale, rotation, place.into());
        scene.add_instance(Instance { name: name.into(), ..Instance::new(block, transform) })?;
    }
    scene.add_camera(Camera {
        name: "front".into(),
        projection: Projection::Perspective { fov_radians: 2.0 * (1.0f32 / 2.9).atan() },
        fit: Fit::ShorterSide,
        ..Camera::new(DAffine3::from_translation(DVec3::new(0.0, 1.0, 3.9)))
    })?;
    Ok(scene)
}

/// Four plain meshes a meter across, in a row, for a World to place.
fn plain_shapes() -> Result<SceneBuilder> {
    let mut scene = SceneBuilder::default();
    let grey = scene.add_material(Material { name: "grey".into(), ..Material::diffuse(Vec3::splat(0.5)) })?;
    let around = || shapes::Sweep::full(64);
    let mut cylinder = shapes::cylinder(0.5, [-0.5, 0.5], around());
    let mut base = shapes::disk(0.5, 0.0, -0.5, around());
    base.reverse();
    [base, shapes::disk(0.5, 0.0, 0.5, around())].iter().for_each(|cap| cylinder.append(cap, 0));
    let mut round = [shapes::sphere(0.5, [-0.5, 0.5], around()), cylinder];
    round.iter_mut().for_each(|mesh| mesh.transform(&DAffine3::from_rotation_x(-std::f64::consts::FRAC_PI_2)));
    let [sphere, cylinder] = round;
    let cube = shapes::cuboid(Vec3::splat(-0.5), Vec3::splat(0.5));
    let plane = shapes::quad(Vec3::new(-0.5, 0.0, 0.5), Vec3::X, -Vec3::Z);
    for (place, (name, data)) in
        (0..).zip([("cube", cube), ("sphere", sphere), ("cylinder", cylinder), ("plane", plane)])
    {
        let mesh = scene.add_named_mesh(name, Mesh::new(set::unmirrored(data))?.into(), vec![grey])?;
        let transform = DAffine3::from_translation(DVec3::X * 1.5 * f64::from(place));
        scene.add_instance(Instance { name: name.into(), ..Instance::new(mesh, transform) })?;
    }
    Ok(scene)
}
