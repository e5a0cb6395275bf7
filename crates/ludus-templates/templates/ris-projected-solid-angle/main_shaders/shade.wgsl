// Direct light by resampled triangles and by the BSDF, each alone and both together. All three passes draw the same samples.
#import "hit_record.wgsl"
#import "resampling.wgsl"
#import "scattering.wgsl"

const BSDF_DIMENSION = 6u;
// Two for each technique.
const POLYGON_DIMENSION = 9u;

// The chance that a uniform selection takes any emitter.
fn emitter_share() -> f32 {
    return f32(get_scene_info().emitter_count) / f32(get_scene_info().light_count);
}

// What stands in for the chance of sampling a triangle. Both strategies must get the same number.
fn triangle_pmf(launch: RayLaunch, receiver: PolygonLightReceiver, triangle: EmissiveTriangle) -> f32 {
    let total = estimate_target_total(launch, receiver);
    return emitter_share() * compute_stand_in_pmf(evaluate_target(receiver, triangle), total, triangle.selection_pmf);
}

// Peters 2021, "BRDF Importance Sampling for Polygonal Lights", section 4.3, on the chosen triangle.
fn estimate_by_triangle(launch: RayLaunch, queries: Queries, seen: SpecularChain, receiver: PolygonLightReceiver, has_rival: bool) -> vec3f {
    let chosen = resample_triangle(launch, receiver);
    if chosen.contribution_weight == 0.0 {
        return vec3(0.0);
    }
    let light = prepare_polygon_light(receiver, facing_corners(receiver, chosen.triangle));
    var pmf = 0.0;
    if has_rival {
        pmf = triangle_pmf(launch, receiver, chosen.triangle);
    }
    var radiance = vec3(0.0);
    for (var technique = 0u; technique < 2u; technique++) {
        let direction = sample_polygon_light(receiver, light, technique, sample_scene_random_pair_at(launch, POLYGON_DIMENSION + 2u * technique));
        if direction.z == 0.0 {
            continue;
        }
        var incident = evaluate_emitter_point(EmitterPoint(chosen.triangle, get_barycentric_towards(light.corners, direction)), receiver.position);
        incident.direction_world = receiver.frame * direction;
        let reflected = reflect_visible_light(queries, seen, incident);
        let densities = evaluate_polygon_light_densities(receiver, light, direction);
        let weight = compute_clamped_optimal_weight(receiver, light, densities, technique, PROJECTED_SOLID_ANGLE_MIS_VISIBILITY);
        let against_bsdf = select(1.0, power_heuristic(pmf * (densities.x + densities.y), reflected.pdf), has_rival);
        radiance += reflected.value_times_cosine * weight * (against_bsdf / densities[technique]);
    }
    return radiance * (chosen.contribution_weight / emitter_share());
}

// Other kinds of light, and surfaces that let light through, take an ordinary sample.
fn estimate_by_light(launch: RayLaunch, queries: Queries, seen: SpecularChain, receiver: PolygonLightReceiver, has_rival: bool) -> vec3f {
    let selection = select_light_at(launch, SELECTION_DIMENSION);
    if !selection.has_sample {
        return vec3(0.0);
    } else if receiver.is_opaque && get_light_info(selection.light_index).kind == SCENE_LIGHT_MESH {
        return estimate_by_triangle(launch, queries, seen, receiver, has_rival);
    }
    let incident = sample_incident_light(selection.light_index, seen.hit, launch, INCIDENT_DIMENSION, queries);
    if !incident.has_sample {
        return vec3(0.0);
    }
    let reflected = reflect_visible_light(queries, seen, incident);
    let pdf = selection.selection_pmf * incident.conditional_probability;
    return reflected.value_times_cosine * (select(1.0, power_heuristic(pdf, reflected.pdf), has_rival) / pdf);
}

fn estimate_by_bsdf(launch: RayLaunch, queries: Queries, seen: SpecularChain, receiver: PolygonLightReceiver, has_rival: bool) -> vec3f {
    let scattered = scatter_ray_to_light(launch, queries, seen, BSDF_DIMENSION);
    if !scattered.drawn.has_sample {
        return vec3(0.0);
    }
    let emitted = evaluate_light_along_ray(scattered.found, scattered.ray, LIGHT_SELECTION_POLICY_UNIFORM);
    // No light sample can find a mirror's direction.
    var light_pdf = select(0.0, emitted.selection_pmf * emitted.conditional_pdf_solid_angle, has_rival && !scattered.drawn.is_specular);
    if light_pdf > 0.0 && receiver.is_opaque && scattered.found.status == SCENE_QUERY_SURFACE {
        let triangle = get_surface_emissive_triangle(scattered.found.hit);
        let light = prepare_polygon_light(receiver, facing_corners(receiver, triangle));
        let densities = evaluate_polygon_light_densities(receiver, light, scattered.ray.direction_world * receiver.frame);
        light_pdf = triangle_pmf(launch, receiver, triangle) * (densities.x + densities.y);
    }
    return scattered.weight * emitted.radiance * power_heuristic(scattered.drawn.pdf, light_pdf);
}

fn shade(launch: RayLaunch, queries: Queries, samples_light: bool, samples_bsdf: bool) -> vec3f {
    var seen = load_recorded_hit(launch, queries);
    if seen.status != SCENE_QUERY_SURFACE {
        return seen.radiance;
    }
    seen.material = with_clipped_normal(seen.material, seen.view_direction_world);
    let receiver = make_polygon_light_receiver(seen.hit, seen.material, seen.view_direction_world);
    var radiance = evaluate_emission(seen.hit, seen.view_direction_world);
    if samples_light {
        radiance += estimate_by_light(launch, queries, seen, receiver, samples_bsdf);
    }
    if samples_bsdf {
        radiance += estimate_by_bsdf(launch, queries, seen, receiver, samples_light);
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
