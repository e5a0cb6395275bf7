// The instance's id plus one, and the triangle's place in its mesh, as `load_visibility_surface` reads them. It cuts no
// holes, since raster cannot draw a surface in part. Shading traces on through them.
fn identity_main(in: VisibilityVarying) -> vec4u {
    return vec4(u32(round(in.draw_instance.y)) + 1u, get_raster_primitive_index(in.primitive), 0u, 0u);
}
