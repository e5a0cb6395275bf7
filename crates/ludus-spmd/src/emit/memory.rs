//! Writes loads and stores. Where lanes differ in their index, neighbouring words move as rows of four.

use super::body::Writer;
use crate::ir::{Base, Definition, Id, Kind, Statement};
use crate::program::Compiled;
use crate::types::plain_name;
use naga::AddressSpace;
use std::collections::{BTreeMap, BTreeSet};

/// For each base that a function uses: the offsets at which its rows begin.
pub struct Memory(BTreeMap<Base, BTreeSet<u32>>);

/// As few rows as hold all the offsets. In a table of whole rows they are the table's own.
fn rows_holding(base: Base, offsets: impl IntoIterator<Item = u32>) -> BTreeSet<u32> {
    let mut rows = BTreeSet::new();
    for offset in BTreeSet::from_iter(offsets) {
        if rows.last().is_none_or(|last| offset - last >= 4) {
            rows.insert(if base.stride.is_multiple_of(4) { offset / 4 * 4 } else { offset });
        }
    }
    rows
}

fn row_of(rows: &BTreeSet<u32>, offset: u32) -> u32 {
    rows.range(..=offset).next_back().copied().unwrap_or(offset)
}

impl Memory {
    pub fn new(compiled: &Compiled) -> Self {
        let mut offsets = BTreeMap::<Base, Vec<u32>>::new();
        for (node, _) in compiled.function.nodes.iter().zip(&compiled.live).filter(|(_, live)| **live) {
            if let Definition::Load(base, offset) = node.definition {
                offsets.entry(base).or_default().push(offset);
            }
        }
        for statement in compiled.function.statements() {
            if let Statement::Read(base, words) | Statement::Write(base, words) = statement {
                offsets.entry(*base).or_default().extend(words.iter().map(|word| word.0));
            }
        }
        Self(offsets.into_iter().map(|(base, offsets)| (base, rows_holding(base, offsets))).collect())
    }
}

impl Writer<'_, '_> {
    fn buffer(&self, base: Base) -> String {
        let module = self.program.module;
        let global = &module.global_variables[base.buffer];
        let (name, words) = (plain_name(&global.name), module.types[global.ty].inner.size(module.to_ctx()) / 4);
        match global.space {
            AddressSpace::Uniform => format!("bytemuck::must_cast_ref::<_, [u32; {words}]>(b.r#{name})"),
            _ => format!("b.r#{name}"),
        }
    }

    fn is_coherent(&self, base: Base) -> bool {
        let name = plain_name(&self.program.module.global_variables[base.buffer].name);
        self.program.settings.coherent_buffers.contains(&name)
    }

    pub fn places(&mut self, base: Base) -> String {
        self.on_demand(format!("p{}_{}_{}", base.buffer.index(), base.index.0, base.stride), |this| {
            let extent = this.memory.0[&base].last().map_or(0, |last| last + 4);
            let (make, index) =
                (if this.is_coherent(base) { "coherent" } else { "new" }, this.operand(base.index, true));
            format!(
                "Places::<L, _, {extent}>::{make}(l, {}, l.word_multiply({index}, l.word({})), m)",
                this.buffer(base),
                base.stride
            )
        })
    }

    /// For an index that all lanes share.
    fn place(&mut self, base: Base, offset: u32) -> String {
        match self.function.nodes[base.index.0].definition {
            Definition::Constant(0) => offset.to_string(),
            _ => format!("{}.wrapping_mul({}).wrapping_add({offset})", self.operand(base.index, false), base.stride),
        }
    }

    pub fn as_words(&self, value: String, kind: Kind) -> String {
        if kind == Kind::Float { format!("l.to_bits({value})") } else { value }
    }

    /// Loads with the same `key` share their rows.
    fn word_in_row(&mut self, base: Base, offset: u32, kind: Kind, key: &str) -> String {
        let (buffer, row) = (self.buffer(base), row_of(&self.memory.0[&base], offset));
        let (lanes, word) = if self.is_varying(base.index) {
            let name = format!("{key}_{}_{}_{}_{row}", base.buffer.index(), base.index.0, base.stride);
            let load = if self.is_coherent(base) { "load_shared" } else { "load" };
            let loaded = self.on_demand(name, |this| format!("{}.{load}::<{row}>()", this.places(base)));
            ("l", format!("{loaded}[{}]", offset - row))
        } else {
            ("One", format!("load({buffer}, {})", self.place(base, offset)))
        };
        if kind == Kind::Float { format!("{lanes}.as_float({word})") } else { word }
    }

    pub fn load(&mut self, base: Base, offset: u32, kind: Kind) -> String {
        self.word_in_row(base, offset, kind, "row")
    }

    /// `statement` is its number.
    pub fn read(&mut self, base: Base, words: &[(u32, Id)], statement: usize) {
        for &(offset, id) in words {
            let value = self.word_in_row(base, offset, self.kind(id), &format!("read{statement}"));
            self.line(format!("let v{} = {value};", id.0));
        }
    }

    pub fn write(&mut self, base: Base, mut words: &[(u32, Id)]) {
        let buffer = self.buffer(base);
        while let Some(&(offset, id)) = words.first() {
            let is_row = words.get(3).is_some_and(|last| last.0.wrapping_sub(offset) == 3);
            let (now, later) = words.split_at(if is_row && self.is_wide { 4 } else { 1 });
            words = later;
            if !self.is_wide {
                let (place, value) = (self.place(base, offset), self.operand(id, false));
                let bits = if self.kind(id) == Kind::Float { ".to_bits()" } else { "" };
                self.line(format!("store({buffer}, {place}, ({value}){bits});"));
                continue;
            }
            let (places, mut values) = (self.places(base), Vec::new());
            for &(_, id) in now {
                let value = self.operand(id, true);
                values.push(self.as_words(value, self.kind(id)));
            }
            self.line(match is_row {
                true => format!("{places}.store::<{offset}>([{}], m);", values.join(", ")),
                false => format!("{places}.store_word({offset}, {}, m);", values[0]),
            });
        }
    }
}
