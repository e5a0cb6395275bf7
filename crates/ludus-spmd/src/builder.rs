//! Builds a [`Function`]: folds constants, shares equal computations, and turns variables into single assignments.

use crate::ir::{Base, Definition, Function, Id, Kind, Label, LabelId, Node, Op, Statement};
use crate::refusal::Result;
use std::collections::{BTreeSet, HashMap};

/// A branch that costs no more than this is computed in every lane, and its result is selected.
const CHEAP_BRANCH: usize = 6;

#[derive(Default)]
pub struct Builder {
    pub function: Function,
    /// The present value of each scalar of each variable, in the function and in those that are being inlined.
    pub slots: Vec<Id>,
    /// False after a jump.
    pub is_reachable: bool,
    /// For each label, how many slots exist outside it.
    outer_slots: Vec<usize>,
    /// Constants and loads, which can be used anywhere.
    interned: HashMap<(Kind, Definition), Id>,
    /// The operations that every lane has computed on its way here, and the order in which they came.
    known: HashMap<Definition, Id>,
    trail: Vec<Definition>,
    loop_depth: usize,
}

impl Builder {
    pub fn new() -> Self {
        Self { is_reachable: true, ..Self::default() }
    }

    pub fn node(&self, id: Id) -> &Node {
        &self.function.nodes[id.0]
    }

    fn add(&mut self, kind: Kind, definition: Definition) -> Id {
        self.function.nodes.push(Node { kind, definition, loop_depth: self.loop_depth });
        Id(self.function.nodes.len() - 1)
    }

    pub fn given(&mut self, kind: Kind) -> Id {
        self.add(kind, Definition::Given)
    }

    pub fn intern(&mut self, kind: Kind, definition: Definition) -> Id {
        let key = (kind, definition.clone());
        let id = self.interned.get(&key).copied().unwrap_or_else(|| self.add(kind, definition));
        self.interned.insert(key, id);
        id
    }

    pub fn constant(&mut self, kind: Kind, bits: u32) -> Id {
        self.intern(kind, Definition::Constant(bits))
    }

    pub fn float(&mut self, value: f32) -> Id {
        self.constant(Kind::Float, value.to_bits())
    }

    pub fn word(&mut self, value: u32) -> Id {
        self.constant(Kind::Word, value)
    }

    pub fn flag(&mut self, value: bool) -> Id {
        self.constant(Kind::Flag, value.into())
    }

    pub fn bits_of(&self, id: Id) -> Option<u32> {
        if let Definition::Constant(bits) = self.node(id).definition { Some(bits) } else { None }
    }

    pub fn op(&mut self, op: Op, operands: &[Id]) -> Id {
        if let Some(simpler) = self.simplified(op, operands) {
            return simpler;
        }
        let definition = Definition::Operation(op, operands.to_vec());
        if let Some(&known) = self.known.get(&definition) {
            return known;
        }
        let id = self.add(op.facts().1, definition.clone());
        self.known.insert(definition.clone(), id);
        self.trail.push(definition);
        id
    }

    pub fn select(&mut self, condition: Id, yes: Id, no: Id) -> Id {
        self.op(Op::select(self.node(yes).kind), &[condition, yes, no])
    }

    /// Only what decides a branch, an index or a load is folded here. The Rust compiler does the rest.
    fn simplified(&mut self, op: Op, operands: &[Id]) -> Option<Id> {
        let bits = Vec::from_iter(operands.iter().map(|&it| self.bits_of(it)));
        let (first, last) = (operands[0], operands[operands.len() - 1]);
        Some(match (op, &bits[..]) {
            (Op::SelectFloat | Op::SelectWord | Op::SelectFlag, [Some(0), ..]) => last,
            (Op::SelectFloat | Op::SelectWord | Op::SelectFlag, [Some(_), ..]) => operands[1],
            (Op::SelectFloat | Op::SelectWord | Op::SelectFlag, _) if operands[1] == last => last,
            (Op::SelectFlag, [_, _, Some(0)]) => self.op(Op::Both, &operands[..2]),
            (Op::SelectFlag, [_, Some(1), _]) => self.op(Op::Either, &[first, last]),
            (Op::Both, [Some(0), _] | [_, Some(1)]) | (Op::Either, [Some(1), _] | [_, Some(0)]) => first,
            (Op::Both, [Some(1), _] | [_, Some(0)]) | (Op::Either, [Some(0), _] | [_, Some(1)]) => last,
            (Op::Not, [Some(a)]) => self.flag(*a == 0),
            (Op::WordAdd, [Some(a), Some(b)]) => self.word(a.wrapping_add(*b)),
            (Op::WordMultiply, [Some(a), Some(b)]) => self.word(a.wrapping_mul(*b)),
            (Op::And, [Some(a), Some(b)]) => self.word(a & b),
            (Op::ShiftRight, [Some(a), Some(b)]) => self.word(a.wrapping_shr(*b)),
            (Op::WordLess, [Some(a), Some(b)]) => self.flag(a < b),
            (Op::WordEqual, [Some(a), Some(b)]) => self.flag(a == b),
            (Op::WordAdd | Op::WordMultiply, [Some(_), None]) => self.op(op, &[last, first]),
            (Op::WordAdd, [_, Some(0)]) | (Op::WordMultiply, [_, Some(1)]) => first,
            (Op::WordDivide, [_, Some(divisor)]) if divisor.is_power_of_two() => {
                let count = self.word(divisor.ilog2());
                self.op(Op::ShiftRight, &[first, count])
            }
            _ => match (op, self.node(first).definition.clone()) {
                (Op::Not, Definition::Operation(Op::Not, inner)) => inner[0],
                (Op::AsFloat | Op::ToBits, same @ (Definition::Constant(_) | Definition::Load(..))) => {
                    self.intern(op.facts().1, same)
                }
                _ => return None,
            },
        })
    }

