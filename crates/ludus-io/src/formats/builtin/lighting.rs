//! Scenes that are hard to light, each in a way that one kind of light sampling is good at.

use super::set::{Set, floor, glossy, lamp, matte, panel};
use glam::{DAffine3, DQuat, DVec3, Vec2, Vec3};
use ludus_core::Result;
use ludus_math::random::Stream;
use ludus_scene::geometry::shapes;
use ludus_scene::{Emitter, Light, Luminaire, Material, MeshData, SceneBuilder, Surface};
use std::f32::consts::TAU;

/// A pale colour, from a turn around the hues.
fn hue(turn: f32) -> Vec3 {
    Vec3::new(0.0, 1.0 / 3.0, 2.0 / 3.0).map(|phase| 1.0 + 0.6 * (TAU * (turn + phase)).cos())
}

/// A room under 64 small lamps, the brightest of which has 64 times the power of the dimmest.
pub fn many_lights() -> Result<SceneBuilder> {
    let (mut set, mut numbers) = (Set::default(), Stream::new(1));
    set.add("floor", floor(8.0), glossy([0.5, 0.48, 0.45], 0.0, 0.3))?;
    set.add("wall", panel(Vec3::new(0.0, 1.5, -4.0), 8.0 * Vec3::X, 3.0 * Vec3::Y), matte([0.7; 3]))?;
    set.block("chest", [[-2.2, 0.0, -1.6], [-1.0, 0.7, -0.6]], matte([0.7, 0.3, 0.2]))?;
    set.block("slab", [[0.6, 0.0, -2.6], [2.6, 0.25, -0.6]], glossy([0.9, 0.8, 0.6], 1.0, 0.25))?;
    for place in 0..64u8 {
        let cell = Vec2::new(f32::from(place % 8), f32::from(place / 8)) + numbers.pair();
        let center = Vec3::new(0.95 * cell.x - 3.8, 1.3 + 0.9 * numbers.float(), 0.85 * cell.y - 3.6);
        let radiance = hue(numbers.float()) * 1.2 * 64f32.powf(f32::from(place.wrapping_mul(37) % 64) / 63.0);
        set.add("lamp", panel(center, 0.15 * Vec3::X, 0.15 * Vec3::Z), lamp(radiance))?;
    }
    set.seen([0.0, 1.2, 4.5], [0.0, 0.6, 0.0])
}

/// A thousand lamps that hang low over a wide field, so that few of them matter to any one place.
pub fn light_field() -> Result<SceneBuilder> {
    let (mut set, mut numbers) = (Set::default(), Stream::new(2));
    set.add("field", floor(44.0), matte([0.6; 3]))?;
    for place in 0..1000u16 {
        let cell = Vec2::new(f32::from(place % 40), f32::from(place / 40)) + 0.8 * numbers.pair();
        let center = Vec3::new(cell.x - 20.0, 0.5 + 0.3 * numbers.float(), 1.6 * cell.y - 20.0);
        set.add("lamp", panel(center, 0.08 * Vec3::X, 0.08 * Vec3::Z), lamp(150.0 * hue(numbers.float())))?;
    }
    for [x, z] in [[-3.0, -1.0], [1.5, 1.0], [3.0, -4.0]] {
        set.block("block", [[x, 0.0, z], [x + 1.0, 0.35, z + 1.0]], matte([0.7; 3]))?;
    }
    set.seen([0.0, 9.0, 9.0], [0.0; 3])
}

/// A matte and a glossy floor behind a low wall, after Peters 2021, "BRDF Importance Sampling for Polygonal Lights",
/// fig. 10. Most of what the camera sees of both lies in the penumbra.
pub fn penumbra() -> Result<SceneBuilder> {
    let mut set = Set::default();
    let half = |x: f32| panel(Vec3::new(x, 0.0, 1.0), 8.0 * Vec3::Z, 4.0 * Vec3::X);
    set.add("matte floor", half(-2.0), matte([0.2, 0.35, 0.8]))?;
    set.add("glossy floor", half(2.0), glossy([0.8; 3], 0.0, 0.3))?;
    set.block("wall", [[-4.0, 0.0, -1.05], [4.0, 0.8, -1.0]], matte([0.5; 3]))?;
    set.add("lamp", panel(Vec3::new(0.0, 1.6, -2.5), 3.0 * Vec3::X, 1.8 * Vec3::Y), lamp(Vec3::splat(14.0)))?;
    set.seen([0.0, 2.6, 5.0], [0.0, 0.0, 0.8])
}

