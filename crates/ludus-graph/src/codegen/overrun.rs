//! Makes a ray pass fail its pixel when it indexes past the end of a graph's buffer. WebGPU would clamp the index or
//! drop the access, and the picture would be wrong with no warning.

use ludus_shader::naga::{
    Arena, BinaryOperator, Block, Expression, GlobalVariable, Handle, Literal, Module, ScalarKind, Span, Statement,
};
use std::ops::Range;

/// The failure reasons that stand for a pass's buffers, in their order.
pub const REASONS: Range<u32> = 20..32;

struct Guards {
    /// `overrun`, in `status.wgsl`.
    flag: Handle<GlobalVariable>,
    /// Each with its reason.
    buffers: Vec<(Handle<GlobalVariable>, u32)>,
}

pub(crate) fn guard(module: &mut Module, buffers: &[String]) {
    let find = |is_wanted: &dyn Fn(&str) -> bool| {
        module.global_variables.iter().find(|(_, it)| it.name.as_deref().is_some_and(is_wanted)).map(|(it, _)| it)
    };
    let Some(flag) = find(&|name| name != "overrun" && ludus_shader::undecorated(name) == "overrun") else { return };
    let buffers = buffers.iter().zip(REASONS).filter_map(|(own, reason)| Some((find(&|name| name == own)?, reason)));
    let guards = Guards { flag, buffers: buffers.collect() };
    for (_, function) in module.functions.iter_mut() {
        guards.add_to(&mut function.body, &mut function.expressions);
    }
}

impl Guards {
    fn add_to(&self, block: &mut Block, expressions: &mut Arena<Expression>) {
        for (mut statement, span) in std::mem::take(block).span_into_iter() {
            let mut emitted = Vec::new();
            match &mut statement {
                Statement::Emit(range) => emitted.extend(range.clone()),
                Statement::Block(inner) => self.add_to(inner, expressions),
                Statement::If { accept: first, reject: second, .. }
                | Statement::Loop { body: first, continuing: second, .. } => {
                    self.add_to(first, expressions);
                    self.add_to(second, expressions);
                }
                Statement::Switch { cases, .. } => {
                    cases.iter_mut().for_each(|case| self.add_to(&mut case.body, expressions))
                }
                _ => {}
            }
            block.push(statement, span);
            for access in emitted {
                self.check(access, block, expressions);
            }
        }
    }

    /// If an expression is `buffer[index]`, appends `if u32(index) >= arrayLength(&buffer) { overrun = reason; }`.
    fn check(&self, access: Handle<Expression>, block: &mut Block, expressions: &mut Arena<Expression>) {
        let (Expression::Access { base, .. } | Expression::AccessIndex { base, .. }) = expressions[access] else {
            return;
        };
        let is_base = |buffer| expressions[base] == Expression::GlobalVariable(buffer);
        let Some(&(_, reason)) = self.buffers.iter().find(|(buffer, _)| is_base(*buffer)) else { return };
        let span = Span::UNDEFINED;
        let index = match expressions[access] {
            Expression::Access { index, .. } => index,
            Expression::AccessIndex { index, .. } => expressions.append(Expression::Literal(Literal::U32(index)), span),
            _ => return,
        };
        let pointer = expressions.append(Expression::GlobalVariable(self.flag), span);
        let value = expressions.append(Expression::Literal(Literal::U32(reason)), span);
        let first = expressions.len();
        let left = expressions.append(Expression::As { expr: index, kind: ScalarKind::Uint, convert: Some(4) }, span);
        let right = expressions.append(Expression::ArrayLength(base), span);
        let condition = expressions.append(Expression::Binary { op: BinaryOperator::GreaterEqual, left, right }, span);
        block.push(Statement::Emit(expressions.range_from(first)), span);
        let accept = Block::from_vec(vec![Statement::Store { pointer, value }]);
        block.push(Statement::If { condition, accept, reject: Block::new() }, span);
    }
}
