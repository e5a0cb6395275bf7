//! Finds which way each branch of a module can go, by running its entry points on what is known of their values.
//!
//! Cousot and Cousot 1977, "Abstract Interpretation". A function is run once for each set of arguments that it gets.

use super::value::Value;
use std::collections::HashMap;
use wgpu::naga::{Block, Expression, Function, Handle, Literal, Module, Statement, TypeInner, UnaryOperator};

/// The analysis gives up after this many statements, or on blocks and calls that are nested this deeply.
const MOST_STEPS: u32 = 1 << 20;
const MOST_DEPTH: u32 = 128;

/// A function, or else the entry point that has an index.
pub type Owner = Result<Handle<Function>, usize>;
/// By a function and a condition in it: whether the condition can be false, and whether it can be true.
pub type Outcomes = HashMap<(Owner, Handle<Expression>), [bool; 2]>;
/// The values of a function's variables at a statement, or `None` if it cannot be reached.
type State = Option<Vec<Value>>;

fn merge(state: &mut State, other: State) {
    match (state.as_mut(), other) {
        (Some(values), Some(others)) => values.iter_mut().zip(&others).for_each(|(it, other)| *it = it.or(other)),
        (None, other) => *state = other,
        (_, None) => {}
    }
}

struct Analysis<'a> {
    module: &'a Module,
    outcomes: Outcomes,
    results: HashMap<(Owner, Vec<Value>), Value>,
    steps: u32,
    depth: u32,
}

/// One run of a function.
struct Frame<'a> {
    owner: Owner,
    function: &'a Function,
    arguments: &'a [Value],
    expressions: Vec<Value>,
    result: Option<Value>,
    /// The states in which the innermost loop or switch is left, and in which the innermost loop continues.
    broken: State,
    continued: State,
}

/// `None` means that the module is too large.
pub fn outcomes(module: &Module) -> Option<Outcomes> {
    let mut analysis = Analysis { module, outcomes: HashMap::new(), results: HashMap::new(), steps: 0, depth: 0 };
    for (index, entry) in module.entry_points.iter().enumerate() {
        analysis.call(Err(index), &entry.function, vec![Value::Any; entry.function.arguments.len()])?;
    }
    Some(analysis.outcomes)
}

