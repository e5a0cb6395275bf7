// Direct light by two strategies, each alone and both together. All three passes draw the same two samples.
#import "hit_record.wgsl"
#import "multiple_importance.wgsl"

const BSDF_DIMENSION = 6u;

// One strategy's estimate as if it were alone, and its weight beside the other.
struct Estimate {
    radiance: vec3f,
    mis_weight: f32,
}

fn policy() -> u32 {
    return select(LIGHT_SELECTION_POLICY_UNIFORM, LIGHT_SELECTION_POLICY_MESH_POWER, IS_MESH_POWER_SELECTION_ENABLED);
}

fn passed(seen: SpecularChain, direction: vec3f, distance_world: f32) -> vec3f {
    return evaluate_transmittance(get_absorption_towards(seen.hit, direction, seen.absorption), distance_world);
}

fn estimate_by_light(launch: RayLaunch, queries: Queries, seen: SpecularChain) -> Estimate {
    let light = sample_light(seen.hit, launch, SELECTION_DIMENSION, INCIDENT_DIMENSION, policy(), queries);
    let incident = light.incident;
    if !incident.has_sample {
        return Estimate();
    }
    let scattered = evaluate_standard_bsdf_transport(seen.material, seen.view_direction_world, incident.direction_world);
    if all(scattered.value_times_cosine == vec3(0.0)) {
        return Estimate();
    }
    let light_pdf = light.selection.selection_pmf * incident.conditional_probability;
    let share = trace_light_transmittance(queries, seen.hit, incident, true);
    let arriving = share * incident.incident_coefficient * passed(seen, incident.direction_world, incident.distance_world);
    // No scattered ray can find a point light or a sun.
    let bsdf_pdf = select(scattered.pdf, 0.0, incident.measure == INCIDENT_LIGHT_MEASURE_DISCRETE);
    return Estimate(scattered.value_times_cosine * arriving / light_pdf, compute_mis_weight(light_pdf, bsdf_pdf, true));
}

fn estimate_by_bsdf(launch: RayLaunch, queries: Queries, seen: SpecularChain) -> Estimate {
    let u = vec3(sample_scene_random_pair_at(launch, BSDF_DIMENSION), sample_scene_random_at(launch, BSDF_DIMENSION + 2u));
    let drawn = sample_standard_bsdf(seen.material, seen.view_direction_world, u);
    if !drawn.has_sample {
        return Estimate();
    }
    let ray = spawn_surface_ray(seen.hit, drawn.direction_world, SCENE_FAR_DISTANCE);
    // It passes panes, as the light's sample does.
    var weight = drawn.weight;
    let found = trace_past_panes(queries, ray, &weight);
    let light = evaluate_light_along_ray(found, ray, policy());
    let reach = select(SCENE_FAR_DISTANCE, found.hit.distance_world, found.status == SCENE_QUERY_SURFACE);
    // No light sample can find a mirror's direction.
    let light_pdf = select(light.selection_pmf * light.conditional_pdf_solid_angle, 0.0, drawn.is_specular);
    return Estimate(weight * light.radiance * passed(seen, drawn.direction_world, reach), compute_mis_weight(drawn.pdf, light_pdf, false));
}

fn shade(launch: RayLaunch, queries: Queries, samples_light: bool, samples_bsdf: bool) -> vec3f {
    let seen = load_recorded_hit(launch, queries);
    if seen.status != SCENE_QUERY_SURFACE {
        return seen.radiance;
    }
    var radiance = evaluate_emission(seen.hit, seen.view_direction_world);
    if samples_light {
        let estimate = estimate_by_light(launch, queries, seen);
        radiance += estimate.radiance * select(1.0, estimate.mis_weight, samples_bsdf);
    }
    if samples_bsdf {
        let estimate = estimate_by_bsdf(launch, queries, seen);
        radiance += estimate.radiance * select(1.0, estimate.mis_weight, samples_light);
    }
    return seen.radiance + seen.throughput * radiance;
}

fn shade_multiple_importance(launch: RayLaunch, queries: Queries) -> vec3f {
    return shade(launch, queries, true, true);
}

fn shade_light_sampling(launch: RayLaunch, queries: Queries) -> vec3f {
    return shade(launch, queries, true, false);
}

fn shade_bsdf_sampling(launch: RayLaunch, queries: Queries) -> vec3f {
    return shade(launch, queries, false, true);
}
