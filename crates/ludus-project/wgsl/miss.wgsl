fn shade(ray: Ray, queries: Queries, payload: ptr<function, ScenePayload>) {
    (*payload).radiance = evaluate_environment(ray.direction_world);
}
