#import "camera.wgsl"
#import "history.wgsl"
#import "neighbors.wgsl"
#import "shift.wgsl"

// Algorithm 4. It starts from the pixel's own temporal reservoir, so that fresh samples arrive with no neighbour. No
// choice of a source looks at its sample, which would be a bias.
fn reuse_neighbors(launch: RayLaunch, queries: Queries) -> vec3f {
    let own = reservoir[launch.pixel_index];
    if !require_this_frame(launch, queries, own.stamp) || !require_storage(queries, arrayLength(&merged), count_pixels(launch)) {
        return vec3(0.0);
    } else if !IS_RESTIR_GI_SPATIAL_ENABLED || own.confidence == 0.0 {
        merged[launch.pixel_index] = own;
        return vec3(0.0);
    }
    enter_scope(queries, SPATIAL_SCOPE);

    // This pass writes the other pixels' results, so it can only read this one's.
    let before = merged[launch.pixel_index];
    let has_history = IS_RESTIR_GI_TEMPORAL_ENABLED && is_of_last_frame(launch, before.stamp) && is_similar(own, before);
    var confidence_sum = select(0.0, before.confidence, has_history);
    let attempts = select(RESTIR_GI_NEIGHBORS, RESTIR_GI_SPARSE_NEIGHBORS, 2.0 * confidence_sum < f32(RESTIR_GI_SPATIAL_LIMIT));

    var neighbors: array<u32, 7>;
    var count = 0u;
    var radius = get_first_radius(launch);
    for (var attempt = 0u; attempt < attempts; attempt++) {
        let pixel = find_pixel(launch, radius * sample_uniform_disk(sample_scene_random_pair(queries)));
        if pixel != SCENE_INVALID_INDEX && pixel != launch.pixel_index && reservoir[pixel].stamp == own.stamp && is_similar(own, reservoir[pixel]) {
            confidence_sum += reservoir[pixel].confidence;
            neighbors[count] = pixel;
            count++;
        } else {
            radius = max(0.5 * radius, LEAST_RADIUS);
        }
    }
    var merge = start_merge(own, confidence_sum);
    for (var place = 0u; place < count + u32(has_history); place++) {
        var other = before;
        if place < count {
            other = reservoir[neighbors[place]];
        }
        merge_other(queries, &merge, other);
    }
    merged[launch.pixel_index] = finish_merge(queries, &merge, f32(RESTIR_GI_SPATIAL_LIMIT));
    return vec3(0.0);
}
