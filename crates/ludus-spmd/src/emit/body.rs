//! Writes one function's statements.
//!
//! In the Rust, `l` is the lanes, `m` the mask of the active ones, and `b` the bindings. `v7` is node 7, and `w7` the same
//! in every lane. Label 3 is `'l3`, and `m3` holds the lanes that wait there.

use super::inner_name;
use super::memory::Memory;
use super::values::{assembled, scattered};
use crate::divergence::Divergence;
use crate::ir::{Call, Definition, Function, Id, Kind, LabelId, Statement};
use crate::placement::{self, Placed};
use crate::program::{Compiled, Program};
use crate::refusal::Result;
use crate::types::plain_name;
use std::collections::HashSet;

/// Testing whether any lane needs some code pays only if the code costs more than this.
const WORTH_SKIPPING: usize = 12;

/// See [`Writer::is_optional`].
const MANY_PHIS: usize = 6;

pub struct Writer<'a, 'p> {
    pub program: &'p mut Program<'a>,
    pub function: &'p Function,
    pub divergence: Divergence,
    pub memory: Memory,
    pub text: String,
    pub is_wide: bool,
    placed: Vec<Placed>,
    /// The number of the next statement.
    next: usize,
    /// For each block of Rust that is open: the names that it has defined on demand.
    defined: Vec<HashSet<String>>,
    /// The divergent labels that a jump may have come to already.
    visited: HashSet<LabelId>,
    /// The loops that are open.
    loops: Vec<LabelId>,
}

pub fn function(program: &mut Program, name: &str, compiled: &Compiled, is_wide: bool) -> Result<String> {
    let function = &compiled.function;
    let (divergence, placed, memory) =
        (Divergence::new(function, is_wide), placement::place(function), Memory::new(compiled));
    let (text, next, defined, visited, loops) = Default::default();
    let mut writer =
        Writer { program, function, divergence, memory, text, is_wide, placed, next, defined, visited, loops };
    let type_of = |id: &Id| type_name(function.nodes[id.0].kind, is_wide);
    let (bindings, access) =
        (if compiled.needs_bindings { "b: &Bindings, " } else { "" }, if is_wide { "&" } else { "" });
    let parameters =
        String::from_iter(function.parameters.iter().map(|id| format!("v{}: {access}{}, ", id.0, type_of(id))));
    let results = String::from_iter(function.results().iter().map(|id| format!("{}, ", type_of(id))));
    if is_wide {
        // The instruction set is enabled only inside `run`, where the values are first taken out of memory.
        writer.line(format!(
            "#[inline(always)]\nfn {name}<L: Lanes>(l: L, m: &L::M, {bindings}{parameters}) -> ({results}) {{"
        ));
        writer.line("l.run(#[inline(always)] move || {\nlet m = *m;".into());
        function.parameters.iter().for_each(|id| writer.line(format!("let v{0} = *v{0};", id.0)));
    } else {
        writer.line(format!("fn {name}({bindings}{parameters}) -> ({results}) {{"));
    }
    writer.statements(&function.body, "")?;
    Ok(writer.text + if is_wide { "})\n}\n" } else { "}\n" })
}

fn type_name(kind: Kind, is_varying: bool) -> &'static str {
    [["f32", "u32", "bool"], ["L::F", "L::U", "L::M"]][usize::from(is_varying)][kind as usize]
}

fn splat_name(kind: Kind) -> &'static str {
    ["float", "word", "flag"][kind as usize]
}

impl Writer<'_, '_> {
    pub fn line(&mut self, line: String) {
        self.text += &line;
        self.text.push('\n');
    }

    pub fn is_varying(&self, id: Id) -> bool {
        self.divergence.is_varying[id.0]
    }

    pub fn kind(&self, id: Id) -> Kind {
        self.function.nodes[id.0].kind
    }

    /// Defines a name here, unless a block around this one has.
    pub fn on_demand(&mut self, name: String, value: impl FnOnce(&mut Self) -> String) -> String {
        if !self.defined.iter().any(|names| names.contains(&name)) {
            let value = value(self);
            self.line(format!("let {name} = {value};"));
            self.defined.last_mut().map(|names| names.insert(name.clone()));
        }
        name
    }

