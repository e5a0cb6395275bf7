// What every pass of a graph sees.

// Relative positions have the eye as their origin, and the world's axes.
struct Camera {
    clip_from_relative: mat4x4f,
    relative_from_clip: mat4x4f,
    // Into the last frame's picture. Neither it nor the next is jittered.
    previous_clip_from_relative: mat4x4f,
    steady_clip_from_relative: mat4x4f,
    position: vec3f,
    // What a depth texture holds where nothing was drawn: 0 with reverse_z, and otherwise 1.
    far_depth: f32,
    forward: vec3f,
    // From each pixel's centre to where it is sampled, in pixels.
    jitter: vec2f,
}

struct Frame {
    // Zeros, in a pass without a view.
    camera: Camera,
    // Of the first texture that the pass writes.
    size: vec2u,
    number: u32,
    // How many frames have come since the textures were made. At zero, every history is empty.
    age: u32,
    // Of a compute pass.
    threads: vec3u,
    seconds: f32,
    // The host's exposure and the camera's, as a factor. ToneMap applies it.
    ludus_gain: f32,
}

struct Pixel {
    // Its centre, from the top left: in pixels, and from 0 to 1.
    position: vec2f,
    uv: vec2f,
    index: vec2u,
}

struct Thread {
    id: vec3u,
    group: vec3u,
    index_in_group: u32,
}

@group(0) @binding(8) var<uniform> frame: Frame;
@group(0) @binding(9) var linear_sampler: sampler;
@group(0) @binding(10) var nearest_sampler: sampler;

// The point that a depth texture shows, in homogeneous coordinates, so that the sky has one too.
fn ludus_unproject(uv: vec2f, depth: f32) -> vec4f {
    return frame.camera.relative_from_clip * vec4(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, depth, 1.0);
}

fn world_position_at(uv: vec2f, depth: f32) -> vec3f {
    let point = ludus_unproject(uv, depth);
    return point.xyz / point.w + frame.camera.position;
}

// Where the last frame showed the same point, if only the camera has moved.
fn previous_uv_at(uv: vec2f, depth: f32) -> vec2f {
    let point = ludus_unproject(uv, depth);
    let then = frame.camera.previous_clip_from_relative * point;
    let now = frame.camera.steady_clip_from_relative * point;
    return uv + (then.xy / then.w - now.xy / now.w) * vec2(0.5, -0.5);
}
