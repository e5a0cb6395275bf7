// Section 5's search for neighbours.
#import "reservoir.wgsl"

// As a share of the picture's longer side, and then in pixels.
const FIRST_RADIUS = 0.1;
const LEAST_RADIUS = 3.0;
// 25 degrees.
const NEIGHBOR_NORMAL_COSINE = 0.906;
const NEIGHBOR_DEPTH_SHARE = 0.05;

fn get_first_radius(launch: RayLaunch) -> f32 {
    return max(FIRST_RADIUS * f32(max(launch.extent_pixel.x, launch.extent_pixel.y)), LEAST_RADIUS);
}

fn is_similar(own: Reservoir, other: Reservoir) -> bool {
    let depth = distance(own.position, get_camera().position_world);
    let is_level = abs(distance(other.position, get_camera().position_world) - depth) <= NEIGHBOR_DEPTH_SHARE * depth;
    return other.confidence > 0.0 && is_level && dot(unpack_direction(own.surface.x), unpack_direction(other.surface.x)) >= NEIGHBOR_NORMAL_COSINE;
}
