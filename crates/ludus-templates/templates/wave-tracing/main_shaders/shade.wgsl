// Paths from the camera, whose light samples are beams that bend around what they pass.
//
// After Steinberg and Pharr 2026, "Wave Tracing: Generalizing The Path Integral To Wave Optics", sections 3.1 and 4.2.
// No light counts that a scattered ray runs into, because no weight could make a ray and a beam agree on what is hidden.

const OPTICAL = 0u;
const GEOMETRIC = 1u;
const TRANSMISSION = 2u;

fn compute_arriving_share(queries: Queries, hit: SurfaceHit, light: IncidentLightSample, output: u32) -> vec3f {
    if output == GEOMETRIC || light.distance_world >= SCENE_FAR_DISTANCE {
        return trace_light_transmittance(queries, hit, light, true);
    }
    let field = trace_optical_connection(queries, hit, light, 1e-9 * WT_WAVELENGTH_NANOMETERS);
    return vec3(dot(field, field));
}

fn shade(launch: RayLaunch, queries: Queries, output: u32) -> vec3f {
    let first_ray = make_camera_ray(launch, sample_scene_random_pair(queries));
    var here = follow_specular_chain(queries, launch, first_ray, SCENE_SPECULAR_CHAIN_DEFAULT_DIMENSION_FIRST);
    var radiance = vec3(0.0);
    if output != TRANSMISSION {
        radiance = here.radiance + here.throughput * evaluate_emission(here.hit, here.view_direction_world) * f32(here.status == SCENE_QUERY_SURFACE);
    }
    for (var count = 1u; here.status == SCENE_QUERY_SURFACE; count++) {
        let light = sample_next_light(queries, here.hit, LIGHT_SELECTION_POLICY_REFERENCE);
        let scattered = evaluate_standard_bsdf_transport(here.material, here.view_direction_world, light.incident.direction_world);
        if light.incident.has_sample && any(scattered.value_times_cosine > vec3(0.0)) {
            let share = compute_arriving_share(queries, here.hit, light.incident, output);
            if output == TRANSMISSION {
                return share;
            }
            let medium = get_absorption_towards(here.hit, light.incident.direction_world, here.absorption);
            let arriving = light.incident.incident_coefficient * evaluate_transmittance(medium, light.incident.distance_world) * share;
            radiance += here.throughput * scattered.value_times_cosine * arriving / (light.selection.selection_pmf * light.incident.conditional_probability);
        }
        let drawn = sample_standard_bsdf(here.material, here.view_direction_world, vec3(sample_scene_random_pair(queries), sample_scene_random(queries)));
        if count >= WT_PATH_VERTICES || output == TRANSMISSION || !drawn.has_sample {
            break;
        }
        here.absorption = get_absorption_towards(here.hit, drawn.direction_world, here.absorption);
        let found = trace_closest(queries, spawn_surface_ray(here.hit, drawn.direction_world, SCENE_FAR_DISTANCE));
        here.throughput *= drawn.weight * evaluate_transmittance(here.absorption, found.hit.distance_world);
        here.status = found.status;
        here.hit = found.hit;
        here.material = evaluate_material(found.hit);
        here.view_direction_world = -drawn.direction_world;
    }
    return radiance;
}

fn shade_optical(launch: RayLaunch, queries: Queries) -> vec3f {
    return shade(launch, queries, OPTICAL);
}

fn shade_geometric(launch: RayLaunch, queries: Queries) -> vec3f {
    return shade(launch, queries, GEOMETRIC);
}

fn measure_transmission(launch: RayLaunch, queries: Queries) -> vec3f {
    return shade(launch, queries, TRANSMISSION);
}
