//! WGSL's operators and conversions, one scalar at a time.

use crate::builder::Builder;
use crate::ir::{Id, Op};
use naga::{BinaryOperator, ScalarKind, TypeInner, UnaryOperator};

pub struct Operand {
    pub scalars: Vec<Id>,
    pub ty: TypeInner,
}

impl Operand {
    pub fn kind(&self) -> ScalarKind {
        self.ty.scalar_kind().unwrap_or(ScalarKind::Float)
    }

    /// `None` unless it is a matrix.
    pub fn columns(&self) -> Option<Vec<Vec<Id>>> {
        let TypeInner::Matrix { rows, .. } = self.ty else { return None };
        Some(self.scalars.chunks(rows as usize).map(Vec::from).collect())
    }
}

pub fn transposed(columns: &[Vec<Id>]) -> Vec<Vec<Id>> {
    (0..columns[0].len()).map(|row| columns.iter().map(|column| column[row]).collect()).collect()
}

impl Builder {
    /// Applies an operation to each component. An operand of one scalar stands for all of them.
    pub fn each(&mut self, op: Op, operands: &[&[Id]]) -> Vec<Id> {
        self.each_with(operands, |builder, scalars| builder.op(op, scalars))
    }

    pub fn each_with(&mut self, operands: &[&[Id]], mut make: impl FnMut(&mut Self, &[Id]) -> Id) -> Vec<Id> {
        let length = operands.iter().map(|it| it.len()).max().unwrap_or(0);
        (0..length).map(|place| make(self, &Vec::from_iter(operands.iter().map(|it| it[place % it.len()])))).collect()
    }

    pub fn reduce(&mut self, op: Op, scalars: &[Id]) -> Id {
        scalars[1..].iter().fold(scalars[0], |sum, &term| self.op(op, &[sum, term]))
    }

    pub fn dot(&mut self, a: &[Id], b: &[Id]) -> Id {
        let products = self.each(Op::Multiply, &[a, b]);
        self.reduce(Op::Add, &products)
    }

    /// An operation whose second operand is a constant.
    pub fn with_float(&mut self, op: Op, a: Id, b: f32) -> Id {
        let b = self.float(b);
        self.op(op, &[a, b])
    }

    /// Negates an integer in the lanes where `signs` is negative.
    pub fn negated_by(&mut self, word: Id, signs: Id) -> Id {
        let highest = self.word(31);
        let ones = self.op(Op::SignedShiftRight, &[signs, highest]);
        let complement = self.op(Op::Xor, &[word, ones]);
        self.op(Op::WordSubtract, &[complement, ones])
    }

    pub fn scalar_binary(&mut self, op: BinaryOperator, kind: ScalarKind, a: Id, b: Id) -> Id {
        use BinaryOperator as Source;
        use ScalarKind::{Bool, Float, Sint};
        let opposite = |this: &mut Self, op, a, b| {
            let holds = this.scalar_binary(op, kind, a, b);
            this.op(Op::Not, &[holds])
        };
        let direct = match (op, kind) {
            (Source::Add, Float) => Op::Add,
            (Source::Add, _) => Op::WordAdd,
            (Source::Subtract, Float) => Op::Subtract,
            (Source::Subtract, _) => Op::WordSubtract,
            (Source::Multiply, Float) => Op::Multiply,
            (Source::Multiply, _) => Op::WordMultiply,
            (Source::Divide, Float) => Op::Divide,
            (Source::Divide, Sint) => {
                let sizes = [self.negated_by(a, a), self.negated_by(b, b)];
                let (quotient, signs) = (self.op(Op::WordDivide, &sizes), self.op(Op::Xor, &[a, b]));
                return self.negated_by(quotient, signs);
            }
            (Source::Divide, _) => Op::WordDivide,
            (Source::Modulo, _) => return self.remainder(kind, a, b),
            (Source::Equal, Float) => Op::Equal,
            (Source::Equal, Bool) => return opposite(self, Source::NotEqual, a, b),
            (Source::Equal, _) => Op::WordEqual,
            (Source::NotEqual | Source::ExclusiveOr, Bool) => Op::Differ,
            (Source::NotEqual, _) => return opposite(self, Source::Equal, a, b),
            (Source::Less, Float) => Op::Less,
            (Source::Less, Sint) => Op::SignedLess,
            (Source::Less, _) => Op::WordLess,
            (Source::LessEqual, Float) => Op::AtMost,
            (Source::LessEqual, _) => return opposite(self, Source::Less, b, a),
            (Source::Greater, _) => return self.scalar_binary(Source::Less, kind, b, a),
            (Source::GreaterEqual, _) => return self.scalar_binary(Source::LessEqual, kind, b, a),
            (Source::And, Bool) | (Source::LogicalAnd, _) => Op::Both,
            (Source::InclusiveOr, Bool) | (Source::LogicalOr, _) => Op::Either,
            (Source::And, _) => Op::And,
            (Source::InclusiveOr, _) => Op::Or,
            (Source::ExclusiveOr, _) => Op::Xor,
            (Source::ShiftLeft, _) => Op::ShiftLeft,
            (Source::ShiftRight, Sint) => Op::SignedShiftRight,
            (Source::ShiftRight, _) => Op::ShiftRight,
        };
        self.op(direct, &[a, b])
    }

