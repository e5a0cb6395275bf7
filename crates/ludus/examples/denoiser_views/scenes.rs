//! Generated rooms and open places, with their lights and their cameras.

use crate::chance::Chance;
use crate::materials::Palette;
use crate::textures::panorama;
use crate::things::{Shape, thing};
use glam::{Vec2, Vec3};
use ludus::{
    AreaLight, Camera, Environment, Light, Material, MaterialId, Paint, Result, Scene, SceneBuilder, Transform,
};

struct Stage<'a> {
    chance: &'a Chance,
    builder: SceneBuilder,
    palette: Palette,
    /// The things and the lights lie between the origin and this.
    size: Vec3,
}

/// A scene, with places that are worth a look.
pub struct Place {
    pub scene: Scene,
    size: Vec3,
    sights: Vec<Vec3>,
}

impl Stage<'_> {
    fn add(&mut self, shape: &Shape, material: MaterialId, placement: Transform) -> Result<()> {
        let mesh = self.builder.add_mesh(shape.mesh(), &[material])?;
        self.builder.add_instance(mesh, placement).map(drop)
    }

    fn block(&mut self, corner: Vec3, size: Vec3, material: MaterialId) -> Result<()> {
        let mut shape = Shape::default();
        shape.block(corner, size);
        self.add(&shape, material, Transform::IDENTITY)
    }

    /// Returns whether it has a window.
    fn walls(&mut self) -> Result<bool> {
        let (chance, size, has_window) = (self.chance, self.size, self.chance.happens(0.65));
        let wall =
            |palette: &Palette| chance.among(if chance.happens(0.85) { &palette.plaster } else { &palette.opaque });
        for (axis, side) in [(Vec3::Y, size.y), (Vec3::X, -0.2), (Vec3::X, size.x), (Vec3::Z, size.z)] {
            self.block(
                axis * side - 0.2 * (1.0 - axis),
                (size + 0.4) * (1.0 - axis) + 0.2 * axis,
                wall(&self.palette),
            )?;
        }
        let (opening, material) =
            (chance.within(Vec3::splat(0.3), Vec3::splat(0.9)) * size * f32::from(has_window), wall(&self.palette));
        let (low, high) = (0.5 * (size - opening), 0.5 * (size + opening));
        let parts = [
            [0.0, 0.0, low.x, size.y],
            [high.x, 0.0, size.x, size.y],
            [low.x, 0.0, high.x, low.y],
            [low.x, high.y, high.x, size.y],
        ];
        for [left, bottom, right, top] in parts.into_iter().take(if has_window { 4 } else { 2 }) {
            self.block(Vec3::new(left, bottom, -0.2), Vec3::new(right - left, top - bottom, 0.2), material)?;
        }
        let (axis, bars, material) =
            (Vec3::AXES[chance.below(2)], chance.count(1, 24), chance.among(&self.palette.opaque));
        for bar in (1..bars).filter(|_| has_window) {
            let corner = low + axis * opening * bar as f32 / bars as f32;
            self.block(corner.with_z(-0.1), (opening * (1.0 - axis) + 0.03 * axis).with_z(0.04), material)?;
        }
        if has_window && chance.happens(0.55) {
            // A window is often modelled as a glowing sheet.
            let glow =
                Material::diffuse([0.0; 3]).with_emission((chance.tint(0.5) * chance.scale(1.0, 8.0)).to_array());
            let material =
                self.builder.add_material(if chance.happens(0.85) { glow } else { Material::thin_dielectric(1.5) })?;
            let mut pane = Shape::default();
            pane.quad(low.with_z(-0.15), Vec3::X * opening.x, Vec3::Y * opening.y);
            self.add(&pane, material, Transform::IDENTITY)?;
        }
        Ok(has_window)
    }

    fn furnish(&mut self, count: u32) -> Result<Vec<Vec3>> {
        let (chance, mut sights) = (self.chance, Vec::new());
        for _ in 0..count {
            let (shape, scale, is_aloft) = (thing(chance), chance.scale(0.15, 1.5), chance.happens(0.3));
            let mesh = self.builder.add_mesh(shape.mesh(), &[chance.among(&self.palette.all)])?;
            let place = chance.within(Vec3::Y * 0.001, self.size.with_y(if is_aloft { 1.8 } else { 0.002 }));
            let turn = if chance.happens(0.5) { 90.0 * chance.below(4) as f32 } else { chance.between(0.0, 360.0) };
            let axis = if is_aloft && chance.happens(0.5) { chance.direction() } else { Vec3::Y };
            let (copies, step) =
                (if chance.happens(0.25) { chance.count(2, 12) } else { 1 }, Vec3::AXES[2 * chance.below(2)]);
            let scale = scale / (copies as f32).sqrt();
            for copy in 0..copies {
                let placement = Transform::IDENTITY.scaled([scale; 3]).rotated(axis.into(), turn);
                self.builder
                    .add_instance(mesh, placement.translated((place + 1.1 * scale * copy as f32 * step).into()))?;
            }
            sights.push(place + 0.4 * scale * Vec3::Y);
        }
        Ok(sights)
    }

    fn surround(&mut self) -> Result<()> {
        let chance = self.chance;
        let environment = match chance.below(5) {
            0 | 1 => Environment::from_texture(panorama(chance)?).rotated(chance.between(0.0, 360.0)),
            _ => (chance.tint(0.8) * chance.scale(0.2, 2.0)).to_array().into(),
        };
        self.builder.set_environment(environment)?;
        if chance.happens(0.5) {
            let direction = chance.within(Vec3::new(-0.8, -1.2, 0.4), Vec3::new(0.8, -0.15, 1.0));
            let sun = Light::directional(direction.into(), (chance.tint(0.6) * chance.scale(1.0, 30.0)).into());
            self.builder.add_light(sun.with_angle(chance.among(&[0.0, 0.5, 0.5, 3.0, 12.0])))?;
        }
        Ok(())
    }

    /// Returns where it is.
    fn add_lamp(&mut self) -> Result<Vec3> {
        let (chance, size) = (self.chance, self.size);
        let (place, intensity) = (
            size * chance.within(Vec3::new(0.08, 0.35, 0.08), Vec3::splat(0.94)),
            chance.tint(1.2) * chance.scale(0.5, 12.0),
        );
        let aim = (chance.direction() - Vec3::Y * chance.among(&[0.0, 1.0, 20.0])).normalize_or(Vec3::NEG_Y);
        let (at, reach) = (Transform::IDENTITY.translated(place.into()), chance.scale(0.03, 0.8));
        let mut shape = Shape::default();
        match chance.below(8) {
            0 => _ = self.builder.add_light(Light::point(place.into(), intensity.into()))?,
            1 => {
                let outer = chance.between(15.0, 70.0);
                let fade = [outer * chance.between(0.2, 0.98), outer];
                self.builder.add_light(Light::spot(place.into(), aim.into(), fade, (3.0 * intensity).into()))?;
            }
            2 => {
                _ = self.builder.add_area_light(AreaLight::rectangle(
                    place.into(),
                    aim.into(),
                    [2.0 * reach, reach],
                    intensity.into(),
                )?)?
            }
            3 => {
                // A bulb in a shade.
                self.builder.add_area_light(AreaLight::sphere(place.into(), 0.04, intensity.into())?)?;
                shape.lathe(24, |it| Vec2::new(0.22 - 0.1 * it, 0.3 * it - 0.15));
                let cloth = Material::diffuse_transmission([0.4; 3], (0.4 * chance.albedo()).to_array());
                let material = if chance.happens(0.5) {
                    self.builder.add_material(cloth)?
                } else {
                    chance.among(&self.palette.opaque)
                };
                self.add(&shape, material, at)?;
            }
            kind => {
                let (side, other) = aim.any_orthonormal_pair();
                let (mut radiance, extent) = (Paint::from((intensity / (2.0 * reach * reach)).to_array()), 2.0 * reach);
                match kind {
                    4 => shape.lathe(16, |it| {
                        0.4 * reach * Vec2::from_angle(std::f32::consts::PI * (it - 0.5)).max(Vec2::new(0.0, -1.0))
                    }),
                    _ => shape.quad(Vec3::ZERO, side * extent, other * extent * chance.between(0.1, 1.0)),
                }
                if kind == 5 {
                    radiance =
                        Paint::from(chance.among(&self.palette.pictures)).times((intensity / (reach * reach)).into());
                }
                let material = self.builder.add_material(Material::diffuse([0.0; 3]).with_emission(radiance))?;
                self.add(&shape, material, at)?;
            }
        }
        Ok(place)
    }
}

