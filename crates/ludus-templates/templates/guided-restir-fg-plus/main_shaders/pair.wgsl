#import "merge.wgsl"

// 25 degrees.
const REUSE_NORMAL_COSINE = 0.906;

fn compute_shift(queries: Queries, source: Reservoir, destination: Reservoir) -> f32 {
    return reconnect(queries, source, destination, true);
}

// Merges one other reservoir, with a shadow ray for the shift each way, unless its receiver faces elsewhere.
fn merge_pair(queries: Queries, own: Reservoir, other: Reservoir) -> Reservoir {
    if min(own.confidence, other.confidence) == 0.0 || dot(unpack_direction(own.surface.x), unpack_direction(other.surface.x)) < REUSE_NORMAL_COSINE {
        return own;
    }
    var merge = start_merge(own, other.confidence);
    merge_other(queries, &merge, other);
    return finish_merge(queries, &merge, f32(FG_CONFIDENCE_LIMIT));
}
