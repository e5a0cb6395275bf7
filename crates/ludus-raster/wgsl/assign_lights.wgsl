// Lists the lights whose range reaches each cluster, in order. It reads no depth, so the lists also hold for
// transparent surfaces. A workgroup first culls against its tile's sides, and then each lane takes one slice.
#import raster::cluster_grid::{CLUSTERS, LIGHT_ROWS, LIST_WORDS, list_texel}
#import raster::eye::{eye, relative}
#import raster::records::{StageLight, TABLE_WIDTH, ViewLight}

@group(1) @binding(0) var<uniform> view: ViewLight;
@group(1) @binding(1) var cluster_lists: texture_storage_2d<r32uint, write>;
@group(1) @binding(2) var<storage, read_write> overflows: atomic<u32>;
@group(2) @binding(0) var<uniform> stage: StageLight;
@group(2) @binding(1) var light_table: texture_2d<u32>;

// One bit for each of at most 65,536 lights.
var<workgroup> in_tile: array<u32, 2048>;

// In the eye's space, with Z ahead. The radius is zero without a range, and otherwise allows for rounding.
fn light_sphere(index: u32) -> vec4f {
    let row = index * LIGHT_ROWS;
    let sphere = bitcast<vec4f>(textureLoad(light_table, vec2(row % TABLE_WIDTH, row / TABLE_WIDTH), 0));
    let center = relative(sphere.xyz) * mat3x3(eye.right, eye.up, eye.forward);
    return vec4(center, select(0.0, sphere.w + 1e-4 * (sphere.w + length(center)), sphere.w > 0.0));
}

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) slice: u32) {
    // The tile on the plane one unit ahead, with a pixel to spare for samples beside a pixel's centre.
    let pixels = eye.size / vec2f(CLUSTERS.xy);
    let center = eye.corner + (vec2f(tile.xy) + 0.5) * pixels * eye.pixel_step;
    let reach = (0.5 * pixels + 1.0) * abs(eye.pixel_step);
    let sides = vec4(center - reach, center + reach);
    let is_flat = eye.is_orthographic != 0u;
    let slants = select(sqrt(1.0 + sides * sides), vec4(1.0), is_flat);
    let word_count = (stage.light_count + 31u) / 32u;
    for (var word = slice; word < word_count; word += CLUSTERS.z) {
        var members = 0u;
        for (var index = 32u * word; index < min(32u * word + 32u, stage.light_count); index++) {
            let sphere = light_sphere(index);
            let outside = (sphere.xyxy - sides * select(sphere.z, 1.0, is_flat)) * vec4(-1.0, -1.0, 1.0, 1.0);
            members |= u32(sphere.w == 0.0 || all(outside <= sphere.w * slants)) << (index % 32u);
        }
        in_tile[word] = members;
    }
    workgroupBarrier();

    var depths = exp2((f32(slice) + vec2(-0.01, 1.01) - view.slicing.y) / view.slicing.x);
    depths = select(depths, vec2(0.0, 1e18), vec2(slice == 0u, slice == CLUSTERS.z - 1u));
    let spreads = select(depths, vec2(1.0), is_flat);
    let least = vec3(min(sides.xy * spreads.x, sides.xy * spreads.y), depths.x);
    let greatest = vec3(max(sides.zw * spreads.x, sides.zw * spreads.y), depths.y);
    let cluster = vec3(tile.xy, slice);
    var count = 0u;
    var unlisted = stage.light_count;
    for (var word = 0u; word < word_count && unlisted == stage.light_count; word++) {
        for (var members = in_tile[word]; members != 0u; members &= members - 1u) {
            let index = 32u * word + firstTrailingBit(members);
            let sphere = light_sphere(index);
            if sphere.w > 0.0 && distance(sphere.xyz, clamp(sphere.xyz, least, greatest)) > sphere.w {
                continue;
            }
            if count == LIST_WORDS - 1u {
                unlisted = index;
                atomicAdd(&overflows, 1u);
                break;
            }
            count++;
            textureStore(cluster_lists, list_texel(cluster, count), vec4(index));
        }
    }
    textureStore(cluster_lists, list_texel(cluster, 0u), vec4(count | (unlisted << 8u)));
}
