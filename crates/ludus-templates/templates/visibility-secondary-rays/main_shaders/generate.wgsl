// The raster pass has found the first surface. From there, one ray is traced: as off a tinted mirror, or through glass.
//
// Burns and Hunt 2013, "The Visibility Buffer: A Cache-Friendly Approach to Deferred Shading".
fn generate_reflection(launch: RayLaunch, queries: Queries) -> vec3f {
    let first = load_visibility_surface(queries, launch);
    let view = -get_visibility_ray(launch).direction_world;
    if first.status != SCENE_QUERY_SURFACE {
        return evaluate_environment(-view);
    }
    let material = evaluate_material(first.hit);
    var direction = normalize(reflect(-view, get_facing_normal(material, view)));
    var tint = material.base_color;
    if is_dielectric_material(material) {
        let drawn = sample_standard_bsdf(material, view, vec3(sample_scene_random_pair(queries), sample_scene_random(queries)));
        direction = drawn.direction_world;
        tint = drawn.weight;
    }
    var payload: ScenePayload;
    if any(tint > vec3(0.0)) {
        _ = trace_and_shade(queries, spawn_surface_ray(first.hit, direction, SCENE_FAR_DISTANCE), &payload);
    }
    return evaluate_emission(first.hit, view) + tint * payload.radiance;
}
