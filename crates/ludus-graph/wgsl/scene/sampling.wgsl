//! Sampling
//!
//! Maps from two numbers from 0 to below 1. They need no scene, so `ludus check-sampler` has them too.
#define_import_path scene::sampling

/// Half a turn.
const PI: f32 = 3.14159265358979;

/// Its columns are a tangent, a bitangent and the normal, so `frame * local` is in the normal's space.
fn make_frame(normal: vec3f) -> mat3x3f {
    return ludus::frame::frame_from_normal(normal);
}

/// In the disk of radius one, with the density `1 / PI`.
fn sample_uniform_disk(u: vec2f) -> vec2f {
    return ludus::warp::sample_uniform_disk(u);
}

/// About +Z, with the density `z / PI`.
fn sample_cosine_hemisphere(u: vec2f) -> vec3f {
    return ludus::warp::sample_cosine_hemisphere(u);
}

/// With the density `1 / (4 PI)`.
fn sample_uniform_sphere(u: vec2f) -> vec3f {
    return ludus::warp::sample_uniform_sphere(u);
}

/// The barycentrics of a point that is even over a triangle's area.
fn sample_uniform_triangle(u: vec2f) -> vec2f {
    return ludus::warp::sample_uniform_triangle(u);
}

/// The weight of a sample that was drawn with the density `used`, against one other strategy.
//
// Veach and Guibas 1995, "Optimally Combining Sampling Techniques for Monte Carlo Rendering", eq. 14.
fn power_heuristic(used: f32, other: f32) -> f32 {
    return select(ludus::lobe::power_heuristic(used, other), 0.0, used == 0.0);
}

/// The value that a standard normal variable stays below with the chance `u`. It lies within 5.3 of zero.
fn standard_normal_quantile(u: f32) -> f32 {
    return ludus::normal::standard_normal_quantile(u);
}

/// The least cosine between a clipped normal and the view, before it is made a unit vector again.
const SHADING_NORMAL_MINIMUM_OUTGOING_COSINE: f32 = 0.01;

/// Leans a shading normal towards the view until the view lies above its horizon.
fn clip_shading_normal(normal: vec3f, view: vec3f) -> vec3f {
    return ludus::frame::clip_shading_normal(normal, view);
}
