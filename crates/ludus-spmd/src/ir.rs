//! The compiler's own form of a function: scalars in single assignment, under structured control flow.
//!
//! Vectors, matrices and structs are gone, and so are variables. A computation is a [`Node`] that belongs to no statement,
//! and is later placed just before the first one that needs it. Control flow is WebAssembly's: a [`Statement::Jump`] leaves
//! a block or repeats a loop, and takes along the values that differ between the ways of getting there.

use naga::{GlobalVariable, Handle};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LabelId(pub usize);

/// A word is an integer of either sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Float,
    Word,
    Flag,
}

macro_rules! operations {
    ($($kind:ident $cost:literal: $($variant:ident $name:literal),*;)*) => {
        /// Each is a function of `ludus-lanes`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op { $($($variant,)*)* }

        impl Op {
            /// Its function's name, the kind of its result, and about how many instructions it takes.
            pub fn facts(self) -> (&'static str, Kind, usize) {
                match self { $($(Self::$variant => ($name, Kind::$kind, $cost),)*)* }
            }
        }
    };
}

operations! {
    Float 0: AsFloat "as_float";
    Float 1: Add "add", Subtract "subtract", Multiply "multiply", Min "min", Max "max", Negate "negate", Abs "abs",
        Floor "floor", Ceil "ceil", Trunc "trunc", Round "round", WordToFloat "word_to_float",
        SignedToFloat "signed_to_float", SelectFloat "select_float";
    Float 4: Divide "divide", Sqrt "sqrt";
    Float 24: Exp2 "exp2", Log2 "log2", Sin "sin", Cos "cos", Atan2 "atan2";
    Word 0: ToBits "to_bits";
    Word 1: WordAdd "word_add", WordSubtract "word_subtract", WordMultiply "word_multiply", WordMin "word_min",
        WordMax "word_max", And "and", Or "or", Xor "xor", ShiftLeft "shift_left", ShiftRight "shift_right",
        SignedShiftRight "signed_shift_right", SelectWord "select_word";
    Word 3: ReverseBits "reverse_bits", CountOnes "count_ones", ToWord "to_word", ToSigned "to_signed";
    Word 20: WordDivide "word_divide";
    Flag 1: Less "less", AtMost "at_most", Equal "equal", WordLess "word_less", SignedLess "signed_less",
        WordEqual "word_equal", Both "both", Either "either", Differ "differ", Not "not", SelectFlag "select_flag";
}

impl Op {
    pub fn is_transcendental(self) -> bool {
        matches!(self, Self::Exp2 | Self::Log2 | Self::Sin | Self::Cos | Self::Atan2)
    }

    pub fn select(kind: Kind) -> Self {
        match kind {
            Kind::Float => Self::SelectFloat,
            Kind::Word => Self::SelectWord,
            Kind::Flag => Self::SelectFlag,
        }
    }
}

/// The word `index * stride` of a buffer, from which a constant offset is counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Base {
    pub buffer: Handle<GlobalVariable>,
    pub index: Id,
    pub stride: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Definition {
    Constant(u32),
    Feature(Handle<GlobalVariable>),
    Operation(Op, Vec<Id>),
    /// A word of a buffer that never changes. It is loaded in each branch that uses it, so a function may take a whole
    /// record and pay only for the fields that it reads.
    Load(Base, u32),
    /// A parameter, or what a statement or a label defines.
    Given,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: Kind,
    pub definition: Definition,
    /// How many loops surround the place where it was written. It is never moved into another.
    pub loop_depth: usize,
}

impl Node {
    pub fn operands(&self) -> &[Id] {
        match &self.definition {
            Definition::Operation(_, operands) => operands,
            Definition::Load(base, _) => std::slice::from_ref(&base.index),
            _ => &[],
        }
    }

    pub fn cost(&self) -> usize {
        match &self.definition {
            Definition::Operation(op, _) => op.facts().2,
            Definition::Load(..) => 3,
            _ => 0,
        }
    }
}

