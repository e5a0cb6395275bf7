// The light of one triangle, by two techniques.
//
// Peters 2021, "BRDF Importance Sampling for Polygonal Lights", section 4. We depart in three ways. A quadrilateral is
// two triangles, each with its own samples. The diffuse albedo is that of Ludus's own materials. And a direction that
// rounding has put outside its triangle takes the light of the nearest edge.
#import "reflection.wgsl"

struct Estimator {
    // It takes the techniques from the first to the last.
    first_technique: u32,
    last_technique: u32,
    // What the weights assume of the shadows.
    visibility: f32,
}

// It takes four dimensions: two for each technique.
fn estimate_triangle(launch: RayLaunch, queries: Queries, seen: SpecularChain, receiver: PolygonLightReceiver, triangle: EmissiveTriangle, estimator: Estimator, dimension: u32) -> vec3f {
    if !is_facing_emitter(triangle, receiver.position) {
        return vec3(0.0);
    }
    let light = prepare_polygon_light(receiver, get_local_corners(receiver, triangle.positions_world));
    var radiance = vec3(0.0);
    for (var technique = estimator.first_technique; technique <= estimator.last_technique; technique++) {
        let direction = sample_polygon_light(receiver, light, technique, sample_scene_random_pair_at(launch, dimension + 2u * technique));
        if direction.z == 0.0 {
            continue;
        }
        var incident = evaluate_emitter_point(EmitterPoint(triangle, get_barycentric_towards(light.corners, direction)), receiver.position);
        incident.direction_world = receiver.frame * direction;
        let densities = evaluate_polygon_light_densities(receiver, light, direction);
        var weight = vec3(1.0);
        if estimator.first_technique != estimator.last_technique {
            weight = compute_clamped_optimal_weight(receiver, light, densities, technique, estimator.visibility);
        }
        radiance += reflect_visible_light(queries, seen, incident).value_times_cosine * weight / densities[technique];
    }
    return radiance;
}