    fn remainder(&mut self, kind: ScalarKind, a: Id, mut b: Id) -> Id {
        if kind != ScalarKind::Float {
            // An integer's remainder by zero is zero, as it is by one.
            let [zero, one] = [0, 1].map(|it| self.word(it));
            let is_zero = self.op(Op::WordEqual, &[b, zero]);
            b = self.select(is_zero, one, b);
        }
        let mut quotient = self.scalar_binary(BinaryOperator::Divide, kind, a, b);
        if kind == ScalarKind::Float {
            quotient = self.op(Op::Trunc, &[quotient]);
        }
        let product = self.scalar_binary(BinaryOperator::Multiply, kind, quotient, b);
        self.scalar_binary(BinaryOperator::Subtract, kind, a, product)
    }
}

pub fn unary(builder: &mut Builder, op: UnaryOperator, operand: &Operand) -> Vec<Id> {
    let (scalars, [zero, ones]) = (&operand.scalars[..], [0, u32::MAX].map(|it| [builder.word(it)]));
    match (op, operand.kind()) {
        (UnaryOperator::Negate, ScalarKind::Float) => builder.each(Op::Negate, &[scalars]),
        (UnaryOperator::Negate, _) => builder.each(Op::WordSubtract, &[&zero, scalars]),
        (UnaryOperator::LogicalNot, _) => builder.each(Op::Not, &[scalars]),
        (UnaryOperator::BitwiseNot, _) => builder.each(Op::Xor, &[scalars, &ones]),
    }
}

pub fn binary(builder: &mut Builder, op: BinaryOperator, left: &Operand, right: &Operand) -> Vec<Id> {
    let is_product = op == BinaryOperator::Multiply && left.scalars.len() > 1 && right.scalars.len() > 1;
    // A vector is a row on the left of a matrix, and a column on its right.
    let (rows, columns) = match (left.columns(), right.columns()) {
        (Some(matrix), columns) if is_product => (transposed(&matrix), columns.unwrap_or(vec![right.scalars.clone()])),
        (None, Some(columns)) if is_product => (vec![left.scalars.clone()], columns),
        _ => {
            let operands = [&left.scalars[..], &right.scalars];
            return builder.each_with(&operands, |builder, it| builder.scalar_binary(op, left.kind(), it[0], it[1]));
        }
    };
    let pairs = columns.iter().flat_map(|column| rows.iter().map(move |row| (row, column)));
    pairs.map(|(row, column)| builder.dot(row, column)).collect()
}

/// A conversion, or with `converts` false a bitcast.
pub fn cast(builder: &mut Builder, operand: &Operand, to: ScalarKind, converts: bool) -> Vec<Id> {
    use ScalarKind::{Bool, Float, Sint, Uint};
    let (scalars, from) = (&operand.scalars[..], operand.kind());
    let number = |builder: &mut Builder, kind: ScalarKind, value: u8| {
        [if kind == Float { builder.float(value.into()) } else { builder.word(value.into()) }]
    };
    let op = match (from, to, converts) {
        (Float, Float, _) | (Bool, Bool, _) | (Sint | Uint, Sint | Uint, _) => return scalars.to_vec(),
        (Bool, ..) => {
            let (one, zero) = (number(builder, to, 1), number(builder, to, 0));
            return builder.each(Op::select(builder.node(one[0]).kind), &[scalars, &one, &zero]);
        }
        (_, Bool, _) => {
            let [zero] = number(builder, from, 0);
            return scalars.iter().map(|&it| builder.scalar_binary(BinaryOperator::NotEqual, from, it, zero)).collect();
        }
        (Float, _, false) => Op::ToBits,
        (_, _, false) => Op::AsFloat,
        (Float, Sint, _) => Op::ToSigned,
        (Float, ..) => Op::ToWord,
        (Sint, ..) => Op::SignedToFloat,
        _ => Op::WordToFloat,
    };
    builder.each(op, &[scalars])
}
