//! Image files, read as pbrt reads them.

use super::Importer;
use super::params::{Entity, Param};
use crate::images::{Convention, Encoding};
use crate::source::{Folder, extension};
use glam::{Affine2, Vec2, Vec4};
use ludus_core::Result;
use ludus_math::color::linear_from_srgb;
use ludus_scene::{Paint, Texels, Texture, TextureFilter, TextureId, TextureMap, Wrap};
use std::collections::HashMap;
use std::path::PathBuf;

/// A PNG's colour type is its 26th byte, and this one is RGBA.
const PNG_RGBA: (usize, u8) = (25, 6);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Purpose {
    Color,
    Number,
    Light,
    Normals,
}

/// By file, encoding, and whether it is read as a number. Purposes share a texture where they read the same texels.
#[derive(Default)]
pub struct Cache(HashMap<(PathBuf, String, bool), Vec<(Purpose, TextureId)>>);

/// Whether pbrt takes a format for sRGB with no alpha, whatever the scene says.
pub fn is_always_srgb(format: &str) -> bool {
    ["jpg", "jpeg", "tga", "bmp"].contains(&format)
}

pub fn default_encoding_name(format: &str, purpose: Purpose) -> &'static str {
    if purpose == Purpose::Normals || ["exr", "pfm", "hdr"].contains(&format) { "linear" } else { "sRGB" }
}

impl Importer<'_> {
    /// The image that `file` names, laid on as `entity` says.
    pub fn image_paint(&mut self, entity: &Entity, file: &Param, purpose: Purpose) -> Result<Paint> {
        let name = file.string()?;
        let path = self.folder.locate(name);
        let format = extension(&path);
        let (encoding_name, encoding) = self.encoding(entity, &format, purpose)?;
        let layout = self.layout(entity, purpose)?;
        let key = (path, encoding_name.to_owned(), purpose == Purpose::Number);
        let known = self.images.0.get(&key).cloned().unwrap_or_default();
        let texture = match known.iter().find(|it| it.0 == purpose || format != "exr") {
            Some(&(_, texture)) => texture,
            None => {
                let image = match self.take_image(name, &format, encoding, purpose) {
                    Ok(image) => image,
                    Err(error) => return Ok(self.broken_texture(&file.place, &error)),
                };
                let equal = known.iter().map(|it| it.1).find(|&id| self.scene.textures[id].digest() == image.digest());
                let texture = equal.unwrap_or_else(|| self.scene.add_texture(image.into()));
                self.images.0.entry(key).or_default().push((purpose, texture));
                texture
            }
        };
        Ok(TextureMap { texture, ..layout }.fitted(&self.scene.textures[texture]).into())
    }

    fn encoding<'e>(&mut self, entity: &'e Entity, format: &str, purpose: Purpose) -> Result<(&'e str, Encoding)> {
        let name = entity.string("encoding", default_encoding_name(format, purpose))?;
        let encoding = match (name, name.strip_prefix("gamma ").map(|gamma| gamma.trim().parse())) {
            ("sRGB", _) => Encoding::Srgb,
            ("linear", _) => Encoding::Linear,
            (_, Some(Ok(gamma))) => Encoding::Gamma(gamma),
            _ => {
                let help = "use \"sRGB\", \"linear\", or a gamma such as \"gamma 2.2\"";
                return Err(entity.place.error(format!("\"{name}\" is not an encoding"), help));
            }
        };
        if encoding != Encoding::Srgb && is_always_srgb(format) {
            let message = format!("as in pbrt, a .{format} image is read as sRGB; a PNG can be \"{name}\"");
            self.report.note(&entity.place, message);
            return Ok(("sRGB", Encoding::Srgb));
        }
        Ok((name, encoding))
    }

    /// Everything about a map but its texture.
    fn layout(&mut self, entity: &Entity, purpose: Purpose) -> Result<TextureMap> {
        entity.pass_over(&["maxanisotropy"]);
        let filter = match entity.string("filter", "bilinear")? {
            "point" => TextureFilter::Nearest,
            "bilinear" => TextureFilter::Bilinear,
            other => {
                self.report
                    .note(&entity.place, format!("the \"{other}\" texture filter is replaced by a bilinear one"));
                TextureFilter::Bilinear
            }
        };
        let wrap = match entity.string("wrap", if purpose == Purpose::Light { "clamp" } else { "repeat" })? {
            "repeat" => Wrap::Repeat,
            "clamp" => Wrap::Clamp,
            "black" => Wrap::Black,
            "octahedralsphere" => {
                self.report.loss(&entity.place, "the \"octahedralsphere\" wrap mode is replaced by \"clamp\"");
                Wrap::Clamp
            }
            other => {
                return Err(entity
                    .place
                    .error(format!("\"{other}\" is not a wrap mode"), "use repeat, clamp or black"));
            }
        };
        // pbrt's second coordinate points up the image.
        let image_from_st = Affine2::from_cols(Vec2::X, -Vec2::Y, Vec2::Y);
        Ok(TextureMap {
            image_from_uv: image_from_st * self.st_from_uv(entity)?,
            wrap: [wrap; 2],
            filter,
            ..TextureMap::new(TextureId(0))
        })
    }
}

pub fn read_image(folder: Folder, name: &[u8], format: &str, encoding: Encoding, purpose: Purpose) -> Result<Texture> {
    let convention = match purpose {
        Purpose::Light => Convention::Pbrt,
        Purpose::Color => Convention::PbrtReflectance,
        Purpose::Number | Purpose::Normals => Convention::PbrtData,
    };
    let image = folder.with_convention(convention).read_texture(name, encoding)?;
    if purpose != Purpose::Number {
        return Ok(image);
    }
    // pbrt keeps a PNG's alpha only beside red, green and blue, and decodes it as it does them.
    let lacks_rgba = || folder.read(name).is_ok_and(|bytes| bytes.get(PNG_RGBA.0) != Some(&PNG_RGBA.1));
    let alpha = match format {
        _ if image.is_opaque() || is_always_srgb(format) => None,
        "png" => (!lacks_rgba()).then_some(encoding),
        _ => Some(Encoding::Linear),
    };
    grey(image, alpha)
}

/// An image as a float texture: its alpha, if that has an encoding, and otherwise the mean of its colours.
fn grey(image: Texture, alpha: Option<Encoding>) -> Result<Texture> {
    let [width, height] = image.size();
    let texels = match (image.texels(), alpha) {
        (_, None) if image.is_grey() => return Ok(image),
        (Texels::Srgb8(texels) | Texels::Linear8(texels), Some(encoding)) => {
            let alphas = Vec::from_iter(texels.iter().map(|texel| [texel[3]; 4]));
            let is_curved = encoding == Encoding::Srgb && alphas.iter().any(|texel| !matches!(texel[0], 0 | 255));
            if is_curved { Texels::Srgb8(alphas) } else { Texels::Linear8(alphas) }
        }
        _ => {
            let value = |texel: Vec4| match alpha {
                None => texel.truncate().element_sum() / 3.0,
                Some(Encoding::Linear) => texel.w,
                Some(Encoding::Srgb) => linear_from_srgb(texel.w),
                Some(Encoding::Gamma(gamma)) => texel.w.powf(gamma),
            };
            Texels::Float(image.iter().map(|texel| [value(texel); 4]).collect())
        }
    };
    Ok(Texture::new(width, height, texels)?.with_tiles(image.tiles().cloned()))
}
