// Joins the point that one pixel's ray found to another pixel's receiver.
#import "receiver.wgsl"

// Just off the surface, on the side of the ray that found it, by enough for a shadow ray of that length to end there.
fn get_point_position(hit: SurfaceHit) -> vec3f {
    return hit.position_world + (hit.position_error + 1e-6 * hit.distance_world) * get_point_normal(hit);
}

fn get_point_normal(hit: SurfaceHit) -> vec3f {
    return select(-hit.geometric_normal_world, hit.geometric_normal_world, hit.is_front_face);
}

// Whether the receiver of one record and the point of another each lie above the other.
fn is_facing(record: Reservoir, held: Reservoir) -> bool {
    let offset = held.point - record.position;
    return held.weight > 0.0 && dot(offset, unpack_direction(record.surface.x)) > 0.0 && dot(offset, unpack_direction(held.point_normal)) < 0.0;
}

// The Jacobian of moving a record's sample to another's receiver, or zero if a ray from there could not have found it.
fn reconnect(queries: Queries, source: Reservoir, destination: Reservoir, tests_visibility: bool) -> f32 {
    if !is_facing(source, source) || !is_facing(destination, source) {
        return 0.0;
    }
    let reach = distance(source.point, destination.position);
    let ray = Ray(destination.position, 0.0, (source.point - destination.position) / reach, reach * 0.999998);
    if tests_visibility && test_ray_visibility(queries, ray) != SCENE_QUERY_MISS {
        return 0.0;
    }
    return compute_reconnection_jacobian(source.position, destination.position, source.point, unpack_direction(source.point_normal));
}
