#import "reservoir.wgsl"

// A light by its power, in constant time, and two words for a point of it.
fn draw_candidate(queries: Queries) -> RestirLightCandidate {
    let selection = select_light_with(LIGHT_SELECTION_POLICY_REFERENCE, sample_scene_random_bits(queries));
    let bits = vec2(sample_scene_random_bits(queries), sample_scene_random_bits(queries));
    return RestirLightCandidate(bits, selection.light_index, select(0.0, 1.0 / selection.selection_pmf, selection.has_sample));
}

// Keeps one of the candidates that `next_candidate` gives.
//
// Talbot, Cline and Egbert 2005, "Importance Resampling for Global Illumination", section 3.
fn resample_candidates(launch: RayLaunch, queries: Queries, seen: SpecularChain) -> Reservoir {
    var made = make_reservoir(launch, seen);
    let receiver = get_receiver(made);
    var weights: WeightedReservoir;
    var chosen_target = 0.0;
    for (var count = 0.0; count < made.confidence; count += 1.0) {
        let candidate = next_candidate(launch, queries);
        let candidate_target = compute_light_target(receiver, candidate.light, candidate.bits);
        if update_reservoir(&weights, candidate_target * candidate.weight, sample_scene_random(queries)) {
            made.light = candidate.light;
            made.bits = candidate.bits;
            chosen_target = candidate_target;
        }
    }
    made.weight = compute_reservoir_contribution_weight(weights, chosen_target);
    return made;
}
