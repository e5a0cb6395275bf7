#import "reflection.wgsl"

// One sample of the lights that no scattered ray can find, such as points and suns, from the automatic stream.
fn reflect_discrete_light(queries: Queries, seen: SpecularChain) -> vec3f {
    let light = sample_next_light(queries, seen.hit, LIGHT_SELECTION_POLICY_REFERENCE);
    if !light.incident.has_sample || light.incident.measure != INCIDENT_LIGHT_MEASURE_DISCRETE {
        return vec3(0.0);
    }
    return reflect_visible_light(queries, seen, light.incident).value_times_cosine / light.selection.selection_pmf;
}
