// Direct light from the World's luminaires, and from nothing else. The three passes have the same random numbers.
#import "reflection.wgsl"
#import "slice_sampling.wgsl"

const JITTER_DIMENSION = 0u;
const MIXTURE_DIMENSION = 2u;
const SEED_DIMENSION = 3u;
const ROOT_DIMENSION = 5u;
const AREA_DIMENSION = 6u;
const LUMINAIRE_DIMENSION = 8u;

fn estimate_luminaires(launch: RayLaunch, queries: Queries, seen: SpecularChain, fraction: f32) -> vec3f {
    let count = f32(get_luminaire_count());
    let luminaire = get_luminaire_info(u32(sample_scene_random_at(launch, LUMINAIRE_DIMENSION) * count));
    let receiver = make_panel_receiver(luminaire, seen.hit.position_world);
    if !luminaire.is_valid || receiver.position.z < 1e-6 {
        return vec3(0.0);
    }
    let u_slice = vec3(sample_scene_random_pair_at(launch, SEED_DIMENSION), sample_scene_random_at(launch, ROOT_DIMENSION));
    let u_choice = sample_scene_random_at(launch, MIXTURE_DIMENSION);
    let drawn = sample_mixture(receiver, fraction, u_choice, u_slice, sample_scene_random_pair_at(launch, AREA_DIMENSION));
    let endpoint = luminaire.center_world + luminaire.half_extent_world * (luminaire.frame_world * vec3(drawn.point, 0.0));
    let offset = endpoint - seen.hit.position_world;
    let incident = IncidentLightSample(any(drawn.light > vec3(0.0)), normalize(offset), length(offset), drawn.light, 1.0, INCIDENT_LIGHT_MEASURE_DISCRETE, endpoint);
    return count * reflect_visible_light(queries, seen, incident).value_times_cosine;
}

fn shade(launch: RayLaunch, queries: Queries, fraction: f32) -> vec3f {
    let ray = make_camera_ray(launch, sample_scene_random_pair_at(launch, JITTER_DIMENSION));
    let seen = follow_specular_chain(queries, launch, ray, SCENE_SPECULAR_CHAIN_DEFAULT_DIMENSION_FIRST);
    if seen.status != SCENE_QUERY_SURFACE {
        return seen.radiance;
    }
    let emitted = evaluate_emission(seen.hit, seen.view_direction_world);
    return seen.radiance + seen.throughput * (emitted + estimate_luminaires(launch, queries, seen, fraction));
}

fn shade_defensive_slice_sampling(launch: RayLaunch, queries: Queries) -> vec3f {
    return shade(launch, queries, SLICE_DEFENSIVE_FRACTION);
}

fn shade_slice_sampling(launch: RayLaunch, queries: Queries) -> vec3f {
    return shade(launch, queries, 0.0);
}

fn shade_uniform_area(launch: RayLaunch, queries: Queries) -> vec3f {
    return shade(launch, queries, 1.0);
}
