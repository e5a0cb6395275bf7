//! Discrete distributions with exact integer probabilities. `distribution.wgsl` reads the same tables.
//!
//! An alias table would be as fast, but it scatters neighbouring numbers and so undoes the sampler's stratification.

/// The sum of every distribution's integer weights.
const TOTAL: u32 = 1 << 31;

/// A cumulative distribution, with a guide table that narrows each search to a few entries.
///
/// Chen and Asau 1974, "On Generating Random Variates from an Empirical Distribution".
#[derive(Clone, Debug)]
pub struct Distribution {
    /// Entry `i` owns the numbers from `cumulative[i]` up to `cumulative[i + 1]`.
    pub cumulative: Vec<u32>,
    /// The owner of each multiple of `1 << guide_shift`, and then the last entry.
    pub guide: Vec<u32>,
    pub guide_shift: u32,
}

/// One entry drawn from a [`Distribution`].
#[derive(Clone, Copy, Debug)]
pub struct Choice {
    pub index: u32,
    pub pmf: f32,
    /// Where the number fell within the entry's share: uniform in `[0, 1)`, and free for another use.
    pub remainder: f32,
}

impl Distribution {
    /// Probabilities proportional to `weights`, or `None` if none is positive. Every positive weight can be drawn.
    pub fn new(weights: &[f64]) -> Option<Self> {
        let total: f64 = weights.iter().sum();
        let positive = weights.iter().filter(|&&weight| weight > 0.0).count() as u32;
        if positive == 0 {
            return None;
        }
        let mut cumulative = Vec::with_capacity(weights.len() + 1);
        let (mut sum, mut reserved) = (0.0, 0);
        cumulative.push(0);
        for &weight in weights {
            sum += weight;
            reserved += u32::from(weight > 0.0);
            cumulative.push((sum / total * f64::from(TOTAL - positive)).round() as u32 + reserved);
        }
        let guide_shift = 31 - weights.len().max(64).min(4 * weights.len()).next_power_of_two().ilog2();
        let owner = |number: u32| cumulative.partition_point(|&start| start <= number.min(TOTAL - 1)) as u32 - 1;
        let guide = (0..=TOTAL >> guide_shift).map(|step| owner(step << guide_shift)).collect();
        Some(Self { cumulative, guide, guide_shift })
    }

    #[inline]
    pub fn pmf(&self, index: u32) -> f32 {
        (self.cumulative[index as usize + 1] - self.cumulative[index as usize]) as f32 / TOTAL as f32
    }

    /// The entry that owns a 32-bit fraction.
    #[inline(always)]
    pub fn choose(&self, bits: u32) -> Choice {
        let number = bits >> 1;
        let step = (number >> self.guide_shift) as usize;
        let (first, last) = (self.guide[step] as usize, self.guide[step + 1] as usize);
        // One step without a branch settles most searches.
        let mut index = first + usize::from(self.cumulative[first + 1] <= number);
        if last > first + 1 {
            index += self.cumulative[index + 1..last + 1].partition_point(|&start| start <= number);
        }
        let (start, end) = (self.cumulative[index], self.cumulative[index + 1]);
        let share = (end - start) as f32;
        Choice {
            index: index as u32,
            pmf: share / TOTAL as f32,
            remainder: (((number - start) as f32 + 0.5) / share).min(1.0 - f32::EPSILON),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chi_square::compare_counts;
    use crate::random::Stream;

    #[test]
    fn choices_follow_the_weights_and_remainders_are_uniform() {
        let weights: Vec<f64> = (0..37).map(|index| f64::from(index % 5 * index)).collect();
        let total: f64 = weights.iter().sum();
        let distribution = Distribution::new(&weights).unwrap();
        let mut stream = Stream::new(2);
        let mut observed = vec![0.0; 37 * 4];
        for _ in 0..100_000 {
            let choice = distribution.choose(stream.bits()[0]);
            assert!((f64::from(choice.pmf) - weights[choice.index as usize] / total).abs() < 1e-7 && choice.pmf > 0.0);
            observed[choice.index as usize * 4 + (choice.remainder * 4.0) as usize] += 1.0;
        }
        let expected: Vec<f64> = weights.iter().flat_map(|weight| [weight / total * 25_000.0; 4]).collect();
        assert!(compare_counts(&observed, &expected).passes());
    }

    #[test]
    fn tiny_weights_stay_reachable_and_zero_weights_do_not() {
        let distribution = Distribution::new(&[0.0, 1e-30, 1.0, 1e-30, 0.0]).unwrap();
        assert_eq!(distribution.choose(0).index, 1);
        assert_eq!(distribution.choose(u32::MAX).index, 3);
        assert!(Distribution::new(&[0.0]).is_none());
        assert_eq!(Distribution::new(&[5.0]).unwrap().choose(u32::MAX).pmf, 1.0);
    }
}
