// From radiance to what a target holds: exposure, a tone curve, antialiasing, scaling, bars, and encoding.
#import ludus::color::{linear_from_srgb, luminance, srgb_from_linear, tone_map_pbr_neutral, tone_map_reinhard}

struct Development {
    // Where the picture lies in the target, in pixels. The rest of the viewport is black.
    corner: vec2f,
    size: vec2f,
    // The rows of the exposure times the camera's sensor.
    exposed_from_stored: mat3x4f,
    // The numbers are those of `ToneCurve`.
    curve: u32,
    // How far FXAA follows an edge. Zero turns it off.
    search_pixels: u32,
    blends: u32,
    encodes: u32,
    // Whether the source holds sRGB.
    decodes: u32,
    // WebGL binds only whole rows of 16 bytes.
    spare: u32,
    more_spare: vec2u,
}

@group(0) @binding(0) var<uniform> work: Development;
@group(0) @binding(1) var source: texture_2d<f32>;

@vertex
fn cover(@builtin(vertex_index) number: u32) -> @builtin(position) vec4f {
    return vec4(f32(number & 1u) * 4.0 - 1.0, f32(number >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

fn shown(texel: vec2i) -> vec3f {
    let stored = textureLoad(source, clamp(texel, vec2(0), vec2i(textureDimensions(source)) - 1), 0).xyz;
    let exposed = max(vec4(select(stored, linear_from_srgb(stored), work.decodes != 0u), 0.0) * work.exposed_from_stored, vec3(0.0));
    if work.curve == 0u {
        return tone_map_pbr_neutral(exposed);
    }
    return select(exposed, tone_map_reinhard(exposed), work.curve == 1u);
}

// Roughly as the eye sees it.
fn brightness(texel: vec2i) -> f32 {
    return sqrt(saturate(luminance(shown(texel))));
}

// How far an edge runs from `texel`, and how the brightness has changed where it ends.
fn follow_edge(texel: vec2i, along: vec2i, across: vec2i, level: f32, tolerance: f32) -> vec2f {
    var end = vec2(0.0);
    for (var steps = 1; steps <= i32(work.search_pixels) && abs(end.y) < tolerance; steps++) {
        let at = texel + steps * along;
        end = vec2(f32(steps) - 0.5, 0.5 * (brightness(at) + brightness(at + across)) - level);
    }
    return end;
}

// Lottes 2009, "FXAA", with whole texels for taps.
fn smoothed(texel: vec2i) -> vec3f {
    let own = shown(texel);
    if work.search_pixels == 0u {
        return own;
    }
    let middle = brightness(texel);
    let sides = vec4(brightness(texel - vec2(1, 0)), brightness(texel + vec2(1, 0)), brightness(texel - vec2(0, 1)), brightness(texel + vec2(0, 1)));
    let brightest = max(middle, max(max(sides.x, sides.y), max(sides.z, sides.w)));
    let contrast = brightest - min(middle, min(min(sides.x, sides.y), min(sides.z, sides.w)));
    if contrast < max(0.0625, 0.166 * brightest) {
        return own;
    }
    let corners = vec4(brightness(texel - 1), brightness(texel + vec2(1, -1)), brightness(texel + vec2(-1, 1)), brightness(texel + 1));
    let bend_down = abs(vec3(corners.xy + corners.zw, sides.z + sides.w) - 2.0 * vec3(sides.xy, middle));
    let bend_across = abs(vec3(corners.xz + corners.yw, sides.x + sides.y) - 2.0 * vec3(sides.zw, middle));
    let is_level = dot(bend_down - bend_across, vec3(1.0, 1.0, 2.0)) >= 0.0;
    let pair = select(sides.xy, sides.zw, is_level) - middle;
    let goes_back = abs(pair.x) >= abs(pair.y);
    let rise = select(pair.y, pair.x, goes_back);
    let along = select(vec2(0, 1), vec2(1, 0), is_level);
    let across = along.yx * select(1, -1, goes_back);
    let ahead = follow_edge(texel, along, across, middle + 0.5 * rise, 0.25 * abs(rise));
    let behind = follow_edge(texel, -along, across, middle + 0.5 * rise, 0.25 * abs(rise));
    let nearer = select(behind, ahead, ahead.x < behind.x);
    let of_edge = (0.5 - nearer.x / max(ahead.x + behind.x, 1.0)) * f32(nearer.y * rise > 0.0);
    let speck = smoothstep(0.0, 1.0, abs(dot(2.0 * sides + corners, vec4(1.0 / 12.0)) - middle) / contrast);
    return mix(own, shown(texel + across), max(of_edge, 0.5 * speck * speck));
}

@fragment
fn develop(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let within = (pixel.xy - work.corner) / work.size;
    if any(within != saturate(within)) {
        return vec4(0.0, 0.0, 0.0, 1.0);
    }
    let point = within * vec2f(textureDimensions(source)) - 0.5 * f32(work.blends);
    var color = vec3(0.0);
    for (var number = 0u; number <= 3u * work.blends; number++) {
        let texel = floor(point) + vec2(f32(number & 1u), f32(number >> 1u));
        let closeness = 1.0 - abs(point - texel) * f32(work.blends);
        color += closeness.x * closeness.y * smoothed(vec2i(texel));
    }
    return vec4(select(color, srgb_from_linear(saturate(color)), work.encodes != 0u), 1.0);
}
