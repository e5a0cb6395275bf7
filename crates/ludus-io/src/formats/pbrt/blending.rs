//! Textures that are made of other textures.
//!
//! A material input is one image within a range of colours, which holds any product or blend of one image and
//! constants exactly. Whatever reads several images is baked into one.

use super::Importer;
use super::lexer::Place;
use glam::{Affine2, Vec2, Vec3};
use ludus_core::Result;
use ludus_scene::{MaterialId, MeshData, Paint, Texels, Texture, TextureFilter, TextureMap, Wrap};
use rayon::prelude::*;

/// The sides of a texture that is baked over the unit square. Hard edges need at least the lesser.
const BAKED_SIDES: [f32; 2] = [1024.0, 2048.0];

impl Importer<'_> {
    /// `formula` of the inputs, at every point. It must be affine in each of them.
    pub fn combine<const N: usize>(
        &mut self,
        inputs: [Paint; N],
        place: &Place,
        formula: impl Fn([Vec3; N]) -> Vec3 + Sync,
    ) -> Result<Paint> {
        let maps: Vec<TextureMap> = inputs.iter().filter_map(|input| input.map).collect();
        let at_end =
            |end: usize| formula(inputs.map(|input| input.factor * input.map.map_or(Vec3::ONE, |map| map.range[end])));
        Ok(match (&maps[..], [at_end(0), at_end(1)]) {
            ([], [constant, _]) => constant.into(),
            (&[map], [Vec3::ZERO, factor]) => {
                Paint { factor, map: Some(TextureMap { range: [Vec3::ZERO, Vec3::ONE], ..map }) }
            }
            (&[map], range) => TextureMap { range, ..map }.into(),
            _ => self.bake(inputs, &maps, place, formula)?.into(),
        })
    }

    fn bake<const N: usize>(
        &mut self,
        inputs: [Paint; N],
        maps: &[TextureMap],
        place: &Place,
        formula: impl Fn([Vec3; N]) -> Vec3 + Sync,
    ) -> Result<TextureMap> {
        let textures = &self.scene.textures;
        let size_of = |map: &TextureMap| Vec2::from(textures[map.texture].size().map(|side| side as f32));
        let layout = |map: &TextureMap| (map.image_from_uv, map.wrap, map.filter);
        let are_aligned = maps.iter().all(|map| layout(map) == layout(&maps[0]));
        let (baked, size) = if are_aligned {
            self.report.note(place, "a texture that combines several images is baked into one");
            let largest = maps.iter().map(size_of).fold(Vec2::ONE, Vec2::max);
            (TextureMap { range: [Vec3::ZERO, Vec3::ONE], ..maps[0] }, largest)
        } else {
            self.report.note(place, "a texture that combines differently scaled ones is baked over the unit square");
            let density = |map: &TextureMap| map.image_from_uv.matrix2.abs().transpose() * size_of(map);
            let densest = maps.iter().map(density).fold(Vec2::splat(BAKED_SIDES[0]), Vec2::max);
            if densest.max_element() > BAKED_SIDES[1] {
                let message = format!("a baked texture loses detail, to fit {} texels a side", BAKED_SIDES[1]);
                self.report.loss(place, message);
            }
            let image_from_uv = Affine2::from_cols(Vec2::X, -Vec2::Y, Vec2::Y);
            let map = TextureMap { image_from_uv, filter: TextureFilter::Bilinear, ..TextureMap::new(maps[0].texture) };
            (map, densest.min(Vec2::splat(BAKED_SIDES[1])))
        };
        let ([width, height], uv_from_image) = (size.as_uvec2().to_array(), baked.image_from_uv.inverse());
        let texel = |index: u32| {
            let point = (Vec2::new((index % width) as f32, (index / width) as f32) + 0.5)
                / Vec2::new(width as f32, height as f32);
            let sample = |map: TextureMap| {
                let own = if are_aligned { point } else { (map.image_from_uv * uv_from_image).transform_point2(point) };
                map.sample(&textures[map.texture], own).truncate()
            };
            formula(inputs.map(|input| input.factor * input.map.map_or(Vec3::ONE, sample))).extend(1.0).to_array()
        };
        let texels = Texels::Float((0..width * height).into_par_iter().map(texel).collect());
        let texture = Texture::new(width, height, texels).map_err(place.blame())?;
        let texture = self.scene.add_texture(texture.into());
        let repeats = |map: &TextureMap| {
            let steps = map.image_from_uv.matrix2.to_cols_array();
            map.wrap == [Wrap::Repeat; 2] && steps.iter().all(|step| step.fract() == 0.0)
        };
        let limited = &mut self.textures.of_unit_square;
        if maps.iter().any(|map| limited.contains(&map.texture) || !(are_aligned || repeats(map))) {
            limited.insert(texture);
        }
        Ok(TextureMap { texture, ..baked })
    }

    /// Reports a mesh whose coordinates leave the square over which one of its textures is baked.
    pub fn report_repeated_bake(&mut self, material: MaterialId, mesh: &MeshData, place: &Place) {
        let limited = &self.textures.of_unit_square;
        if !limited.is_empty()
            && self.scene.any_part(material, |part| part.maps().any(|map| limited.contains(&map.texture)))
            && mesh.uvs.iter().any(|uv| (uv - 0.5).abs().max_element() > 0.501)
        {
            self.report.loss(place, "a baked texture repeats outside the unit square, where its parts do not");
        }
    }
}
