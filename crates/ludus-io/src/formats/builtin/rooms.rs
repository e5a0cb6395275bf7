//! Diffuse rooms, one for each number. The Light Transformer's own model was trained on some of them.

use super::set::{Set, lamp, panel};
use glam::{DAffine3, DQuat, DVec3, Vec3};
use ludus_core::Result;
use ludus_math::random::Stream;
use ludus_scene::geometry::shapes;
use ludus_scene::{Camera, Fit, Material, MeshData, Projection, SceneBuilder};
use std::f32::consts::{PI, TAU};

struct Room {
    set: Set,
    numbers: Stream,
    /// Its floor has a corner at the origin, and the camera stands at the greatest Z.
    size: Vec3,
}

impl Room {
    fn between(&mut self, least: f32, greatest: f32) -> f32 {
        least + (greatest - least) * self.numbers.float()
    }

    fn happens(&mut self, chance: f32) -> bool {
        self.numbers.float() < chance
    }

    /// Either pale or strong.
    fn color(&mut self, strong_chance: f32) -> Vec3 {
        let (level, drawn) = (self.between(0.4, 0.85), self.numbers.pair().extend(self.numbers.float()));
        if self.happens(strong_chance) {
            0.03 + level * (drawn / drawn.max_element()).powf(2.5)
        } else {
            level * (0.88 + 0.12 * drawn)
        }
    }

    /// Some face the wrong way, as they do in people's scenes.
    fn add_matte(&mut self, name: &str, mut mesh: MeshData, strong_chance: f32) -> Result<()> {
        if self.happens(0.1) {
            mesh.reverse();
        }
        let color = self.color(strong_chance);
        self.set.add(name, mesh, Material::diffuse(color))
    }

    /// Each wall as a corner and two edges: the floor, the ceiling, the back, both sides and the front.
    fn walls(&self) -> [[Vec3; 3]; 6] {
        let [x, y, z] = Vec3::AXES.map(|axis| axis * self.size);
        [[Vec3::ZERO, z, x], [y, x, z], [Vec3::ZERO, x, y], [Vec3::ZERO, y, z], [x, z, y], [z, y, x]]
    }

    fn add_furniture(&mut self) -> Result<()> {
        let side = self.size.x.min(self.size.z);
        let mut half = Vec3::new(
            side * self.between(0.06, 0.19),
            self.size.y * self.between(0.07, 0.33),
            side * self.between(0.06, 0.19),
        );
        let (name, mut mesh) = match self.between(0.0, 10.0) as u32 {
            0..6 => ("block", shapes::cuboid(-half, half)),
            6 => {
                half = Vec3::new(1.3 * half.x, 0.25 * self.size.y + 0.5 * half.y, 0.03);
                ("screen", shapes::cuboid(-half, half))
            }
            7 => {
                half = Vec3::splat(half.x.min(0.3 * self.size.y));
                ("ball", shapes::sphere(half.x.into(), [-half.x, half.x].map(f64::from), shapes::Sweep::full(16)))
            }
            _ => {
                half.y = self.between(0.2, 0.45);
                let mut table = shapes::cuboid((-half).with_y(half.y - 0.05), half);
                for [x, z] in [[-0.85, -0.85], [-0.85, 0.85], [0.85, -0.85], [0.85, 0.85]] {
                    let foot = half * Vec3::new(x, -1.0, z);
                    table.append(
                        &shapes::cuboid(foot - Vec3::new(0.02, 0.0, 0.02), (foot + 0.02).with_y(half.y - 0.05)),
                        0,
                    );
                }
                ("table", table)
            }
        };
        let reach = half.with_y(0.0).length();
        let place =
            Vec3::new(self.between(reach, self.size.x - reach), half.y, self.between(reach, self.size.z - reach - 0.2));
        mesh.transform(&DAffine3::from_rotation_translation(
            DQuat::from_rotation_y(self.between(0.0, TAU).into()),
            place.into(),
        ));
        self.add_matte(name, mesh, 0.4)
    }

    /// `power` is in units of the area of the room's walls.
    fn add_lamp(&mut self, power: f32) -> Result<()> {
        let wall = if self.happens(0.75) { 1 } else { self.between(2.0, 5.0) as usize };
        let [corner, u, v] = self.walls()[wall];
        let sides = [u, v].map(|edge| edge * 0.06 * 6f32.powf(self.numbers.float()));
        let gap = if self.happens(0.75) { self.between(0.003, 0.03) } else { self.between(0.03, 0.3) };
        let center = corner + u * self.between(0.2, 0.8) + v * self.between(0.2, 0.8) + gap * u.cross(v).normalize();
        let room_area = 2.0 * self.size.dot(Vec3::new(self.size.y, self.size.z, self.size.x));
        let tint = 0.6 + 0.4 * self.numbers.pair().extend(self.numbers.float());
        let mut material = lamp(tint * power * room_area / (PI * sides[0].cross(sides[1]).length()));
        if self.happens(0.5) {
            material.surface = Material::diffuse(self.color(0.0)).surface;
        }
        self.set.add("lamp", panel(center, sides[0], sides[1]), material)
    }
}

/// From 1.7 to 5.9 m across, with one to three lamps and up to six pieces of furniture. Half have no front wall.
pub fn room(number: u64) -> Result<SceneBuilder> {
    let mut room = Room { set: Set::default(), numbers: Stream::new(!number), size: Vec3::ZERO };
    let side = 1.9 * 2.8f32.powf(room.numbers.float());
    let [width, depth] = [0; 2].map(|_| (side * room.between(0.8, 1.25)).clamp(1.7, 5.9));
    room.size = Vec3::new(width, room.between(1.8, (1.1 * side).min(3.2)), depth);
    let is_open = room.happens(0.5);
    for (place, [corner, u, v]) in room.walls().into_iter().enumerate().take(6 - usize::from(is_open)) {
        room.add_matte(
            ["floor", "ceiling", "wall"][place.min(2)],
            shapes::quad(corner, u, v),
            if place < 2 { 0.15 } else { 0.45 },
        )?;
    }
    (0..room.between(1.0, 7.0) as u32).try_for_each(|_| room.add_furniture())?;
    let lamps = room.between(1.0, 3.6).powf(2.0).div_euclid(5.0) + 1.0;
    for _ in 0..lamps as u32 {
        let power = room.between(0.4, 1.2) / lamps;
        room.add_lamp(power)?;
    }
    let (eye, target) = (room.size * Vec3::new(0.5, 0.7, 1.0) - 0.05 * Vec3::Z, room.size * Vec3::new(0.5, 0.35, 0.0));
    let lens = Camera {
        projection: Projection::Perspective { fov_radians: 1.25 },
        fit: Fit::ShorterSide,
        ..Camera::new(DAffine3::IDENTITY)
    };
    room.set.0.add_camera(lens.aimed(eye.into(), target.into(), DVec3::Y)?)?;
    Ok(room.set.0)
}
