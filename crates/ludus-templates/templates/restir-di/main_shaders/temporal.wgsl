#import "camera.wgsl"
#import "merge.wgsl"
#import "reprojection.wgsl"

// Merges what the last frame shaded at this point.
fn reuse_history(launch: RayLaunch, queries: Queries) -> vec3f {
    let own = reservoir[launch.pixel_index];
    if !require_this_frame(launch, queries, own.stamp) || !IS_RESTIR_TEMPORAL_ENABLED || own.confidence == 0.0 {
        return vec3(0.0);
    }
    let pixel = find_pixel(launch, compute_motion(own.position));
    if pixel == SCENE_INVALID_INDEX {
        return vec3(0.0);
    }
    let before = history[pixel];
    if is_of_last_frame(launch, before.stamp) && before.confidence > 0.0 && is_same_surface(get_receiver(own), get_receiver(before)) {
        enter_scope(queries, TEMPORAL_SCOPE);
        var merge = start_merge(own, before.confidence);
        merge_other(queries, &merge, before);
        reservoir[launch.pixel_index] = finish_merge(queries, &merge, f32(RESTIR_HISTORY_LIMIT));
    }
    return vec3(0.0);
}
