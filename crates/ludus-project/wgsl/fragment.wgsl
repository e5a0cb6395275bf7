fn shade(in: MeshVarying) -> vec4f {
    return vec4(material_color().xyz + material_emission(), 1.0);
}