    /// Moves on by `index` elements of `stride` words. The index's constant part goes into the offset, so that
    /// neighbouring words share a base and are loaded as one row.
    pub fn indexed(&mut self, (base, offset): (Base, u32), index: Id, stride: u32) -> (Base, u32) {
        if let Some(constant) = self.bits_of(index) {
            return (base, offset.wrapping_add(constant.wrapping_mul(stride)));
        }
        if let Definition::Operation(op, operands) = self.node(index).definition.clone()
            && let Some(constant) = operands.get(1).and_then(|&it| self.bits_of(it))
        {
            let words = constant.wrapping_mul(stride);
            match op {
                Op::WordAdd => return self.indexed((base, offset.wrapping_add(words)), operands[0], stride),
                Op::WordMultiply => return self.indexed((base, offset), operands[0], words),
                _ => {}
            }
        }
        if self.bits_of(base.index) == Some(0) {
            return (Base { index, stride, ..base }, offset);
        }
        let terms = [(base.index, base.stride), (index, stride)].map(|(index, stride)| {
            let stride = self.word(stride);
            self.op(Op::WordMultiply, &[index, stride])
        });
        (Base { index: self.op(Op::WordAdd, &terms), stride: 1, ..base }, offset)
    }

    pub fn push(&mut self, statement: Statement) {
        self.function.body.push(statement);
    }

    /// Leaves for a label with the present variables, and with a block's results.
    pub fn jump(&mut self, label: LabelId, results: &[Id]) {
        if std::mem::take(&mut self.is_reachable) {
            let arrivals = &mut self.function.labels[label.0].arrivals;
            arrivals.push([&self.slots[..self.outer_slots[label.0]], results].concat());
            let arrival = arrivals.len() - 1;
            self.push(Statement::Jump(label, arrival));
        }
    }

    fn new_label(&mut self) -> LabelId {
        self.function.labels.push(Label::default());
        self.outer_slots.push(self.slots.len());
        LabelId(self.outer_slots.len() - 1)
    }

    fn forget_after(&mut self, trail_length: usize) {
        for definition in self.trail.drain(trail_length..) {
            self.known.remove(&definition);
        }
    }

    /// Whether a value means the same after a block as in it. `first` is the first node that the block made.
    fn outlives(&self, id: Id, first: Id) -> bool {
        match &self.node(id).definition {
            Definition::Constant(_) | Definition::Feature(_) => true,
            Definition::Load(base, _) => self.outlives(base.index, first),
            _ => id < first,
        }
    }

    /// The cost of computing a value from what there was before `first`. A load counts as much, since it may miss the cache.
    fn cost_since(&self, id: Id, first: Id) -> usize {
        let node = self.node(id);
        match &node.definition {
            Definition::Load(base, _) if self.bits_of(base.index).is_none() => CHEAP_BRANCH + 1,
            Definition::Operation(_, operands) if id >= first => operands.iter().fold(node.cost(), |sum, &operand| {
                if sum > CHEAP_BRANCH { sum } else { sum + self.cost_since(operand, first) }
            }),
            _ => 0,
        }
    }
}

/// Control flow, for whatever holds a [`Builder`]. Each body must end with a jump.
pub trait Flow: AsMut<Builder> + Sized {
    /// Returns the statements that `body` adds, and takes them out of the function.
    fn nested(&mut self, body: impl FnOnce(&mut Self) -> Result<()>) -> Result<Vec<Statement>> {
        let first = self.as_mut().function.body.len();
        body(self)?;
        Ok(self.as_mut().function.body.split_off(first))
    }