impl Analysis<'_> {
    fn call(&mut self, owner: Owner, function: &Function, arguments: Vec<Value>) -> Option<Value> {
        let key = (owner, arguments);
        if let Some(result) = self.results.get(&key) {
            return Some(result.clone());
        }
        let expressions = Vec::with_capacity(function.expressions.len());
        let mut frame =
            Frame { owner, function, arguments: &key.1, expressions, result: None, broken: None, continued: None };
        // This gives a value to the expressions that no statement evaluates, such as constants and arguments.
        for (_, expression) in function.expressions.iter() {
            frame.expressions.push(self.evaluate(expression, &frame, &[]));
        }
        let initial =
            |init: Option<Handle<Expression>>| init.map_or(Value::Known(0), |it| frame.expressions[it.index()].clone());
        let mut state = Some(function.local_variables.iter().map(|(_, it)| initial(it.init)).collect());
        self.run(&function.body, &mut frame, &mut state)?;
        let result = frame.result.unwrap_or(Value::Any);
        self.results.insert(key, result.clone());
        Some(result)
    }

    fn constant(&self, expression: &Expression) -> Value {
        match *expression {
            Expression::Literal(Literal::U32(number)) => Value::Known(number),
            Expression::Literal(Literal::Bool(truth)) => Value::Known(truth.into()),
            Expression::ZeroValue(_) => Value::Known(0),
            Expression::Constant(it) => self.constant(&self.module.global_expressions[self.module.constants[it].init]),
            _ => Value::Any,
        }
    }

    fn evaluate(&self, expression: &Expression, frame: &Frame, variables: &[Value]) -> Value {
        let value = |operand: &Handle<Expression>| &frame.expressions[operand.index()];
        match expression {
            Expression::FunctionArgument(index) => frame.arguments[*index as usize].clone(),
            Expression::LocalVariable(it) => Value::Pointer { path: [it.index() as u32].into(), is_exact: true },
            Expression::Compose { ty, components }
                if matches!(self.module.types[*ty].inner, TypeInner::Struct { .. }) =>
            {
                Value::of_fields(components.iter().map(value).cloned())
            }
            Expression::AccessIndex { base, index } => value(base).field(*index),
            Expression::Access { base, .. } => value(base).any_field(),
            Expression::Load { pointer } => match value(pointer) {
                Value::Pointer { path, is_exact: true } if !variables.is_empty() => {
                    path[1..].iter().fold(variables[path[0] as usize].clone(), |it, &index| it.field(index))
                }
                _ => Value::Any,
            },
            Expression::Unary { op: UnaryOperator::LogicalNot, expr } => match value(expr) {
                Value::Known(truth) => Value::Known(truth ^ 1),
                _ => Value::Any,
            },
            Expression::Binary { op, left, right } => Value::of_binary(*op, value(left), value(right)),
            Expression::Select { condition, accept, reject } => match value(condition) {
                Value::Known(truth) => value(if *truth == 0 { reject } else { accept }).clone(),
                _ => value(accept).or(value(reject)),
            },
            other => self.constant(other),
        }
    }

    fn run(&mut self, block: &Block, frame: &mut Frame, state: &mut State) -> Option<()> {
        self.depth += 1;
        for statement in block {
            self.steps += 1;
            (self.steps < MOST_STEPS && self.depth < MOST_DEPTH).then_some(())?;
            self.run_statement(statement, frame, state)?;
        }
        self.depth -= 1;
        Some(())
    }

    fn run_statement(&mut self, statement: &Statement, frame: &mut Frame, state: &mut State) -> Option<()> {
        let Some(variables) = state else { return Some(()) };
        match statement {
            Statement::Emit(range) => {
                for it in range.clone() {
                    frame.expressions[it.index()] = self.evaluate(&frame.function.expressions[it], frame, variables);
                }
            }
            Statement::Store { pointer, value } => {
                store(variables, &frame.expressions[pointer.index()], frame.expressions[value.index()].clone());
            }
            Statement::Call { function, arguments, result } => {
                // What a function does through a pointer is not followed.
                let pass = |argument: &Handle<Expression>| match &frame.expressions[argument.index()] {
                    pointer @ Value::Pointer { .. } => {
                        store(variables, pointer, Value::Any);
                        Value::Any
                    }
                    value => value.clone(),
                };
                let value =
                    self.call(Ok(*function), &self.module.functions[*function], arguments.iter().map(pass).collect())?;
                if let Some(result) = result {
                    frame.expressions[result.index()] = value;
                }
            }
            Statement::Block(block) => self.run(block, frame, state)?,
            Statement::If { condition, accept, reject } => {
                let can_be = [1, 0].map(|excluded| frame.expressions[condition.index()] != Value::Known(excluded));
                let outcomes = self.outcomes.entry((frame.owner, *condition)).or_default();
                *outcomes = [outcomes[0] | can_be[0], outcomes[1] | can_be[1]];
                let mut other = if can_be[1] { can_be[0].then(|| variables.clone()) } else { state.take() };
                self.run(accept, frame, state)?;
                self.run(reject, frame, &mut other)?;
                merge(state, other);
            }
            Statement::Switch { cases, .. } => {
                let (entry, outer) = (state.take(), frame.broken.take());
                for case in cases {
                    merge(state, entry.clone());
                    self.run(&case.body, frame, state)?;
                    merge(&mut frame.broken, state.take_if(|_| !case.fall_through));
                }
                *state = std::mem::replace(&mut frame.broken, outer);
            }
            Statement::Loop { body, continuing, break_if } => {
                let (mut entry, outer) = (None, (frame.broken.take(), frame.continued.take()));
                while entry != *state {
                    entry.clone_from(state);
                    self.run(body, frame, state)?;
                    merge(state, frame.continued.take());
                    self.run(continuing, frame, state)?;
                    merge(&mut frame.broken, break_if.and_then(|_| state.clone()));
                    merge(state, entry.clone());
                }
                *state = frame.broken.take();
                (frame.broken, frame.continued) = outer;
            }
            Statement::Break => merge(&mut frame.broken, state.take()),
            Statement::Continue => merge(&mut frame.continued, state.take()),
            Statement::Return { value } => {
                let value = value.map_or(Value::Any, |it| frame.expressions[it.index()].clone());
                (frame.result, *state) = (Some(frame.result.as_ref().map_or(value.clone(), |it| it.or(&value))), None);
            }
            // No other statement changes a variable whose value can be loaded.
            _ => {}
        }
        Some(())
    }
}

fn store(variables: &mut [Value], pointer: &Value, value: Value) {
    if let Value::Pointer { path, is_exact } = pointer {
        let variable = &mut variables[path[0] as usize];
        *variable = variable.with(&path[1..], if *is_exact { value } else { Value::Any });
    }
}
