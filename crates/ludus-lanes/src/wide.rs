//! As many lanes as a register of one instruction set holds.

use crate::rows::Rows;
use crate::{Lanes, MAX_LANES, methods};
use fearless_simd::prelude::*;

#[derive(Clone, Copy, Debug)]
pub struct Wide<S>(pub S);

/// The minimum and maximum of x86 are the comparison and selection that [`Lanes`] asks for.
const IS_X86: bool = cfg!(target_arch = "x86_64");

impl<S: Rows> Lanes for Wide<S> {
    const COUNT: usize = S::u32s::LEN;
    type F = S::f32s;
    type U = S::u32s;
    type M = S::mask32s;

    #[inline(always)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        self.0.vectorize(work)
    }

    methods! {
        float(self, value: f32) -> Self::F = S::f32s::splat(self.0, value);
        word(self, value: u32) -> Self::U = S::u32s::splat(self.0, value);
        flag(self, value: bool) -> Self::M = S::mask32s::splat(self.0, value);
        words_of(self, lanes: &[u32; MAX_LANES]) -> Self::U = S::u32s::from_slice(self.0, &lanes[..Self::COUNT]);
        lanes_of(self, words: Self::U) -> [u32; MAX_LANES] = self.0.lanes_of(words);
        bits_of(self, flags: Self::M) -> u32 = flags.to_bitmask() as u32;
        any(self, flags: Self::M) -> bool = flags.any_true();

        select_float(self, condition: Self::M, yes: Self::F, no: Self::F) -> Self::F = condition.select(yes, no);
        select_word(self, condition: Self::M, yes: Self::U, no: Self::U) -> Self::U = condition.select(yes, no);
        both(self, a: Self::M, b: Self::M) -> Self::M = a & b;
        either(self, a: Self::M, b: Self::M) -> Self::M = a | b;
        differ(self, a: Self::M, b: Self::M) -> Self::M = a ^ b;
        not(self, a: Self::M) -> Self::M = !a;

        add(self, a: Self::F, b: Self::F) -> Self::F = a + b;
        subtract(self, a: Self::F, b: Self::F) -> Self::F = a - b;
        multiply(self, a: Self::F, b: Self::F) -> Self::F = a * b;
        divide(self, a: Self::F, b: Self::F) -> Self::F = a / b;
        min(self, a: Self::F, b: Self::F) -> Self::F = if IS_X86 { a.min(b) } else { a.simd_lt(b).select(a, b) };
        max(self, a: Self::F, b: Self::F) -> Self::F = if IS_X86 { a.max(b) } else { a.simd_gt(b).select(a, b) };
        negate(self, a: Self::F) -> Self::F = -a;
        abs(self, a: Self::F) -> Self::F = a.abs();
        sqrt(self, a: Self::F) -> Self::F = a.sqrt();
        floor(self, a: Self::F) -> Self::F = a.floor();
        ceil(self, a: Self::F) -> Self::F = a.ceil();
        trunc(self, a: Self::F) -> Self::F = a.trunc();
        round(self, a: Self::F) -> Self::F = a.round_ties_even();
        less(self, a: Self::F, b: Self::F) -> Self::M = a.simd_lt(b);
        at_most(self, a: Self::F, b: Self::F) -> Self::M = a.simd_le(b);
        equal(self, a: Self::F, b: Self::F) -> Self::M = a.simd_eq(b);

        word_add(self, a: Self::U, b: Self::U) -> Self::U = a + b;
        word_subtract(self, a: Self::U, b: Self::U) -> Self::U = a - b;
        word_multiply(self, a: Self::U, b: Self::U) -> Self::U = a * b;
        word_min(self, a: Self::U, b: Self::U) -> Self::U = a.min(b);
        word_max(self, a: Self::U, b: Self::U) -> Self::U = a.max(b);
        and(self, a: Self::U, b: Self::U) -> Self::U = a & b;
        or(self, a: Self::U, b: Self::U) -> Self::U = a | b;
        xor(self, a: Self::U, b: Self::U) -> Self::U = a ^ b;
        shift_left(self, a: Self::U, count: Self::U) -> Self::U = a << (count & 31);
        shift_right(self, a: Self::U, count: Self::U) -> Self::U = a >> (count & 31);
        signed_shift_right(self, a: Self::U, count: Self::U) -> Self::U =
            (a.cast_signed() >> (count & 31).cast_signed()).cast_unsigned();
        reverse_bits(self, a: Self::U) -> Self::U = a.reverse_bits();
        count_ones(self, a: Self::U) -> Self::U = a.count_ones();
        word_less(self, a: Self::U, b: Self::U) -> Self::M = a.simd_lt(b);
        signed_less(self, a: Self::U, b: Self::U) -> Self::M = a.cast_signed().simd_lt(b.cast_signed());
        word_equal(self, a: Self::U, b: Self::U) -> Self::M = a.simd_eq(b);

        to_bits(self, a: Self::F) -> Self::U = a.to_bits();
        as_float(self, a: Self::U) -> Self::F = S::f32s::from_bits(a);
        to_word(self, a: Self::F) -> Self::U = a.to_int_precise();
        to_signed(self, a: Self::F) -> Self::U = a.to_int_precise::<S::i32s>().cast_unsigned();
        word_to_float(self, a: Self::U) -> Self::F = a.to_float();
        signed_to_float(self, a: Self::U) -> Self::F = a.cast_signed().to_float();

        columns_of(self, row: impl Fn(usize) -> [u32; 4]) -> [Self::U; 4] = self.0.columns_of(row);
        rows_of(self, columns: [Self::U; 4]) -> [[u32; 4]; MAX_LANES] = self.0.rows_of(columns);
    }

    /// No instruction set divides integers. A double holds each exactly, and its quotient rounds down to theirs.
    #[inline(always)]
    fn word_divide(self, a: Self::U, b: Self::U) -> Self::U {
        /// Adding this to a whole number leaves it in the lowest bits.
        const SHIFT: f64 = (1u64 << 52) as f64;
        let (mut lanes, divisors) = (self.lanes_of(a), self.lanes_of(b.max(1)));
        for lane in 0..Self::COUNT {
            lanes[lane] = ((f64::from(lanes[lane]) / f64::from(divisors[lane])).floor() + SHIFT).to_bits() as u32;
        }
        self.words_of(&lanes)
    }
}
