//! A compiler from WGSL to Rust that runs one invocation on each SIMD lane. Build scripts call it.
//!
//! The model is that of Pharr and Mark 2012, "ispc: A SPMD Compiler for High-Performance CPU Programming". Lanes that
//! disagree at a branch take both sides under masks, and a side that no lane takes is skipped. A lane's result never
//! depends on its neighbours.
//!
//! It takes 32-bit scalars, vectors, matrices, arrays and structs, all control flow, pointers to a function's variables,
//! and uniform and storage buffers. Whatever else a function uses is refused: textures, atomics, barriers, other global
//! variables, and some built-in functions. A load outside a buffer gives zero or another of its words, and a store there
//! does nothing. An index must not wrap round when a constant is added to it.
//!
//! A *feature* is a value that the caller sets, and that is the same in all lanes. It is declared as a private scalar with
//! no initial value. A shader cannot assign to it.
//!
//! A function goes through `lower`, `liveness`, `divergence`, `placement` and `emit`, in that order. The result calls
//! `ludus-lanes`, `glam` and `bytemuck`.
//!
//! Internal to Ludus: only the `ludus` crate is a stable library.

mod builder;
mod divergence;
mod emit;
mod ir;
mod liveness;
mod lower;
mod placement;
mod program;
mod refusal;
mod types;

pub use program::Settings;
pub use refusal::{Refusal, Result};

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use program::Program;
use refusal::refuse;

/// A module that is ready to be compiled. The Rust that its methods return expects to see the [`Self::declarations`], and
/// a type `Host<'a>`.
pub struct Compiler<'a> {
    module: &'a naga::Module,
    info: ModuleInfo,
}

impl<'a> Compiler<'a> {
    pub fn new(module: &'a naga::Module) -> Result<Self> {
        let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(module).map_err(|error| {
            let span = error.spans().last().map(|(span, _)| *span).unwrap_or_default();
            Refusal { span, message: error.as_inner().to_string() }
        })?;
        Ok(Self { module, info })
    }

    /// The module's constants and structs, and its features as the struct `Features`. A struct that a buffer holds, or that
    /// is among `also_stored`, has a buffer's layout and the trait `Stored`.
    pub fn declarations(&self, also_stored: &[&str]) -> Result<String> {
        emit::declarations(self.module, also_stored)
    }

    /// The struct `Bindings`, which holds the features, the host, and each buffer under its own name.
    pub fn bindings(&self) -> Result<String> {
        emit::bindings(self.module)
    }

    /// For each compute entry point, `fn NAME(lanes: impl Lanes, bindings: &Bindings, invocations: Range<u32>)`. An
    /// invocation's number is the X of its `global_invocation_id`.
    pub fn kernels(&self, settings: Settings) -> Result<String> {
        emit::kernels(&mut Program::new(self.module, &self.info, settings, &[])?)
    }

    /// The named functions on one lane, with Rust's types in place of WGSL's. One that needs the bindings takes them first.
    pub fn functions(&self, names: &[&str], settings: Settings) -> Result<String> {
        let handle = |name: &&str| {
            let mut found = self.module.functions.iter().filter(|(_, it)| types::plain_name(&it.name) == *name);
            match (found.next(), found.next()) {
                (Some((handle, _)), None) => Ok(handle),
                _ => refuse(naga::Span::UNDEFINED, format!("there must be exactly one function named `{name}`")),
            }
        };
        let roots = names.iter().map(handle).collect::<Result<Vec<_>>>()?;
        emit::functions(&mut Program::new(self.module, &self.info, settings, &roots)?, &roots)
    }
}
