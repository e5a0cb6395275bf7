#import "scattering.wgsl"

// The surface that a ray from `seen` has found, ready to scatter from.
fn make_next_vertex(seen: SpecularChain, found: SurfaceQuery) -> SpecularChain {
    let direction = found.hit.incoming_ray.direction_world;
    let absorption = get_absorption_towards(seen.hit, direction, seen.absorption);
    return SpecularChain(found.status, found.hit, evaluate_material(found.hit), -direction, vec3(1.0), vec3(0.0), 0u, absorption);
}

// `scatter_ray`, on the next four dimensions of the automatic stream.
fn scatter_next_ray(launch: RayLaunch, queries: Queries, seen: SpecularChain) -> ScatteredRay {
    let dimension = ((*queries).next_dimension + 3u) & ~3u;
    (*queries).next_dimension = dimension + 4u;
    return scatter_ray(launch, queries, seen, dimension);
}
