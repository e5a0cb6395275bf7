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
fn scatter_ray(launch: RayLaunch, queries: Queries, seen: SpecularChain, dimension: u32) -> ScatteredRay {
    let u = vec3(sample_scene_random_pair_at(launch, dimension), sample_scene_random_at(launch, dimension + 2u));
    let drawn = sample_standard_bsdf(seen.material, seen.view_direction_world, u);
    if !drawn.has_sample {
        return ScatteredRay();
    }
    let ray = spawn_surface_ray(seen.hit, drawn.direction_world, SCENE_FAR_DISTANCE);
    let found = trace_closest(queries, ray);
    let reach = select(SCENE_FAR_DISTANCE, found.hit.distance_world, found.status == SCENE_QUERY_SURFACE);
    return ScatteredRay(drawn, ray, found, drawn.weight * passed(seen, drawn.direction_world, reach));
}
