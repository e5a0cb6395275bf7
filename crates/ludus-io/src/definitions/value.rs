//! A typed expression as code. Constants are folded as it is built.

use glam::{Affine2, Vec2, Vec3};
use ludus_core::{Error, Result};
use ludus_scene::material::program::{Instruction, MAX_INSTRUCTIONS, MAX_STACK, Operation, stack_depth};
use ludus_scene::{Paint, TextureMap};
use std::fmt;

/// Each is its number of floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Type {
    Number = 1,
    Pair,
    Color,
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["a number", "a pair", "a colour"][*self as usize - 1])
    }
}

/// The forms that need no program, which raster, light sampling and cut-outs rely on.
#[derive(Clone, Copy, Debug)]
enum Plain {
    Constant(Vec3),
    /// The first or the second coordinates, scaled and moved.
    Uv(bool, Affine2),
    /// A constant times a texture. A number has its channel.
    Lookup(Paint, u8),
}

#[derive(Clone, Debug)]
pub struct Value {
    pub r#type: Type,
    pub code: Vec<Instruction>,
    plain: Option<Plain>,
}

impl Value {
    pub fn constant(r#type: Type, value: Vec3) -> Self {
        Self { r#type, code: vec![Instruction::Constant(value)], plain: Some(Plain::Constant(value)) }
    }

    pub fn number(value: f32) -> Self {
        Self::constant(Type::Number, Vec3::splat(value))
    }

    pub fn from_numbers(numbers: &[f64]) -> Option<Self> {
        match Vec::from_iter(numbers.iter().map(|it| it.clamp(-1e18, 1e18) as f32))[..] {
            [number] => Some(Self::number(number)),
            [u, v] => Some(Self::constant(Type::Pair, Vec3::new(u, v, 0.0))),
            [r, g, b] => Some(Self::constant(Type::Color, Vec3::new(r, g, b))),
            _ => None,
        }
    }

    pub fn uv(is_second: bool) -> Self {
        Self {
            r#type: Type::Pair,
            code: vec![Instruction::Uv { is_second }],
            plain: Some(Plain::Uv(is_second, Affine2::IDENTITY)),
        }
    }

    pub fn as_constant(&self) -> Option<Vec3> {
        if let Some(Plain::Constant(value)) = self.plain { Some(value) } else { None }
    }

    /// With the channel that a number takes. It is `None` for a number's texture that is to be a colour.
    pub fn as_paint(&self, wanted: Type) -> Option<(Paint, u8)> {
        match self.plain? {
            Plain::Constant(value) => Some((value.into(), 0)),
            Plain::Lookup(paint, channel) if self.r#type == wanted => Some((paint, channel)),
            _ => None,
        }
    }

    /// A texture at this pair. Without one, it is white.
    pub fn look_up(mut self, map: Option<TextureMap>, is_alpha: bool) -> Self {
        let r#type = if is_alpha { Type::Number } else { Type::Color };
        let Some(map) = map else { return Self::constant(r#type, Vec3::ONE) };
        let plain = match self.plain {
            Some(Plain::Uv(second_uvs, moved)) => {
                let map = TextureMap { second_uvs, image_from_uv: map.image_from_uv * moved, ..map };
                Some(Plain::Lookup(map.into(), 3 * u8::from(is_alpha)))
            }
            _ => None,
        };
        self.code.push(Instruction::Lookup { map, is_alpha });
        Self { r#type, code: self.code, plain }
    }

    /// Of the type that its operands share, where a number goes with any.
    pub fn apply(operation: Operation, operands: &[Self]) -> Result<Self> {
        let r#type = operands.iter().map(|it| it.r#type).max().unwrap_or(Type::Number);
        if operands.iter().any(|it| it.r#type != r#type && it.r#type != Type::Number) {
            return Err(Error::malformed(
                "a pair and a colour cannot be combined",
                "take a part of one, such as .x or .r",
            ));
        }
        let r#type = if operation <= Operation::Blue { Type::Number } else { r#type };
        if let Some(constants) = operands.iter().map(Self::as_constant).collect::<Option<Vec<_>>>() {
            return Ok(Self::constant(r#type, operation.apply(&constants)));
        }
        let code =
            Vec::from_iter(operands.iter().flat_map(|it| &it.code).copied().chain([Instruction::Apply(operation)]));
        if code.len() > MAX_INSTRUCTIONS {
            let message = format!("the expression takes more than {MAX_INSTRUCTIONS} instructions");
            return Err(Error::malformed(message, "simplify it, or bake it into a texture; a name counts at each use"));
        } else if stack_depth(&code) > MAX_STACK {
            let message = format!("the expression holds more than {MAX_STACK} values at once");
            return Err(Error::malformed(message, "write its deepest part first"));
        }
        Ok(Self { r#type, code, plain: plain_result(operation, operands, r#type) })
    }
}

fn plain_result(operation: Operation, operands: &[Value], result: Type) -> Option<Plain> {
    use Operation::*;
    let (varying, constant) = match (operation, operands) {
        (Red | Green | Blue, [Value { plain: Some(Plain::Lookup(paint, _)), .. }]) => {
            return Some(Plain::Lookup(Paint { factor: operation.apply(&[paint.factor]), ..*paint }, operation as u8));
        }
        (Add | Multiply, [first, second]) if first.as_constant().is_some() => (second, first.as_constant()?),
        (_, [first, second]) => (first, second.as_constant()?),
        _ => return None,
    };
    let after = |it: Vec3| operation.apply(&[it, constant]);
    match (operation, varying.plain.filter(|_| varying.r#type == result)?) {
        (Multiply | Divide, Plain::Lookup(paint, channel)) => {
            Some(Plain::Lookup(Paint { factor: after(paint.factor), ..paint }, channel))
        }
        (Multiply | Divide, Plain::Uv(set, moved)) => {
            Some(Plain::Uv(set, Affine2::from_scale(after(Vec3::ONE).truncate()) * moved))
        }
        (Add | Subtract, Plain::Uv(set, moved)) => {
            let step: Vec2 = after(Vec3::ZERO).truncate();
            Some(Plain::Uv(set, Affine2::from_translation(step) * moved))
        }
        _ => None,
    }
}
