// The first pixel of each tile turns the scores into running sums, and then writes the header.
#import "table.wgsl"

// Each bin gets this share of the mean on top, so that every pixel can choose every light.
const FLOOR_SHARE = 0.01;

fn sum_scores(launch: RayLaunch, queries: Queries) -> vec3f {
    let tile = tile_of(launch);
    if !tile.has_record || any(launch.position_pixel != tile.corner) {
        return vec3(0.0);
    }
    let first = tile.first_word + HEADER_WORDS;
    let end = first + (tile.bin_count + 3u) / 4u;
    var total = 0.0;
    for (var word = first; word < end; word++) {
        total += dot(table[word].values, vec4(1.0));
    }
    let is_usable = total > 1e-30 && is_finite_vector(vec3(total));
    var sum = 0.0;
    for (var word = first; is_usable && word < end; word++) {
        let is_bin = 4u * (word - first) + vec4(0u, 1u, 2u, 3u) < vec4(tile.bin_count);
        var sums = select(vec4(0.0), table[word].values / total + FLOOR_SHARE / f32(tile.bin_count), is_bin);
        for (var lane = 0u; lane < 4u; lane++) {
            sum += sums[lane];
            sums[lane] = sum;
        }
        table[word].values = sums;
    }
    table[tile.first_word].values = vec4(sum, stamp_of(launch));
    return vec3(0.0);
}
