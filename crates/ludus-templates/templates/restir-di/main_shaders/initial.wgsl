#import "camera.wgsl"
#import "candidates.wgsl"
#import "history.wgsl"

fn next_candidate(launch: RayLaunch, queries: Queries) -> RestirLightCandidate {
    return draw_candidate(queries);
}

fn sample_initial(launch: RayLaunch, queries: Queries) -> vec3f {
    enter_scope(queries, INITIAL_SCOPE);
    var made = resample_candidates(launch, queries, trace_camera(launch, queries));
    made.weight *= compute_shift(queries, made, made);
    if require_storage(queries, arrayLength(&reservoir), count_pixels(launch)) && !(*queries).has_failed {
        reservoir[launch.pixel_index] = made;
    }
    return vec3(0.0);
}
