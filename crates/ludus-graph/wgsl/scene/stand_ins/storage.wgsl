#define_import_path ludus::storage
#import ludus::records::SceneHeader
const POOL_SIDE: u32 = 2048u;
@group(0) @binding(0) var<uniform> header: SceneHeader;
@group(0) @binding(1) var byte_texels: texture_2d_array<f32>;
@group(0) @binding(2) var float_texels: texture_2d_array<f32>;
fn node_row(index: u32) -> vec4u { return vec4(index); }
fn triangle_row(index: u32) -> vec4u { return vec4(index); }
fn record_row(index: u32) -> vec4u { return vec4(index); }
fn light_node_row(index: u32) -> vec4u { return vec4(index); }
fn word(index: u32) -> u32 { return index; }
