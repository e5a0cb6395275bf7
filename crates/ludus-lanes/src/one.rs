//! One lane, in plain numbers. It also computes the values that all lanes of a wider set share.

use crate::{Lanes, MAX_LANES, methods};

#[derive(Clone, Copy, Debug)]
pub struct One;

impl Lanes for One {
    const COUNT: usize = 1;
    type F = f32;
    type U = u32;
    type M = bool;

    #[inline(always)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    methods! {
        float(self, value: f32) -> f32 = value;
        word(self, value: u32) -> u32 = value;
        flag(self, value: bool) -> bool = value;
        words_of(self, lanes: &[u32; MAX_LANES]) -> u32 = lanes[0];
        lanes_of(self, words: u32) -> [u32; MAX_LANES] = [words; MAX_LANES];
        bits_of(self, flags: bool) -> u32 = flags.into();
        any(self, flags: bool) -> bool = flags;

        select_float(self, condition: bool, yes: f32, no: f32) -> f32 = if condition { yes } else { no };
        select_word(self, condition: bool, yes: u32, no: u32) -> u32 = if condition { yes } else { no };
        both(self, a: bool, b: bool) -> bool = a & b;
        either(self, a: bool, b: bool) -> bool = a | b;
        differ(self, a: bool, b: bool) -> bool = a ^ b;
        not(self, a: bool) -> bool = !a;

        add(self, a: f32, b: f32) -> f32 = a + b;
        subtract(self, a: f32, b: f32) -> f32 = a - b;
        multiply(self, a: f32, b: f32) -> f32 = a * b;
        divide(self, a: f32, b: f32) -> f32 = a / b;
        min(self, a: f32, b: f32) -> f32 = if a < b { a } else { b };
        max(self, a: f32, b: f32) -> f32 = if a > b { a } else { b };
        negate(self, a: f32) -> f32 = -a;
        abs(self, a: f32) -> f32 = a.abs();
        sqrt(self, a: f32) -> f32 = a.sqrt();
        floor(self, a: f32) -> f32 = a.floor();
        ceil(self, a: f32) -> f32 = a.ceil();
        trunc(self, a: f32) -> f32 = a.trunc();
        round(self, a: f32) -> f32 = a.round_ties_even();
        less(self, a: f32, b: f32) -> bool = a < b;
        at_most(self, a: f32, b: f32) -> bool = a <= b;
        equal(self, a: f32, b: f32) -> bool = a == b;

        word_add(self, a: u32, b: u32) -> u32 = a.wrapping_add(b);
        word_subtract(self, a: u32, b: u32) -> u32 = a.wrapping_sub(b);
        word_multiply(self, a: u32, b: u32) -> u32 = a.wrapping_mul(b);
        word_divide(self, a: u32, b: u32) -> u32 = a / Ord::max(b, 1);
        word_min(self, a: u32, b: u32) -> u32 = Ord::min(a, b);
        word_max(self, a: u32, b: u32) -> u32 = Ord::max(a, b);
        and(self, a: u32, b: u32) -> u32 = a & b;
        or(self, a: u32, b: u32) -> u32 = a | b;
        xor(self, a: u32, b: u32) -> u32 = a ^ b;
        shift_left(self, a: u32, count: u32) -> u32 = a.wrapping_shl(count);
        shift_right(self, a: u32, count: u32) -> u32 = a.wrapping_shr(count);
        signed_shift_right(self, a: u32, count: u32) -> u32 = (a as i32).wrapping_shr(count) as u32;
        reverse_bits(self, a: u32) -> u32 = a.reverse_bits();
        count_ones(self, a: u32) -> u32 = a.count_ones();
        word_less(self, a: u32, b: u32) -> bool = a < b;
        signed_less(self, a: u32, b: u32) -> bool = (a as i32) < b as i32;
        word_equal(self, a: u32, b: u32) -> bool = a == b;

        to_bits(self, a: f32) -> u32 = a.to_bits();
        as_float(self, a: u32) -> f32 = f32::from_bits(a);
        to_word(self, a: f32) -> u32 = a as u32;
        to_signed(self, a: f32) -> u32 = a as i32 as u32;
        word_to_float(self, a: u32) -> f32 = a as f32;
        signed_to_float(self, a: u32) -> f32 = a as i32 as f32;

        columns_of(self, row: impl Fn(usize) -> [u32; 4]) -> [u32; 4] = row(0);
        rows_of(self, columns: [u32; 4]) -> [[u32; 4]; MAX_LANES] = [columns; MAX_LANES];
    }
}
