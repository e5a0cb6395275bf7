//! Random numbers addressed by `(pixel, sample, dimension)`.
//!
//! Nothing here has state, so any sample can be drawn alone, on any thread or device, whatever the sample target.
//! These are the host's numbers, for baking and for raster's jitter. A test holds `random.wgsl` to the same bits.

use glam::Vec2;

/// The sequence that a render draws its numbers from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Sampler {
    /// Owen-scrambled Sobol points. They converge faster, but one pixel's samples are not independent.
    #[default]
    Sobol,
    /// Independent Philox4x32-10 numbers.
    Philox,
}

/// The numbers of one pixel.
#[derive(Clone, Copy, Debug)]
pub struct PixelSampler {
    sampler: Sampler,
    key: [u32; 2],
    pixel: u32,
    pub scramble: u32,
}

impl PixelSampler {
    #[inline]
    pub fn new(sampler: Sampler, seed: u64, pixel: u32) -> Self {
        let key = [seed as u32, (seed >> 32) as u32];
        Self { sampler, key, pixel, scramble: philox([pixel, 0, 0, 1], key)[0] }
    }

    /// Dimensions `2 pair` and `2 pair + 1` of a sample, as 32-bit fractions.
    #[inline(always)]
    pub fn bits(&self, sample: u32, pair: u32) -> [u32; 2] {
        match self.sampler {
            Sampler::Sobol => {
                [owen_sobol(sample, self.pair_seed(pair), false), owen_sobol(sample, self.pair_seed(pair), true)]
            }
            Sampler::Philox => {
                let [a, b, c, d] = philox([self.pixel, sample, pair / 2, 0], self.key);
                if pair & 1 == 0 { [a, b] } else { [c, d] }
            }
        }
    }

    #[inline(always)]
    fn pair_seed(&self, pair: u32) -> u32 {
        mix_bits(self.scramble.wrapping_add(pair.wrapping_mul(0x9e37_79b9)))
    }

    /// The same two dimensions as [`Self::bits`], in `[0, 1)`.
    #[inline]
    pub fn pair(&self, sample: u32, pair: u32) -> Vec2 {
        Vec2::from(self.bits(sample, pair).map(unit_float))
    }
}

/// Cheap numbers in sequence from one seed, for a walk that needs an unknown count of them.
#[derive(Clone, Debug)]
pub struct HashedNumbers(pub u32);

impl HashedNumbers {
    #[inline]
    pub fn next_float(&mut self) -> f32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9);
        unit_float(mix_bits(self.0))
    }

    #[inline]
    pub fn next_pair(&mut self) -> Vec2 {
        Vec2::new(self.next_float(), self.next_float())
    }
}

/// Independent numbers in sequence, for work that has no pixel.
#[derive(Clone, Debug)]
pub struct Stream {
    sampler: PixelSampler,
    next: u32,
}

impl Stream {
    pub fn new(seed: u64) -> Self {
        Self { sampler: PixelSampler::new(Sampler::Philox, seed, 0), next: 0 }
    }

    pub fn bits(&mut self) -> [u32; 2] {
        self.next = self.next.wrapping_add(1);
        self.sampler.bits(self.next, 0)
    }

    pub fn pair(&mut self) -> Vec2 {
        Vec2::from(self.bits().map(unit_float))
    }

    pub fn float(&mut self) -> f32 {
        self.pair().x
    }
}

/// The top 24 bits as a number in `[0, 1)`. More bits could round up to one.
#[inline]
pub fn unit_float(bits: u32) -> f32 {
    (bits >> 8) as f32 / (1 << 24) as f32
}

/// Philox4x32-10. Salmon et al. 2011, "Parallel Random Numbers: As Easy as 1, 2, 3", section 4.3.
pub fn philox(mut counter: [u32; 4], mut key: [u32; 2]) -> [u32; 4] {
    for _ in 0..10 {
        let a = u64::from(counter[0]) * 0xd251_1f53;
        let b = u64::from(counter[2]) * 0xcd9e_8d57;
        counter = [(b >> 32) as u32 ^ counter[1] ^ key[0], b as u32, (a >> 32) as u32 ^ counter[3] ^ key[1], a as u32];
        key = [key[0].wrapping_add(0x9e37_79b9), key[1].wrapping_add(0xbb67_ae85)];
    }
    counter
}

