// Maps from the unit square to other domains, with their densities.
#define_import_path ludus::warp

const PI: f32 = 3.14159265358979;
const UNIFORM_SPHERE_PDF: f32 = 0.25 / PI;

// The point of the unit circle after `turns` of a revolution, starting from -X. The angle stays within [-pi, pi], where
// WGSL bounds the error of `sin` and `cos`.
fn unit_circle(turns: f32) -> vec2f {
    let angle = 2.0 * PI * (turns - 0.5);
    return vec2(cos(angle), sin(angle));
}

fn sample_uniform_disk(u: vec2f) -> vec2f {
    return sqrt(u.x) * unit_circle(u.y);
}

fn sample_cosine_hemisphere(u: vec2f) -> vec3f {
    return vec3(sample_uniform_disk(u), sqrt(1.0 - u.x));
}

fn cosine_hemisphere_pdf(cos_theta: f32) -> f32 {
    return max(cos_theta, 0.0) * (1.0 / PI);
}

fn sample_uniform_sphere(u: vec2f) -> vec3f {
    return vec3(2.0 * sqrt(u.x * (1.0 - u.x)) * unit_circle(u.y), 1.0 - 2.0 * u.x);
}

// The barycentric weights of a triangle's second and third corners, at a uniform point.
//
// Heitz 2019, "A Low-Distortion Map Between Triangle and Square".
fn sample_uniform_triangle(u: vec2f) -> vec2f {
    return u - 0.5 * min(u.x, u.y);
}