    /// An expression for a value. With `as_varying`, one that all lanes share is copied into each.
    pub fn operand(&mut self, id: Id, as_varying: bool) -> String {
        let kind = self.kind(id);
        if as_varying && !self.is_varying(id) {
            return self.on_demand(format!("w{}", id.0), |this| {
                format!("l.{}({})", splat_name(kind), this.operand(id, false))
            });
        }
        match (&self.function.nodes[id.0].definition, kind) {
            (&Definition::Constant(bits), Kind::Float) if f32::from_bits(bits).is_finite() => {
                format!("{:?}f32", f32::from_bits(bits))
            }
            (Definition::Constant(bits), Kind::Float) => format!("f32::from_bits({bits})"),
            (Definition::Constant(bits), Kind::Word) => format!("{bits}u32"),
            (Definition::Constant(bits), Kind::Flag) => (*bits != 0).to_string(),
            (Definition::Feature(handle), _) => {
                let name = plain_name(&self.program.module.global_variables[*handle].name).to_lowercase();
                format!("(b.features.r#{name} as {})", type_name(kind, false))
            }
            (&Definition::Load(base, offset), _) => {
                self.on_demand(format!("v{}", id.0), |this| this.load(base, offset, kind))
            }
            _ => format!("v{}", id.0),
        }
    }

    fn operands(&mut self, ids: &[Id], as_varying: bool) -> Vec<String> {
        ids.iter().map(|&id| self.operand(id, as_varying)).collect()
    }

    fn operation(&mut self, id: Id) {
        let Definition::Operation(op, operands) = &self.function.nodes[id.0].definition else { return };
        let (name, lanes) = (op.facts().0, if self.is_varying(id) { "l" } else { "One" });
        let operands = self.operands(operands, self.is_varying(id)).join(", ");
        self.line(match op.is_transcendental() {
            true => format!("let v{} = transcendental::{name}({lanes}, {operands});", id.0),
            false => format!("let v{} = {lanes}.{name}({operands});", id.0),
        });
    }

    /// Whether statements that begin with number `first` are worth a test that skips them.
    fn is_costly(&self, statements: &[Statement], first: usize) -> bool {
        let mut cost = 0;
        let (mut waiting, mut placed) = (Vec::from_iter(statements.iter().rev()), self.placed[first..].iter());
        while let Some((statement, Placed { operations, .. })) =
            waiting.pop().zip(placed.next()).filter(|_| cost <= WORTH_SKIPPING)
        {
            waiting.extend(statement.body().iter().rev());
            let (nodes, uses) = (&self.function.nodes, self.function.uses(statement));
            let mut used = operations.iter().flat_map(|id| nodes[id.0].operands()).chain(&uses);
            let loads = used.any(|id| matches!(nodes[id.0].definition, Definition::Load(..)) && self.is_varying(*id));
            if loads || !matches!(statement, Statement::If(..) | Statement::Block(..) | Statement::Jump(..)) {
                return true;
            }
            cost += uses.len() + operations.iter().map(|id| nodes[id.0].cost()).sum::<usize>();
        }
        cost > WORTH_SKIPPING
    }

    /// `scope` names the block of Rust that they fill. It is left early once no lane is active.
    fn statements(&mut self, statements: &[Statement], scope: &str) -> Result<()> {
        self.defined.push(HashSet::new());
        for (place, statement) in statements.iter().enumerate() {
            let number = self.next;
            self.next += 1;
            let Placed { operations, bases } = self.placed[number].clone();
            operations.into_iter().for_each(|id| self.operation(id));
            for base in bases {
                if self.is_varying(base.index) {
                    self.places(base);
                }
            }
            let (own, rest) = (format!("'s{number}"), &statements[place + 1..]);
            let waits_outside = statement.escapes().iter().any(|label| self.divergence.is_divergent[label.0]);
            match statement {
                Statement::If(condition, body) if self.is_varying(*condition) => {
                    let condition = self.operand(*condition, true);
                    let test = if self.is_costly(body, self.next) { "if l.any(m)" } else { "" };
                    self.line(format!("{{\nlet m = l.both(m, {condition});\n{test} {{ {own}: {{"));
                    self.statements(body, &own)?;
                    self.line(format!("}}}}}}\nlet m = l.both(m, l.not({condition}));"));
                    if self.is_costly(rest, self.next) {
                        self.line(format!("if !l.any(m) {{ break {scope}; }}"));
                    }
                }
                Statement::If(condition, body) => {
                    let condition = self.operand(*condition, false);
                    self.line(format!("if {condition} {{"));
                    self.statements(body, scope)?;
                    self.line(if waits_outside { format!("break {scope};\n}}") } else { "}".into() });
                }
                Statement::Block(label, body) => self.block(*label, body, waits_outside.then_some(scope))?,
                Statement::Loop(label, body) => self.repeat(*label, body, &own)?,
                Statement::Jump(label, arrival) => self.jump(*label, *arrival, waits_outside),
                Statement::Read(base, words) => self.read(*base, words, number),
                Statement::Write(base, words) => self.write(*base, words),
                Statement::Call(call) if call.is_host => self.call_host(call)?,
                Statement::Call(call) => self.call(call)?,
                Statement::Return(results) => {
                    let results = self.operands(results, self.is_wide);
                    self.line(format!("({})", String::from_iter(results.iter().map(|it| format!("{it}, ")))));
                }
            }
        }
        self.defined.pop();
        Ok(())
    }

