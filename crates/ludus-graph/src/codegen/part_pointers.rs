//! Calls that pass a pointer to a part of a variable, as `update_reservoir(&state.weights, ..)` does.
//!
//! Naga accepts them, and then panics while it writes SPIR-V. So the part is copied to a variable of its own for the
//! call, and back after it. WGSL lets no function write through a pointer that has an alias, so nothing can tell.

use ludus_shader::naga::{
    AddressSpace, Arena, Block, Expression, Function, GlobalVariable, Handle, LocalVariable, Module, Range, Span,
    Statement, Type, TypeInner,
};

/// What each argument of each function points to, if it is a pointer.
type Pointees = Vec<Vec<Option<(Handle<Type>, AddressSpace)>>>;

struct Rewriter<'a> {
    pointees: &'a Pointees,
    globals: &'a mut Arena<GlobalVariable>,
    function: &'a mut Function,
}

pub fn pass_whole_variables(module: &mut Module) {
    let pointee = |ty: Handle<Type>| match module.types[ty].inner {
        TypeInner::Pointer { base, space } => Some((base, space)),
        _ => None,
    };
    let arguments = |function: &Function| function.arguments.iter().map(|it| pointee(it.ty)).collect();
    let pointees = module.functions.iter().map(|(_, function)| arguments(function)).collect();
    for (_, function) in module.functions.iter_mut() {
        let mut body = std::mem::take(&mut function.body);
        Rewriter { pointees: &pointees, globals: &mut module.global_variables, function }.rewrite(&mut body);
        function.body = body;
    }
}

impl Rewriter<'_> {
    fn rewrite(&mut self, block: &mut Block) {
        for (mut statement, span) in std::mem::take(block).span_into_iter() {
            let mut after = Block::new();
            match &mut statement {
                Statement::Block(inner) => self.rewrite(inner),
                Statement::If { accept: first, reject: second, .. }
                | Statement::Loop { body: first, continuing: second, .. } => {
                    self.rewrite(first);
                    self.rewrite(second);
                }
                Statement::Switch { cases, .. } => cases.iter_mut().for_each(|case| self.rewrite(&mut case.body)),
                Statement::Call { function, arguments, .. } => {
                    for (argument, pointee) in arguments.iter_mut().zip(&self.pointees[function.index()]) {
                        let expression = &self.function.expressions[*argument];
                        let is_part = matches!(expression, Expression::Access { .. } | Expression::AccessIndex { .. });
                        if let Some((ty, space)) = pointee.filter(|_| is_part) {
                            let whole = self.variable(ty, space, span);
                            self.copy(block, *argument, whole, span);
                            self.copy(&mut after, whole, *argument, span);
                            *argument = whole;
                        }
                    }
                }
                _ => {}
            }
            block.push(statement, span);
            block.extend_block(after);
        }
    }

    fn variable(&mut self, ty: Handle<Type>, space: AddressSpace, span: Span) -> Handle<Expression> {
        let pointer = if space == AddressSpace::Function {
            let local = LocalVariable { name: None, ty, init: None };
            Expression::LocalVariable(self.function.local_variables.append(local, span))
        } else {
            let memory_decorations = Default::default();
            let global = GlobalVariable { name: None, space, binding: None, ty, init: None, memory_decorations };
            Expression::GlobalVariable(self.globals.append(global, span))
        };
        self.function.expressions.append(pointer, span)
    }

    fn copy(&mut self, block: &mut Block, from: Handle<Expression>, to: Handle<Expression>, span: Span) {
        let value = self.function.expressions.append(Expression::Load { pointer: from }, span);
        block.push(Statement::Emit(Range::new_from_bounds(value, value)), span);
        block.push(Statement::Store { pointer: to, value }, span);
    }
}
