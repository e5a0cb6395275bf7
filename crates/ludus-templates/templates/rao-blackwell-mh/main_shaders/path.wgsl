// The integrand: the radiance of the path that a point of the unit cube stands for.
//
// Kelemen, Szirmay-Kalos, Antal and Csonka 2002, "A Simple and Robust Mutation Strategy for the Metropolis Light
// Transport Algorithm".
//
// Coats, mixes, holes, the lens and the choice of a point light or a sun draw numbers beyond the cube, anew for each
// proposal. A state keeps the radiance that it was accepted with, so the chain's mean stays right: Andrieu and Roberts
// 2009, "The Pseudo-Marginal Approach for Efficient Monte Carlo Computations".
#import "discrete.wgsl"

// Two numbers for the pixel, and three for each scattering. The first column's third is not used.
alias PrimarySample = mat4x3f;

fn evaluate_path(launch: RayLaunch, queries: Queries, sample: PrimarySample) -> vec3f {
    var numbers = sample;
    var ray = make_camera_ray(launch, numbers[0].xy);
    var seen: SpecularChain;
    var radiance = vec3(0.0);
    var throughput = vec3(1.0);
    for (var event = 0u; ; event++) {
        let found = trace_closest(queries, ray);
        let is_hit = found.status == SCENE_QUERY_SURFACE;
        throughput *= evaluate_transmittance(seen.absorption, select(SCENE_FAR_DISTANCE, found.hit.distance_world, is_hit));
        radiance += throughput * evaluate_light_along_ray(found, ray, LIGHT_SELECTION_POLICY_REFERENCE).radiance;
        if !is_hit || event == MH_DEPTH {
            break;
        }
        seen.hit = found.hit;
        seen.material = evaluate_material(found.hit);
        seen.view_direction_world = -ray.direction_world;
        radiance += throughput * reflect_discrete_light(queries, seen);
        let drawn = sample_standard_bsdf(seen.material, seen.view_direction_world, numbers[event + 1u]);
        if !drawn.has_sample {
            break;
        }
        throughput *= drawn.weight;
        ray = spawn_surface_ray(found.hit, drawn.direction_world, SCENE_FAR_DISTANCE);
        seen.absorption = get_absorption_towards(found.hit, drawn.direction_world, seen.absorption);
    }
    return radiance;
}
