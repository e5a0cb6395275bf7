// What a surface does with light that arrives at it.

// The share of light that is left after a distance from the surface.
fn passed(seen: SpecularChain, direction: vec3f, distance_world: f32) -> vec3f {
    return evaluate_transmittance(get_absorption_towards(seen.hit, direction, seen.absorption), distance_world);
}

// The light of a sample that goes on along the view, as if nothing lay between, before any division by its density. With
// it comes the density with which a scattered ray would have found that light.
fn reflect_light(seen: SpecularChain, incident: IncidentLightSample) -> StandardBsdfValue {
    if !incident.has_sample {
        return StandardBsdfValue();
    }
    let scattered = evaluate_standard_bsdf_transport(seen.material, seen.view_direction_world, incident.direction_world);
    let arriving = incident.incident_coefficient * passed(seen, incident.direction_world, incident.distance_world);
    return StandardBsdfValue(scattered.value_times_cosine * arriving, select(scattered.pdf, 0.0, incident.measure == INCIDENT_LIGHT_MEASURE_DISCRETE));
}

// The same, for the share that gets along a shadow ray.
fn reflect_shadowed_light(queries: Queries, seen: SpecularChain, incident: IncidentLightSample, passes_panes: bool) -> StandardBsdfValue {
    var reflected = reflect_light(seen, incident);
    if any(reflected.value_times_cosine != vec3(0.0)) {
        reflected.value_times_cosine *= trace_light_transmittance(queries, seen.hit, incident, passes_panes);
    }
    return reflected;
}

// That share, through any panes.
fn reflect_visible_light(queries: Queries, seen: SpecularChain, incident: IncidentLightSample) -> StandardBsdfValue {
    return reflect_shadowed_light(queries, seen, incident, true);
}
