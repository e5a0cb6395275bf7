//! The values and maps of one `newmtl` block.

use super::libraries::{Definition, Writer};
use super::maps::{Channel, Images, Options};
use super::statements::{Statement, unquoted};
use crate::report::Report;
use crate::source::text::{Numbers, shown, split_word, words};
use glam::Vec3;
use ludus_core::Result;
use ludus_math::color::rgb_from_xyz;
use ludus_scene::{Bump, Paint, Scalar, SceneBuilder, TextureMap};

/// The height of white in a bump map, as a share of the model's size. MTL gives it no unit.
const BUMP_HEIGHT: f32 = 0.001;

/// The statements that stand in for light that a path tracer finds, or that the chosen surface has no use for.
const UNUSED: [&str; 16] = [
    "ka",
    "map_ka",
    "map_ao",
    "ks",
    "map_ks",
    "ns",
    "map_ns",
    "ni",
    "tf",
    "tr",
    "pcr",
    "anisor",
    "sharpness",
    "map_aat",
    "km",
    "illum",
];

/// The statements that name an image, besides those that begin with `map_`.
const OTHER_MAPS: [&str; 3] = ["disp", "decal", "refl"];

pub struct Entry<'a, 'b> {
    pub definition: &'a Definition<'a>,
    /// The statements that have arguments.
    unread: Vec<&'a Statement<'a>>,
    pub writer: Writer,
    images: &'a mut Images<'b>,
    scene: &'a mut SceneBuilder,
    report: &'a mut Report,
    numbers: Numbers,
}

impl<'a, 'b> Entry<'a, 'b> {
    pub fn new(
        definition: &'a Definition<'a>,
        images: &'a mut Images<'b>,
        scene: &'a mut SceneBuilder,
        report: &'a mut Report,
    ) -> Self {
        let unread = definition.lines.iter().filter(|it| !unquoted(it.rest()).is_empty()).collect();
        Self { definition, unread, writer: definition.writer, images, scene, report, numbers: Numbers::default() }
    }

    /// Reports what no surface has taken.
    pub fn finish(self) {
        for statement in self.unread.iter().filter(|it| !UNUSED.iter().any(|keyword| it.is(keyword))) {
            let keyword = shown(statement.parts().0);
            let is_map = keyword.to_lowercase().starts_with("map_") || OTHER_MAPS.iter().any(|it| statement.is(it));
            self.report.add(*statement, format!("the material statement \"{keyword}\" is not read"), is_map, 1);
        }
        self.numbers.note().into_iter().for_each(|message| self.report.note(&self.definition.heading, message));
    }

    pub fn has(&self, keyword: &str) -> bool {
        self.unread.iter().any(|it| it.is(keyword))
    }

    /// The last statement with this keyword.
    fn take(&mut self, keyword: &str) -> Option<&'a Statement<'a>> {
        self.unread.extract_if(.., |it| it.is(keyword)).last()
    }

    /// One number stands for three. A value that is not finite is absent, and a negative one is zero.
    pub fn color(&mut self, keyword: &str) -> Result<Option<Vec3>> {
        let Some(statement) = self.take(keyword) else { return Ok(None) };
        let (form, after) = split_word(statement.rest());
        if form == b"spectral" || form == b"-halo" {
            self.report.loss(statement, format!("\"{} {}\" is not read", shown(statement.parts().0), shown(form)));
        }
        let text = match form {
            b"spectral" => return Ok(None),
            b"xyz" | b"-halo" => after,
            _ => statement.rest(),
        };
        let numbers = Vec::from_iter(words(text).map_while(|word| Some(self.numbers.single(word)? as f32)));
        let color = match (&numbers[..], words(text).nth(numbers.len())) {
            (&[x, y, z, ..], _) => Vec3::new(x, y, z),
            (&[first, ..], None) | (&[first], _) => Vec3::splat(first),
            (_, word) => {
                let message = format!("\"{}\" is not a number", shown(word.unwrap_or(form)));
                return Err(statement.error(message, "write one such as 0.5"));
            }
        };
        if !color.is_finite() {
            self.report.note(statement, format!("\"{}\" is not finite, and is left out", shown(statement.parts().0)));
            return Ok(None);
        }
        Ok(Some(if form == b"xyz" { rgb_from_xyz(color) } else { color }.map(|it| if it < 0.0 { 0.0 } else { it })))
    }

    pub fn number(&mut self, keyword: &str) -> Result<Option<f32>> {
        Ok(self.color(keyword)?.map(|color| color.x))
    }

    /// A number from zero to one.
    pub fn share(&mut self, keyword: &str) -> Result<Option<f32>> {
        Ok(self.number(keyword)?.map(|number| number.min(1.0)))
    }

    fn try_map(&mut self, keyword: &str, is_srgb: bool) -> Result<Option<(TextureMap, Options<'a>)>> {
        let Some(statement) = self.take(keyword) else { return Ok(None) };
        let options = Options::of(statement.rest());
        // Exporters write a folder alone for a slot that has no image.
        if matches!(unquoted(options.name), [] | b"." | [.., b'/' | b'\\']) {
            return Ok(None);
        }
        Ok(Some((self.images.map(statement, &options, is_srgb, self.scene, self.report)?, options)))
    }

