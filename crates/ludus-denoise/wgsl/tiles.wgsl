
// A GPU's kernels before and after the network, which follow `pixels.wgsl`. `convolution.wgsl` explains the tensors.

struct Tile {
    // Its corner in the picture, and its size. It may reach past the picture's right and bottom edges.
    origin: vec2u,
    size: vec2u,
    // The part of the picture that it gives.
    kept_from: vec2u,
    kept_to: vec2u,
    // Whether the network has 16 outputs, and not 3.
    blends: u32,
}

struct Meter {
    exposure: f32,
    bins: array<vec2f>,
}

@group(0) @binding(0) var<uniform> tile: Tile;
@group(0) @binding(1) var noisy: texture_2d<f32>;
@group(0) @binding(2) var<storage> guides: array<array<u32, 3>>;
@group(0) @binding(3) var<storage, read_write> meter: Meter;
@group(0) @binding(4) var<storage, read_write> inputs: array<vec2u>;
@group(0) @binding(5) var<storage> outputs: array<vec2u>;
@group(0) @binding(6) var clean: texture_storage_2d<rgba32float, write>;

const METER_LANES: u32 = 256u;
var<workgroup> partial_sums: array<vec2f, METER_LANES>;

@compute @workgroup_size(8, 8)
fn meter_bins(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(noisy);
    let bins = (size + BIN_SIDE - 1u) / BIN_SIDE;
    if any(id.xy >= bins) {
        return;
    }
    let start = id.xy * size / bins;
    let end = (id.xy + 1u) * size / bins;
    var sum = vec3(0.0);
    for (var y = start.y; y < end.y; y++) {
        for (var x = start.x; x < end.x; x++) {
            sum += clamp(textureLoad(noisy, vec2(x, y), 0).rgb, vec3(0.0), vec3(1e30));
        }
    }
    meter.bins[id.y * bins.x + id.x] = metered(sum / f32((end.x - start.x) * (end.y - start.y)));
}

@compute @workgroup_size(METER_LANES)
fn meter_picture(@builtin(local_invocation_index) lane: u32) {
    let bins = (textureDimensions(noisy) + BIN_SIDE - 1u) / BIN_SIDE;
    var sum = vec2(0.0);
    for (var bin = lane; bin < bins.x * bins.y; bin += METER_LANES) {
        sum += meter.bins[bin];
    }
    partial_sums[lane] = sum;
    workgroupBarrier();
    if lane == 0u {
        for (var other = 1u; other < METER_LANES; other++) {
            sum += partial_sums[other];
        }
        meter.exposure = exposure_for(sum);
    }
}

// It is zero outside the picture.
fn level_at(pixel: vec2u) -> vec3f {
    let size = textureDimensions(noisy);
    return select(vec3(0.0), level_of(textureLoad(noisy, min(pixel, size - 1u), 0).rgb, meter.exposure), all(pixel < size));
}

@compute @workgroup_size(16, 16)
fn encode(@builtin(global_invocation_id) id: vec3u) {
    let pixel = tile.origin + id.xy;
    let size = textureDimensions(noisy);
    var made = mat3x4f();
    if all(pixel < size) {
        let guide = guides[pixel.y * size.x + pixel.x];
        made = inputs_of(level_at(pixel), vec3(guide[0], guide[1], guide[2]));
    }
    for (var plane = 0u; plane < 3u; plane++) {
        inputs[(plane * tile.size.y + id.y) * tile.size.x + id.x] = vec2(pack2x16float(made[plane].xy), pack2x16float(made[plane].zw));
    }
}

fn output_at(plane: u32, place: vec2u) -> vec4f {
    let halves = outputs[(plane * tile.size.y + place.y) * tile.size.x + place.x];
    return vec4(unpack2x16float(halves.x), unpack2x16float(halves.y));
}

// These are computed again, since the inputs have too few digits to pass through to the picture.
fn three_levels(middle: vec2u) -> mat3x3f {
    return mat3x3(level_at(middle - vec2(1u, 0u)), level_at(middle), level_at(middle + vec2(1u, 0u)));
}

@compute @workgroup_size(16, 16)
fn decode(@builtin(global_invocation_id) id: vec3u) {
    let pixel = tile.origin + id.xy;
    if any(pixel < tile.kept_from) || any(pixel >= tile.kept_to) {
        return;
    }
    let first = output_at(0u, id.xy);
    var level = first.xyz;
    if tile.blends != 0u {
        let answer = mat4x4(first, output_at(1u, id.xy), output_at(2u, id.xy), output_at(3u, id.xy));
        level = blended(answer, three_levels(pixel - vec2(0u, 1u)), three_levels(pixel), three_levels(pixel + vec2(0u, 1u)));
    }
    textureStore(clean, pixel, vec4(radiance_of(level, meter.exposure), 1.0));
}
