// The instance's id, and the triangle's place in its mesh. A hole has neither, and is discarded.
//
// Burns and Hunt 2013, "The Visibility Buffer: A Cache-Friendly Approach to Deferred Shading".
fn identity_of(in: VisibilityVarying) -> vec2u {
    if material_is_hole() {
        discard;
    }
    return vec2(u32(round(in.draw_instance.y)), get_raster_primitive_index(in.primitive));
}
