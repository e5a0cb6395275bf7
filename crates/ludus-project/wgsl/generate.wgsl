// One sample of one pixel's radiance.
fn shade(launch: RayLaunch, queries: Queries) -> vec3f {
    var payload: ScenePayload;
    _ = trace_and_shade(queries, launch.camera_ray, &payload);
    return payload.radiance;
}
