// The scene's own material, at the fragment that is being shaded.
var<private> ludus_uvs: ludus::look::Coordinates;
var<private> ludus_color: vec4f;

fn ludus_find_material(uvs: vec4f, color: vec4f) {
    ludus_uvs = ludus::look::Coordinates(uvs, dpdx(uvs), dpdy(uvs));
    ludus_color = color;
}

// The base colour and its alpha, with textures and vertex colours.
fn material_color() -> vec4f {
    return vec4(ludus::look::color_at(ludus_uvs, ludus_color.xyz), ludus::look::alpha_at(ludus_uvs, ludus_color.w));
}

// As from the front.
fn material_emission() -> vec3f {
    return ludus::look::emission_at(ludus_uvs, ludus_color.xyz);
}

fn material_is_hole() -> bool {
    return ludus::look::is_hole(ludus::look::alpha_at(ludus_uvs, ludus_color.w));
}
