// Writes the means of one page of the film into a texture. A pixel with no sample yet keeps what it showed.
#import ludus::film::{FilmPixel, weighted_sum}

@group(0) @binding(0) var<uniform> rows: vec2u;
@group(0) @binding(1) var<storage, read> film: array<FilmPixel>;
@group(0) @binding(2) var picture: texture_storage_2d<rgba32float, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let width = textureDimensions(picture).x;
    if id.x < width && id.y < rows.y - rows.x {
        let pixel = film[id.y * width + id.x];
        if pixel.count > 0u {
            textureStore(picture, vec2(id.x, rows.x + id.y), vec4(weighted_sum(pixel, vec3(1.0)) / f32(pixel.count), 1.0));
        }
    }
}
