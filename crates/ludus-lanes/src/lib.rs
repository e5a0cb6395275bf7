//! The operations that `ludus-spmd` compiles WGSL to, on one lane or on every lane of a SIMD register.
//!
//! Each operation gives the same bits on every instruction set: nothing is fused or estimated, and the transcendental
//! functions are our own polynomials. So shading does not depend on the processor.
//!
//! Internal to Ludus: only the `ludus` crate is a stable library.

mod one;
mod paired;
mod places;
mod rows;
pub mod transcendental;
mod wide;

pub use one::One;
pub use paired::Paired;
pub use places::Places;
pub use rows::{Rows, bytes_of_words, set_lanes};
pub use wide::Wide;

use std::cell::Cell;

/// No instruction set has more lanes than this.
pub const MAX_LANES: usize = 16;

/// A word of a buffer, which a shader may be able to write.
pub trait Word {
    fn get(&self) -> u32;
}

impl Word for u32 {
    #[inline(always)]
    fn get(&self) -> u32 {
        *self
    }
}

impl Word for Cell<u32> {
    #[inline(always)]
    fn get(&self) -> u32 {
        Cell::get(self)
    }
}

/// One word of a buffer, or zero if it lies outside.
#[inline(always)]
pub fn load<W: Word>(buffer: &[W], place: u32) -> u32 {
    buffer.get(place as usize).map_or(0, Word::get)
}

/// Writes one word, unless it lies outside the buffer.
#[inline(always)]
pub fn store(buffer: &[Cell<u32>], place: u32, value: u32) {
    if let Some(word) = buffer.get(place as usize) {
        word.set(value);
    }
}

/// Asks for the cache line in which a value starts, and does not wait for it.
#[inline(always)]
#[allow(unsafe_code, unused_variables)]
pub fn prefetch<T>(value: &T) {
    let address = std::ptr::from_ref(value);
    // SAFETY: a prefetch changes nothing, and every processor of these architectures has the instruction.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast())
    }
    #[cfg(target_arch = "aarch64")]
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{0}]", in(reg) address, options(readonly, nostack, preserves_flags))
    }
}

/// The numbers of the bits that are set, from the lowest.
#[inline(always)]
pub fn set_bits(bits: u32) -> impl Iterator<Item = usize> {
    set_bits_below::<MAX_LANES>(bits.into())
}

