//! What is known of a value before a shader runs.

use std::rc::Rc;
use wgpu::naga::BinaryOperator;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Any,
    /// A `u32`, or a `bool` as zero or one. Zero also stands for the zero value of any other type.
    Known(u32),
    /// The first fields of a struct, or elements of an array or a vector. The last entry stands for all that follow.
    Fields(Rc<[Value]>),
    /// A pointer into a function's own variable: the variable's number, and then the fields that lead to the place. If
    /// `is_exact` is false, it points to an unknown part of that place.
    Pointer {
        path: Rc<[u32]>,
        is_exact: bool,
    },
}

impl Value {
    pub fn of_fields(fields: impl Iterator<Item = Self>) -> Self {
        let mut fields = Vec::from_iter(fields);
        // Equal knowledge must have one form, so that a loop's analysis is seen to have settled.
        while let [.., before, last] = &fields[..]
            && before == last
        {
            fields.pop();
        }
        match &fields[..] {
            [] | [Self::Any] => Self::Any,
            [Self::Known(0)] => Self::Known(0),
            _ => Self::Fields(fields.into()),
        }
    }

    fn field_count(&self) -> u32 {
        if let Self::Fields(fields) = self { fields.len() as u32 } else { 1 }
    }

    pub fn field(&self, index: u32) -> Self {
        match self {
            Self::Fields(fields) => fields[(index as usize).min(fields.len() - 1)].clone(),
            Self::Pointer { path, is_exact: true } => {
                Self::Pointer { path: [&path[..], &[index]].concat().into(), is_exact: true }
            }
            other => other.clone(),
        }
    }

    /// An element whose index is unknown.
    pub fn any_field(&self) -> Self {
        if let Self::Pointer { path, .. } = self {
            Self::Pointer { path: path.clone(), is_exact: false }
        } else {
            Self::Any
        }
    }

    /// The same, with another value at the end of a path of fields.
    pub fn with(&self, path: &[u32], value: Self) -> Self {
        /// Tracking the elements of a long array is not worth its time.
        const MOST_FIELDS: u32 = 64;
        match path.split_first() {
            None => value,
            Some((&index, _)) if index >= MOST_FIELDS => Self::Any,
            Some((&index, rest)) => {
                let changed = self.field(index).with(rest, value);
                let field = |it| if it == index { changed.clone() } else { self.field(it) };
                Self::of_fields((0..(self.field_count() + 1).max(index + 2)).map(field))
            }
        }
    }

    /// What is known of a value that may be either.
    pub fn or(&self, other: &Self) -> Self {
        match (self, other) {
            _ if self == other => self.clone(),
            (Self::Fields(_), Self::Fields(_) | Self::Known(0)) | (Self::Known(0), Self::Fields(_)) => Self::of_fields(
                (0..self.field_count().max(other.field_count())).map(|it| self.field(it).or(&other.field(it))),
            ),
            _ => Self::Any,
        }
    }

    /// Floats and signed integers are known only when they are zero, and these operators treat all zeros alike.
    pub fn of_binary(operator: BinaryOperator, left: &Self, right: &Self) -> Self {
        use BinaryOperator as Operator;
        let (&Self::Known(a), &Self::Known(b)) = (left, right) else {
            let is_zero =
                matches!(operator, Operator::And | Operator::LogicalAnd) && [left, right].contains(&&Self::Known(0));
            return if is_zero { Self::Known(0) } else { Self::Any };
        };
        Self::Known(match operator {
            Operator::Equal => (a == b).into(),
            Operator::NotEqual => (a != b).into(),
            Operator::Less => (a < b).into(),
            Operator::LessEqual => (a <= b).into(),
            Operator::Greater => (a > b).into(),
            Operator::GreaterEqual => (a >= b).into(),
            Operator::And | Operator::LogicalAnd => a & b,
            Operator::InclusiveOr | Operator::LogicalOr => a | b,
            Operator::ShiftRight if b < 32 => a >> b,
            _ => return Self::Any,
        })
    }
}
