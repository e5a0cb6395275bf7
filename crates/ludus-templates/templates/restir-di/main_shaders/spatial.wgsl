#import "camera.wgsl"
#import "history.wgsl"
#import "lighting.wgsl"
#import "merge.wgsl"
#import "neighbors.wgsl"

// It has no confidence unless it can be merged.
fn load_neighbor(launch: RayLaunch, own: Reservoir, place: u32) -> Reservoir {
    let pixel = find_pixel(launch, get_axial_offset(place));
    if pixel == SCENE_INVALID_INDEX || reservoir[pixel].stamp != launch.history_stamp || !is_similar(own, reservoir[pixel]) {
        return Reservoir();
    }
    return reservoir[pixel];
}

// Merges the neighbours, shades the result, and keeps it for the next frame.
fn shade_with_neighbors(launch: RayLaunch, queries: Queries) -> vec3f {
    let own = reservoir[launch.pixel_index];
    if !require_this_frame(launch, queries, own.stamp) || !require_storage(queries, arrayLength(&history), count_pixels(launch)) {
        return vec3(0.0);
    }
    enter_scope(queries, SPATIAL_SCOPE);
    var confidence_sum = 0.0;
    for (var place = 0u; place < RESTIR_SPATIAL_NEIGHBORS; place++) {
        confidence_sum += load_neighbor(launch, own, place).confidence;
    }
    var merge = start_merge(own, confidence_sum);
    for (var place = 0u; place < RESTIR_SPATIAL_NEIGHBORS; place++) {
        let other = load_neighbor(launch, own, place);
        if other.confidence > 0.0 {
            merge_other(queries, &merge, other);
        }
    }
    let merged = finish_merge(queries, &merge, f32(RESTIR_HISTORY_LIMIT));
    history[launch.pixel_index] = merged;
    return shade_reservoir(queries, trace_camera(launch, queries), merged);
}