    /// If some of its lanes may leave for good, `outer` is the scope to leave when all have.
    fn block(&mut self, label: LabelId, body: &[Statement], outer: Option<&str>) -> Result<()> {
        let (target, number) = (&self.function.labels[label.0], label.0);
        let zero = |&phi: &Id| {
            format!(
                "{}.{}(Default::default())",
                if self.is_varying(phi) { "l" } else { "One" },
                splat_name(self.kind(phi))
            )
        };
        let (zeros, is_optional) = (Vec::from_iter(target.phis.iter().map(zero)), self.is_optional(label));
        if is_optional {
            let types =
                String::from_iter(target.phis.iter().map(|&phi| format!("{}, ", type_name(self.kind(phi), true))));
            self.line(format!("let mut waiting{number}: Option<({types})> = None;"));
        } else {
            target.phis.iter().zip(&zeros).for_each(|(phi, zero)| self.line(format!("let mut v{} = {zero};", phi.0)));
        }
        if self.is_wide {
            self.line(format!("let mut m{number} = l.flag(false);"));
        }
        self.line(format!("'l{number}: {{ // {}", target.name));
        self.statements(body, &format!("'l{number}"))?;
        self.line("}".into());
        if let Some(outer) = outer {
            self.line(format!("let m = m{number};\nif !l.any(m) {{ break {outer}; }}"));
        }
        if is_optional {
            let names = String::from_iter(target.phis.iter().map(|phi| format!("v{}, ", phi.0)));
            self.line(format!("let Some(({names})) = waiting{number} else {{ unreachable!() }};"));
        }
        Ok(())
    }

    /// Whether the values that wait at a block's end are an `Option`. Then they need no zeros to start from, and nothing is
    /// merged if all lanes come by one jump. That takes a branch, which pays only for many values.
    fn is_optional(&self, label: LabelId) -> bool {
        self.divergence.is_divergent[label.0] && self.function.labels[label.0].phis.len() >= MANY_PHIS
    }

    /// A phi's value for the next turn is kept apart, as `n7`, since the values of this turn may still be needed.
    fn repeat(&mut self, label: LabelId, body: &[Statement], own: &str) -> Result<()> {
        let (phis, initial) = (&self.function.labels[label.0].phis, &self.function.labels[label.0].arrivals[0]);
        for (&phi, &value) in phis.iter().zip(initial) {
            let value = self.operand(value, self.is_varying(phi));
            self.line(format!("let mut n{} = {value};", phi.0));
        }
        // A later turn can come to the labels outside after an earlier one has.
        self.visited.extend(body.iter().flat_map(Statement::escapes));
        let (number, is_divergent) = (label.0, self.divergence.is_divergent[label.0]);
        self.line(match is_divergent {
            true => {
                format!("let mut m{number} = m;\n'l{number}: loop {{\nlet m = m{number};\nm{number} = l.flag(false);")
            }
            false => format!("'l{number}: loop {{"),
        });
        phis.iter().for_each(|phi| self.line(format!("let v{0} = n{0};", phi.0)));
        self.line(format!("{own}: {{"));
        self.loops.push(label);
        self.statements(body, own)?;
        self.loops.pop();
        self.line(if is_divergent {
            format!("}}\nif !l.any(m{number}) {{ break; }}\n}}")
        } else {
            "}\nbreak;\n}".into()
        });
        Ok(())
    }

