#import "camera.wgsl"
#import "fresh.wgsl"
#import "history.wgsl"

// The last frame's reservoir moves to `history` first, where the next pass can read it from any pixel.
fn sample_initial(launch: RayLaunch, queries: Queries) -> vec3f {
    enter_scope(queries, INITIAL_SCOPE);
    let made = sample_point(launch, queries, trace_camera(launch, queries));
    if require_storage(queries, min(arrayLength(&reservoir), arrayLength(&history)), count_pixels(launch)) && !(*queries).has_failed {
        history[launch.pixel_index] = reservoir[launch.pixel_index];
        reservoir[launch.pixel_index] = made;
    }
    return vec3(0.0);
}
