// Lights each surface from the eye. `material` is the manifest's uniform, which a host may set for each instance.
fn color_main(in: RasterVarying) -> vec4f {
    // A mesh without normals has zeros.
    let face = cross(normalize(dpdx(in.position)), normalize(dpdy(in.position)));
    let normal = normalize(select(face, in.normal, dot(in.normal, in.normal) > 0.0));
    let facing = abs(dot(normal, normalize(frame.camera.position - in.position)));
    return vec4(material_color().xyz * material.tint * material.gain * facing, 1.0);
}
