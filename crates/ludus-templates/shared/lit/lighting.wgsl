// Returns the radiance that leaves a surface towards the eye.
// LitSurface has position, normal, towards_eye, albedo, roughness, emission and reflected.
fn lighting_main(surface: LitSurface) -> vec3f {
    return surface.emission + surface.reflected;
}
