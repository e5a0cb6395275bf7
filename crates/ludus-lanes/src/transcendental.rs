//! Exponentials, logarithms and angles, to within a few units in the last place.
//!
//! Each reduces its argument to a short interval and evaluates a minimax polynomial there, as in Cody and Waite 1980,
//! "Software Manual for the Elementary Functions". Like a GPU, they take a subnormal number for zero.

use crate::Lanes;
use std::f32::consts::{FRAC_1_SQRT_2, FRAC_2_PI, FRAC_PI_2, LN_2, PI};

const SIGN: u32 = 1 << 31;

/// The coefficients run from the constant term up.
#[inline(always)]
fn polynomial<L: Lanes, const N: usize>(l: L, x: L::F, coefficients: [f32; N]) -> L::F {
    let mut sum = l.float(coefficients[N - 1]);
    for power in (0..N - 1).rev() {
        sum = l.add(l.multiply(sum, x), l.float(coefficients[power]));
    }
    sum
}

/// Negates the lanes in which `signs` has its highest bit.
#[inline(always)]
fn flipped<L: Lanes>(l: L, x: L::F, signs: L::U) -> L::F {
    l.as_float(l.xor(l.to_bits(x), l.and(signs, l.word(SIGN))))
}

/// The nearest whole number, and a word whose lowest bits hold it. `x` is within 2²² of zero.
#[inline(always)]
fn nearest<L: Lanes>(l: L, x: L::F) -> (L::F, L::U) {
    let shift = l.float((3 << 22) as f32);
    let shifted = l.add(x, shift);
    (l.subtract(shifted, shift), l.to_bits(shifted))
}

#[inline(always)]
pub fn exp2<L: Lanes>(l: L, x: L::F) -> L::F {
    let x = l.min(l.float(128.0), l.max(l.float(-127.0), x));
    let (whole, bits) = nearest(l, x);
    let coefficients = [1.0, LN_2, 0.240_226_48, 0.055_503_324, 0.009_618_437, 0.001_339_887_5, 0.000_153_533_6];
    let scale = l.as_float(l.shift_left(l.word_add(bits, l.word(127)), l.word(23)));
    l.multiply(polynomial(l, l.subtract(x, whole), coefficients), scale)
}

#[inline(always)]
pub fn log2<L: Lanes>(l: L, x: L::F) -> L::F {
    let exponent = l.signed_shift_right(l.word_subtract(l.to_bits(x), l.word(FRAC_1_SQRT_2.to_bits())), l.word(23));
    let near_one = l.as_float(l.word_subtract(l.to_bits(x), l.shift_left(exponent, l.word(23))));
    let ratio = l.divide(l.subtract(near_one, l.float(1.0)), l.add(near_one, l.float(1.0)));
    let series = polynomial(l, l.multiply(ratio, ratio), [2.885_39, 0.961_798_85, 0.576_713_86, 0.431_748_3]);
    let finite = l.add(l.signed_to_float(exponent), l.multiply(ratio, series));
    let positive = l.select_float(l.less(x, l.float(f32::INFINITY)), finite, x);
    let other = l.select_float(l.less(x, l.float(0.0)), l.float(f32::NAN), l.float(f32::NEG_INFINITY));
    l.select_float(l.less(x, l.float(f32::MIN_POSITIVE)), other, positive)
}

/// The sine of an angle plus some quarter turns. It keeps its precision for angles up to about 10,000.
#[inline(always)]
fn turned_sine<L: Lanes>(l: L, x: L::F, quarter_turns: u32) -> L::F {
    let (quarters, bits) = nearest(l, l.multiply(x, l.float(FRAC_2_PI)));
    let mut rest = x;
    // A quarter turn in three parts, of which the first two have exact products.
    for part in [201.0 / 128.0, 4.837_513e-4, 7.549_79e-8] {
        rest = l.subtract(rest, l.multiply(quarters, l.float(part)));
    }
    let squared = l.multiply(rest, rest);
    let odd =
        l.multiply(l.multiply(rest, squared), polynomial(l, squared, [-0.166_666_54, 0.008_332_131, -1.951_087e-4]));
    let cosine = polynomial(l, squared, [1.0, -0.5, 0.041_666_62, -0.001_388_667_8, 2.438_229e-5]);
    let quadrant = l.word_add(bits, l.word(quarter_turns));
    let is_even = l.word_equal(l.and(quadrant, l.word(1)), l.word(0));
    flipped(l, l.select_float(is_even, l.add(rest, odd), cosine), l.shift_left(quadrant, l.word(30)))
}

