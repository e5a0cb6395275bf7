#import "camera.wgsl"
#import "history.wgsl"
#import "pairwise.wgsl"

fn compute_shift(queries: Queries, source: Reservoir, destination: Reservoir) -> f32 {
    return reconnect(queries, source, destination, true);
}

// The result is stored field by field, since other pixels are reading the running sums beside it.
fn reuse_within_cell(launch: RayLaunch, queries: Queries) -> vec3f {
    let pixel = launch.pixel_index;
    if require_this_frame(launch, queries, cells[pixel].sums_stamp) {
        enter_scope(queries, SPATIAL_SCOPE);
        var held = reservoir[pixel];
        if IS_RESTIR_GI_SPATIAL_ENABLED {
            held = reuse_cell(launch, queries, held);
        }
        cells[pixel].point = held.point;
        cells[pixel].radiance = held.radiance;
        cells[pixel].weight = held.weight;
        cells[pixel].stamp = held.stamp;
    }
    return vec3(0.0);
}
