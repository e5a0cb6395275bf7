// One triangle that covers the picture.
@vertex
fn ludus_vertex(@builtin(vertex_index) number: u32) -> @builtin(position) vec4f {
    return vec4(f32(number & 1u) * 4.0 - 1.0, f32(number >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

fn ludus_pixel(position: vec2f) -> Pixel {
    return Pixel(position, position / vec2f(frame.size), vec2u(position));
}
