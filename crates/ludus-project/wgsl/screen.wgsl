// Each input is a texture with the input's id: `textureLoad(source, pixel.index, 0)`.
fn shade(pixel: Pixel) -> vec4f {
    return vec4(pixel.uv, 0.0, 1.0);
}
