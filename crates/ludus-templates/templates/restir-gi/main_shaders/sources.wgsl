// Merges reservoirs by their confidence, as algorithm 4 does. Its line 11 divides a target by the Jacobian. Here the
// weight is multiplied by it, which is what section 4.2 means by dividing the density.
#import "reservoir.wgsl"

// The pixel's own reservoir, its history, and seven neighbours.
const SOURCE_CAPACITY = 9u;

struct Source {
    position: vec3f,
    packed_normal: u32,
    confidence: f32,
}

struct Sources {
    own: Reservoir,
    // The first is the pixel's own.
    receivers: array<Source, SOURCE_CAPACITY>,
    count: u32,
    confidence: f32,
    weights: WeightedReservoir,
    chosen: Reservoir,
    chosen_place: u32,
}

fn start_sources(own: Reservoir) -> Sources {
    var sources: Sources;
    sources.own = own;
    return sources;
}

// Returns the sample's contribution weight here, times its confidence.
fn add_source(queries: Queries, sources: ptr<function, Sources>, other: Reservoir) -> f32 {
    let own = (*sources).own;
    let place = (*sources).count;
    var weight = other.weight * other.confidence;
    if place > 0u {
        weight *= compute_jacobian(other, own.position);
        if IS_RESTIR_GI_UNBIASED && !can_find(queries, own.position, own.surface.x, other) {
            weight = 0.0;
        }
    }
    (*sources).receivers[place] = Source(other.position, other.surface.x, other.confidence);
    (*sources).count++;
    (*sources).confidence += other.confidence;
    let here = compute_target(own, other);
    if update_reservoir(&(*sources).weights, here * weight, sample_scene_random(queries)) {
        (*sources).chosen = other;
        (*sources).chosen_place = place;
    }
    return select(0.0, weight, here > 0.0);
}

// The confidence of those sources that could have found the sample of the one at a place: Z, in lines 16 to 19. The
// biased variant counts them all.
fn count_possible_sources(queries: Queries, sources: ptr<function, Sources>, held: Reservoir, held_place: u32) -> f32 {
    var confidence = 0.0;
    for (var place = 0u; place < (*sources).count; place++) {
        let source = (*sources).receivers[place];
        if !IS_RESTIR_GI_UNBIASED || place == 0u || place == held_place || can_find(queries, source.position, source.packed_normal, held) {
            confidence += source.confidence;
        }
    }
    return confidence;
}

fn finish_with_count(sources: ptr<function, Sources>, possible: f32, confidence_limit: u32) -> Reservoir {
    let weight_sum = (*sources).weights.weight_sum;
    var merged = with_sample((*sources).own, (*sources).chosen);
    merged.weight = select(0.0, weight_sum / (possible * compute_target(merged, (*sources).chosen)), weight_sum > 0.0);
    merged.confidence = min((*sources).confidence, f32(confidence_limit));
    return merged;
}

fn finish_sources(queries: Queries, sources: ptr<function, Sources>, confidence_limit: u32) -> Reservoir {
    return finish_with_count(sources, count_possible_sources(queries, sources, (*sources).chosen, (*sources).chosen_place), confidence_limit);
}
