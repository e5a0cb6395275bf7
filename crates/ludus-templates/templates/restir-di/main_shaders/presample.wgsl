#import "camera.wgsl"
#import "candidates.wgsl"

const POOL_SCOPE = 4u;

fn next_candidate(launch: RayLaunch, queries: Queries) -> RestirLightCandidate {
    return draw_candidate(queries);
}

// Fills 128 pools of 1,024 candidates, one for each invocation.
//
// Wyman and Panteleev 2021, "Rearchitecting Spatiotemporal Resampling for Production", section 5.2.
fn fill_pools(launch: RayLaunch, queries: Queries) -> vec3f {
    enter_scope(queries, POOL_SCOPE);
    pools[launch.pixel_index] = next_candidate(launch, queries);
    return vec3(0.0);
}
