#import "camera.wgsl"
#import "direct.wgsl"
#import "history.wgsl"
#import "prefix.wgsl"
#import "reservoir.wgsl"

// Both BSDFs are evaluated for this pixel's own connection.
fn reflect_gather(seen: SpecularChain, held: Reservoir) -> vec3f {
    if held.weight == 0.0 {
        return vec3(0.0);
    }
    let offset = held.point - held.position;
    let direction = normalize(offset);
    let material = evaluate_material(get_surface_hit(held.triangle, held.barycentric));
    let arriving = evaluate_standard_bsdf(material, -direction, unpack_direction(held.direction)) * held.flux * passed(seen, direction, length(offset));
    return evaluate_standard_bsdf_transport(seen.material, seen.view_direction_world, direction).value_times_cosine * arriving * held.weight;
}

// Emission, direct light, the final gather and the caustic.
fn shade_with_photons(launch: RayLaunch, queries: Queries) -> vec3f {
    let held = merged[launch.pixel_index];
    if !require_this_frame(launch, queries, held.stamp) || !require_this_frame(launch, queries, caustics[launch.pixel_index].stamp) {
        return vec3(0.0);
    }
    enter_scope(queries, SHADE_SCOPE);
    let seen = trace_prefix(launch, queries);
    var radiance = seen.radiance + caustics[launch.pixel_index].radiance;
    if seen.status == SCENE_QUERY_SURFACE {
        radiance += seen.throughput * (estimate_direct_light(launch, queries, seen).radiance + reflect_gather(seen, held));
    }
    return radiance;
}
