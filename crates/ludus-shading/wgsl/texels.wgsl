// The CPU reads texels where the scene keeps them, so that no texture is copied.
#define_import_path ludus::texels
#import ludus::records::Map

// Rust's `Host` replaces this body.
fn texel_of(texture: u32, place: u32) -> vec4f {
    return vec4(0.0);
}

// This one too.
fn prefetch_texels_of(texture: u32, places: vec2u) {}

// Texels are read lane by lane. Asking for all of them first lets their cache misses overlap.
fn expect_texels(map: Map, places: vec2u) {
    prefetch_texels_of(map.texture, places);
}

fn load_texel(map: Map, place: u32) -> vec4f {
    return texel_of(map.texture, place);
}
