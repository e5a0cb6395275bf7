#import "camera.wgsl"
#import "history.wgsl"
#import "reservoir.wgsl"

const NEIGHBOR_RADIUS_PIXELS = 8.0;

fn reuse_neighbors(launch: RayLaunch, queries: Queries) -> vec3f {
    let own = history[launch.pixel_index];
    if require_this_frame(launch, queries, own.stamp) && require_storage(queries, arrayLength(&merged), count_pixels(launch)) {
        enter_scope(queries, SPATIAL_SCOPE);
        var suffixes: Suffixes;
        add_suffix(queries, &suffixes, own, own);
        for (var attempt = 0u; IS_CRIS_SPATIAL_ENABLED && attempt < CRIS_SPATIAL_NEIGHBORS; attempt++) {
            let pixel = find_pixel(launch, NEIGHBOR_RADIUS_PIXELS * sample_uniform_disk(sample_scene_random_pair(queries)));
            if pixel != SCENE_INVALID_INDEX && history[pixel].stamp == own.stamp {
                add_suffix(queries, &suffixes, own, history[pixel]);
            }
        }
        merged[launch.pixel_index] = finish_suffixes(suffixes, own);
    }
    return vec3(0.0);
}
