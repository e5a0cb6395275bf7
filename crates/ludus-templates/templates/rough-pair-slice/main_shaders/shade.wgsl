// Each receiver takes its own path and its neighbour's. A shifted path keeps both of its points and gets a new end, so
// its Jacobian is one.
//
// Veach and Guibas 1995, "Optimally Combining Sampling Techniques for Monte Carlo Rendering", for the balance heuristic.
#import "rough_pair_transport.wgsl"

fn shade_pair(launch: RayLaunch, queries: Queries) -> vec3f {
    let receiver = receiver_of(launch.position_pixel, launch.extent_pixel);
    let first = launch.position_pixel & vec2(0xfffffffeu, 0xffffffffu);
    // The last column of an odd width has no neighbour.
    let count = min(2u, launch.extent_pixel.x - first.x);
    var radiance = vec3(0.0);
    for (var owner = 0u; owner < count; owner++) {
        let index = first.y * launch.extent_pixel.x + first.x + owner;
        let record = paths[index];
        if any(vec3(record.pixel_index, record.sample_index, record.age) != vec3(index, launch.sample_index, launch.age)) {
            fail_scene_query(queries, LUDUS_SCENE_FAILURE_STORED_RECORD);
        }
        let path = RoughPath(record.has_path != 0u, record.first, record.second);
        var pdf = 0.0;
        for (var other = 0u; other < count; other++) {
            pdf += evaluate_slice_pdf(path, receiver_of(first + vec2(other, 0u), launch.extent_pixel));
        }
        radiance += estimate_path(path, receiver, pdf);
    }
    return radiance;
}
