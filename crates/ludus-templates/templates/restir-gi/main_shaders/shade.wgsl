#import "history.wgsl"
#import "lighting.wgsl"

fn shade_merged(launch: RayLaunch, queries: Queries) -> vec3f {
    let held = merged[launch.pixel_index];
    if !require_this_frame(launch, queries, held.stamp) {
        return vec3(0.0);
    }
    return shade_point(launch, queries, held.point, held.radiance, held.weight);
}
