//! The texture statements of an MTL file, and their images.

use super::statements::{Statement, unquoted};
use crate::images::Encoding;
use crate::report::{Locate, Report};
use crate::source::Folder;
use crate::source::text::{Numbers, shown, split_word, trimmed};
use glam::{Affine2, Vec2, Vec3, Vec4};
use ludus_core::Result;
use ludus_math::color::luminance;
use ludus_scene::{SceneBuilder, Texels, Texture, TextureId, TextureMap, Wrap};
use std::collections::HashMap;
use std::path::PathBuf;

/// The options that take numbers, with how many they take at most.
const NUMBER_OPTIONS: [(&str, usize); 7] =
    [("-s", 3), ("-o", 3), ("-t", 3), ("-mm", 2), ("-bm", 1), ("-boost", 1), ("-texres", 1)];
const WORD_OPTIONS: [&str; 7] = ["-clamp", "-imfchan", "-colorspace", "-blendu", "-blendv", "-cc", "-type"];

/// What a map of single numbers takes from its image.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Channel {
    /// From 0 for red to 3 for alpha.
    One(u8),
    Luminance,
}

/// What a texture statement says: options, and a file's name before, between or after them.
pub struct Options<'a> {
    pub name: &'a [u8],
    scale: Vec2,
    offset: Vec2,
    wrap: Wrap,
    pub bump_multiplier: f32,
    /// What black and white stand for.
    range: [f32; 2],
    pub channel: Option<Channel>,
    is_srgb: Option<bool>,
    /// An option that would change the picture, and is not read.
    unread: Option<&'a [u8]>,
}

impl<'a> Options<'a> {
    pub fn of(mut rest: &'a [u8]) -> Self {
        let mut options = Self {
            name: &[],
            scale: Vec2::ONE,
            offset: Vec2::ZERO,
            wrap: Wrap::Repeat,
            bump_multiplier: 1.0,
            range: [0.0, 1.0],
            channel: None,
            is_srgb: None,
            unread: None,
        };
        // All that is left of the line where the name begins.
        let mut from_name = None;
        while let (word @ [_, ..], after) = split_word(rest) {
            let is_quoted = options.name.starts_with(b"\"") && unquoted(options.name) == options.name;
            if let Some(after) = (!is_quoted).then(|| options.take_option(word, after)).flatten() {
                rest = after;
            } else if from_name.is_none()
                && word.len() > 1
                && word[0] == b'-'
                && !word.contains(&b'.')
                && !after.is_empty()
            {
                options.unread = Some(word);
                rest = take_numbers(after, 3).1;
            } else {
                let start: &[u8] = from_name.get_or_insert(rest);
                (options.name, rest) = (trimmed(&start[..start.len() - after.len()]), after);
            }
        }
        options
    }

    /// Returns the text after the option's arguments, or nothing if `word` is no option.
    fn take_option(&mut self, word: &'a [u8], after: &'a [u8]) -> Option<&'a [u8]> {
        let is = |name: &str| word.eq_ignore_ascii_case(name.as_bytes());
        if let Some(&(option, most)) = NUMBER_OPTIONS.iter().find(|it| is(it.0)) {
            let (numbers, rest) = take_numbers(after, most);
            let (first, second) = (*numbers.first()?, numbers.get(1).copied());
            match option {
                _ if !numbers.iter().all(|it| it.is_finite()) => self.unread = Some(word),
                "-s" => self.scale = Vec2::new(first, second.unwrap_or(1.0)),
                "-o" => self.offset = Vec2::new(first, second.unwrap_or(0.0)),
                "-mm" => self.range = [first, first + second.unwrap_or(1.0)],
                "-bm" => self.bump_multiplier = first,
                "-t" if numbers.iter().any(|&it| it != 0.0) => self.unread = Some(word),
                _ => {}
            }
            return Some(rest);
        }
        let (option, (value, rest)) = (WORD_OPTIONS.into_iter().find(|it| is(it))?, split_word(after));
        match (option, &value.to_ascii_lowercase()[..]) {
            ("-clamp", b"on") => self.wrap = Wrap::Clamp,
            ("-imfchan", b"l") => self.channel = Some(Channel::Luminance),
            ("-imfchan", letter) => {
                let place = [b"r", b"g", b"b", b"m", b"a"].iter().position(|it| *it == letter);
                self.channel = place.map(|place| Channel::One(place.min(3) as u8));
            }
            ("-colorspace", space) => self.is_srgb = Some(space == b"srgb"),
            _ => {}
        }
        Some(rest)
    }
}

