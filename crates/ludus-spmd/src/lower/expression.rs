//! From naga's expressions to scalars.

use super::pointer::Pointer;
use super::{Lowering, Value, arithmetic, built_in};
use crate::ir::{Id, Op};
use crate::refusal::{Result, unsupported, variant_name};
use crate::types::{kind_of, scalars};
use naga::{Expression, Handle, Literal, RelationalFunction, ScalarKind, Span, Type};

impl Lowering<'_, '_> {
    pub(super) fn value(&mut self, expression: Handle<Expression>) -> Result<Value> {
        self.frame().values[expression.index()].clone().map_or_else(|| self.evaluate(expression), Ok)
    }

    pub(super) fn scalars(&mut self, expression: Handle<Expression>) -> Result<Vec<Id>> {
        match self.value(expression)? {
            Value::Scalars(scalars) => Ok(scalars),
            Value::Pointer(_) => unsupported(self.span_of(expression), "a pointer as a value"),
        }
    }

    pub(super) fn zero(&mut self, ty: Handle<Type>, span: Span) -> Result<Vec<Id>> {
        let module = self.program.module;
        Ok(scalars(module, &module.types[ty].inner, span)?.iter().map(|it| self.builder.constant(it.0, 0)).collect())
    }

    fn operand(&mut self, expression: Handle<Expression>) -> Result<arithmetic::Operand> {
        Ok(arithmetic::Operand { scalars: self.scalars(expression)?, ty: self.type_of(expression).clone() })
    }

    pub(super) fn evaluate(&mut self, handle: Handle<Expression>) -> Result<Value> {
        let (function, span) = (self.frame().function, self.span_of(handle));
        let scalars = match function.expressions[handle] {
            Expression::FunctionArgument(place) => return Ok(self.frame().arguments[place as usize].clone()),
            Expression::GlobalVariable(global) => return self.global(global, span),
            Expression::LocalVariable(variable) => {
                let first = self.frame().first_slots[variable.index()];
                return Ok(Value::Pointer(Pointer::to_slot(first, &mut self.builder)));
            }
            Expression::Access { base, index } => {
                let index = self.scalars(index)?[0];
                return self.access(base, index);
            }
            Expression::AccessIndex { base, index } => {
                let index = self.builder.word(index);
                return self.access(base, index);
            }
            Expression::Load { pointer } => self.load(pointer)?,
            Expression::Swizzle { size, vector, pattern } => {
                let vector = self.scalars(vector)?;
                pattern[..size as usize].iter().map(|&component| vector[component as usize]).collect()
            }
            Expression::Unary { op, expr } => {
                let operand = self.operand(expr)?;
                arithmetic::unary(&mut self.builder, op, &operand)
            }
            Expression::Binary { op, left, right } => {
                let (left, right) = (self.operand(left)?, self.operand(right)?);
                arithmetic::binary(&mut self.builder, op, &left, &right)
            }
            Expression::Select { condition, accept, reject } => {
                let (condition, yes, no) = (self.scalars(condition)?, self.scalars(accept)?, self.scalars(reject)?);
                self.builder.each(Op::select(self.builder.node(yes[0]).kind), &[&condition, &yes, &no])
            }
            Expression::Relational { fun: fun @ (RelationalFunction::All | RelationalFunction::Any), argument } => {
                let flags = self.scalars(argument)?;
                vec![self.builder.reduce(if fun == RelationalFunction::All { Op::Both } else { Op::Either }, &flags)]
            }
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                let handles = [Some(arg), arg1, arg2, arg3].into_iter().flatten();
                let arguments = handles.map(|it| self.operand(it)).collect::<Result<Vec<_>>>()?;
                built_in::call(&mut self.builder, fun, &arguments)
                    .map_or_else(|| unsupported(span, format!("the built-in function `{fun:?}`")), Ok)?
            }
            Expression::As { expr, kind, convert } => {
                let width = if kind == ScalarKind::Bool { 1 } else { convert.unwrap_or(4) };
                kind_of(naga::Scalar { kind, width }, span)?;
                let operand = self.operand(expr)?;
                arithmetic::cast(&mut self.builder, &operand, kind, convert.is_some())
            }
            ref other => self.built(other, span, &mut |this, part| this.scalars(part))?,
        };
        Ok(Value::Scalars(scalars))
    }

    /// The expressions that a module's constants are made of too. `part` evaluates an operand.
    fn built(
        &mut self,
        expression: &Expression,
        span: Span,
        part: &mut impl FnMut(&mut Self, Handle<Expression>) -> Result<Vec<Id>>,
    ) -> Result<Vec<Id>> {
        let module = self.program.module;
        Ok(match *expression {
            Expression::Literal(Literal::F32(value)) => vec![self.builder.float(value)],
            Expression::Literal(Literal::U32(value)) => vec![self.builder.word(value)],
            Expression::Literal(Literal::I32(value)) => vec![self.builder.word(value as u32)],
            Expression::Literal(Literal::Bool(value)) => vec![self.builder.flag(value)],
            Expression::Literal(_) => return unsupported(span, "a number that is not 32 bits wide"),
            Expression::Constant(constant) => self.constant(module.constants[constant].init, span)?,
            Expression::ZeroValue(ty) => self.zero(ty, span)?,
            Expression::Splat { size, value } => part(self, value)?.repeat(size as usize),
            Expression::Compose { ref components, .. } => {
                components.iter().map(|&it| part(self, it)).collect::<Result<Vec<_>>>()?.concat()
            }
            ref other => return unsupported(span, format!("the expression `{}`", variant_name(other))),
        })
    }

    fn constant(&mut self, handle: Handle<Expression>, span: Span) -> Result<Vec<Id>> {
        self.built(&self.program.module.global_expressions[handle], span, &mut |this, part| this.constant(part, span))
    }
}
