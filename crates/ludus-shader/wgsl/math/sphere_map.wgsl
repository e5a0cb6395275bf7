// Layouts of the sphere of directions on the unit square. The square's Y axis points down.
//
// In the latitude-longitude layout, +Y is the top row, the left edge is +X, and the longitude turns towards +Z. In the
// equal-area layout, +Z is the centre and -Z the corners.
#define_import_path ludus::sphere_map
#import ludus::warp::{PI, unit_circle}

fn with_signs(size: vec2f, signs: vec2f) -> vec2f {
    return select(abs(size), -abs(size), signs < vec2(0.0));
}

// WGSL does not bound the error of `atan2` for a vector on the Y axis, so this moves such a vector off it.
fn angle_of(vector: vec2f) -> f32 {
    return atan2(vector.y, select(vector.x, 1e-20, abs(vector.x) < 1e-20));
}

// The equal-area layout is from Clarberg 2008, "Fast Equal-Area Mapping of the (Hemi)Sphere using SIMD".
fn direction_at(is_equal_area: bool, point: vec2f) -> vec3f {
    if !is_equal_area {
        let around = -unit_circle(point.x);
        let down = vec2(cos(PI * point.y), abs(sin(PI * point.y)));
        return vec3(down.y * around.x, down.x, down.y * around.y);
    }
    let centered = 2.0 * point - 1.0;
    let size = abs(centered);
    let past_equator = 1.0 - size.x - size.y;
    let radius = 1.0 - abs(past_equator);
    let angle = 0.25 * PI * ((size.y - size.x) / max(radius, 1e-20) + 1.0);
    let height = 1.0 - radius * radius;
    let around = with_signs(vec2(cos(angle), sin(angle)), centered);
    return vec3(around * radius * sqrt(2.0 - radius * radius), select(height, -height, past_equator < 0.0));
}

fn point_of(is_equal_area: bool, direction: vec3f) -> vec2f {
    if !is_equal_area {
        return vec2(fract(angle_of(direction.xz) / (2.0 * PI)), angle_of(vec2(direction.y, length(direction.xz))) / PI);
    }
    // This is the square root of `1 - abs(z)`, in a form that stays accurate at the poles.
    let radius = length(direction.xy) / sqrt(1.0 + abs(direction.z));
    let share = angle_of(abs(direction.xy)) * (2.0 / PI);
    let upper = radius * vec2(1.0 - share, share);
    return 0.5 * with_signs(select(upper, 1.0 - upper.yx, direction.z < 0.0), direction.xy) + 0.5;
}

// The Jacobian of the layout: how much solid angle a unit of the square's area covers at a direction.
fn solid_angle_per_area(is_equal_area: bool, direction: vec3f) -> f32 {
    return select(2.0 * PI * PI * max(length(direction.xz), 1e-9), 4.0 * PI, is_equal_area);
}
