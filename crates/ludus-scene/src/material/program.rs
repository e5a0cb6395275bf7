//! A material's expressions, as a short program for a stack machine. The tracers run it with `program.wgsl`.
//!
//! A program has no branch and no loop. Every value is three floats: a number fills all three, and a pair the first
//! two. No operation gives anything but a finite value.

use crate::{Coat, Metal, Paint, Scalar, Surface, TextureMap};
use glam::{Vec2, Vec3, Vec4};
use std::f32::consts::TAU;

pub const MAX_INSTRUCTIONS: usize = 256;
pub const MAX_STACK: usize = 8;
/// The square of this is still finite.
const GREATEST: f32 = 1e18;

/// The operations, in order of how many operands each takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Operation {
    Red,
    Green,
    Blue,
    Floor,
    Fract,
    Abs,
    Sqrt,
    Sin,
    Cos,
    Exp,
    Add,
    Subtract,
    Multiply,
    Divide,
    Min,
    Max,
    Pow,
    Step,
    Mix,
    Join,
}

impl Operation {
    pub fn arity(self) -> usize {
        1 + usize::from(self >= Self::Add) + usize::from(self >= Self::Mix)
    }

    pub fn apply(self, values: &[Vec3]) -> Vec3 {
        let [a, b, c] = [0, 1, 2].map(|place| values.get(place).copied().unwrap_or_default());
        self.of(a, b, c)
    }

    /// This must match `apply` in `program.wgsl`.
    #[inline(always)]
    fn of(self, a: Vec3, b: Vec3, c: Vec3) -> Vec3 {
        // The angle is reduced first, because a GPU's sine is only accurate near zero.
        let angle = || a - TAU * (a / TAU + 0.5).floor();
        let exp = |power: Vec3| power.min(Vec3::splat(40.0)).exp();
        let result = match self {
            Self::Red => Vec3::splat(a.x),
            Self::Green => Vec3::splat(a.y),
            Self::Blue => Vec3::splat(a.z),
            Self::Floor => a.floor(),
            Self::Fract => a - a.floor(),
            Self::Abs => a.abs(),
            Self::Sqrt => a.max(Vec3::ZERO).sqrt(),
            Self::Sin => angle().map(f32::sin),
            Self::Cos => angle().map(f32::cos),
            Self::Exp => exp(a),
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => Vec3::select(b.abs().cmplt(Vec3::splat(1.0 / GREATEST)), Vec3::ZERO, a / b),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Pow => exp(b * a.max(Vec3::splat(1e-30)).ln()),
            Self::Step => Vec3::from(b.cmpge(a)),
            Self::Mix => a + (b - a) * c,
            Self::Join => Vec3::new(a.x, b.x, c.x),
        };
        result.clamp(Vec3::splat(-GREATEST), Vec3::splat(GREATEST))
    }
}

/// What a program can set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Color,
    /// A metal's reflectance, or a sheet's transmittance.
    SecondColor,
    /// The weight of a mix's second part, or of the metal.
    Weight,
    /// The roughness along both axes.
    Roughness,
    RoughnessAcross,
    Transmission,
    CoatRoughness,
    /// Some of the numbers of a user's BSDF.
    Own {
        first: u8,
        count: u8,
    },
}

