// The instance's id plus one, and the triangle's place in its mesh, as `load_visibility_surface` reads them.
fn identity_main(in: VisibilityVarying) -> vec4u {
    if material_is_hole() {
        discard;
    }
    return vec4(u32(round(in.draw_instance.y)) + 1u, get_raster_primitive_index(in.primitive), 0u, 0u);
}
