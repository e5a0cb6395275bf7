// Joins the point that one pixel's ray found to another pixel's receiver.
#import "receiver.wgsl"

// Just off the surface, on the side of the ray that found it, by enough for a shadow ray of that length to end there.
fn get_point_position(hit: SurfaceHit) -> vec3f {
    return hit.position_world + (hit.position_error + 1e-6 * hit.distance_world) * get_point_normal(hit);
}

fn get_point_normal(hit: SurfaceHit) -> vec3f {
    return select(-hit.geometric_normal_world, hit.geometric_normal_world, hit.is_front_face);
}

// Whether a receiver and the point of a sample each lie above the other.
fn is_facing(position: vec3f, packed_normal: u32, held: Reservoir) -> bool {
    let offset = held.point - position;
    return held.weight > 0.0 && dot(offset, unpack_direction(packed_normal)) > 0.0 && dot(offset, unpack_direction(held.point_normal)) < 0.0;
}

// Whether a ray from a receiver could have found the point.
fn can_find(queries: Queries, position: vec3f, packed_normal: u32, held: Reservoir) -> bool {
    if !is_facing(position, packed_normal, held) {
        return false;
    }
    let reach = distance(held.point, position);
    return test_ray_visibility(queries, Ray(position, 0.0, (held.point - position) / reach, reach * 0.999998)) == SCENE_QUERY_MISS;
}

fn compute_jacobian(source: Reservoir, position: vec3f) -> f32 {
    return compute_reconnection_jacobian(source.position, position, source.point, unpack_direction(source.point_normal));
}

// The Jacobian of moving a record's sample to another's receiver, or zero if it cannot go there and back.
fn compute_shift(queries: Queries, source: Reservoir, destination: Reservoir) -> f32 {
    let is_reversible = is_facing(source.position, source.surface.x, source) && can_find(queries, destination.position, destination.surface.x, source);
    return select(0.0, compute_jacobian(source, destination.position), is_reversible);
}
