// Merges other reservoirs into a pixel's own. Each is weighed against that one by the balance heuristic, so the weights
// sum to one for every sample, however much the receivers differ.
//
// Lin, Kettunen, Bitterli, Pantaleoni, Yuksel and Wyman 2022, "Generalized Resampled Importance Sampling: Foundations
// of ReSTIR", eq. 19, 22 and 37.
#import "reservoir.wgsl"

struct Merge {
    own: Reservoir,
    own_target: f32,
    own_mis: f32,
    // Of all the others.
    confidence_sum: f32,
    weights: WeightedReservoir,
    chosen: Reservoir,
    chosen_target: f32,
}

fn start_merge(own: Reservoir, confidence_sum: f32) -> Merge {
    return Merge(own, compute_target(own, own), f32(confidence_sum == 0.0), confidence_sum, WeightedReservoir(), own, 0.0);
}

fn offer(queries: Queries, merge: ptr<function, Merge>, candidate: Reservoir, candidate_target: f32, weight: f32) {
    if update_reservoir(&(*merge).weights, weight * candidate_target, sample_scene_random(queries)) {
        (*merge).chosen = candidate;
        (*merge).chosen_target = candidate_target;
    }
}

fn share_against(part: f32, rest: f32) -> f32 {
    return select(0.0, part / (part + rest), part > 0.0);
}

// Returns the weight that the other's sample would have in an estimate of its own.
fn merge_other(queries: Queries, merge: ptr<function, Merge>, other: Reservoir) -> f32 {
    let own = (*merge).own;
    let others = (*merge).confidence_sum;
    let own_there = compute_target(other, own) * compute_shift(queries, own, other);
    (*merge).own_mis += other.confidence / others * share_against(own.confidence * (*merge).own_target, others * own_there);

    let jacobian = compute_shift(queries, other, own);
    let here = compute_target(own, other);
    let mis = other.confidence / others * share_against(others * compute_target(other, other), own.confidence * here * jacobian);
    offer(queries, merge, other, here, mis * jacobian * other.weight);
    return mis * jacobian * other.weight;
}

// The confidence is capped after the weight is known, so the cap only limits how long a sample can last.
fn finish_merge(queries: Queries, merge: ptr<function, Merge>, confidence_limit: f32) -> Reservoir {
    let own = (*merge).own;
    offer(queries, merge, own, (*merge).own_target, (*merge).own_mis * own.weight);
    var merged = with_sample(own, (*merge).chosen);
    merged.weight = select(0.0, (*merge).weights.weight_sum / (*merge).chosen_target, (*merge).chosen_target > 0.0);
    merged.confidence = min(own.confidence + (*merge).confidence_sum, confidence_limit);
    return merged;
}
