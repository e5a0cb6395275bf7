#import "reflection.wgsl"

// A ray along the BSDF, and what it found.
struct ScatteredRay {
    drawn: StandardBsdfSample,
    ray: Ray,
    found: SurfaceQuery,
    // The factor on light that comes back along it. It is zero if there was no ray.
    weight: vec3f,
}

// It takes three dimensions.
fn start_scattered_ray(launch: RayLaunch, seen: SpecularChain, dimension: u32) -> ScatteredRay {
    let u = vec3(sample_scene_random_pair_at(launch, dimension), sample_scene_random_at(launch, dimension + 2u));
    let drawn = sample_standard_bsdf(seen.material, seen.view_direction_world, u);
    return ScatteredRay(drawn, spawn_surface_ray(seen.hit, drawn.direction_world, SCENE_FAR_DISTANCE), SurfaceQuery(), drawn.weight);
}

fn end_scattered_ray(seen: SpecularChain, started: ScatteredRay, found: SurfaceQuery, transmittance: vec3f) -> ScatteredRay {
    let reach = select(SCENE_FAR_DISTANCE, found.hit.distance_world, found.status == SCENE_QUERY_SURFACE);
    return ScatteredRay(started.drawn, started.ray, found, started.weight * transmittance * passed(seen, started.ray.direction_world, reach));
}

// To the next surface.
fn scatter_ray(launch: RayLaunch, queries: Queries, seen: SpecularChain, dimension: u32) -> ScatteredRay {
    let started = start_scattered_ray(launch, seen, dimension);
    if !started.drawn.has_sample {
        return ScatteredRay();
    }
    return end_scattered_ray(seen, started, trace_closest(queries, started.ray), vec3(1.0));
}

// For direct light: the ray passes panes, as a light sample does.
fn scatter_ray_to_light(launch: RayLaunch, queries: Queries, seen: SpecularChain, dimension: u32) -> ScatteredRay {
    let started = start_scattered_ray(launch, seen, dimension);
    if !started.drawn.has_sample {
        return ScatteredRay();
    }
    var transmittance = vec3(1.0);
    let found = trace_past_panes(queries, started.ray, &transmittance);
    return end_scattered_ray(seen, started, found, transmittance);
}
