// Which surfaces are gratings, and how they lie.

fn is_grating(material: MaterialSample, roughness_maximum: f32) -> bool {
    let is_metal = material.model == MATERIAL_MODEL_CONDUCTOR || (material.model == MATERIAL_MODEL_METALLIC_ROUGHNESS && material.metallic >= 0.5);
    return is_metal && material.roughness <= roughness_maximum;
}

// Its columns run across the grooves, along them, and along the normal. The grooves follow the mesh's tangents, or
// else the world's X axis, or its Z axis where that is the normal.
fn make_groove_frame(hit: SurfaceHit, normal: vec3f) -> mat3x3f {
    var across = cross(hit.tangent_world, normal) * f32(hit.has_tangents);
    across = select(across, cross(vec3(1.0, 0.0, 0.0), normal), dot(across, across) < 1e-6);
    across = normalize(select(across, cross(vec3(0.0, 0.0, 1.0), normal), dot(across, across) < 1e-6));
    return mat3x3(across, cross(normal, across), normal);
}

// Whether a direction is above both the shading normal and the true surface, as a view is.
fn is_above(hit: SurfaceHit, normal: vec3f, view: vec3f, direction: vec3f) -> bool {
    return dot(normal, direction) > 1e-5 && dot(hit.geometric_normal_world, direction) * dot(hit.geometric_normal_world, view) > 0.0;
}