/// The same, for any number of bits. The compiler sees that each number is below `END`, and so needs no bounds check.
#[inline(always)]
pub fn set_bits_below<const END: usize>(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then_some(bits.trailing_zeros() as usize % END);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// A set of lanes. `U` holds WGSL's signed integers too, for which the operations named `signed_*` exist.
///
/// The operations mean what WGSL's do. So a shift takes its count modulo 32, a division by zero gives the dividend, and a
/// conversion to an integer saturates. If either operand of `min` or `max` is NaN, the second is returned.
pub trait Lanes: Copy {
    const COUNT: usize;
    type F: Copy;
    type U: Copy;
    type M: Copy;

    /// Runs `work` with this instruction set enabled, which holds for as much of it as is inlined.
    fn run<R>(self, work: impl FnOnce() -> R) -> R;

    fn float(self, value: f32) -> Self::F;
    fn word(self, value: u32) -> Self::U;
    fn flag(self, value: bool) -> Self::M;
    fn words_of(self, lanes: &[u32; MAX_LANES]) -> Self::U;
    fn lanes_of(self, words: Self::U) -> [u32; MAX_LANES];
    /// A bit for each lane, from the lowest.
    fn bits_of(self, flags: Self::M) -> u32;
    fn any(self, flags: Self::M) -> bool;

    fn select_float(self, condition: Self::M, yes: Self::F, no: Self::F) -> Self::F;
    fn select_word(self, condition: Self::M, yes: Self::U, no: Self::U) -> Self::U;
    fn both(self, a: Self::M, b: Self::M) -> Self::M;
    fn either(self, a: Self::M, b: Self::M) -> Self::M;
    fn differ(self, a: Self::M, b: Self::M) -> Self::M;
    fn not(self, a: Self::M) -> Self::M;

    fn add(self, a: Self::F, b: Self::F) -> Self::F;
    fn subtract(self, a: Self::F, b: Self::F) -> Self::F;
    fn multiply(self, a: Self::F, b: Self::F) -> Self::F;
    fn divide(self, a: Self::F, b: Self::F) -> Self::F;
    fn min(self, a: Self::F, b: Self::F) -> Self::F;
    fn max(self, a: Self::F, b: Self::F) -> Self::F;
    fn negate(self, a: Self::F) -> Self::F;
    fn abs(self, a: Self::F) -> Self::F;
    fn sqrt(self, a: Self::F) -> Self::F;
    fn floor(self, a: Self::F) -> Self::F;
    fn ceil(self, a: Self::F) -> Self::F;
    fn trunc(self, a: Self::F) -> Self::F;
    /// Halves go to the even neighbour.
    fn round(self, a: Self::F) -> Self::F;
    fn less(self, a: Self::F, b: Self::F) -> Self::M;
    fn at_most(self, a: Self::F, b: Self::F) -> Self::M;
    fn equal(self, a: Self::F, b: Self::F) -> Self::M;

    fn word_add(self, a: Self::U, b: Self::U) -> Self::U;
    fn word_subtract(self, a: Self::U, b: Self::U) -> Self::U;
    fn word_multiply(self, a: Self::U, b: Self::U) -> Self::U;
    fn word_divide(self, a: Self::U, b: Self::U) -> Self::U;
    fn word_min(self, a: Self::U, b: Self::U) -> Self::U;
    fn word_max(self, a: Self::U, b: Self::U) -> Self::U;
    fn and(self, a: Self::U, b: Self::U) -> Self::U;
    fn or(self, a: Self::U, b: Self::U) -> Self::U;
    fn xor(self, a: Self::U, b: Self::U) -> Self::U;
    fn shift_left(self, a: Self::U, count: Self::U) -> Self::U;
    fn shift_right(self, a: Self::U, count: Self::U) -> Self::U;
    fn signed_shift_right(self, a: Self::U, count: Self::U) -> Self::U;
    fn reverse_bits(self, a: Self::U) -> Self::U;
    fn count_ones(self, a: Self::U) -> Self::U;
    fn word_less(self, a: Self::U, b: Self::U) -> Self::M;
    fn signed_less(self, a: Self::U, b: Self::U) -> Self::M;
    fn word_equal(self, a: Self::U, b: Self::U) -> Self::M;

    fn to_bits(self, a: Self::F) -> Self::U;
    fn as_float(self, a: Self::U) -> Self::F;
    fn to_word(self, a: Self::F) -> Self::U;
    fn to_signed(self, a: Self::F) -> Self::U;
    fn word_to_float(self, a: Self::U) -> Self::F;
    fn signed_to_float(self, a: Self::U) -> Self::F;

    /// Turns a row of four words for each lane into four vectors.
    fn columns_of(self, row: impl Fn(usize) -> [u32; 4]) -> [Self::U; 4];
    /// The reverse.
    fn rows_of(self, columns: [Self::U; 4]) -> [[u32; 4]; MAX_LANES];

    #[inline(always)]
    fn select_flag(self, condition: Self::M, yes: Self::M, no: Self::M) -> Self::M {
        self.either(self.both(condition, yes), self.both(self.not(condition), no))
    }

    /// The numbers from `first` on, and which of them lie before `end`.
    #[inline(always)]
    fn numbered(self, first: u32, end: u32) -> (Self::U, Self::M) {
        let lanes = self.words_of(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);
        (self.word_add(self.word(first), lanes), self.word_less(lanes, self.word(end - first)))
    }
}

/// Work that can run on any lanes.
pub trait Job {
    type Output;

    fn run<L: Lanes>(self, lanes: L) -> Self::Output;
}

/// Hand-written work that can run with any instruction set, and may use vectors of any width.
pub trait SimdJob {
    type Output;

    fn run_with<S: Rows>(self, simd: S) -> Self::Output;
}

impl<J: Job> SimdJob for J {
    type Output = J::Output;

    fn run_with<S: Rows>(self, simd: S) -> J::Output {
        self.run(Wide(simd))
    }
}

/// A SIMD instruction set that this processor has.
#[derive(Clone, Copy, Debug)]
pub enum InstructionSet {
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    #[cfg(target_arch = "x86_64")]
    Sse4(fearless_simd::Sse4_2),
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::Neon),
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    WebAssembly(fearless_simd::WasmSimd128),
}

impl InstructionSet {
    /// All that this processor has, from the widest. An x86 processor from before SSE4.2 has none.
    #[allow(unused_mut, unused_variables)]
    pub fn available() -> Vec<Self> {
        let (level, mut sets) = (fearless_simd::Level::new(), Vec::new());
        #[cfg(target_arch = "x86_64")]
        sets.extend(
            [level.as_avx512().map(Self::Avx512), level.as_avx2().map(Self::Avx2), level.as_sse4_2().map(Self::Sse4)]
                .into_iter()
                .flatten(),
        );
        #[cfg(target_arch = "aarch64")]
        sets.extend(level.as_neon().map(Self::Neon));
        #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
        sets.extend(level.as_wasm_simd128().map(Self::WebAssembly));
        sets
    }

    #[allow(unused_variables)]
    pub fn run<J: SimdJob>(self, job: J) -> J::Output {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(simd) => job.run_with(simd),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(simd) => job.run_with(simd),
            #[cfg(target_arch = "x86_64")]
            Self::Sse4(simd) => job.run_with(simd),
            #[cfg(target_arch = "aarch64")]
            Self::Neon(simd) => job.run_with(simd),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            Self::WebAssembly(simd) => job.run_with(simd),
        }
    }
}

/// Defines inlined methods, each of one expression.
macro_rules! methods {
    ($($name:ident($this:ident $(, $argument:ident: $kind:ty)*) -> $result:ty = $body:expr;)*) => {$(
        #[inline(always)]
        fn $name($this $(, $argument: $kind)*) -> $result {
            $body
        }
    )*};
}
use methods;
