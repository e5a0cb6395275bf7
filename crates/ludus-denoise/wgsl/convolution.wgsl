// One layer of a network: a 3 x 3 convolution, its bias and its ReLU.
//
// A tensor is a stack of planes, each of four channels in half floats. A lane sums eight channels of 2 x 4 pixels in
// registers, so each number that it loads is used many times, and the lanes of a group load the same weights.

struct Layer {
    // That of the fine source, and of the result unless it is pooled.
    size: vec2u,
    // The coarse source has half that size, and is enlarged. Its planes come first among the weights.
    coarse_planes: u32,
    fine_planes: u32,
    // Whether only the greatest of each 2 x 2 pixels is kept.
    pools: u32,
    // The ReLU's least value. The last layer's is far below zero.
    least: f32,
}

@group(0) @binding(0) var<uniform> layer: Layer;
// For each eight output channels: a matrix that starts with their biases, and then two for each plane, column and row.
@group(0) @binding(1) var<storage> weights: array<mat4x4f>;
@group(0) @binding(2) var<storage> coarse: array<vec2u>;
@group(0) @binding(3) var<storage> fine: array<vec2u>;
@group(0) @binding(4) var<storage, read_write> result: array<vec2u>;

// Four channels of six pixels, from the top.
struct Column {
    a: vec4f, b: vec4f, c: vec4f, d: vec4f, e: vec4f, f: vec4f,
}

// The columns of each matrix are four pixels from the top, and its rows are four channels.
struct Sums {
    left_low: mat4x4f, left_high: mat4x4f, right_low: mat4x4f, right_high: mat4x4f,
}

fn unpacked(halves: vec2u, is_inside: bool) -> vec4f {
    let kept = select(vec2(0u), halves, is_inside);
    return vec4(unpack2x16float(kept.x), unpack2x16float(kept.y));
}

// It starts one pixel above `top`. A coordinate before the edge has wrapped round, and so lies past the end.
fn fine_column(plane: u32, x: u32, top: u32) -> Column {
    let size = layer.size;
    let rows = min(vec4(top - 1u, top, top + 1u, top + 2u), vec4(size.y - 1u)) * size.x;
    let lower = min(vec2(top + 3u, top + 4u), vec2(size.y - 1u)) * size.x;
    let first = plane * size.x * size.y + min(x, size.x - 1u);
    let height = select(0u, size.y, x < size.x);
    return Column(
        unpacked(fine[first + rows.x], top - 1u < height), unpacked(fine[first + rows.y], top < height),
        unpacked(fine[first + rows.z], top + 1u < height), unpacked(fine[first + rows.w], top + 2u < height),
        unpacked(fine[first + lower.x], top + 3u < height), unpacked(fine[first + lower.y], top + 4u < height),
    );
}

// `x` and `top` count coarse pixels.
fn coarse_column(plane: u32, x: u32, top: u32) -> Column {
    let size = layer.size / 2u;
    let rows = min(vec4(top - 1u, top, top + 1u, top + 2u), vec4(size.y - 1u)) * size.x;
    let first = plane * size.x * size.y + min(x, size.x - 1u);
    let height = select(0u, size.y, x < size.x);
    let upper = unpacked(coarse[first + rows.y], top < height);
    let lower = unpacked(coarse[first + rows.z], top + 1u < height);
    return Column(unpacked(coarse[first + rows.x], top - 1u < height), upper, upper, lower, lower, unpacked(coarse[first + rows.w], top + 2u < height));
}

fn column_at(plane: u32, x: u32, top: u32) -> Column {
    if plane < layer.coarse_planes {
        return coarse_column(plane, x / 2u, top / 2u);
    }
    return fine_column(plane - layer.coarse_planes, x, top);
}

fn weighed(sum: vec4f, matrix: mat4x4f, pixel: vec4f) -> vec4f {
    return fma(matrix[3], pixel.wwww, fma(matrix[2], pixel.zzzz, fma(matrix[1], pixel.yyyy, fma(matrix[0], pixel.xxxx, sum))));
}

fn four_weighed(sums: mat4x4f, matrix: mat4x4f, pixels: mat4x4f) -> mat4x4f {
    return mat4x4(
        weighed(sums[0], matrix, pixels[0]), weighed(sums[1], matrix, pixels[1]),
        weighed(sums[2], matrix, pixels[2]), weighed(sums[3], matrix, pixels[3]),
    );
}

fn add_tap(sums: Sums, place: u32, left: mat4x4f, right: mat4x4f) -> Sums {
    let low = weights[place];
    let high = weights[place + 1u];
    return Sums(
        four_weighed(sums.left_low, low, left), four_weighed(sums.left_high, high, left),
        four_weighed(sums.right_low, low, right), four_weighed(sums.right_high, high, right),
    );
}

fn add_columns(sums: Sums, place: u32, left: Column, right: Column) -> Sums {
    let upper = add_tap(sums, place, mat4x4(left.a, left.b, left.c, left.d), mat4x4(right.a, right.b, right.c, right.d));
    let middle = add_tap(upper, place + 2u, mat4x4(left.b, left.c, left.d, left.e), mat4x4(right.b, right.c, right.d, right.e));
    return add_tap(middle, place + 4u, mat4x4(left.c, left.d, left.e, left.f), mat4x4(right.c, right.d, right.e, right.f));
}

fn store(plane: u32, size: vec2u, pixel: vec2u, sum: vec4f) {
    if all(pixel < size) {
        let value = clamp(sum, vec4(layer.least), vec4(65504.0));
        result[(plane * size.y + pixel.y) * size.x + pixel.x] = vec2(pack2x16float(value.xy), pack2x16float(value.zw));
    }
}

fn store_plane(plane: u32, corner: vec2u, left: mat4x4f, right: mat4x4f) {
    if layer.pools != 0u {
        store(plane, layer.size / 2u, corner / 2u, max(max(left[0], left[1]), max(right[0], right[1])));
        store(plane, layer.size / 2u, corner / 2u + vec2(0u, 1u), max(max(left[2], left[3]), max(right[2], right[3])));
        return;
    }
    for (var row = 0u; row < 4u; row++) {
        store(plane, layer.size, corner + vec2(0u, row), left[row]);
        store(plane, layer.size, corner + vec2(1u, row), right[row]);
    }
}

// The channels vary fastest among the groups, so that those which read the same pixels run together.
@compute @workgroup_size(16, 4)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) lane: vec3u) {
    let corner = (group.yz * vec2(16u, 4u) + lane.xy) * vec2(2u, 4u);
    if any(corner >= layer.size) {
        return;
    }
    var place = group.x * (1u + 18u * (layer.coarse_planes + layer.fine_planes));
    let biases = weights[place];
    let low = mat4x4(biases[0], biases[0], biases[0], biases[0]);
    let high = mat4x4(biases[1], biases[1], biases[1], biases[1]);
    var sums = Sums(low, high, low, high);
    place++;
    // Writing the three columns out would take a driver seconds to compile.
    for (var plane = 0u; plane < layer.coarse_planes + layer.fine_planes; plane++) {
        var left = column_at(plane, corner.x - 1u, corner.y);
        var right = column_at(plane, corner.x, corner.y);
        for (var next_x = corner.x + 1u; next_x < corner.x + 4u; next_x++) {
            let next = column_at(plane, next_x, corner.y);
            sums = add_columns(sums, place, left, right);
            left = right;
            right = next;
            place += 6u;
        }
    }
    store_plane(2u * group.x, corner, sums.left_low, sums.right_low);
    store_plane(2u * group.x + 1u, corner, sums.left_high, sums.right_high);
}
