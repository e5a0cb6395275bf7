#import "reflection.wgsl"
#import "reservoir.wgsl"

// A pixel's radiance, with the true material and one shadow ray.
fn shade_reservoir(queries: Queries, seen: SpecularChain, held: Reservoir) -> vec3f {
    if seen.status != SCENE_QUERY_SURFACE {
        return seen.radiance;
    }
    var radiance = evaluate_emission(seen.hit, seen.view_direction_world);
    if held.weight > 0.0 {
        let incident = sample_incident_light_from_bits(held.light, held.position, held.bits);
        radiance += reflect_visible_light(queries, seen, incident).value_times_cosine * (held.weight / incident.conditional_probability);
    }
    return seen.radiance + seen.throughput * radiance;
}
