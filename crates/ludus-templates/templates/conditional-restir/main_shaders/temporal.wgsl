#import "camera.wgsl"
#import "history.wgsl"
#import "reservoir.wgsl"

// Any suffix serves any prefix, so the pixel keeps its own history when the camera moves.
fn reuse_history(launch: RayLaunch, queries: Queries) -> vec3f {
    let own = reservoir[launch.pixel_index];
    if require_this_frame(launch, queries, own.stamp) && require_storage(queries, arrayLength(&history), count_pixels(launch)) {
        enter_scope(queries, TEMPORAL_SCOPE);
        var suffixes: Suffixes;
        add_suffix(queries, &suffixes, own, own);
        let before = history[launch.pixel_index];
        if IS_CRIS_TEMPORAL_ENABLED && is_of_last_frame(launch, before.stamp) {
            add_suffix(queries, &suffixes, own, before);
        }
        history[launch.pixel_index] = finish_suffixes(suffixes, own);
    }
    return vec3(0.0);
}
