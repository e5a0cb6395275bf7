//! Choosing one of a stream of candidates in proportion to their weights. Twin of `reservoir.wgsl`.

/// The caller keeps the chosen candidate itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct WeightedReservoir {
    pub weight_sum: f32,
    pub candidate_count: u32,
}

/// Returns whether this candidate replaces the one that is held.
///
/// Chao 1982, "A General Purpose Unequal Probability Sampling Plan".
pub fn update_reservoir(reservoir: &mut WeightedReservoir, weight: f32, u: f32) -> bool {
    reservoir.candidate_count += 1;
    reservoir.weight_sum += weight;
    u * reservoir.weight_sum < weight
}

/// What stands for one over the chosen candidate's density, if each weight was a target over a density.
///
/// Talbot, Cline and Egbert 2005, "Importance Resampling for Global Illumination".
pub fn compute_reservoir_contribution_weight(reservoir: WeightedReservoir, chosen_target: f32) -> f32 {
    if chosen_target > 0.0 { reservoir.weight_sum / (reservoir.candidate_count as f32 * chosen_target) } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chi_square::compare_counts;
    use crate::random::Stream;

    #[test]
    fn candidates_are_kept_in_proportion_to_their_weights() {
        let (weights, mut stream, mut counts) = ([0.0, 3.0, 0.5, 0.0, 6.0, 0.5], Stream::new(2), [0.0; 6]);
        for _ in 0..20_000 {
            let mut reservoir = WeightedReservoir::default();
            let kept =
                (0..6).fold(
                    0,
                    |kept, k| if update_reservoir(&mut reservoir, weights[k], stream.pair().x) { k } else { kept },
                );
            counts[kept] += 1.0;
            assert_eq!(compute_reservoir_contribution_weight(reservoir, 2.0), 10.0 / 12.0);
        }
        assert!(
            counts[0] + counts[3] == 0.0 && compare_counts(&counts, &weights.map(|it| 2000.0 * f64::from(it))).passes()
        );
    }
}