    /// A map that cannot be read is a loss, and the material does without it.
    pub fn map(&mut self, keyword: &str, is_srgb: bool) -> Option<(TextureMap, Options<'a>)> {
        self.try_map(keyword, is_srgb).unwrap_or_else(|error| {
            let message = format!("{}; the material does without it ({})", error.message(), error.help());
            self.report.loss(error.location()?, message);
            None
        })
    }

    /// What multiplies a map. Exporters write zero beside one to mean the map alone.
    pub fn factor_of_map(&self, value: Option<Vec3>) -> Vec3 {
        value.filter(|&it| it != Vec3::ZERO && self.writer == Writer::Unknown).unwrap_or(Vec3::ONE)
    }

    /// `Kd` with its map. Without that map the material cannot be told from another, so it is broken.
    pub fn diffuse(&mut self) -> Result<Option<Paint>> {
        let (color, map) = (self.color("kd")?, self.try_map("map_kd", true)?);
        Ok(self.combined(color, map.map(|it| it.0)))
    }

    /// A colour with its map.
    pub fn paint(&mut self, keyword: &str) -> Result<Option<Paint>> {
        let (color, map) = (self.color(keyword)?, self.map(&format!("map_{keyword}"), true));
        Ok(self.combined(color, map.map(|it| it.0)))
    }

    fn combined(&self, color: Option<Vec3>, map: Option<TextureMap>) -> Option<Paint> {
        if map.is_some() { Some(Paint { factor: self.factor_of_map(color), map }) } else { color.map(Paint::from) }
    }

    /// The channel that the statement chooses, or else the luminance, which for a grey image is its red.
    fn channel(&mut self, map: TextureMap, chosen: Option<Channel>) -> Channel {
        match chosen {
            None | Some(Channel::Luminance) if self.images.looks(map.texture, self.scene).is_nearly_grey => {
                Channel::One(0)
            }
            other => other.unwrap_or(Channel::Luminance),
        }
    }

    fn scalar_of(&mut self, map: TextureMap, chosen: Option<Channel>) -> Result<Scalar> {
        Ok(match self.channel(map, chosen) {
            // A map's range does not reach its alpha.
            Channel::One(channel) if channel < 3 || map.range == [Vec3::ZERO, Vec3::ONE] => {
                Scalar { factor: 1.0, map: Some(map), channel }
            }
            other => Paint::from(self.images.grey(map, other, self.scene)?).into(),
        })
    }

    pub fn scalar_map(&mut self, keyword: &str) -> Result<Option<Scalar>> {
        self.map(keyword, false).map(|(map, options)| self.scalar_of(map, options.channel)).transpose()
    }

    /// A number from zero to one, or the map that replaces it.
    pub fn scalar(&mut self, keyword: &str) -> Result<Option<Scalar>> {
        let number = self.share(keyword)?.map(Scalar::from);
        Ok(self.scalar_map(&format!("map_{keyword}"))?.or(number))
    }

    /// A grey image is a mask. Any other gives its alpha, as does the image of `map_Kd`.
    pub fn alpha_map(&mut self) -> Result<Option<Scalar>> {
        let name_in =
            |keyword| self.definition.lines.iter().rfind(|it| it.is(keyword)).map(|it| Options::of(it.rest()).name);
        let is_color_image = name_in("map_d") == name_in("map_kd");
        let Some((map, options)) = self.map("map_d", false) else { return Ok(None) };
        let looks = self.images.looks(map.texture, self.scene);
        Ok(Some(match options.channel {
            None if looks.has_alpha => self.scalar_of(map, Some(Channel::One(3)))?,
            None if is_color_image || !looks.is_nearly_grey => map.range[1].x.max(0.0).into(),
            chosen => self.scalar_of(map, chosen)?,
        }))
    }

    /// Many exporters call a normal map a bump map, so a bluish one is taken for normals.
    pub fn bump(&mut self, model_size: f32) -> Result<Option<Bump>> {
        let maps = ["norm", "map_norm", "map_normal", "map_kn", "map_bump", "bump"].map(|it| self.map(it, false));
        let mut maps = maps.into_iter().flatten();
        let Some((map, options)) = maps.next() else { return Ok(None) };
        if maps.any(|other| other.0.texture != map.texture) {
            self.report.loss(&self.definition.heading, "a material has several normal or bump maps, and one is used");
        }
        let scale = options.bump_multiplier;
        if options.channel.is_none() && self.images.looks(map.texture, self.scene).is_bluish {
            return Ok(Some(Bump::Normals { map: TextureMap { range: [Vec3::ZERO, Vec3::ONE], ..map }, scale }));
        }
        let map = match self.channel(map, options.channel) {
            Channel::One(0) => map,
            other => self.images.grey(map, other, self.scene)?,
        };
        Ok(Some(Bump::Heights { map, scale: scale * BUMP_HEIGHT * model_size }))
    }
}
