// What the functions of a lit graph pass receive. Positions and directions are in world space, unless they say not.
#define_import_path ludus::raster

// In the mesh's own space. Culling takes a vertex to stay within the mesh's bounds.
struct SceneVertex {
    position: vec3f,
    // Zero if the mesh has none.
    normal: vec3f,
    uv: vec2f,
    color: vec4f,
}

// A material, after its textures. Changing the position or the coordinates has no effect.
struct SurfaceSample {
    position: vec3f,
    uv: vec2f,
    // On the eye's side.
    normal: vec3f,
    base_color: vec3f,
    metallic: f32,
    roughness: f32,
    emission: vec3f,
}

// A point of a surface that has holes or blends.
struct Coverage {
    position: vec3f,
    uv: vec2f,
    alpha: f32,
}

struct LitSurface {
    position: vec3f,
    normal: vec3f,
    towards_eye: vec3f,
    albedo: vec3f,
    roughness: f32,
    // With any baked light.
    emission: vec3f,
    // From every light, with its shadow.
    reflected: vec3f,
}
