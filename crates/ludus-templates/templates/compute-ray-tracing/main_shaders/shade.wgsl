#import "hit_record.wgsl"

// What the surface emits, and what it reflects of one sample of one light.
fn shade_recorded_hit(launch: RayLaunch, queries: Queries) -> vec3f {
    let seen = load_recorded_hit(launch, queries);
    if seen.status != SCENE_QUERY_SURFACE {
        return seen.radiance;
    }
    var radiance = evaluate_emission(seen.hit, seen.view_direction_world);
    let light = sample_light(seen.hit, launch, SELECTION_DIMENSION, INCIDENT_DIMENSION, LIGHT_SELECTION_POLICY_UNIFORM, queries);
    let incident = light.incident;
    if incident.has_sample {
        let bsdf = evaluate_standard_bsdf(seen.material, seen.view_direction_world, incident.direction_world);
        let cosine = compute_standard_bsdf_cosine(seen.material, incident.direction_world);
        if any(bsdf > vec3(0.0)) {
            let share = trace_light_transmittance(queries, seen.hit, incident, true);
            let absorption = get_absorption_towards(seen.hit, incident.direction_world, seen.absorption);
            let arriving = share * incident.incident_coefficient * evaluate_transmittance(absorption, incident.distance_world);
            radiance += bsdf * cosine * arriving / (light.selection.selection_pmf * incident.conditional_probability);
        }
    }
    return seen.radiance + seen.throughput * radiance;
}
