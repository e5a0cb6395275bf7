#import "reservoir.wgsl"

// Right, left, down and up.
fn get_axial_offset(place: u32) -> vec2f {
    let step = select(1.0, -1.0, place % 2u == 1u);
    return select(vec2(step, 0.0), vec2(0.0, step), place >= 2u);
}

// Only noise depends on this, where the merge has MIS weights.
fn is_similar(own: Reservoir, other: Reservoir) -> bool {
    let cosine = dot(unpack_direction(own.surface.x), unpack_direction(other.surface.x));
    let is_near = distance(own.position, other.position) <= RESTIR_NEIGHBOR_DISTANCE;
    return min(own.confidence, other.confidence) > 0.0 && own.material == other.material && cosine >= RESTIR_NORMAL_COSINE && is_near;
}
