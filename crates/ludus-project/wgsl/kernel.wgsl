// One sample of one pixel's radiance.
fn shade(launch: RayLaunch, queries: Queries) -> vec3f {
    let ray = launch.camera_ray;
    let found = trace_closest(queries, ray);
    if found.status != SCENE_QUERY_SURFACE {
        return evaluate_environment(ray.direction_world);
    }
    return evaluate_material(found.hit).base_color;
}
