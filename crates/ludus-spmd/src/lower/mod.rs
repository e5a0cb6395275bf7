//! From naga's statements to those of [`crate::ir`]. Small functions are inlined on the way.

mod arithmetic;
mod built_in;
mod expression;
mod pointer;

use crate::builder::{Builder, Flow};
use crate::ir::{Call, Function, Id, LabelId, Op, Statement};
use crate::program::Program;
use crate::refusal::{Result, unsupported, variant_name};
use crate::types::{plain_name, pointee, scalars};
use naga::valid::FunctionInfo;
use naga::{Binding, BuiltIn, Expression, Handle, Span, SwitchCase, SwitchValue, TypeInner};
use pointer::Pointer;

#[derive(Clone, Debug)]
enum Value {
    Scalars(Vec<Id>),
    Pointer(Pointer),
}

/// One call of a function that is being inlined, or the function itself.
struct Frame<'a> {
    function: &'a naga::Function,
    info: &'a FunctionInfo,
    arguments: Vec<Value>,
    /// For each of its variables.
    first_slots: Vec<usize>,
    /// For each expression that has been emitted.
    values: Vec<Option<Value>>,
    /// Where `return`, `break` and `continue` go.
    end: LabelId,
    breaks: Vec<LabelId>,
    continues: Vec<LabelId>,
}

struct Lowering<'a, 'p> {
    program: &'p mut Program<'a>,
    builder: Builder,
    frames: Vec<Frame<'a>>,
}

