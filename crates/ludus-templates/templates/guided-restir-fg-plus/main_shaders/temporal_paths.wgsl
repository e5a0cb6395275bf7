#import "camera.wgsl"
#import "history.wgsl"
#import "limits.wgsl"
#import "pair.wgsl"

// Behind a glossy prefix, the receiver differs from frame to frame. History ends when the camera moves.
fn reuse_history(launch: RayLaunch, queries: Queries) -> vec3f {
    let own = reservoir[launch.pixel_index];
    let before = merged[launch.pixel_index];
    if require_this_frame(launch, queries, own.stamp) && IS_FG_TEMPORAL_ENABLED && launch.age > 0u && is_of_last_frame(launch, before.stamp) {
        enter_scope(queries, TEMPORAL_SCOPE);
        reservoir[launch.pixel_index] = merge_pair(queries, own, before);
    }
    return vec3(0.0);
}
