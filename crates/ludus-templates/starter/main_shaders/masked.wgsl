// One function cuts the holes, so that colour and depth agree.
fn apply_coverage() {
    if material_is_hole() {
        discard;
    }
}

fn masked_color_main(in: RasterVarying) -> vec4f {
    apply_coverage();
    return vec4(material_color().xyz, 1.0);
}

fn masked_depth_main(in: RasterVarying) {
    apply_coverage();
}
