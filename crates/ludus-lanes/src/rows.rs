//! Transposing between a row of four words for each lane, and four registers.
//!
//! Loading whole rows and transposing them is several times faster than four gathers, and records are laid out in rows.

use crate::MAX_LANES;
use fearless_simd::prelude::*;
use fearless_simd::{u32x4, u32x8};

/// Transposes four rows of four words.
#[inline(always)]
fn transpose_four<S: Simd>(simd: S, row: impl Fn(usize) -> [u32; 4]) -> [u32x4<S>; 4] {
    let (first, third) = u32x4::load_array(simd, row(0)).interleave(u32x4::load_array(simd, row(2)));
    let (second, fourth) = u32x4::load_array(simd, row(1)).interleave(u32x4::load_array(simd, row(3)));
    let ((a, b), (c, d)) = (first.interleave(second), third.interleave(fourth));
    [a, b, c, d]
}

/// The shuffles that an instruction set does best in its own way. The defaults are for registers of four lanes.
pub trait Rows: Simd {
    #[inline(always)]
    fn lanes_of(self, words: Self::u32s) -> [u32; MAX_LANES] {
        let mut lanes = [0; MAX_LANES];
        words.store_slice(&mut lanes[..Self::u32s::LEN]);
        lanes
    }

    #[inline(always)]
    fn columns_of(self, row: impl Fn(usize) -> [u32; 4]) -> [Self::u32s; 4] {
        let [a, b, c, d] = transpose_four(self, row);
        [Self::u32s::block_splat(a), Self::u32s::block_splat(b), Self::u32s::block_splat(c), Self::u32s::block_splat(d)]
    }

    #[inline(always)]
    fn rows_of(self, columns: [Self::u32s; 4]) -> [[u32; 4]; MAX_LANES] {
        let mut rows = [[0; 4]; MAX_LANES];
        let transposed = transpose_four(
            self,
            #[inline(always)]
            |column| [columns[column][0], columns[column][1], columns[column][2], columns[column][3]],
        );
        rows.iter_mut().zip(transposed).for_each(|(row, words)| *row = words.into());
        rows
    }

    /// As [`Self::columns_of`], for eight rows whatever the width of a register.
    #[inline(always)]
    fn eight_columns_of(self, row: impl Fn(usize) -> [u32; 4]) -> [u32x8<Self>; 4] {
        let [a, b, c, d] = transpose_four(self, &row);
        let upper = transpose_four(
            self,
            #[inline(always)]
            |lane| row(lane + 4),
        );
        [a.combine(upper[0]), b.combine(upper[1]), c.combine(upper[2]), d.combine(upper[3])]
    }

    /// The words that a mask keeps, from the first lane on. The lanes after them hold anything.
    #[inline(always)]
    fn packed(self, words: Self::u32s, kept: Self::mask32s) -> Self::u32s {
        words.compress(kept)
    }

    /// For each lane, the word that the lowest three bits of its index name.
    #[inline(always)]
    fn permute_eight(self, words: u32x8<Self>, indices: u32x8<Self>) -> u32x8<Self> {
        words.swizzle_dyn(bytes_of_words(indices & 7))
    }
}

/// The indices of the lanes whose bits are set, packed from the first lane on.
#[inline(always)]
pub fn set_lanes<S: Simd>(simd: S, bits: u8) -> u32x8<S> {
    static TABLE: [[u8; 8]; 256] = {
        let (mut table, mut bits) = ([[0; 8]; 256], 1_usize);
        while bits < 256 {
            table[bits] =
                (u64::from_le_bytes(table[bits & (bits - 1)]) << 8 | bits.trailing_zeros() as u64).to_le_bytes();
            bits += 1;
        }
        table
    };
    let [a, b, c, d, e, f, g, h] = TABLE[usize::from(bits)];
    u32x8::load_array(simd, [a.into(), b.into(), c.into(), d.into(), e.into(), f.into(), g.into(), h.into()])
}

/// Turns the indices of words into the indices of their bytes, which is what a swizzle takes.
#[inline(always)]
pub fn bytes_of_words<S: Simd, V: SimdInt<S, Element = u32>>(indices: V) -> V::ByteVector {
    (indices * 0x0404_0404 + 0x0302_0100).to_bytes()
}

#[cfg(target_arch = "x86_64")]
impl Rows for fearless_simd::Sse4_2 {}

