// A sample that was drawn for another pixel seldom falls within a sharp lobe, and never within a mirror's. So each
// direction is split between shared samples and the pixel's own scattered ray, by how densely the BSDF draws it.

// For each steradian. Lambert's lobe stays below both.
const BROAD_DENSITY = 1.0;
const SHARP_DENSITY = 4.0;

// The part that shared samples bring. Light from behind the surface is never shared.
fn compute_shared_part(seen: SpecularChain, direction: vec3f, bsdf_pdf: f32) -> f32 {
    let normal = seen.hit.geometric_normal_world;
    return f32(dot(direction, normal) * dot(seen.view_direction_world, normal) > 0.0) * (1.0 - smoothstep(BROAD_DENSITY, SHARP_DENSITY, bsdf_pdf));
}

fn compute_shared_part_of(seen: SpecularChain, drawn: StandardBsdfSample) -> f32 {
    return select(compute_shared_part(seen, drawn.direction_world, drawn.pdf), 0.0, drawn.is_specular);
}
