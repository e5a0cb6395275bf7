#import "rough_pair_transport.wgsl"

fn draw_path(launch: RayLaunch, queries: Queries) -> vec3f {
    let path = sample_slice(launch);
    if require_storage(queries, arrayLength(&paths), launch.extent_pixel.x * launch.extent_pixel.y) {
        paths[launch.pixel_index] = RoughPairRecord(path.first, path.second, u32(path.has_path), launch.pixel_index, launch.sample_index, launch.age);
    }
    return vec3(0.0);
}
