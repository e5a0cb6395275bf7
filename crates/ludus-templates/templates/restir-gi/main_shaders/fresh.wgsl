#import "path.wgsl"
#import "reservoir.wgsl"

// Algorithm 2. What the point emits is left out, since that is the receiver's direct light. A ray that finds nothing
// still counts towards the confidence.
fn sample_point(launch: RayLaunch, queries: Queries, seen: SpecularChain) -> Reservoir {
    var made: Reservoir;
    made.stamp = launch.history_stamp;
    if seen.status != SCENE_QUERY_SURFACE {
        return made;
    }
    made.position = get_receiver_position(seen);
    made.surface = pack_surface(seen);
    made.confidence = 1.0;

    let u = sample_scene_random_pair(queries);
    let even = sample_uniform_sphere(u);
    let local = select(vec3(even.xy, abs(even.z)), sample_cosine_hemisphere(u), RESTIR_GI_SOURCE_DISTRIBUTION == 1u);
    let direction = make_frame(unpack_direction(made.surface.x)) * local;
    if local.z <= 0.0 || compute_shared_part(seen, direction, 0.0) == 0.0 {
        return made;
    }
    let found = trace_closest(queries, Ray(made.position, 0.0, direction, SCENE_FAR_DISTANCE));
    if found.status == SCENE_QUERY_SURFACE {
        made.point = get_point_position(found.hit);
        made.point_normal = pack_direction(get_point_normal(found.hit));
        made.radiance = estimate_reflected_light(launch, queries, make_next_vertex(seen, found), 1u + RESTIR_GI_PATH_BOUNCES, false);
        made.weight = select(2.0 * PI, PI / local.z, RESTIR_GI_SOURCE_DISTRIBUTION == 1u) * f32(luminance(made.radiance) > 0.0);
    }
    return made;
}