fn take_numbers(mut rest: &[u8], most: usize) -> (Vec<f32>, &[u8]) {
    let mut numbers = Vec::new();
    while let (word, after) = split_word(rest)
        && let Some(number) = Numbers::default().single(word).filter(|_| numbers.len() < most)
    {
        numbers.push(number as f32);
        rest = after;
    }
    (numbers, rest)
}

/// What an image's content says about its use.
#[derive(Clone, Copy)]
pub struct Looks {
    pub has_alpha: bool,
    /// JPEG leaves a grey image a little colour.
    pub is_nearly_grey: bool,
    /// As a normal map is.
    pub is_bluish: bool,
}

/// The images that a model's materials have read.
pub struct Images<'a> {
    /// That of the model.
    folder: Folder<'a>,
    /// With whether each is sRGB.
    textures: HashMap<(PathBuf, bool), Result<TextureId>>,
    looks: HashMap<TextureId, Looks>,
    channels: HashMap<(TextureId, Channel), TextureId>,
}

impl<'a> Images<'a> {
    pub fn new(folder: Folder<'a>) -> Self {
        let (textures, looks, channels) = Default::default();
        Self { folder, textures, looks, channels }
    }

    pub fn map(
        &mut self,
        statement: &Statement,
        options: &Options,
        is_srgb: bool,
        scene: &mut SceneBuilder,
        report: &mut Report,
    ) -> Result<TextureMap> {
        let &Options { name, scale, offset, wrap, range, .. } = options;
        let (beside, is_srgb) = (self.folder.beside(statement.file), options.is_srgb.unwrap_or(is_srgb));
        let texture = self.textures.entry((beside.locate(unquoted(name)), is_srgb)).or_insert_with(|| {
            let read =
                |folder: Folder| folder.read_texture(name, if is_srgb { Encoding::Srgb } else { Encoding::Linear });
            // Some programs write a path from the model's folder, though the library lies in another.
            let is_elsewhere = beside.locate(name) != self.folder.locate(name);
            let texture =
                read(beside).or_else(|error| is_elsewhere.then(|| read(self.folder).ok()).flatten().ok_or(error));
            texture.map(|texture| scene.add_texture(texture.into()))
        });
        let texture = texture.clone().map_err(|error| error.at(statement.locate()))?;
        if let Some(option) = options.unread {
            report.loss(statement, format!("the texture option \"{}\" is not read", shown(option)));
        }
        // The options count the second coordinate up the image.
        let flip = Affine2::from_cols(Vec2::X, -Vec2::Y, Vec2::Y);
        let image_from_uv = flip * Affine2::from_scale_angle_translation(scale, 0.0, offset) * flip;
        let map =
            TextureMap { image_from_uv, wrap: [wrap; 2], range: range.map(Vec3::splat), ..TextureMap::new(texture) };
        Ok(map.fitted(&scene.textures[texture]))
    }

    pub fn looks(&mut self, id: TextureId, scene: &SceneBuilder) -> Looks {
        *self.looks.entry(id).or_insert_with(|| {
            let (mut sum, mut spread, mut count, mut has_alpha) = (glam::DVec3::ZERO, 0.0, 0.0, false);
            for texel in scene.textures[id].iter() {
                let color = texel.truncate().as_dvec3();
                (sum, spread, count) = (sum + color, spread + color.max_element() - color.min_element(), count + 1.0);
                has_alpha |= texel.w < 1.0;
            }
            let mean = (sum / count).as_vec3();
            Looks { has_alpha, is_nearly_grey: spread < 0.02 * count, is_bluish: mean.z > mean.x.max(mean.y) + 0.1 }
        })
    }

    /// The same map, over a grey image of one of its channels.
    pub fn grey(&mut self, map: TextureMap, channel: Channel, scene: &mut SceneBuilder) -> Result<TextureMap> {
        if let Some(&texture) = self.channels.get(&(map.texture, channel)) {
            return Ok(TextureMap { texture, ..map });
        }
        let source = &scene.textures[map.texture];
        let values = source.iter().map(|texel| match channel {
            Channel::One(place) => Vec3::splat(texel[place.into()]).extend(1.0),
            Channel::Luminance => Vec3::splat(luminance(texel.truncate())).extend(1.0),
        });
        let texels = match source.texels() {
            Texels::Linear8(_) => {
                Texels::Linear8(values.map(|it| (it * 255.0).round().to_array().map(|it| it as u8)).collect())
            }
            _ => Texels::Float(values.map(Vec4::into).collect()),
        };
        let ([width, height], tiles) = (source.size(), source.tiles().cloned());
        let texture = scene.add_texture(Texture::new(width, height, texels)?.with_tiles(tiles).into());
        self.channels.insert((map.texture, channel), texture);
        Ok(TextureMap { texture, ..map })
    }
}
