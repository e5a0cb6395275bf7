
// The CPU's kernels, which follow `pixels.wgsl`. Each takes one row of a patch, with a pixel on each lane.

var<private> EXPOSURE: f32;
// Whether the network has 16 outputs, and not 3.
var<private> BLENDS: bool;
// The pixels in a row of the patch.
var<private> STRIDE: u32;

@group(0) @binding(0) var<storage> colors: array<array<f32, 3>>;
@group(0) @binding(1) var<storage> guides: array<array<u32, 3>>;
// These start at the pixel above and to the left of the row's first.
@group(0) @binding(2) var<storage> inputs: array<vec4f>;
@group(0) @binding(3) var<storage> outputs: array<mat4x4f>;
@group(0) @binding(4) var<storage, read_write> encoded: array<mat4x4f>;
@group(0) @binding(5) var<storage, read_write> decoded: array<array<f32, 3>>;

@compute @workgroup_size(1)
fn encode(@builtin(global_invocation_id) id: vec3u) {
    let color = colors[id.x];
    let guide = guides[id.x];
    let made = inputs_of(level_of(vec3(color[0], color[1], color[2]), EXPOSURE), vec3(guide[0], guide[1], guide[2]));
    encoded[id.x] = mat4x4(made[0], made[1], made[2], vec4(0.0));
}

fn three_levels(first: u32) -> mat3x3f {
    return mat3x3(inputs[4u * first].xyz, inputs[4u * first + 4u].xyz, inputs[4u * first + 8u].xyz);
}

@compute @workgroup_size(1)
fn decode(@builtin(global_invocation_id) id: vec3u) {
    let answer = outputs[id.x];
    var level = answer[0].xyz;
    if BLENDS {
        level = blended(answer, three_levels(id.x), three_levels(id.x + STRIDE), three_levels(id.x + 2u * STRIDE));
    }
    let radiance = radiance_of(level, EXPOSURE);
    decoded[id.x] = array(radiance.r, radiance.g, radiance.b);
}
