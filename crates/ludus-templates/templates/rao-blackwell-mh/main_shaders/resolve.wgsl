// The two estimators that the chain's own pass does not show.
#import "history.wgsl"

fn resolve_sum(launch: RayLaunch, queries: Queries, sum: vec4f) -> vec3f {
    _ = require_this_frame(launch, queries, chains[launch.pixel_index].stamp);
    return resolve_graph_radiance(queries, resolve_weighted_sum(WeightedSum(sum, vec4(0.0))));
}

fn resolve_standard(launch: RayLaunch, queries: Queries) -> vec3f {
    return resolve_sum(launch, queries, film[launch.pixel_index].standard);
}

fn resolve_waste_recycling(launch: RayLaunch, queries: Queries) -> vec3f {
    return resolve_sum(launch, queries, film[launch.pixel_index].recycling);
}
