#import "camera.wgsl"
#import "fresh.wgsl"
#import "history.wgsl"

fn sample_without_history(launch: RayLaunch, queries: Queries) -> vec3f {
    enter_scope(queries, INITIAL_SCOPE);
    let made = sample_point(launch, queries, trace_camera(launch, queries));
    if require_storage(queries, arrayLength(&reservoir), count_pixels(launch)) && !(*queries).has_failed {
        reservoir[launch.pixel_index] = made;
    }
    return vec3(0.0);
}
