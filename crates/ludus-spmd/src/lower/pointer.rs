//! Loads and stores. A variable has no memory: its scalars are slots that name their present values.

use super::{Lowering, Value};
use crate::builder::Builder;
use crate::ir::{Base, Definition, Id, Op, Statement};
use crate::refusal::{Result, unsupported};
use crate::types::{feature_type, kind_of, parts, pointee, scalars};
use naga::{AddressSpace, Expression, GlobalVariable, Handle, Span, StorageAccess, TypeInner};

#[derive(Clone, Debug)]
pub enum Pointer {
    /// Each first slot that it may point to, with the condition under which it does.
    Slots(Vec<(Id, usize)>),
    Buffer(Base, u32),
}

impl Pointer {
    pub fn to_slot(first: usize, builder: &mut Builder) -> Self {
        Self::Slots(vec![(builder.flag(true), first)])
    }
}

impl Lowering<'_, '_> {
    /// A feature is given as its value, which a load passes on.
    pub(super) fn global(&mut self, handle: Handle<GlobalVariable>, span: Span) -> Result<Value> {
        let global = &self.program.module.global_variables[handle];
        if let Some(scalar) = feature_type(self.program.module, global) {
            return Ok(Value::Scalars(vec![self.builder.intern(kind_of(scalar, span)?, Definition::Feature(handle))]));
        }
        match global.space {
            AddressSpace::Uniform | AddressSpace::Storage { .. } => {
                Ok(Value::Pointer(Pointer::Buffer(Base { buffer: handle, index: self.builder.word(0), stride: 0 }, 0)))
            }
            AddressSpace::Handle => unsupported(span, "a texture or a sampler"),
            _ => unsupported(span, "a global variable that is no buffer and no feature"),
        }
    }

    /// A member, an element, a column or a component. An index past the end of a variable stands for its first part.
    pub(super) fn access(&mut self, base: Handle<Expression>, index: Id) -> Result<Value> {
        let (module, span, value) = (self.program.module, self.span_of(base), self.value(base)?);
        let ty = pointee(module, self.type_of(base));
        let (parts, builder) = (parts(module, &ty), &mut self.builder);
        if let Value::Pointer(Pointer::Buffer(base, offset)) = value {
            let (base, offset) = match (&ty, builder.bits_of(index)) {
                (TypeInner::Array { stride, .. }, _) => builder.indexed((base, offset), index, stride / 4),
                (_, Some(part)) => (base, offset.wrapping_add(parts[part as usize].1)),
                _ => builder.indexed((base, offset), index, parts[1].1),
            };
            return Ok(Value::Pointer(Pointer::Buffer(base, offset)));
        }
        let (mut choices, mut start) = (Vec::new(), 0);
        for (number, (part, _)) in (0..).zip(&parts) {
            let (length, number) = (scalars(module, part, span)?.len(), builder.word(number));
            let is_chosen = builder.op(Op::WordEqual, &[index, number]);
            if builder.bits_of(is_chosen) != Some(0) {
                choices.push((is_chosen, start..start + length));
            }
            start += length;
        }
        if choices.is_empty() {
            return unsupported(span, "an index that is always out of bounds");
        }
        Ok(match value {
            Value::Scalars(all) => Value::Scalars(chosen(builder, choices.into_iter().map(|(is, it)| (is, &all[it])))),
            Value::Pointer(Pointer::Slots(slots)) => {
                let pairs = slots.iter().flat_map(|outer| choices.iter().map(move |inner| (outer, inner)));
                let both =
                    pairs.map(|(outer, inner)| (builder.op(Op::Both, &[outer.0, inner.0]), outer.1 + inner.1.start));
                Value::Pointer(Pointer::Slots(both.collect()))
            }
            buffer => buffer,
        })
    }

    pub(super) fn load(&mut self, pointer: Handle<Expression>) -> Result<Vec<Id>> {
        let (module, span) = (self.program.module, self.span_of(pointer));
        let words = scalars(module, &pointee(module, self.type_of(pointer)), span)?;
        let (value, builder) = (self.value(pointer)?, &mut self.builder);
        Ok(match value {
            Value::Scalars(values) => values,
            Value::Pointer(Pointer::Slots(slots)) => {
                let all = builder.slots.clone();
                chosen(builder, slots.into_iter().map(|(is_chosen, first)| (is_chosen, &all[first..][..words.len()])))
            }
            Value::Pointer(Pointer::Buffer(base, start)) => {
                let words = words.into_iter().map(|(kind, offset)| (kind, start.wrapping_add(offset)));
                if !module.global_variables[base.buffer].space.access().contains(StorageAccess::STORE) {
                    return Ok(words
                        .map(|(kind, offset)| builder.intern(kind, Definition::Load(base, offset)))
                        .collect());
                }
                let read = Vec::from_iter(words.map(|(kind, offset)| (offset, builder.given(kind))));
                builder.push(Statement::Read(base, read.clone()));
                read.into_iter().map(|(_, id)| id).collect()
            }
        })
    }

    pub(super) fn store(&mut self, pointer: Handle<Expression>, values: &[Id]) -> Result<()> {
        let (module, span) = (self.program.module, self.span_of(pointer));
        let words = scalars(module, &pointee(module, self.type_of(pointer)), span)?;
        let (value, builder) = (self.value(pointer)?, &mut self.builder);
        match value {
            Value::Pointer(Pointer::Slots(slots)) => {
                for (is_chosen, first) in slots {
                    for (slot, &value) in (first..).zip(values) {
                        builder.slots[slot] = builder.select(is_chosen, value, builder.slots[slot]);
                    }
                }
            }
            Value::Pointer(Pointer::Buffer(base, start)) => {
                let offsets = words.iter().map(|(_, offset)| start.wrapping_add(*offset));
                builder.push(Statement::Write(base, offsets.zip(values.iter().copied()).collect()));
            }
            Value::Scalars(_) => return unsupported(span, "a store to a private variable"),
        }
        Ok(())
    }
}

/// The values whose condition holds, or the first if none does.
fn chosen<'v>(builder: &mut Builder, mut choices: impl Iterator<Item = (Id, &'v [Id])>) -> Vec<Id> {
    let first = choices.next().map(|(_, values)| values.to_vec()).unwrap_or_default();
    choices.fold(first, |before, (is_chosen, values)| {
        values.iter().zip(before).map(|(&value, other)| builder.select(is_chosen, value, other)).collect()
    })
}
