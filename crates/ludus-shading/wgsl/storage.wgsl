// The scene's buffers, which hold the same words as a GPU's.
#define_import_path ludus::storage
#import ludus::records::SceneHeader

@group(0) @binding(0) var<uniform> header: SceneHeader;
@group(0) @binding(1) var<storage> triangle_rows: array<vec4u>;
@group(0) @binding(2) var<storage> record_rows: array<vec4u>;
@group(0) @binding(3) var<storage> words: array<u32>;
// The record rows again. They have a second name because lanes mostly agree on a record, and seldom on a light tree's node.
@group(0) @binding(4) var<storage> light_node_rows: array<vec4u>;

fn triangle_row(index: u32) -> vec4u {
    return triangle_rows[index];
}

fn record_row(index: u32) -> vec4u {
    return record_rows[index];
}

fn light_node_row(index: u32) -> vec4u {
    return light_node_rows[index];
}

fn word(index: u32) -> u32 {
    return words[index];
}
