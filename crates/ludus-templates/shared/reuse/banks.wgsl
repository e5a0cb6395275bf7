// `history` has two records for each pixel, which frames write in turn. So one pass can read any pixel of the last
// frame while it writes this one.
#import "reprojection.wgsl"
#import "reservoir.wgsl"

// The last frame's record at an offset from this pixel. It has no confidence if there is none.
fn load_last_frame(launch: RayLaunch, offset: vec2f) -> Reservoir {
    let pixel = find_pixel(launch, offset);
    if pixel == SCENE_INVALID_INDEX {
        return Reservoir();
    }
    let record = history[2u * pixel + (launch.history_stamp + 1u) % 2u];
    if !is_of_last_frame(launch, record.stamp) {
        return Reservoir();
    }
    return record;
}

fn store_this_frame(launch: RayLaunch, queries: Queries, record: Reservoir) {
    if require_storage(queries, arrayLength(&history), 2u * count_pixels(launch)) && !(*queries).has_failed {
        history[2u * launch.pixel_index + launch.history_stamp % 2u] = record;
    }
}
