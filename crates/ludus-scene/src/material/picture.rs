//! An expression's values over the unit square of texture coordinates.

use super::program::{Input, Instruction, run_program};
use crate::{Texels, Texture, TextureId, TextureMap};
use glam::{Vec2, Vec3, uvec2};
use std::collections::BTreeMap;
use std::sync::Arc;

const POINTS_AT_ONCE: usize = 64;

/// An expression with the textures that it looks up, so that it can be evaluated without its scene.
#[derive(Debug)]
pub struct Picture {
    code: Vec<Instruction>,
    textures: BTreeMap<TextureId, Arc<Texture>>,
    pub(crate) side: u32,
}

impl Picture {
    /// `code` leaves one value on the stack. It is evaluated at the centres of `side` by `side` cells.
    pub fn new(code: &[Instruction], side: u32, texture: impl Fn(TextureId) -> Arc<Texture>) -> Self {
        let looked_up = code.iter().filter_map(|instruction| match instruction {
            Instruction::Lookup { map, .. } => Some((map.texture, texture(map.texture))),
            _ => None,
        });
        Self { code: [code, &[Instruction::Store(Input::Color)]].concat(), textures: looked_up.collect(), side }
    }

    /// The value in each cell, in rows from the top.
    fn values(&self) -> Vec<Vec3> {
        let (side, count) = (self.side, self.side.pow(2));
        let centre = |index: u32| (uvec2(index % side, index / side).as_vec2() + 0.5) / side as f32;
        let sample = |map: &TextureMap, point: Vec2| map.sample(&self.textures[&map.texture], point);
        let mut all = Vec::with_capacity(count as usize + POINTS_AT_ONCE);
        for first in (0..count).step_by(POINTS_AT_ONCE) {
            let uvs: [Vec2; POINTS_AT_ONCE] = std::array::from_fn(|point| centre(first + point as u32));
            run_program(&self.code, |_| uvs, sample, |_, values| all.extend(values));
        }
        all.truncate(count as usize);
        all
    }

    pub fn mean(&self) -> Vec3 {
        self.values().into_iter().sum::<Vec3>() / self.side.pow(2) as f32
    }

    pub(crate) fn texels(&self) -> Texels {
        // A texture holds only finite numbers, and blending the largest floats can overflow.
        let texel = |value: Vec3| value.clamp(Vec3::MIN, Vec3::MAX).extend(1.0).into();
        Texels::Float(self.values().into_iter().map(texel).collect())
    }
}
