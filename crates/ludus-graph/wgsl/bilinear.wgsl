// Blends by hand, so that formats which no sampler can blend work too.
fn shade(pixel: Pixel) -> vec4f {
    let size = vec2i(textureDimensions(source));
    let point = pixel.uv * vec2f(size) - 0.5;
    let share = fract(point);
    let least = clamp(vec2i(floor(point)), vec2(0), size - 1);
    let most = clamp(vec2i(floor(point)) + 1, vec2(0), size - 1);
    let above = mix(textureLoad(source, least, 0), textureLoad(source, vec2(most.x, least.y), 0), share.x);
    let below = mix(textureLoad(source, vec2(least.x, most.y), 0), textureLoad(source, most, 0), share.x);
    return mix(above, below, share.y);
}
