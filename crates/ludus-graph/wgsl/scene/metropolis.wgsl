//! Markov chains
//!
//! The steps of Metropolis-Hastings with a symmetric proposal, and the Rao-Blackwellised weights of Holl, Singh and
//! Seidel 2026, "Rao-Blackwellized Markov chain Monte Carlo Light Transport", section 5.4. Targets are above zero.
#define_import_path scene::metropolis
#import scene::launch::work

/// For the state that a chain is in: the chance that it would have refused every proposal so far, and the steps that
/// it can be expected to have stayed.
struct HoldingWeight {
    rejection_product: f32,
    weight: f32,
}

/// The sums of `weight * radiance / target` and, in W, of `weight / target`, with what rounding has added to them. It
/// starts as zeros.
struct WeightedSum {
    sum: vec4f,
    excess: vec4f,
}

/// The chance of moving to a proposal.
fn compute_metropolis_acceptance(current_target: f32, proposed_target: f32) -> f32 {
    return min(1.0, proposed_target / current_target);
}

/// Moves a coordinate by up to `radius` either way, around the ends of the unit interval.
fn mutate_primary_sample(coordinate: f32, radius: f32, u: f32) -> f32 {
    // In whole steps of 2^-24, so that every device takes the same one.
    let step = i32(radius * f32(i32(u * 16777216.0) * 2 - 16777215));
    return f32((i32(coordinate * 16777216.0) + step) & 0xffffff) / 16777216.0;
}

/// For a state that has just been reached.
fn make_holding_weight() -> HoldingWeight {
    return HoldingWeight(1.0, 1.0);
}

/// After one more proposal, whether it is accepted or not. If it is, add the state with the new `weight`.
fn update_holding_weight(holding: HoldingWeight, acceptance: f32) -> HoldingWeight {
    let product = holding.rejection_product * (1.0 - acceptance);
    return HoldingWeight(product, holding.weight + product);
}

/// With one more state.
//
// Kahan 1965, "Further Remarks on Reducing Truncation Errors".
fn add_weighted_state(sums: WeightedSum, radiance: vec3f, state_target: f32, weight: f32) -> WeightedSum {
    let addend = vec4(radiance, 1.0) * (weight / state_target) - sums.excess;
    // The compiler cannot know that this changes no bit, so it cannot cancel the sums.
    let total = bitcast<vec4f>(bitcast<vec4u>(sums.sum + addend) ^ vec4(work.launch.two - 2u));
    return WeightedSum(total, (total - sums.sum) - addend);
}

/// The estimate of the radiance's mean over the states. It is black before any has weight.
fn resolve_weighted_sum(sums: WeightedSum) -> vec3f {
    return select(vec3(0.0), max(sums.sum.xyz, vec3(0.0)) / sums.sum.w, sums.sum.w > 0.0);
}
