//! `Texture` directives, and parameters that may name one.

use super::Importer;
use super::images::Purpose;
use super::lexer::{Name, Place};
use super::params::{Entity, Param, Type};
use super::spectrum::{Role, VALUE};
use crate::report::PURPLE;
use glam::{Affine2, Vec2, Vec3};
use ludus_core::{Error, Result};
use ludus_scene::{Paint, Scalar, Texels, Texture, TextureFilter, TextureId, TextureMap};
use std::collections::{HashMap, HashSet};

#[derive(Default)]
pub struct Cache {
    paints: HashMap<(Name, bool), Paint>,
    /// The baked ones that are right only for coordinates from 0 to 1.
    pub of_unit_square: HashSet<TextureId>,
    /// Those that are being read, outermost first.
    open: Vec<(Name, bool)>,
    /// Counts each use of a texture that is missing or broken.
    pub broken_uses: usize,
}

impl Importer<'_> {
    /// A colour parameter, which may name a spectrum texture.
    pub fn paint(&mut self, entity: &Entity, name: &str, default: f32) -> Result<Paint> {
        self.textured(entity, name, default, true)
    }

    /// A number, which may name a float texture.
    pub fn scalar(&mut self, entity: &Entity, name: &str, default: f32) -> Result<Scalar> {
        self.textured(entity, name, default, false).map(Scalar::from)
    }

    /// A parameter that may name a texture: one of spectra, or one of floats.
    pub fn textured(&mut self, entity: &Entity, name: &str, default: f32, is_spectrum: bool) -> Result<Paint> {
        let role = if matches!(name.rsplit('.').next(), Some("eta" | "k")) { Role::Index } else { Role::Material };
        match entity.find(name, &VALUE) {
            Some(param) if param.kind == Type::Texture => self.named_texture(param, is_spectrum),
            Some(param) => self.color(param, role).map(Paint::from),
            None => Ok(Vec3::splat(default).into()),
        }
    }

    /// A parameter that Ludus cannot vary over a surface. A texture gives its mean, and is reported as lost.
    pub fn uniform(&mut self, entity: &Entity, name: &str, default: f32, is_spectrum: bool) -> Result<Vec3> {
        let paint = self.textured(entity, name, default, is_spectrum)?;
        let Some(map) = paint.map else { return Ok(paint.factor) };
        self.report.loss(&entity.place, format!("the texture of \"{name}\" is replaced by its mean"));
        Ok(paint.factor * map.ranged(self.scene.textures[map.texture].mean()).truncate())
    }

    fn named_texture(&mut self, param: &Param, is_spectrum: bool) -> Result<Paint> {
        let name = param.string()?;
        let keys = [is_spectrum, !is_spectrum].map(|is_spectrum| (name.clone(), is_spectrum));
        let Some((key, entity)) = keys.iter().find_map(|key| self.description.textures.get_key_value(key)) else {
            let error = param.place.error(format!("no texture is named \"{name}\""), "define it with Texture");
            return Ok(self.broken_texture(&param.place, &error));
        };
        if let Some(&paint) = self.textures.paints.get(key) {
            return Ok(paint);
        }
        if self.textures.open.contains(key) {
            return Err(param.place.error(format!("the texture \"{name}\" is made of itself"), "break the cycle"));
        }
        let broken_before = self.textures.broken_uses;
        self.textures.open.push(key.clone());
        self.folder.limits().check_nesting("textures", self.textures.open.len()).map_err(param.place.blame())?;
        let paint = self.texture(entity, key.1)?;
        self.textures.open.pop();
        if self.textures.broken_uses == broken_before {
            self.textures.paints.insert(key.clone(), paint);
        }
        Ok(paint)
    }

    pub fn broken_texture(&mut self, place: &Place, error: &Error) -> Paint {
        self.textures.broken_uses += 1;
        self.report.broken(place, error);
        PURPLE.into()
    }

    fn texture(&mut self, entity: &Entity, is_spectrum: bool) -> Result<Paint> {
        let paint = match entity.kind.as_str() {
            "constant" => self.textured(entity, "value", 1.0, is_spectrum)?,
            "scale" => {
                let inputs =
                    [self.textured(entity, "tex", 1.0, is_spectrum)?, self.textured(entity, "scale", 1.0, false)?];
                self.combine(inputs, &entity.place, |[value, scale]| value * scale)?
            }
            "mix" => {
                let amount = self.textured(entity, "amount", 0.5, false)?;
                self.blend(entity, [0.0, 1.0], amount, is_spectrum)?
            }
            "checkerboard" if entity.count("dimension", 2)? == 2 => {
                let squares = Texture::new(2, 2, Texels::Linear8([0, 255, 255, 0].map(|byte| [byte; 4]).into()))?;
                let mask = TextureMap {
                    image_from_uv: Affine2::from_scale(Vec2::splat(0.5)) * self.st_from_uv(entity)?,
                    filter: TextureFilter::Nearest,
                    ..TextureMap::new(self.scene.add_texture(squares.into()))
                };
                self.blend(entity, [1.0, 0.0], mask.into(), is_spectrum)?
            }
            "imagemap" => {
                let file = entity.required(Type::String, "string filename")?;
                let image =
                    self.image_paint(entity, file, if is_spectrum { Purpose::Color } else { Purpose::Number })?;
                let (scale, inverts) = (entity.float("scale", 1.0)? as f32, entity.flag("invert", false)?);
                self.combine(
                    [image],
                    &entity.place,
                    |[value]| if inverts { 1.0 - scale * value } else { scale * value },
                )?
            }
            kind => {
                let solid = if kind == "checkerboard" { "three-dimensional " } else { "" };
                self.report
                    .loss(&entity.place, format!("the {solid}\"{kind}\" texture is not supported; shown in purple"));
                return Ok(PURPLE.into());
            }
        };
        entity.report_unread(&mut self.report);
        Ok(paint)
    }

    /// From `tex1` to `tex2` by `amount`.
    fn blend(&mut self, entity: &Entity, defaults: [f32; 2], amount: Paint, is_spectrum: bool) -> Result<Paint> {
        let first = self.textured(entity, "tex1", defaults[0], is_spectrum)?;
        let second = self.textured(entity, "tex2", defaults[1], is_spectrum)?;
        self.combine([first, second, amount], &entity.place, |[first, second, amount]| {
            first * (1.0 - amount) + second * amount
        })
    }

    pub fn st_from_uv(&mut self, entity: &Entity) -> Result<Affine2> {
        let mapping = entity.string("mapping", "uv")?;
        if mapping != "uv" {
            entity.pass_over(&["v1", "v2"]);
            self.report.loss(&entity.place, format!("the \"{mapping}\" texture mapping is replaced by \"uv\""));
        }
        let pair = |u: &str, v: &str, default| -> Result<Vec2> {
            Ok(Vec2::new(entity.float(u, default)? as f32, entity.float(v, default)? as f32))
        };
        Ok(Affine2::from_scale_angle_translation(pair("uscale", "vscale", 1.0)?, 0.0, pair("udelta", "vdelta", 0.0)?))
    }
}
