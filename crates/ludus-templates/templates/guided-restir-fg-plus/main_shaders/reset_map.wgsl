#import "history.wgsl"
#import "photon_map.wgsl"

// Empties the grid's lists, and each pixel's.
fn reset_map(launch: RayLaunch, queries: Queries) -> vec3f {
    let has_room = require_pool(queries) && require_storage(queries, arrayLength(&caustics), count_pixels(launch));
    if has_room && require_this_frame(launch, queries, load_word(GUIDE_STAMP)) {
        for (var head = launch.pixel_index; head < count_heads(); head += count_pixels(launch)) {
            store_word(FIRST_HEAD + head, 0u);
        }
        atomicStore(&caustics[launch.pixel_index].head, 0u);
        store_word(MAP_STAMP, launch.history_stamp);
    }
    return vec3(0.0);
}
