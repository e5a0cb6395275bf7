// How a GPU reads a texel. Every texture is a run of texels in one of two pools, so that any number of textures of any
// size need only two bindings.
#define_import_path ludus::texels
#import ludus::color::linear_from_srgb
#import ludus::features::HAS_FLOAT_TEXTURES
#import ludus::records::{Map, TEXELS_FLOAT, TEXELS_SRGB}
#import ludus::storage::{POOL_SIDE, byte_texels, float_texels}

// Says that the texels at two places will be read soon. A GPU needs no such hint.
fn expect_texels(map: Map, places: vec2u) {}

// The linear value of the texel at a place in a map's texture, counted along its rows.
fn load_texel(map: Map, place: u32) -> vec4f {
    let index = map.first_texel + place;
    let within_layer = vec2(index, index / POOL_SIDE) % POOL_SIDE;
    let layer = index / (POOL_SIDE * POOL_SIDE);
    if HAS_FLOAT_TEXTURES && map.format == TEXELS_FLOAT {
        return max(textureLoad(float_texels, within_layer, layer, 0), vec4(0.0));
    }
    let stored = textureLoad(byte_texels, within_layer, layer, 0);
    return select(stored, vec4(linear_from_srgb(stored.rgb), stored.a), map.format == TEXELS_SRGB);
}
