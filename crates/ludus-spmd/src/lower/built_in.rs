//! WGSL's built-in functions, by the formulas that its specification gives for them.

use super::arithmetic::{Operand, transposed};
use crate::builder::Builder;
use crate::ir::{Id, Op};
use naga::{BinaryOperator, MathFunction as Function, ScalarKind};
use std::f32::consts::{LN_2, LOG2_E};

/// `None` for a function that is not supported.
pub fn call(builder: &mut Builder, function: Function, arguments: &[Operand]) -> Option<Vec<Id>> {
    let (kind, all) = (arguments[0].kind(), Vec::from_iter(arguments.iter().map(|it| &it.scalars[..])));
    let (a, b) = (all[0], all[all.len().min(2) - 1]);
    Some(match function {
        Function::Dot if kind == ScalarKind::Float => vec![builder.dot(a, b)],
        Function::Dot => {
            let products = builder.each(Op::WordMultiply, &[a, b]);
            vec![builder.reduce(Op::WordAdd, &products)]
        }
        Function::Cross => cross(builder, a, b),
        Function::Length => vec![length(builder, a)],
        Function::Distance => {
            let offset = builder.each(Op::Subtract, &[a, b]);
            vec![length(builder, &offset)]
        }
        Function::Normalize => {
            // A length is a square root, so its reciprocal cannot overflow.
            let (length, one) = (length(builder, a), builder.float(1.0));
            let scale = builder.op(Op::Divide, &[one, length]);
            builder.each(Op::Multiply, &[a, &[scale]])
        }
        Function::Reflect => {
            let height = builder.dot(a, b);
            let twice = builder.with_float(Op::Multiply, height, 2.0);
            let offset = builder.each(Op::Multiply, &[&[twice], b]);
            builder.each(Op::Subtract, &[a, &offset])
        }
        Function::Transpose => transposed(&arguments[0].columns()?).concat(),
        Function::Determinant => match &arguments[0].columns()?[..] {
            [first, second] => vec![minor(builder, first, second, [0, 1])],
            [first, second, third] => {
                let crossed = cross(builder, second, third);
                vec![builder.dot(first, &crossed)]
            }
            _ => return None,
        },
        _ => {
            let mut is_supported = true;
            let results = builder.each_with(&all, |builder, scalars| {
                let result = of_scalars(builder, function, kind, scalars);
                is_supported &= result.is_some();
                result.unwrap_or(scalars[0])
            });
            is_supported.then_some(results)?
        }
    })
}

fn length(builder: &mut Builder, vector: &[Id]) -> Id {
    if let [scalar] = vector {
        return builder.op(Op::Abs, &[*scalar]);
    }
    let squared = builder.dot(vector, vector);
    builder.op(Op::Sqrt, &[squared])
}

fn minor(builder: &mut Builder, a: &[Id], b: &[Id], [i, j]: [usize; 2]) -> Id {
    let products = builder.each(Op::Multiply, &[&[a[i], a[j]], &[b[j], b[i]]]);
    builder.op(Op::Subtract, &products)
}

fn cross(builder: &mut Builder, a: &[Id], b: &[Id]) -> Vec<Id> {
    [[1, 2], [2, 0], [0, 1]].map(|axes| minor(builder, a, b, axes)).into()
}

/// The functions that treat each component alone.
fn of_scalars(builder: &mut Builder, function: Function, kind: ScalarKind, arguments: &[Id]) -> Option<Id> {
    use ScalarKind::{Float, Sint, Uint};
    let x = arguments[0];
    let direct = match (function, kind) {
        (Function::Abs, Float) => Op::Abs,
        (Function::Min, Float) => Op::Min,
        (Function::Max, Float) => Op::Max,
        (Function::Min, Uint) => Op::WordMin,
        (Function::Max, Uint) => Op::WordMax,
        (Function::Floor, _) => Op::Floor,
        (Function::Ceil, _) => Op::Ceil,
        (Function::Trunc, _) => Op::Trunc,
        (Function::Round, _) => Op::Round,
        (Function::Sqrt, _) => Op::Sqrt,
        (Function::Exp2, _) => Op::Exp2,
        (Function::Log2, _) => Op::Log2,
        (Function::Sin, _) => Op::Sin,
        (Function::Cos, _) => Op::Cos,
        (Function::Atan2, _) => Op::Atan2,
        (Function::ReverseBits, _) => Op::ReverseBits,
        (Function::CountOneBits, _) => Op::CountOnes,
        (Function::Abs, Sint) => return Some(builder.negated_by(x, x)),
        (Function::Abs, _) => return Some(x),
        (Function::Min | Function::Max, _) => {
            let order = if function == Function::Min { BinaryOperator::Less } else { BinaryOperator::Greater };
            let is_first = builder.scalar_binary(order, kind, x, arguments[1]);
            return Some(builder.select(is_first, x, arguments[1]));
        }
        (Function::Clamp, _) => {
            let raised = of_scalars(builder, Function::Max, kind, &arguments[..2])?;
            return of_scalars(builder, Function::Min, kind, &[raised, arguments[2]]);
        }
        (_, Float) => return composed(builder, function, arguments),
        _ => return None,
    };
    Some(builder.op(direct, arguments))
}

/// The functions of floats that take several operations.
fn composed(builder: &mut Builder, function: Function, arguments: &[Id]) -> Option<Id> {
    let (x, y, z) = (arguments[0], arguments[1 % arguments.len()], arguments[2 % arguments.len()]);
    let [zero, one] = [0.0, 1.0].map(|it| builder.float(it));
    let (last, operands) = match function {
        Function::Saturate => (Op::Min, vec![builder.op(Op::Max, &[x, zero]), one]),
        Function::Fract => (Op::Subtract, vec![x, builder.op(Op::Floor, &[x])]),
        Function::InverseSqrt => (Op::Divide, vec![one, builder.op(Op::Sqrt, &[x])]),
        Function::Fma => (Op::Add, vec![builder.op(Op::Multiply, &[x, y]), z]),
        Function::Step => (Op::SelectFloat, vec![builder.op(Op::AtMost, &[x, y]), one, zero]),
        Function::Exp => (Op::Exp2, vec![builder.with_float(Op::Multiply, x, LOG2_E)]),
        Function::Log => (Op::Multiply, vec![builder.op(Op::Log2, &[x]), builder.float(LN_2)]),
        Function::Tan => (Op::Divide, vec![builder.op(Op::Sin, &[x]), builder.op(Op::Cos, &[x])]),
        Function::Atan => (Op::Atan2, vec![x, one]),
        Function::Pow => {
            let logarithm = builder.op(Op::Log2, &[x]);
            (Op::Exp2, vec![builder.op(Op::Multiply, &[y, logarithm])])
        }
        Function::Mix => {
            let rest = builder.op(Op::Subtract, &[one, z]);
            (Op::Add, builder.each(Op::Multiply, &[&[x, y], &[rest, z]]))
        }
        Function::Sign => {
            let sides = builder.each(Op::Less, &[&[zero, x], &[x, zero]]);
            (Op::Subtract, builder.each(Op::SelectFloat, &[&sides, &[one], &[zero]]))
        }
        Function::Asin | Function::Acos => {
            let factors = [builder.op(Op::Subtract, &[one, x]), builder.op(Op::Add, &[one, x])];
            let squared = builder.op(Op::Multiply, &factors);
            let other = builder.op(Op::Sqrt, &[squared]);
            (Op::Atan2, if function == Function::Asin { vec![x, other] } else { vec![other, x] })
        }
        _ => return None,
    };
    Some(builder.op(last, &operands))
}
