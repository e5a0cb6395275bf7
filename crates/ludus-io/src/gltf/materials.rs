//! Materials and their textures.

use super::Importer;
use super::document::{EXPORT_AGAIN, Place};
use crate::images::{Encoding, decode_texture};
use crate::report::PURPLE;
use glam::{Affine2, Vec2, Vec3};
use gltf::json::material::AlphaMode;
use gltf::json::texture::{Info, MagFilter, WrappingMode};
use gltf::json::validation::Checked;
use gltf::json::{self, Index};
use ludus_scene::{
    Emission, Material, MaterialId, Paint, Result, Scalar, Surface, TextureFilter, TextureId, TextureMap, Wrap,
};
use serde::Deserialize;
use std::path::Path;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TextureTransform {
    offset: Vec2,
    rotation: f32,
    scale: Option<Vec2>,
    tex_coord: Option<u32>,
}

impl Importer<'_> {
    pub fn material(&mut self, index: Option<Index<json::Material>>, user: &Place) -> Result<MaterialId> {
        let key = index.map(|index| index.value());
        if let Some(&id) = self.materials.get(&key) {
            return Ok(id);
        }
        let default = json::Material::default();
        let source =
            index.map_or(Ok(&default), |index| user.follow(&self.document.root.materials, index, "material"))?;
        let place = self.document.at(format!("materials/{}", key.unwrap_or_default()));
        let material = self.convert_material(source, &place)?;
        let id = self.scene.add_material(material).map_err(|error| place.blame(error))?;
        self.materials.insert(key, id);
        Ok(id)
    }

    fn convert_material(&mut self, source: &json::Material, place: &Place) -> Result<Material> {
        let (name, pbr) = (source.name.clone().unwrap_or_default(), &source.pbr_metallic_roughness);
        let mut broken = false;
        let mut map = |info: &Option<Info>, is_srgb| {
            let map =
                self.texture_map(info.as_ref()?, is_srgb, place).inspect_err(|error| self.report.broken(place, error));
            broken |= map.is_err();
            map.ok()
        };
        let base_color =
            Paint { factor: Vec3::from_slice(&pbr.base_color_factor.0), map: map(&pbr.base_color_texture, true) };
        let packed = map(&pbr.metallic_roughness_texture, false);
        let emissive = map(&source.emissive_texture, true);
        if broken {
            return Ok(Material { name, ..Material::diffuse(PURPLE) });
        }
        self.report_losses(source, &base_color, place);
        let extension = source.extensions.as_ref().and_then(|all| all.emissive_strength.as_ref());
        let factor =
            Vec3::from(source.emissive_factor.0) * extension.map_or(1.0, |strength| strength.emissive_strength.0);
        Ok(Material {
            name,
            surface: Surface::MetallicRoughness {
                base_color,
                metallic: Scalar { factor: pbr.metallic_factor.0, map: packed, channel: 2 },
                roughness: Scalar { factor: pbr.roughness_factor.0, map: packed, channel: 1 },
            },
            emission: Emission { radiance: Paint { factor, map: emissive }, two_sided: source.double_sided },
        })
    }

    fn report_losses(&mut self, source: &json::Material, base_color: &Paint, place: &Place) {
        let texture_alpha = base_color.map.map_or(1.0, |map| self.scene.textures[map.texture].mean().w);
        if source.alpha_mode != Checked::Valid(AlphaMode::Opaque)
            && source.pbr_metallic_roughness.base_color_factor.0[3] * texture_alpha < 1.0
        {
            self.report.loss(place, "a material with alpha is rendered opaque");
        }
        if source.normal_texture.is_some() {
            self.report.loss(place, "a normal map is not read");
        }
        if source.occlusion_texture.is_some() {
            self.report.note(place, "an occlusion map is not used: paths find the true occlusion");
        }
        for name in source.extensions.iter().flat_map(|all| all.others.keys()) {
            self.report.loss(place, format!("the material extension {name} is not read"));
        }
    }

    fn texture_map(&mut self, info: &Info, is_srgb: bool, place: &Place) -> Result<TextureMap> {
        let root = &self.document.root;
        let texture = place.follow(&root.textures, info.index, "texture")?;
        let sampler = texture.sampler.map(|index| place.follow(&root.samplers, index, "sampler")).transpose()?;
        let sampler = sampler.cloned().unwrap_or_default();
        let extensions = info.extensions.as_ref().map(|all| &all.others);
        let transform: TextureTransform = place.extension(extensions, "KHR_texture_transform")?.unwrap_or_default();
        if transform.tex_coord.unwrap_or(info.tex_coord) != 0 {
            self.report.loss(place, "a texture is laid on with the first set of coordinates instead of its own");
        }
        let wrap = |mode| match mode {
            Checked::Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
            Checked::Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
            _ => Wrap::Repeat,
        };
        let is_nearest = sampler.mag_filter == Some(Checked::Valid(MagFilter::Nearest));
        Ok(TextureMap {
            texture: self.image(texture.source, is_srgb, place)?,
            // The rotation is counter-clockwise in an image whose Y axis points down.
            image_from_uv: Affine2::from_scale_angle_translation(
                transform.scale.unwrap_or(Vec2::ONE),
                -transform.rotation,
                transform.offset,
            ),
            wrap: [wrap(sampler.wrap_s), wrap(sampler.wrap_t)],
            filter: if is_nearest { TextureFilter::Nearest } else { TextureFilter::Bilinear },
        })
    }

    fn image(&mut self, index: Index<json::Image>, is_srgb: bool, user: &Place) -> Result<TextureId> {
        if let Some(&id) = self.textures.get(&(index.value(), is_srgb)) {
            return Ok(id);
        }
        let image = user.follow(&self.document.root.images, index, "image")?;
        let place = self.document.at(format!("images/{index}"));
        let (name, bytes) = match (&image.uri, image.buffer_view) {
            (Some(uri), _) => (if uri.starts_with("data:") { "data URI" } else { uri }, self.document.read_uri(uri)?),
            (None, Some(view)) => {
                (image.name.as_deref().unwrap_or("embedded"), self.document.view(view, &place)?.0.to_vec())
            }
            (None, None) => return Err(place.error("it has no data", EXPORT_AGAIN)),
        };
        let encoding = if is_srgb { Encoding::Srgb } else { Encoding::Linear };
        let texture =
            decode_texture(Path::new(name), &bytes, encoding).map_err(|error| place.blame(error.about(name)))?;
        let id = self.scene.add_texture(texture.into());
        self.textures.insert((index.value(), is_srgb), id);
        Ok(id)
    }
}