/// A floor under a lattice and a wide lamp, where each point sees the lamp in strips.
pub fn slats() -> Result<SceneBuilder> {
    let (mut set, mut lattice) = (Set::default(), MeshData::default());
    set.add("floor", floor(12.0), matte([0.7, 0.65, 0.55]))?;
    for x in (-4..=4i8).map(|place| 0.4 * f32::from(place)) {
        lattice.append(&shapes::cuboid(Vec3::new(x - 0.11, 1.5, -1.8), Vec3::new(x + 0.11, 1.53, 1.8)), 0);
    }
    for z in [-1.2, -0.4, 0.4, 1.2] {
        lattice.append(&shapes::cuboid(Vec3::new(-1.8, 1.53, z - 0.08), Vec3::new(1.8, 1.58, z + 0.08)), 0);
    }
    set.add("lattice", lattice, matte([0.4, 0.25, 0.15]))?;
    set.block("crate", [[0.6, 0.0, -0.9], [1.3, 0.5, -0.2]], matte([0.3, 0.5, 0.7]))?;
    set.add("lamp", panel(Vec3::new(0.0, 4.0, 0.0), 0.8 * Vec3::X, 0.8 * Vec3::Z), lamp(Vec3::splat(110.0)))?;
    set.seen([1.5, 1.3, 3.6], [0.0, 0.0, 0.2])
}

/// A floor that is lit only by three small cards, over a lamp that shines upwards.
pub fn reflectors() -> Result<SceneBuilder> {
    let mut set = Set::default();
    set.add("floor", floor(8.0), matte([0.7; 3]))?;
    set.block("pedestal", [[-0.2, 0.0, -0.2], [0.2, 0.8, 0.2]], matte([0.6; 3]))?;
    set.block("crate", [[-1.6, 0.0, 0.2], [-1.1, 0.5, 0.7]], matte([0.7; 3]))?;
    set.add("lamp", panel(Vec3::new(0.0, 0.81, 0.0), 0.1 * Vec3::Z, 0.1 * Vec3::X), lamp(Vec3::splat(16_000.0)))?;
    for turn in [0.1, 0.43, 0.77] {
        let around = 0.9 * Vec2::from_angle(TAU * turn);
        let card = panel(Vec3::new(around.x, 2.3, around.y), 0.4 * Vec3::X, 0.4 * Vec3::Z);
        set.add("card", card, Material::diffuse(0.55 * hue(turn)))?;
    }
    set.seen([0.0, 2.0, 4.5], [0.0, 0.3, 0.0])
}

/// A floor under one luminaire, and a faint sky for the renderers that leave that dark.
pub fn luminaire() -> Result<SceneBuilder> {
    let mut set = Set::default();
    set.add("floor", floor(6.0), matte([0.7; 3]))?;
    set.add("wall", panel(Vec3::new(0.0, 1.2, -1.5), 6.0 * Vec3::X, 2.4 * Vec3::Y), matte([0.7; 3]))?;
    set.block("block", [[0.05, 0.0, -0.25], [0.3, 0.3, 0.0]], matte([0.8; 3]))?;
    let downwards = DAffine3::from_rotation_translation(DQuat::from_rotation_x(-90f64.to_radians()), 2.0 * DVec3::Y);
    set.0.add_luminaire(Luminaire { name: "panel".into(), ..Luminaire::new(downwards) })?;
    set.0.set_environment(Vec3::splat(0.05).into())?;
    set.seen([0.0, 1.7, 1.9], [0.0, 0.0, 0.1])
}

/// A corner of a room, where a glass ball and a golden ring focus a small lamp on the floor.
pub fn caustic() -> Result<SceneBuilder> {
    let mut set = Set::default();
    set.add("floor", floor(3.0), matte([0.7; 3]))?;
    set.add("back", panel(Vec3::new(0.0, 0.8, -1.0), 3.0 * Vec3::X, 1.6 * Vec3::Y), matte([0.7; 3]))?;
    set.add("side", panel(Vec3::new(1.2, 0.8, 0.0), 3.0 * Vec3::Z, 1.6 * Vec3::Y), matte([0.2, 0.4, 0.7]))?;
    let placed = |mut data: MeshData, at: [f64; 3]| {
        data.transform(&DAffine3::from_rotation_translation(DQuat::from_rotation_x(-90f64.to_radians()), at.into()));
        data
    };
    let ball = placed(shapes::sphere(0.25, [-0.25, 0.25], shapes::Sweep::full(64)), [-0.5, 0.3, 0.0]);
    set.add("ball", ball, Surface::Dielectric { eta: 1.5, roughness: [0.0; 2].into() }.into())?;
    let ring = placed(shapes::cylinder(0.35, [0.0, 0.2], shapes::Sweep::full(64)), [0.45, 0.0, 0.15]);
    set.add("ring", ring, glossy([0.95, 0.8, 0.45], 1.0, 0.05))?;
    let light = panel(Vec3::new(-1.3, 1.3, 0.5), Vec3::new(0.15, 0.15, 0.0), 0.2 * Vec3::Z);
    set.add("lamp", light, lamp(Vec3::splat(220.0)))?;
    set.seen([0.0, 1.6, 2.0], [0.0, 0.1, 0.0])
}

