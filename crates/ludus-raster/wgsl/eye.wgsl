// A point of view: the camera, or one face of a shadow. Positions are relative to it, along the world's axes.
#define_import_path raster::eye

struct Eye {
    clip_from_relative: mat4x4f,
    right: vec3f,
    is_orthographic: u32,
    up: vec3f,
    mip_bias: f32,
    forward: vec3f,
    exposure: f32,
    // The eye in the world, as the sum of two floats.
    high: vec3f,
    noise: f32,
    low: vec3f,
    spare: u32,
    // The picture's top left corner on the plane one unit ahead, and the step from one pixel to the next.
    corner: vec2f,
    pixel_step: vec2f,
    // Clip-space Z is the first times the distance ahead, plus the second.
    depth: vec2f,
    size: vec2f,
}

@group(0) @binding(0) var<uniform> eye: Eye;

// The largest half float.
const MAX_HALF: f32 = 65504.0;

fn relative(world: vec3f) -> vec3f {
    return (world - eye.high) - eye.low;
}

fn in_world(position: vec3f) -> vec3f {
    return (position + eye.low) + eye.high;
}

// How much larger than the plane one unit ahead the picture is at a point.
fn spread_at(position: vec3f) -> f32 {
    return select(dot(position, eye.forward), 1.0, eye.is_orthographic != 0u);
}

fn pixel_width_at(position: vec3f) -> f32 {
    return abs(eye.pixel_step.y) * spread_at(position);
}

fn towards_eye(position: vec3f) -> vec3f {
    return -normalize(select(position, eye.forward, eye.is_orthographic != 0u));
}

fn position_ahead(pixel: vec2f, ahead: f32) -> vec3f {
    let point = (eye.corner + pixel * eye.pixel_step) * select(ahead, 1.0, eye.is_orthographic != 0u);
    return point.x * eye.right + point.y * eye.up + ahead * eye.forward;
}

fn position_at(pixel: vec2f, depth: f32) -> vec3f {
    if eye.is_orthographic != 0u {
        return position_ahead(pixel, (depth - eye.depth.y) / eye.depth.x);
    }
    return position_ahead(pixel, eye.depth.y / (depth - eye.depth.x));
}

// What the scene's colour target holds: exposed radiance, and the distance ahead, which overlays test against.
fn scene_color(exposed: vec3f, position: vec3f) -> vec4f {
    return min(vec4(max(exposed, vec3(0.0)), dot(position, eye.forward)), vec4(MAX_HALF));
}