impl AsMut<Builder> for Lowering<'_, '_> {
    fn as_mut(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

/// What a pointer argument points to is passed in, and is returned after the result. WGSL forbids the aliasing that could
/// tell the difference.
pub fn function<'a>(program: &mut Program<'a>, source: &'a naga::Function, info: &'a FunctionInfo) -> Result<Function> {
    let module = program.module;
    let mut lowering = Lowering { program, builder: Builder::new(), frames: Vec::new() };
    let (builder, mut arguments) = (&mut lowering.builder, Vec::new());
    let span = source.body.span_iter().next().map(|(_, span)| *span).unwrap_or_default();
    for argument in &source.arguments {
        let ty = &module.types[argument.ty].inner;
        let kinds = scalars(module, &pointee(module, ty), span)?;
        let mut ids = Vec::from_iter(kinds.into_iter().map(|(kind, _)| builder.given(kind)));
        builder.function.parameters.extend(&ids);
        match argument.binding {
            None => {}
            Some(Binding::BuiltIn(BuiltIn::GlobalInvocationId)) => ids[1..].fill(builder.word(0)),
            Some(_) => return unsupported(span, "an input other than `global_invocation_id`"),
        }
        if ty.pointer_space().is_some() {
            arguments.push(Value::Pointer(Pointer::to_slot(builder.slots.len(), builder)));
            builder.slots.extend(ids);
        } else {
            arguments.push(Value::Scalars(ids));
        }
    }
    let mut results = lowering.inline(source, info, arguments)?;
    if !lowering.builder.is_reachable {
        return unsupported(span, "a function that never returns");
    }
    results.extend(&lowering.builder.slots);
    lowering.builder.push(Statement::Return(results));
    Ok(lowering.builder.function)
}

impl<'a> Lowering<'a, '_> {
    fn frame(&mut self) -> &mut Frame<'a> {
        self.frames.last_mut().expect("a function is being lowered")
    }

    fn inline(
        &mut self,
        function: &'a naga::Function,
        info: &'a FunctionInfo,
        arguments: Vec<Value>,
    ) -> Result<Vec<Id>> {
        let results = self.block(|this, end| {
            this.builder.function.labels[end.0].name = plain_name(&function.name).into();
            let (values, (first_slots, breaks, continues)) =
                (vec![None; function.expressions.len()], Default::default());
            this.frames.push(Frame { function, info, arguments, first_slots, values, end, breaks, continues });
            for (handle, variable) in function.local_variables.iter() {
                let initial = match variable.init {
                    Some(value) => this.scalars(value)?,
                    None => this.zero(variable.ty, function.local_variables.get_span(handle))?,
                };
                let first = this.builder.slots.len();
                this.frame().first_slots.push(first);
                this.builder.slots.extend(initial);
            }
            this.statements(&function.body)?;
            this.builder.jump(end, &[]);
            Ok(())
        });
        self.frames.pop();
        results
    }

    fn statements(&mut self, block: &'a naga::Block) -> Result<()> {
        for (statement, &span) in block.span_iter() {
            if self.builder.is_reachable {
                self.statement(statement, span)?;
            }
        }
        Ok(())
    }

    /// Runs a block, and then leaves for a label.
    fn statements_until(&mut self, block: &'a naga::Block, label: LabelId) -> Result<()> {
        self.statements(block)?;
        self.builder.jump(label, &[]);
        Ok(())
    }

    fn statement(&mut self, statement: &'a naga::Statement, span: Span) -> Result<()> {
        use naga::Statement as Source;
        match statement {
            Source::Emit(range) => {
                for handle in range.clone() {
                    self.frame().values[handle.index()] = Some(self.evaluate(handle)?);
                }
            }
            Source::Block(block) => self.statements(block)?,
            Source::If { condition, accept, reject } => {
                let condition = self.scalars(*condition)?[0];
                self.block(|this, end| {
                    this.branch(condition, |this| this.statements_until(accept, end))?;
                    this.statements_until(reject, end)
                })?;
            }
            Source::Switch { selector, cases } => self.switch(*selector, cases)?,
            Source::Loop { body, continuing, break_if } => self.lower_loop(body, continuing, *break_if)?,
            Source::Break | Source::Continue => {
                let frame = self.frame();
                let labels = if matches!(statement, Source::Break) { &frame.breaks } else { &frame.continues };
                let label = labels[labels.len() - 1];
                self.builder.jump(label, &[]);
            }
            Source::Return { value } => {
                let (results, end) = (value.map(|it| self.scalars(it)).transpose()?, self.frame().end);
                self.builder.jump(end, &results.unwrap_or_default());
            }
            Source::Store { pointer, value } => {
                let values = self.scalars(*value)?;
                self.store(*pointer, &values)?;
            }
            Source::Call { function, arguments, result } => {
                let results = self.call(*function, arguments, span)?;
                if let Some(result) = result {
                    self.frame().values[result.index()] = Some(Value::Scalars(results));
                }
            }
            other => return unsupported(span, format!("the statement `{}`", variant_name(other))),
        }
        Ok(())
    }

    fn lower_loop(
        &mut self,
        body: &'a naga::Block,
        continuing: &'a naga::Block,
        break_if: Option<Handle<Expression>>,
    ) -> Result<()> {
        let turn = |this: &mut Self, start: LabelId, end: LabelId| {
            this.block(|this, next| {
                this.frame().breaks.push(end);
                this.frame().continues.push(next);
                this.statements_until(body, next)
            })?;
            this.frame().breaks.pop();
            this.frame().continues.pop();
            this.statements(continuing)?;
            if let Some(condition) = break_if.filter(|_| this.builder.is_reachable) {
                let condition = this.scalars(condition)?[0];
                this.branch(condition, |this| {
                    this.builder.jump(end, &[]);
                    Ok(())
                })?;
            }
            this.builder.jump(start, &[]);
            Ok(())
        };
        self.block(|this, end| this.repeat(|this, start| turn(this, start, end))).map(drop)
    }

    /// In WGSL, only a case with no body of its own falls through.
    fn switch(&mut self, selector: Handle<Expression>, cases: &'a [SwitchCase]) -> Result<()> {
        let selector = self.scalars(selector)?[0];
        self.block(|this, end| {
            this.frame().breaks.push(end);
            let mut default = None;
            for group in cases.split_inclusive(|case| !case.fall_through) {
                let (body, mut condition) = (&group[group.len() - 1].body, this.builder.flag(false));
                for case in group {
                    let value = match case.value {
                        SwitchValue::I32(value) => this.builder.word(value as u32),
                        SwitchValue::U32(value) => this.builder.word(value),
                        SwitchValue::Default => {
                            default = Some(body);
                            continue;
                        }
                    };
                    let matches = this.builder.op(Op::WordEqual, &[selector, value]);
                    condition = this.builder.op(Op::Either, &[condition, matches]);
                }
                if group.iter().all(|case| case.value != SwitchValue::Default) {
                    this.branch(condition, |this| this.statements_until(body, end))?;
                }
            }
            default.map_or(Ok(()), |body| this.statements_until(body, end))
        })?;
        self.frame().breaks.pop();
        Ok(())
    }

    fn call(
        &mut self,
        function: Handle<naga::Function>,
        arguments: &[Handle<Expression>],
        span: Span,
    ) -> Result<Vec<Id>> {
        let (module, is_host) = (self.program.module, self.program.is_host(function));
        let source = &module.functions[function];
        let is_opaque = is_host || self.program.is_counting;
        let compiled = if is_opaque { None } else { self.program.called(function)? };
        if !is_opaque && compiled.is_none() {
            let arguments = arguments.iter().map(|&it| self.value(it)).collect::<Result<_>>()?;
            return self.inline(source, &self.program.info[function], arguments);
        }
        let (mut passed, mut pointers) = (Vec::new(), Vec::new());
        for &argument in arguments {
            if self.type_of(argument).pointer_space().is_none() {
                passed.extend(self.scalars(argument)?);
            } else if is_host {
                return unsupported(span, "a pointer argument of a host function");
            } else {
                let values = self.load(argument)?;
                passed.extend(&values);
                pointers.push((argument, values));
            }
        }
        if let Some(compiled) = &compiled {
            passed = passed.into_iter().zip(&compiled.takes).filter(|(_, takes)| **takes).map(|(id, _)| id).collect();
        }
        let mut results = Vec::new();
        if let Some(result) = &source.result {
            let kinds = scalars(module, &module.types[result.ty].inner, span)?;
            results.extend(kinds.into_iter().map(|(kind, _)| self.builder.given(kind)));
        }
        for id in pointers.iter_mut().flat_map(|(_, values)| values) {
            *id = self.builder.given(self.builder.node(*id).kind);
        }
        let all = results.iter().chain(pointers.iter().flat_map(|(_, values)| values)).copied().collect();
        // A host function is taken to have effects only if it has no result.
        let has_effects = compiled.map_or(results.is_empty(), |it| it.has_effects);
        self.builder.push(Statement::Call(Call { function, is_host, has_effects, arguments: passed, results: all }));
        pointers.iter().try_for_each(|(pointer, values)| self.store(*pointer, values))?;
        Ok(results)
    }

    fn type_of(&mut self, expression: Handle<Expression>) -> &'a TypeInner {
        let info = self.frame().info;
        info[expression].ty.inner_with(&self.program.module.types)
    }

    fn span_of(&mut self, expression: Handle<Expression>) -> Span {
        self.frame().function.expressions.get_span(expression)
    }
}