    fn branch(&mut self, condition: Id, body: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let builder = self.as_mut();
        match builder.bits_of(condition) {
            _ if !builder.is_reachable => return Ok(()),
            Some(0) => return Ok(()),
            Some(_) => return body(self),
            None => {}
        }
        let (slots, trail_length) = (builder.slots.clone(), builder.trail.len());
        let statements = self.nested(body)?;
        let builder = self.as_mut();
        builder.forget_after(trail_length);
        builder.push(Statement::If(condition, statements));
        (builder.slots, builder.is_reachable) = (slots, true);
        Ok(())
    }

    /// Returns the results that the jumps to its end bring.
    fn block(&mut self, body: impl FnOnce(&mut Self, LabelId) -> Result<()>) -> Result<Vec<Id>> {
        let builder = self.as_mut();
        let (label, first, trail_length) = (builder.new_label(), Id(builder.function.nodes.len()), builder.trail.len());
        let mut statements = self.nested(|this| body(this, label))?;
        let builder = self.as_mut();
        let arrivals = std::mem::take(&mut builder.function.labels[label.0].arrivals);
        let is_own = |statement: Option<&Statement>| matches!(statement, Some(Statement::Jump(to, _)) if *to == label);
        let mut values = match (&arrivals[..], &statements[..]) {
            ([], _) => {
                builder.function.body.extend(statements);
                return Ok(Vec::new());
            }
            ([only], _) if is_own(statements.last()) => {
                statements.pop();
                builder.function.body.extend(statements);
                only.clone()
            }
            ([yes, no], [Statement::If(condition, taken), _])
                if is_own(taken.first())
                    && is_own(statements.last())
                    && (yes.iter().zip(no).filter(|(yes, no)| yes != no))
                        .map(|(&yes, &no)| 1 + builder.cost_since(yes, first) + builder.cost_since(no, first))
                        .sum::<usize>()
                        <= CHEAP_BRANCH =>
            {
                yes.iter().zip(no).map(|(&yes, &no)| builder.select(*condition, yes, no)).collect()
            }
            _ => {
                builder.forget_after(trail_length);
                let mut joined =
                    Label { arrivals: vec![Vec::new(); arrivals.len()], ..builder.function.labels[label.0].clone() };
                let mut values = arrivals[0].clone();
                for (place, value) in values.iter_mut().enumerate() {
                    if !builder.outlives(*value, first) || arrivals.iter().any(|it| it[place] != *value) {
                        *value = builder.given(builder.node(*value).kind);
                        joined.phis.push(*value);
                        joined.arrivals.iter_mut().zip(&arrivals).for_each(|(kept, all)| kept.push(all[place]));
                    }
                }
                builder.function.labels[label.0] = joined;
                builder.push(Statement::Block(label, statements));
                values
            }
        };
        let results = values.split_off(builder.outer_slots[label.0]);
        (builder.slots, builder.is_reachable) = (values, true);
        Ok(results)
    }

    /// Only the variables that the body changes get phis. It is built again until no more of them turn up.
    fn repeat(&mut self, mut body: impl FnMut(&mut Self, LabelId) -> Result<()>) -> Result<()> {
        let builder = self.as_mut();
        let (initial, trail_length, mut changing) =
            (builder.slots.clone(), builder.trail.len(), BTreeSet::<usize>::new());
        let arrival_counts = Vec::from_iter(builder.function.labels.iter().map(|label| label.arrivals.len()));
        loop {
            let builder = self.as_mut();
            let label = builder.new_label();
            builder.function.labels[label.0].arrivals.push(initial.clone());
            builder.loop_depth += 1;
            for &slot in &changing {
                builder.slots[slot] = builder.given(builder.node(initial[slot]).kind);
            }
            let at_start = builder.slots.clone();
            let statements = self.nested(|this| body(this, label))?;
            let builder = self.as_mut();
            builder.loop_depth -= 1;
            builder.forget_after(trail_length);
            let Label { phis, arrivals, .. } = &mut builder.function.labels[label.0];
            let count = changing.len();
            changing
                .extend((0..initial.len()).filter(|&slot| arrivals[1..].iter().any(|it| it[slot] != at_start[slot])));
            if changing.len() == count {
                *phis = changing.iter().map(|&slot| at_start[slot]).collect();
                arrivals.iter_mut().for_each(|it| *it = changing.iter().map(|&slot| it[slot]).collect());
                builder.push(Statement::Loop(label, statements));
                return Ok(());
            }
            builder
                .function
                .labels
                .iter_mut()
                .zip(&arrival_counts)
                .for_each(|(it, &count)| it.arrivals.truncate(count));
            (builder.slots, builder.is_reachable) = (initial.clone(), true);
        }
    }
}

impl<T: AsMut<Builder>> Flow for T {}