/// The end of a block, or the start of a loop.
#[derive(Clone, Debug, Default)]
pub struct Label {
    /// The WGSL function that it is the end of, for whoever reads the Rust.
    pub name: String,
    pub phis: Vec<Id>,
    /// For each jump to it, a value for each phi. A loop's first are its initial values.
    pub arrivals: Vec<Vec<Id>>,
}

/// The body of an `If`, a `Block` or a `Loop` never runs off its end: its lanes leave by jumps.
#[derive(Clone, Debug)]
pub enum Statement {
    /// The lanes that do not meet the condition go on.
    If(Id, Vec<Statement>),
    Block(LabelId, Vec<Statement>),
    Loop(LabelId, Vec<Statement>),
    /// With its number among the label's arrivals.
    Jump(LabelId, usize),
    /// Of a buffer that can be written: the words at some offsets.
    Read(Base, Vec<(u32, Id)>),
    Write(Base, Vec<(u32, Id)>),
    Call(Call),
    Return(Vec<Id>),
}

#[derive(Clone, Debug)]
pub struct Call {
    pub function: Handle<naga::Function>,
    /// The host's functions get every scalar of their arguments, and compiled ones only those that they use.
    pub is_host: bool,
    pub has_effects: bool,
    pub arguments: Vec<Id>,
    pub results: Vec<Id>,
}

impl Statement {
    pub fn body(&self) -> &[Self] {
        match self {
            Self::If(_, body) | Self::Block(_, body) | Self::Loop(_, body) => body,
            _ => &[],
        }
    }

    /// Whether it or any statement in it passes a test.
    pub fn contains(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.body().iter().any(|inner| inner.contains(test))
    }

    pub fn has_effects(&self) -> bool {
        self.contains(&|it| matches!(it, Self::Write(..) | Self::Call(Call { has_effects: true, .. })))
    }

    /// The labels around it that it may jump to.
    pub fn escapes(&self) -> Vec<LabelId> {
        let mut labels = Vec::from_iter(self.body().iter().flat_map(Self::escapes));
        match self {
            Self::Jump(label, _) => labels.push(*label),
            Self::Block(own, _) | Self::Loop(own, _) => labels.retain(|label| label != own),
            _ => {}
        }
        labels.sort();
        labels.dedup();
        labels
    }
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    /// A node's operands come before it.
    pub nodes: Vec<Node>,
    pub labels: Vec<Label>,
    pub parameters: Vec<Id>,
    /// It ends with the `Return`, which has the result and then what each pointer argument holds.
    pub body: Vec<Statement>,
}

impl Function {
    pub fn results(&self) -> &[Id] {
        if let Some(Statement::Return(results)) = self.body.last() { results } else { &[] }
    }

    /// At any depth, and in no order.
    pub fn statements(&self) -> Vec<&Statement> {
        let (mut waiting, mut all) = (Vec::from_iter(&self.body), Vec::new());
        while let Some(statement) = waiting.pop() {
            waiting.extend(statement.body());
            all.push(statement);
        }
        all
    }

    pub fn calls(&self) -> Vec<&Call> {
        self.statements()
            .into_iter()
            .filter_map(|it| if let Statement::Call(call) = it { Some(call) } else { None })
            .collect()
    }

    /// The values that a statement itself uses, apart from those of its body.
    pub fn uses(&self, statement: &Statement) -> Vec<Id> {
        match statement {
            Statement::If(condition, _) => vec![*condition],
            Statement::Block(..) => Vec::new(),
            Statement::Loop(label, _) => self.labels[label.0].arrivals[0].clone(),
            Statement::Jump(label, arrival) => self.labels[label.0].arrivals[*arrival].clone(),
            Statement::Read(base, _) => vec![base.index],
            Statement::Write(base, words) => words.iter().map(|word| word.1).chain([base.index]).collect(),
            Statement::Call(call) => call.arguments.clone(),
            Statement::Return(results) => results.clone(),
        }
    }
}
