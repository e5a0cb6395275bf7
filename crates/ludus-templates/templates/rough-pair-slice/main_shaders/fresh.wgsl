#import "rough_pair_transport.wgsl"

fn shade_fresh(launch: RayLaunch, queries: Queries) -> vec3f {
    let receiver = receiver_of(launch.position_pixel, launch.extent_pixel);
    let path = sample_slice(launch);
    return estimate_path(path, receiver, evaluate_slice_pdf(path, receiver));
}
