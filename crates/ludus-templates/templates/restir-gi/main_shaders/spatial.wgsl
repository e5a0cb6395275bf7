#import "camera.wgsl"
#import "history.wgsl"
#import "neighbors.wgsl"
#import "sources.wgsl"

// Algorithm 4. The pixel's own temporal reservoir is merged too, so that fresh samples arrive with no neighbour. No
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
    var sources = start_sources(own);
    _ = add_source(queries, &sources, own);

    // This pass writes the other pixels' results, so it can only read this one's.
    let before = merged[launch.pixel_index];
    let has_history = IS_RESTIR_GI_TEMPORAL_ENABLED && is_of_last_frame(launch, before.stamp) && is_similar(own, before);
    if has_history {
        _ = add_source(queries, &sources, before);
    }
    let is_sparse = !has_history || 2.0 * before.confidence < f32(RESTIR_GI_SPATIAL_LIMIT);
    var radius = get_first_radius(launch);
    for (var attempt = 0u; attempt < select(RESTIR_GI_NEIGHBORS, RESTIR_GI_SPARSE_NEIGHBORS, is_sparse); attempt++) {
        let pixel = find_pixel(launch, radius * sample_uniform_disk(sample_scene_random_pair(queries)));
        if pixel != SCENE_INVALID_INDEX && pixel != launch.pixel_index && reservoir[pixel].stamp == own.stamp && is_similar(own, reservoir[pixel]) {
            _ = add_source(queries, &sources, reservoir[pixel]);
        } else {
            radius = max(0.5 * radius, LEAST_RADIUS);
        }
    }
    merged[launch.pixel_index] = finish_sources(queries, &sources, RESTIR_GI_SPATIAL_LIMIT);
    return vec3(0.0);
}