#[cfg(target_arch = "aarch64")]
impl Rows for fearless_simd::Neon {}

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
impl Rows for fearless_simd::WasmSimd128 {}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use super::*;
    use fearless_simd::{Avx2, Avx512, kernel, u32x16};
    use std::arch::x86_64::*;

    /// Defines the transposition of each block of four lanes in four registers.
    macro_rules! transposition {
        ($name:ident, $simd:ident, $vector:ident, $low:ident, $high:ident, $low_pairs:ident, $high_pairs:ident) => {
            kernel!(
                #[inline(always)]
                fn $name(simd: $simd, vectors: [$vector<$simd>; 4]) -> [$vector<$simd>; 4] {
                    let [a, b, c, d] = [vectors[0].into(), vectors[1].into(), vectors[2].into(), vectors[3].into()];
                    let (first, second, third, fourth) = ($low(a, b), $low(c, d), $high(a, b), $high(c, d));
                    [
                        $low_pairs(first, second).simd_into(simd),
                        $high_pairs(first, second).simd_into(simd),
                        $low_pairs(third, fourth).simd_into(simd),
                        $high_pairs(third, fourth).simd_into(simd),
                    ]
                }
            );
        };
    }

    transposition!(
        transpose_eight,
        Avx2,
        u32x8,
        _mm256_unpacklo_epi32,
        _mm256_unpackhi_epi32,
        _mm256_unpacklo_epi64,
        _mm256_unpackhi_epi64
    );
    transposition!(
        transpose_half,
        Avx512,
        u32x8,
        _mm256_unpacklo_epi32,
        _mm256_unpackhi_epi32,
        _mm256_unpacklo_epi64,
        _mm256_unpackhi_epi64
    );
    transposition!(
        transpose_sixteen,
        Avx512,
        u32x16,
        _mm512_unpacklo_epi32,
        _mm512_unpackhi_epi32,
        _mm512_unpacklo_epi64,
        _mm512_unpackhi_epi64
    );

    /// The rows of a lane and of the fourth after it.
    #[inline(always)]
    fn pair<S: Simd>(simd: S, row: &impl Fn(usize) -> [u32; 4], lane: usize) -> u32x8<S> {
        u32x4::load_array(simd, row(lane)).combine(u32x4::load_array(simd, row(lane + 4)))
    }

    /// Each transposed register holds the rows of every fourth lane.
    #[inline(always)]
    fn in_order<S: Simd>(transposed: [S::u32s; 4]) -> [[u32; 4]; MAX_LANES] {
        let mut rows = [[0; 4]; MAX_LANES];
        for (lane, row) in rows[..S::u32s::LEN].iter_mut().enumerate() {
            row.copy_from_slice(&transposed[lane % 4].as_slice()[lane / 4 * 4..][..4]);
        }
        rows
    }

    /// Defines the shuffles of eight lanes, for an instruction set that includes AVX2.
    macro_rules! eight_lanes {
        ($simd:ident, $transpose:ident) => {
            #[inline(always)]
            fn eight_columns_of(self, row: impl Fn(usize) -> [u32; 4]) -> [u32x8<Self>; 4] {
                $transpose(self, [pair(self, &row, 0), pair(self, &row, 1), pair(self, &row, 2), pair(self, &row, 3)])
            }

            #[inline(always)]
            fn permute_eight(self, words: u32x8<Self>, indices: u32x8<Self>) -> u32x8<Self> {
                kernel!(
                    #[inline(always)]
                    fn permute(simd: $simd, words: u32x8<$simd>, indices: u32x8<$simd>) -> u32x8<$simd> {
                        _mm256_permutevar8x32_epi32(words.into(), indices.into()).simd_into(simd)
                    }
                );
                permute(self, words, indices)
            }
        };
    }

    impl Rows for Avx2 {
        eight_lanes!(Avx2, transpose_eight);

        #[inline(always)]
        fn packed(self, words: u32x8<Self>, kept: Self::mask32s) -> u32x8<Self> {
            self.permute_eight(words, set_lanes(self, kept.to_bitmask() as u8))
        }

        #[inline(always)]
        fn columns_of(self, row: impl Fn(usize) -> [u32; 4]) -> [u32x8<Self>; 4] {
            self.eight_columns_of(row)
        }

        #[inline(always)]
        fn rows_of(self, columns: [u32x8<Self>; 4]) -> [[u32; 4]; MAX_LANES] {
            in_order::<Self>(transpose_eight(self, columns))
        }
    }

    kernel!(
        /// The compiler cannot see that the halves came from one register, and so stores them apart.
        #[inline(always)]
        #[allow(unsafe_code)]
        fn halves(simd: Avx512, words: u32x16<Avx512>) -> [[u32; 8]; 2] {
            let mut upper = _mm512_extracti64x4_epi64::<1>(words.into());
            // SAFETY: the assembly is empty.
            unsafe {
                std::arch::asm!("/* {0} */", inout(ymm_reg) upper, options(pure, nomem, nostack, preserves_flags))
            };
            [u32x8::simd_from(simd, _mm512_castsi512_si256(words.into())).into(), u32x8::simd_from(simd, upper).into()]
        }
    );

    impl Rows for Avx512 {
        eight_lanes!(Avx512, transpose_half);

        /// Intel's processors cannot forward a word from the upper half of a 64-byte store to a load, which would then
        /// wait for every earlier store to reach the cache.
        #[inline(always)]
        fn lanes_of(self, words: u32x16<Self>) -> [u32; MAX_LANES] {
            let (mut lanes, [lower, upper]) = ([0; MAX_LANES], halves(self, words));
            lanes[..8].copy_from_slice(&lower);
            lanes[8..].copy_from_slice(&upper);
            lanes
        }

        #[inline(always)]
        fn columns_of(self, row: impl Fn(usize) -> [u32; 4]) -> [u32x16<Self>; 4] {
            let vectors = [
                pair(self, &row, 0).combine(pair(self, &row, 8)),
                pair(self, &row, 1).combine(pair(self, &row, 9)),
                pair(self, &row, 2).combine(pair(self, &row, 10)),
                pair(self, &row, 3).combine(pair(self, &row, 11)),
            ];
            transpose_sixteen(self, vectors)
        }

        #[inline(always)]
        fn rows_of(self, columns: [u32x16<Self>; 4]) -> [[u32; 4]; MAX_LANES] {
            in_order::<Self>(transpose_sixteen(self, columns))
        }
    }
}