/// A dark room, whose only light comes from the next one, through a door that stands ajar.
pub fn door() -> Result<SceneBuilder> {
    let (mut set, wall) = (Set::default(), matte([0.7, 0.68, 0.64]));
    set.block("rooms", [[-2.0, 0.0, -2.0], [5.0, 2.6, 3.0]], wall.clone())?;
    set.block("far wall", [[2.0, 0.0, -2.0], [2.1, 2.6, -1.2]], wall.clone())?;
    set.block("near wall", [[2.0, 0.0, -0.3], [2.1, 2.6, 3.0]], wall.clone())?;
    set.block("lintel", [[2.0, 2.1, -1.2], [2.1, 2.6, -0.3]], wall)?;
    let (hinge, leaf) = (Vec3::new(2.0, 1.05, -0.3), Vec3::new(-0.2, 0.0, -0.88));
    set.add("door", panel(hinge + 0.5 * leaf, leaf, 2.1 * Vec3::Y), matte([0.5, 0.3, 0.15]))?;
    set.block("chest", [[-1.2, 0.0, -1.7], [0.1, 0.6, -1.0]], matte([0.2, 0.35, 0.6]))?;
    set.block("stool", [[0.5, 0.0, -0.5], [0.9, 0.45, -0.1]], glossy([0.7, 0.2, 0.15], 0.0, 0.4))?;
    set.add("lamp", panel(Vec3::new(3.5, 2.55, 0.5), Vec3::X, Vec3::Z), lamp(Vec3::new(900.0, 800.0, 650.0)))?;
    set.seen([-1.2, 1.4, 2.8], [0.6, 0.9, -1.5])
}

/// A shallow pool with waves, under a point light.
pub fn pool() -> Result<SceneBuilder> {
    const SIDE: u32 = 96;
    let (mut set, tiles) = (Set::default(), matte([0.35, 0.6, 0.7]));
    set.add("floor", floor(2.0), tiles.clone())?;
    for (least, greatest) in
        [([-1.2, -1.2], [1.2, -1.0]), ([-1.2, 1.0], [1.2, 1.2]), ([-1.2, -1.0], [-1.0, 1.0]), ([1.0, -1.0], [1.2, 1.0])]
    {
        set.block("wall", [[least[0], 0.0, least[1]], [greatest[0], 0.7, greatest[1]]], tiles.clone())?;
    }
    set.block("step", [[0.2, 0.0, -1.0], [1.0, 0.25, -0.5]], matte([0.75; 3]))?;
    let waves = [(17.0, 0.05), (23.0, 0.37), (29.0, 0.71), (13.0, 0.58)]
        .map(|(number, turn)| number * Vec2::from_angle(TAU * turn));
    let mut water = MeshData::default();
    for place in 0..SIDE * SIDE {
        let at = 2.1 * (Vec2::new((place % SIDE) as f32, (place / SIDE) as f32) / (SIDE - 1) as f32 - 0.5);
        let height: f32 = waves.iter().map(|wave| 2.5 * wave.dot(at).sin() / wave.length_squared()).sum();
        let slope: Vec2 = waves.iter().map(|wave| 2.5 * wave.dot(at).cos() * wave / wave.length_squared()).sum();
        water.positions.push(Vec3::new(at.x, 0.6 + height, at.y));
        water.normals.push(Vec3::new(-slope.x, 1.0, -slope.y).normalize());
        if place % SIDE > 0 && place > SIDE {
            water.triangles.extend([[place, place - SIDE, place - SIDE - 1], [place, place - SIDE - 1, place - 1]]);
        }
    }
    set.add("water", water, Surface::Dielectric { eta: 1.33, roughness: [0.0; 2].into() }.into())?;
    let mut scene = set.seen([0.0, 2.6, 1.7], [0.0, 0.3, 0.0])?;
    scene.add_light(Light::new(
        "lamp",
        Emitter::Point { position: DVec3::new(-1.5, 5.0, 0.5), range: None },
        Vec3::splat(70.0),
    ))?;
    Ok(scene)
}
