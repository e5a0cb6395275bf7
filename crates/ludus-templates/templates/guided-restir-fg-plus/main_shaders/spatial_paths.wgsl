#import "camera.wgsl"
#import "history.wgsl"
#import "limits.wgsl"
#import "pair.wgsl"

const NEIGHBOR_RADIUS_PIXELS = 16.0;

fn reuse_neighbor(launch: RayLaunch, queries: Queries) -> vec3f {
    var own = reservoir[launch.pixel_index];
    if require_this_frame(launch, queries, own.stamp) && require_storage(queries, arrayLength(&merged), count_pixels(launch)) {
        enter_scope(queries, SPATIAL_SCOPE);
        let pixel = find_pixel(launch, NEIGHBOR_RADIUS_PIXELS * sample_uniform_disk(sample_scene_random_pair(queries)));
        if IS_FG_SPATIAL_ENABLED && pixel != SCENE_INVALID_INDEX && reservoir[pixel].stamp == own.stamp {
            own = merge_pair(queries, own, reservoir[pixel]);
        }
        merged[launch.pixel_index] = own;
    }
    return vec3(0.0);
}
