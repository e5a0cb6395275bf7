fn shade(hit: SurfaceHit, queries: Queries, payload: ptr<function, ScenePayload>) {
    (*payload).radiance = evaluate_material(hit).base_color;
}
