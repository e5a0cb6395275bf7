#import "vertex.wgsl"

struct DirectLight {
    radiance: vec3f,
    // A path can go on along it.
    scattered: ScatteredRay,
}

// One light sample and one scattered ray, under the power heuristic.
//
// Veach and Guibas 1995, "Optimally Combining Sampling Techniques for Monte Carlo Rendering", eq. 14.
fn estimate_direct_light(launch: RayLaunch, queries: Queries, seen: SpecularChain) -> DirectLight {
    let light = sample_next_light(queries, seen.hit, LIGHT_SELECTION_POLICY_REFERENCE);
    // The path goes on through a pane, and finds any light there that a ray can find.
    let reflected = reflect_shadowed_light(queries, seen, light.incident, light.incident.measure == INCIDENT_LIGHT_MEASURE_DISCRETE);
    let light_pdf = light.selection.selection_pmf * light.incident.conditional_probability;
    var radiance = vec3(0.0);
    if any(reflected.value_times_cosine > vec3(0.0)) {
        radiance = reflected.value_times_cosine * (power_heuristic(light_pdf, reflected.pdf) / light_pdf);
    }
    let scattered = scatter_next_ray(launch, queries, seen);
    if scattered.drawn.has_sample {
        let found = evaluate_light_along_ray(scattered.found, scattered.ray, LIGHT_SELECTION_POLICY_REFERENCE);
        let found_pdf = select(found.selection_pmf * found.conditional_pdf_solid_angle, 0.0, scattered.drawn.is_specular);
        radiance += scattered.weight * found.radiance * power_heuristic(scattered.drawn.pdf, found_pdf);
    }
    return DirectLight(radiance, scattered);
}
