//! Twice the lanes of a register, in two of them.
//!
//! Shading is mostly long chains of operations that each wait for the one before. With two registers for each value, the
//! processor always has a second chain to work on, and a branch or a bounds check serves twice the lanes.

use crate::{Lanes, MAX_LANES, methods};

/// `L` has at most half of [`MAX_LANES`].
#[derive(Clone, Copy, Debug)]
pub struct Paired<L>(pub L);

/// Defines methods that do the same to both halves.
macro_rules! by_halves {
    ($($($name:ident),+: $arguments:tt -> $result:ident;)*) => {$($(
        by_halves!(@one $name, $arguments, $result);
    )+)*};
    (@one $name:ident, ($($argument:ident: $kind:ident),*), $result:ident) => {
        #[inline(always)]
        fn $name(self, $($argument: Self::$kind),*) -> Self::$result {
            [self.0.$name($($argument[0]),*), self.0.$name($($argument[1]),*)]
        }
    };
}

impl<L: Lanes> Lanes for Paired<L> {
    const COUNT: usize = 2 * L::COUNT;
    type F = [L::F; 2];
    type U = [L::U; 2];
    type M = [L::M; 2];

    #[inline(always)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        self.0.run(work)
    }

    methods! {
        float(self, value: f32) -> Self::F = [self.0.float(value); 2];
        word(self, value: u32) -> Self::U = [self.0.word(value); 2];
        flag(self, value: bool) -> Self::M = [self.0.flag(value); 2];
        words_of(self, lanes: &[u32; MAX_LANES]) -> Self::U = [self.0.words_of(lanes), self.0.words_of(&upper::<L>(lanes))];
        lanes_of(self, words: Self::U) -> [u32; MAX_LANES] =
            joined::<L, _>(self.0.lanes_of(words[0]), self.0.lanes_of(words[1]));
        bits_of(self, flags: Self::M) -> u32 = self.0.bits_of(flags[0]) | self.0.bits_of(flags[1]) << L::COUNT;
        any(self, flags: Self::M) -> bool = self.0.any(self.0.either(flags[0], flags[1]));
    }

    by_halves! {
        select_float: (condition: M, yes: F, no: F) -> F;
        select_word: (condition: M, yes: U, no: U) -> U;
        both, either, differ: (a: M, b: M) -> M;
        not: (a: M) -> M;
        add, subtract, multiply, divide, min, max: (a: F, b: F) -> F;
        negate, abs, sqrt, floor, ceil, trunc, round: (a: F) -> F;
        less, at_most, equal: (a: F, b: F) -> M;
        word_add, word_subtract, word_multiply, word_divide, word_min, word_max, and, or, xor: (a: U, b: U) -> U;
        shift_left, shift_right, signed_shift_right: (a: U, count: U) -> U;
        reverse_bits, count_ones: (a: U) -> U;
        word_less, signed_less, word_equal: (a: U, b: U) -> M;
        to_bits, to_word, to_signed: (a: F) -> U;
        as_float, word_to_float, signed_to_float: (a: U) -> F;
    }

    #[inline(always)]
    fn columns_of(self, row: impl Fn(usize) -> [u32; 4]) -> [Self::U; 4] {
        let [a, b, c, d] = self.0.columns_of(&row);
        let later = self.0.columns_of(
            #[inline(always)]
            |lane| row(L::COUNT + lane),
        );
        [[a, later[0]], [b, later[1]], [c, later[2]], [d, later[3]]]
    }

    #[inline(always)]
    fn rows_of(self, [a, b, c, d]: [Self::U; 4]) -> [[u32; 4]; MAX_LANES] {
        joined::<L, _>(self.0.rows_of([a[0], b[0], c[0], d[0]]), self.0.rows_of([a[1], b[1], c[1], d[1]]))
    }
}

/// The second half's lanes, moved to the front.
#[inline(always)]
fn upper<L: Lanes>(lanes: &[u32; MAX_LANES]) -> [u32; MAX_LANES] {
    let mut moved = [0; MAX_LANES];
    moved[..L::COUNT].copy_from_slice(&lanes[L::COUNT..][..L::COUNT]);
    moved
}

#[inline(always)]
fn joined<L: Lanes, T: Copy>(mut first: [T; MAX_LANES], second: [T; MAX_LANES]) -> [T; MAX_LANES] {
    first[L::COUNT..][..L::COUNT].copy_from_slice(&second[..L::COUNT]);
    first
}
