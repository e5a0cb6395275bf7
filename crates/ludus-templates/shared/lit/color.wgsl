// Runs for each fragment, on its material after the textures have been read.
// SurfaceSample has position, uv, normal, base_color, metallic, roughness and emission.
fn material_main(sampled: SurfaceSample) -> SurfaceSample {
    var surface = sampled;
    // Try: surface.base_color *= vec3(1.0, 0.5, 0.5);
    return surface;
}
