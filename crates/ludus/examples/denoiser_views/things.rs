//! Things to fill a scene with. Each stands on the origin, and is about a meter large.

use crate::chance::Chance;
use glam::{Vec2, Vec3};
use ludus::Mesh;
use std::f32::consts::{PI, TAU};

/// A mesh under construction.
#[derive(Default)]
pub struct Shape {
    positions: Vec<[f32; 3]>,
    normals: Vec<[f32; 3]>,
    uvs: Vec<[f32; 2]>,
    triangles: Vec<[u32; 3]>,
}

impl Shape {
    pub fn mesh(&self) -> Mesh {
        Mesh::new(&self.positions, &self.triangles).with_normals(&self.normals).with_uvs(&self.uvs)
    }

    /// A smooth surface over the unit square, with textures that repeat `repeats` times.
    fn surface(&mut self, [across, along]: [u32; 2], repeats: Vec2, at: impl Fn(Vec2) -> Vec3) {
        let first = self.positions.len() as u32;
        for point in (0..=along)
            .flat_map(|v| (0..=across).map(move |u| Vec2::new(u as f32 / across as f32, v as f32 / along as f32)))
        {
            let inner = point.clamp(Vec2::splat(2e-3), Vec2::splat(0.998));
            let [u, v] =
                [Vec2::X, Vec2::Y].map(|axis| (at(inner + 1e-3 * axis) - at(inner - 1e-3 * axis)).normalize_or_zero());
            self.positions.push(at(point).into());
            self.normals.push(u.cross(v).normalize_or(Vec3::Y).into());
            self.uvs.push((point * repeats).into());
        }
        for corner in (0..along).flat_map(|v| (0..across).map(move |u| first + v * (across + 1) + u)) {
            self.triangles.extend([
                [corner, corner + 1, corner + across + 2],
                [corner, corner + across + 2, corner + across + 1],
            ]);
        }
    }

    pub fn quad(&mut self, corner: Vec3, u: Vec3, v: Vec3) {
        self.surface([1, 1], Vec2::new(u.length(), v.length()), |it| corner + it.x * u + it.y * v);
    }

    pub fn block(&mut self, corner: Vec3, size: Vec3) {
        for axis in 0..3 {
            let [normal, u, v] = [0, 1, 2].map(|turn| Vec3::AXES[(axis + turn) % 3] * size);
            self.quad(corner, v, u);
            self.quad(corner + normal, u, v);
        }
    }

    /// Its profile gives a radius and a height.
    pub fn lathe(&mut self, sides: u32, profile: impl Fn(f32) -> Vec2) {
        self.surface([sides, 32], Vec2::new(2.0, 1.0), |it| {
            let (Vec2 { x: radius, y }, (sin, cos)) = (profile(it.y), (TAU * it.x).sin_cos());
            Vec3::new(radius * sin, y, radius * cos)
        });
    }

    fn tube(&mut self, radius: f32, steps: u32, curve: impl Fn(f32) -> Vec3) {
        self.surface([8, steps], Vec2::new(0.2, 2.0), |it| {
            let along = (curve(it.y + 0.01) - curve(it.y)).normalize_or(Vec3::Y);
            let (side, (sin, cos)) =
                (along.cross(Vec3::new(0.6, 0.1, 0.8)).normalize_or(Vec3::X), (TAU * it.x).sin_cos());
            curve(it.y) + radius * (cos * side + sin * along.cross(side))
        });
    }
}

/// A few random waves through space.
pub fn waves(chance: &Chance, frequency: f32) -> impl Fn(Vec3) -> f32 + use<> {
    let waves =
        [1.0, 1.7, 2.9, 5.3].map(|it| (frequency * it * chance.direction(), chance.between(0.0, TAU), 0.5 / it));
    move |point| waves.iter().map(|(wave, phase, height)| height * (wave.dot(point) + phase).sin()).sum()
}

pub fn thing(chance: &Chance) -> Shape {
    let (mut shape, size) = (Shape::default(), chance.within(Vec3::splat(0.3), Vec3::new(1.4, 1.2, 0.9)));
    let (corner, thin, wave) =
        (size * Vec3::new(-0.5, 0.0, -0.5), chance.scale(0.006, 0.06), waves(chance, chance.scale(2.0, 14.0)));
    let on_sphere = |it: Vec2| {
        Vec3::new((PI * it.y).sin() * (TAU * it.x).sin(), -(PI * it.y).cos(), (PI * it.y).sin() * (TAU * it.x).cos())
    };
    match chance.below(12) {
        0 => shape.block(corner, size),
        1 => shape.surface([48, 24], Vec2::new(2.0, 1.0), |it| 0.35 * (on_sphere(it) + Vec3::Y)),
        2 => {
            let power = chance.between(2.5, 12.0);
            let rounded = |it: Vec3| it / it.abs().powf(power).element_sum().powf(1.0 / power);
            shape.surface([96, 48], Vec2::new(2.0, 1.0), |it| 0.5 * size * (rounded(on_sphere(it)) + Vec3::Y));
        }
        3 => shape.surface([96, 48], Vec2::new(2.0, 1.0), |it| {
            0.35 * (on_sphere(it) * (1.0 + 3.0 * thin * wave(on_sphere(it))) + Vec3::Y)
        }),
        4 | 5 => shape.lathe(40, |it| {
            Vec2::new(0.25 * (PI * it).sin().max(0.0).powf(0.25) * (1.0 + 0.6 * wave(it * Vec3::Y)), it * size.y)
        }),
        6 => {
            let height = size.y * chance.between(0.5, 1.0);
            shape.block(corner.with_y(height), size.with_y(thin));
            for [x, z] in [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]] {
                shape.block(
                    corner + (size - thin) * Vec3::new(x, 0.0, z),
                    Vec3::new(thin, height + z * size.x * size.z, thin),
                );
            }
        }
        7 => {
            let (count, axis, depth) = (chance.count(4, 40), Vec3::AXES[chance.below(2)], chance.scale(0.01, 0.4));
            let slat = (size * (1.0 - axis) + axis * thin.min(0.6 * size.dot(axis) / count as f32)).with_z(depth);
            (0..count).for_each(|it| shape.block(corner + axis * size * it as f32 / count as f32, slat));
        }
        8 => shape.surface([96, 16], Vec2::splat(1.5), |it| {
            let flat = Vec3::new(it.x - 0.5, 1.6 * it.y, 0.0);
            flat + Vec3::Z * 0.06 * wave(flat * Vec3::new(4.0, 0.15, 0.0))
        }),
        9 => {
            let leaf = chance.scale(0.015, 0.15);
            for _ in 0..chance.count(60, 1500) {
                let (place, along) =
                    (0.5 * size * (chance.direction() * chance.between(0.3, 1.0) + Vec3::Y), chance.direction());
                shape.quad(place, leaf * along, 0.5 * leaf * along.cross(chance.direction()));
            }
        }
        10 => (0..chance.count(1, 60)).for_each(|_| {
            let [root, middle, tip] =
                [0.0, 0.6, 1.0].map(|y| chance.within(corner, -corner) * (0.3 + y) + Vec3::Y * y * size.y);
            shape.tube(0.3 * thin, 12, |it| root.lerp(middle, it).lerp(middle.lerp(tip, it), it));
        }),
        _ => {
            let turns = chance.between(1.0, 6.0) * TAU;
            shape.tube(thin, 128, |it| Vec3::new(0.3 * (turns * it).sin(), thin + 0.6 * it, 0.3 * (turns * it).cos()));
        }
    }
    shape
}
