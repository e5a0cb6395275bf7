#import "camera.wgsl"
#import "history.wgsl"
#import "lighting.wgsl"
#import "pairwise.wgsl"

fn shade_with_cell(launch: RayLaunch, queries: Queries) -> vec3f {
    if !require_this_frame(launch, queries, cells[launch.pixel_index].sums_stamp) {
        return vec3(0.0);
    }
    enter_scope(queries, SPATIAL_SCOPE);
    let merged = reuse_cell(launch, queries, reservoir[launch.pixel_index]);
    return shade_reservoir(queries, trace_camera(launch, queries), merged);
}
