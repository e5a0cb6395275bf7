//! The functions of one compilation, and the choice between inlining one and calling it.

use crate::ir::{Definition, Function, Statement};
use crate::refusal::Result;
use crate::types::plain_name;
use crate::{liveness, lower};
use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{Handle, Module};
use std::collections::BTreeMap;
use std::rc::Rc;

/// What one compilation of a module assumes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings<'a> {
    /// Functions whose bodies are ignored. In their place, each active lane calls the method of the same name on
    /// `Bindings::host`.
    pub host_functions: &'a [&'a str],
    /// Large functions that seldom run. They are never inlined, so that they do not crowd their callers' registers.
    pub outlined: &'a [&'a str],
    /// Buffers in which the lanes mostly read the same element. A load tests for that first.
    pub coherent_buffers: &'a [&'a str],
}

/// A function that is called from several places is inlined unless it costs more than this, and than passing its values.
const INLINED_COST: usize = 120;
const COST_OF_PASSING_A_SCALAR: usize = 3;

pub struct Compiled {
    pub function: Function,
    /// For each scalar of its arguments, whether it is among the function's parameters.
    pub takes: Vec<bool>,
    /// For each node.
    pub live: Vec<bool>,
    pub has_effects: bool,
    pub needs_bindings: bool,
}

pub struct Program<'a> {
    pub module: &'a Module,
    pub info: &'a ModuleInfo,
    pub settings: Settings<'a>,
    /// While the calls are being counted, none is inlined.
    pub is_counting: bool,
    compiled: BTreeMap<Handle<naga::Function>, Rc<Compiled>>,
    /// How many chains of calls lead to each function. Only whether there is more than one matters.
    call_counts: BTreeMap<Handle<naga::Function>, usize>,
}

impl<'a> Program<'a> {
    /// With no `roots`, the entry points are the roots.
    pub fn new(
        module: &'a Module,
        info: &'a ModuleInfo,
        settings: Settings<'a>,
        roots: &[Handle<naga::Function>],
    ) -> Result<Self> {
        let (compiled, call_counts) = Default::default();
        let mut program = Self { module, info, settings, is_counting: true, compiled, call_counts };
        roots.iter().try_for_each(|&root| program.count_call(root))?;
        for (number, entry) in module.entry_points.iter().enumerate().filter(|_| roots.is_empty()) {
            program.count_calls(&entry.function, info.get_entry_point(number))?;
        }
        Ok(Self { is_counting: false, ..program })
    }

    fn count_call(&mut self, function: Handle<naga::Function>) -> Result<()> {
        let count = self.call_counts.entry(function).or_default();
        *count += 1;
        if *count > 2 || self.is_host(function) {
            return Ok(());
        }
        self.count_calls(&self.module.functions[function], &self.info[function])
    }

    /// The function is lowered for this, so that a call which a constant turns off does not count.
    fn count_calls(&mut self, source: &'a naga::Function, info: &'a FunctionInfo) -> Result<()> {
        lower::function(self, source, info)?.calls().iter().try_for_each(|call| self.count_call(call.function))
    }

    pub fn is_host(&self, function: Handle<naga::Function>) -> bool {
        self.settings.host_functions.contains(&plain_name(&self.module.functions[function].name))
    }

    /// The function to call, or `None` if it is better inlined.
    pub fn called(&mut self, function: Handle<naga::Function>) -> Result<Option<Rc<Compiled>>> {
        if self.settings.outlined.contains(&plain_name(&self.module.functions[function].name)) {
            return self.compiled(function).map(Some);
        } else if self.call_counts[&function] < 2 {
            return Ok(None);
        }
        let compiled = self.compiled(function)?;
        let (nodes, labels) = (&compiled.function.nodes, &compiled.function.labels);
        let of_nodes: usize =
            nodes.iter().zip(&compiled.live).filter(|(_, live)| **live).map(|(it, _)| it.cost()).sum();
        let of_jumps: usize = labels.iter().flat_map(|label| &label.arrivals).map(Vec::len).sum();
        let passed = compiled.function.parameters.len() + compiled.function.results().len();
        Ok((of_nodes + of_jumps / 2 > INLINED_COST + COST_OF_PASSING_A_SCALAR * passed).then_some(compiled))
    }

    pub fn compiled(&mut self, function: Handle<naga::Function>) -> Result<Rc<Compiled>> {
        if !self.compiled.contains_key(&function) {
            let compiled = self.compile(&self.module.functions[function], &self.info[function])?;
            self.compiled.insert(function, Rc::new(compiled));
        }
        Ok(self.compiled[&function].clone())
    }

    pub fn compile(&mut self, source: &'a naga::Function, info: &'a FunctionInfo) -> Result<Compiled> {
        let mut function = lower::function(self, source, info)?;
        let live = liveness::prune(&mut function);
        let takes = function.parameters.iter().map(|id| live[id.0]).collect();
        function.parameters.retain(|id| live[id.0]);
        let mut definitions = function.nodes.iter().zip(&live).filter(|(_, live)| **live).map(|(it, _)| &it.definition);
        let is_bound = |statement: &Statement| match statement {
            Statement::Read(..) | Statement::Write(..) => true,
            Statement::Call(call) => call.is_host || self.compiled[&call.function].needs_bindings,
            _ => false,
        };
        let needs_bindings = definitions.any(|it| matches!(it, Definition::Load(..) | Definition::Feature(_)))
            || function.body.iter().any(|it| it.contains(&is_bound));
        let has_effects = function.body.iter().any(Statement::has_effects);
        Ok(Compiled { function, takes, live, has_effects, needs_bindings })
    }
}
