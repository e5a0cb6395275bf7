// Joins the two halves that TEXCOORD4 brings.
fn get_raster_primitive_index(halves: vec2f) -> u32 {
    return u32(round(halves.x)) | (u32(round(halves.y)) << 16u);
}

// For an RGBA8Unorm target: the primitive's three bytes, and the instance plus one. What does not fit gets 255.
fn encode_visibility(instance_index: u32, primitive: u32) -> vec4f {
    return unpack4x8unorm(select(0xff000000u, primitive | ((instance_index + 1u) << 24u), instance_index < 254u && primitive < 0x1000000u));
}
