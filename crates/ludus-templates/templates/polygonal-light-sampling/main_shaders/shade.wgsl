// Direct light from every light of the scene. The four passes have the same random numbers, so they shade the same point
// with the same samples.
#import "polygonal_light.wgsl"

const JITTER_DIMENSION = 0u;
// From here, each emitting triangle has four, and then each other light.
const FIRST_LIGHT_DIMENSION = 2u;

fn estimate_all_lights(launch: RayLaunch, queries: Queries, seen: SpecularChain, estimator: Estimator) -> vec3f {
    let receiver = make_polygon_light_receiver(seen.hit, seen.material, seen.view_direction_world);
    let info = get_scene_info();
    var dimension = FIRST_LIGHT_DIMENSION;
    var radiance = vec3(0.0);
    for (var emitter = 0u; receiver.is_opaque && emitter < info.emitter_count; emitter++) {
        for (var place = 0u; place < get_emitter(emitter).triangle_count; place++) {
            radiance += estimate_triangle(launch, queries, seen, receiver, get_emissive_triangle(emitter, place), estimator, dimension);
            dimension += 4u;
        }
    }
    // Other kinds of light, and surfaces that let light through, take an ordinary sample.
    for (var light = 0u; light < info.light_count; light++) {
        if !receiver.is_opaque || get_light_info(light).kind != SCENE_LIGHT_MESH {
            let incident = sample_incident_light(light, seen.hit, launch, dimension + 1u, queries);
            radiance += reflect_visible_light(queries, seen, incident).value_times_cosine / max(incident.conditional_probability, 1e-30);
            dimension += 4u;
        }
    }
    return radiance;
}

fn shade(launch: RayLaunch, queries: Queries, estimator: Estimator) -> vec3f {
    let ray = make_camera_ray(launch, sample_scene_random_pair_at(launch, JITTER_DIMENSION));
    var seen = follow_specular_chain(queries, launch, ray, SCENE_SPECULAR_CHAIN_DEFAULT_DIMENSION_FIRST);
    if seen.status != SCENE_QUERY_SURFACE {
        return seen.radiance;
    }
    seen.material = with_clipped_normal(seen.material, seen.view_direction_world);
    let emitted = evaluate_emission(seen.hit, seen.view_direction_world);
    return seen.radiance + seen.throughput * (emitted + estimate_all_lights(launch, queries, seen, estimator));
}

fn shade_clamped_optimal_mis(launch: RayLaunch, queries: Queries) -> vec3f {
    return shade(launch, queries, Estimator(POLYGON_TECHNIQUE_COSINE, POLYGON_TECHNIQUE_LTC, PROJECTED_SOLID_ANGLE_MIS_VISIBILITY));
}

fn shade_balance_heuristic(launch: RayLaunch, queries: Queries) -> vec3f {
    return shade(launch, queries, Estimator(POLYGON_TECHNIQUE_COSINE, POLYGON_TECHNIQUE_LTC, 0.0));
}

fn shade_projected_solid_angle(launch: RayLaunch, queries: Queries) -> vec3f {
    return shade(launch, queries, Estimator(POLYGON_TECHNIQUE_COSINE, POLYGON_TECHNIQUE_COSINE, 0.0));
}

// It is biased: it misses the light from where the fitted lobe is zero.
fn shade_ltc(launch: RayLaunch, queries: Queries) -> vec3f {
    return shade(launch, queries, Estimator(POLYGON_TECHNIQUE_LTC, POLYGON_TECHNIQUE_LTC, 0.0));
}
