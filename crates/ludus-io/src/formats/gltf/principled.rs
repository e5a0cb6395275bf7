//! The extensions that add to the metallic-roughness model, and the one that came before it.

use super::Importer;
use super::document::{Extensions, Place};
use glam::Vec3;
use gltf::json::material::NormalTexture;
use gltf::json::texture::Info;
use ludus_core::Result;
use ludus_scene::{Paint, Principled, Scalar, Surface, Texels, Texture, TextureMap};
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Specular {
    specular_factor: Option<f32>,
    specular_texture: Option<Info>,
    specular_color_factor: Option<Vec3>,
    specular_color_texture: Option<Info>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Anisotropy {
    anisotropy_strength: f32,
    anisotropy_rotation: f32,
    anisotropy_texture: Option<Info>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Sheen {
    sheen_color_factor: Vec3,
    sheen_color_texture: Option<Info>,
    sheen_roughness_factor: f32,
    sheen_roughness_texture: Option<Info>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Clearcoat {
    clearcoat_factor: f32,
    clearcoat_texture: Option<Info>,
    clearcoat_roughness_factor: f32,
    clearcoat_roughness_texture: Option<Info>,
    clearcoat_normal_texture: Option<NormalTexture>,
}

#[derive(Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SpecularGlossiness {
    pub diffuse_factor: [f32; 4],
    pub diffuse_texture: Option<Info>,
    specular_factor: Vec3,
    glossiness_factor: f32,
    specular_glossiness_texture: Option<Info>,
}

impl Default for SpecularGlossiness {
    fn default() -> Self {
        let (diffuse_texture, specular_glossiness_texture) = Default::default();
        Self {
            diffuse_factor: [1.0; 4],
            diffuse_texture,
            specular_factor: Vec3::ONE,
            glossiness_factor: 1.0,
            specular_glossiness_texture,
        }
    }
}

/// Of the index 1.5, head on.
const PLAIN_REFLECTANCE: f32 = 0.04;

impl Importer<'_> {
    pub fn principled(&mut self, extensions: Option<&Extensions>, place: &Place) -> Result<Principled> {
        let gloss: Specular = place.extension(extensions, "KHR_materials_specular")?.unwrap_or_default();
        let grain: Anisotropy = place.extension(extensions, "KHR_materials_anisotropy")?.unwrap_or_default();
        let sheen: Sheen = place.extension(extensions, "KHR_materials_sheen")?.unwrap_or_default();
        let coat: Clearcoat = place.extension(extensions, "KHR_materials_clearcoat")?.unwrap_or_default();
        let normals = coat.clearcoat_normal_texture.as_ref();
        Ok(Principled {
            specular: self.scalar(gloss.specular_factor.unwrap_or(1.0), &gloss.specular_texture, 3, place)?,
            specular_color: self.paint(
                gloss.specular_color_factor.unwrap_or(Vec3::ONE),
                &gloss.specular_color_texture,
                place,
            )?,
            anisotropy: self.scalar(grain.anisotropy_strength, &grain.anisotropy_texture, 2, place)?,
            anisotropy_radians: grain.anisotropy_rotation,
            sheen_color: self.paint(sheen.sheen_color_factor, &sheen.sheen_color_texture, place)?,
            sheen_roughness: self.scalar(sheen.sheen_roughness_factor, &sheen.sheen_roughness_texture, 3, place)?,
            clearcoat: self.scalar(coat.clearcoat_factor, &coat.clearcoat_texture, 0, place)?,
            clearcoat_roughness: self.scalar(
                coat.clearcoat_roughness_factor,
                &coat.clearcoat_roughness_texture,
                1,
                place,
            )?,
            clearcoat_normals: normals.map(|it| self.bump(it, place)).transpose()?.map(|it| it.map()),
            clearcoat_normal_scale: normals.map_or(1.0, |it| it.scale),
        })
    }

    /// As a surface with no metal, whose gloss is tinted to have the specular colour head on.
    pub fn specular_glossiness(
        &mut self,
        source: &SpecularGlossiness,
        diffuse: Paint,
        principled: &mut Principled,
        place: &Place,
    ) -> Result<Surface> {
        let SpecularGlossiness { specular_factor, glossiness_factor, specular_glossiness_texture: info, .. } = source;
        principled.specular_color = self.paint(specular_factor / PLAIN_REFLECTANCE, info, place)?;
        let least = 1.0 - glossiness_factor;
        let roughness = match principled.specular_color.map {
            None => least.into(),
            // A map's range turns its colours over, but never its alpha.
            Some(map) => {
                let texture = &self.scene.textures[map.texture];
                let (alphas, [width, height]) =
                    (texture.iter().map(|it| [(255.0 * it.w).round() as u8; 4]), texture.size());
                let texture =
                    self.scene.add_texture(Texture::new(width, height, Texels::Linear8(alphas.collect()))?.into());
                Scalar::from(Paint::from(TextureMap { texture, range: [Vec3::ONE, Vec3::splat(least)], ..map }))
            }
        };
        Ok(Surface::metallic_roughness(diffuse, 0.0.into(), roughness))
    }
}
