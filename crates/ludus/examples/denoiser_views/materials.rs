//! A scene's random materials.

use crate::chance::Chance;
use crate::textures;
use glam::Vec3;
use ludus::{Material, MaterialId, Paint, Result, SceneBuilder, TextureId};

pub struct Palette {
    /// For walls, which must bounce light.
    pub plaster: Vec<MaterialId>,
    pub opaque: Vec<MaterialId>,
    /// Glass, mirrors and what else only smaller things are made of, with the opaque ones.
    pub all: Vec<MaterialId>,
    pub pictures: Vec<TextureId>,
}

impl Palette {
    pub fn new(chance: &Chance, builder: &mut SceneBuilder) -> Result<Self> {
        let mut add = |make: fn(&Chance) -> Result<ludus::Texture>, count| {
            (0..count).map(|_| Ok(builder.add_texture(make(chance)?))).collect::<Result<Vec<_>>>()
        };
        let (pictures, greys, textured) =
            (add(textures::colors, 6)?, add(textures::greys, 3)?, chance.between(0.2, 0.9));
        let tiled = |all: &[TextureId]| Paint::from(chance.among(all)).tiled([chance.scale(0.4, 6.0); 2], [0.0; 2]);
        let paint = || if chance.happens(textured) { tiled(&pictures) } else { chance.albedo().to_array().into() };
        let bumpy = |it: Material| match chance.happens(0.35 * textured) {
            true => it.with_bump_map(tiled(&greys), chance.scale(0.0002, 0.004)),
            false => it,
        };
        let alpha = || if chance.happens(0.25) { 0.0 } else { chance.scale(0.005, 0.4) };
        let has_coats = chance.happens(0.3);
        let opaque = || match chance.below(10) {
            0..=3 => Material::diffuse(paint()),
            4 | 5 if has_coats => Material::diffuse(paint()).with_coat(1.5, alpha()),
            4..=7 => Material::metallic_roughness(paint(), 0.0, alpha().sqrt()),
            8 => Material::metallic_roughness(paint(), 1.0, alpha().sqrt()),
            _ => {
                Material::conductor(chance.within(Vec3::splat(0.2), Vec3::splat(1.7)).into(), [3.5, 2.7, 2.2], alpha())
            }
        };
        let special = || match chance.below(9) {
            0..=2 => Material::dielectric(chance.between(1.3, 1.7)),
            3 => Material::dielectric(1.5).with_absorption((8.0 * (1.0 - chance.tint(2.0))).into()),
            4 => Material::dielectric(1.5).with_ggx_widths(0.03 + alpha(), 0.03 + alpha()),
            5 => Material::conductor([0.2; 3], [4.0; 3], 0.0),
            6 => Material::conductor([1.2; 3], [5.0; 3], 0.1).with_ggx_widths(0.02, 0.2),
            7 => Material::diffuse_transmission((0.5 * chance.albedo()).to_array(), (0.5 * chance.albedo()).to_array()),
            _ => opaque().with_alpha(tiled(&greys), Some(0.5)),
        };
        let plaster = || match chance.happens(0.5 * textured) {
            true => Material::diffuse(tiled(&pictures)),
            false => Material::diffuse((chance.tint(0.8) * chance.between(0.4, 0.88)).to_array()),
        };
        let mut made = |make: &dyn Fn() -> Material, count| {
            (0..count).map(|_| builder.add_material(bumpy(make()))).collect::<Result<Vec<_>>>()
        };
        let (plaster, mut opaque, special) = (made(&plaster, 2)?, made(&opaque, 10)?, made(&special, chance.below(7))?);
        opaque.push(builder.add_material(Material::mix(opaque[0], opaque[1], tiled(&greys)))?);
        Ok(Self { plaster, all: [&opaque[..], &special].concat(), opaque, pictures })
    }
}
