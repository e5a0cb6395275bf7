// The automatic stream starts at dimension zero in every pass, so each pass moves it to a scope of its own. The first
// scope is the camera's.
const SCOPE_DIMENSIONS = 1024u;

fn enter_scope(queries: Queries, scope: u32) {
    (*queries).next_dimension = scope * SCOPE_DIMENSIONS;
}

// The first surface past glass and mirrors. Every pass of a frame finds the same one.
fn trace_camera(launch: RayLaunch, queries: Queries) -> SpecularChain {
    let ray = make_camera_ray(launch, sample_scene_random_pair_at(launch, 0u));
    return follow_specular_chain(queries, launch, ray, SCENE_SPECULAR_CHAIN_DEFAULT_DIMENSION_FIRST);
}
