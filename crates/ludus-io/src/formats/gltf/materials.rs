//! Materials, and their extensions.

use super::document::{Extensions, Place};
use super::principled::SpecularGlossiness;
use super::{Importer, SUPPORTED_EXTENSIONS};
use crate::report::{grey, shown_in_purple, unresolved};
use glam::Vec3;
use gltf::json::material::{AlphaMode, NormalTexture};
use gltf::json::texture::Info;
use gltf::json::validation::Checked;
use gltf::json::{self, Index};
use ludus_core::Result;
use ludus_scene::{Bump, Emission, Material, MaterialId, Media, Opacity, Paint, Scalar, Surface};
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Transmission {
    transmission_factor: f32,
    transmission_texture: Option<Info>,
}

#[derive(Default, Deserialize)]
struct Ior {
    ior: Option<f32>,
}

/// The thickness and its texture are a rasteriser's guess at what a ray measures. They only say that there is a solid.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Volume {
    thickness_factor: f32,
    attenuation_distance: Option<f32>,
    attenuation_color: Option<Vec3>,
}

impl Importer<'_> {
    /// A material's alpha is left out while it is one everywhere, so that rays need not look at it.
    pub fn material(
        &mut self,
        index: Option<Index<json::Material>>,
        has_vertex_alpha: bool,
        user: &Place,
    ) -> Result<MaterialId> {
        let key = index.map(|index| index.value());
        if !self.materials.contains_key(&key) {
            let default = json::Material::default();
            let source =
                index.map_or(Ok(&default), |index| user.follow(&self.document.root.materials, index, "material"));
            let place = if source.is_ok() {
                self.document.at(format!("materials/{}", key.unwrap_or_default()))
            } else {
                user.clone()
            };
            let name = source.as_ref().ok().and_then(|source| source.name.clone());
            let name = name.unwrap_or(key.map_or("default".into(), |index| format!("material {index}")));
            let material = source.clone().and_then(|source| self.convert_material(source, &place));
            let material = material.and_then(|material| material.check().map(|()| material)).unwrap_or_else(|error| {
                let error = place.blame(error);
                self.report.broken(&place, &error);
                let values = source.as_ref().ok().and_then(|it| serde_json::to_value(it).ok()).unwrap_or_default();
                let recovered = source.map_or_else(|_| grey(), |source| self.recovered(source, &place));
                unresolved(shown_in_purple(&error), ludus_core::json::flattened(&values), recovered)
            });
            let (authored, needed) = (material.opacity, material.opacity.filter(|opacity| self.has_holes(opacity)));
            let id = self.scene.add_material(Material { name, opacity: needed, ..material })?;
            self.materials.insert(key, (id, authored));
        }
        let (id, opacity) = self.materials[&key];
        if has_vertex_alpha {
            self.scene.set_material(id, Material { opacity, ..self.scene.materials[id].clone() })?;
        }
        Ok(id)
    }

    /// The core's factors, and the base colour's texture if that can be read.
    fn recovered(&mut self, source: &json::Material, place: &Place) -> Material {
        let pbr = &source.pbr_metallic_roughness;
        let color = Vec3::from_slice(&pbr.base_color_factor.0);
        let color = self.paint(color, &pbr.base_color_texture, place).unwrap_or(color.into());
        Surface::metallic_roughness(color, pbr.metallic_factor.0.into(), pbr.roughness_factor.0.into()).into()
    }

    fn has_holes(&self, Opacity { alpha, cutoff }: &Opacity) -> bool {
        alpha.factor < cutoff.unwrap_or(1.0)
            || alpha.map.is_some_and(|map| !self.scene.textures[map.texture].is_opaque())
    }

    fn convert_material(&mut self, source: &json::Material, place: &Place) -> Result<Material> {
        let (pbr, extensions) = (&source.pbr_metallic_roughness, source.extensions.as_ref().map(|all| &all.others));
        let older: Option<SpecularGlossiness> = place.extension(extensions, "KHR_materials_pbrSpecularGlossiness")?;
        let ([red, green, blue, alpha], texture) = older
            .as_ref()
            .map_or((pbr.base_color_factor.0, &pbr.base_color_texture), |it| (it.diffuse_factor, &it.diffuse_texture));
        let base_color = self.paint(Vec3::new(red, green, blue), texture, place)?;
        let alpha = Scalar { factor: alpha, map: base_color.map, channel: 3 };
        let opacity = match source.alpha_mode {
            Checked::Valid(AlphaMode::Mask) => {
                Some(Opacity { alpha, cutoff: Some(source.alpha_cutoff.unwrap_or_default().0) })
            }
            Checked::Valid(AlphaMode::Blend) => Some(Opacity { alpha, cutoff: None }),
            Checked::Valid(AlphaMode::Opaque) => None,
            Checked::Invalid => {
                return Err(place.error("its alpha mode is not one of glTF's", "use OPAQUE, MASK or BLEND"));
            }
        };
        if extensions.is_some_and(|all| all.contains_key("KHR_materials_unlit")) {
            return Ok(Material { opacity, culls_back: !source.double_sided, ..Material::unlit(base_color) });
        }
        self.report_unread(source, extensions, place);
        let Transmission { transmission_factor, transmission_texture } =
            place.extension(extensions, "KHR_materials_transmission")?.unwrap_or_default();
        let volume: Volume = place.extension(extensions, "KHR_materials_volume")?.unwrap_or_default();
        let is_solid = volume.thickness_factor > 0.0;
        let ior = place.extension(extensions, "KHR_materials_ior")?.and_then(|Ior { ior }| ior);
        let eta = ior.map_or(1.5, Material::index_from_ior);
        let absorption = |distance: f32| {
            (1.0 / volume.attenuation_color.unwrap_or(Vec3::ONE).clamp(Vec3::splat(1e-9), Vec3::ONE)).ln() / distance
        };
        let mut principled = self.principled(extensions, place)?;
        let surface = match &older {
            Some(older) => self.specular_glossiness(older, base_color, &mut principled, place)?,
            None => Surface::MetallicRoughness {
                base_color,
                metallic: self.scalar(pbr.metallic_factor.0, &pbr.metallic_roughness_texture, 2, place)?,
                roughness: self.scalar(pbr.roughness_factor.0, &pbr.metallic_roughness_texture, 1, place)?,
                eta,
                transmission: self.scalar(transmission_factor, &transmission_texture, 0, place)?,
                is_solid,
            },
        };
        let principled = (principled != Default::default()).then(|| principled.into());
        if older.is_some() && transmission_factor > 0.0 {
            self.report.loss(place, "a specular-glossiness material has no transmission");
        } else if principled.is_some() && transmission_factor > 0.0 {
            self.report
                .loss(place, "where a material is glass, it has no clear coat, sheen, anisotropy or specular tint");
        }
        let strength = source.extensions.as_ref().and_then(|all| all.emissive_strength.as_ref());
        let glow = Vec3::from(source.emissive_factor.0) * strength.map_or(1.0, |strength| strength.emissive_strength.0);
        Ok(Material {
            bump: source.normal_texture.as_ref().map(|normals| self.bump(normals, place)).transpose()?,
            principled,
            opacity,
            media: (volume.attenuation_distance.filter(|_| is_solid))
                .map(|distance| Media { behind: absorption(distance), in_front: Vec3::ZERO }),
            emission: Emission::new(self.paint(glow, &source.emissive_texture, place)?, source.double_sided),
            // The far side of a volume refracts, whatever "doubleSided" says.
            culls_back: !(source.double_sided || (is_solid && transmission_factor > 0.0)),
            ..surface.into()
        })
    }

    pub fn paint(&mut self, factor: Vec3, info: &Option<Info>, place: &Place) -> Result<Paint> {
        Ok(Paint { factor, map: info.as_ref().map(|info| self.texture_map(info, true, place)).transpose()? })
    }

    pub fn scalar(&mut self, factor: f32, info: &Option<Info>, channel: u8, place: &Place) -> Result<Scalar> {
        let map = info.as_ref().map(|info| self.texture_map(info, false, place)).transpose()?;
        Ok(Scalar { factor, map, channel: map.map_or(0, |_| channel) })
    }

    pub fn bump(&mut self, normals: &NormalTexture, place: &Place) -> Result<Bump> {
        let others = normals.extensions.as_ref().map(|all| all.others.clone()).unwrap_or_default();
        let extensions = Some(json::extensions::texture::Info { others });
        let info = Info { index: normals.index, tex_coord: normals.tex_coord, extensions, extras: Default::default() };
        Ok(Bump::Normals { map: self.texture_map(&info, false, place)?, scale: normals.scale })
    }

    fn report_unread(&mut self, source: &json::Material, extensions: Option<&Extensions>, place: &Place) {
        if source.occlusion_texture.is_some() {
            self.report.note(place, "an occlusion map is not used: paths find the true occlusion");
        }
        for name in
            extensions.iter().flat_map(|all| all.keys()).filter(|name| !SUPPORTED_EXTENSIONS.contains(&name.as_str()))
        {
            self.report.loss(place, format!("the material extension {name} is not read"));
        }
    }
}