impl Place {
    pub fn new(chance: &Chance) -> Result<Self> {
        let (mut builder, is_room) = (SceneBuilder::new(), chance.happens(0.6));
        let (palette, size) =
            (Palette::new(chance, &mut builder)?, chance.within(Vec3::new(2.5, 2.3, 2.5), Vec3::new(7.0, 3.6, 8.0)));
        let mut stage = Stage { chance, builder, palette, size };
        let margin = if is_room { 0.2 } else { chance.scale(0.2, 40.0) };
        if is_room || chance.happens(0.85) {
            let material = chance.among(&stage.palette.opaque);
            stage.block(Vec3::new(-margin, -0.2, -margin), (size + 2.0 * margin).with_y(0.2), material)?;
        }
        let has_daylight = if is_room { stage.walls()? } else { chance.happens(0.8) };
        let mut sights = stage.furnish(chance.count(15, 130))?;
        if has_daylight {
            stage.surround()?;
        }
        for _ in
            0..if has_daylight && chance.happens(if is_room { 0.35 } else { 0.7 }) { 0 } else { chance.count(1, 8) }
        {
            sights.push(stage.add_lamp()?);
        }
        Ok(Self { scene: stage.builder.build(), size, sights })
    }

    /// A narrow view stands for a small part of a large picture.
    pub fn camera(&self, chance: &Chance) -> Result<Camera> {
        let eye = self.size * chance.within(Vec3::new(0.03, 0.12, 0.03), Vec3::new(0.97, 0.9, 0.97));
        let target = if chance.happens(0.85) {
            chance.among(&self.sights) + 0.2 * chance.direction()
        } else {
            chance.within(Vec3::ZERO, self.size)
        };
        let (fov, distance) = (chance.scale(10.0, 80.0), eye.distance(target));
        let lens = if chance.happens(0.15) { distance * fov.to_radians() * chance.scale(0.01, 0.15) } else { 0.0 };
        Ok(Camera::look_at(eye.into(), target.into())?.with_vertical_fov(fov).with_lens(lens, distance))
    }
}