#[inline(always)]
pub fn sin<L: Lanes>(l: L, x: L::F) -> L::F {
    turned_sine(l, x, 0)
}

#[inline(always)]
pub fn cos<L: Lanes>(l: L, x: L::F) -> L::F {
    turned_sine(l, x, 1)
}

#[inline(always)]
pub fn atan2<L: Lanes>(l: L, y: L::F, x: L::F) -> L::F {
    let (height, width) = (l.abs(y), l.abs(x));
    let slope = l.divide(l.min(height, width), l.max(l.float(f32::MIN_POSITIVE), l.max(height, width)));
    let coefficients = [
        1.0,
        -0.333_331_67,
        0.199_941_37,
        -0.142_142_06,
        0.106_789_29,
        -0.075_805_53,
        0.043_553_24,
        -0.016_580_997,
        0.002_974_543_3,
    ];
    let in_octant = l.multiply(slope, polynomial(l, l.multiply(slope, slope), coefficients));
    let in_quadrant = l.select_float(l.less(width, height), l.subtract(l.float(FRAC_PI_2), in_octant), in_octant);
    flipped(l, l.select_float(l.less(x, l.float(0.0)), l.subtract(l.float(PI), in_quadrant), in_quadrant), l.to_bits(y))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::One;

    /// The greatest error over an interval, in units of 2⁻²⁴ times the exact value, or times `floor` where that is more.
    fn worst(ours: impl Fn(f32) -> f32, exact: impl Fn(f64) -> f64, [from, to]: [f32; 2], floor: f64) -> f64 {
        let points = (0..=100_000).map(|step| from + (to - from) * (step as f32 / 1e5));
        let error = |x: f32| (f64::from(ours(x)) - exact(x.into())).abs() / exact(x.into()).abs().max(floor);
        points.map(error).fold(0.0, f64::max) * f64::from(1 << 24)
    }

    #[test]
    fn each_function_is_within_a_few_roundings() {
        let errors = [
            worst(|x| exp2(One, x), f64::exp2, [-125.0, 127.0], 0.0),
            worst(|x| log2(One, x), f64::log2, [1e-3, 4.0], 1e-30),
            worst(|x| log2(One, x), f64::log2, [1e-30, 1e30], 0.0),
            worst(|x| sin(One, x), f64::sin, [-7.0, 7.0], 1e-3),
            worst(|x| cos(One, x), f64::cos, [-7.0, 7.0], 1e-3),
            worst(|x| sin(One, x), f64::sin, [-1e4, 1e4], 1.0),
            worst(|y| atan2(One, y, 0.7), |y| y.atan2(0.7f32.into()), [-9.0, 9.0], 1e-30),
            worst(|y| atan2(One, y, -0.7), |y| y.atan2((-0.7f32).into()), [-9.0, 9.0], 0.0),
        ];
        assert!(errors.iter().all(|&error| error < 5.0), "{errors:?}");
    }

    #[test]
    fn the_ends_of_each_range_have_their_limits() {
        assert_eq!([-1e9, 0.0, 10.0, 1e9].map(|x| exp2(One, x)), [0.0, 1.0, 1024.0, f32::INFINITY]);
        assert_eq!(
            [0.0, 1.0, 0.25, f32::INFINITY].map(|x| log2(One, x)),
            [f32::NEG_INFINITY, 0.0, -2.0, f32::INFINITY]
        );
        assert!([exp2(One, f32::NAN), log2(One, f32::NAN), log2(One, -1.0)].iter().all(|it| it.is_nan()));
        assert_eq!([sin(One, 0.0), cos(One, 0.0), atan2(One, 0.0, 0.0)], [0.0, 1.0, 0.0]);
    }
}
