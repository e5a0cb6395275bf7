//! `Texture` directives, and parameters that may name one.

use super::Importer;
use super::params::{Entity, Param, Type};
use super::spectrum::{COLOR, Role};
use crate::images::{Encoding, decode_texture};
use crate::report::PURPLE;
use crate::source::extension;
use glam::{Affine2, Vec2, Vec3};
use ludus_scene::{Paint, Result, TextureFilter, TextureId, TextureMap, Wrap};
use std::collections::HashMap;
use std::path::PathBuf;

/// How deep textures may refer to each other. A cycle ends here too.
const MAX_NESTING: usize = 32;

#[derive(Default)]
pub struct Cache {
    paints: HashMap<(String, bool), Paint>,
    /// By file and encoding.
    images: HashMap<(PathBuf, String), TextureId>,
    nesting: usize,
}

impl Importer<'_> {
    /// A colour parameter, which may name a spectrum texture.
    pub fn paint(&mut self, entity: &Entity, name: &str, default: f32) -> Result<Paint> {
        self.textured(entity, name, default, true)
    }

    /// A parameter that may name a texture: one of spectra, or one of floats.
    fn textured(&mut self, entity: &Entity, name: &str, default: f32, is_spectrum: bool) -> Result<Paint> {
        if let Some(param) = entity.find(name, &[Type::Texture]) {
            return self.named_texture(param, is_spectrum);
        }
        let constant = entity.find(name, &COLOR).map(|param| self.color(param, Role::Material));
        Ok(constant.unwrap_or(Ok(Vec3::splat(default)))?.into())
    }

    /// A parameter that Ludus cannot vary over a surface. A texture gives its mean, and is reported as lost.
    pub fn uniform(&mut self, entity: &Entity, name: &str, default: f32, is_spectrum: bool) -> Result<Vec3> {
        let paint = self.textured(entity, name, default, is_spectrum)?;
        let Some(map) = paint.map else { return Ok(paint.factor) };
        self.report.loss(&entity.place, format!("the texture of \"{name}\" is replaced by its mean"));
        Ok(paint.factor * self.scene.textures[map.texture].mean().truncate())
    }

    fn named_texture(&mut self, param: &Param, is_spectrum: bool) -> Result<Paint> {
        let name = param.string()?;
        let keys = [is_spectrum, !is_spectrum].map(|is_spectrum| (name.to_owned(), is_spectrum));
        let Some((key, entity)) = keys.iter().find_map(|key| self.description.textures.get_key_value(key)) else {
            let error = param.place.error(format!("no texture is named \"{name}\""), "define it with Texture");
            self.report.broken(&param.place, &error);
            return Ok(PURPLE.into());
        };
        if let Some(&paint) = self.textures.paints.get(key) {
            return Ok(paint);
        }
        if self.textures.nesting == MAX_NESTING {
            return Err(param.place.error(format!("the texture \"{name}\" is made of itself"), "break the cycle"));
        }
        self.textures.nesting += 1;
        let paint = self.texture(entity, key.1)?;
        self.textures.nesting -= 1;
        self.textures.paints.insert(key.clone(), paint);
        Ok(paint)
    }

    fn texture(&mut self, entity: &Entity, is_spectrum: bool) -> Result<Paint> {
        let paint = match entity.kind.as_str() {
            "constant" => self.textured(entity, "value", 1.0, is_spectrum)?,
            "scale" => {
                let paint = self.textured(entity, "tex", 1.0, is_spectrum)?;
                Paint { factor: paint.factor * self.uniform(entity, "scale", 1.0, false)?, ..paint }
            }
            "imagemap" => {
                let paint = self.image_paint(entity, entity.required(Type::String, "string filename")?)?;
                Paint { factor: paint.factor * entity.float("scale", 1.0)? as f32, ..paint }
            }
            kind => {
                self.report.loss(&entity.place, format!("the \"{kind}\" texture is not supported; shown in purple"));
                return Ok(PURPLE.into());
            }
        };
        entity.report_unread(&mut self.report);
        Ok(paint)
    }

    /// The image that `file` names, laid on as `entity` says.
    pub fn image_paint(&mut self, entity: &Entity, file: &Param) -> Result<Paint> {
        let name = file.string()?;
        let path = self.folder.locate(name);
        let integer_default = if ["exr", "pfm", "hdr"].contains(&&*extension(&path)) { "linear" } else { "sRGB" };
        let encoding_name = entity.string("encoding", integer_default)?;
        let encoding = match (encoding_name, encoding_name.strip_prefix("gamma ").map(|gamma| gamma.trim().parse())) {
            ("sRGB", _) => Encoding::Srgb,
            ("linear", _) => Encoding::Linear,
            (_, Some(Ok(gamma))) => Encoding::Gamma(gamma),
            _ => {
                let help = "use \"sRGB\", \"linear\", or a gamma such as \"gamma 2.2\"";
                return Err(entity.place.error(format!("\"{encoding_name}\" is not an encoding"), help));
            }
        };
        let layout = self.layout(entity)?;
        let key = (path, encoding_name.to_owned());
        if !self.textures.images.contains_key(&key) {
            let decode = |bytes: Vec<u8>| decode_texture(&key.0, &bytes, encoding).map_err(|error| error.about(name));
            match self.folder.read(name).and_then(decode) {
                Ok(texture) => self.textures.images.insert(key.clone(), self.scene.add_texture(texture.into())),
                Err(error) => {
                    self.report.broken(&file.place, &error);
                    return Ok(PURPLE.into());
                }
            };
        }
        Ok(Paint { factor: Vec3::ONE, map: Some(TextureMap { texture: self.textures.images[&key], ..layout }) })
    }

    /// Everything about a map but its texture.
    fn layout(&mut self, entity: &Entity) -> Result<TextureMap> {
        let mapping = entity.string("mapping", "uv")?;
        if mapping != "uv" {
            self.report.loss(&entity.place, format!("the \"{mapping}\" texture mapping is replaced by \"uv\""));
        }
        let filter = match entity.string("filter", "bilinear")? {
            "point" => TextureFilter::Nearest,
            "bilinear" => TextureFilter::Bilinear,
            other => {
                self.report
                    .note(&entity.place, format!("the \"{other}\" texture filter is replaced by a bilinear one"));
                TextureFilter::Bilinear
            }
        };
        let wrap = match entity.string("wrap", "repeat")? {
            "repeat" => Wrap::Repeat,
            "clamp" => Wrap::Clamp,
            "black" => Wrap::Black,
            other => {
                return Err(entity
                    .place
                    .error(format!("\"{other}\" is not a wrap mode"), "use repeat, clamp or black"));
            }
        };
        let pair = |u: &str, v: &str, default| -> Result<Vec2> {
            Ok(Vec2::new(entity.float(u, default)? as f32, entity.float(v, default)? as f32))
        };
        let st_from_uv =
            Affine2::from_scale_angle_translation(pair("uscale", "vscale", 1.0)?, 0.0, pair("udelta", "vdelta", 0.0)?);
        // pbrt's second coordinate points up the image.
        let image_from_st = Affine2::from_cols(Vec2::X, -Vec2::Y, Vec2::Y);
        Ok(TextureMap {
            image_from_uv: image_from_st * st_from_uv,
            wrap: [wrap; 2],
            filter,
            ..TextureMap::new(TextureId(0))
        })
    }
}