    /// Lanes that must wait for others leave their values and fall out of their scope. Otherwise they all go at once.
    fn jump(&mut self, label: LabelId, arrival: usize, must_wait: bool) {
        let (target, number) = (&self.function.labels[label.0], label.0);
        let repeats = self.loops.contains(&label);
        let merges = must_wait && !repeats && !self.visited.insert(label);
        if !repeats && self.is_optional(label) {
            let values = self.operands(&target.arrivals[arrival], true);
            let merged = target.phis.iter().zip(&values).enumerate().map(|(place, (&phi, value))| {
                format!("l.select_{}(m, {value}, before.{place}), ", splat_name(self.kind(phi)))
            });
            let (merged, alone) = (String::from_iter(merged), values.join(", "));
            return self.line(match merges {
                true => format!("waiting{number} = Some(match waiting{number} {{ Some(before) => ({merged}), None => ({alone}) }});\nm{number} = l.either(m{number}, m);"),
                false => format!("waiting{number} = Some(({alone}));\nm{number} = m;"),
            });
        }
        for (&phi, &value) in target.phis.iter().zip(&target.arrivals[arrival]) {
            let (value, name) =
                (self.operand(value, self.is_varying(phi)), format!("{}{}", if repeats { 'n' } else { 'v' }, phi.0));
            self.line(match merges {
                true => format!("{name} = l.select_{}(m, {value}, {name});", splat_name(self.kind(phi))),
                false => format!("{name} = {value};"),
            });
        }
        if merges {
            self.line(format!("m{number} = l.either(m{number}, m);"));
        } else if must_wait || (self.is_wide && !repeats) {
            self.line(format!("m{number} = m;"));
        }
        if !must_wait {
            self.line(format!("{} 'l{number};", if repeats { "continue" } else { "break" }));
        }
    }

    fn call(&mut self, call: &Call) -> Result<()> {
        let bindings = if self.program.compiled(call.function)?.needs_bindings { "b, " } else { "" };
        let (lanes, access) = if self.is_wide { ("l, &m, ", "&") } else { ("", "") };
        let arguments =
            String::from_iter(self.operands(&call.arguments, self.is_wide).iter().map(|it| format!("{access}{it}, ")));
        let results = String::from_iter(call.results.iter().map(|id| format!("v{}, ", id.0)));
        self.line(format!(
            "let ({results}) = {}({lanes}{bindings}{arguments});",
            inner_name(self.program, call.function)
        ));
        Ok(())
    }

    /// The host is called once for each active lane, with that lane's values.
    fn call_host(&mut self, call: &Call) -> Result<()> {
        let module = self.program.module;
        let (source, mut scalars) = (&module.functions[call.function], Vec::new());
        for &id in &call.arguments {
            let value = self.operand(id, false);
            scalars.push(match self.is_varying(id).then(|| self.kind(id)) {
                None => value,
                Some(Kind::Flag) => format!("(l.bits_of({value}) >> lane & 1 != 0)"),
                Some(kind) => {
                    let words = self.as_words(value, kind);
                    let lanes = self.on_demand(format!("a{}", id.0), |_| format!("l.lanes_of({words})"));
                    if kind == Kind::Float {
                        format!("f32::from_bits({lanes}[lane])")
                    } else {
                        format!("{lanes}[lane]")
                    }
                }
            });
        }
        let mut scalars = scalars.into_iter();
        let arguments = source.arguments.iter().map(|it| assembled(module, &module.types[it.ty].inner, &mut scalars));
        let arguments = arguments.collect::<Result<Vec<_>>>()?.join(", ");
        let called = format!("let result = b.host.{}({arguments});", plain_name(&source.name));
        let parts = source.result.iter().flat_map(|it| scattered(module, &module.types[it.ty].inner, "result"));
        let results = Vec::from_iter(call.results.iter().zip(parts).map(|(id, part)| (id.0, self.kind(*id), part)));
        if !self.is_wide {
            self.line(called);
            results.iter().for_each(|(id, _, part)| self.line(format!("let v{id} = {part};")));
            return Ok(());
        }
        results.iter().for_each(|(id, ..)| self.line(format!("let mut v{id} = [0; ludus_lanes::MAX_LANES];")));
        self.line(format!("for lane in set_bits(l.bits_of(m)) {{\n{called}"));
        for (id, kind, part) in &results {
            self.line(format!("v{id}[lane] = {part}{};", if *kind == Kind::Float { ".to_bits()" } else { " as u32" }));
        }
        self.line("}".into());
        for (id, kind, _) in results {
            let words = format!("l.words_of(&v{id})");
            self.line(match kind {
                Kind::Float => format!("let v{id} = l.as_float({words});"),
                Kind::Word => format!("let v{id} = {words};"),
                Kind::Flag => format!("let v{id} = l.word_less(l.word(0), {words});"),
            });
        }
        Ok(())
    }
}
