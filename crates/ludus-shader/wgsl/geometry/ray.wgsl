// What every traversal takes and returns.
#define_import_path ludus::ray

// The `t_max` of a ray that has no end.
const FAR: f32 = 1e30;

// The points `origin + t direction`, for `t` above zero and below `t_max`. The direction may have any length.
struct Ray {
    origin: vec3f,
    direction: vec3f,
    t_max: f32,
}

// What a ray sees of the scene.
struct RayFilter {
    // Decides whether the ray hits a surface that has partial coverage.
    seed: u32,
    // The ray sees only the instances whose own mask shares a bit with this. Only a kernel with `HAS_MASKS` reads it.
    mask: u32,
    // A camera ray passes through the backs of single-sided materials.
    is_from_camera: bool,
    // The moment at which the ray sees the scene: from zero when the shutter opens, to below one when it closes.
    time: f32,
}

struct Hit {
    t: f32,
    // An index into the stored triangles, or `NONE` for a miss.
    triangle: u32,
    // The instance through which a shared mesh was hit, or else `NONE`.
    instance: u32,
    // The weights of the second and third corners.
    barycentric: vec2f,
}
