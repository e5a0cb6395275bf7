#import "camera.wgsl"
#import "path.wgsl"
#import "reservoir.wgsl"

// What a sample point sends along the view, with the true material, before its weight.
fn reflect_point(seen: SpecularChain, point: vec3f, radiance: vec3f) -> vec3f {
    let offset = point - get_receiver_position(seen);
    let direction = normalize(offset);
    let scattered = evaluate_standard_bsdf_transport(seen.material, seen.view_direction_world, direction);
    return scattered.value_times_cosine * radiance * passed(seen, direction, length(offset)) * compute_shared_part(seen, direction, scattered.pdf);
}

// A pixel's radiance: the indirect light that was shared, and all the rest.
fn add_own_light(launch: RayLaunch, queries: Queries, seen: SpecularChain, indirect: vec3f) -> vec3f {
    if seen.status != SCENE_QUERY_SURFACE {
        return seen.radiance;
    }
    enter_scope(queries, SHADE_SCOPE);
    let own = estimate_reflected_light(launch, queries, seen, 2u + RESTIR_GI_PATH_BOUNCES, true);
    return seen.radiance + seen.throughput * (evaluate_emission(seen.hit, seen.view_direction_world) + own + indirect);
}

fn shade_point(launch: RayLaunch, queries: Queries, point: vec3f, radiance: vec3f, weight: f32) -> vec3f {
    let seen = trace_camera(launch, queries);
    var indirect = vec3(0.0);
    if weight > 0.0 {
        indirect = reflect_point(seen, point, radiance) * weight;
    }
    return add_own_light(launch, queries, seen, indirect);
}
