#import "history.wgsl"
#import "pool.wgsl"
#import "reservoir.wgsl"

fn record_guiding(launch: RayLaunch, queries: Queries) -> vec3f {
    let held = merged[launch.pixel_index];
    if require_pool(queries) && require_this_frame(launch, queries, held.stamp) {
        vote(held.source, compute_target(held, held) * held.weight);
    }
    return vec3(0.0);
}
