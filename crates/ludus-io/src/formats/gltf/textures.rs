//! Textures, with their samplers and transforms.

use super::Importer;
use super::document::Place;
use glam::{Affine2, Vec2};
use gltf::json::texture::{Info, MagFilter, WrappingMode};
use gltf::json::validation::Checked;
use gltf::json::{self, Index};
use ludus_core::Result;
use ludus_scene::{TextureFilter, TextureId, TextureMap, Wrap};
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TextureTransform {
    offset: Vec2,
    rotation: f32,
    scale: Option<Vec2>,
    tex_coord: Option<u32>,
}

#[derive(Deserialize)]
struct OtherImage {
    source: Index<json::Image>,
}

/// The image that an extension puts in place of a texture's own.
pub fn preferred_image(texture: &json::Texture, place: &Place) -> Result<Option<Index<json::Image>>> {
    let extensions = texture.extensions.as_ref().map(|all| &all.others);
    let other: Option<OtherImage> =
        place.extension(extensions, "KHR_texture_basisu")?.or(place.extension(extensions, "EXT_texture_webp")?);
    Ok(other.map(|it| it.source))
}

impl Importer<'_> {
    pub fn texture_map(&mut self, info: &Info, is_srgb: bool, place: &Place) -> Result<TextureMap> {
        let root = &self.document.root;
        let texture = place.follow(&root.textures, info.index, "texture")?;
        let sampler = texture.sampler.map(|index| place.follow(&root.samplers, index, "sampler")).transpose()?;
        let sampler = sampler.cloned().unwrap_or_default();
        let extensions = info.extensions.as_ref().map(|all| &all.others);
        let transform: TextureTransform = place.extension(extensions, "KHR_texture_transform")?.unwrap_or_default();
        let set = transform.tex_coord.unwrap_or(info.tex_coord);
        if set > 1 {
            self.report.loss(place, format!("a texture is laid on with TEXCOORD_0 instead of TEXCOORD_{set}"));
        }
        let wrap = |mode| match mode {
            Checked::Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
            Checked::Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
            _ => Wrap::Repeat,
        };
        let is_nearest = sampler.mag_filter == Some(Checked::Valid(MagFilter::Nearest));
        let map = TextureMap {
            second_uvs: set == 1,
            // The rotation is counter-clockwise in an image whose Y axis points down.
            image_from_uv: Affine2::from_scale_angle_translation(
                transform.scale.unwrap_or(Vec2::ONE),
                -transform.rotation,
                transform.offset,
            ),
            wrap: [wrap(sampler.wrap_s), wrap(sampler.wrap_t)],
            filter: if is_nearest { TextureFilter::Nearest } else { TextureFilter::Bilinear },
            ..TextureMap::new(self.best_image(texture, is_srgb, place)?)
        };
        Ok(map.fitted(&self.scene.textures[map.texture]))
    }

    /// That of an extension, and otherwise the plain one that the file falls back on.
    fn best_image(&mut self, texture: &json::Texture, is_srgb: bool, place: &Place) -> Result<TextureId> {
        let other = preferred_image(texture, place)?;
        let has_plain = texture.source.value() != u32::MAX as usize;
        match other.map(|it| self.image(it, is_srgb, place)) {
            Some(Err(error)) if has_plain => {
                self.report.note(place, format!("{}; its fallback is used", error.message()))
            }
            Some(outcome) => return outcome,
            None if has_plain => {}
            None => {
                let help = "export the model with PNG, JPEG, WebP or KTX2 images";
                return Err(place.error("a texture has its image only in an unsupported extension", help));
            }
        }
        self.image(texture.source, is_srgb, place)
    }
}