impl Input {
    /// Sets this input. A colour input takes `paint`, and a scalar input takes one channel of it. A surface that has no
    /// such input stays as it is.
    pub fn set(self, surface: &mut Surface, coat: &mut Option<Coat>, paint: Paint, channel: u8) {
        use Surface::*;
        let color = Paint { factor: paint.factor.max(Vec3::ZERO), ..paint };
        let number = Scalar { factor: color.factor.x.min(100.0), map: paint.map, channel };
        match (self, surface) {
            (Self::Own { first, count }, Custom { inputs, .. }) => {
                let count = usize::from(count);
                inputs[first.into()..][..count].copy_from_slice(&paint.factor.to_array()[..count])
            }
            (Self::CoatRoughness, _) => coat.iter_mut().for_each(|coat| coat.roughness.widths = [number; 2]),
            (
                Self::Color,
                Diffuse { reflectance: own }
                | DiffuseTransmission { reflectance: own, .. }
                | DiffuseConductorMix { reflectance: own, .. }
                | MetallicRoughness { base_color: own, .. }
                | CosinePower { base_color: own, .. }
                | Custom { color: own, .. },
            )
            | (
                Self::SecondColor,
                DiffuseTransmission { transmittance: own, .. }
                | Conductor { metal: Metal::Reflectance(own), .. }
                | DiffuseConductorMix { metal: Metal::Reflectance(own), .. },
            ) => *own = color,
            (
                Self::Weight,
                Mix { weight: own, .. }
                | DiffuseConductorMix { weight: own, .. }
                | MetallicRoughness { metallic: own, .. },
            )
            | (Self::Roughness, MetallicRoughness { roughness: own, .. } | CosinePower { roughness: own, .. })
            | (Self::Transmission, MetallicRoughness { transmission: own, .. }) => *own = number,
            (
                Self::Roughness | Self::RoughnessAcross,
                Conductor { roughness, .. } | DiffuseConductorMix { roughness, .. } | Dielectric { roughness, .. },
            ) => roughness.widths[usize::from(self == Self::RoughnessAcross)..].fill(number),
            _ => {}
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Instruction {
    Constant(Vec3),
    Uv {
        is_second: bool,
    },
    /// Replaces a pair of coordinates on the stack by the colour of a texture there, or by its alpha.
    Lookup {
        map: TextureMap,
        is_alpha: bool,
    },
    Apply(Operation),
    Store(Input),
}

/// The most values that these instructions keep on the stack at once.
pub fn stack_depth(code: &[Instruction]) -> usize {
    let heights = code.iter().scan(0, |height: &mut usize, instruction| {
        *height = match instruction {
            Instruction::Constant(_) | Instruction::Uv { .. } => *height + 1,
            Instruction::Lookup { .. } => *height,
            Instruction::Apply(operation) => *height + 1 - operation.arity(),
            Instruction::Store(_) => *height - 1,
        };
        Some(*height)
    });
    heights.max().unwrap_or(0)
}

/// Runs a program at `N` points together, so that they share the cost of interpreting it. `uv` gives their first or
/// their second coordinates, and `sample` a map's value at a point of its image.
pub fn run_program<const N: usize>(
    code: &[Instruction],
    uv: impl Fn(bool) -> [Vec2; N],
    sample: impl Fn(&TextureMap, Vec2) -> Vec4,
    mut store: impl FnMut(Input, [Vec3; N]),
) {
    // Every operation is given three operands, and ignores those that it does not take.
    let (mut stack, mut height) = ([[Vec3::ZERO; N]; MAX_STACK + 2], 0);
    for instruction in code {
        match instruction {
            Instruction::Constant(value) => (stack[height], height) = ([*value; N], height + 1),
            Instruction::Uv { is_second } => {
                (stack[height], height) = (uv(*is_second).map(|it| it.extend(0.0)), height + 1)
            }
            Instruction::Lookup { map, is_alpha } => {
                for value in &mut stack[height - 1] {
                    let texel = sample(map, map.image_from_uv.transform_point2(value.truncate()));
                    *value = if *is_alpha { Vec3::splat(texel.w) } else { texel.truncate() };
                }
            }
            Instruction::Apply(operation) => {
                height = height + 1 - operation.arity();
                let [a, b, c] = stack[height - 1..].first_chunk_mut().expect("the stack has two spare places");
                (0..N).for_each(|point| a[point] = operation.of(a[point], b[point], c[point]));
            }
            Instruction::Store(input) => {
                height -= 1;
                store(*input, stack[height]);
            }
        }
    }
}
