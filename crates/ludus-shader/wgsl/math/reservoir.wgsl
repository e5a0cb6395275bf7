//! Reservoirs
//!
//! For choosing one of a stream of candidates in proportion to their weights. Keep the chosen one yourself.
#define_import_path ludus::reservoir

/// It starts as zeros.
struct WeightedReservoir {
    weight_sum: f32,
    candidate_count: u32,
}

/// Returns whether this candidate replaces the one that you hold. One with no weight never does.
//
// Chao 1982, "A General Purpose Unequal Probability Sampling Plan".
fn update_reservoir(reservoir: ptr<function, WeightedReservoir>, weight: f32, u: f32) -> bool {
    (*reservoir).candidate_count++;
    (*reservoir).weight_sum += weight;
    return u * (*reservoir).weight_sum < weight;
}

/// What stands for one over the chosen candidate's density, if each weight was a target over a density.
//
// Talbot, Cline and Egbert 2005, "Importance Resampling for Global Illumination".
fn compute_reservoir_contribution_weight(reservoir: WeightedReservoir, chosen_target: f32) -> f32 {
    return select(0.0, reservoir.weight_sum / (f32(reservoir.candidate_count) * chosen_target), chosen_target > 0.0);
}
