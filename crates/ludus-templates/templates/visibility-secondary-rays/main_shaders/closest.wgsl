fn shade_closest(hit: SurfaceHit, queries: Queries, payload: ptr<function, ScenePayload>) {
    (*payload).radiance = evaluate_emission(hit, -hit.incoming_ray.direction_world);
}
