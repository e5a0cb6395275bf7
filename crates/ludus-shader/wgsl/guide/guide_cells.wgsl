// Finding the guide's cell for a point, and how much a pixel's noise matters. `guide_records.wgsl` has the layout.
#define_import_path ludus::guide_cells
#import ludus::guide_records::{CHILD_SHIFT, IS_CELL, ROOT_ROW}
#import ludus::guide_storage::{guide_row, guide_word}

struct Cell {
    // For splitting, scattering and connecting. A path's worth times a gain is the number of rays that it should trace.
    gains: vec3f,
    // The row of its details.
    details: u32,
}

// The two numbers of eight binary digits that a word holds.
fn lower_halves(words: vec3u) -> vec3f {
    return bitcast<vec3f>(words << vec3(16u));
}

fn upper_halves(words: vec3u) -> vec3f {
    return bitcast<vec3f>(words & vec3(0xffff0000u));
}

fn bytes_of(word: u32) -> vec4f {
    return vec4f((vec4(word) >> vec4(0u, 8u, 16u, 24u)) & vec4(0xffu));
}

fn coordinate(place: vec4f, normal: vec3f, axis: u32) -> f32 {
    let four = select(place, vec4(normal, 0.0), (axis & 4u) != 0u);
    let two = select(four.xy, four.zw, (axis & 2u) != 0u);
    return select(two.x, two.y, (axis & 1u) != 0u);
}

// A node's children lie after it, so the walk ends.
fn cell_at(position: vec3f, normal: vec3f, material: u32, is_first: bool) -> Cell {
    let place = vec4(position, bitcast<f32>(guide_word(guide_row(1u).y + material)));
    var row = guide_row(ROOT_ROW);
    while row.w < IS_CELL {
        let thresholds = bitcast<vec3f>(row.xyz);
        let is_above = coordinate(place, normal, row.w) >= thresholds.x;
        let second = coordinate(place, normal, select(row.w >> 3u, row.w >> 6u, is_above));
        row = guide_row((row.w >> CHILD_SHIFT) + 2u * u32(is_above) + u32(second >= select(thresholds.y, thresholds.z, is_above)));
    }
    return Cell(select(lower_halves(row.xyz), upper_halves(row.xyz), is_first), row.w - IS_CELL);
}

// One over the brightness that a pixel's error is measured against. The guide has a small picture of the light that the
// camera's surfaces receive, and `weight` is the share of it that this surface reflects.
fn importance_of(pixel: u32, weight: f32) -> f32 {
    let picture = guide_row(0u);
    let y = pixel / picture.x;
    let tile = (y >> picture.y) * picture.z + ((pixel - y * picture.x) >> picture.y);
    let brightness = weight * bitcast<f32>(guide_word(picture.w + tile));
    // The picture is in units of the brightness below which errors barely show.
    return bitcast<f32>(guide_row(1u).x) * inverseSqrt(brightness * brightness + 1.0);
}