/// One coordinate of a point of a shuffled, scrambled two-dimensional Sobol sequence. Each pair of dimensions has its own seed.
///
/// Burley 2020, "Practical Hash-based Owen Scrambling", section 4.
#[inline(always)]
fn owen_sobol(sample: u32, seed: u32, is_second: bool) -> u32 {
    let index = scramble_upwards(sample.reverse_bits(), seed).reverse_bits();
    // With its digits reversed, the first dimension is the index, and the second is the index times Pascal's matrix
    // modulo two, which factors into five steps.
    let mut second = index;
    second ^= (second >> 1) & 0x5555_5555;
    second ^= (second >> 2) & 0x3333_3333;
    second ^= (second >> 4) & 0x0f0f_0f0f;
    second ^= (second >> 8) & 0x00ff_00ff;
    second ^= second >> 16;
    let (digits, salt) = if is_second { (second, 0x02e5_be93) } else { (index, 0x68bc_21eb) };
    scramble_upwards(digits, mix_bits(seed ^ salt)).reverse_bits()
}

/// A permutation in which each bit depends only on the bits below it.
///
/// The constants are from Vegdahl 2021, "Building a Better LK Hash".
#[inline]
fn scramble_upwards(mut x: u32, seed: u32) -> u32 {
    x ^= x.wrapping_mul(0x3d20_adea);
    x = x.wrapping_add(seed).wrapping_mul((seed >> 16) | 1);
    x ^= x.wrapping_mul(0x0552_6c56);
    x ^ x.wrapping_mul(0x53a2_2864)
}

/// A bijective hash. The constants are `lowbias32` from Wellons 2018, "Prospecting for Hash Functions".
#[inline]
pub fn mix_bits(mut x: u32) -> u32 {
    x = (x ^ (x >> 16)).wrapping_mul(0x7feb_352d);
    x = (x ^ (x >> 15)).wrapping_mul(0x846c_a68b);
    x ^ (x >> 16)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chi_square;
    use std::collections::HashSet;

    #[test]
    fn philox_gives_the_published_answers() {
        assert_eq!(philox([0; 4], [0; 2]), [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8]);
        assert_eq!(philox([!0; 4], [!0; 2]), [0x408f_276d, 0x41c8_3b0e, 0xa20b_c7c6, 0x6d54_51fd]);
    }

    #[test]
    fn every_aligned_run_of_sobol_points_fills_every_elementary_interval() {
        let sampler = PixelSampler::new(Sampler::Sobol, 7, 1234);
        for (pair, first) in [(0, 0), (5, 256), (40, 1024)] {
            for x_bits in 0..=8 {
                let cell = |[x, y]: [u32; 2]| (u64::from(x) >> (32 - x_bits), u64::from(y) >> (24 + x_bits));
                let cells: HashSet<_> = (first..first + 256).map(|sample| cell(sampler.bits(sample, pair))).collect();
                assert_eq!(cells.len(), 256);
            }
        }
    }

    #[test]
    fn dimensions_are_independent_of_each_other() {
        for sampler in [Sampler::Sobol, Sampler::Philox] {
            let mut observed = vec![0.0; 4096];
            for pixel in 0..100_000 {
                let pixel = PixelSampler::new(sampler, 3, pixel);
                let ([a, b], [c, d]) = (pixel.bits(5, 2), pixel.bits(5, 3));
                observed[((a >> 29) << 9 | (b >> 29) << 6 | (c >> 29) << 3 | d >> 29) as usize] += 1.0;
            }
            assert!(chi_square::compare_counts(&observed, &[100_000.0 / 4096.0; 4096]).passes());
        }
    }
}
